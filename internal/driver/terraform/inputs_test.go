package terraform

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/scenario"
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
