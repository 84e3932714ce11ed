package object

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Defines returns the kind that obj defines, and whether that has a namespace. ok is false unless obj is a CRD.
func Defines(obj *unstructured.Unstructured) (kind schema.GroupKind, namespaced, ok bool) {
	kind.Group, _, _ = unstructured.NestedString(obj.Object, "spec", "group")
	kind.Kind, _, _ = unstructured.NestedString(obj.Object, "spec", "names", "kind")
	scope, _, _ := unstructured.NestedString(obj.Object, "spec", "scope")
	return kind, scope == "Namespaced", obj.GetKind() == "CustomResourceDefinition"
}

// ServedKinds returns each version of the kind that obj defines, if it is a CRD.
func ServedKinds(obj *unstructured.Unstructured) []schema.GroupVersionKind {
	kind, _, ok := Defines(obj)
	if !ok {
		return nil
	}
	var served []schema.GroupVersionKind
	field, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "versions")
	versions, _ := field.([]any)
	for _, item := range versions {
		version, _ := item.(map[string]any)
		if name, _ := version["name"].(string); version["served"] == true {
			served = append(served, kind.WithVersion(name))
		}
	}
	return served
}

// AwaitServed waits, if obj is a CRD, until its kind can be used. Discovery lists only established ones, and has no watch.
func (c *Client) AwaitServed(ctx context.Context, obj *unstructured.Unstructured) error {
	for _, kind := range ServedKinds(obj) {
		for {
			_, err := c.mapping(func() (*meta.RESTMapping, error) { return c.mapper.RESTMapping(kind.GroupKind(), kind.Version) })
			if err == nil {
				break
			}
			if !meta.IsNoMatchError(err) || pause(ctx) != nil {
				return fmt.Errorf("waiting until %s is served: %w", kind.GroupKind(), cmp.Or(ctx.Err(), err))
			}
		}
	}
	return nil
}
