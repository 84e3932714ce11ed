package object

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stayput-project/stayput/internal/manifest"
)

// manager is the field manager of a scenario's own steps.
const manager = "stayput"

// Apply applies objects on the server's side, each after what it may depend on, and returns them as stored.
// With an error it returns those applied until then.
func (c *Client) Apply(ctx context.Context, docs []manifest.Document) ([]*unstructured.Unstructured, error) {
	docs = slices.Clone(docs)
	slices.SortStableFunc(docs, func(a, b manifest.Document) int { return Order(a.Object, b.Object) })
	var applied []*unstructured.Unstructured
	for _, doc := range docs {
		stored, err := c.Write(ctx, doc.Object, nil, WriteOptions{Method: ServerSide, Manager: manager, Strict: true})
		if err == nil {
			applied = append(applied, stored)
			err = c.AwaitServed(ctx, stored)
		}
		if err != nil {
			return applied, fmt.Errorf("%s:%d: applying %s: %w", doc.File, doc.Line, Address(doc.Object), err)
		}
	}
	return applied, nil
}

// The kinds that go before all others, and after them. A webhook goes last because its server must be up first.
var (
	firstKinds = []string{
		"CustomResourceDefinition", "Namespace", "PriorityClass", "RuntimeClass", "IngressClass", "NetworkPolicy", "ResourceQuota",
		"LimitRange", "ServiceAccount", "Secret", "ConfigMap", "StorageClass", "PersistentVolume", "PersistentVolumeClaim",
		"ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Service", "DaemonSet", "Pod", "ReplicaSet", "Deployment", "StatefulSet", "Job",
	}
	lastKinds = []string{"APIService", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"}
)

// Order compares objects by the order in which to apply them.
func Order(a, b *unstructured.Unstructured) int {
	rank := func(kind string) int {
		if i := slices.Index(firstKinds, kind); i >= 0 {
			return i - len(firstKinds)
		}
		return 1 + slices.Index(lastKinds, kind)
	}
	return cmp.Compare(rank(a.GetKind()), rank(b.GetKind()))
}
