package fleet

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/fleet/address"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/testfiles"
)

const (
	oldType = "kubernetes_persistent_volume_claim"
	newType = oldType + "_v1"
	secret  = "hunter2-token"
)

// expand writes out the short names that keep the cases on one line.
var expand = strings.NewReplacer("OLD", oldType, "NEW", newType, "; ", "\n", "{;", "{\n", ";}", "\n}").Replace

const preamble = `
data "coder_workspace" "me" {}
data "coder_workspace_owner" "me" {}
variable "namespace" { default = "dev" }
locals { name = "home-${data.coder_workspace.me.id}" }
`

// claim declares the claim that claimAttributes describes. Changes are pairs of old and new text.
func claim(label, extra string, changes ...string) string {
	kind, name, _ := strings.Cut(label, ".")
	return strings.NewReplacer(changes...).Replace(fmt.Sprintf(`
resource %q %q {
  %s
  metadata {
    name = local.name
    namespace = var.namespace
  }
  spec {
    access_modes = ["ReadWriteOnce"]
    storage_class_name = "fast"
    resources { requests = { storage = "2Gi" } }
  }
}
`, kind, name, extra))
}

const (
	claimAttributes = `{"id": "dev/home-7c1e", "metadata": [{"name": "home-7c1e", "namespace": "dev", "generate_name": "", "uid": "u-1"}],
	"spec": [{"access_modes": ["ReadWriteOnce"], "storage_class_name": "fast", "volume_name": "pvc-1", "volume_mode": "Filesystem", "selector": [],
	"resources": [{"limits": {}, "requests": {"storage": "2Gi"}}]}]}`

	forget = "removed {;from = OLD.home; lifecycle { destroy = false };}\n"
	gated  = `
data "NEW" "found" {;metadata {;name = local.name; namespace = var.namespace;};}
import {
  for_each = try(data.NEW.found.metadata[0].uid, "") != "" ? toset(["yes"]) : toset([])
  to = NEW.home
  id = "${var.namespace}/${local.name}"
}
`
)

// object is an entry of a state's resources. More are further members of its instance.
func object(at, attributes string, more ...string) string {
	a, err := address.Parse(expand(at))
	if err != nil {
		panic(err)
	}
	mode := "managed"
	kind, isData := strings.CutPrefix(a.Last().Type, address.DataPrefix)
	if isData {
		mode = "data"
	}
	if key := a.Last().Key; key != "" {
		more = append(more, `"index_key": `+string(key))
	}
	module, _ := json.Marshal(a.Parent().String())
	return fmt.Sprintf(`{"module": %s, "mode": %q, "type": %q, "name": %q, "instances": [{%s}]}`,
		module, mode, kind, a.Last().Name, strings.Join(append(more, `"attributes": `+attributes), ", "))
}

func held(at string, more ...string) string { return object(at, claimAttributes, more...) }

// stateOf is the state of a stopped Coder workspace with these objects.
func stateOf(objects ...string) string {
	return `{"version": 4, "outputs": {"key": {"value": "` + secret + `"}}, "resources": [` + strings.Join(append(objects,
		object("data.coder_workspace.me", `{"id": "7c1e", "name": "work", "start_count": 0, "transition": "stop"}`),
		object("data.coder_workspace_owner.me", `{"id": "o-1", "name": "owner", "session_token": "`+secret+`"}`),
		object("data.coder_parameter.disk", `{"name": "disk", "value": "2"}`),
		object("coder_agent.main", `{"token": "`+secret+`"}`),
	), ", ") + "]}"
}

// revision writes a root module, and the modules m and m/n, which have the preamble too.
func revision(t testing.TB, root string, modules ...string) scenario.Revision {
	t.Helper()
	files := map[string]string{"main.tf": expand(preamble + root)}
	for i, text := range modules {
		files[[]string{"m", "m/n"}[i]+"/main.tf"] = expand(preamble + text)
	}
	return scenario.Revision{Path: testfiles.Folder(t, files)}
}

func survey(t *testing.T, rev scenario.Revision, states ...string) *Report {
	t.Helper()
	dir := t.TempDir()
	for i, content := range states {
		testfiles.Add(t, dir, map[string]string{fmt.Sprintf("%02d.tfstate", i): content})
	}
	r, err := Survey(t.Context(), rev, []string{dir})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// written is both forms of a report.
func written(t *testing.T, r *Report) string {
	t.Helper()
	var out strings.Builder
	if err := r.WriteText(&out); err != nil {
		t.Fatal(err)
	}
	if err := r.WriteJSON(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
