package fleet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/fleet/forecast"
)

const (
	destroyed = forecast.Destroyed
	unknown   = forecast.Unknown
	stranded  = forecast.Stranded
	migrates  = forecast.Migrates
	migrated  = forecast.Migrated
	noVolume  = forecast.NoVolume
)

type fateCase struct {
	name string
	// config is the root module, then the modules m and m/n.
	config  []string
	objects []string
	want    forecast.Fate
	reason  string
}

func list(texts ...string) []string { return texts }

func moved(from, to string) string { return fmt.Sprintf("moved {;from = %s; to = %s;}\n", from, to) }

func call(name, extra string) string {
	return fmt.Sprintf("module %q {;source = \"./m\"; %s;}\n", name, extra)
}

func runFates(t *testing.T, cases []fateCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			r := survey(t, revision(t, c.config[0], c.config[1:]...), stateOf(c.objects...))
			text := written(t, r)
			if got := r.Workspaces[0].Group; got != c.want || !strings.Contains(text, c.reason) || strings.Contains(text, secret) {
				t.Errorf("got %s, want %s with %q and no secret:\n%s", got, c.want, c.reason, text)
			}
		})
	}
}

func TestAddresses(t *testing.T) {
	home, old := list(held("NEW.home")), list(held("OLD.home"))
	plain := claim("NEW.home", "")
	const east = "providers = { kubernetes = kubernetes.east }"
	inEast := list(strings.Replace(held("module.a.NEW.home"), `"mode"`, `"provider": "provider[\"hashicorp/kubernetes\"].east", "mode"`, 1))
	runFates(t, []fateCase{
		{"unchanged", list(plain), home, migrated, "owner/work"},
		{"renamed", list(claim("NEW.disk", "")), home, destroyed, "no longer in the configuration"},
		{"moved", list(claim("NEW.disk", "") + moved("NEW.home", "NEW.disk")), home, migrates, "moves to"},
		{"chain", list(claim("NEW.c", "") + moved("NEW.b", "NEW.c") + moved("NEW.home", "NEW.b")), home, migrates, ".c"},
		{"broken chain", list(claim("NEW.c", "") + moved("NEW.home", "NEW.b")), home, destroyed, "which is not in the configuration"},
		{"destination taken", list(claim("NEW.b", "") + moved("NEW.home", "NEW.b")), list(held("NEW.home"), held("NEW.b")), destroyed, "cannot be moved"},
		{"moved but declared", list(plain + claim("NEW.b", "") + moved("NEW.home", "NEW.b")), home, stranded, "still declared"},
		{"move between types", list(plain + moved("OLD.home", "NEW.home")), old, stranded, "provider refuses"},
		{"refused move of another object", list(plain + moved("kubernetes_pod.a", "kubernetes_pod_v1.a")), append(list(object("kubernetes_pod.a", "{}")), home...), stranded, "is not reached"},
		{"count added", list(claim("NEW.home", "count = 1")), home, migrates, "[0]"},
		{"count dropped", list(plain), list(held("NEW.home[0]")), migrates, "moves to"},
		{"count dropped, second instance", list(plain), list(held("NEW.home[1]")), destroyed, "no longer yields"},
		{"no implied move after an explicit one", list(claim("NEW.b", "count = 1") + moved("NEW.home", "NEW.b")), home, destroyed, "no longer yields"},
		{"for_each added", list(claim("NEW.home", `for_each = toset(["a"])`)), home, destroyed, "no longer yields"},
		{"for_each added and moved", list(claim("NEW.home", `for_each = toset(["a"])`) + moved("NEW.home", `NEW.home["a"]`)), home, migrates, ""},
		{"key dropped", list(claim("NEW.home", `for_each = { b = 1 }`)), list(held(`NEW.home["a"]`)), destroyed, ""},
		{"count by transition", list(claim("NEW.home", "count = data.coder_workspace.me.start_count")), home, destroyed, "at a stop"},
		{"count unknown", list(claim("NEW.home", "count = length(timestamp())")), list(held("NEW.home[0]")), unknown, "function"},
		{"into a module", list(call("a", "")+moved("NEW.home", "module.a.NEW.home"), plain), home, migrates, ""},
		{"into a module, unmoved", list(call("a", ""), plain), home, destroyed, ""},
		{"module gains count", list(call("a", "count = 1"), plain), list(held("module.a.NEW.home")), destroyed, ""},
		{"module by transition", list(call("a", "count = data.coder_workspace.me.start_count"), plain), list(held("module.a[0].NEW.home")), destroyed, "at a stop"},
		{
			"nested modules", list(call("b", "count = 2")+moved("module.a", "module.b"), "module \"n\" { source = \"./n\" }\n", plain+moved("NEW.x", "NEW.home")),
			list(held("module.a[1].module.n.NEW.x")), migrates, "module.b[1].module.n",
		},
		{"module argument", list(call("a", `namespace = "other"`), plain), list(held("module.a.NEW.home")), destroyed, "metadata.namespace"},
		{"remote module", list(`module "a" { source = "acme/disk/k8s" }`), list(held("module.a.NEW.home")), unknown, "not a local module"},
		{"remote module gone", list(""), list(held("module.a.NEW.home")), destroyed, ""},
		{"tainted", list(plain), list(held("NEW.home", `"status": "tainted"`)), destroyed, "tainted"},
		{"deposed", list(plain), list(held("NEW.home"), held("NEW.home", `"deposed": "00a1"`)), destroyed, "deposed"},
		{"no volume", list(plain), nil, noVolume, ""},
		{"no attributes", list(plain), list(object("NEW.home", "null")), unknown, "lacks the attributes"},
		{"another provider", list(claim("NEW.home", "provider = kubernetes.east")), home, unknown, "another cluster"},
		{"another provider for a module", list(call("a", east), plain), list(held("module.a.NEW.home")), unknown, "another cluster"},
		{"the same provider for a module", list(call("a", east), plain), inEast, migrated, ""},
		{"a module loses its provider", list(call("a", ""), plain), inEast, unknown, "another cluster"},
	})
}

