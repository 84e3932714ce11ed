package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/stayput-project/stayput"
)

const module = `variable "region" {}
variable "size" {}
resource "terraform_data" "a" { input = [var.region, var.size] }
`

// sandbox moves the test to a folder with a revision for each driver. It fails the test if anything calls on Docker.
func sandbox(t *testing.T) {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	dir, state := t.TempDir(), t.TempDir()
	t.Chdir(dir)
	for name, value := range map[string]string{
		"PATH": filepath.Join(dir, "bin"), "STAYPUT_HOME": state, "STAYPUT_CONFIG": filepath.Join(state, "absent.yaml"),
		"TMPDIR": state, "HOME": state, "DOCKER_HOST": "unix://" + filepath.Join(state, "absent.sock"),
	} {
		t.Setenv(name, value)
	}
	for path, text := range map[string]string{
		"bin/docker":         "#!/bin/sh\n: > '" + state + "/called'\nexit 1\n",
		"bin/git":            "#!/bin/sh\nexec '" + git + "' \"$@\"\n",
		"bin/terraform":      "#!/bin/sh\nexit 1\n",
		"bin/helm":           "#!/bin/sh\nexit 1\n",
		"needy/main.tf":      module,
		"terraform/main.tf":  `resource "terraform_data" "a" {}`,
		"coder/main.tf":      "terraform {\n required_providers {\n coder = { source = \"coder/coder\" }\n }\n}\ndata \"coder_workspace\" \"me\" {}\n",
		"helm/Chart.yaml":    "apiVersion: v2\nname: app\nversion: 1.0.0\n",
		"manifests/app.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n",
		"empty/notes.txt":    "",
		"broken.yaml":        "version: 1\nrevisions:\n  - {name: a, path: absent}\nhistorys: []\n",
	} {
		save(t, path, text)
	}
	t.Cleanup(func() {
		if _, err := os.Stat(filepath.Join(state, "called")); err == nil {
			t.Error("Docker was called")
		}
		if left, _ := filepath.Glob(filepath.Join(state, "stayput-*")); len(left) > 0 {
			t.Errorf("left behind: %q", left)
		}
	})
}

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func invoke(t *testing.T, line string) (code int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	root := rootCommand()
	root.SetOut(&out)
	root.SetErr(&errs)
	code = execute(t.Context(), root, append([]string{}, strings.Fields(line)...))
	return code, out.String(), errs.String()
}

func TestBadInputExitsWith2AndStartsNothing(t *testing.T) {
	sandbox(t)
	for line, says := range map[string][]string{
		"":                 {"Usage"},
		"cluster":          {"Usage"},
		"chek a b":         {"unknown command", "check"},
		"check a":          {"2 arg", "stayput check --help"},
		"check a b --rbca": {"--rbca"},
		"check --storage a terraform --reclaim-policy b terraform --shard 3/2 --accept c:d --timeout -1s --crash-point e": {
			"--storage a", "--reclaim-policy b", "--shard 3/2", "--accept c", "--timeout", "--crash-point",
		},
		"check absent1 absent2":                              {"absent1", "absent2"},
		"check empty empty":                                  {"holds no Terraform"},
		"check helm manifests":                               {"all revisions need the same"},
		"check needy needy":                                  {"--var region=", "--var size="},
		"check needy needy --var hunter2":                    {"NAME=VALUE"},
		"check needy needy --var region=a --var old:size=1":  {"--var", "size="},
		"check terraform terraform --var sise=1":             {"no revision declares --var sise"},
		"check manifests manifests --set a=b --param c=d":    {"--param or --set"},
		"check --history running manifests manifests":        {"for Coder templates"},
		"check manifests manifests --history exsting":        {"--history exsting", "existing"},
		"check manifests manifests --driver pulumi":          {"--driver pulumi"},
		"check manifests manifests --tool tofu":              {"does not fit"},
		"check manifests manifests --rbac no1 --setup no2":   {"no1", "no2"},
		"check manifests manifests --kubeconfig absent":      {"--kubeconfig"},
		"check manifests manifests --json absent/out.json":   {"--json"},
		"check manifests manifests --json out --junit ./out": {"both name"},
		"run broken.yaml":                                    {"broken.yaml:3", "broken.yaml:4", `did you mean "histories"`},
		"merge broken.yaml":                                  {"broken.yaml"},
		"init empty":                                         {"holds no Terraform"},
	} {
		code, stdout, stderr := invoke(t, line)
		if code != exitUsage || stdout != "" || strings.Contains(stderr, "hunter2") || slices.ContainsFunc(says, func(part string) bool { return !strings.Contains(stderr, part) }) {
			t.Errorf("stayput %s: exit %d, want %q in:\n%s%s", line, code, says, stdout, stderr)
		}
	}
}

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		code, stdout, _ := invoke(t, strings.TrimPrefix(cmd.CommandPath(), "stayput")+" --help")
		if _, examples, _ := strings.Cut(stdout, "Examples:"); code != 0 || !strings.Contains(examples, "  "+cmd.CommandPath()) {
			t.Errorf("%s: exit %d:\n%s", cmd.CommandPath(), code, stdout)
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(rootCommand())
}

