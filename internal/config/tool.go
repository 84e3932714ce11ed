package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// ErrToolMissing is wrapped by Tool's error when the machine lacks the tool, or that version of it.
var ErrToolMissing = errors.New("not installed")

var (
	tools         = []string{"terraform", "tofu", "helm"}
	versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)
)

// Tool returns the absolute path of terraform, tofu or helm. The version may be a prefix: "3" and
// "3.19" both match 3.19.0, and "3.1" does not. An empty version means the default copy.
func (c Config) Tool(name, version string) (string, error) {
	var configured string
	switch name {
	case "terraform":
		configured = c.Terraform
	case "tofu":
		configured = c.Tofu
	case "helm":
		configured = c.Helm
	default:
		return "", fmt.Errorf("tool %q is not one of %s", name, strings.Join(tools, ", "))
	}
	if version == "" {
		return locate(name, cmp.Or(configured, name))
	}
	for _, v := range c.Versions {
		if v.Tool == name && matches(v.Version, version) {
			return locate(name+" "+version, v.Path)
		}
	}
	if path, err := locate(name, cmp.Or(configured, name)); err == nil && matches(reportedVersion(path), version) {
		return path, nil
	}
	return "", fmt.Errorf("%s %s is %w; install it, and list it under versions in %s", name, version, ErrToolMissing, Path())
}

func locate(tool, program string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%s is %w (%v); install it, or give its path in %s", tool, ErrToolMissing, err, Path())
	}
	return absolute(path), nil
}

func matches(have, want string) bool {
	return strings.HasPrefix(strings.TrimPrefix(have, "v")+".", strings.TrimPrefix(want, "v")+".")
}

// reportedVersion is empty if the program does not tell.
func reportedVersion(path string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "version")
	cmd.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1") // Terraform would ask HashiCorp for news
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output()
	return string(versionNumber.Find(out))
}