func TestMigration(t *testing.T) {
	old, plain := list(held("OLD.home")), claim("NEW.home", "")
	runFates(t, []fateCase{
		{"rename", list(plain), old, destroyed, ""},
		{"step 1", list(plain + forget + gated), old, migrates, "imported as"},
		{"step 1 again", list(plain + forget + gated), list(held("NEW.home")), migrated, ""},
		{"import without removed", list(plain + gated), old, destroyed, ""},
		{"removed destroys by default", list(plain + gated + "removed { from = OLD.home }"), old, destroyed, "without destroy = false"},
		{"removed with destroy", list(plain + gated + strings.Replace(forget, "false", "true", 1)), old, destroyed, "without destroy = false"},
		{"straggler", list(plain + forget), old, stranded, "already exists"},
		{"after the straggler's failed build", list(plain + forget), nil, unknown, "may exist"},
		{"forgotten for good", list(forget), old, stranded, "nothing takes it over"},
		{"removed module", list(plain + gated + strings.Replace(forget, "OLD.home", "module.a", 1)), list(held("module.a[0].module.b.OLD.home")), migrates, ""},
		{"imported, then replaced", list(claim("NEW.home", "", "2Gi", "1Gi") + forget + gated), old, destroyed, "shrinks"},
		{"imported, then stopped", list(claim("NEW.home", "count = data.coder_workspace.me.start_count") + forget + strings.Replace(gated, "to = NEW.home", "to = NEW.home[0]", 1)), old, destroyed, "at a stop"},
		{"gate inverted", list(plain + forget + strings.Replace(gated, "!=", "==", 1)), old, stranded, "already exists"},
		{"import of another object", list(plain + forget + strings.Replace(gated, `/${local.name}"`, `/other"`, 1)), old, stranded, ""},
		{"lookup of another object", list(plain + forget + strings.Replace(gated, "name = local.name", `name = "other"`, 1)), old, unknown, "not in the state"},
		{"generic lookup", list(plain + forget + `data "kubernetes_resources" "all" {}; import {;for_each = data.kubernetes_resources.all.objects; to = NEW.home; id = "x";}`), old, unknown, "kubernetes_resources"},
		{"ungated import by identity", list(plain + forget + `import {;to = NEW.home; identity = { name = local.name, namespace = "dev" };}`), old, migrates, ""},
		{
			"as fix writes it for count", list(claim("NEW.home", "count = 1") + forget + `data "NEW" "x" {;count = 1; metadata {;name = local.name; namespace = var.namespace;};}
			import {;for_each = { for key, found in data.NEW.x : key => found.metadata[0] if length(compact(found.metadata[*].uid)) > 0 }
			to = NEW.home[tonumber(each.key)]; id = "${each.value.namespace}/${each.value.name}";}`), old, migrates, "home[0]",
		},
		{
			"import by key", list(claim("NEW.home", `for_each = toset(["a"])`) + forget + `import {;for_each = toset(["a"]); to = NEW.home[each.key]; id = "dev/${local.name}";}`),
			old, migrates, `home["a"]`,
		},
	})
}

