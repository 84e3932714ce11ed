package longhorn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stayput-project/stayput/internal/cluster"
	"github.com/stayput-project/stayput/internal/config"
)

// Version is the release that Provide installs.
const Version = "1.13.1"

const (
	repository     = "https://charts.longhorn.io"
	namespace      = "longhorn-system"
	class          = "longhorn"
	installTimeout = 15 * time.Minute
)

// Options matter only if Longhorn has to be installed.
type Options struct {
	Config config.Config
	// Retain is the reclaim policy of the class that Longhorn makes.
	Retain bool
	Log    func(string)
}

// Provide uses the cluster's Longhorn, whatever its version, or installs one. That one stays installed.
func Provide(ctx context.Context, c *cluster.Cluster, o Options) error {
	nodes, err := c.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("listing the nodes: %w", err)
	}
	if slices.ContainsFunc(nodes.Items, isKind) {
		return ErrKind
	}
	if _, err := c.Client.StorageV1().CSIDrivers().Get(ctx, Driver, metav1.GetOptions{}); apierrors.IsNotFound(err) {
		return install(ctx, c, o, storageNodes(nodes.Items))
	} else if err != nil {
		return fmt.Errorf("looking for Longhorn: %w", err)
	}
	if _, err := c.Dynamic.Resource(Volumes).List(ctx, metav1.ListOptions{Limit: 1}); err != nil {
		return fmt.Errorf("the cluster has Longhorn's driver, but its Volumes (%s) cannot be read: %w", Volumes.GroupVersion(), err)
	}
	return nil
}

func install(ctx context.Context, c *cluster.Cluster, o Options, nodes []string) error {
	if len(nodes) == 0 {
		return fmt.Errorf("%w without a Linux node that takes pods", ErrCannotRun)
	}
	helm, err := o.Config.Tool("helm", "")
	if err != nil {
		return fmt.Errorf("installing Longhorn: %w", err)
	}
	chart, err := chartArgs(o.Config.ChartMirror)
	if err != nil {
		return err
	}
	classes, err := c.Client.StorageV1().StorageClasses().List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("listing the storage classes: %w", err)
	}
	_, err = c.Client.CoreV1().Namespaces().Get(ctx, namespace, metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("looking for Longhorn: %w", err)
	}
	if err == nil || slices.ContainsFunc(classes.Items, func(sc storagev1.StorageClass) bool { return sc.Name == class }) {
		return fmt.Errorf("the cluster has the namespace %s or the class %s, but not Longhorn's driver; stayput installs over neither, so repair or remove them", namespace, class)
	}
	if err := CheckISCSI(ctx, c.Client, cmp.Or(o.Config.HelperImage, config.DefaultHelperImage), nodes); err != nil {
		return err
	}

	if o.Log != nil {
		o.Log(fmt.Sprintf("installing Longhorn %s in the namespace %s of %s, where it will stay", Version, namespace, c.Name))
	}
	ctx, cancel := context.WithTimeout(ctx, installTimeout+time.Minute)
	defer cancel()
	// The class becomes the default only where it has no rival, so nobody's claims go elsewhere than before.
	args := slices.Concat([]string{"install", "longhorn"}, chart, settings(len(nodes), o.Retain, len(classes.Items) == 0),
		[]string{"--kubeconfig", c.Kubeconfig, "--kube-context", c.Name})
	if err := runHelm(ctx, helm, args); err != nil {
		return err
	}
	// Longhorn's manager makes these two after Helm has finished.
	api := c.Client.StorageV1().RESTClient()
	return errors.Join(
		await(ctx, api, "csidrivers", "", Driver, &storagev1.CSIDriver{}, nil),
		await(ctx, api, "storageclasses", "", class, &storagev1.StorageClass{}, nil))
}

func chartArgs(mirror string) ([]string, error) {
	if mirror == "" {
		return []string{"longhorn", "--repo", repository, "--version", Version}, nil
	}
	archive := filepath.Join(mirror, "longhorn-"+Version+".tgz")
	if _, err := os.Stat(archive); err != nil {
		return nil, fmt.Errorf("installing Longhorn from the chart mirror: %w", err)
	}
	return []string{archive}, nil
}

func settings(nodes int, retain, makeDefault bool) []string {
	policy := "Delete"
	if retain {
		policy = "Retain"
	}
	return []string{
		"--namespace", namespace, "--create-namespace", "--wait", "--timeout", installTimeout.String(),
		// With more replicas than nodes, no volume would ever be healthy.
		"--set", fmt.Sprintf("persistence.defaultClassReplicaCount=%d", min(nodes, 3)),
		"--set", "persistence.reclaimPolicy=" + policy,
		"--set", fmt.Sprintf("persistence.defaultClass=%t", makeDefault),
	}
}

func runHelm(ctx context.Context, helm string, args []string) error {
	cmd := exec.CommandContext(ctx, helm, args...)
	// These variables would win over the kubeconfig, and could point at another cluster.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "HELM_KUBE") })
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("installing Longhorn %s with Helm: %w\n%s", Version, err, strings.TrimSpace(string(out)))
	}
	return nil
}
