package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/stayput-project/stayput/tools/bench/workload"
)

const (
	settleLimit  = time.Minute
	settlePause  = 500 * time.Millisecond
	cleanUpLimit = 2 * time.Minute
)

// class is the one that stayput makes for the template under --storage local-path.
// It has stayput's label, so that the next run removes it if the benchmark is killed.
const class = `apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: longhorn
  labels: {stayput.dev/class: assumed}
provisioner: rancher.io/local-path
volumeBindingMode: WaitForFirstConsumer
reclaimPolicy: Delete
`

// cluster is the warm cluster.
type cluster struct {
	kubectlPath string
	// env leads Terraform and kubectl to it.
	env []string
	// ours says that it was not up before.
	ours bool
	// stuck are objects that once failed to go, and are not waited for again.
	stuck []string
}

func (b *bench) clusterUp(ctx context.Context) (*cluster, error) {
	began := time.Now()
	out, err := output(command(ctx, b.stayput, "cluster", "up"))
	if err != nil {
		return nil, err
	}
	_, kubeconfig, _ := strings.Cut(strings.TrimSpace(out), "kubeconfig is ")
	file, err := os.Stat(kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("stayput cluster up named no kubeconfig in %q: %w", out, err)
	}
	c := &cluster{kubectlPath: b.tools.kubectl, ours: file.ModTime().After(began)}
	c.env, err = b.tools.environment(b.dir, kubeconfig)
	return c, err
}

func (b *bench) clusterDown(ctx context.Context, env []string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpLimit)
	defer cancel()
	_, err := output(b.stayputCommand(ctx, env, "cluster", "down"))
	return err
}

func (c *cluster) kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := command(ctx, c.kubectlPath, append([]string{"--request-timeout=1m"}, args...)...)
	cmd.Env, cmd.Stdin = c.env, strings.NewReader(stdin)
	return output(cmd)
}

// withClass gives work the storage that stayput has, and then removes that and the namespaces that work left.
func (c *cluster) withClass(ctx context.Context, work func() (sample, error)) (sample, error) {
	if _, err := c.kubectl(ctx, class, "create", "--validate=false", "--filename=-"); err != nil {
		return sample{}, fmt.Errorf("%w; is another run using the warm cluster?", err)
	}
	s, err := work()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpLimit)
	defer cancel()
	_, namespaces := c.kubectl(ctx, "", "delete", "namespaces", "--selector", workload.NamespaceLabel, "--wait=false")
	// The provisioner reads a volume's class to delete it.
	settled := c.settle(ctx)
	_, removed := c.kubectl(ctx, "", "delete", "storageclass", "longhorn", "--ignore-not-found")
	return s, errors.Join(err, namespaces, settled, removed)
}

// settle waits until nothing is on its way out.
func (c *cluster) settle(ctx context.Context) error {
	for deadline := time.Now().Add(settleLimit); ; time.Sleep(settlePause) {
		list, err := c.kubectl(ctx, "", "get", "namespaces,persistentvolumes", "--output=json")
		if err != nil && ctx.Err() == nil && time.Now().Before(deadline) {
			continue // a busy API server may miss a request
		} else if err != nil {
			return err
		}
		names, err := leaving([]byte(list))
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(c.stuck, name) })
		if err != nil || len(names) == 0 {
			return err
		}
		if time.Now().After(deadline) {
			log.Printf("no longer waiting for %s to go", strings.Join(names, ", "))
			c.stuck = append(c.stuck, names...)
			return nil
		}
	}
}

// leaving names the namespaces and volumes in kubectl's list that the cluster has yet to remove.
func leaving(list []byte) ([]string, error) {
	var parsed struct {
		Items []struct {
			Metadata struct{ Name, DeletionTimestamp string }
			Spec     struct{ PersistentVolumeReclaimPolicy string }
			Status   struct{ Phase string }
		}
	}
	if err := json.Unmarshal(list, &parsed); err != nil {
		return nil, fmt.Errorf("reading kubectl's list: %w", err)
	}
	var names []string
	for _, item := range parsed.Items {
		if item.Metadata.DeletionTimestamp != "" || (item.Status.Phase == "Released" && item.Spec.PersistentVolumeReclaimPolicy == "Delete") {
			names = append(names, item.Metadata.Name)
		}
	}
	return names, nil
}
