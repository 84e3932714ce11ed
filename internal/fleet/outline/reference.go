package outline

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stayput-project/stayput/internal/driver/terraform/module"
	"github.com/stayput-project/stayput/internal/fleet/address"
)

// Names returns the names that a reference begins with, up to its first index.
func Names(reference hcl.Traversal) []string {
	names := []string{reference.RootName()}
	for _, part := range reference[1:] {
		attr, ok := part.(hcl.TraverseAttr)
		if !ok {
			break
		}
		names = append(names, attr.Name)
	}
	return names
}

// Path returns the names and keys in a traversal, without its numeric indices.
func Path(traversal hcl.Traversal) []string {
	var path []string
	for _, part := range traversal {
		switch part := part.(type) {
		case hcl.TraverseRoot:
			path = append(path, part.Name)
		case hcl.TraverseAttr:
			path = append(path, part.Name)
		case hcl.TraverseIndex:
			if part.Key.Type() == cty.String {
				path = append(path, part.Key.AsString())
			}
		}
	}
	return path
}

// Referent returns what a reference refers to, such as var.x or data.t.x, and how many of its parts say so. That is 0 if it is too short.
func Referent(reference hcl.Traversal) (step address.Step, length int) {
	switch names := Names(reference); {
	case names[0] == "data" && len(names) > 2:
		return address.Step{Type: address.DataPrefix + names[1], Name: names[2]}, 3
	case names[0] != "data" && len(names) > 1:
		return address.Step{Type: names[0], Name: names[1]}, 2
	}
	return address.Step{}, 0
}

// References returns what an attribute refers to. In JSON, depends_on and replace_triggered_by do so in plain strings.
func References(attribute *module.Attribute) []hcl.Traversal {
	references := attribute.Expr.Variables()
	if attribute.Name == "depends_on" || attribute.Name == "replace_triggered_by" {
		items, _ := hcl.ExprList(attribute.Expr)
		for _, item := range items {
			if module.Literal(item) != "" {
				references = append(references, unquoted(item).Variables()...)
			}
		}
	}
	return references
}

// unquoted reads a reference that stands in quotes, as in JSON and in old configurations.
func unquoted(expr hcl.Expression) hcl.Expression {
	if text := module.Literal(expr); text != "" {
		if parsed, diags := hclsyntax.ParseExpression([]byte(text), expr.Range().Filename, expr.Range().Start); !diags.HasErrors() {
			return parsed
		}
	}
	return expr
}

// Target reads an address whose keys may be expressions. They get their values from key.
func Target(expr hcl.Expression, key func(hcl.Expression) cty.Value) (address.Address, error) {
	var flatten func(hcl.Expression) hcl.Traversal
	flatten = func(expr hcl.Expression) hcl.Traversal {
		switch expr := expr.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			return expr.Traversal
		case *hclsyntax.RelativeTraversalExpr:
			return slices.Concat(flatten(expr.Source), expr.Traversal)
		case *hclsyntax.IndexExpr:
			return append(slices.Clone(flatten(expr.Collection)), hcl.TraverseIndex{Key: key(expr.Key)})
		}
		return hcl.Traversal{hcl.TraverseSplat{}}
	}
	return address.FromTraversal(flatten(unquoted(expr)))
}
