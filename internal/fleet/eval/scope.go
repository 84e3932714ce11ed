package eval

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stayput-project/stayput/internal/fleet/address"
	"github.com/stayput-project/stayput/internal/fleet/outline"
)

// Revision is a root module with the values of its variables. It may be used side by side.
type Revision struct {
	Root      *outline.Module
	variables map[string]Value
	functions library
}

// Resolver gives the value that references to a resource or data source see.
type Resolver func(*Instance) Value

// Scope is one instance of a module, in one build. It is not safe for use side by side.
type Scope struct {
	Module *outline.Module

	revision *Revision
	resolve  Resolver
	// call is nil for the root.
	call       *Instance
	values     map[address.Step]Value
	expansions map[address.Step]Expansion
}

// Scope starts an evaluation at the root.
func (r *Revision) Scope(resolve Resolver) *Scope { return newScope(r, resolve, r.Root, nil) }

func newScope(r *Revision, resolve Resolver, module *outline.Module, call *Instance) *Scope {
	return &Scope{module, r, resolve, call, map[address.Step]Value{}, map[address.Step]Expansion{}}
}

// names are those that a block adds to its module's: count, each and the iterators of dynamic blocks.
type names map[string]Value

func (s *Scope) eval(expr hcl.Expression, local names) Value {
	var result Value
	var known tree
	references := expr.Variables()
	for _, reference := range references {
		path, value := s.reference(reference, references, local)
		known.put(path, value.Value)
		// Only the part that is used can be the reason why the result is unknown.
		if value.Why != "" {
			if used, diags := reference[len(path):].TraverseRel(value.Value); !diags.HasErrors() {
				value = value.With(used)
			}
		}
		result.Use(value)
	}
	value, diags := expr.Value(&hcl.EvalContext{Variables: known.values(), Functions: s.revision.functions.table(result.Partial)})
	place := func() string { return s.revision.Root.Place(expr.Range()) }
	for _, diag := range diags {
		if diag.Severity == hcl.DiagError {
			// The detail is left out, since it quotes values.
			return Unknown("%s cannot be evaluated (%s)", place(), diag.Summary)
		}
	}
	if result.Why == "" && !value.IsWhollyKnown() {
		result.Why = place() + " calls a function that stayput cannot evaluate"
	}
	result.Partial = result.Partial && !value.Type().IsPrimitiveType()
	return result.With(value)
}

// reference returns the leading names of a reference, and their value.
func (s *Scope) reference(reference hcl.Traversal, all []hcl.Traversal, local names) ([]string, Value) {
	path := outline.Names(reference)
	if value, ok := local[path[0]]; ok {
		return path[:1], value
	}
	step, length := outline.Referent(reference)
	if length == 0 {
		return path[:1], Unknown("%s is not known here", path[0])
	}
	if step.Type == address.Module {
		return path[:length], s.outputs(step, all)
	}
	return path[:length], s.once(step, func() Value {
		switch step.Type {
		case "var":
			return s.variable(step.Name)
		case "local":
			if attribute := s.Module.Locals[step.Name]; attribute != nil {
				return s.eval(attribute.Expr, nil)
			}
		case "path":
			return s.path(step.Name)
		}
		if s.Module.Blocks[step] == nil {
			return Unknown("%s is not known", step)
		}
		return s.Expand(step).join(s.resolve)
	})
}

func (s *Scope) once(step address.Step, compute func() Value) Value {
	value, done := s.values[step]
	if !done {
		s.values[step] = Value{Value: cty.DynamicVal, Why: step.Name + " depends on itself"}
		value = compute()
		s.values[step] = value
	}
	return value
}

func (s *Scope) path(name string) Value {
	dir := s.Module.Dir
	if name == "root" {
		dir = s.revision.Root.Dir
	}
	rel, err := filepath.Rel(s.revision.Root.Dir, dir)
	if err != nil || name == "cwd" {
		return Unknown("path.%s is not known", name)
	}
	return Known(cty.StringVal(filepath.ToSlash(rel)))
}

// outputs evaluates only the outputs that the references name, since two modules may feed each other.
func (s *Scope) outputs(call address.Step, references []hcl.Traversal) Value {
	module := s.Module.Children[call.Name]
	if module == nil {
		return Unknown("%s is not a local module", call)
	}
	var wanted []string
	for _, reference := range references {
		if step, _ := outline.Referent(reference); step != call {
			continue
		}
		at := slices.IndexFunc(reference[2:], func(part hcl.Traverser) bool { _, ok := part.(hcl.TraverseAttr); return ok })
		if at < 0 || module.Outputs[reference[2+at].(hcl.TraverseAttr).Name] == nil {
			wanted = slices.Sorted(maps.Keys(module.Outputs))
			break
		}
		wanted = append(wanted, reference[2+at].(hcl.TraverseAttr).Name)
	}
	return s.Expand(call).join(func(instance *Instance) Value {
		inside := instance.Inside()
		values := map[string]Value{}
		for _, name := range wanted {
			values[name] = inside.once(address.Step{Type: "output", Name: name}, func() Value {
				return inside.at(module.Outputs[name], nil, []string{"value"})
			})
		}
		return Object(values)
	})
}

// tree gathers the values of references into the objects that HCL looks them up in.
type tree struct {
	leaf     cty.Value
	branches map[string]*tree
}

func (t *tree) put(path []string, value cty.Value) {
	for _, name := range path {
		if t.branches == nil {
			t.branches = map[string]*tree{}
		}
		if t.branches[name] == nil {
			t.branches[name] = &tree{}
		}
		t = t.branches[name]
	}
	t.leaf = value
}

func (t *tree) values() map[string]cty.Value {
	values := make(map[string]cty.Value, len(t.branches))
	for name, branch := range t.branches {
		if values[name] = branch.leaf; branch.leaf.Type() == cty.NilType {
			values[name] = cty.ObjectVal(branch.values())
		}
	}
	return values
}
