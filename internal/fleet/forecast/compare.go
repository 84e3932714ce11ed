package forecast

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/stayput-project/stayput/internal/fleet/eval"
)

// canonical writes a known value so that equal settings give equal text: null and empty are one, as are 2 and "2".
func canonical(v cty.Value, ordered bool) string {
	if v.IsNull() || !v.IsKnown() {
		return ""
	}
	if text, ok := eval.Known(v).Text(); ok {
		if text == "" {
			return ""
		}
		return strconv.Quote(text)
	}
	named := v.Type().IsObjectType() || v.Type().IsMapType()
	var parts []string
	for key, item := range v.Elements() {
		part := canonical(item, ordered)
		if part != "" && named {
			part = strconv.Quote(cmp.Or(selectorKeys[key.AsString()], key.AsString())) + ":{" + part + "}"
		}
		if part != "" {
			parts = append(parts, part)
		}
	}
	if named || !ordered {
		slices.Sort(parts)
	}
	if !named && len(parts) > 1 {
		return "[" + strings.Join(parts, "],[") + "]"
	}
	return strings.Join(parts, ",")
}

// selectorKeys lets a manifest's selector be compared with a typed resource's.
var selectorKeys = map[string]string{"matchLabels": "match_labels", "matchExpressions": "match_expressions"}

func isEmpty(v eval.Value) bool { return v.IsWhollyKnown() && canonical(v.Value, false) == "" }

// subsumes reports whether have has everything that the known value want sets. Providers add defaults beside it.
func subsumes(have, want cty.Value) bool {
	switch wanted := eval.Known(want); {
	case want.IsNull():
		return true
	case want.Type().IsObjectType() || want.Type().IsMapType():
		for key, item := range want.Elements() {
			if !subsumes(eval.Known(have).At(key.AsString()).Value, item) {
				return false
			}
		}
		return true
	case want.CanIterateElements():
		had := eval.Known(have).Items()
		return slices.EqualFunc(had, wanted.Items(), func(h, w eval.Value) bool { return subsumes(h.Value, w.Value) })
	}
	return have.IsKnown() && canonical(have, true) == canonical(want, true)
}

// rule says how a change to one field is met.
type rule struct {
	field field
	// computed fields keep their value when they are not set, and others take fallback.
	computed bool
	fallback string
	// quantities are compared as amounts.
	quantities bool
	// grows marks a size, which can be raised in place.
	grows bool
}

var (
	nameRules       = []rule{{field: nameField, computed: true}, {field: field{"metadata", "generate_name"}}}
	namespacedRules = append(slices.Clip(nameRules), rule{field: namespaceField, fallback: "default"})
	apiVersionRule  = rule{field: field{"api_version"}}
	claimRules      = []rule{
		{field: field{"spec", "storage_class_name"}, computed: true},
		{field: field{"spec", "access_modes"}},
		{field: field{"spec", "volume_name"}, computed: true},
		{field: field{"spec", "volume_mode"}, computed: true},
		{field: field{"spec", "selector"}},
		{field: field{"spec", "resources", "limits", "storage"}, quantities: true},
		{field: field{"spec", "resources", "requests", "storage"}, quantities: true, grows: true},
	}
)

// difference is how a field would change.
type difference int

const (
	same difference = iota
	grown
	changed
	undecided
)

// compare holds an object against the instance that would manage it. The value is what the answer rests on.
func (r rule) compare(h *held, i *eval.Instance) (difference, eval.Value) {
	config := declared(i)
	if i.Block.Ignores(config.path(r.field)...) {
		return same, eval.Null()
	}
	want, have := config.get(r.field), h.get(r.field)
	switch {
	case want.Pending && !r.grows:
		return changed, want
	case !want.IsWhollyKnown():
		return undecided, want
	case r.computed && isEmpty(want):
		return same, want
	case !have.IsWhollyKnown():
		return undecided, have
	case isEmpty(have) && (r.grows || slices.Equal(r.field, nameField)):
		return undecided, eval.Unknown("the state lacks it")
	}
	fallback := canonical(cty.StringVal(r.fallback), false)
	if cmp.Or(canonical(want.Value, false), fallback) == cmp.Or(canonical(have.Value, false), fallback) {
		return same, want
	}
	if r.quantities && !isEmpty(want) && !isEmpty(have) {
		wanted, wantErr := quantity(want)
		had, haveErr := quantity(have)
		switch {
		case wantErr != nil || haveErr != nil:
			return undecided, eval.Unknown("it is not a quantity")
		case wanted.Cmp(had) == 0:
			return same, want
		case wanted.Cmp(had) > 0 && r.grows:
			return grown, want
		}
	}
	return changed, want
}

func quantity(v eval.Value) (resource.Quantity, error) {
	// The parser takes as long as an exponent is large.
	if text := textOf(v); !strings.ContainsAny(strings.TrimRight(text, "Ei"), "eE") || len(text) < 6 {
		return resource.ParseQuantity(text)
	}
	return resource.Quantity{}, resource.ErrFormatWrong
}

func (r rule) describe(want eval.Value) string {
	switch {
	case want.Pending:
		return fmt.Sprintf("%s changes, since %s", r.field, want.Why)
	case r.grows:
		return fmt.Sprintf("%s shrinks", r.field)
	}
	return fmt.Sprintf("%s changes", r.field)
}
