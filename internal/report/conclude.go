package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/finding"
)

// Title returns the history's name with its variant.
func (h History) Title() string {
	if h.Variant == "" {
		return h.Name
	}
	return h.Name + " (" + h.Variant + ")"
}

// ExitCode returns the exit code that stands for the verdict.
func (v Verdict) ExitCode() int {
	switch v {
	case Safe:
		return 0
	case Unsafe:
		return 1
	}
	return 3
}

// Conclude derives the verdicts of the scenarios and of the run from those of the histories.
// A Reason that is already set is a fault of the run, and rules out safe.
func (r *Report) Conclude() {
	r.Verdict = Safe
	if r.Reason != "" || (len(r.Scenarios) == 0 && r.Shard == nil) {
		r.Verdict = Inconclusive
	}
	for i := range r.Scenarios {
		s := &r.Scenarios[i]
		s.Conclude(r.Shard != nil && r.Shard.Count > 1)
		if s.Verdict == Unsafe || (s.Verdict == Inconclusive && r.Verdict == Safe) {
			r.Verdict = s.Verdict
		}
	}
}

// Conclude derives the scenario's verdict. If it is partial, the histories that had files to follow may be elsewhere.
func (s *Scenario) Conclude(partial bool) {
	var unsafe, harmed, checked bool
	var baseline, unknown string
	for _, h := range s.Histories {
		checked = checked || h.Checked
		switch {
		case h.Verdict == Unsafe:
			unsafe = true
			harmed = harmed || slices.ContainsFunc(h.Findings, harmsData)
		case h.BaselineFailed:
			baseline = cmp.Or(baseline, h.Reason)
		case h.Verdict != Safe:
			unknown = cmp.Or(unknown, titledReason(h))
		}
	}
	s.Verdict = Inconclusive
	switch {
	// Where OLD fails too, a failed build of NEW says nothing about the change.
	case harmed, unsafe && baseline == "":
		s.Verdict, s.Reason = Unsafe, ""
	case s.Fault != "", baseline != "", unknown != "":
		s.Reason = cmp.Or(s.Fault, baseline, unknown)
	case !checked && !partial:
		s.Reason = "nothing to check: no history had a volume with files to follow"
	case s.Strict && len(s.NotExercised) > 0:
		s.Reason = "strict, and not exercised: " + strings.Join(s.NotExercised, "; ")
	default:
		s.Verdict, s.Reason = Safe, ""
	}
}

func harmsData(f finding.Finding) bool {
	return f.Severity == finding.Error && !f.Expected && f.Code.AboutData()
}
