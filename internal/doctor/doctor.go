// Package doctor says what a machine lacks for stayput, and how to get it.
package doctor

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/stayput-project/stayput/internal/config"
)

// Health is how one thing stands.
type Health string

// The healths. Missing is something that only some checks need.
const (
	Fine    Health = "✓"
	Missing Health = "!"
	Broken  Health = "✗"
)

// Diagnosis is one line of the answer.
type Diagnosis struct {
	Health        Health
	Subject, Text string
}

// Examine looks at the machine, and changes nothing.
func Examine(ctx context.Context) []Diagnosis {
	cfg, err := config.Load()
	if err != nil {
		return []Diagnosis{{Broken, "configuration", err.Error()}}
	}
	all := []Diagnosis{{Fine, "configuration", config.Path()}}
	if _, err := os.Stat(config.Path()); err != nil {
		all[0].Text = "the defaults; there is no " + config.Path()
	}
	all = append(all, engine(ctx, cfg)...)
	for _, tool := range []struct{ name, cure string }{
		{"terraform", "Terraform modules and Coder templates need it or OpenTofu: install either, or pass --tool terraform@VERSION to have it fetched"},
		{"tofu", "only --tool tofu needs it: install OpenTofu"},
		{"helm", "charts need it: install Helm 3 or 4"},
	} {
		path, err := cfg.Tool(tool.name, "")
		all = append(all, program(ctx, tool.name, path, err, tool.cure))
	}
	path, err := exec.LookPath("git")
	all = append(all, program(ctx, "git", path, err, "revisions written REF:PATH need it: install git"))
	for _, mirror := range []struct{ of, dir string }{{"providers", cfg.ProviderMirror}, {"modules", cfg.ModuleMirror}, {"charts", cfg.ChartMirror}} {
		if _, err := os.ReadDir(mirror.dir); err == nil {
			all = append(all, Diagnosis{Fine, mirror.of, "from " + mirror.dir})
		} else if mirror.dir != "" {
			all = append(all, Diagnosis{Broken, mirror.of, fmt.Sprintf("%v; mend the path in %s", err, config.Path())})
		}
	}
	return all
}

func engine(ctx context.Context, cfg config.Config) []Diagnosis {
	version, err := ask(ctx, "docker", "info", "--format", "{{.ServerVersion}}")
	if err != nil || version == "" || strings.Contains(version, " ") {
		return []Diagnosis{{Broken, "docker", "no engine answers: install and start Docker, or run make setup in stayput's checkout; only --kubeconfig works without"}}
	}
	image := Diagnosis{Fine, "node image", cfg.NodeImage}
	if _, err := ask(ctx, "docker", "image", "inspect", cfg.NodeImage); err != nil {
		image = Diagnosis{Missing, "node image", cfg.NodeImage + " will be pulled by the first run; without a registry, load it, or set nodeImage in " + config.Path()}
	}
	return []Diagnosis{{Fine, "docker", version}, image}
}

func program(ctx context.Context, name, path string, err error, cure string) Diagnosis {
	if err != nil {
		return Diagnosis{Missing, name, "not found; " + cure}
	}
	args := []string{"version"}
	if name == "helm" {
		args = append(args, "--short")
	}
	version, err := ask(ctx, path, args...)
	if err != nil {
		return Diagnosis{Broken, name, fmt.Sprintf("%s does not run (%v); %s", path, err, cure)}
	}
	return Diagnosis{Fine, name, version + ", " + path}
}

// ask returns the first line that a program prints.
func ask(ctx context.Context, path string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1")
	cmd.WaitDelay = time.Second // a wrapper's child may hold the pipe past the deadline
	out, err := cmd.Output()
	line, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	return line, err
}

// Write prints diagnoses, and reports whether nothing is broken.
func Write(w io.Writer, all []Diagnosis) (bool, error) {
	for _, d := range all {
		if _, err := fmt.Fprintf(w, "%s %-13s  %s\n", d.Health, d.Subject, d.Text); err != nil {
			return false, err
		}
	}
	return !slices.ContainsFunc(all, func(d Diagnosis) bool { return d.Health == Broken }), nil
}
