package scenario

import (
	"fmt"
	"slices"
)

// The standard histories.
const (
	DryRun      = "dry-run"
	New         = "new"
	Existing    = "existing"
	Migrated    = "migrated"
	Running     = "running"
	Stopped     = "stopped"
	Straggler   = "straggler"
	Rollback    = "rollback"
	Neighbour   = "neighbour"
	Renamed     = "renamed"
	Interrupted = "interrupted"
)

// StandardNames lists the standard histories, in the order of a report.
func StandardNames() []string {
	return []string{DryRun, New, Existing, Migrated, Running, Stopped, Straggler, Rollback, Neighbour, Renamed, Interrupted}
}

// Spell returns the scenario's histories, each with its steps and the revisions that it runs over.
func (s *Scenario) Spell(driver Driver) ([]History, error) {
	var all []string
	for _, r := range s.Revisions {
		all = append(all, r.Name)
	}
	listed := s.Histories
	if len(listed) == 0 {
		for _, name := range StandardNames() {
			if name != Interrupted && (speller{driver, all}).misfit(name) == "" {
				listed = append(listed, History{Name: name, Advisory: name == Rollback || name == Renamed})
			}
		}
	}
	var spelled []History
	for _, h := range listed {
		if len(h.Revisions) == 0 {
			h.Revisions = all
		}
		if len(h.Steps) > 0 {
			h.Converge = endsWithBuild(h.Steps)
			spelled = append(spelled, h)
			continue
		}
		sp := speller{driver, h.Revisions}
		if why := sp.misfit(h.Name); why != "" {
			return nil, fmt.Errorf("the history %s %s", h.Name, why)
		}
		spelled = append(spelled, sp.spell(h)...)
	}
	return spelled, nil
}

// endsWithBuild reports whether nothing was changed by hand after the last start or import.
func endsWithBuild(steps []Step) bool {
	for _, s := range slices.Backward(steps) {
		switch {
		case s.PlanOnly, s.Exec != nil, s.Wait != nil, s.Assert != nil:
		default:
			return !s.Neighbour && (s.Start != "" || s.Import != nil)
		}
	}
	return false
}

// speller spells the standard histories over some revisions.
type speller struct {
	driver    Driver
	revisions []string
}

// misfit says why a standard history does not apply, or "" if it does.
func (sp speller) misfit(name string) string {
	switch {
	case !slices.Contains(StandardNames(), name):
		return "is not a standard one, and has no steps"
	case sp.driver != Coder && slices.Contains([]string{Running, Stopped, Neighbour, Renamed}, name):
		return fmt.Sprintf("is for Coder templates, and the driver is %s", sp.driver)
	case name == Straggler && len(sp.revisions) < 3:
		return "needs three revisions or more"
	case len(sp.revisions) < 2 && !slices.Contains([]string{DryRun, New, Renamed}, name):
		return "needs two revisions or more"
	}
	return ""
}

func (sp speller) spell(h History) []History {
	revs := sp.revisions
	oldest, newest := revs[0], revs[len(revs)-1]
	h.Converge = slices.Contains([]string{New, Existing, Migrated, Straggler}, h.Name)
	switch h.Name {
	case DryRun:
		h.Steps = []Step{{Start: newest, PlanOnly: true}}
		if sp.driver == Coder {
			h.Steps = append(h.Steps, Step{Stop: newest, PlanOnly: true})
		}
	case New:
		h.Steps = sp.updates(newest)
		if sp.driver == Coder {
			h.Steps = sp.updates(newest, newest)
		}
	case Existing, Interrupted:
		h.Steps = sp.updates(revs...)
	case Migrated:
		h.Steps = sp.updates(append(slices.Clone(revs), newest)...)
	case Running:
		h.Steps = starts(revs)
	case Stopped:
		h.Steps = append(sp.updates(revs[:len(revs)-1]...), Step{Stop: newest}, Step{Start: newest})
	case Rollback:
		h.Steps = append(starts(revs), Step{Rollback: oldest})
	case Neighbour:
		h.Steps = slices.Insert(sp.updates(revs...), 1, Step{Start: oldest, Neighbour: true})
		h.Steps = append(h.Steps, Step{Destroy: newest})
	case Renamed:
		h.Steps = append(sp.updates(newest, newest), Step{Rename: true}, Step{Start: newest})
	case Straggler:
		var each []History
		for _, from := range revs[:len(revs)-1] {
			one := h
			one.Variant, one.Steps = "from "+from, sp.updates(from, newest)
			if h.Variant != "" {
				one.Variant = h.Variant + ", " + one.Variant
			}
			each = append(each, one)
		}
		return each
	}
	return []History{h}
}

// updates starts each revision in turn. Coder stops a workspace before it updates it.
func (sp speller) updates(revs ...string) []Step {
	var steps []Step
	for i, rev := range revs {
		if i > 0 && sp.driver == Coder {
			steps = append(steps, Step{Stop: revs[i-1]})
		}
		steps = append(steps, Step{Start: rev})
	}
	return steps
}

func starts(revs []string) []Step { return speller{}.updates(revs...) }
