package fix

import (
	"strings"

	"github.com/stayput-project/stayput/internal/report"
)

// Summary says what came of it, in lines for a terminal. It is meant to follow the report and the diff.
func (r *Result) Summary() string {
	var lines []string
	switch r.Outcome {
	case AlreadySafe:
		lines = []string{"nothing to fix: NEW is safe as it is"}
	case NoFix:
		lines = []string{"no proven fix: " + report.OneLine(r.Reason), "Nothing was changed. The findings above say what to try."}
	case Inconclusive:
		lines = []string{"no proven fix: " + report.OneLine(r.Reason), "Nothing was changed."}
	case Fixed:
		lines = []string{"", "fixed: the check calls NEW safe with these changes"}
		for _, note := range r.Notes {
			lines = append(lines, "  - "+report.OneLine(note))
		}
		switch {
		case r.Written:
			lines = append(lines, "Written to "+report.OneLine(strings.Join(r.Files, ", "))+".")
		case r.Base != "":
			lines = append(lines, "Nothing was changed. Apply the diff with git apply, in "+report.OneLine(r.Base)+".")
		default:
			lines = append(lines, "Nothing was changed. Apply the diff with git apply, or run this again with --write.")
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
