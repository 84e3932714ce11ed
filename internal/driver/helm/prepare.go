package helm

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/process"
)

// Prepare finds Helm, and fetches the chart or its dependencies.
func (r *revision) Prepare(ctx context.Context) error {
	if err := r.findTool(ctx); err != nil {
		return err
	}
	err := r.assemble(ctx)
	if errors.Is(err, driver.ErrRevision) {
		r.broken = err
	}
	if err != nil {
		return err
	}
	r.description.Versions = append(r.description.Versions, driver.Version{Name: "chart " + r.chart.Name, Version: r.chart.Version})
	r.chart.each(func(c *chart) { r.secrets = append(r.secrets, secretValues(c.files["values.yaml"])...) })
	if r.Render {
		r.assume("The chart is rendered and applied by stayput's imitation of Argo CD, not by Argo CD itself.")
	}
	return nil
}

func (r *revision) findTool(ctx context.Context) error {
	_, version, _ := strings.Cut(r.Tool, "@")
	var err error
	if r.tool, err = r.options.Config.Tool("helm", version); err != nil {
		return err
	}
	env := process.Environment(filepath.Join(r.options.Dir, "home"))
	out, err := r.run(ctx, env, "version", "--template", "{{.Version}}")
	if err != nil {
		return err
	}
	version, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimSpace(string(out.Stdout)), "v"), "+")
	if out.ExitCode != 0 || !satisfies(version, ">=3.13.0-0") {
		return fmt.Errorf("%s is of version %q; stayput needs Helm 3.13 or later", r.tool, version)
	}
	r.description.Versions = []driver.Version{{Name: "helm", Version: version}}
	if len(r.flags) == 0 {
		return nil
	}
	// Helm parses its flags before it prints help.
	if out, err = r.run(ctx, env, append([]string{"upgrade", "--help"}, r.flags.arguments(forUpgrade, forFetch)...)...); err == nil && out.ExitCode != 0 {
		return fmt.Errorf("%w: the flags for Helm %s: %s", driver.ErrInput, version, errorText(out))
	}
	return err
}

// assemble completes the private copy, and reads it.
func (r *revision) assemble(ctx context.Context) error {
	var shown string
	var err error
	origins := map[string]string{}
	if r.Chart != nil {
		if r.path, err = r.fetch(ctx, *r.Chart); errors.Is(err, errNoSuchChart) {
			return fmt.Errorf("%w: %w", driver.ErrInput, err)
		}
		shown = filepath.Base(r.path)
	} else if shown = r.tree.Display(r.original); !isArchive(r.path) {
		err = r.vendor(ctx, r.original, r.path, origins, 0)
	}
	if err != nil {
		return err
	}
	if r.chart, err = readChart(r.path, shown, origins); err != nil {
		return fmt.Errorf("%w: %w", driver.ErrRevision, err)
	}
	return nil
}

// run runs Helm in the folder that the user's relative paths start from. It writes nothing there.
func (r *revision) run(ctx context.Context, env []string, args ...string) (process.Output, error) {
	// Helm is short-lived, and spends a good part of its time collecting garbage.
	return process.Run(ctx, process.Command{Path: r.tool, Args: args, Env: append(env, "GOGC=400"), Dir: r.Dir})
}
