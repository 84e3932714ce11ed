package terraform

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/driver/terraform/isolate"
	"github.com/stayput-project/stayput/internal/driver/terraform/module"
	"github.com/stayput-project/stayput/internal/textfile"
)

// valueSource is where a variable's value comes from, unless a workspace has its own.
type valueSource int

const (
	fromNowhere valueSource = iota
	fromDefault
	// fromRevision is terraform.tfvars or an auto.tfvars file, which the tool reads by itself.
	fromRevision
	fromFile
	fromFlag
	fromNamespace
	fromAssumption
)

// variable is a variable of the root module.
type variable struct {
	name string
	module.Constraint
	sensitive, ephemeral bool
	source               valueSource
	value                cty.Value
	// text is the value as the user gave it, which may hold placeholders.
	text string
	// assumed says why stayput chose the value.
	assumed string
}

type inputs []*variable

func (in inputs) find(name string) *variable {
	if i := slices.IndexFunc(in, func(v *variable) bool { return v.name == name }); i >= 0 {
		return in[i]
	}
	return nil
}

func (in inputs) missing() []string {
	var flags []string
	for _, v := range in {
		if v.source == fromNowhere {
			flags = append(flags, "--var "+v.name+"=VALUE")
		}
	}
	return flags
}

// readInputs settles each variable's value, in Terraform's order of precedence.
func (r *Revision) readInputs() error {
	for _, d := range r.root.Declarations("variable") {
		if d.Name() != isolate.GuardVariable {
			r.inputs = append(r.inputs, declare(d))
		}
	}
	for _, path := range module.AutoVarFiles(r.stage.root) {
		text, err := decode(path)
		if err == nil {
			err = r.readVarFile(path, text, fromRevision)
		}
		if err != nil {
			return err
		}
	}
	for _, path := range r.spec.VarFiles {
		text, err := textfile.Read(path)
		if err == nil {
			err = r.readVarFile(path, text, fromFile)
		}
		if err != nil {
			return r.inputError("reading variables: %v", err)
		}
	}
	r.root.Values = map[string]cty.Value{}
	for _, v := range r.inputs {
		if err := r.settle(v); err != nil {
			return err
		}
		r.root.Values[v.name] = v.value
	}
	return nil
}

func (r *Revision) settle(v *variable) error {
	if text, ok := r.spec.Vars[v.name]; ok {
		v.source, v.text, v.value = fromFlag, text, cty.DynamicVal
		if !strings.Contains(text, "${{") {
			var err error
			if v.value, err = v.parse(text); err != nil {
				return r.inputError("%v", err)
			}
		}
	}
	if v.source == fromNowhere {
		v.assume(r.root.Declaration("var."+v.name), slices.Contains(r.modules[r.stage.root].Unneeded, v.name))
	}
	if typed, err := convert.Convert(v.value, v.Type); err == nil && v.Literal {
		v.value = typed
	} else if err != nil && (v.source == fromFlag || v.source == fromFile) {
		return r.inputError("variable %s must be of type %s: %v", v.name, typeexpr.TypeString(v.Type), err)
	}
	for _, text := range stringsIn(v.value) {
		if err := r.stage.notice(r.stage.root, text); err != nil {
			return r.inputError("%v", err)
		}
	}
	return nil
}

func declare(d module.Declaration) *variable {
	v := &variable{
		name: d.Name(), Constraint: module.ConstraintOf(d.Attribute("type")), value: cty.DynamicVal,
		sensitive: d.Attribute("sensitive").Literal() == "true", ephemeral: d.Attribute("ephemeral").Literal() == "true",
	}
	if a := d.Attribute("default"); a != nil {
		v.source = fromDefault
		if value, diags := a.Expr.Value(nil); !diags.HasErrors() {
			v.value = value
		}
	}
	return v
}

var namespaceLike = regexp.MustCompile(`(?i)(^|[_-])(namespace([_-]name)?|ns)$`)

// assume gives a value to a variable that is about the cluster, which is stayput's and not the user's.
func (v *variable) assume(d module.Declaration, unneeded bool) {
	takes := func(kind cty.Type) bool { return v.Type == kind || v.Type == cty.DynamicPseudoType }
	switch {
	case namespaceLike.MatchString(v.name) && takes(cty.String):
		v.source, v.assumed = fromNamespace, "is the workspace's own namespace"
	case v.name == "use_kubeconfig" && (takes(cty.Bool) || takes(cty.String)):
		v.source, v.value, v.assumed = fromAssumption, cty.False, "is false"
	case unneeded && d.Attribute("nullable").Literal() != "false":
		v.source, v.value = fromAssumption, cty.NullVal(cty.DynamicPseudoType)
		v.assumed = "is null, since only settings that were replaced read it"
	}
}

// parse reads a value that is written as for -var.
func (v *variable) parse(text string) (cty.Value, error) {
	value, diags := v.ParseFlag(text)
	if diags.HasErrors() {
		return cty.NilVal, fmt.Errorf("variable %s must be written as a constant of type %s: %s", v.name, typeexpr.TypeString(v.Type), diags[0].Summary)
	}
	return value, nil
}

// flagText writes the value as for -var, where that can be done.
func (v *variable) flagText() (string, bool) {
	if v.Literal || !v.value.IsWhollyKnown() {
		return module.String(v.value)
	}
	return string(hclwrite.TokensForValue(v.value).Bytes()), true
}

func (r *Revision) readVarFile(path string, text []byte, source valueSource) error {
	attributes, diags := module.ParseVarFile(path, text, source == fromFile)
	if diags.HasErrors() {
		return module.Rejected(diags)
	}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		if v := r.inputs.find(name); v != nil {
			if v.value, diags = attributes[name].Expr.Value(nil); diags.HasErrors() {
				return module.Rejected(diags)
			}
			v.source = source
		}
	}
	return nil
}

// forWorkspace returns a variable file in JSON with the values that the tool would not find by itself, and those that are secret.
func (in inputs) forWorkspace(ws driver.Workspace) (file []byte, secrets []string, err error) {
	values := map[string]ctyjson.SimpleJSONValue{}
	for _, v := range in {
		value := v.value
		text, own := ws.Vars[v.name]
		var parseErr error
		switch {
		case own:
			value, parseErr = v.parse(Expand(ws, text))
		case v.source == fromFlag:
			value, parseErr = v.parse(Expand(ws, v.text))
		case v.source == fromNamespace:
			value = cty.StringVal(ws.Namespace)
		}
		if err = errors.Join(err, parseErr); parseErr != nil {
			continue
		}
		if own || v.source > fromRevision {
			values[v.name] = ctyjson.SimpleJSONValue{Value: value}
		}
		if v.sensitive || v.ephemeral {
			secrets = append(secrets, stringsIn(value)...)
		}
	}
	if err == nil {
		file, err = json.Marshal(values)
	}
	return file, secrets, err
}

// Expand fills in the placeholders of a text, if the workspace has any.
func Expand(ws driver.Workspace, text string) string {
	if ws.Expand == nil {
		return text
	}
	return ws.Expand(text)
}

// stringsIn returns every string and number in a value.
func stringsIn(value cty.Value) []string {
	var all []string
	for _, part := range cty.DeepValues(value) {
		if text, ok := module.String(part); ok && text != "" && part.Type() != cty.Bool {
			all = append(all, text)
		}
	}
	return all
}
