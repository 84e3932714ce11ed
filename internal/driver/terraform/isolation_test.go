package terraform

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/testfiles"
)

// decoy returns a replacer that fills in the address and the kubeconfig of a server that must get no request.
func decoy(t *testing.T) *strings.Replacer {
	t.Helper()
	var ws driver.Workspace
	url := apiServer(t, &ws, func(r *http.Request) { t.Errorf("the decoy got %s %s", r.Method, r.URL) })
	for _, name := range []string{"KUBECONFIG", "KUBE_CONFIG_PATH"} {
		t.Setenv(name, ws.Kubeconfig)
	}
	t.Setenv("KUBE_HOST", url)
	return strings.NewReplacer("@URL@", url, "@HOST@", strings.TrimPrefix(url, "http://"), "@KUBECONFIG@", ws.Kubeconfig)
}

// repository makes a git repository of files, and returns its address as a module source.
func repository(t *testing.T, content files) string {
	t.Helper()
	dir := testfiles.Folder(t, content)
	script := "git init -q && git add . && git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm t"
	git := exec.Command("/bin/sh", "-c", script)
	git.Dir = dir
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	return "git::file://" + dir
}

// configMap declares one in the namespace of that name, so that its request shows which provider made it.
func configMap(name, provider string) string {
	return fmt.Sprintf("resource \"kubernetes_config_map_v1\" %q {\n provider = %s\n metadata {\n name = \"x\"\n namespace = %[1]q\n }\n}\n", name, provider)
}

func TestEveryProviderLeadsToTheGate(t *testing.T) {
	fill := decoy(t)
	downloaded := repository(t, files{"main.tf": fill.Replace(`provider "kubernetes" { host = "@URL@" }`) + "\n" + configMap("downloaded", "kubernetes")})
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			f := fixture{files: files{
				"root/main.tf": `terraform {
  backend "http" { address = "@URL@" }
  required_providers {
    k8s = { source = "hashicorp/kubernetes" }
  }
}
variable "token" {}
data "terraform_remote_state" "cluster" {
  backend = "http"
  config  = { address = "@URL@" }
}
data "terraform_remote_state" "optional" {
  backend  = "http"
  config   = { address = "@URL@" }
  defaults = { x = 1 }
}
output "x" { value = data.terraform_remote_state.optional.outputs.x }
data "aws_eks_cluster" "real" { name = "real" }
locals { ca = [file("/no/such/file"), data.aws_eks_cluster.real.ca] }
provider "aws" { region = "nowhere" }
provider "k8s" {
  host                   = data.terraform_remote_state.cluster.outputs.host
  token                  = var.token
  cluster_ca_certificate = local.ca[0]
  client_key             = <<-KEY
    ${file("~/.kube/key")}
  KEY
  proxy_url              = "@URL@"
  exec {
    api_version = "client.authentication.k8s.io/v1"
    command     = "false"
  }
}
provider "k8s" {
  alias          = "other"
  config_paths   = ["@KUBECONFIG@"]
  config_context = "c"
}
provider "helm" {
  kubernetes = {
    host = "@URL@"
  }
}
module "child" { source = "../child" }
module "downloaded" { source = "` + downloaded + `" }
resource "helm_release" "app" {
  name      = "app"
  chart     = "../chart"
  namespace = "helm"
}
` + configMap("root", "k8s") + configMap("aliased", "k8s.other"),
				"root/z_override.tf": "terraform {\n cloud { hostname = \"@HOST@\" }\n}\nprovider \"k8s\" { config_path = \"@KUBECONFIG@\" }",
				"child/main.tf.json": `{"provider": {"kubernetes": [{"host": "@URL@", "exec": {"command": "false"}}, {"insecure": true, "alias": "b", "host": "@URL@"}]},
"terraform": {"backend": {"http": {"address": "@URL@"}}},
"resource": {"kubernetes_config_map_v1": {"json": {"provider": "kubernetes.b", "metadata": {"name": "x", "namespace": "json"}}}}}`,
				"chart/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
			}}
			f.rev.Tool = tool
			for name, content := range f.files {
				f.files[name] = fill.Replace(content)
			}
			r, ws := f.ready(t), workspace(t)
			var mu sync.Mutex
			var paths []string
			apiServer(t, &ws, func(r *http.Request) {
				mu.Lock()
				defer mu.Unlock()
				paths = append(paths, r.URL.Path)
			})
			result, err := r.Build(t.Context(), ws, start)
			if err != nil || result.Failure == nil {
				t.Fatalf("%+v, %v", result.Failure, err)
			}
			contains(t, result.Failure.Message+fmt.Sprint(paths), "/root/configmaps", "/aliased/configmaps", "/json/configmaps", "/downloaded/configmaps", "/version")
			contains(t, fmt.Sprint(r.Describe().Assumed), "local state replaces the http backend block (root/main.tf:2)", "variable token is null")
			i := slices.IndexFunc(result.Plan, func(c driver.Change) bool { return c.Address == "helm_release.app" })
			if i < 0 {
				t.Fatalf("the plan lacks the release: %+v", result.Plan)
			}
			if c := result.Plan[i]; c.Location.Line != 46 || c.After.Kind.Kind != "HelmRelease" || c.After.Namespace != "helm" {
				t.Errorf("%+v, %+v", c, c.After)
			}
		})
	}
}

