package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// doubts gives the run's reason to be inconclusive, and the first other one that a scenario has.
func doubts(r *Report) string {
	var reasons []string
	for _, s := range r.Scenarios {
		if s.Verdict == Inconclusive && !sharesRunsReason(r, s) {
			reasons = append(reasons, when(len(r.Scenarios) > 1, s.Name+": ")+s.Reason)
		}
	}
	if len(reasons) > 1 {
		reasons = []string{fmt.Sprintf("%s (and %s)", reasons[0], Count(len(reasons)-1, "more inconclusive scenario"))}
	}
	return joinGiven("; ", append([]string{r.Reason}, reasons...)...)
}

// sharesRunsReason reports whether a scenario's reason is the run's, which reaches every scenario and history that it stops.
func sharesRunsReason(r *Report, s Scenario) bool {
	reason := s.Reason
	if i := slices.IndexFunc(s.Histories, func(h History) bool { return s.Reason == titledReason(h) }); i >= 0 {
		reason = s.Histories[i].Reason
	}
	return reason != "" && strings.Contains(r.Reason, reason)
}

func titledReason(h History) string { return h.Title() + ": " + h.Reason }

// ownReason is the doubt about a scenario that none of its histories tells. It is empty if there is none.
func ownReason(s Scenario) string {
	told := slices.ContainsFunc(s.Histories, func(h History) bool { return statusOf(h) == statusInconclusive })
	return cmp.Or(s.Fault, when(s.Verdict == Inconclusive && !told, s.Reason))
}

// reasonBesideSummary is ownReason, unless the summary says the same of this scenario.
func reasonBesideSummary(r *Report, s Scenario) string {
	reason, told := ownReason(s), r.Reason
	if len(r.Scenarios) == 1 {
		told = doubts(r)
	}
	return when(!strings.Contains(told, reason), reason)
}
