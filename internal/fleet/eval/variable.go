package eval

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stayput-project/stayput/internal/driver/terraform/module"
	"github.com/stayput-project/stayput/internal/fleet/outline"
	"github.com/stayput-project/stayput/internal/textfile"
)

// Inputs are the values of the root's variables.
type Inputs struct {
	// Vars are written as for terraform -var. They win over Files, which win over the module's own variable files.
	Vars  map[string]string
	Files []string
}

// New gives each of the root's variables its value. One that has none is unknown.
func New(root *outline.Module, inputs Inputs) (*Revision, error) {
	given := map[string]Value{}
	for _, path := range slices.Concat(module.AutoVarFiles(root.Dir), inputs.Files) {
		if err := readFileInto(given, path, slices.Contains(inputs.Files, path)); err != nil {
			return nil, err
		}
	}
	r := &Revision{Root: root, variables: map[string]Value{}, functions: newLibrary(root)}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(root.Variables)) {
		block := root.Variables[name]
		value, set := given[name]
		if text, ok := inputs.Vars[name]; ok {
			value, set = fromFlag(block, text), true
		}
		switch {
		case set && (!value.IsNull() || !rejectsNull(block)):
			if value = conform(block, value); !value.IsWhollyKnown() {
				errs = append(errs, fmt.Errorf("the value given for the variable %s does not fit its type", name))
			}
		case block.Attributes["default"] != nil:
			value = fallback(block)
			value.Assumed = []string{fmt.Sprintf("var.%s has its default; if your builds set it, pass --var %[1]s=VALUE", name)}
		default:
			value = Unknown("var.%s has no value; pass --var %[1]s=VALUE", name)
		}
		r.variables[name] = value
	}
	return r, errors.Join(errs...)
}

// readFileInto adds the values of a variable file. Its error quotes nothing from the file.
func readFileInto(values map[string]Value, path string, named bool) error {
	text, err := textfile.Read(path)
	if err != nil {
		return err
	}
	attributes, diags := module.ParseVarFile(path, text, named)
	for _, diag := range diags {
		if diag.Severity == hcl.DiagError && diag.Subject != nil {
			return fmt.Errorf("%s:%d: %s", path, diag.Subject.Start.Line, diag.Summary)
		}
	}
	for name, attribute := range attributes {
		value, diags := attribute.Expr.Value(nil)
		if diags.HasErrors() {
			return fmt.Errorf("%s:%d: %s is not a plain value", filepath.Base(path), attribute.Range.Start.Line, name)
		}
		values[name] = Known(value)
	}
	return nil
}

func fromFlag(block *outline.Block, text string) Value {
	value, diags := module.ConstraintOf(block.Attributes["type"]).ParseFlag(text)
	if diags.HasErrors() {
		return Unknown("not a value")
	}
	return Known(value)
}

func (s *Scope) variable(name string) Value {
	block := s.Module.Variables[name]
	switch {
	case block == nil:
		return Unknown("var.%s is not declared", name)
	case s.call == nil:
		return s.revision.variables[name]
	case s.call.Block.Attributes[name] != nil:
		if value := s.call.At(name); !value.IsNull() || !rejectsNull(block) {
			return conform(block, value)
		}
	}
	if block.Attributes["default"] == nil {
		return Unknown("%s does not set %s", s.call.Address, name)
	}
	return fallback(block)
}

func fallback(block *outline.Block) Value {
	value, diags := block.Attributes["default"].Expr.Value(nil)
	if diags.HasErrors() {
		return Unknown("the default of var.%s is not a plain value", block.Labels[0])
	}
	return conform(block, Known(value))
}

func rejectsNull(block *outline.Block) bool { return block.Attributes["nullable"].Literal() == "false" }

func conform(block *outline.Block, value Value) Value {
	want := module.ConstraintOf(block.Attributes["type"])
	if value.Partial && want.Type != cty.DynamicPseudoType && !want.Type.IsPrimitiveType() {
		// Converting would put defaults in the place of attributes that are only missing here.
		return Unknown("var.%s is given a whole resource", block.Labels[0])
	}
	full := value.Value
	if want.Defaults != nil && !full.IsNull() {
		full = want.Defaults.Apply(full)
	}
	converted, err := convert.Convert(full, want.Type)
	if err != nil {
		return Unknown("the value of var.%s does not fit its type", block.Labels[0])
	}
	return value.With(converted)
}
