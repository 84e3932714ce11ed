package fix

import (
	"fmt"
	"slices"

	"github.com/stayput-project/stayput/internal/fleet/address"
	"github.com/stayput-project/stayput/internal/fleet/forecast"
)

// dropRefusedMoves deletes the moved blocks between the kubernetes provider's types, which it refuses.
func (p *proposer) dropRefusedMoves() ([]edit, error) {
	var edits []edit
	for _, s := range p.current.statements("moved") {
		from, to := s.From.Last().Type, s.To.Last().Type
		if from != to && (forecast.TypeKind(to) != "" || to == forecast.ManifestType) && !s.Block.File.JSON {
			edits = append(edits, remove(s.Block.File, s.Block.Range))
			p.note(fmt.Sprintf("no moved block from %s", s.From), "the provider cannot move an object to another type")
		}
	}
	return edits, nil
}

// moveModules moves each module instance that has gone as a whole to another address.
func (p *proposer) moveModules() ([]edit, error) {
	pairs, ends := p.pairs(), p.ends()
	var edits []edit
	for _, one := range pairs {
		from, to := one.from.Parent(), one.successor.Address.Parent()
		for len(from) > 1 && len(to) > 1 && from.Last() == to.Last() {
			from, to = from.Parent(), to.Parent()
		}
		if len(from) == 0 || len(to) == 0 || under(to, from) || under(from, to) {
			continue
		}
		stays := slices.ContainsFunc(p.current.instances, func(d forecast.Declared) bool { return under(d.Address, from) })
		taken := slices.ContainsFunc(ends, func(end address.Address) bool { return under(end, to) })
		mixed := slices.ContainsFunc(pairs, func(other pair) bool { return under(other.from, from) != under(other.successor.Address, to) })
		if !stays && !taken && !mixed {
			edits = append(edits, p.moved(from, to, pairs))
		}
	}
	return edits, nil
}

// under reports whether a is the module instance outer, or lies in it.
func under(a, outer address.Address) bool { return len(a) >= len(outer) && a[:len(outer)].Equal(outer) }

// moveResources moves each instance that has kept its type.
func (p *proposer) moveResources() ([]edit, error) {
	pairs := p.pairs()
	var edits []edit
	for _, one := range pairs {
		if !one.retyped() && !p.forgets(one.from) {
			edits = append(edits, p.moved(one.from, one.successor.Address, pairs))
		}
	}
	return edits, nil
}

// moved writes a moved block, below the block that it leads to.
func (p *proposer) moved(from, to address.Address, pairs []pair) edit {
	root := p.current.Root()
	// Without keys the block also covers instances that only other workspaces have.
	if root.Find(from) == nil && !slices.ContainsFunc(pairs, func(other pair) bool {
		return other.from.Within(from) && (!other.successor.Address.Within(to) || other.from[len(from)-1].Key != other.successor.Address[len(to)-1].Key)
	}) && from.Last().Key == to.Last().Key {
		from, to = from.WithKey(""), to.WithKey("")
	}
	// The block goes into the innermost module that has both ends, unless that is outside the revision's folder and the root will do.
	home, depth := root, 0
	for depth < min(len(from), len(to))-1 && from[depth] == to[depth] {
		child := home.Children[from[depth].Name]
		if child == nil {
			break
		}
		if !allWithin(root.Dir, []string{child.Dir}) && from[depth].Key == "" {
			break
		}
		home, depth = child, depth+1
	}
	from, to = from[depth:], to[depth:]
	anchor := home.Blocks[to[0].Bare()]
	// Two blocks may not lead to one address, so a new one joins a chain at its start.
	for range p.current.Statements {
		for _, s := range p.current.statements("moved") {
			if s.In == home && s.To.Equal(to) && !s.From.Equal(from) {
				to = s.From
			}
		}
	}
	p.note(fmt.Sprintf("moved from %s to %s", home.Address.Join(from...), home.Address.Join(to...)),
		"existing workspaces keep the object under its new address; the block must stay until all of them have been built with it")
	return after(home, anchor, fmt.Sprintf("moved {\nfrom = %s\nto = %s\n}", from, to))
}
