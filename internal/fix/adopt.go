package fix

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/fleet/address"
	"github.com/stayput-project/stayput/internal/fleet/forecast"
	"github.com/stayput-project/stayput/internal/fleet/outline"
)

// lookup says how to find out whether an object exists, with no right beyond the get that managing it takes.
type lookup struct{ dataType, apiVersion, kind string }

const claimLookup = "kubernetes_persistent_volume_claim_v1"

var lookups = map[forecast.Kind]lookup{
	forecast.Claim:            {claimLookup, "v1", "PersistentVolumeClaim"},
	forecast.Namespace:        {"kubernetes_namespace_v1", "v1", "Namespace"},
	forecast.PersistentVolume: {"kubernetes_persistent_volume_v1", "v1", "PersistentVolume"},
	// The provider cannot look up a StatefulSet, so its first claim stands for it.
	forecast.StatefulSet: {claimLookup, "apps/v1", "StatefulSet"},
	// These hold no volume, but deleting one would race with creating its successor.
	"configmap": {"kubernetes_config_map_v1", "v1", "ConfigMap"},
	"secret":    {"kubernetes_secret_v1", "v1", "Secret"},
	"service":   {"kubernetes_service_v1", "v1", "Service"},
}

// forgets reports whether the draft has a removed block that leaves the object at an address in place.
func (p *proposer) forgets(at address.Address) bool {
	return slices.ContainsFunc(p.current.statements("removed"), func(s outline.Statement) bool {
		return s.Forgets() && at.Within(s.Subject())
	})
}

// adopt hands objects over to a new resource type: the old address is forgotten, and the new one imported where the object exists.
func (p *proposer) adopt() ([]edit, error) {
	var groups [][]pair
	for _, one := range p.pairs() {
		kind := one.old.Identity.Kind
		_, known := lookups[kind]
		sameName := one.old.Identity == one.successor.Identity
		if !known || !one.retyped() && !p.forgets(one.from) || !holdsData(kind) && (one.old.Transient || !sameName) || p.current.Root().Find(one.from) != nil {
			continue
		}
		at := slices.IndexFunc(groups, func(group []pair) bool { return one.successor.Address.Within(group[0].successor.Address) })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], one)
	}
	root := p.current.Root()
	l := &lifter{root: root}
	var edits []edit
	var forgotten []address.Address
	var stale []*outline.Block
	for _, group := range groups {
		target := group[0].successor.Address
		var blocks []string
		for _, one := range group {
			if from := one.from.Bare(); !p.forgets(from) && !slices.ContainsFunc(forgotten, from.Equal) {
				forgotten = append(forgotten, from)
				stale = append(stale, p.blocksAbout("removed", from)...)
				blocks = append(blocks, fmt.Sprintf(removedBlock, from))
				p.note(fmt.Sprintf("removed for %s, with destroy = false", from), "Terraform lets go of the object and does not delete it; the block must stay while any workspace has the old address")
			}
		}
		if imports := p.blocksAbout("import", target.Bare()); !slices.ContainsFunc(imports, p.gatedOnTypedLookup) {
			stale = append(stale, imports...)
			written, err := p.imports(l, group)
			if err != nil {
				return nil, fmt.Errorf("looking up %s: %w", target, err)
			}
			blocks = append(append(blocks, l.takeAdditions()...), written...)
			p.note(fmt.Sprintf("import into %s, gated on a lookup", target.Bare()), "existing workspaces take their object over and new ones create it; stayput fleet says when the import can go")
		}
		if len(blocks) > 0 {
			edits = append(edits, after(root, root.Blocks[target[0].Bare()], strings.Join(blocks, "\n\n")))
		}
	}
	return append(edits, discard(root, stale, l.kept)...), nil
}

const removedBlock = `# Keep this while any workspace has the old address: without it, Terraform deletes the object.
removed {
from = %s

lifecycle {
destroy = false
}
}`

// blocksAbout returns the removed or import blocks that name the block at an address.
func (p *proposer) blocksAbout(kind string, at address.Address) []*outline.Block {
	var blocks []*outline.Block
	for _, s := range p.current.statements(kind) {
		if s.Subject().Equal(at) {
			blocks = append(blocks, s.Block)
		}
	}
	return blocks
}

func (p *proposer) gatedOnTypedLookup(block *outline.Block) bool {
	_, gate := block.Repeat()
	if gate == nil {
		return false
	}
	for _, step := range reached(p.current.Root(), block.Attributes["for_each"]) {
		if dataType, ok := strings.CutPrefix(step.Type, address.DataPrefix); ok && lookups[forecast.TypeKind(dataType)].dataType != "" {
			return true
		}
	}
	return false
}

// imports writes the lookups and import blocks for the instances of one block.
func (p *proposer) imports(l *lifter, group []pair) ([]string, error) {
	target := group[0].successor
	repeated := repeatedSteps(p.current.Root(), target.Address)
	renamed := slices.ContainsFunc(group, func(one pair) bool { return one.old.Identity != one.successor.Identity })
	if len(repeated) == 1 && !renamed && target.Identity.Kind != forecast.StatefulSet && p.current.Root().Find(target.Address) != nil {
		// One lookup for each instance also covers those that only other workspaces have.
		blocks, err := p.importAll(l, group[0], repeated[0])
		return []string{blocks}, err
	}
	var all []string
	for _, one := range group {
		blocks, err := p.importOne(l, one)
		if err != nil {
			return nil, err
		}
		all = append(all, blocks)
	}
	return all, nil
}

