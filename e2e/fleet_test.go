package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stayput-project/stayput"
	"github.com/stayput-project/stayput/internal/cluster"
	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/driver/coder"
	"github.com/stayput-project/stayput/internal/fleet/state"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/source"
)

// fleetRig builds Coder workspaces whose states the test can get at.
type fleetRig struct {
	owner     *testing.T
	cluster   *cluster.Cluster
	namespace string
	revisions map[string]*coder.Revision
}

func newFleetRig(t *testing.T) *fleetRig {
	r := &fleetRig{t, sharedCluster(t), "fleet-" + uuid.NewString()[:8], map[string]*coder.Revision{}}
	namespaces := r.cluster.Client.CoreV1().Namespaces()
	if _, err := namespaces.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.namespace}}, metav1.CreateOptions{}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = namespaces.Delete(context.Background(), r.namespace, metav1.DeleteOptions{}) })
	return r
}

func (r *fleetRig) workspace(t *testing.T, name string) driver.Workspace {
	ws := driver.Workspace{
		ID: uuid.NewString(), Name: name, OwnerID: uuid.NewString(), Owner: "owner", Namespace: r.namespace, Dir: r.owner.TempDir(),
		Kubeconfig: r.cluster.Kubeconfig, REST: r.cluster.REST, Expand: func(text string) string { return text },
	}
	// Some templates give the workspace a namespace of this name.
	t.Cleanup(func() {
		_ = r.cluster.Client.CoreV1().Namespaces().Delete(context.Background(), "ws-"+ws.ID, metav1.DeleteOptions{})
	})
	return ws
}

func statePath(ws driver.Workspace) string {
	return filepath.Join(ws.Dir, driver.StateDir, "terraform.tfstate")
}

// build really applies the template in dir. It returns why the build failed, or "".
func (r *fleetRig) build(t *testing.T, ws driver.Workspace, dir string, transition driver.Transition) string {
	t.Helper()
	if r.revisions[dir] == nil {
		r.revisions[dir] = r.load(t, dir)
	}
	result, err := r.revisions[dir].Build(t.Context(), ws, driver.Request{Transition: transition})
	if err != nil {
		t.Fatal(err)
	}
	if result.Failure != nil {
		return result.Failure.Message
	}
	return ""
}

