package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/source"
)

// vendor fills the charts folder of private, the copy of the folder original, as helm dependency build would.
// It notes in origins where each folder that it copies came from.
func (r *revision) vendor(ctx context.Context, original, private string, origins map[string]string, depth int) error {
	shown := r.tree.Display(original)
	if depth > maxChartDepth {
		return fmt.Errorf("%w: %s: its file:// dependencies form a loop", driver.ErrRevision, shown)
	}
	c, err := readChart(private, shown, nil)
	var lock metadata
	if err == nil {
		err = errors.Join(c.decode("requirements.lock", &lock), c.decode("Chart.lock", &lock))
	}
	if err != nil {
		return fmt.Errorf("%w: %w", driver.ErrRevision, err)
	}
	done := map[dependency]bool{}
	for i, d := range c.Dependencies {
		if d.Alias = ""; done[d] || d.Repository == "" {
			continue
		}
		done[d] = true
		for _, locked := range lock.Dependencies {
			if locked.Name == d.Name && satisfies(locked.Version, d.Version) {
				d.Version = locked.Version
			}
		}
		vendored := slices.ContainsFunc(c.children, func(child *chart) bool { return child.Name == d.Name && satisfies(child.Version, d.Version) })
		from, err := r.findDependency(ctx, d, original, vendored)
		if err != nil {
			return fmt.Errorf("the dependency %s of %s: %w", d.Name, shown, err)
		}
		if from == "" {
			continue
		}
		if err := dropStale(c, d, private); err != nil {
			return err
		}
		to := filepath.Join(private, "charts", fmt.Sprintf("dependency-%d", i))
		if isArchive(from) {
			origins[to+".tgz"] = filepath.Base(from)
			err = source.CopyDir(from, to+".tgz", nil)
		} else if err = source.CopyDir(from, to, nil); err == nil {
			origins[to] = r.tree.Display(from)
			err = r.vendor(ctx, from, to, origins, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findDependency returns the folder or archive to take a dependency from, or "" if the vendored one will do.
// A folder wins over a vendored package of it, which is often stale and would hide the change to be checked.
func (r *revision) findDependency(ctx context.Context, d dependency, original string, vendored bool) (string, error) {
	folder, isLocal := strings.CutPrefix(d.Repository, "file://")
	if isLocal && !filepath.IsAbs(folder) {
		folder = filepath.Join(original, folder)
	}
	switch {
	case isLocal && Detect(folder):
		return folder, nil
	case vendored:
		return "", nil
	case isLocal:
		return "", fmt.Errorf("%w: there is no chart at %s", driver.ErrRevision, d.Repository)
	}
	reference := scenario.Chart{Name: d.Name, Repository: d.Repository, Version: d.Version}
	if alias := strings.TrimPrefix(strings.TrimPrefix(d.Repository, "alias:"), "@"); alias != d.Repository {
		reference.Name, reference.Repository = alias+"/"+d.Name, ""
	}
	// A chart in a folder needs no login of its own, so one given by flags is for its dependencies.
	archive, err := r.fetch(ctx, reference)
	if errors.Is(err, errNoSuchChart) {
		return "", fmt.Errorf("%w: %w", driver.ErrRevision, err)
	}
	return archive, err
}

// dropStale removes the vendored copies that a fresh copy of d replaces. Another version that the chart also wants stays.
func dropStale(c *chart, d dependency, private string) error {
	for _, child := range c.children {
		wantedElsewhere := slices.ContainsFunc(c.Dependencies, func(other dependency) bool {
			return other.Name == d.Name && satisfies(child.Version, other.Version) && !satisfies(cmp.Or(exact(d.Version), child.Version), other.Version)
		})
		if child.Name == d.Name && !wantedElsewhere {
			if err := os.RemoveAll(filepath.Join(private, "charts", child.entry)); err != nil {
				return err
			}
		}
	}
	return nil
}
