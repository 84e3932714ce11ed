package module

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// Constraint is the type of a variable.
type Constraint struct {
	Type cty.Type
	// Defaults are those of optional attributes, or nil.
	Defaults *typeexpr.Defaults
	// Literal is set if -var takes its text as a string, not as an expression.
	Literal bool
}

// ConstraintOf reads a variable's type attribute, which may be nil. The tool itself rejects a type that is wrong.
func ConstraintOf(a *Attribute) Constraint {
	if a != nil {
		if kind, defaults, diags := typeexpr.TypeConstraintWithDefaults(a.Expr); !diags.HasErrors() {
			return Constraint{Type: kind, Defaults: defaults, Literal: kind.IsPrimitiveType()}
		}
	}
	return Constraint{Type: cty.DynamicPseudoType, Literal: a == nil}
}

// ParseFlag reads a value that is written as for -var.
func (c Constraint) ParseFlag(text string) (cty.Value, hcl.Diagnostics) {
	if c.Literal {
		return cty.StringVal(text), nil
	}
	expr, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	return expr.Value(nil)
}

// AutoVarFiles lists the variable files that the tool reads unasked, in its order.
func AutoVarFiles(dir string) []string {
	var fixed, auto []string
	entries, _ := os.ReadDir(dir) // it has just been read
	for _, entry := range entries {
		switch name := strings.TrimSuffix(entry.Name(), ".json"); {
		case entry.IsDir():
		case name == "terraform.tfvars":
			fixed = append(fixed, filepath.Join(dir, entry.Name()))
		case strings.HasSuffix(name, ".auto.tfvars"):
			auto = append(auto, filepath.Join(dir, entry.Name()))
		}
	}
	return append(fixed, auto...)
}

// ParseVarFile parses a variable file. One that the user has named may hold JSON, whatever its ending.
func ParseVarFile(path string, text []byte, named bool) (hcl.Attributes, hcl.Diagnostics) {
	file, diags := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	if strings.HasSuffix(path, ".json") || named && json.Valid(text) {
		file, diags = hcljson.Parse(text, path)
	}
	if diags.HasErrors() {
		return nil, diags
	}
	return file.Body.JustAttributes()
}
