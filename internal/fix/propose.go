package fix

import (
	"slices"

	"github.com/stayput-project/stayput/internal/fleet/address"
	"github.com/stayput-project/stayput/internal/fleet/eval"
	"github.com/stayput-project/stayput/internal/fleet/forecast"
	"github.com/stayput-project/stayput/internal/fleet/outline"
	"github.com/stayput-project/stayput/internal/report"
	"github.com/stayput-project/stayput/internal/scenario"
)

// proposer amends a draft. Nothing that it writes is trusted: the check decides.
type proposer struct {
	oldRoot     *outline.Module
	oldRevision scenario.Revision
	draft       *draft
	evidence    evidence
	notes       []note

	// old and current are OLD and the draft as last read.
	old, current *side
}

// note tells the user of one change.
type note struct{ change, effect string }

func (p *proposer) note(change, effect string) {
	if n := (note{change, effect}); !slices.Contains(p.notes, n) {
		p.notes = append(p.notes, n)
	}
}

// side is a revision with its resource instances.
type side struct {
	*forecast.Revision
	instances []forecast.Declared
}

// amend changes the draft in answer to its last check, and reports whether it did.
func (p *proposer) amend(last *report.Report) (amended bool, err error) {
	p.evidence.learn(last)
	if p.old, err = newSide(p.oldRoot, p.oldRevision, p.evidence.inOld); err != nil {
		return false, err
	}
	for _, repair := range []func() ([]edit, error){p.dropRefusedMoves, p.moveModules, p.moveResources, p.adopt, p.ignoreChanges} {
		root, err := p.draft.read()
		if err != nil {
			return false, err
		}
		if p.current, err = newSide(root, p.draft.revision, p.evidence.inNew); err != nil {
			return false, err
		}
		edits, err := repair()
		if err != nil {
			return false, err
		}
		if len(edits) > 0 {
			if err := p.draft.apply(edits); err != nil {
				return false, err
			}
			// What was replaced may have been so only because of what is now mended.
			amended, p.evidence.replaced = true, nil
		}
	}
	_, err = p.draft.read()
	return amended, err
}

// newSide lists a revision's instances. The plans fill in those that cannot be evaluated, or are in remote modules.
func newSide(root *outline.Module, rev scenario.Revision, planned []address.Address) (*side, error) {
	revision, err := forecast.New(root, eval.Inputs{Vars: rev.Vars, Files: rev.VarFiles})
	if err != nil {
		return nil, err
	}
	sample, err := revision.Sample()
	s := &side{Revision: revision, instances: sample}
	for _, at := range planned {
		if s.find(at) == nil && (root.Find(at) != nil || root.Descend(at.Parent()) == nil) {
			s.instances = append(s.instances, forecast.Declared{Address: at, Identity: forecast.Identity{Kind: forecast.TypeKind(at.Last().Type)}})
		}
	}
	return s, err
}

func (s *side) find(at address.Address) *forecast.Declared {
	if n := slices.IndexFunc(s.instances, func(d forecast.Declared) bool { return d.Address.Equal(at) }); n >= 0 {
		return &s.instances[n]
	}
	return nil
}

// statements returns the moved, removed or import blocks.
func (s *side) statements(kind string) []outline.Statement {
	return slices.DeleteFunc(slices.Clone(s.Statements), func(statement outline.Statement) bool { return statement.Block.Type != kind })
}
