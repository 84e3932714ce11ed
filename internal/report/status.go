package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/finding"
)

// status is a verdict as it is shown, where skipped histories and those with warnings stand out.
type status string

const (
	statusSafe         = status(Safe)
	statusUnsafe       = status(Unsafe)
	statusInconclusive = status(Inconclusive)
	statusWarning      = status("warning")
	statusSkipped      = status("skipped")
)

func statusOf(h History) status {
	warns := func(f finding.Finding) bool { return !f.Expected && f.Severity == finding.Warning }
	switch {
	case h.Verdict == Unsafe:
		return statusUnsafe
	case h.Skipped != "":
		return statusSkipped
	case h.Verdict != Safe:
		return statusInconclusive
	case h.Note != "" || slices.ContainsFunc(h.Findings, warns):
		return statusWarning
	}
	return statusSafe
}

func (s status) mark() string {
	switch s {
	case statusSafe:
		return "✓"
	case statusUnsafe:
		return "✗"
	case statusWarning:
		return "!"
	case statusSkipped:
		return "-"
	}
	return "?"
}

func (s status) wentWrong() bool { return s == statusUnsafe || s == statusInconclusive }

// outcome sums up a history in a few words. It is empty if there is nothing to tell.
func outcome(h History) string {
	var parts []string
	for _, f := range h.Findings {
		parts = union(parts, []string{codeLabel(f)})
	}
	if len(h.Failures) > 0 {
		parts = append(parts, Count(len(h.Failures), "failed expectation"))
	}
	return joinGiven("; ", strings.Join(parts, ", "), h.Note, h.Skipped, h.Reason)
}

// summary says in one sentence what the run's verdict rests on.
func summary(r *Report) string {
	var ran, unsafe, failures int
	problems, scenarios := map[standing]int{}, map[Verdict]int{}
	for _, s := range r.Scenarios {
		scenarios[s.Verdict]++
		for _, p := range problemsOf(s) {
			problems[standingOf(p.Finding)]++
		}
		for _, h := range s.Histories {
			failures += len(h.Failures)
			if statusOf(h) != statusSkipped {
				ran++
			}
			if h.Verdict == Unsafe {
				unsafe++
			}
		}
	}

	var text string
	switch {
	case r.Verdict == Unsafe:
		text = joinGiven(" and ", some(problems[standingError], "problem"), some(failures, "failed expectation"))
		text = fmt.Sprintf("%s in %d of %s", cmp.Or(text, "a failure"), unsafe, Count(ran, "history"))
		if len(r.Scenarios) > 1 {
			text += fmt.Sprintf(", in %d of %d scenarios", scenarios[Unsafe], len(r.Scenarios))
		}
		text = joinGiven("; ", text, doubts(r))
	case r.Verdict != Safe:
		text = cmp.Or(doubts(r), "nothing was run")
	case slices.ContainsFunc(r.Scenarios, fromFile):
		text = fmt.Sprintf("%s with %s went as expected", Count(len(r.Scenarios), "scenario"), Count(ran, "history"))
	default:
		text = "no error in " + Count(ran, "history")
	}
	if r.Verdict == Safe {
		text = joinGiven("; ", text, some(problems[standingExpected], "expected finding"),
			some(problems[standingAccepted], "accepted finding"), some(problems[standingWarning], "warning"))
	}
	if r.Shard != nil {
		text += fmt.Sprintf(" (only shard %d of %d; stayput merge gives the verdict)", r.Shard.Index, r.Shard.Count)
	}
	return text
}

func fromFile(s Scenario) bool { return s.File != "" }

// scenarioOutcome says why a scenario is inconclusive, or in which histories it is unsafe.
func scenarioOutcome(s Scenario) string {
	var titles []string
	for _, h := range s.Histories {
		titles = append(titles, when(h.Verdict == Unsafe, h.Title()))
	}
	return cmp.Or(s.Reason, joinGiven(", ", titles...))
}

func crashStatus(c CrashPoint) status {
	switch c.Outcome {
	case Recovered:
		return statusSafe
	case Stuck:
		return statusWarning
	case CrashLost:
		return statusUnsafe
	}
	return statusInconclusive
}

// gravestFirst puts unsafe scenarios before inconclusive ones, and those before the safe.
func gravestFirst(scenarios []Scenario) []Scenario {
	rank := func(s Scenario) int { return slices.Index([]Verdict{Unsafe, Inconclusive, Safe}, s.Verdict) }
	return slices.SortedStableFunc(slices.Values(scenarios), func(a, b Scenario) int { return rank(a) - rank(b) })
}
