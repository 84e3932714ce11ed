package coder

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/driver/terraform/plan"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/source"
	"github.com/stayput-project/stayput/internal/testfiles"
)

const requirements = `terraform {
  required_providers {
    coder = { source = "coder/coder" }
  }
}
`

func write(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if strings.HasSuffix(name, ".tf") {
			content = requirements + content
		}
		testfiles.Write(t, filepath.Join(dir, name), content)
	}
	return dir
}

func load(t *testing.T, params, files map[string]string) (*Revision, error) {
	t.Helper()
	cfg, err := config.Load()
	if err != nil {
		t.Fatal(err)
	}
	rev := scenario.Revision{Name: "new", Path: write(t, files), Params: params}
	tree, err := source.Open(t.Context(), rev, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r, err := Load(t.Context(), rev, tree, driver.Options{Config: cfg, Dir: t.TempDir()})
	if err == nil {
		t.Cleanup(func() { _ = r.Close() })
	}
	return r, err
}

func ready(t *testing.T, main string) *Revision {
	t.Helper()
	r, err := load(t, nil, map[string]string{"main.tf": main})
	if err == nil {
		err = r.Prepare(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func workspace(t *testing.T) driver.Workspace {
	return driver.Workspace{
		ID: "7c1e0000-0000-4000-8000-000000000001", OwnerID: "7c1e0000-0000-4000-8000-000000000002", Name: "dev", Owner: "ada", Dir: t.TempDir(),
	}
}

func build(t *testing.T, r *Revision, ws driver.Workspace, req driver.Request) driver.Result {
	t.Helper()
	result, err := r.Build(t.Context(), ws, req)
	if err != nil || result.Failure != nil {
		t.Fatalf("%v, %+v", err, result.Failure)
	}
	return result
}

// seen is the input of the template's terraform_data.
func seen(t *testing.T, ws driver.Workspace) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(ws.Dir, driver.StateDir, "terraform.tfstate"))
	if err != nil {
		t.Fatal(err)
	}
	state, err := plan.ReadState(content)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range state {
		if r.Type == "terraform_data" {
			return r.Values.At("input").Text()
		}
	}
	return "nothing"
}

func wanted(result driver.Result) []string {
	var all []string
	for _, c := range result.Plan {
		if c.Action != scenario.ActionNoOp {
			all = append(all, c.Address+" "+string(c.Action))
		}
	}
	return all
}

func TestTransitionsAndConvergence(t *testing.T) {
	t.Parallel()
	r, ws := ready(t, `
data "coder_workspace" "me" {}
data "coder_workspace_owner" "me" {}
resource "coder_agent" "main" {
  os   = "linux"
  arch = "amd64"
}
resource "terraform_data" "pod" {
  count            = data.coder_workspace.me.start_count
  input            = "${data.coder_workspace_owner.me.name}/${data.coder_workspace.me.name} ${data.coder_workspace.me.id} ${coder_agent.main.init_script}"
  triggers_replace = [coder_agent.main.token, data.coder_workspace_owner.me.session_token]
}`), workspace(t)
	first := build(t, r, ws, driver.Request{Transition: driver.Start})
	if got := wanted(first); !slices.Equal(got, []string{"terraform_data.pod[0] create"}) || !slices.Contains(first.Secrets, agentToken(ws)) {
		t.Errorf("the first build wants %v, with secrets %v", got, first.Secrets)
	}
	if got := seen(t, ws); got != "ada/dev "+ws.ID+" "+agentScript {
		t.Errorf("the template saw %q", got)
	}
	if got := wanted(build(t, r, ws, driver.Request{Transition: driver.Start, PlanOnly: true})); got != nil {
		t.Errorf("a further plan wants %v", got)
	}
	if build(t, r, ws, driver.Request{Transition: driver.Stop}); seen(t, ws) != "nothing" {
		t.Error("the stop left the pod")
	}
}

const parameters = `
data "coder_parameter" "size" {
  name    = "size"
  default = "@VERSION@"
}
data "coder_parameter" "once" {
  name      = "once"
  default   = "@VERSION@"
  mutable   = true
  ephemeral = true
}
data "coder_parameter" "image" {
  name    = "image"
  default = "@VERSION@"
  mutable = true
  option {
    name  = "only"
    value = "@VERSION@"
  }
}
data "coder_parameter" "zone" {
  name    = "zone"
  default = "none"
}
data "coder_workspace_preset" "usual" {
  name       = "usual"
  default    = true
  parameters = { (data.coder_parameter.zone.name) = "preset-@VERSION@" }
}
data "coder_parameter" "late" {
  name = "late"
  option {
    name  = "computed"
    value = base64decode("Zmlyc3Q=")
  }
}
resource "terraform_data" "x" {
  input = join(" ", [for p in [data.coder_parameter.size, data.coder_parameter.once, data.coder_parameter.image, data.coder_parameter.zone, data.coder_parameter.late] : p.value])
}`

func TestParametersCarryOver(t *testing.T) {
	t.Parallel()
	older, newer := ready(t, strings.ReplaceAll(parameters, "@VERSION@", "old")), ready(t, strings.ReplaceAll(parameters, "@VERSION@", "new"))
	ws := workspace(t)
	build(t, newer, ws, driver.Request{Transition: driver.Start, PlanOnly: true}) // leaves nothing to carry over
	build(t, older, ws, driver.Request{Transition: driver.Start})
	result := build(t, newer, ws, driver.Request{Transition: driver.Start})
	if got := seen(t, ws); got != "old new new preset-old first" {
		t.Errorf("after the update: %q", got)
	}
	if len(result.Skipped) != 1 || !strings.Contains(result.Skipped[0], "parameter image") {
		t.Errorf("skipped: %q", result.Skipped)
	}
	ws.Params = map[string]string{"size": "own"}
	if build(t, newer, ws, driver.Request{Transition: driver.Start}); seen(t, ws) != "own new new preset-old first" {
		t.Errorf("with the workspace's own value: %q", seen(t, ws))
	}
}

func TestAValueThatAnUpdateRulesOut(t *testing.T) {
	for _, c := range []struct {
		parameter
		carried bool
	}{
		{parameter{mutable: true, minimum: new(10)}, true},
		{parameter{mutable: true, minimum: new(50)}, false},
		{parameter{mutable: true, pattern: "Gi$"}, false},
		{parameter{mutable: false, minimum: new(50)}, true}, // the provider then fails the build, as in Coder
	} {
		ws := workspace(t)
		ws.Dir = write(t, map[string]string{"state/parameters.json": `{"size": "10"}`})
		c.name = "size"
		v, err := (&template{parameters: []*parameter{&c.parameter}, chosen: map[string]string{}}).valuesFor(ws, nil)
		if err != nil || (v.current["size"] == "10") != c.carried || (len(v.notes) == 0) != c.carried {
			t.Errorf("%+v: got %+v, %v", c, v, err)
		}
	}
}

func TestRequiredValues(t *testing.T) {
	files := map[string]string{"main.tf": `
variable "domain" {}
data "coder_parameter" "repo" { name = "Git repo" }
data "coder_parameter" "unused" {
  count = 0
  name  = "unused"
}
data "coder_parameter" "disk" {
  name = "disk"
  type = "number"
  validation { min = 3 }
}
module "region" {
  source  = "./region"
  regions = ["north", "south"]
}`, "region/main.tf": `
variable "regions" {}
data "coder_parameter" "region" {
  name = "region"
  dynamic "option" {
    for_each = var.regions
    content {
      name  = option.value
      value = option.value
    }
  }
}`}
	_, err := load(t, nil, files)
	if !errors.Is(err, driver.ErrInput) || !strings.HasSuffix(err.Error(), "add\n  --var domain=VALUE\n  --param 'Git repo=VALUE'") {
		t.Fatalf("got %v", err)
	}
	files["terraform.tfvars"] = `domain = "x"`
	r, err := load(t, map[string]string{"Git repo": "x"}, files)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{`parameter disk has no default, and is "3"`, `parameter region has no default, and is "north"`}
	if diff := cmp.Diff(want, r.Describe().Assumed); diff != "" {
		t.Error(diff)
	}
	if !r.Declares("param", "region") || r.Declares("param", "domain") || !r.Declares("var", "domain") {
		t.Error("Declares is wrong")
	}
}

func TestAlternatives(t *testing.T) {
	parameter := func(name, body string) string {
		return "data \"coder_parameter\" \"" + name + "\" {\nname = \"" + name + "\"\n" + strings.ReplaceAll(body, ";", "\n") + "\n}\n"
	}
	option := func(value string) string { return `;option {;name = "` + value + `";value = "` + value + `";}` }
	r, err := load(t, nil, map[string]string{
		"main.tf": parameter("size", `type = "number";default = 10;validation {;min = 1;max = 15;}`) +
			parameter("tier", `default = "5Gi"`+option("1Gi")+option("50Gi")+option("5Gi")+option("20Gi")) +
			parameter("extra", `type = "bool";default = false`) + parameter("path", `default = "/home/a"`) +
			parameter("cpu", `default = 2`) + parameter("team", `default = "a"`) + `
locals { size = "${data.coder_parameter.size.value}Gi" }
module "home" {
  source = "./home"
  size   = local.size
  team   = data.coder_parameter.team.value
}
resource "kubernetes_persistent_volume_claim" "extra" {
  count = data.coder_parameter.extra.value ? 1 : 0
  spec {
    resources { requests = { storage = data.coder_parameter.tier.value } }
  }
}
resource "kubernetes_pod" "main" {
  spec {
    container {
      resources { limits = { cpu = data.coder_parameter.cpu.value } }
      dynamic "volume_mount" {
        for_each = [data.coder_parameter.path.value]
        content { mount_path = volume_mount.value }
      }
    }
  }
}`, "home/main.tf": `variable "size" {}
variable "team" {}
resource "kubernetes_persistent_volume_claim_v1" "home" {
  metadata { labels = { team = var.team } }
  spec {
    resources { requests = { storage = var.size } }
  }
}`,
	})
	if err != nil {
		t.Fatal(err)
	}
	d := r.Describe()
	if diff := cmp.Diff(map[string]string{"size": "15", "tier": "20Gi", "extra": "true", "path": "/home/a2"}, d.Alternatives); diff != "" {
		t.Error(diff)
	}
	if at := d.Claims["module.home.kubernetes_persistent_volume_claim_v1.home"]; len(d.Claims) != 2 || !strings.HasSuffix(at.File, "home/main.tf") || at.Line != 8 {
		t.Errorf("claims: %v", d.Claims)
	}
}

func TestScriptsFollowTheirFiles(t *testing.T) {
	scripts := func(content string) map[string]string {
		r, err := load(t, nil, map[string]string{"start.sh": content, "main.tf": `
locals { start = templatefile("${path.module}/start.sh", {}) }
resource "coder_agent" "main" { startup_script = local.start }
resource "coder_script" "other" { script = "true" }`})
		if err != nil {
			t.Fatal(err)
		}
		return r.Describe().Scripts
	}
	a, b := scripts("true"), scripts("rm -rf ~")
	if a["coder_agent.main.startup_script"] == b["coder_agent.main.startup_script"] || a["coder_script.other"] != b["coder_script.other"] || len(a) != 2 {
		t.Errorf("%v\n%v", a, b)
	}
}

func TestDetect(t *testing.T) {
	for want, files := range map[bool]map[string]string{
		true:  {"main.tf": `module "m" { source = "./m" }`, "m/main.tf": `data "coder_workspace" "me" {`},
		false: {"main.tf": `# data "coder_workspace" "me" {}`, "unused/main.tf": `data "coder_workspace" "me" {}`},
	} {
		if Detect(write(t, files)) != want {
			t.Errorf("Detect(%v) is not %v", files, want)
		}
	}
}

func TestAgentScriptEndsOnTERM(t *testing.T) {
	sh := exec.Command("/bin/sh", "-c", strings.Replace(agentScript, "while", "echo up; while", 1))
	sh.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := sh.StdoutPipe()
	if err = errors.Join(err, sh.Start()); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Kill(-sh.Process.Pid, syscall.SIGKILL) }() // its sleep
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(sh.Process.Signal(syscall.SIGTERM), sh.Wait()); err != nil {
		t.Fatal(err)
	}
}
