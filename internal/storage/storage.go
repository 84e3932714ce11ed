// Package storage provides the storage classes that a scenario's claims need, backed as its profile says.
package storage

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/stayput-project/stayput/internal/cluster"
	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/snapshot"
	"github.com/stayput-project/stayput/internal/storage/longhorn"
	"github.com/stayput-project/stayput/internal/storage/standin"
)

// ErrUnsupported is wrapped by the error for storage that this kind of cluster cannot give.
var ErrUnsupported = errors.New("this storage is not available")

// Options say what storage to provide.
type Options struct {
	Storage scenario.Storage
	// Config says where Helm, Longhorn's chart and the helper image are, should Longhorn have to be installed.
	Config config.Config
	// Log, if set, gets a line for each slow step.
	Log func(string)
}

// Storage is one run's use of a cluster's storage. Runs that overlap must want the same scenario.Storage.
type Storage struct {
	cluster *cluster.Cluster
	want    scenario.Storage
	standIn *standin.Provisioner
}

// Supported says why the storage cannot be had, as far as that is known before there is a cluster.
func Supported(s scenario.Storage, existing bool) error {
	switch s.ReclaimPolicy {
	case "", scenario.Delete, scenario.Retain:
	default:
		return fmt.Errorf("the reclaim policy %q is neither %s nor %s", s.ReclaimPolicy, scenario.Delete, scenario.Retain)
	}
	switch s.Profile {
	case "", scenario.LocalPath:
	case scenario.Longhorn:
		if !existing {
			return noLonghorn(longhorn.ErrKind)
		}
	case scenario.LonghornStandIn:
		if existing {
			return fmt.Errorf("%w: the Longhorn stand-in keeps its volumes on the node of stayput's own kind cluster; leave out --kubeconfig, or use the cluster's own classes", ErrUnsupported)
		}
	default:
		return fmt.Errorf("the storage profile %q is not one of %s, %s and %s", s.Profile, scenario.LocalPath, scenario.LonghornStandIn, scenario.Longhorn)
	}
	return nil
}

func noLonghorn(why error) error {
	return fmt.Errorf("%w: %w; name a cluster that can run it with --kubeconfig, or use the profile %s", ErrUnsupported, why, scenario.LonghornStandIn)
}

// Provide readies the cluster's storage. Ending ctx later does not stop it, so that clean-up can use it; Close does.
func Provide(ctx context.Context, c *cluster.Cluster, o Options) (*Storage, error) {
	existing := c.Origin == cluster.Existing
	if err := Supported(o.Storage, existing); err != nil {
		return nil, err
	}
	if o.Storage.Profile == scenario.Longhorn {
		err := longhorn.Provide(ctx, c, longhorn.Options{
			Config: o.Config, Retain: o.Storage.ReclaimPolicy == scenario.Retain, Log: o.Log,
		})
		if errors.Is(err, longhorn.ErrCannotRun) {
			return nil, noLonghorn(err)
		} else if err != nil {
			return nil, err
		}
	}
	s := &Storage{cluster: c, want: o.Storage}
	names := o.Storage.Classes
	if !existing {
		// Whatever the profile: a revision may name a class for it later, and earlier runs' volumes wait to be deleted.
		s.standIn = standin.Start(ctx, c.Client, c)
		if s.overridesDefault() {
			names = append([]string{kindClass}, names...)
		}
	}
	for _, name := range names {
		if _, err := s.EnsureClass(ctx, name); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

// Close stops this process's stand-in. Classes and volumes stay, for runs that are still going.
func (s *Storage) Close() error {
	if s.standIn != nil {
		s.standIn.Stop()
	}
	return nil
}

// Backend returns Longhorn's own record of the volume, or nil if the volume is not Longhorn's.
func (s *Storage) Backend(ctx context.Context, pv *corev1.PersistentVolume) (*snapshot.Backend, error) {
	return longhorn.Backend(ctx, s.cluster, pv)
}

// Orphans returns the Longhorn Volumes that were last claimed from these namespaces, and that no PersistentVolume refers to.
func (s *Storage) Orphans(ctx context.Context, namespaces []string) ([]snapshot.Backend, error) {
	return longhorn.Orphans(ctx, s.cluster, namespaces)
}
