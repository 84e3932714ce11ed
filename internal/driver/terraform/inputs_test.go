package terraform

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/testfiles"
)

func TestVariablesInOrderOfPrecedence(t *testing.T) {
	t.Parallel()
	f := fixture{files: files{
		"root/main.tf": `
variable "workspaces_namespace" {}
variable "use_kubeconfig" { type = bool }
variable "a" { default = "default" }
variable "b" {}
variable "c" {}
variable "d" { type = list(string) }
variable "e" { default = "default" }
variable "sizes" {
  type    = map(number)
  default = { home = 1 }
}
variable "password" {
  default   = "hunter2"
  sensitive = true
}
resource "terraform_data" "x" { input = join(" ", [var.workspaces_namespace, var.use_kubeconfig, var.a, var.b, var.c, var.d[0], var.e, var.sizes.home]) }`,
		"root/terraform.tfvars":   `b = "tfvars"`,
		"root/x.auto.tfvars.json": `{"b": "auto", "c": "auto"}`,
		"own.tfvars":              "\xef\xbb\xbfc = \"file$${x}\"\r\nd = []\r\nundeclared = 1\r\n",
	}, rev: scenario.Revision{VarFiles: []string{"own.tfvars"}, Vars: map[string]string{"d": `["${{ workspace }}"]`, "e": "flag", "undeclared": "1"}}}
	r, ws := f.ready(t), workspace(t)
	ws.Vars = map[string]string{"e": "workspace", "sizes": r.Describe().Variables["sizes"], "undeclared": "1"}
	ws.Expand = func(text string) string { return strings.ReplaceAll(text, "${{ workspace }}", "expanded") }
	result, err := r.Build(t.Context(), ws, start)
	if err != nil || result.Failure != nil || !slices.Contains(result.Secrets, "hunter2") {
		t.Fatalf("%+v, %v", result, err)
	}
	contains(t, state(t, ws), "own false default auto file${x} expanded workspace 1")
	d := r.Describe()
	if len(d.Variables) != 2 || d.Variables["a"] != "default" || len(d.Assumed) != 2 || !r.Declares("var", "a") || r.Declares("var", "undeclared") {
		t.Errorf("%+v", d)
	}
}

func TestBadInputAtLoad(t *testing.T) {
	for name, c := range map[string]struct {
		fixture
		want string
	}{
		"missing values": {only("variable \"a\" {}\nvariable \"b\" {}"), "--var a=VALUE\n  --var b=VALUE"},
		"wrong type":     {fixture{files: only(`variable "n" { type = number }`).files, rev: scenario.Revision{Vars: map[string]string{"n": "many"}}}, "variable n must be of type number"},
		"broken file":    {fixture{files: files{"root/main.tf": "", "v": "a = ="}, rev: scenario.Revision{VarFiles: []string{"v"}}}, "/v:1: "},
		"wrong tool":     {fixture{files: only("").files, rev: scenario.Revision{Tool: "helm"}}, "use terraform or tofu"},
		"pin is a range": {fixture{files: only("").files, rev: scenario.Revision{Providers: map[string]string{"kubernetes": "~> 2"}}}, "not one version"},
		"no files":       {fixture{files: files{"root/README": ""}}, "has no .tf file"},
		"not mirrored":   {only(`module "m" { source = "acme/m/any" }`), "root/main.tf:1: module \"m\": the module mirror lacks registry.terraform.io/acme/m/any"},
		"endless calls":  {only(`module "m" { source = "./" }`), "modules call each other"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := c.load(t)
			if !errors.Is(err, driver.ErrInput) {
				t.Fatalf("got %v", err)
			}
			contains(t, err.Error(), c.want)
		})
	}
}

func requiring(constraint string) string {
	return fmt.Sprintf("terraform {\n required_providers {\n kubernetes = { source = \"hashicorp/kubernetes\", version = %q }\n }\n}\n", constraint)
}

func locking(version string) string {
	return fmt.Sprintf("provider \"registry.terraform.io/hashicorp/kubernetes\" {\n version = %q\n hashes = [\"h1:%s=\"]\n}\n", version, strings.Repeat("A", 43))
}

