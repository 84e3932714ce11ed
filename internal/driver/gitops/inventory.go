package gitops

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/driver/kubeplan"
	"github.com/stayput-project/stayput/internal/driver/state"
)

const inventoryFile = "inventory.json"

// reference names an object that a sync has applied, and so may prune.
type reference struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

func readInventory(ws driver.Workspace) ([]*kubeplan.Entry, error) {
	references, err := state.Read[[]reference](ws, inventoryFile)
	entries := make([]*kubeplan.Entry, len(references))
	for i, r := range references {
		obj := &unstructured.Unstructured{}
		obj.SetAPIVersion(r.APIVersion)
		obj.SetKind(r.Kind)
		obj.SetNamespace(r.Namespace)
		obj.SetName(r.Name)
		entries[i] = &kubeplan.Entry{Object: obj}
	}
	return entries, err
}

func writeInventory(ws driver.Workspace, entries []*kubeplan.Entry) error {
	references := make([]reference, len(entries))
	for i, e := range entries {
		references[i] = reference{e.Object.GetAPIVersion(), e.Object.GetKind(), e.Object.GetNamespace(), e.Object.GetName()}
	}
	return state.Write(ws, inventoryFile, references)
}
