package forecast

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/stayput-project/stayput/internal/fleet/eval"
)

// leftOut says what becomes of the settings that are not empty when a configuration leaves them out.
var leftOut = []rule{
	{field: field{"spec", "claim_ref"}, computed: true},
	{field: field{"spec", "claim_ref", "namespace"}, fallback: "default"},
	{field: field{"spec", "node_affinity"}, computed: true},
	{field: field{"spec", "persistent_volume_reclaim_policy"}, fallback: "Retain"},
	{field: field{"spec", "volume_mode"}, fallback: "Filesystem"},
}

// releaseSwitches decide which values and hooks an upgrade has.
var releaseSwitches = []string{"reuse_values", "reset_values", "disable_webhooks", "set_wo_revision"}

// dropped returns a setting of a PersistentVolume or release that the state has and the instance leaves out, or nil.
func dropped(h *held, i *eval.Instance) field {
	switch {
	case h.kind() == Release:
		for _, name := range releaseSwitches {
			if lacking := firstLacking(i, field{name}, h.at(name), i.At(name)); lacking != nil {
				return lacking
			}
		}
		return nil
	case h.Type() == ManifestType:
		// The last manifest is held against the new one, since the object has the server's defaults as well.
		return firstLacking(i, field{"manifest", "spec"}, eval.Known(h.Value()).At("manifest", "value", "spec"), i.At("manifest", "spec"))
	}
	return firstLacking(i, field{"spec"}, h.at("spec"), i.At("spec"))
}

// firstLacking looks at a field and below it. All that want does set is taken to be in have.
func firstLacking(i *eval.Instance, at field, have, want eval.Value) field {
	returns := func(r rule) bool { return slices.Equal(r.field, at) && (r.computed || r.fallback == textOf(have)) }
	switch {
	case have.IsNull(), i.Block.Ignores(at...), want.IsNull() && slices.ContainsFunc(leftOut, returns):
	case have.Type().IsObjectType():
		for key := range have.Elements() {
			name := key.AsString()
			if lacking := firstLacking(i, append(slices.Clip(at), name), have.At(name), want.At(name)); lacking != nil {
				return lacking
			}
		}
	case have.Type().IsTupleType():
		wanted := want.Items()
		if want.Type().IsObjectType() { // a single block, in JSON
			wanted = []eval.Value{want}
		}
		for n, item := range have.Items() {
			counterpart := eval.Null()
			if n < len(wanted) {
				counterpart = wanted[n]
			}
			if lacking := firstLacking(i, at, item, counterpart); lacking != nil {
				return lacking
			}
		}
	case want.IsNull() && !slices.ContainsFunc([]cty.Value{cty.StringVal(""), cty.False, cty.Zero}, have.RawEquals):
		return at
	}
	return nil
}