func TestAttributes(t *testing.T) {
	home := list(held("NEW.home"))
	with := func(extra string, changes ...string) []string { return list(claim("NEW.home", extra, changes...)) }
	plus := func(config []string, more string) []string { return list(config[0] + more) }
	size := with("", `"2Gi"`, `"${data.coder_parameter.size.value}Gi"`)
	random := with("", "local.name", `"home-${random_id.r.hex}"`)
	withRandom := append(list(object("random_id.r", `{"byte_length": 2, "hex": "7c1e", "keepers": {"v": "1"}, "prefix": null}`)), home...)
	runFates(t, []fateCase{
		{"name", with("", "local.name", `"home-${data.coder_workspace_owner.me.name}"`), home, destroyed, "metadata.name changes"},
		{"name from a secret", with("", "local.name", "data.coder_workspace_owner.me.session_token"), home, destroyed, "metadata.name changes"},
		{"error about a secret", with("", "local.name", "tonumber(data.coder_workspace_owner.me.session_token)"), home, unknown, "cannot be evaluated"},
		{"same name, other words", with("", "local.name", `format("%s-%s", lower("HOME"), replace(data.coder_workspace.me.id, "/z+/", ""))`), home, migrated, ""},
		{"namespace left out", with("", "namespace = var.namespace", ""), home, destroyed, "metadata.namespace changes"},
		{"default of a variable", plus(with("", "var.namespace", "var.ns"), `variable "ns" { default = "x" }`), home, destroyed, "--var ns=VALUE"},
		{"variable without a value", plus(with("", "var.namespace", "var.ns"), `variable "ns" {}`), home, unknown, "--var ns=VALUE"},
		{"class", with("", `"fast"`, `"slow"`), home, destroyed, "storage_class_name"},
		{"class left out", with("", `storage_class_name = "fast"`, ""), home, migrated, ""},
		{"access modes", with("", "ReadWriteOnce", "ReadWriteMany"), home, destroyed, "access_modes"},
		{"dynamic selector", with("", "spec {", `spec {;dynamic "selector" {;for_each = [1]; content { match_labels = { a = selector.value } };}`), home, destroyed, "selector"},
		{"no dynamic selector", with("", "spec {", `spec {;dynamic "selector" {;for_each = []; content {};}`), home, migrated, ""},
		{"smaller", with("", "2Gi", "2G"), home, destroyed, "shrinks"},
		{"same size", with("", "2Gi", "2048Mi"), home, migrated, ""},
		{"larger", with("", "2Gi", "3Gi"), home, migrates, "grows"},
		{"parameter carries over", plus(size, `data "coder_parameter" "size" {;name = "disk"; default = 1;}`), home, migrated, ""},
		{"renamed parameter does not", plus(size, `data "coder_parameter" "size" {;name = "size"; default = 1;}`), home, destroyed, "shrinks"},
		{"option withdrawn", plus(size, `data "coder_parameter" "size" {;name = "disk"; option { value = "5" };}`), home, unknown, "no longer offers"},
		{"ignored", with("lifecycle { ignore_changes = [spec[0].storage_class_name] }", `"fast"`, `"slow"`), home, migrated, ""},
		{"all ignored", with("lifecycle { ignore_changes = all }", "local.name", "uuid()"), home, migrated, ""},
		{"something else ignored", with("lifecycle { ignore_changes = [metadata] }", `"fast"`, `"slow"`), home, destroyed, ""},
		{"prevent_destroy", with("lifecycle { prevent_destroy = true }", `"fast"`, `"slow"`), home, stranded, "prevent_destroy"},
		{"unknown function under try", with("", `"fast"`, `try(provider::x::class(), "fast")`), home, unknown, ""},
		{"missing attribute under try", with("", `"fast"`, `try(data.coder_workspace.me.class, "fast")`), home, unknown, ""},
		{"try with plain values", with("", `"fast"`, `try({}.class, "fast")`), home, migrated, ""},
		{"cycle", plus(with("", "local.name", "local.a"), "locals {;a = local.b; b = local.a;}"), home, unknown, "depends on itself"},
		{"random part kept", plus(random, `resource "random_id" "r" {;byte_length = 2; keepers = { v = 1 };}`), withRandom, migrated, ""},
		{"random part renewed", plus(random, `resource "random_id" "r" { byte_length = 2 }`), withRandom, destroyed, "gets a new value"},
		{"trigger", plus(with("lifecycle { replace_triggered_by = [terraform_data.v] }"), `resource "terraform_data" "v" { input = 2 }`), append(list(object("terraform_data.v", `{"input": {"value": 1}}`)), home...), unknown, "replace_triggered_by"},
		{"quiet trigger", plus(with("lifecycle { replace_triggered_by = [terraform_data.v] }"), `resource "terraform_data" "v" { input = 1 }`), append(list(object("terraform_data.v", `{"input": {"value": 1}}`)), home...), migrated, ""},
		{"module output", list(claim("NEW.home", "", "local.name", "module.a.name")+call("a", ""), `output "name" { value = local.name }`), home, migrated, ""},
	})
}