// repeatedSteps returns the places in an address whose block has count or for_each.
func repeatedSteps(root *outline.Module, at address.Address) []int {
	var steps []int
	for n := range at {
		if block := root.Find(at[:n+1]); block != nil && at[n].Key != "" {
			steps = append(steps, n)
		}
	}
	return steps
}

// whereabouts are the expressions, for the root module, of an object's name and namespace. Either may be empty.
type whereabouts struct{ name, namespace string }

// locate finds the expressions that lead to the existing object: the draft's own, unless they have changed.
func (p *proposer) locate(l *lifter, one pair, symbolic bool) (w whereabouts, err error) {
	pick := func(same bool, field string) (string, error) {
		old := frame{root: p.old.Root(), at: one.old.Address}
		if !same || p.current.Root().Find(one.successor.Address) == nil {
			return l.field(old, "metadata", field)
		}
		text, err := l.field(frame{root: p.current.Root(), at: one.successor.Address, symbolic: symbolic}, "metadata", field)
		if err != nil && !symbolic {
			return l.field(old, "metadata", field)
		}
		return text, err
	}
	was, now := one.old.Identity, one.successor.Identity
	if w.name, err = pick(was.Name == now.Name, "name"); err != nil {
		return w, err
	}
	if w.name == "" {
		return w, errors.New("its name is not written out in metadata")
	}
	if was.Kind.Namespaced() {
		w.namespace, err = pick(was.Namespace == now.Namespace, "namespace")
	}
	return w, err
}

func (p *proposer) importOne(l *lifter, one pair) (string, error) {
	w, err := p.locate(l, one, false)
	if err != nil {
		return "", err
	}
	target := one.successor
	data := l.freeName(lookups[target.Identity.Kind].dataType, target.Address)
	id := data.String() + ".id"
	if target.Address.Last().Type == forecast.ManifestType {
		id = importID(target, whereabouts{data.String() + ".metadata[0].name", data.String() + ".metadata[0].namespace"})
	}
	if target.Identity.Kind == forecast.StatefulSet {
		template, err := l.field(frame{root: p.old.Root(), at: one.old.Address}, "spec", "volume_claim_template", "metadata", "name")
		if err != nil || template == "" {
			return "", cmp.Or(err, errors.New("it has no claim to look up"))
		}
		id = importID(target, whereabouts{w.name, cmp.Or(w.namespace, `"default"`)})
		w.name = `"` + interpolate(template) + "-" + interpolate(w.name) + `-0"`
	}
	gate := fmt.Sprintf("toset(compact(%s.metadata[*].uid))", data)
	return p.lookupBlock(data, "", target, w) + importBlock(gate, target.Address.String(), id), nil
}

func (p *proposer) importAll(l *lifter, one pair, step int) (string, error) {
	w, err := p.locate(l, one, true)
	if err != nil {
		return "", err
	}
	target := one.successor
	repeater := frame{root: p.current.Root(), at: target.Address[:step+1], symbolic: true}
	repeat, _ := repeater.block().Repeat()
	over, err := l.attribute(repeater, repeater.block().Attributes[string(repeat)], nil)
	if err != nil {
		return "", err
	}
	key := address.Key("each.key")
	if repeat == outline.Count {
		key = "tonumber(each.key)"
	}
	to := slices.Clone(target.Address)
	to[step].Key = key
	data := l.freeName(lookups[target.Identity.Kind].dataType, target.Address.Bare())
	gate := fmt.Sprintf("{\nfor key, found in %s : key => found.metadata[0]\nif length(compact(found.metadata[*].uid)) > 0\n}\n", data)
	id := importID(target, whereabouts{"each.value.name", "each.value.namespace"})
	return p.lookupBlock(data, fmt.Sprintf("%s = %s\n\n", repeat, over), target, w) + importBlock(gate, to.String(), id), nil
}

func (p *proposer) lookupBlock(data address.Step, repetition string, target forecast.Declared, w whereabouts) string {
	var b strings.Builder
	b.WriteString("# Finds the object of an existing workspace. This and the import can go once stayput fleet says so.\n")
	fmt.Fprintf(&b, "data %q %q {\n%s", strings.TrimPrefix(data.Type, address.DataPrefix), data.Name, repetition)
	if provider := p.current.Root().Provider(target.Address); provider != "kubernetes" {
		fmt.Fprintf(&b, "provider = %s\n\n", provider)
	}
	fmt.Fprintf(&b, "metadata {\nname = %s\n", w.name)
	if w.namespace != "" {
		fmt.Fprintf(&b, "namespace = %s\n", w.namespace)
	}
	return b.String() + "}\n}\n\n"
}

func importBlock(gate, to, id string) string {
	return fmt.Sprintf("import {\nfor_each = %s\nto = %s\nid = %s\n}", gate, to, id)
}

func importID(target forecast.Declared, w whereabouts) string {
	kind := target.Identity.Kind
	if target.Address.Last().Type == forecast.ManifestType {
		id := fmt.Sprintf("apiVersion=%s,kind=%s,", lookups[kind].apiVersion, lookups[kind].kind)
		if kind.Namespaced() {
			id += "namespace=" + interpolate(w.namespace) + ","
		}
		return `"` + id + "name=" + interpolate(w.name) + `"`
	}
	if !kind.Namespaced() {
		return w.name
	}
	return `"` + interpolate(w.namespace) + "/" + interpolate(w.name) + `"`
}
