package eval

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"sigs.k8s.io/yaml"

	"github.com/stayput-project/stayput/internal/driver/terraform/module"
	"github.com/stayput-project/stayput/internal/fleet/outline"
	"github.com/stayput-project/stayput/internal/fleet/state"
	"github.com/stayput-project/stayput/internal/textfile"
)

// library is Terraform's functions. Those that it lacks return an unknown value.
type library struct {
	// wary is for partial objects, where a missing attribute says nothing.
	plain, wary map[string]function.Function
}

func (l library) table(partial bool) map[string]function.Function {
	if partial {
		return l.wary
	}
	return l.plain
}

func newLibrary(root *outline.Module) library {
	plain := pure()
	maps.Copy(plain, module.Guards(module.IsLacking))
	inTemplates := maps.Clone(plain)
	plain["file"] = strict(1, func(args []cty.Value) (cty.Value, error) {
		if text, ok := readFile(root.Dir, args[0]); ok {
			return cty.StringVal(string(text)), nil
		}
		return cty.DynamicVal, nil
	})
	plain["templatefile"] = lenient(2, func(args []cty.Value) (cty.Value, error) {
		return render(root.Dir, args[0], args[1], inTemplates), nil
	})
	unknown := lenient(0, func([]cty.Value) (cty.Value, error) { return cty.DynamicVal, nil })
	for _, name := range root.Functions() {
		if _, ok := plain[name]; !ok {
			plain[name] = unknown
		}
	}
	wary := maps.Clone(plain)
	maps.Copy(wary, module.Guards(func(*hcl.Diagnostic) bool { return true }))
	wary["lookup"], wary["jsonencode"] = unknown, unknown
	return library{plain, wary}
}

func pure() map[string]function.Function {
	same := lenient(1, func(args []cty.Value) (cty.Value, error) { return args[0], nil })
	all := module.Functions()
	maps.Copy(all, map[string]function.Function{
		"abs": stdlib.AbsoluteFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc,

		"chomp": stdlib.ChompFunc, "formatlist": stdlib.FormatListFunc, "indent": stdlib.IndentFunc, "regex": stdlib.RegexFunc,
		"regexall": stdlib.RegexAllFunc, "strrev": stdlib.ReverseFunc, "substr": stdlib.SubstrFunc, "trim": stdlib.TrimFunc,
		"replace": strict(3, replace), "startswith": test(strings.HasPrefix), "endswith": test(strings.HasSuffix),
		"strcontains": test(strings.Contains),

		"reverse": stdlib.ReverseListFunc, "setintersection": stdlib.SetIntersectionFunc, "setproduct": stdlib.SetProductFunc,
		"setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc, "coalesce": lenient(1, coalesce),
		"length": strict(1, length), "lookup": lenient(2, lookup), "one": strict(1, one),

		"sensitive": same, "nonsensitive": same,

		"yamldecode":   strict(1, func(args []cty.Value) (cty.Value, error) { return DecodeYAML(Known(args[0])).Value, nil }),
		"base64encode": text(base64.StdEncoding.EncodeToString),
		"md5":          text(func(b []byte) string { return fmt.Sprintf("%x", md5.Sum(b)) }),
		"sha1":         text(func(b []byte) string { return fmt.Sprintf("%x", sha1.Sum(b)) }),
		"sha256":       text(func(b []byte) string { return fmt.Sprintf("%x", sha256.Sum256(b)) }),
	})
	return all
}

var errArgument = errors.New("invalid argument")

// lenient makes a function of at least n arguments, which may be null or unknown.
func lenient(n int, call func([]cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if len(args) < n {
				return cty.NilVal, errArgument
			}
			return call(args)
		},
	})
}

// strict makes a function of n known arguments.
func strict(n int, call func([]cty.Value) (cty.Value, error)) function.Function {
	return lenient(n, func(args []cty.Value) (cty.Value, error) {
		for _, arg := range args {
			if !arg.IsKnown() {
				return cty.DynamicVal, nil
			}
			if arg.IsNull() || len(args) > n {
				return cty.NilVal, errArgument
			}
		}
		return call(args)
	})
}

