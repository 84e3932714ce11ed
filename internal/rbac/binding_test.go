package rbac

import (
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/stayput-project/stayput/internal/ledger"
)

func TestEnterWaitsForAGrantThatOverlapsAnEarlierOne(t *testing.T) {
	rights, err := load(t, admin+"---\n"+role, "")
	if err != nil {
		t.Fatal(err)
	}
	// This authorizer lags: it learns of a binding only after it has refused a review.
	var pending, inForce []rbacv1.Subject
	client := fake.NewClientset()
	client.PrependReactor("create", "*", func(action clienttesting.Action) (bool, runtime.Object, error) {
		object := action.(clienttesting.CreateAction).GetObject()
		switch o := object.(type) {
		case *rbacv1.ClusterRoleBinding:
			pending = append(pending, o.Subjects...)
		case *rbacv1.RoleBinding:
			pending = append(pending, o.Subjects...)
		case *authorizationv1.SubjectAccessReview:
			o.Status.Allowed = slices.ContainsFunc(inForce, func(s rbacv1.Subject) bool { return slices.Contains(o.Spec.Groups, s.Name) })
			if !o.Status.Allowed {
				pending, inForce = nil, append(inForce, pending...)
			}
		}
		return true, object, nil
	})
	b, err := rights.Bind(t.Context(), client, ledger.New(t.TempDir(), "run", "w"), "w")
	if err == nil {
		err = b.Enter(t.Context(), Place{Namespace: "home", Home: true})
	}
	if err != nil || len(pending) > 0 {
		t.Errorf("got %v, and the bindings of %v are not yet in force", err, pending)
	}
	if held := slices.DeleteFunc(inForce, func(s rbacv1.Subject) bool { return !slices.Contains(b.Groups(), s.Name) }); len(held) != 2 {
		t.Errorf("the workspace holds %v, want both grants", held)
	}
}

func TestAClusterRoleOfTheClustersOwnAllowsJustItsRules(t *testing.T) {
	rights, err := load(t, role+binding("RoleBinding", "{kind: ClusterRole, name: view}", account("one"))+
		binding("RoleBinding", "{kind: Role, name: r}", account("one")), "")
	if err != nil {
		t.Fatal(err)
	}
	client, home := fake.NewClientset(), Place{Namespace: "home", Home: true}
	b, err := rights.Bind(t.Context(), client, ledger.New(t.TempDir(), "run", "w"), "w")
	if err != nil {
		t.Fatal(err)
	}
	if allowed, err := b.WouldAllow(t.Context(), home, "get", "", "configmaps", "a"); allowed || err == nil || !strings.Contains(err.Error(), "ClusterRole view") {
		t.Errorf("without the ClusterRole: got %v and %v, want an error that names it", allowed, err)
	}
	if !allows(t, b, home, "get", "pods") {
		t.Error("without the ClusterRole, the file's own Role does not count")
	}

	// It comes after Bind, as one from the set-up does.
	view := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "view"}, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"configmaps", "*/status"}, Verbs: []string{"get"}},
	}}
	if err := client.Tracker().Add(view); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		place          Place
		verb, resource string
		want           bool
	}{
		{home, "get", "configmaps", true},
		{home, "get", "pods/status", true},
		{home, "get", "secrets", false},
		{home, "get", "pods/log", false},
		{home, "list", "configmaps", false},
		{Place{Namespace: "other"}, "get", "configmaps", false},
	} {
		if got := allows(t, b, c.place, c.verb, c.resource); got != c.want {
			t.Errorf("%s %s in %s: got %v", c.verb, c.resource, c.place.Namespace, got)
		}
	}
}
