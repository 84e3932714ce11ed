package forecast

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stayput-project/stayput/internal/fleet/address"
	"github.com/stayput-project/stayput/internal/fleet/eval"
	"github.com/stayput-project/stayput/internal/fleet/outline"
)

// imported is one instance of an import block.
type imported struct {
	// statement is the block's index among the revision's.
	statement int
	to        address.Address
	// object has no Kind.
	object Identity
	// If basis has a Why, the instance stands for any import into its block.
	basis eval.Value
}

func (b *build) imports() []imported {
	if b.imported != nil || b.expanding {
		return b.imported
	}
	b.expanding = true
	all := []imported{}
	for n, s := range b.Statements {
		if s.Block.Type != "import" {
			continue
		}
		unknown := imported{statement: n, to: s.Subject()}
		if s.In.Parent != nil {
			unknown.basis = eval.Unknown("Terraform takes import blocks only in the root module")
			all = append(all, unknown)
			continue
		}
		// A scope of its own keeps what is evaluated on the way, without the imports, from the rest of the build.
		expansion := b.eval.Scope(b.resolve).ExpandBlock(s.Block, nil)
		if unknown.basis = expansion.Basis; unknown.basis.Why != "" {
			all = append(all, unknown)
		}
		for _, i := range expansion.Instances {
			one := unknown
			if to, err := outline.Target(s.Block.Attributes["to"].Expr, func(key hcl.Expression) cty.Value { return i.Eval(key).Value }); err == nil {
				one.to = to
			} else {
				one.basis = eval.Unknown("the target of the import at %s is not known", s.In.Place(s.Block.Range))
			}
			object, basis := importedObject(i)
			one.object = object
			one.basis.Use(basis)
			all = append(all, one)
		}
	}
	b.imported, b.expanding = all, false
	return all
}

// importedObject reads an import's identity, or its id: name, namespace/name, or a manifest's key=value pairs.
func importedObject(i *eval.Instance) (Identity, eval.Value) {
	if identity := i.At("identity"); !identity.IsNull() {
		return Identity{Namespace: textOf(identity.At("namespace")), Name: textOf(identity.At("name"))}, identity
	}
	id := i.At("id")
	text := textOf(id)
	if strings.Contains(text, "kind=") {
		parts := map[string]string{}
		for pair := range strings.SplitSeq(text, ",") {
			key, value, _ := strings.Cut(pair, "=")
			parts[key] = value
		}
		return Identity{Namespace: parts["namespace"], Name: parts["name"]}, id
	}
	if namespace, name, ok := strings.Cut(text, "/"); ok {
		return Identity{Namespace: namespace, Name: name}, id
	}
	return Identity{Name: text}, id
}

// mayTake reports whether the import's target can be of the object's kind.
func (m imported) mayTake(h *held) bool {
	target := m.to.Last().Type
	return TypeKind(target) == h.kind() || target == ManifestType || target == kubectlType
}

// takes reports whether the import is known to be of the object.
func (m imported) takes(h *held) bool {
	if m.basis.Why != "" || !m.mayTake(h) {
		return false
	}
	id, basis := h.identity()
	return basis.Why == "" && id.Name != "" && m.object == Identity{Namespace: id.Namespace, Name: id.Name}
}

// importedTo returns the object in the state that is imported to an address, or nil.
func (b *build) importedTo(a address.Address) *held {
	for _, m := range b.imports() {
		if m.to.Equal(a) {
			if at := slices.IndexFunc(b.prior, func(h *held) bool { return h.Managed() && m.takes(h) }); at >= 0 {
				return b.prior[at]
			}
		}
	}
	return nil
}
