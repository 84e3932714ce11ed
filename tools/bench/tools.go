package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"
)

// tools is the part of stayput's configuration that the peer and the floor share with it.
type tools struct {
	NodeImage      string `json:"nodeImage"`
	Terraform      string `json:"terraform"`
	ProviderMirror string `json:"providerMirror"`

	kubectl string
}

func findTools() (tools, error) {
	var t tools
	folder, _ := os.UserConfigDir()
	file, err := filepath.Abs(cmp.Or(os.Getenv("STAYPUT_CONFIG"), filepath.Join(folder, "stayput", "config.yaml")))
	if err != nil {
		return t, err
	}
	text, err := os.ReadFile(file)
	if err == nil {
		err = yaml.Unmarshal(text, &t)
	}
	if err != nil {
		return t, fmt.Errorf("reading stayput's configuration, which make setup writes: %w", err)
	}
	if t.ProviderMirror == "" {
		return t, fmt.Errorf("%s names no providerMirror, so the benchmark would time downloads; make setup makes one", file)
	}
	t.ProviderMirror = resolve(file, t.ProviderMirror)
	if strings.Contains(t.Terraform, "/") {
		t.Terraform = resolve(file, t.Terraform)
	}
	if t.Terraform, err = exec.LookPath(cmp.Or(t.Terraform, "terraform")); err != nil {
		return t, err
	}
	if t.kubectl, err = exec.LookPath(filepath.Join(filepath.Dir(t.Terraform), "kubectl")); err != nil {
		t.kubectl, err = exec.LookPath("kubectl")
	}
	return t, err
}

// resolve reads a path as the configuration file means it.
func resolve(file, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}

// environment is all that Terraform and kubectl get, so that they know of no other cluster and of no registry.
func (t tools) environment(home, kubeconfig string) ([]string, error) {
	settings := filepath.Join(home, "terraformrc")
	mirror := fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", t.ProviderMirror)
	return []string{
		"HOME=" + home, "TMPDIR=" + home,
		"PATH=" + filepath.Dir(t.kubectl) + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"KUBECONFIG=" + kubeconfig, "KUBE_CONFIG_PATH=" + kubeconfig,
		"TF_CLI_CONFIG_FILE=" + settings, "TF_IN_AUTOMATION=1", "CHECKPOINT_DISABLE=1",
	}, os.WriteFile(settings, []byte(mirror), 0o600)
}
