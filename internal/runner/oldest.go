package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/stayput-project/stayput/internal/finding"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/verdict"
)

// againstOldest adds the findings that are the change's only if the oldest revision does not have them too.
// If a fault keeps us from knowing, that is the history's fault, and no finding.
func (s *session) againstOldest(ctx context.Context, h History, o outcome) outcome {
	var found []finding.Finding
	var fault error
	oldest := func(inspected string) outcome {
		got := s.onOldest(ctx, h, inspected)
		fault = cmp.Or(fault, got.fault)
		return got
	}
	if o.further != nil && len(verdict.Wanted(o.further.Plan)) > 0 {
		var was verdict.Build
		if further := oldest(o.further.Revision).further; further != nil {
			was = *further
		}
		found = verdict.Drift(*o.further, was.Plan, s.job.revision(o.further.Revision).driver.Describe().Moved)
	}
	for _, u := range o.unwritable {
		samePath := func(other unwritable) bool { return other.Path == u.Path }
		if u.Prepared || slices.ContainsFunc(oldest("").unwritable, samePath) {
			s.assumed.Note("the workload cannot write in a new %s, so it was handed to user %s, as an init container or a script would", u.Path, u.User)
			continue
		}
		found = append(found, finding.Finding{
			Code: finding.DataUnusable, Severity: finding.Error, Claim: u.Claim, Step: u.step,
			Message: fmt.Sprintf("the workload cannot write in %s, on its new claim %s: %s", u.Path, u.Claim, u.Reason),
			Cause:   &finding.Cause{Text: fmt.Sprintf("a new volume at %s belongs to root, and the workload runs as %s", u.Path, u.User)},
			Advice:  "set fsGroup, or hand the volume over in an init container",
		})
	}
	if fault != nil {
		o.fault = cmp.Or(o.fault, fmt.Errorf("building %s to compare with: %w", h.Revisions[0], fault))
		return o
	}
	o.findings = slices.Concat(o.findings, found)
	return o
}

// onOldest returns what comes of the oldest revision by itself. It is built only if a finding depends on it.
func (s *session) onOldest(ctx context.Context, h History, inspected string) outcome {
	oldest := h.Revisions[0]
	spelledOut := !h.standard() && h.Steps[0].Start != oldest
	if len(h.Revisions) < 2 || oldest == inspected || spelledOut {
		return outcome{}
	}
	key := fmt.Sprint(oldest, h.Params, h.Vars, s.alone)
	s.mu.Lock()
	if s.oldest == nil {
		s.oldest = map[string]func() outcome{}
	}
	if s.oldest[key] == nil {
		h.Steps = []scenario.Step{{Start: oldest}}
		s.oldest[key] = sync.OnceValue(func() outcome {
			return s.withWalk(ctx, h, func(ctx context.Context, w *walk) []outcome {
				if w.advance(ctx, 1); !w.ended {
					w.converge(ctx)
				}
				return []outcome{w.outcome}
			})[0]
		})
	}
	get := s.oldest[key]
	s.mu.Unlock()
	return get()
}
