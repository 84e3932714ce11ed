package runner

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/stayput-project/stayput/internal/gate"
	"github.com/stayput-project/stayput/internal/ledger"
	"github.com/stayput-project/stayput/internal/report"
)

func newIdleWorkspace() *workspace {
	return &workspace{s: &session{}, tokens: []string{"w123", "<workspace>"}, doors: newDoors()}
}

func words(permissions []report.Permission) string {
	var all []string
	for _, p := range permissions {
		all = append(all, p.Verb+" "+p.Resource+"@"+p.Namespace)
	}
	return strings.Join(slices.Compact(all), ", ")
}

func TestPermissionsThatARequestNeeds(t *testing.T) {
	ws := newIdleWorkspace()
	ws.forget("made")
	roles := schema.GroupVersionResource{Group: "rbac.authorization.k8s.io", Resource: "roles"}
	for _, c := range []struct {
		request gate.Request
		failed  bool
		want    string
	}{
		{gate.Request{Verb: "get", Resource: ledger.Pods, Subresource: "log", Namespace: "fixed"}, false, "get pods/log@fixed"},
		{gate.Request{Verb: "get", Resource: ledger.Pods, Namespace: "ns-w123"}, false, "get pods@" + report.OwnNamespace},
		{gate.Request{Verb: "get", Resource: ledger.Pods, Namespace: "made"}, false, "get pods@"},
		{gate.Request{Verb: "get", Resource: ledger.Pods, Denial: "no"}, false, ""},
		{gate.Request{Verb: "get", Resource: ledger.Pods, Denial: "no"}, true, "get pods@"},
		{gate.Request{Verb: "patch", Resource: roles, Status: 201}, false, "patch roles@, create roles@, escalate roles@"},
		{gate.Request{Verb: "create", Resource: schema.GroupVersionResource{Resource: "selfsubjectreviews"}}, false, ""},
	} {
		if got := words(ws.permissions([]gate.Request{c.request}, c.failed)); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.request, got, c.want)
		}
	}
}

func TestUpkeepOfWhatOldCreatesIsNoNewPermission(t *testing.T) {
	var n notes
	n.use("new", []report.Permission{{Verb: "delete", Resource: "pods"}, {Verb: "list", Resource: "crds"}})
	if _, fresh := n.permissions("old"); len(fresh) > 0 {
		t.Errorf("with old never built: got %s", words(fresh))
	}
	n.use("old", []report.Permission{{Verb: "create", Resource: "pods"}})
	if all, fresh := n.permissions("old"); len(all) != 3 || words(fresh) != "list crds@" {
		t.Errorf("got %s, and as new %s", words(all), words(fresh))
	}
}

func TestAFixedNameNeedsTheClusterAlone(t *testing.T) {
	ws := newIdleWorkspace()
	for name, want := range map[[2]string]error{{"ns-w123", "home"}: nil, {"ns", "home-w123"}: nil, {"ns", ""}: nil, {"ns", "home"}: errNotAlone} {
		if got := ws.mayShare(name[0], name[1], true); !errors.Is(got, want) {
			t.Errorf("%q: got %v", name, got)
		}
	}
	if ws.mayShare("ns", "", false) == nil {
		t.Error("deleting a whole collection may share the cluster")
	}
}
