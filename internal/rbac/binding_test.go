package rbac

import (
	"slices"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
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