func TestHelpSaysThatLonghornGetsInstalled(t *testing.T) {
	for _, command := range []string{"check", "fix", "run"} {
		if _, stdout, _ := invoke(t, command+" --help"); !strings.Contains(stdout, "INSTALLS it there and leaves it installed") {
			t.Errorf("%s:\n%s", command, stdout)
		}
	}
}

func TestWhatInitWritesLoads(t *testing.T) {
	sandbox(t)
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm first"} {
		if text, err := exec.CommandContext(t.Context(), "git", strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, text)
		}
	}
	session, err := stayput.Open(stayput.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	for _, driver := range []string{"terraform", "coder", "helm", "manifests"} {
		for _, want := range []int{0, exitUsage} { // the second would overwrite the first
			if code, _, stderr := invoke(t, "init "+driver); code != want {
				t.Fatalf("%s: exit %d, want %d: %s", driver, code, want, stderr)
			}
		}
		loaded, err := session.Load(t.Context(), stayput.Selection{Paths: []string{driver}})
		if err != nil {
			t.Errorf("%s: %v", driver, err)
		} else if got := loaded[0].Histories(); !slices.Contains(got, "existing") || slices.Contains(got, "running") != (driver == "coder") {
			t.Errorf("%s: got the histories %q", driver, got)
		}
	}
}

func TestMergeExitsWithItsVerdict(t *testing.T) {
	sandbox(t)
	for name, index := range map[string]int{"safe1": 1, "safe2": 2, "unsafe2": 2} {
		save(t, name, fmt.Sprintf(`{"version": 1, "verdict": %[1]q, "shard": {"index": %[2]d, "count": 2, "run": "r"}, "scenarios": [
			{"name": "s", "verdict": %[1]q, "histories": [{"name": "h%[2]d", "verdict": %[1]q, "checked": true, "findings": []}]}]}`, name[:len(name)-1], index))
	}
	for line, want := range map[string]int{"--json - safe1 safe2": 0, "safe1 --json - unsafe2": 1, "unsafe2 --json -": 1, "safe1 --json -": 3} {
		code, stdout, stderr := invoke(t, "merge "+line)
		var got stayput.Report
		if err := json.Unmarshal([]byte(stdout), &got); err != nil || code != want || got.Verdict.ExitCode() != want {
			t.Errorf("merge %s: exit %d, %v:\n%s%s", line, code, err, stdout, stderr)
		}
	}
}

func TestFleetExitsWithItsVerdict(t *testing.T) {
	sandbox(t)
	save(t, "empty.tfstate", `{"version": 4, "resources": []}`)
	save(t, "claim.tfstate", `{"version": 4, "resources": [{"mode": "managed", "type": "kubernetes_persistent_volume_claim", "name": "a", "instances": [{}]}]}`)
	for state, want := range map[string]int{"empty.tfstate": 0, "claim.tfstate": 1, "broken.yaml": 3} {
		code, stdout, stderr := invoke(t, "fleet terraform --json - "+state)
		var got stayput.FleetReport
		if err := json.Unmarshal([]byte(stdout), &got); err != nil || code != want || !strings.Contains(stderr, string(got.Verdict)+": of 1 workspace") {
			t.Errorf("%s: exit %d, %v:\n%s%s", state, code, err, stdout, stderr)
		}
	}
}

func TestTryingAnOutputKeepsALinkToIt(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Symlink("target", "link"), writable("link")); err != nil {
		t.Fatal(err)
	}
	if left, _ := filepath.Glob("*"); !slices.Equal(left, []string{"link"}) {
		t.Errorf("the folder has %q", left)
	}
}