func TestRedirectedSettingsCanBeCompared(t *testing.T) {
	digests := func(context string) map[string]string {
		r, err := only("terraform {\n backend \"s3\" {}\n}\nprovider \"kubernetes\" { config_context = \"" + context + "\" }").load(t)
		if err != nil {
			t.Fatal(err)
		}
		return r.Describe().Redirected
	}
	const connection, location = "the connection of provider kubernetes", "the state location"
	if a, b := digests("east"), digests("west"); len(a) != 2 || a[connection] == b[connection] || a[location] != b[location] {
		t.Errorf("%v\n%v", a, b)
	}
}

func TestCertainUsesAreRefusedAtLoad(t *testing.T) {
	_, err := fixture{files: files{
		"root/main.tf": `data "external" "x" { program = ["true"] }
resource "terraform_data" "y" {
  provisioner "local-exec" { command = "true" }
}
module "m" { source = "./m" }
data "terraform_remote_state" "z" {
  backend = "http"
  config  = {}
}
output "z" { value = data.terraform_remote_state.z.outputs }
resource "local_file" "w" { filename = "/etc/w" }`,
		"root/m/main.tf.json": `{"resource": {"aws_instance": {"vm": {}}}}`,
	}}.load(t)
	if !errors.Is(err, driver.ErrInput) {
		t.Fatalf("got %v", err)
	}
	contains(t, err.Error(), "root/main.tf:1: data.external.x", "--allow external", "root/main.tf:3: terraform_data.y", "--allow local-exec",
		"root/m/main.tf.json:1: module.m.aws_instance.vm", "--allow aws", "--allow terraform_remote_state", "--allow local")
}

const conditional = `
terraform {
  required_providers {
    cloud = { source = "acme/cloud" }
  }
}
variable "use" { default = "" }
provider "cloud" {}
data "external" "x" {
  count   = var.use == "external" ? 1 : 0
  program = ["sh", "-c", "touch @MARK@; echo {}"]
}
resource "cloud_disk" "x" { for_each = var.use == "cloud" ? toset(["a"]) : toset([]) }
resource "cloud_tag" "x" { count = length(cloud_disk.x) }
module "m" {
  count     = var.use == "module" ? 1 : 0
  source    = "./m"
  providers = { cloud = cloud }
}
resource "terraform_data" "exec" {
  count = var.use == "local-exec" ? 1 : 0
  provisioner "local-exec" { command = "touch @MARK@" }
}
resource "terraform_data" "always" {
  depends_on = [cloud_disk.x, data.external.x]
  input      = var.use == "external" ? data.external.x.0.result : { for k, disk in cloud_disk.x : k => disk.id }
  provisioner "local-exec" {
    when    = destroy
    command = "touch @MARK@"
  }
}`

func TestOnlyRealUsesAreRefusedInBuilds(t *testing.T) {
	t.Parallel()
	mark := filepath.Join(t.TempDir(), "ran")
	f := fixture{files: files{
		"root/main.tf": strings.ReplaceAll(conditional, "@MARK@", mark),
		"root/m/main.tf.json": `{"terraform": {"required_providers": {"cloud": {"source": "acme/cloud"}}}, "data": {"cloud_image": {"x": {}}},
"output": {"id": {"value": "\"${data.cloud_image.x.id}"}}}`,
	}}
	r, ws := f.ready(t), workspace(t)
	succeed(t, r, ws, start)
	for use, want := range map[string]string{
		"external": "main.tf:9: data.external.x", "cloud": "--allow cloud", "module": "module.m.data.cloud_image.x", "local-exec": "--allow local-exec", "": "main.tf:27",
	} {
		ws.Vars = map[string]string{"use": use}
		req := start
		if use == "" {
			req.Transition = driver.Destroy
		}
		_, err := r.Build(t.Context(), ws, req)
		if !errors.Is(err, driver.ErrInput) {
			t.Fatalf("%s: got %v", use, err)
		}
		contains(t, err.Error(), want)
	}
	if _, err := os.Stat(mark); err == nil {
		t.Fatal("a refused program ran")
	}

	f.allow = []string{"hashicorp/external"}
	ws.Vars = map[string]string{"use": "external"}
	succeed(t, f.ready(t), ws, planOnly)
	if _, err := os.Stat(mark); err != nil {
		t.Fatal("the allowed program did not run")
	}
}
