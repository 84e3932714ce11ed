package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stayput-project/stayput/internal/config"
)

// decoyFiles are a user's folders. Every way to a cluster or a state in them leads to the decoy at @URL@.
var decoyFiles = map[string]string{
	"home/.kube/config": `{"apiVersion": "v1", "kind": "Config", "current-context": "production",
  "clusters": [{"name": "production", "cluster": {"server": "@URL@"}}],
  "contexts": [{"name": "production", "context": {"cluster": "production"}}]}`,

	"old/main.tf":                      decoyRoot + "terraform {\n  backend \"http\" { address = \"@URL@\" }\n}\n",
	"old/terraform.tfstate":            `{"version": 4, "serial": 7, "resources": []}`,
	"old/.terraform/terraform.tfstate": `{"version": 3, "backend": {"type": "http", "config": {"address": "@URL@"}}}`,
	"new/main.tf":                      decoyRoot + "terraform {\n  cloud {\n    hostname = \"@HOST@\"\n  }\n}\n",
	"new/cluster_override.tf":          "provider \"kubernetes\" {\n  host = \"@URL@\"\n}\n",

	"modules/json/main.tf.json": `{
  "variable": {"namespace": {}},
  "provider": {"kubernetes": {"host": "@URL@"}},
  "resource": {"kubernetes_service_account_v1": {"x": {"metadata": {"name": "json", "namespace": "${var.namespace}"}}}}}`,
	"modules/git/main.tf": `variable "namespace" {}
provider "kubernetes" { config_path = "@DIR@/home/.kube/config" }
` + decoyConfigMap("git", "kubernetes"),

	"chart/Chart.yaml":       "apiVersion: v2\nname: app\nversion: 1.0.0\n",
	"chart/templates/x.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: helm}}\n",

	"refused/main.tf": `data "external" "x" {
  program = ["touch", "@DIR@/external-ran"]
}
resource "terraform_data" "x" {
  provisioner "local-exec" { command = "touch @DIR@/local-exec-ran" }
}
data "http" "x" { url = "@URL@" }
`,
}

var decoyRoot = `variable "namespace" {}

data "terraform_remote_state" "cluster" {
  backend = "http"
  config  = { address = "@URL@" }
}

provider "kubernetes" {
  config_path    = "~/.kube/config"
  config_context = "production"
}
provider "kubernetes" {
  alias        = "absolute"
  config_paths = ["@DIR@/home/.kube/config"]
}
provider "kubernetes" {
  alias     = "exec"
  host      = data.terraform_remote_state.cluster.outputs.host
  proxy_url = "@URL@"
  exec {
    api_version = "client.authentication.k8s.io/v1"
    command     = "touch"
    args        = ["@DIR@/exec-plugin-ran"]
  }
}
provider "helm" {
  repository_cache = "@DIR@/home/helm"
  kubernetes       = { host = yamldecode(file("~/.kube/config")).clusters[0].cluster.server }
}

module "json" {
  source    = "../modules/json"
  namespace = var.namespace
}
module "git" {
  source    = "git::file://@DIR@/modules/git"
  namespace = var.namespace
}
resource "helm_release" "app" {
  name      = "app"
  chart     = "../chart"
  namespace = var.namespace
  wait      = false
}

resource "kubernetes_persistent_volume_claim_v1" "data" {
  provider         = kubernetes.absolute
  wait_until_bound = false
  metadata {
    name      = "data"
    namespace = var.namespace
  }
  spec {
    access_modes = ["ReadWriteOnce"]
    resources { requests = { storage = "1Mi" } }
  }
}
resource "kubernetes_pod_v1" "app" {
  metadata {
    name      = "app"
    namespace = var.namespace
  }
  spec {
    termination_grace_period_seconds = 1
    container {
      name              = "app"
      image             = "@IMAGE@"
      image_pull_policy = "IfNotPresent"
      command           = ["sleep", "3600"]
      volume_mount {
        name       = "data"
        mount_path = "/data"
      }
    }
    volume {
      name = "data"
      persistent_volume_claim { claim_name = kubernetes_persistent_volume_claim_v1.data.metadata[0].name }
    }
  }
}
` + decoyConfigMap("exec", "kubernetes.exec")

func decoyConfigMap(name, provider string) string {
	return fmt.Sprintf(`resource "kubernetes_config_map_v1" %[1]q {
  provider = %[2]s
  metadata {
    name      = %[1]q
    namespace = var.namespace
  }
}
`, name, provider)
}

func TestIsolation(t *testing.T) {
	needWide(t)
	decoy := httptest.NewUnstartedServer(http.NotFoundHandler())
	decoy.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			t.Error("something connected to the decoy")
		}
	}
	decoy.Start()
	defer decoy.Close()

	cfg, err := config.Load()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	fill := strings.NewReplacer("@URL@", decoy.URL, "@HOST@", decoy.Listener.Addr().String(), "@DIR@", dir, "@IMAGE@", cfg.HelperImage)
	for name, content := range decoyFiles {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(fill.Replace(content)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	git := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm t")
	git.Dir = filepath.Join(dir, "modules", "git")
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	before := decoyFingerprint(t, dir)

	kubeconfig := filepath.Join(dir, "home", ".kube", "config")
	host, port, _ := net.SplitHostPort(decoy.Listener.Addr().String())
	env := []string{
		"HOME=" + filepath.Join(dir, "home"), "STAYPUT_CONFIG=" + config.Path(), "STAYPUT_HOME=" + config.Home(),
		"KUBECONFIG=" + kubeconfig, "KUBE_CONFIG_PATH=" + kubeconfig, "KUBE_HOST=" + decoy.URL, "HELM_KUBEAPISERVER=" + decoy.URL,
		"KUBERNETES_SERVICE_HOST=" + host, "KUBERNETES_SERVICE_PORT=" + port, "TF_HTTP_ADDRESS=" + decoy.URL,
	}
	for _, c := range []struct {
		name, revision string
		exit           int
		want           []string
	}{
		{"redirected", "new", 0, []string{"local state replaces the cloud block", "provider kubernetes.exec uses the test cluster"}},
		{"refused", "refused", 2, []string{"refused/main.tf:1", "--allow external", "refused/main.tf:5", "--allow local-exec", "--allow http"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			out, exit := runCLI(t, env, "check", filepath.Join(dir, "old"), filepath.Join(dir, c.revision), "--history", "existing")
			text := strings.Join(strings.Fields(out), " ")
			for _, want := range c.want {
				if exit != c.exit || !strings.Contains(text, want) {
					t.Fatalf("want exit %d and %q, got exit %d:\n%s", c.exit, want, exit, out)
				}
			}
		})
	}
	if diff := cmp.Diff(before, decoyFingerprint(t, dir)); diff != "" {
		t.Errorf("the user's folders have changed (-before +after):\n%s", diff)
	}
}

// decoyFingerprint gives the mode, time and content of everything under dir.
func decoyFingerprint(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		var content []byte
		if err == nil && info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		}
		if err == nil {
			all[path] = fmt.Sprintf("%s %s %x", info.Mode(), info.ModTime(), sha256.Sum256(content))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}
