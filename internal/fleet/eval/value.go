// Package eval evaluates a revision's expressions without Terraform. What it cannot work out is unknown, with the reason.
package eval

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/stayput-project/stayput/internal/driver/terraform/module"
)

// Value is a value with what it rests on.
type Value struct {
	cty.Value
	// Why says what keeps the value from being known. It quotes no value.
	Why string
	// Pending says that Terraform would not know the value either, until it applies the plan.
	Pending bool
	// Partial says that an object in the value lacks attributes that it has in Terraform.
	Partial bool
	// Assumed lists what was taken for granted, as sentences.
	Assumed []string
}

// Known wraps a value that rests on nothing.
func Known(v cty.Value) Value { return Value{Value: v} }

// Unknown is a value that cannot be worked out.
func Unknown(format string, args ...any) Value {
	return Value{Value: cty.DynamicVal, Why: fmt.Sprintf(format, args...)}
}

// Null is the value of what is not set.
func Null() Value { return Known(cty.NullVal(cty.DynamicPseudoType)) }

// With returns another value that rests on the same.
func (v Value) With(other cty.Value) Value {
	v.Value = other
	if other.IsWhollyKnown() {
		v.Why, v.Pending = "", false
	} else if v.Why == "" {
		v.Why = "a value is not known"
	}
	return v
}

// Use notes that v rests on part.
func (v *Value) Use(part Value) {
	if part.Why != "" && (v.Why == "" || v.Pending && !part.Pending) {
		v.Why, v.Pending = part.Why, part.Pending
	}
	v.Partial = v.Partial || part.Partial
	for _, assumed := range part.Assumed {
		if !slices.Contains(v.Assumed, assumed) {
			v.Assumed = append(slices.Clip(v.Assumed), assumed)
		}
	}
}

// At descends through objects, maps and lists of one block. What is missing is null.
func (v Value) At(path ...string) Value {
	at := v.Value
	for _, name := range path {
		if at.IsKnown() && !at.IsNull() && (at.Type().IsTupleType() || at.Type().IsListType()) && at.LengthInt() == 1 {
			at = at.Index(cty.Zero)
		}
		switch key := cty.StringVal(name); {
		case !at.IsKnown():
			return v.With(cty.DynamicVal)
		case !at.IsNull() && at.Type().IsObjectType() && at.Type().HasAttribute(name):
			at = at.GetAttr(name)
		case !at.IsNull() && at.Type().IsMapType() && at.HasIndex(key).True():
			at = at.Index(key)
		default:
			return v.With(Null().Value)
		}
	}
	return v.With(at)
}

// Items returns the elements of a known collection, and none for anything else.
func (v Value) Items() []Value {
	if !v.IsKnown() || v.IsNull() || !v.CanIterateElements() {
		return nil
	}
	var items []Value
	for _, item := range v.Elements() {
		items = append(items, v.With(item))
	}
	return items
}

// Text returns a known string, number or bool as text, and null as "".
func (v Value) Text() (text string, ok bool) {
	if v.IsNull() || !v.Type().IsPrimitiveType() {
		return "", v.IsNull()
	}
	return module.String(v.Value)
}

// Object joins values as the attributes of an object.
func Object(attributes map[string]Value) Value {
	var joined Value
	values := make(map[string]cty.Value, len(attributes))
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		joined.Use(attributes[name])
		values[name] = attributes[name].Value
	}
	joined.Value = cty.ObjectVal(values)
	return joined
}

// Tuple joins values as the elements of a tuple.
func Tuple(items ...Value) Value {
	var joined Value
	values := make([]cty.Value, len(items))
	for i, item := range items {
		joined.Use(item)
		values[i] = item.Value
	}
	joined.Value = cty.TupleVal(values)
	return joined
}
