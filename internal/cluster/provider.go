package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/e2e-framework/support"
	kind "sigs.k8s.io/kind/pkg/cluster"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/stayput-project/stayput/internal/config"
)

const createTimeout = 6 * time.Minute

// Provider is e2e-framework's cluster provider, on kind as a library. Unlike the framework's own, it
// needs no kind command, leaves the user's kubeconfig alone, and never adopts a cluster.
type Provider struct {
	Name  string
	Image string
	// Kubeconfig is the file to write. The default is a temporary file. Destroy removes it.
	Kubeconfig string
	// Log, if set, gets a line for each slow step.
	Log func(string)

	owned bool
	rest  *rest.Config
}

// SetDefaults selects the stock node image if none is set.
func (p *Provider) SetDefaults() support.E2EClusterProvider {
	p.Image = cmp.Or(p.Image, config.DefaultNodeImage)
	return p
}

// Create makes the cluster, waits until pods can be scheduled, and returns the kubeconfig's path.
// If it fails, or ctx ends, it leaves nothing behind.
func (p *Provider) Create(ctx context.Context, args ...string) (string, error) {
	if len(args) > 0 {
		return "", fmt.Errorf("kind runs as a library, and takes no arguments such as %q", args[0])
	}
	p.SetDefaults()
	if err := p.prepare(ctx); err != nil {
		return "", err
	}
	p.log("creating the cluster " + p.Name)
	p.owned = true
	limited, cancel := context.WithTimeoutCause(ctx, createTimeout, fmt.Errorf("it was not ready after %s", createTimeout))
	defer cancel()
	if err := p.boot(limited); err != nil {
		cleanup := context.WithoutCancel(ctx)
		removed := errors.Join(removeUnfinishedNode(cleanup, p.Name, p.Image), p.Destroy(cleanup))
		// When ctx has ended, boot's own error is only an echo of that.
		cause := cmp.Or(ctx.Err(), context.Cause(limited), err)
		return "", errors.Join(fmt.Errorf("creating the cluster %s: %w", p.Name, cause), removed)
	}
	return p.Kubeconfig, nil
}

func (p *Provider) prepare(ctx context.Context) error {
	if p.Name == "" {
		return errors.New("the cluster needs a name")
	}
	names, err := listClusters(ctx)
	if err != nil {
		return err
	}
	if slices.Contains(names, p.Name) {
		return fmt.Errorf("there is already a kind cluster called %s", p.Name)
	}
	// kind would pull too, but cannot be stopped while it does.
	if _, err := imageID(ctx, p.Image); err != nil {
		p.log("pulling " + p.Image)
		if _, err := docker(ctx, "pull", "--quiet", "--", p.Image); err != nil {
			return fmt.Errorf("getting the node image (without a registry, set nodeImage in %s): %w", config.Path(), err)
		}
	}
	if p.Kubeconfig == "" {
		f, err := os.CreateTemp("", "stayput-*.kubeconfig")
		if err != nil {
			return err
		}
		p.Kubeconfig = f.Name()
		return f.Close()
	}
	return nil
}

func (p *Provider) boot(ctx context.Context) error {
	minor, err := imageMinor(ctx, p.Name, p.Image)
	if err != nil {
		return err
	}
	if err := p.runKind(ctx, minor); err != nil {
		return err
	}
	// A node that came back with the engine would be of no use, and would keep a processor busy.
	// Not every engine can change this, and a stale node is recognised anyway.
	_, _ = docker(ctx, "update", "--restart=no", nodeName(p.Name))

	if p.rest, _, err = readKubeconfig(p.Kubeconfig); err != nil {
		return err
	}
	client, err := kubernetes.NewForConfig(p.rest)
	if err != nil {
		return err
	}
	_, err = client.AppsV1().Deployments(metav1.NamespaceSystem).
		Patch(ctx, "coredns", types.MergePatchType, []byte(`{"spec":{"replicas":1}}`), metav1.PatchOptions{})
	if err != nil {
		return fmt.Errorf("scaling CoreDNS down to one pod: %w", err)
	}
	return waitSchedulable(ctx, client, nodeName(p.Name))
}

// runKind stops kind, which takes no context, by taking its node away until it gives up.
func (p *Provider) runKind(ctx context.Context, minor int) error {
	done := make(chan error, 1)
	go func() {
		done <- newKind().Create(p.Name,
			kind.CreateWithV1Alpha4Config(kindConfig(minor)),
			kind.CreateWithNodeImage(p.Image),
			kind.CreateWithKubeconfigPath(p.Kubeconfig),
			kind.CreateWithRetain(true))
	}()
	select {
	case err := <-done:
		return withOutput(err)
	case <-ctx.Done():
	}
	cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), removeTimeout)
	defer cancel()
	for len(done) == 0 && removeNode(cleanup, p.Name) == nil && pause(cleanup) {
	}
	return ctx.Err()
}

// withOutput adds the last lines of the command that failed, which kind leaves out of its message.
func withOutput(err error) error {
	run := kindexec.RunErrorForError(err)
	if run == nil {
		return err
	}
	lines := strings.Split(strings.TrimSpace(string(run.Output)), "\n")
	// kubeadm ends with a stack trace.
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "k8s.io/kubernetes/") }); i > 0 {
		lines = lines[:i]
	}
	return fmt.Errorf("%w\n%s", err, strings.Join(lines[max(0, len(lines)-12):], "\n"))
}

func newKind() *kind.Provider { return kind.NewProvider(kind.ProviderWithDocker()) }

func (p *Provider) log(line string) {
	if p.Log != nil {
		p.Log(line)
	}
}

// Destroy deletes the cluster and its kubeconfig, if this provider made them.
func (p *Provider) Destroy(ctx context.Context) error {
	if !p.owned {
		return nil
	}
	if err := removeNode(ctx, p.Name); err != nil {
		return err
	}
	p.owned = false
	return os.RemoveAll(p.Kubeconfig)
}
