package module

import (
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

var functions = Functions()

// Functions returns a new table of functions that Terraform and cty both have.
// Terraform has more, and its own take more, so try and can are unknown where a call fails.
func Functions() map[string]function.Function {
	all := map[string]function.Function{
		"ceil": stdlib.CeilFunc, "coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc,
		"concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc, "element": stdlib.ElementFunc,
		"flatten": stdlib.FlattenFunc, "floor": stdlib.FloorFunc, "format": stdlib.FormatFunc, "join": stdlib.JoinFunc,
		"jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc, "keys": stdlib.KeysFunc, "length": stdlib.LengthFunc,
		"lookup": stdlib.LookupFunc, "lower": stdlib.LowerFunc, "max": stdlib.MaxFunc, "merge": stdlib.MergeFunc, "min": stdlib.MinFunc,
		"range": stdlib.RangeFunc, "slice": stdlib.SliceFunc, "sort": stdlib.SortFunc, "split": stdlib.SplitFunc, "title": stdlib.TitleFunc,
		"trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc,
		"upper": stdlib.UpperFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
		"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),
		"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
		"tomap": stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	}
	maps.Copy(all, Guards(isOfCall))
	return all
}

// Guards returns try and can. They are unknown after a doubtful failure: one that Terraform might not have.
func Guards(doubtful func(*hcl.Diagnostic) bool) map[string]function.Function {
	attempt := func(arg cty.Value) (value cty.Value, ok bool) {
		value, diags := customdecode.ExpressionClosureFromVal(arg).Value()
		if slices.ContainsFunc(diags, doubtful) || !diags.HasErrors() && !value.IsWhollyKnown() {
			return cty.DynamicVal, true
		}
		return value, !diags.HasErrors()
	}
	try := function.New(&function.Spec{
		VarParam: &function.Parameter{Type: customdecode.ExpressionClosureType},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			for _, arg := range args {
				if value, ok := attempt(arg); ok {
					return value, nil
				}
			}
			return cty.NilVal, errors.New("no expression succeeded")
		},
	})
	can := function.New(&function.Spec{
		Params: []function.Parameter{{Type: customdecode.ExpressionClosureType}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			value, ok := attempt(args[0])
			if ok && !value.IsKnown() {
				return cty.UnknownVal(cty.Bool), nil
			}
			return cty.BoolVal(ok), nil
		},
	})
	return map[string]function.Function{"try": try, "can": can}
}

// IsLacking reports whether a diagnostic is of a function that the table lacks.
func IsLacking(diag *hcl.Diagnostic) bool {
	_, lacking := hcl.DiagnosticExtra[hclsyntax.FunctionCallUnknownDiagExtra](diag)
	return lacking
}

func isOfCall(diag *hcl.Diagnostic) bool {
	_, failed := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diag)
	return failed || IsLacking(diag)
}
