package fix

import "testing"

func TestSummaryKeepsUsersTextAsText(t *testing.T) {
	const raw, shown = "a\x1b[2J\n::error::b ##[group]", `a\x1b[2J \::error::b ##\[group]`
	const fixed = "\nfixed: the check calls NEW safe with these changes\n"
	for _, c := range []struct {
		result Result
		want   string
	}{
		{Result{Outcome: Inconclusive, Reason: raw}, "no proven fix: " + shown + "\nNothing was changed.\n"},
		{Result{Outcome: NoFix, Reason: raw}, "no proven fix: " + shown + "\nNothing was changed. The findings above say what to try.\n"},
		{Result{Outcome: Fixed, Notes: []string{raw}, Files: []string{raw}, Written: true}, fixed + "  - " + shown + "\nWritten to " + shown + ".\n"},
		{Result{Outcome: Fixed, Base: raw}, fixed + "Nothing was changed. Apply the diff with git apply, in " + shown + ".\n"},
	} {
		if got := c.result.Summary(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
