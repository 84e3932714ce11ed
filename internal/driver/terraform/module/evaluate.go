package module

import (
	"maps"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Scope holds the names that count, for_each and dynamic blocks bind.
type Scope map[string]cty.Value

// With returns the scope with one more name.
func (s Scope) With(name string, value cty.Value) Scope {
	wider := Scope{}
	maps.Copy(wider, s)
	wider[name] = value
	return wider
}

// maxDepth ends cycles of locals, which the tool rejects later.
const maxDepth = 32

// Value evaluates an attribute as far as constants, variables and locals allow. The rest is unknown, and nil is null.
func (c *Call) Value(a *Attribute, scope Scope) cty.Value {
	if a == nil {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return c.Evaluate(a.Expr, scope)
}

// Evaluate is Value for an expression.
func (c *Call) Evaluate(expr hcl.Expression, scope Scope) cty.Value {
	return evaluation{}.of(c, expr, scope, 0)
}

// evaluation remembers the locals and variables that one expression has needed.
type evaluation map[string]cty.Value

func (e evaluation) of(c *Call, expr hcl.Expression, scope Scope, depth int) cty.Value {
	if depth > maxDepth {
		return cty.DynamicVal
	}
	names := map[string]cty.Value{}
	members := map[string]map[string]cty.Value{"var": {}, "local": {}}
	for _, use := range Uses(expr) {
		kind, name, _ := strings.Cut(use.Address, ".")
		names[kind] = cty.DynamicVal
		if members[kind] == nil {
			continue
		}
		value, ok := e[c.Prefix+use.Address]
		if !ok {
			value = e.named(c, kind, name, depth+1)
			e[c.Prefix+use.Address] = value
		}
		members[kind][name] = value
	}
	names["var"], names["local"] = cty.ObjectVal(members["var"]), cty.ObjectVal(members["local"])
	names["path"] = cty.ObjectVal(map[string]cty.Value{
		"module": cty.StringVal(c.Dir), "root": cty.StringVal(c.root().Dir), "cwd": cty.StringVal(c.root().Dir),
	})
	maps.Copy(names, scope)
	value, diags := expr.Value(&hcl.EvalContext{Variables: names, Functions: functions})
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

func (e evaluation) named(c *Call, kind, name string, depth int) cty.Value {
	site := Site{c, c.Local(name)}
	if kind == "var" {
		if value, ok := c.Values[name]; ok {
			return value
		}
		site = c.input("var." + name)
	}
	if site.Attribute == nil {
		return cty.DynamicVal
	}
	return e.of(site.Call, site.Expr, nil, depth)
}

func (c *Call) root() *Call {
	if c.Parent == nil {
		return c
	}
	return c.Parent.root()
}

// Path resolves a file name as file() does.
func (c *Call) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.root().Dir, name)
}

// Instances returns a scope for each instance of a declaration. known is false if their number is not known.
func (c *Call) Instances(d Declaration) (scopes []Scope, known bool) {
	repetition := d.Repetition()
	if repetition == nil {
		return []Scope{nil}, true
	}
	value := c.Value(repetition, nil)
	if repetition.Name == "for_each" {
		return Each(value, nil, "each")
	}
	count, err := convert.Convert(value, cty.Number)
	if err != nil || !count.IsKnown() || count.IsNull() {
		return []Scope{nil}, false
	}
	n, _ := count.AsBigFloat().Int64()
	for i := range min(n, maxInstances) {
		scopes = append(scopes, Scope{"count": cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(i)})})
	}
	return scopes, true
}

const maxInstances = 1024

// Each returns a scope for each element of a collection, which binds name as for_each does.
func Each(collection cty.Value, outer Scope, name string) (scopes []Scope, known bool) {
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() {
		return []Scope{outer}, false
	}
	for key, value := range collection.Elements() {
		scopes = append(scopes, outer.With(name, cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})))
	}
	return scopes, true
}

// String is a known string, number or bool as text.
func String(value cty.Value) (string, bool) {
	text, err := convert.Convert(value, cty.String)
	if err != nil || !text.IsKnown() || text.IsNull() {
		return "", false
	}
	return text.AsString(), true
}
