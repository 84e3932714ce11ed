package cluster

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/e2e-framework/klient"
	"sigs.k8s.io/e2e-framework/support"
)

// The rest of e2e-framework's interface is here, apart from making and deleting the cluster.
var _ support.E2EClusterProviderWithImageLoader = (*Provider)(nil)

// WithName names the cluster.
func (p *Provider) WithName(name string) support.E2EClusterProvider {
	p.Name = name
	return p
}

// WithVersion selects the stock node image of a Kubernetes version, such as v1.34.3.
func (p *Provider) WithVersion(version string) support.E2EClusterProvider {
	p.Image = "kindest/node:v" + strings.TrimPrefix(version, "v")
	return p
}

// WithPath has no effect, as there is no command to find.
func (p *Provider) WithPath(string) support.E2EClusterProvider { return p }

// WithOpts applies the options.
func (p *Provider) WithOpts(opts ...support.ClusterOpts) support.E2EClusterProvider {
	for _, opt := range opts {
		opt(p)
	}
	return p
}

// CreateWithConfig is Create. It refuses a kind configuration file, as stayput relies on its own.
func (p *Provider) CreateWithConfig(ctx context.Context, configFile string) (string, error) {
	if configFile != "" {
		return "", fmt.Errorf("stayput lays out its clusters itself and cannot use %s; create that cluster with kind, and name its kubeconfig", configFile)
	}
	return p.Create(ctx)
}

// GetKubeconfig returns the kubeconfig's path.
func (p *Provider) GetKubeconfig() string { return p.Kubeconfig }

// GenerateKubeconfig writes the kubeconfig again, and returns its path.
func (p *Provider) GenerateKubeconfig(...string) (string, error) {
	if !p.owned {
		return "", fmt.Errorf("the cluster %s has not been created", p.Name)
	}
	return p.Kubeconfig, newKind().ExportKubeConfig(p.Name, p.Kubeconfig, false)
}

// GetKubectlContext returns the name of the kubeconfig's one context.
func (p *Provider) GetKubectlContext() string { return "kind-" + p.Name }

// KubernetesRestConfig returns the administrator's connection, once the cluster is there.
func (p *Provider) KubernetesRestConfig() *rest.Config { return p.rest }

// WaitForControlPlane waits until pods can be scheduled.
func (p *Provider) WaitForControlPlane(ctx context.Context, client klient.Client) error {
	typed, err := kubernetes.NewForConfig(client.RESTConfig())
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, createTimeout)
	defer cancel()
	return waitSchedulable(ctx, typed, nodeName(p.Name))
}

// ExportLogs writes the node's logs to the folder dest.
func (p *Provider) ExportLogs(_ context.Context, dest string) error {
	return newKind().CollectLogs(p.Name, dest)
}

// LoadImage copies an image from the engine to the node.
func (p *Provider) LoadImage(ctx context.Context, image string, _ ...string) error {
	return loadImage(ctx, nodeName(p.Name), image)
}

// LoadImageArchive copies the images in an archive to the node.
func (p *Provider) LoadImageArchive(ctx context.Context, path string, _ ...string) error {
	return loadArchive(ctx, nodeName(p.Name), path)
}