func TestOwners(t *testing.T) {
	namespace := func(label, name, extra string) string {
		return fmt.Sprintf("resource \"kubernetes_namespace_v1\" %q {;metadata { name = %q }; %s;}\n", label, name, extra)
	}
	inNamespace := claim("NEW.home", "", "var.namespace", "kubernetes_namespace_v1.ns.metadata[0].name")
	heldNamespace := object("kubernetes_namespace_v1.ns", `{"metadata": [{"name": "dev", "uid": "n-1"}]}`)
	both := list(held("NEW.home"), heldNamespace)

	manifest := func(name, class string) []string {
		return list(fmt.Sprintf(`resource "kubernetes_manifest" "m" {;manifest = yamldecode("{apiVersion: v1, kind: PersistentVolumeClaim, `+
			`metadata: {name: %s, namespace: dev}, spec: {accessModes: [ReadWriteOnce], storageClassName: %s, resources: {requests: {storage: 2Gi}}}}");}`, name, class))
	}
	heldManifest := list(object("kubernetes_manifest.m", `{"object": {"value": {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "a", "namespace": "dev"},
		"spec": {"accessModes": ["ReadWriteOnce"], "storageClassName": "fast", "resources": {"requests": {"storage": "2Gi"}}}}}}`))

	operator := func(version string) []string {
		return list(fmt.Sprintf(`resource "kubernetes_manifest" "m" { manifest = { apiVersion = %q, kind = "Cluster", metadata = { name = "db" } } }`, version))
	}
	heldOperator := list(object("kubernetes_manifest.m", `{"object": {"value": {"apiVersion": "db.example.com/v1", "kind": "Cluster", "metadata": {"name": "db"}}}}`))

	body := func(label string) string {
		return fmt.Sprintf(`"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, labels: {l: %s}}, spec: {resources: {requests: {storage: 2Gi}}}}"`, label)
	}
	kubectl := func(label, force string) []string {
		return list(fmt.Sprintf(`resource "kubectl_manifest" "k" {;yaml_body = %s; force_new = %s;}`, body(label), force))
	}
	heldKubectl := list(object("kubectl_manifest.k", `{"yaml_body": `+body("a")+`}`))

	set := func(name, template, extra string) []string {
		return list(fmt.Sprintf(`resource "kubernetes_stateful_set_v1" "s" {;metadata { name = %q }; spec {;%s; volume_claim_template {;metadata { name = %q };};};}`, name, extra, template))
	}
	heldSet := func(policy string) []string {
		return list(object("kubernetes_stateful_set_v1.s", `{"metadata": [{"name": "db", "namespace": "default"}], "spec": [{"replicas": "2",
			"volume_claim_template": [{"metadata": [{"name": "data"}]}], "persistent_volume_claim_retention_policy": [{"when_deleted": "`+policy+`"}]}]}`))
	}

	const byTransition = "replicas = data.coder_workspace.me.start_count"
	stoppedSet := list(strings.Replace(heldSet("Retain")[0], `"replicas": "2"`, `"replicas": "0"`, 1))

	release := func(version, extra string) []string {
		return list(fmt.Sprintf(`resource "helm_release" "r" {;name = "db"; repository = "oci://r"; chart = "db"; version = %q; %s;}`, version, extra))
	}
	heldRelease := list(object("helm_release.r", `{"name": "db", "namespace": "default", "repository": "oci://r", "chart": "db", "version": "1.0.0", "values": ["`+secret+`"]}`))
	values := `values = ["` + secret + `"]`

	runFates(t, []fateCase{
		{"namespace kept", list(inNamespace + namespace("ns", "dev", "")), both, migrated, ""},
		{"namespace dropped", list(claim("NEW.home", "")), both, destroyed, "is in the namespace"},
		{"namespace at a new address", list(claim("NEW.home", "") + namespace("other", "dev", "")), both, destroyed, "is in the namespace"},
		{"namespace moved", list(claim("NEW.home", "") + namespace("b", "dev", "") + moved("kubernetes_namespace_v1.ns", "kubernetes_namespace_v1.b")), both, migrates, ""},
		{"namespace forgotten", list(claim("NEW.home", "") + strings.Replace(forget, "OLD.home", "kubernetes_namespace_v1.ns", 1)), both, migrated, ""},
		{"namespace replaced under a claim that ignores all", list(claim("NEW.home", "lifecycle { ignore_changes = all }") + namespace("ns", "new", "")), both, destroyed, "is in the namespace"},
		{"namespace ignores its new name", list(inNamespace + namespace("ns", "new", "lifecycle { ignore_changes = [metadata[0].name] }")), both, migrated, ""},
		{"namespace with unknown content", list(""), list(heldNamespace), unknown, "may hold claims"},
		{"manifest kept", manifest("a", "fast"), heldManifest, migrated, "dev/a"},
		{"manifest renamed", manifest("b", "fast"), heldManifest, destroyed, ""},
		{"manifest with another class", manifest("a", "slow"), heldManifest, stranded, "cannot be updated"},
		{
			"owner dropped", manifest("a", "fast"),
			list(strings.Replace(heldManifest[0], `"name": "a"`, `"name": "a", "ownerReferences": [{"kind": "ConfigMap", "name": "c"}]`, 1),
				object("kubernetes_config_map_v1.c", `{"metadata": [{"name": "c", "namespace": "dev"}]}`)),
			destroyed, "is owned by",
		},
		{"manifest dropped", list(""), heldManifest, destroyed, ""},
		{"operator's object dropped", list(""), list(object("kubernetes_manifest.m", `{"manifest": {"value": {"apiVersion": "db.example.com/v1", "kind": "Cluster"}}}`)), unknown, "may take claims"},
		{"operator's object kept", operator("db.example.com/v1"), heldOperator, noVolume, ""},
		{"operator's object in another version", operator("db.example.com/v2"), heldOperator, unknown, "api_version changes"},
		{"kubectl edited in place", kubectl("b", "false"), heldKubectl, migrated, ""},
		{"force_new without an edit", kubectl("a", "true"), heldKubectl, migrated, ""},
		{"force_new with an edit", kubectl("b", "true"), heldKubectl, destroyed, "force_new"},
		{"force_new unknown", kubectl("b", `uuid() != ""`), heldKubectl, unknown, "force_new"},
		{"StatefulSet kept", set("db", "data", ""), heldSet("Retain"), migrated, ""},
		{"StatefulSet renamed", set("db2", "data", ""), heldSet("Retain"), stranded, "left behind"},
		{"StatefulSet renamed, deleting", set("db2", "data", ""), heldSet("Delete"), destroyed, "retention policy"},
		{"StatefulSet kept, deleting", set("db", "data", ""), heldSet("Delete"), unknown, ""},
		{"claim template renamed", set("db", "files", ""), heldSet("Retain"), stranded, "claim template"},
		{"scaled down, deleting", set("db", "data", `replicas = 1; persistent_volume_claim_retention_policy { when_scaled = "Delete" }`), heldSet("Retain"), destroyed, "scaled down"},
		{"scaled by transition", set("db", "data", byTransition), stoppedSet, migrated, ""},
		{"scaled by transition, deleting", set("db", "data", byTransition+`; persistent_volume_claim_retention_policy { when_scaled = "Delete" }`), stoppedSet, destroyed, "scaled down"},
		{"StatefulSet of a stopped workspace", set("db", "data", ""), nil, unknown, "stopped workspace"},
		{"release kept", release("1.0.0", values), heldRelease, migrated, ""},
		{"release upgraded", release("2.0.0", values), heldRelease, unknown, "version changes"},
		{"release loses its values", release("1.0.0", ""), heldRelease, unknown, "values changes"},
		{"release dropped", list(""), heldRelease, unknown, "may take claims"},
		{"another provider's volume", list(`resource "docker_volume" "v" { name = "a" }`), list(object("docker_volume.v", `{"name": "a"}`)), unknown, "its provider"},
		{"another provider's volume dropped", list(""), list(object("docker_volume.v", `{"name": "a"}`)), destroyed, ""},
	})
}

