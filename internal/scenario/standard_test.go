package scenario

import (
	"strings"
	"testing"
)

// spelling writes a history on a line: +start, -stop, xdestroy and <rollback, with ? for a plan and ' for the neighbour.
func spelling(h History) string {
	mark := func(on bool, text string) string { return map[bool]string{true: text}[on] }
	text := strings.TrimSpace(h.Name+" "+h.Variant) + ":"
	for _, s := range h.Steps {
		text += " " + mark(s.Start != "", "+") + mark(s.Stop != "", "-") + mark(s.Destroy != "", "x") + mark(s.Rollback != "", "<") +
			s.Revision() + mark(s.Rename, "rename") + mark(s.PlanOnly, "?") + mark(s.Neighbour, "'")
	}
	return text + mark(h.Converge, ", converge") + mark(h.Advisory, ", advisory")
}

func TestSpell(t *testing.T) {
	for _, c := range []struct {
		driver    Driver
		revisions string
		listed    []History
		want      string
	}{
		{Coder, "a b", nil, `dry-run: +b? -b?
			new: +b -b +b, converge
			existing: +a -a +b, converge
			migrated: +a -a +b -b +b, converge
			running: +a +b
			stopped: +a -b +b
			rollback: +a +b <a, advisory
			neighbour: +a +a' -a +b xb
			renamed: +b -b +b rename +b, advisory`},
		{Helm, "a b c", nil, `dry-run: +c?
			new: +c, converge
			existing: +a +b +c, converge
			migrated: +a +b +c +c, converge
			straggler from a: +a +c, converge
			straggler from b: +b +c, converge
			rollback: +a +b +c <a, advisory`},
		{Terraform, "a", nil, "dry-run: +a?\nnew: +a, converge"},
		{Terraform, "a b c", []History{{Name: Rollback, Revisions: []string{"b", "c"}}, {Name: Interrupted}}, "rollback: +b +c <b\ninterrupted: +a +b +c"},
		{Helm, "a b c", []History{{Name: Straggler, Variant: "big"}}, "straggler big, from a: +a +c, converge\nstraggler big, from b: +b +c, converge"},
		{Coder, "a", []History{{Name: "own", Steps: []Step{{Start: "a"}, {Stop: "a", PlanOnly: true}}}}, "own: +a -a?, converge"},
		{Coder, "a", []History{{Name: "own", Steps: []Step{{Start: "a"}, {Stop: "a"}}}}, "own: +a -a"},
		{Helm, "a b", []History{{Name: Running}}, "the history running is for Coder templates, and the driver is helm"},
		{Coder, "a b", []History{{Name: Straggler}}, "the history straggler needs three revisions or more"},
		{Coder, "a", []History{{Name: Existing}}, "the history existing needs two revisions or more"},
		{Coder, "a", []History{{Name: "own"}}, "the history own is not a standard one, and has no steps"},
	} {
		s := Scenario{Histories: c.listed}
		for name := range strings.FieldsSeq(c.revisions) {
			s.Revisions = append(s.Revisions, Revision{Name: name})
		}
		var lines []string
		histories, err := s.Spell(c.driver)
		if err != nil {
			lines = append(lines, err.Error())
		}
		for _, h := range histories {
			lines = append(lines, spelling(h))
		}
		if got, want := strings.Join(lines, "\n"), strings.ReplaceAll(c.want, "\t", ""); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