func TestWhoseFaultAFailedPrepareIs(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		kind  error
		want  string
	}{
		"syntax":              {files{"root/main.tf": "\nresource {{"}, driver.ErrRevision, "root/main.tf:2: "},
		"not text":            {files{"root/main.tf": "# caf\xe9\n"}, driver.ErrRevision, "root/main.tf: line 1 is not UTF-8"},
		"no local module":     {files{"root/main.tf": `module "m" { source = "../gone" }`}, driver.ErrRevision, "root/main.tf:1: there is no module"},
		"duplicate":           {files{"root/main.tf": "locals { a = 1 }\nlocals { a = \"hunter2\" }"}, driver.ErrRevision, "root/main.tf line 2"},
		"lock and constraint": {files{"root/main.tf": requiring(">= 3"), "root/" + lockFile: locking("2.38.0")}, driver.ErrRevision, "does not match"},
		"locked version":      {files{"root/main.tf": requiring(">= 1"), "root/" + lockFile: locking("2.0.1")}, driver.ErrInput, "--provider kubernetes=VERSION"},
		"constraint":          {files{"root/main.tf": requiring("< 2")}, driver.ErrInput, "--provider kubernetes=VERSION"},
		"provider":            {files{"root/main.tf": `data "cloudinit_config" "x" {}`}, driver.ErrInput, "lacks hashicorp/cloudinit"},
		"tool version":        {files{"root/main.tf": `terraform { required_version = "< 1" }`}, driver.ErrInput, "--tool terraform@VERSION"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			needMirror(t)
			_, err := fixture{files: c.files}.prepare(t)
			if !errors.Is(err, c.kind) || strings.Contains(err.Error(), "hunter2") {
				t.Fatalf("got %v", err)
			}
			contains(t, err.Error(), c.want)
		})
	}
}

func needMirror(t *testing.T) {
	if cfg, err := config.Load(); err == nil && cfg.ProviderMirror == "" {
		t.Skip("this is about a provider mirror, and the configuration has none")
	}
}

func TestProviderVersions(t *testing.T) {
	for name, f := range map[string]fixture{
		"locked":          {files: files{"root/main.tf": requiring(">= 2"), "root/" + lockFile: locking("2.38.0")}},
		"locked for tofu": {files: files{"root/main.tofu": requiring(">= 2"), "root/" + lockFile: locking("2.38.0")}},
		"pinned": {
			files: files{"root/main.tf": requiring(">= 3"), "root/" + lockFile: locking("3.1.0")},
			rev:   scenario.Revision{Providers: map[string]string{"kubernetes": "2.38.0", "unused": "1.0.0"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			needMirror(t)
			d := f.ready(t).Describe()
			if diff := cmp.Diff([]driver.Version{{Name: "hashicorp/kubernetes", Version: "2.38.0"}}, d.Versions[1:]); diff != "" {
				t.Error(diff)
			}
			if said := strings.Contains(fmt.Sprint(d.Assumed), "checksums are not"); said != (name == "locked") {
				t.Errorf("assumed: %q", d.Assumed)
			}
		})
	}
}

func TestAMissingToolIsNotTheRevisionsFault(t *testing.T) {
	var asked string
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = r.URL.Path
		http.NotFound(w, r)
	}))
	defer site.Close()
	releasesURL = site.URL
	defer func() { releasesURL = "" }()
	f := only("")
	f.rev.Tool = "terraform@0.1.2"
	r, err := f.load(t)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("STAYPUT_HOME", t.TempDir())
	if err := r.Prepare(t.Context()); !errors.Is(err, config.ErrToolMissing) || asked != "/terraform/0.1.2/index.json" {
		t.Fatalf("got %v after asking for %q", err, asked)
	}
}

func TestARejectedAssumptionAsksForAValue(t *testing.T) {
	t.Parallel()
	_, err := only(`variable "namespace" {
  validation {
    condition     = var.namespace == "prod"
    error_message = "Only prod."
  }
}`).ready(t).Build(t.Context(), workspace(t), planOnly)
	if !errors.Is(err, driver.ErrInput) {
		t.Fatalf("got %v", err)
	}
	contains(t, err.Error(), "--var namespace=VALUE")
}

// repository makes a git repository of files, and returns its address as a module source.
func repository(t *testing.T, content files) string {
	dir := testfiles.Folder(t, content)
	script := "git init -q && git add . && git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm t"
	git := exec.Command("/bin/sh", "-c", script)
	git.Dir = dir
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	return "git::file://" + dir
}
