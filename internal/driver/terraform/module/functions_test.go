package module

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func TestTryDoesNotTakeOurLimitsForErrors(t *testing.T) {
	const unknown = ""
	for text, want := range map[string]string{
		`try({a = "x"}.a, "fallback")`:            "x",
		`try({a = "x"}.b, "fallback")`:            "fallback",
		`try("x", regex("a", "a"))`:               "x",
		`can({a = "x"}.b)`:                        "false",
		`can(upper("a"))`:                         "true",
		`can(regex("a", "a")) ? 1 : 0`:            unknown,
		`try(base64decode("eA=="), "fallback")`:   unknown,
		`try(length("abc"), 0)`:                   unknown,
		`try(lookup({a = "x"}, "a"), "fallback")`: unknown,
	} {
		expr, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
		if diags.HasErrors() {
			t.Fatal(diags)
		}
		if got, _ := String((&Call{Module: &Module{}}).Evaluate(expr, nil)); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
