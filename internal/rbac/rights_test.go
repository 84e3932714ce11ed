package rbac

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/stayput-project/stayput/internal/report"
	"github.com/stayput-project/stayput/internal/scenario"
)

const (
	head    = "apiVersion: rbac.authorization.k8s.io/v1\n"
	getPods = "rules:\n- {apiGroups: [''], resources: [pods], verbs: [get]}\n"
	role    = head + "kind: Role\nmetadata: {name: r}\n" + getPods
	admin   = "---\n" + head + "kind: ClusterRole\nmetadata: {name: all}\nrules:\n- {apiGroups: ['*'], resources: ['*'], verbs: ['*']}\n"
)

func binding(kind, ref, subjects string) string {
	return "---\n" + head + "kind: " + kind + "\nmetadata: {name: b}\nroleRef: " + ref + "\nsubjects: [" + subjects + "]\n"
}

func account(name string) string { return "{kind: ServiceAccount, namespace: ci, name: " + name + "}" }

func load(t *testing.T, text, account string) (*Rights, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rôle file.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(scenario.Identity{RBAC: path, ServiceAccount: account}, scenario.Terraform)
}

// allows asks about the object a, of the core group.
func allows(t *testing.T, b *Binding, place Place, verb, resource string) bool {
	t.Helper()
	allowed, err := b.WouldAllow(t.Context(), place, verb, "", resource, "a")
	if err != nil {
		t.Fatal(err)
	}
	return allowed
}

// may lists the account, and what it may do to pods at home, in the namespace other, and everywhere.
func may(t *testing.T, r *Rights) string {
	t.Helper()
	words := []string{r.Namespace + "/" + r.Name}
	for _, place := range []Place{{Namespace: "home", Home: true}, {Namespace: "other"}, {}} {
		for _, verb := range []string{"get", "delete"} {
			if allows(t, &Binding{rights: r}, place, verb, "pods") {
				words = append(words, verb+"@"+place.Namespace)
			}
		}
	}
	return strings.Join(words, " ")
}

func TestLoad(t *testing.T) {
	const plain, toRole, toAll = "stayput/builder get@home", "{kind: Role, name: r}", "{kind: ClusterRole, name: all}"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(role)
	bound := role + binding("RoleBinding", toRole, account("one"))
	for name, c := range map[string]struct{ text, account, want string }{
		"plain":                   {role, "", plain},
		"CRLF and a BOM":          {"\ufeff" + strings.ReplaceAll(role, "\n", "\r\n"), "", plain},
		"UTF-16":                  {utf16, "", plain},
		"a List":                  {"apiVersion: v1\nkind: List\nitems:\n- " + strings.ReplaceAll(role, "\n", "\n  "), "", plain},
		"server fields":           {strings.Replace(role, "name: r", "name: r, uid: u, resourceVersion: '7', creationTimestamp: 2024-01-01T00:00:00Z, managedFields: [{manager: m}]", 1), "", plain},
		"other objects":           {"# rights\n---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: x}\n---\n" + role, "", plain},
		"a namespace":             {strings.Replace(role, "name: r", "name: r, namespace: other", 1), "", "stayput/builder get@other"},
		"another object's name":   {strings.Replace(role, "verbs", "resourceNames: [b], verbs", 1), "", "stayput/builder"},
		"a ClusterRole":           {admin, "", "stayput/builder get@ delete@"},
		"a confined ClusterRole":  {admin + binding("RoleBinding", toAll, account("one")), "", "ci/one get@home delete@home"},
		"the binding's account":   {bound, "", "ci/one get@home"},
		"a role that is unbound":  {bound + admin, "", "ci/one get@home"},
		"a binding for nobody":    {bound + admin + binding("ClusterRoleBinding", toAll, ""), "", "ci/one get@home"},
		"another account's role":  {bound + admin + binding("ClusterRoleBinding", toAll, account("two")), "ci/one", "ci/one get@home"},
		"a group of all accounts": {role + binding("RoleBinding", toRole, "{kind: Group, name: 'system:serviceaccounts'}"), "", plain},
	} {
		if r, err := load(t, c.text, c.account); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := may(t, r); got != c.want || !r.Restricted() {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestMistakesNameTheirCause(t *testing.T) {
	edit := func(from, to string) string { return strings.Replace(role, from, to, 1) }
	for want, text := range map[string]string{
		`.yaml:1: Role r: unknown key "rules[0].resourceName"; did you mean "resourceNames"?`: edit("verbs", "resourceName: [a], verbs"),

		`did you mean "rules"?`:         edit("rules", "rule"),
		`did you mean "verbs"?`:         edit("verbs", "Verbs"),
		`did you mean "namespace"?`:     edit("name: r", "name: r, namspace: x"),
		`did you mean "Role"?`:          edit("kind: Role", "kind: role"),
		"use apiGroups, resources":      edit("verbs", "colour: red, verbs"),
		"rules.verbs must be a list":    edit("[get]", "get"),
		"rule 1 needs apiGroups":        edit("apiGroups: ['']", "nonResourceURLs: [/x]"),
		"holds no Role":                 "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n",
		`"absent", which is not in the`: binding("RoleBinding", "{kind: Role, name: absent}", account("one")),
		"choose one with":               role + binding("RoleBinding", "{kind: Role, name: r}", account("one")+", "+account("two")),
		"by aggregation":                head + "kind: ClusterRole\nmetadata: {name: a}\naggregationRule: {clusterRoleSelectors: []}\n",
	} {
		if _, err := load(t, text, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := load(t, role, "builder"); err == nil || !strings.Contains(err.Error(), "namespace/name") {
		t.Errorf("got %v", err)
	}
}

func TestCodersRoleAndAllRights(t *testing.T) {
	coder, _ := Load(scenario.Identity{RBAC: scenario.CoderRBAC}, scenario.Terraform)
	if got := may(t, coder); got != "coder/coder get@home delete@home" || allows(t, &Binding{rights: coder}, Place{Namespace: "a", Home: true}, "get", "secrets") {
		t.Errorf("got %q, or it may read secrets", got)
	}
	all, _ := Load(scenario.Identity{}, scenario.Helm)
	for rights, want := range map[*Rights]bool{coder: false, all: true} {
		groups := (&Binding{rights: rights, name: "own"}).Groups()
		if slices.Contains(groups, "system:masters") != want || slices.Contains(groups, "own") == want {
			t.Errorf("%s: got %q", rights, groups)
		}
	}
}

func TestWrittenRolesLoadAgain(t *testing.T) {
	pods := func(verb, namespace string) report.Permission {
		return report.Permission{Verb: verb, Resource: "pods", Namespace: namespace}
	}
	for want, used := range map[string][]report.Permission{
		"stayput/builder":                       nil,
		"stayput/builder get@home delete@other": {pods("get", report.OwnNamespace), pods("delete", "other")},
		"stayput/builder delete@home get@":      {pods("get", ""), pods("get", "other"), pods("delete", report.OwnNamespace)},
	} {
		var text strings.Builder
		if err := report.WriteRoles(&text, &report.Report{Scenarios: []report.Scenario{{Permissions: used}}}); err != nil {
			t.Fatal(err)
		}
		if r, err := load(t, text.String(), ""); err != nil {
			t.Errorf("%v\n%s", err, &text)
		} else if got := may(t, r); got != want {
			t.Errorf("got %q, want %q\n%s", got, want, &text)
		}
	}
}
