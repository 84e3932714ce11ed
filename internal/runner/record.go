package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/finding"
	"github.com/stayput-project/stayput/internal/report"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/verdict"
)

// record holds an outcome against what its history expects, and adds it to the report.
func (s *session) record(ctx context.Context, h History, o outcome) {
	out := report.History{
		Name: h.Name, Variant: h.Variant, Order: h.Order, Path: path(h.Steps), Steps: o.steps, Volumes: o.volumes,
		CrashPoints: o.crashes, Events: o.events, Objects: o.objects, Kept: o.kept, Failures: o.failures,
		Findings: slices.Clone(o.findings), Checked: o.checked || h.expectsAnything(),
	}
	slices.SortStableFunc(out.Findings, func(a, b finding.Finding) int {
		return slices.Index(finding.Codes(), a.Code) - slices.Index(finding.Codes(), b.Code)
	})
	var errs []string
	for _, step := range o.steps {
		if errs = append(errs, step.Error); step.Shared == "" {
			out.Seconds += step.Seconds
		}
	}
	unmet := append(verdict.Expect(h.Expect, out.Findings, errs), h.unmetPlans(o.plans)...)
	if h.Advisory {
		h.advise(&out)
	}
	switch b := o.baseline; {
	case b != nil && (b.finding == nil || !h.expects(b.finding.Code)):
		out.Findings, out.Checked = nil, false
		if b.neighbour && h.Name == scenario.Neighbour {
			out.Verdict, out.Skipped = report.Safe, fmt.Sprintf("on %s an owner cannot have a second workspace: %s", b.revision, b.text)
		} else if h.optional {
			out.Verdict, out.Skipped = report.Safe, fmt.Sprintf("%s does not build with that value: %s", b.revision, b.text)
			s.notes.skip(out.Title() + ", since " + b.revision + " does not build with that value")
		} else {
			out.Verdict, out.BaselineFailed = report.Inconclusive, true
			out.Reason = fmt.Sprintf("%s itself does not build: %s%s", b.revision, strings.TrimSuffix(b.text, "."), s.vanished(h))
		}
	case len(out.Failures) > 0 || slices.ContainsFunc(out.Findings, func(f finding.Finding) bool { return f.Severity == finding.Error && !f.Expected }):
		out.Verdict = report.Unsafe
		if o.fault == nil {
			out.Failures = append(out.Failures, unmet...)
		}
	case o.fault != nil:
		out.Verdict, out.Reason = report.Inconclusive, explain(ctx, o.fault)
	case len(unmet) > 0:
		out.Verdict, out.Failures = report.Unsafe, unmet
	default:
		out.Verdict = report.Safe
		if len(o.steps) < len(h.Steps) && slices.ContainsFunc(out.Findings, func(f finding.Finding) bool { return f.Accepted }) {
			s.notes.skip("the rest of " + out.Title() + ", which an accepted finding ended early")
		}
	}
	if out.Findings == nil {
		out.Findings = []finding.Finding{}
	}
	s.notes.redact(&out)
	s.mu.Lock()
	s.histories = append(s.histories, out)
	s.mu.Unlock()
	s.tell(report.Event{Scenario: s.job.Scenario.Name, History: out.Title(), Done: &out})
}

// vanished names the claims that the newest revision no longer declares, which is all that can be said without builds.
func (s *session) vanished(h History) string {
	oldest := s.job.revision(h.Revisions[0]).driver.Describe()
	newest := s.job.revision(h.Revisions[len(h.Revisions)-1])
	now := newest.driver.Describe()
	var gone []string
	for address := range oldest.Claims {
		_, kept := now.Claims[address]
		if _, moved := now.Moved[address]; !kept && !moved {
			gone = append(gone, address)
		}
	}
	if slices.Sort(gone); len(gone) == 0 || newest.broken != nil {
		return ""
	}
	return fmt.Sprintf("; beware that %s no longer has %s, and would delete the claim", newest.Name, strings.Join(gone, ", "))
}

func (h History) expects(code finding.Code) bool {
	return slices.Contains(h.Expect.Findings, code) || slices.Contains(h.Expect.Maybe, code)
}

func (h History) expectsAnything() bool {
	e := h.Expect
	return len(e.Findings) > 0 || e.Error != "" || len(e.Plan)+len(e.Updates) > 0 || e.Destroyed != nil ||
		slices.ContainsFunc(h.Steps, func(s scenario.Step) bool { return s.Expect != nil })
}

// unmetPlans returns the expectations on plans that do not hold.
func (h History) unmetPlans(plans []verdict.Build) []string {
	var failures []string
	check := func(index int, expect scenario.PlanExpect) {
		var plan verdict.Build
		i := slices.IndexFunc(plans, func(b verdict.Build) bool { return b.Step == index+1 })
		if i >= 0 {
			plan = plans[i]
		} else if expect.Destroyed != nil || len(expect.Plan)+len(expect.Updates) > 0 {
			failures = append(failures, fmt.Sprintf("step %d has an expected plan, and was never reached", index+1))
			return
		}
		for _, failure := range verdict.ExpectPlan(expect, plan.Plan) {
			failures = append(failures, fmt.Sprintf("step %d: %s", index+1, failure))
		}
	}
	last := -1
	for i, step := range h.Steps {
		if step.Expect != nil {
			check(i, *step.Expect)
		}
		if step.Revision() != "" && (last < 0 || step.Revision() != h.Steps[last].Revision() || h.Name == scenario.Migrated) {
			last = i
		}
	}
	check(last, h.Expect.PlanExpect)
	return failures
}

// advise turns the findings into warnings, and sums up those that the history's own step caused.
func (h History) advise(out *report.History) {
	for i := range out.Findings {
		f := &out.Findings[i]
		own := f.Severity == finding.Error && (f.Step == 0 || f.Step >= len(h.Steps)) && len(out.Steps) >= len(h.Steps)
		if f.Severity = finding.Warning; !own || out.Note != "" {
			continue
		}
		what := cmp.Or(map[finding.Code]string{
			finding.DataLost: "deletes the data", finding.DataDetached: "detaches the data", finding.DataHidden: "hides the data",
			finding.DataUnusable: "locks the workload out of its data", finding.ClaimReplaced: "replaces the claim",
			finding.VolumeChanged: "changes the volume",
		}[f.Code], "does not build")
		if out.Note = "renaming the owner or the workspace " + what; h.Name == scenario.Rollback {
			out.Note = fmt.Sprintf("this change is one-way: going back to %s %s", h.Revisions[0], what)
		}
	}
}

// path sums up steps: old → stop → new.
func path(steps []scenario.Step) string {
	var words []string
	built := ""
	for _, step := range steps {
		word, revision := stepAction(step), step.Revision()
		switch {
		case step.PlanOnly:
			word = "plan " + revision + " (" + word + ")"
		case step.Neighbour:
			word = "neighbour " + word
		case revision == "" || revision == built:
		case step.Start != "":
			word, built = revision, revision
		default:
			word, built = word+" on "+revision, revision
		}
		words = append(words, word)
	}
	return strings.Join(words, " → ")
}
