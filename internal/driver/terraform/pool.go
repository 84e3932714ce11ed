package terraform

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/stayput-project/stayput/internal/driver/terraform/module"
	"github.com/stayput-project/stayput/internal/driver/terraform/plan"
)

// Left to itself, the tool starts each provider five times in a build. A provider that it is told to attach to
// starts once, but holds one configuration at a time, so a build has it to itself.

const (
	kubernetesProvider = "hashicorp/kubernetes"
	coderProvider      = "coder/coder"
)

// stickyTypes are served by the part of the kubernetes provider that keeps its first clients and all that they
// have discovered. A process that had served them would carry one workspace's rights into the next.
var stickyTypes = []string{"kubernetes_manifest", "kubernetes_resource", "kubernetes_resources"}

// keptProvider is a provider that may be kept running.
type keptProvider struct {
	address string
	program string
	// reusable is set if it takes nothing from a build's environment, and so can serve one build after another.
	reusable bool
	// words are those of the configuration that could name one of its types.
	words map[string]bool
}

var typeName = regexp.MustCompile(`kubernetes_\w+`)

// keepable returns the providers that are known to bear it, if they have one configuration in the whole revision.
func (r *Revision) keepable() []keptProvider {
	unfit, words := map[string]bool{}, map[string]bool{}
	for _, c := range r.root.All() {
		for _, f := range c.Files {
			for _, word := range typeName.FindAll(f.Source, -1) {
				words[string(word)] = true
			}
		}
		for _, b := range c.OfType("provider") {
			p := c.Provider(b.Labels[0])
			if c.Parent != nil || b.Attribute("alias") != nil || b.Labels[0] != p.Type {
				unfit[p.String()] = true
			}
		}
		blocks := c.OfType("resource", "data")
		for _, check := range c.OfType("check") {
			blocks = append(blocks, check.Nested("data", 2)...)
		}
		for _, b := range blocks {
			if slices.Contains(stickyTypes, b.Labels[0]) {
				unfit[kubernetesProvider] = true
			}
		}
	}
	var all []keptProvider
	for address, installed := range r.installed {
		name := module.ParseProvider(address).String()
		if name != kubernetesProvider && name != coderProvider || unfit[name] {
			continue
		}
		dir := filepath.Join(r.stage.root, ".terraform", "providers", address, installed.Version, runtime.GOOS+"_"+runtime.GOARCH)
		entries, _ := os.ReadDir(dir) // without its program, the tool starts it as usual
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), "terraform-provider-") {
				all = append(all, keptProvider{
					address: address, program: filepath.Join(dir, entry.Name()), reusable: name == kubernetesProvider, words: words,
				})
				break
			}
		}
	}
	return all
}

// pool holds the providers that a revision keeps running.
type pool struct {
	dir string

	mu     sync.Mutex
	kept   []keptProvider
	idle   []*plugin
	closed bool
}

func (ps *pool) offer(kept []keptProvider) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.kept = kept
}

// lease returns running providers for one build, which has the given state, kubeconfig and further environment.
func (ps *pool) lease(ctx context.Context, state []plan.Resource, kubeconfig string, env []string) (leased []*plugin, err error) {
	sticky := slices.ContainsFunc(state, func(r plan.Resource) bool { return slices.Contains(stickyTypes, r.Type) })
	for _, kept := range ps.kept {
		var p *plugin
		switch {
		case !kept.reusable:
			p, err = startPlugin(ctx, kept, ps.dir, env)
		case sticky:
			continue
		default:
			if p = ps.takeIdle(kept); p == nil {
				p, err = startPlugin(ctx, kept, ps.dir, nil)
			}
		}
		if err == nil {
			leased = append(leased, p)
			p.expect(state)
			err = linkKubeconfig(p.home(), kubeconfig)
		}
		if err != nil {
			ps.release(leased, false)
			return nil, err
		}
	}
	return leased, nil
}

func maxIdle() int { return runtime.GOMAXPROCS(0) + 1 }

// fill starts providers ahead of the builds, until ctx ends. A build that finds none starts its own.
func (ps *pool) fill(ctx context.Context) {
	for _, kept := range ps.kept {
		for n := 0; kept.reusable && n < maxIdle(); n++ {
			p, err := startPlugin(ctx, kept, ps.dir, nil)
			if err != nil {
				return
			}
			ps.release([]*plugin{p}, p.relay == nil || p.relay.Prefetch(ctx, p.protocol) == nil)
		}
	}
}

func (ps *pool) takeIdle(kept keptProvider) *plugin {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	i := slices.IndexFunc(ps.idle, func(p *plugin) bool { return p.program == kept.program && p.alive() })
	if i < 0 {
		return nil
	}
	p := ps.idle[i]
	ps.idle = slices.Delete(ps.idle, i, i+1)
	return p
}

// release ends a lease. Unless the tool has ended by itself, its providers may still be at work, and are killed.
func (ps *pool) release(leased []*plugin, finished bool) {
	for _, p := range leased {
		ps.mu.Lock()
		keep := finished && p.reusable && !ps.closed && len(ps.idle) < maxIdle()
		if keep {
			ps.idle = append(ps.idle, p)
		}
		ps.mu.Unlock()
		if !keep {
			p.stop()
		}
	}
}

func (ps *pool) close() {
	ps.mu.Lock()
	idle := ps.idle
	ps.idle, ps.closed = nil, true
	ps.mu.Unlock()
	ps.release(idle, false)
}