func (r *fleetRig) load(t *testing.T, dir string) *coder.Revision {
	spec := scenario.Revision{Name: filepath.Base(dir), Path: dir}
	cfg, err := config.Load()
	if err != nil {
		t.Fatal(err)
	}
	tree, err := source.Open(t.Context(), spec, r.owner.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	revision, err := coder.Load(r.owner.Context(), spec, tree, driver.Options{Config: cfg, Dir: r.owner.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	r.owner.Cleanup(func() { _ = revision.Close() })
	if err := revision.Prepare(r.owner.Context()); err != nil {
		t.Fatal(err)
	}
	return revision
}

// claims returns the UIDs of the workspace's claims that are in the cluster and not being deleted.
func (r *fleetRig) claims(t *testing.T, ws driver.Workspace) []string {
	list, err := r.cluster.Client.CoreV1().PersistentVolumeClaims("").List(t.Context(), metav1.ListOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var uids []string
	for _, claim := range list.Items {
		if strings.Contains(claim.Namespace+claim.Name, ws.ID) && claim.DeletionTimestamp == nil {
			uids = append(uids, string(claim.UID))
		}
	}
	return uids
}

// holders returns the address under which the state has each claim or namespace, by UID.
func holders(t *testing.T, ws driver.Workspace) map[string]string {
	s, err := state.Read(statePath(ws))
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]string{}
	for _, o := range s.Objects {
		if o.Managed() && (strings.Contains(o.Type(), "_claim") || strings.Contains(o.Type(), "_namespace")) {
			all[o.Value().GetAttr("metadata").AsValueSlice()[0].GetAttr("uid").AsString()] = o.Address.String()
		}
	}
	return all
}

// observe applies a template, as a stop and then a start, and names what happened in fleet's terms.
func (r *fleetRig) observe(t *testing.T, ws driver.Workspace, dir string) stayput.Fate {
	claims, before := r.claims(t, ws), holders(t, ws)
	if len(claims) == 0 {
		t.Fatal("the workspace has no claim to follow")
	}
	for _, transition := range []driver.Transition{driver.Stop, driver.Start} {
		failure, left := r.build(t, ws, dir, transition), r.claims(t, ws)
		if slices.ContainsFunc(claims, func(uid string) bool { return !slices.Contains(left, uid) }) {
			return stayput.WouldBeDestroyed
		}
		if failure != "" {
			t.Log(failure)
			return stayput.WouldBeStranded
		}
	}
	fate, after := stayput.AlreadyMigrated, holders(t, ws)
	for uid, address := range before {
		if after[uid] == "" {
			return stayput.WouldBeStranded
		} else if after[uid] != address {
			fate = stayput.WillMigrate
		}
	}
	return fate
}

// compare builds a workspace on each template but the last, has fleet predict the last from the state, and then applies it.
func (r *fleetRig) compare(t *testing.T, want stayput.Fate, dirs ...string) {
	ws, last := r.workspace(t, "work"), dirs[len(dirs)-1]
	for _, dir := range dirs[:len(dirs)-1] {
		if failure := r.build(t, ws, dir, driver.Stop); failure != "" {
			t.Fatal(failure)
		}
	}
	file := filepath.Join(t.TempDir(), "fleet.json")
	text, exit := runCLI(t, nil, "fleet", last, statePath(ws), "--var", "namespace="+r.namespace, "--json", file)
	var report stayput.FleetReport
	content, err := os.ReadFile(file)
	if err := cmp.Or(err, json.Unmarshal(content, &report)); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	predicted, happened := report.Workspaces[0].Group, r.observe(t, ws, last)
	wantExit := map[stayput.Fate]int{stayput.WouldBeDestroyed: 1, stayput.WouldBeStranded: 3}[want]
	if predicted != happened || happened != want || exit != wantExit {
		t.Errorf("predicted %s with exit %d, happened %s, want %s:\n%s", predicted, exit, happened, want, text)
	}
}

func TestFleetAgainstReality(t *testing.T) {
	needWide(t)
	r := newFleetRig(t)
	for path, want := range map[string]stayput.Fate{
		"old,rename":      stayput.WouldBeDestroyed,
		"old,moved":       stayput.WouldBeStranded,
		"old,step1":       stayput.WillMigrate,
		"old,step1,step2": stayput.AlreadyMigrated,
		"old,step2":       stayput.WouldBeStranded,
		"step1,old":       stayput.WouldBeDestroyed,
	} {
		t.Run(path, func(t *testing.T) {
			var dirs []string
			for name := range strings.SplitSeq(path, ",") {
				dirs = append(dirs, filepath.Join(homeVolume, name))
			}
			r.compare(t, want, dirs...)
		})
	}
}

// TestFleetRules holds fleet's reading of Terraform's and the provider's rules against what they really do.
func TestFleetRules(t *testing.T) {
	needAll(t)
	const preamble = `terraform {;required_providers {;coder = { source = "coder/coder" };};}
variable "namespace" {}
data "coder_workspace" "me" {}
locals { name = "ws-${data.coder_workspace.me.id}" }
`
	claim := func(label, extra string, changes ...string) string {
		return strings.NewReplacer(changes...).Replace(fmt.Sprintf(`resource "PVC" %q {;wait_until_bound = false; %s
metadata {;name = local.name; namespace = var.namespace;}
spec {;access_modes = ["ReadWriteOnce"]; storage_class_name = "absent"; resources { requests = { storage = "2Gi" } };};}
`, label, extra))
	}
	moved := func(from, to string) string { return fmt.Sprintf("moved {;from = %s; to = %s;}\n", from, to) }
	call := func(label, extra string) string {
		return fmt.Sprintf("module %q {;source = \"./m\"; namespace = var.namespace; %s;}\n", label, extra)
	}
	namespace := func(label string) string {
		return fmt.Sprintf("resource \"kubernetes_namespace_v1\" %q {;metadata { name = local.name };}\n", label) +
			claim("a", "", "var.namespace", "kubernetes_namespace_v1."+label+".metadata[0].name")
	}
	const adopt = `removed {;from = module.a; lifecycle { destroy = false };}; import {;to = PVC.a; id = "${var.namespace}/${local.name}";}` + "\n"
	plain, r := claim("a", ""), newFleetRig(t)
	dirs := map[string]string{}
	template := func(root string) string {
		if dirs[root] == "" {
			dirs[root] = t.TempDir()
			expand := strings.NewReplacer("PVC", "kubernetes_persistent_volume_claim_v1", "; ", "\n", "{;", "{\n", ";}", "\n}").Replace
			if err := cmp.Or(os.Mkdir(filepath.Join(dirs[root], "m"), 0o755),
				os.WriteFile(filepath.Join(dirs[root], "main.tf"), []byte(expand(preamble+root)), 0o644),
				os.WriteFile(filepath.Join(dirs[root], "m", "main.tf"), []byte(expand(preamble+plain)), 0o644)); err != nil {
				t.Fatal(err)
			}
		}
		return dirs[root]
	}
	for _, c := range []struct {
		name, old, new string
		want           stayput.Fate
	}{
		{"count added", plain, claim("a", "count = 1"), stayput.WillMigrate},
		{"count dropped", claim("a", "count = 1"), plain, stayput.WillMigrate},
		{"count by transition", plain, claim("a", "count = data.coder_workspace.me.start_count"), stayput.WouldBeDestroyed},
		{"moved, then count", plain, claim("b", "count = 1") + moved("PVC.a", "PVC.b"), stayput.WouldBeDestroyed},
		{"chain into a module", plain, call("a", "count = 1") + moved("PVC.b", "module.a[0].PVC.a") + moved("PVC.a", "PVC.b"), stayput.WillMigrate},
		{"module gains count", call("a", ""), call("a", "count = 1"), stayput.WouldBeDestroyed},
		{"module moved, then count", call("a", ""), call("b", "count = 1") + moved("module.a", "module.b"), stayput.WouldBeDestroyed},
		{"module removed and imported", call("a", ""), plain + adopt, stayput.WillMigrate},
		{"imported and smaller", call("a", ""), claim("a", "", "2Gi", "2G") + adopt, stayput.WouldBeDestroyed},
		{"same size, no class", plain, claim("a", "", "2Gi", "2048Mi", `storage_class_name = "absent"; `, ""), stayput.AlreadyMigrated},
		{"access modes", plain, claim("a", "", "ReadWriteOnce", "ReadWriteMany"), stayput.WouldBeDestroyed},
		{"class ignored", plain, claim("a", "lifecycle { ignore_changes = [spec[0].storage_class_name] }", "absent", "other"), stayput.AlreadyMigrated},
		{"prevent_destroy", plain, claim("a", "lifecycle { prevent_destroy = true }", "absent", "other"), stayput.WouldBeStranded},
		{"namespace at a new address", namespace("a"), namespace("b"), stayput.WouldBeDestroyed},
	} {
		t.Run(c.name, func(t *testing.T) { r.compare(t, c.want, template(c.old), template(c.new)) })
	}
}
