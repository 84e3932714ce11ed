package rbac

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"

	"github.com/stayput-project/stayput/internal/ledger"
)

// Binding grants the rights to one workspace. They go to a group of its own: given to the account, they would pile up
// on a warm cluster and pass what should fail.
type Binding struct {
	rights *Rights
	client kubernetes.Interface
	ledger *ledger.Ledger
	name   string

	mu    sync.Mutex
	bound map[placed]bool
}

// placed is a grant, by its index, in one namespace or at cluster scope.
type placed struct {
	grant     int
	namespace string
}

// Place is a namespace that a build uses.
type Place struct {
	Namespace string
	// Home says that the workspace lives here, so that a Role without a namespace holds.
	Home bool
	// Chosen says that stayput chose the namespace, in place of the one that the Roles name.
	Chosen bool
}

// Bind grants the cluster-wide rights to the workspace of that name.
func (r *Rights) Bind(ctx context.Context, client kubernetes.Interface, book *ledger.Ledger, workspace string) (*Binding, error) {
	b := &Binding{rights: r, client: client, ledger: book, name: "stayput-" + workspace, bound: map[placed]bool{}}
	return b, b.Enter(ctx, Place{})
}

// Groups returns the groups to impersonate.
func (b *Binding) Groups() []string {
	if !b.rights.Restricted() {
		return append(b.rights.usualGroups(), "system:masters")
	}
	return append(b.rights.usualGroups(), b.name)
}

// Enter grants the rights that hold in a namespace which exists, and waits until they are in force.
func (b *Binding) Enter(ctx context.Context, place Place) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, g := range b.rights.grants {
		key := placed{i, place.Namespace}
		if b.bound[key] || !b.rights.holds(g, place) {
			continue
		}
		if err := b.grant(ctx, g, metav1.ObjectMeta{Name: fmt.Sprintf("%s-%d", b.name, i), Namespace: place.Namespace}); err != nil {
			return fmt.Errorf("granting the rights of %s: %w", b.rights.User(), err)
		}
		b.bound[key] = true
	}
	return nil
}

// Forget drops what is known of a namespace that was deleted, and its bindings with it.
func (b *Binding) Forget(namespace string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i := range b.rights.grants {
		delete(b.bound, placed{i, namespace})
	}
}

// WouldAllow reports whether a namespace's rights would cover a request, if the namespace existed.
func (b *Binding) WouldAllow(ctx context.Context, place Place, verb, group, resource, name string) (bool, error) {
	var unread error
	for _, g := range b.rights.grants {
		if !b.rights.holds(g, place) {
			continue
		}
		rules, err := b.rules(ctx, g)
		if covers(rules, verb, group, resource, name) {
			return true, nil
		}
		unread = errors.Join(unread, err)
	}
	return false, unread
}

// rules reads a ClusterRole of the cluster's own each time: the set-up, which comes after Bind, may create it or add to it.
func (b *Binding) rules(ctx context.Context, g grant) ([]rbacv1.PolicyRule, error) {
	if g.clusterRole == "" {
		return g.rules, nil
	}
	role, err := b.client.RbacV1().ClusterRoles().Get(ctx, g.clusterRole, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("reading the ClusterRole %s, which %s binds but does not hold: %w", g.clusterRole, b.rights.source, err)
	}
	return role.Rules, nil
}

func covers(rules []rbacv1.PolicyRule, verb, group, resource, name string) bool {
	has := func(list []string, word string) bool {
		return slices.Contains(list, word) || slices.Contains(list, "*")
	}
	_, subresource, isSub := strings.Cut(resource, "/")
	return slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool {
		return has(rule.Verbs, verb) && has(rule.APIGroups, group) &&
			(has(rule.Resources, resource) || (isSub && has(rule.Resources, "*/"+subresource))) &&
			(len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, name))
	})
}

func (r *Rights) holds(g grant, place Place) bool {
	switch {
	case g.clusterWide || place.Namespace == "":
		return g.clusterWide && place.Namespace == ""
	case g.namespace == "":
		return place.Home
	case g.namespace == place.Namespace:
		return true
	}
	// Roles that all name one namespace were exported from the one where workspaces live.
	return place.Chosen && !slices.ContainsFunc(r.grants, func(other grant) bool { return !other.clusterWide && other.namespace != g.namespace })
}

func (b *Binding) grant(ctx context.Context, g grant, meta metav1.ObjectMeta) error {
	api, options := b.client.RbacV1(), metav1.CreateOptions{}
	// Only this grant names the probe. Asked about the workspace's group, an earlier grant could answer for it.
	probe := meta.Name + ":probe"
	subjects := []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: b.name}, {Kind: rbacv1.GroupKind, Name: probe}}
	ref := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: g.clusterRole}
	rules, err := b.rules(ctx, g)
	if err != nil {
		return err
	}
	if g.clusterRole == "" {
		// A ClusterRole holds any rule, and a RoleBinding confines it to the namespace.
		role, err := api.ClusterRoles().Create(ctx, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{GenerateName: meta.Name + "-"}, Rules: rules}, options)
		if err != nil {
			return err
		}
		b.ledger.Note(rbacv1.SchemeGroupVersion.WithResource("clusterroles"), role)
		ref.Name = role.Name
	}
	meta.GenerateName, meta.Name = meta.Name+"-", ""
	if meta.Namespace == "" {
		binding, err := api.ClusterRoleBindings().Create(ctx, &rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: ref, Subjects: subjects}, options)
		if err != nil {
			return err
		}
		b.ledger.Note(rbacv1.SchemeGroupVersion.WithResource("clusterrolebindings"), binding)
	} else {
		binding, err := api.RoleBindings(meta.Namespace).Create(ctx, &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: ref, Subjects: subjects}, options)
		if err != nil {
			return err
		}
		b.ledger.Note(rbacv1.SchemeGroupVersion.WithResource("rolebindings"), binding)
	}
	return b.await(ctx, probe, rules, meta.Namespace)
}

// await waits for the authorizer's cache, which nothing can watch. Without it a build could be refused by chance.
func (b *Binding) await(ctx context.Context, group string, rules []rbacv1.PolicyRule, namespace string) error {
	for _, rule := range rules {
		if len(rule.Resources) == 0 {
			continue
		}
		attributes := &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: rule.Verbs[0], Group: rule.APIGroups[0], Resource: rule.Resources[0]}
		if len(rule.ResourceNames) > 0 {
			attributes.Name = rule.ResourceNames[0]
		}
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{Groups: []string{group}, ResourceAttributes: attributes}}
		return wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
			answer, err := b.client.AuthorizationV1().SubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
			return err == nil && answer.Status.Allowed, err
		})
	}
	return nil
}
