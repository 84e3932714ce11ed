package forecast

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/stayput-project/stayput/internal/driver/terraform/module"
	"github.com/stayput-project/stayput/internal/fleet/address"
	"github.com/stayput-project/stayput/internal/fleet/eval"
	"github.com/stayput-project/stayput/internal/fleet/outline"
)

// lookUp answers a typed data source from the state: what the state holds exists.
func (b *build) lookUp(i *eval.Instance, wanted subject) eval.Value {
	id, basis := wanted.identity()
	if waits := b.waitsFor(i); waits != "" {
		basis = eval.Unknown("%s is read only after %s is applied", i.Address, waits)
	}
	uid := basis.With(cty.DynamicVal)
	found := uid
	if basis.Why == "" {
		uid = eval.Unknown("%s looks for an object that is not in the state", i.Address)
		found = uid
		if h := b.prior.holding(id); h != nil {
			// Manifests do not record their UID, and a gate only asks whether there is one.
			uid, found = h.get(field{"metadata", "uid"}), basis.With(cty.StringVal(id.String()))
			if isEmpty(uid) {
				uid = basis.With(cty.StringVal("uid"))
			}
		}
	}
	namespace := wanted.get(namespaceField)
	if namespace.IsNull() {
		namespace = namespace.With(cty.StringVal(id.Namespace))
	}
	metadata := partial(map[string]eval.Value{"name": wanted.get(nameField), "namespace": namespace, "uid": uid})
	return partial(map[string]eval.Value{"id": found, "metadata": eval.Tuple(metadata)})
}

// waitsFor names a resource that a data source refers to and that is not in the state, or is "". Terraform puts off such a read.
func (b *build) waitsFor(i *eval.Instance) (waits string) {
	i.Block.Walk(func(attribute *module.Attribute) {
		for _, reference := range outline.References(attribute) {
			step, _ := outline.Referent(reference)
			if block := i.Scope().Module.Blocks[step]; block != nil && block.Type == "resource" {
				for _, needed := range i.Scope().Expand(step).Instances {
					if b.prior.at(needed.Address) == nil {
						waits = needed.Address.String()
					}
				}
			}
		}
	})
	return waits
}

// reread takes a data source to give what it gave in the last build, if it is asked the same.
func (b *build) reread(i *eval.Instance) eval.Value {
	h := b.prior.at(i.Address)
	if h == nil || !h.Value().IsKnown() {
		return eval.Unknown("%s is not in the state", i.Address)
	}
	other := eval.Unknown("%s may ask for something else than in the last build", i.Address)
	// Without the provider's schema, this is the one argument that can be told from a result once it is left out.
	elsewhere := cmp.Or(textOf(h.at(namespaceField...)), "default") != "default"
	if elsewhere && strings.HasPrefix(i.Address.Last().Type, address.DataPrefix+"kubernetes_") && i.At(namespaceField...).IsNull() {
		return other
	}
	result := eval.Known(h.Value())
	for _, name := range i.Block.Arguments() {
		want := i.At(name)
		if !want.IsWhollyKnown() || !subsumes(h.at(name).Value, want.Value) {
			return other
		}
		result.Use(want)
	}
	result.Use(eval.Value{Assumed: []string{fmt.Sprintf("%s gives what it gave in each workspace's last build", i.Address.Bare())}})
	return result
}
