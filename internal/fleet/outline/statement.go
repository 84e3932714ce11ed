package outline

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stayput-project/stayput/internal/fleet/address"
)

// Statement is a moved, removed or import block.
type Statement struct {
	Block *Block
	// In is the module that has it. From and To start there, and the To of an import has no keys.
	In       *Module
	From, To address.Address
}

// Subject is the address, from the root, of what the block is about: its From, or an import's To.
func (s Statement) Subject() address.Address {
	if s.From == nil {
		return s.In.Address.Join(s.To...)
	}
	return s.In.Address.Join(s.From...)
}

// Forgets reports whether a removed block leaves the object in place.
func (s Statement) Forgets() bool { return s.Block.Lifecycle("destroy").Literal() == "false" }

// Statements returns the blocks of a type, moved, removed or import, in the module and below it.
func (m *Module) Statements(kind string) ([]Statement, error) {
	var all []Statement
	for _, each := range m.All() {
		for _, block := range each.source.OfType(kind) {
			s := Statement{Block: index(block), In: each}
			var fromErr, toErr error
			if kind != "import" {
				s.From, fromErr = s.end("from")
			}
			if kind != "removed" {
				s.To, toErr = s.end("to")
			}
			if err := errors.Join(fromErr, toErr); err != nil {
				return nil, err
			}
			if kind == "moved" && (s.From.Last().Type == address.Module) != (s.To.Last().Type == address.Module) {
				return nil, fmt.Errorf("%s: from and to must both be resources, or both modules", m.Place(block.Range))
			}
			all = append(all, s)
		}
	}
	return all, nil
}

func (s Statement) end(name string) (address.Address, error) {
	attribute := s.Block.Attributes[name]
	if attribute == nil {
		return nil, fmt.Errorf("%s: the %s block lacks %s", s.In.Place(s.Block.Range), s.Block.Type, name)
	}
	a, err := Target(attribute.Expr, func(hcl.Expression) cty.Value {
		if s.Block.Type == "import" {
			return cty.Zero
		}
		return cty.DynamicVal
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %s is %w", s.In.Place(attribute.Range), name, err)
	case s.Block.Type == "removed" && !a.Equal(a.Bare()):
		return nil, fmt.Errorf("%s: a removed block cannot name one instance", s.In.Place(attribute.Range))
	case s.Block.Type == "import":
		return a.Bare(), nil
	}
	return a, nil
}
