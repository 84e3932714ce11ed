// Package rbac reads the rights that builds run with, and grants them to one workspace.
package rbac

import (
	"fmt"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/stayput-project/stayput/internal/scenario"
)

// Rights is an account and what it may do.
type Rights struct {
	// Namespace and Name are the service account's.
	Namespace, Name string
	// source is "" when the account may do everything.
	source string
	grants []grant
}

// grant is a set of rules, or one of the cluster's own ClusterRoles, and where it holds.
type grant struct {
	rules       []rbacv1.PolicyRule
	clusterRole string
	clusterWide bool
	// namespace is "" for wherever the workspace lives.
	namespace string
}

// Load reads the rights that an identity names.
func Load(identity scenario.Identity, driver scenario.Driver) (*Rights, error) {
	r := &Rights{Namespace: "stayput", Name: "builder", source: identity.RBAC}
	if driver == scenario.Coder || identity.RBAC == scenario.CoderRBAC {
		r.Namespace, r.Name = "coder", "coder"
	}
	if identity.ServiceAccount != "" {
		var ok bool
		if r.Namespace, r.Name, ok = strings.Cut(identity.ServiceAccount, "/"); !ok || r.Namespace == "" || r.Name == "" {
			return nil, fmt.Errorf("the service account %q is not written as namespace/name", identity.ServiceAccount)
		}
	}
	switch identity.RBAC {
	case "":
	case scenario.CoderRBAC:
		verbs := []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"}
		r.grants = []grant{{rules: []rbacv1.PolicyRule{
			{APIGroups: []string{""}, Resources: []string{"pods", "persistentvolumeclaims"}, Verbs: verbs},
			{APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: verbs},
		}}}
	default:
		if err := r.read(identity.RBAC, identity.ServiceAccount != ""); err != nil {
			return nil, fmt.Errorf("reading the rights: %w", err)
		}
	}
	return r, nil
}

// Restricted reports whether there is anything that the account may not do.
func (r *Rights) Restricted() bool { return r.source != "" }

// User returns the account's user name.
func (r *Rights) User() string { return "system:serviceaccount:" + r.Namespace + ":" + r.Name }

// String says who builds, and with which rights.
func (r *Rights) String() string {
	account := r.Namespace + "/" + r.Name
	switch r.source {
	case "":
		return account + ", with all rights (--rbac restricts them)"
	case scenario.CoderRBAC:
		return account + ", with the Role of Coder's chart"
	}
	return account + ", with the rights in " + r.source
}

func (r *Rights) usualGroups() []string {
	return []string{"system:serviceaccounts", "system:serviceaccounts:" + r.Namespace, "system:authenticated"}
}
