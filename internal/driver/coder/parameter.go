package coder

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/stayput-project/stayput/internal/driver/terraform/module"
)

// parameter is a coder_parameter, as far as its attributes can be evaluated.
type parameter struct {
	name, address      string
	kind, form         string
	mutable, ephemeral bool
	// certain is set if its count, and that of its module, are known.
	certain bool

	optional, computedDefault bool
	defaultValue              string

	options         []string
	computedOptions bool

	minimum, maximum *int
	pattern          string
}

func readParameter(c *module.Call, d module.Declaration, scope module.Scope) (p *parameter, named bool) {
	text := func(a *module.Attribute) string {
		value, _ := module.String(c.Value(a, scope))
		return value
	}
	p = &parameter{
		address: c.Prefix + d[0].Address(), kind: cmp.Or(text(d.Attribute("type")), "string"), form: text(d.Attribute("form_type")),
		mutable: text(d.Attribute("mutable")) == "true", ephemeral: text(d.Attribute("ephemeral")) == "true",
	}
	p.name, named = module.String(c.Value(d.Attribute("name"), scope))
	value := c.Value(d.Attribute("default"), scope)
	p.optional, p.computedDefault = !value.IsNull(), !value.IsKnown()
	p.defaultValue, _ = module.String(value)

	options, known := expand(c, d, "option", scope)
	p.computedOptions = !known
	for _, option := range options {
		value, known := module.String(c.Value(option.Attribute("value"), option.scope))
		if known {
			p.options = append(p.options, value)
		}
		p.computedOptions = p.computedOptions || !known
	}
	validations, _ := expand(c, d, "validation", scope)
	for _, validation := range validations {
		scope = validation.scope
		p.minimum, p.maximum = number(text(validation.Attribute("min"))), number(text(validation.Attribute("max")))
		p.pattern = text(validation.Attribute("regex"))
	}
	return p, named
}

func number(text string) *int {
	if n, err := strconv.Atoi(text); err == nil {
		return &n
	}
	return nil
}

// instance is a nested block with the names that its dynamic block binds.
type instance struct {
	*module.Block
	scope module.Scope
}

// expand returns the nested blocks of one type, written out or dynamic. known is false if there may be others.
func expand(c *module.Call, d module.Declaration, kind string, scope module.Scope) (all []instance, known bool) {
	for _, b := range d.Nested(kind, 0) {
		all = append(all, instance{b, scope})
	}
	known = true
	for _, b := range d.Nested("dynamic", 1) {
		if b.Makes() != kind {
			continue
		}
		name := kind
		if iterator := b.Attribute("iterator"); iterator != nil {
			name = module.Reference(iterator.Expr)
		}
		scopes, ok := module.Each(c.Value(b.Attribute("for_each"), scope), scope, name)
		known = known && ok
		for _, inner := range scopes {
			for _, content := range b.Nested("content", 0) {
				all = append(all, instance{content, inner})
			}
		}
	}
	return all, known
}

// parameterNames is the value of "data" as far as the names of a module's parameters go.
func parameterNames(c *module.Call) cty.Value {
	byLabel := map[string]cty.Value{}
	for _, d := range c.Declarations("data") {
		if d[0].Labels[0] == parameterType {
			byLabel[d.Name()] = cty.ObjectVal(map[string]cty.Value{"name": c.Value(d.Attribute("name"), nil)})
		}
	}
	return cty.ObjectVal(map[string]cty.Value{parameterType: cty.ObjectVal(byLabel)})
}

// asValue is the parameter's value when one option is picked.
func asValue(kind, form, option string) string {
	if kind == "list(string)" && form == "multi-select" {
		list, _ := json.Marshal([]string{option}) // strings always can be
		return string(list)
	}
	return option
}

// accepts reports whether a value meets the validation and is among the options, as far as they are known.
func (p *parameter) accepts(value string) bool {
	if n := number(value); n != nil && (p.minimum != nil && *n < *p.minimum || p.maximum != nil && *n > *p.maximum) {
		return false
	}
	if pattern, err := regexp.Compile(p.pattern); err == nil && !pattern.MatchString(value) {
		return false
	}
	if len(p.options) == 0 || p.computedOptions {
		return true
	}
	picked := []string{value}
	if p.form == "multi-select" && json.Unmarshal([]byte(value), &picked) != nil {
		return false
	}
	return !slices.ContainsFunc(picked, func(option string) bool { return !slices.Contains(p.options, option) })
}

// first is the value for a parameter without a default: its first option, or its minimum.
func (p *parameter) first() (string, bool) {
	switch {
	case len(p.options) > 0:
		return asValue(p.kind, p.form, p.options[0]), true
	case p.kind == "number" && p.minimum != nil:
		return strconv.Itoa(*p.minimum), true
	}
	return "", false
}
