package outline

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/stayput-project/stayput/internal/driver/terraform/module"
)

// Block is a block with its overrides applied. In JSON, nested blocks other than lifecycle are attributes.
type Block struct {
	Type       string
	Labels     []string
	Attributes map[string]*module.Attribute
	Blocks     []*Block
	// File and Range are those of the block that the others override.
	File  *module.File
	Range hcl.Range

	makes string
}

func index(declaration ...*module.Block) *Block {
	first := declaration[0]
	b := &Block{Type: first.Type, Labels: first.Labels, Attributes: map[string]*module.Attribute{}, File: first.File, Range: first.Range, makes: first.Makes()}
	var lifecycles []*module.Block
	for _, part := range declaration {
		lifecycles = append(lifecycles, part.Nested("lifecycle", 0)...)
		var nested []*Block
		for _, attribute := range part.Attributes() {
			b.Attributes[attribute.Name] = attribute
		}
		for _, child := range part.Children() {
			if child.Type != "lifecycle" {
				delete(b.Attributes, child.Makes())
				b.Blocks = slices.DeleteFunc(b.Blocks, func(old *Block) bool { return old.makes == child.Makes() })
				nested = append(nested, index(child))
			}
		}
		b.Blocks = append(b.Blocks, nested...)
	}
	if len(lifecycles) > 0 {
		delete(b.Attributes, "lifecycle")
		b.Blocks = append(b.Blocks, index(lifecycles...))
	}
	return b
}

// Block returns the first nested block of a type, or nil.
func (b *Block) Block(kind string) *Block {
	for _, nested := range b.Blocks {
		if nested.Type == kind {
			return nested
		}
	}
	return nil
}

// Lifecycle returns an attribute of the lifecycle block, or nil.
func (b *Block) Lifecycle(name string) *module.Attribute {
	if lifecycle := b.Block("lifecycle"); lifecycle != nil {
		return lifecycle.Attributes[name]
	}
	return nil
}

// Arguments lists the names of the attributes and nested blocks, less those that steer Terraform itself.
func (b *Block) Arguments() []string {
	names := slices.Collect(maps.Keys(b.Attributes))
	for _, nested := range b.Blocks {
		names = append(names, nested.makes)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return (b.Type == "resource" || b.Type == "data") && slices.Contains(metaArguments, name)
	})
}

var metaArguments = []string{"count", "for_each", "depends_on", "provider", "lifecycle", "provisioner", "connection", "timeouts"}

// Walk visits the attributes of the block and of all blocks in it.
func (b *Block) Walk(visit func(*module.Attribute)) {
	for _, name := range slices.Sorted(maps.Keys(b.Attributes)) {
		visit(b.Attributes[name])
	}
	for _, nested := range b.Blocks {
		nested.Walk(visit)
	}
}

// Repeat names the argument that decides on a block's instances.
type Repeat string

// The arguments. Enabled is OpenTofu's.
const (
	Once    Repeat = ""
	Count   Repeat = "count"
	ForEach Repeat = "for_each"
	Enabled Repeat = "enabled"
)

// Repeat returns the argument that decides on the block's instances, and its expression.
func (b *Block) Repeat() (Repeat, hcl.Expression) {
	for _, repeat := range []Repeat{Count, ForEach} {
		if attribute := b.Attributes[string(repeat)]; attribute != nil {
			return repeat, attribute.Expr
		}
	}
	if attribute := b.Lifecycle(string(Enabled)); attribute != nil {
		return Enabled, attribute.Expr
	}
	return Once, nil
}

// Ignores reports whether ignore_changes covers the attribute at path, which has no indices.
func (b *Block) Ignores(path ...string) bool {
	attribute := b.Lifecycle("ignore_changes")
	if attribute == nil {
		return false
	}
	items, diags := hcl.ExprList(attribute.Expr)
	if diags.HasErrors() {
		return hcl.ExprAsKeyword(attribute.Expr) == "all"
	}
	return slices.ContainsFunc(items, func(item hcl.Expression) bool {
		traversal, diags := hcl.AbsTraversalForExpr(unquoted(item))
		ignored := Path(traversal)
		return !diags.HasErrors() && len(ignored) <= len(path) && slices.Equal(ignored, path[:len(ignored)])
	})
}