func texts(args []cty.Value) ([]string, error) {
	all := make([]string, len(args))
	for i, arg := range args {
		var ok bool
		if all[i], ok = Known(arg).Text(); !ok {
			return nil, errArgument
		}
	}
	return all, nil
}

func text(convert func([]byte) string) function.Function {
	return strict(1, func(args []cty.Value) (cty.Value, error) {
		all, err := texts(args)
		if err != nil {
			return cty.NilVal, err
		}
		return cty.StringVal(convert([]byte(all[0]))), nil
	})
}

func test(holds func(string, string) bool) function.Function {
	return strict(2, func(args []cty.Value) (cty.Value, error) {
		all, err := texts(args)
		if err != nil {
			return cty.NilVal, err
		}
		return cty.BoolVal(holds(all[0], all[1])), nil
	})
}

func replace(args []cty.Value) (cty.Value, error) {
	all, err := texts(args)
	if err != nil {
		return cty.NilVal, err
	}
	if pattern := all[1]; len(pattern) > 1 && pattern[0] == '/' && pattern[len(pattern)-1] == '/' {
		return stdlib.RegexReplace(cty.StringVal(all[0]), cty.StringVal(pattern[1:len(pattern)-1]), cty.StringVal(all[2]))
	}
	return cty.StringVal(strings.ReplaceAll(all[0], all[1], all[2])), nil
}

func coalesce(args []cty.Value) (cty.Value, error) {
	for _, arg := range args {
		if text, ok := Known(arg).Text(); !ok || text != "" {
			return arg, nil
		}
	}
	return cty.NilVal, errArgument
}

func length(args []cty.Value) (cty.Value, error) {
	switch {
	case args[0].Type() == cty.String:
		return stdlib.Strlen(args[0])
	case args[0].Type().IsObjectType():
		return cty.NumberIntVal(int64(args[0].LengthInt())), nil
	}
	return stdlib.Length(args[0])
}

func lookup(args []cty.Value) (cty.Value, error) {
	value, diags := hcl.Index(args[0], args[1], nil)
	switch {
	case !diags.HasErrors():
		return value, nil
	case len(args) == 3 && !args[0].IsNull() && !args[1].IsNull():
		return args[2], nil
	}
	return cty.NilVal, errArgument
}

func one(args []cty.Value) (cty.Value, error) {
	switch items := Known(args[0]).Items(); {
	case !args[0].CanIterateElements() || len(items) > 1:
		return cty.NilVal, errArgument
	case len(items) == 1:
		return items[0].Value, nil
	}
	return Null().Value, nil
}

// readFile reads a plain file of the revision as Terraform does, byte for byte.
func readFile(dir string, name cty.Value) ([]byte, bool) {
	path, ok := Known(name).Text()
	if !ok || filepath.IsAbs(path) {
		return nil, false
	}
	path = filepath.Join(dir, path)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > textfile.MaxSize {
		return nil, false
	}
	content, err := os.ReadFile(path)
	return content, err == nil
}

func render(dir string, name, variables cty.Value, functions map[string]function.Function) cty.Value {
	content, ok := readFile(dir, name)
	if !ok || !variables.IsKnown() || variables.IsNull() || !variables.Type().IsObjectType() && !variables.Type().IsMapType() {
		return cty.DynamicVal
	}
	template, diags := hclsyntax.ParseTemplate(content, "", hcl.InitialPos)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	value, diags := template.Value(&hcl.EvalContext{Variables: variables.AsValueMap(), Functions: functions})
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

// DecodeYAML decodes a YAML document.
func DecodeYAML(document Value) Value {
	text, ok := document.Text()
	if !ok {
		return document.With(cty.DynamicVal)
	}
	converted, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return Unknown("a manifest is not valid YAML")
	}
	return document.With(state.Value(converted))
}