func TestSettingsThatAreLeftOut(t *testing.T) {
	const csi = `driver = "d"; volume_handle = "h"; fs_type = "xfs"; read_only = true; volume_attributes = { share = "a", tier = "b" }`
	volume := func(extra string, changes ...string) []string {
		return list(strings.NewReplacer(changes...).Replace(`resource "kubernetes_persistent_volume_v1" "v" {;metadata { name = "v" }
		spec {;access_modes = ["ReadWriteOnce"]; capacity = { storage = "1Gi" }; persistent_volume_source {;csi {;` + csi + `;};};}; ` + extra + `;}`))
	}
	heldVolume := func(changes ...string) []string {
		return list(object("kubernetes_persistent_volume_v1.v", strings.NewReplacer(changes...).Replace(`{"id": "v", "timeouts": null,
		"metadata": [{"name": "v", "uid": "u", "generation": 1, "labels": {"a": "b"}}],
		"spec": [{"access_modes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "claim_ref": [{"name": "home", "namespace": "dev"}],
		"mount_options": null, "node_affinity": [{"required": [{"node_selector_term": [{"match_fields": [{"key": "k"}]}]}]}],
		"persistent_volume_reclaim_policy": "Retain", "storage_class_name": "", "volume_mode": "Filesystem",
		"persistent_volume_source": [{"nfs": [], "csi": [{"driver": "d", "volume_handle": "h", "fs_type": "xfs", "read_only": true,
		"node_stage_secret_ref": [], "volume_attributes": {"share": "a", "tier": "b"}}]}]}]}`)))
	}

	manifest := func(extra string) []string {
		return list(`resource "kubernetes_manifest" "m" { manifest = { apiVersion = "v1", kind = "PersistentVolume", metadata = { name = "v" }, spec = { nfs = { path = "/"` + extra + ` } } } }`)
	}
	const last = `{"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "v"}, "spec": {"nfs": {"path": "/", "readOnly": true}`
	heldManifest := list(object("kubernetes_manifest.m", `{"manifest": {"value": `+last+`}}}, "object": {"value": `+last+`, "volumeMode": "Filesystem"}}}}`))

	release := list(`resource "helm_release" "r" {;name = "db"; chart = "oci://r/db"; version = "1.0.0";}`)
	heldRelease := func(reuse bool) []string {
		return list(object("helm_release.r", fmt.Sprintf(`{"name": "db", "chart": "oci://r/db", "version": "1.0.0", "wait": true, "set_wo_revision": 0, "reuse_values": %t}`, reuse)))
	}

	lookup := func(extra string) []string {
		return list(claim("NEW.home", "", `"fast"`, "data.kubernetes_config_map_v1.c.data.class") + `data "kubernetes_config_map_v1" "c" {;metadata {;name = "c"; ` + extra + `;};}`)
	}
	heldLookup := list(held("NEW.home"), object("data.kubernetes_config_map_v1.c", `{"metadata": [{"name": "c", "namespace": "dev"}], "data": {"class": "fast"}}`))

	runFates(t, []fateCase{
		{"nothing but what the server sets", volume(""), heldVolume(), migrated, ""},
		{"a text", volume("", `fs_type = "xfs"; `, ""), heldVolume(), unknown, "spec.persistent_volume_source.csi.fs_type is no longer set"},
		{"a null", volume("", `"xfs"`, "null"), heldVolume(), unknown, "fs_type is no longer set"},
		{"a switch", volume("", "read_only = true; ", ""), heldVolume(), unknown, "read_only is no longer set"},
		{"a switch that was off", volume("", "read_only = true; ", ""), heldVolume("true", "false"), migrated, ""},
		{"a key", volume("", `, tier = "b"`, ""), heldVolume(), unknown, "volume_attributes.tier is no longer set"},
		{"a block", volume(""), heldVolume(`"node_stage_secret_ref": []`, `"node_stage_secret_ref": [{"name": "s"}]`), unknown, "node_stage_secret_ref"},
		{"a list", volume(""), heldVolume(`"mount_options": null`, `"mount_options": ["ro"]`), unknown, "mount_options is no longer set"},
		{"a mode that is not the default", volume(""), heldVolume("Filesystem", "Block"), unknown, "volume_mode is no longer set"},
		{"ignored", volume("lifecycle { ignore_changes = [spec[0].volume_mode] }"), heldVolume("Filesystem", "Block"), migrated, ""},
		{"manifest kept", manifest(", readOnly = true"), heldManifest, migrated, ""},
		{"in a manifest", manifest(""), heldManifest, unknown, "manifest.spec.nfs.readOnly is no longer set"},
		{"release kept", release, heldRelease(false), migrated, ""},
		{"in a release", release, heldRelease(true), unknown, "reuse_values is no longer set"},
		{"lookup kept", lookup(`namespace = "dev"`), heldLookup, migrated, ""},
		{"a lookup's namespace", lookup(""), heldLookup, unknown, "may ask for something else"},
	})
}
