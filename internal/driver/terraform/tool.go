package terraform

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hc-install/product"
	"github.com/hashicorp/hc-install/releases"
	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/driver/terraform/module"
)

// tool is Terraform or OpenTofu. Its path is known once it is located.
type tool struct{ name, wanted, path string }

const downloadTime = 10 * time.Minute

// releasesURL is where Terraform is fetched from. Empty means HashiCorp's site.
var releasesURL string

func chooseTool(asked, dir string, cfg config.Config) (tool, error) {
	name, wanted, _ := strings.Cut(asked, "@")
	switch name {
	case "terraform", "tofu":
		return tool{name: name, wanted: strings.TrimPrefix(wanted, "v")}, nil
	case "":
	default:
		return tool{}, fmt.Errorf("the tool %q cannot build a Terraform configuration; use terraform or tofu", asked)
	}
	_, noTerraform := cfg.Tool("terraform", "")
	_, noTofu := cfg.Tool("tofu", "")
	if files, _ := module.FileNames(dir, false); len(files) == 0 || noTerraform != nil && noTofu == nil {
		return tool{name: "tofu"}, nil
	}
	return tool{name: "terraform"}, nil
}

func (t tool) isTofu() bool { return t.name == "tofu" }

// registry is the host of a source address that names none.
func (t tool) registry() string {
	if t.isTofu() {
		return "registry.opentofu.org"
	}
	return "registry.terraform.io"
}

// locate finds the tool, and fetches a pinned Terraform that the machine lacks.
func (t tool) locate(ctx context.Context, cfg config.Config) (string, error) {
	path, err := cfg.Tool(t.name, t.wanted)
	if !errors.Is(err, config.ErrToolMissing) || t.isTofu() || strings.Count(t.wanted, ".") != 2 {
		return path, err
	}
	path, fetchErr := fetchTerraform(ctx, t.wanted)
	if fetchErr != nil {
		return "", fmt.Errorf("%w; downloading it failed: %w", err, fetchErr)
	}
	return path, nil
}

func fetchTerraform(ctx context.Context, wanted string) (string, error) {
	exact, err := version.NewVersion(wanted)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(config.Home(), "terraform", exact.String())
	path := filepath.Join(dir, product.Terraform.BinaryName())
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	// The program takes its place by a rename, so that a run beside this one never sees half of it.
	partial, err := os.MkdirTemp(dir, "partial-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	release := releases.ExactVersion{Product: product.Terraform, Version: exact, InstallDir: partial, ApiBaseURL: releasesURL, Timeout: downloadTime}
	fetched, err := release.Install(ctx)
	if err != nil {
		return "", err
	}
	return path, os.Rename(fetched, path)
}

// version asks the tool. dir is a folder without a configuration.
func (t tool) version(ctx context.Context, dir string, env []string) (string, error) {
	tf, err := tfexec.NewTerraform(dir, t.path)
	if err != nil {
		return "", err
	}
	if err := tf.SetEnv(tfexec.CleanEnv(envMap(env))); err != nil {
		return "", err
	}
	reported, _, err := tf.Version(ctx, true)
	if err != nil {
		return "", fmt.Errorf("asking %s for its version: %w", t.path, err)
	}
	return reported.String(), nil
}

func envMap(env []string) map[string]string {
	byName := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		byName[name] = value
	}
	return byName
}
