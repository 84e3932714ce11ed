package fleet

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/stayput-project/stayput/internal/fleet/forecast"
	"github.com/stayput-project/stayput/internal/report"
)

// maxListed is the most workspaces that the text names for one reason, in the groups that are safe.
const maxListed = 20

var headings = map[forecast.Fate]string{
	forecast.Destroyed: "✗ would be destroyed",
	forecast.Unknown:   "? cannot tell",
	forecast.Stranded:  "! would be stranded",
	forecast.Migrates:  "→ will migrate",
	forecast.Migrated:  "✓ already migrated",
	forecast.NoVolume:  "- no volume",
}

// WriteText writes the report for people to read.
func (r *Report) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	// A failed write shows in Flush.
	line := func(format string, args ...any) {
		indent := format[:len(format)-len(strings.TrimLeft(format, " "))]
		_, _ = out.WriteString(indent + report.OneLine(fmt.Sprintf(format, args...)) + "\n")
	}
	for _, fate := range forecast.Fates() {
		if r.Groups[fate] == 0 {
			continue
		}
		line("%s: %s", headings[fate], report.Count(r.Groups[fate], "workspace"))
		for _, c := range r.causes(fate) {
			if c.text != "" {
				line("    %s", c.text)
			}
			if safe := fate == forecast.Migrates || fate == forecast.Migrated || fate == forecast.NoVolume; safe && len(c.lines) > maxListed {
				c.lines = append(c.lines[:maxListed], fmt.Sprintf("and %d more, which --json lists", len(c.lines)-maxListed))
			}
			for _, workspace := range c.lines {
				line("      %s", workspace)
			}
			if c.advice != "" {
				line("      try  %s", c.advice)
			}
		}
		line("")
	}
	for _, b := range r.Blocks {
		line("%s %s (%s:%d)", b.Type, b.Address, b.File, b.Line)
		line("    %s", b.status())
	}
	for _, assumed := range r.Assumed {
		line("assumed: %s", assumed)
	}
	if len(r.Skipped) > 0 {
		line("not taken for states: %s, such as %s", report.Count(len(r.Skipped), "file"), r.Skipped[0])
	}
	if len(r.Blocks)+len(r.Assumed)+len(r.Skipped) > 0 {
		line("")
	}
	line("%s: %s", r.Verdict, r.summary())
	return out.Flush()
}

// cause is the workspaces that are in a group for one reason.
type cause struct {
	text, advice string
	lines        []string
}

func (r *Report) causes(fate forecast.Fate) []*cause {
	var all []*cause
	byText := map[string]*cause{}
	add := func(text, advice string, columns ...string) {
		if byText[text] == nil {
			byText[text] = &cause{text: text, advice: advice}
			all = append(all, byText[text])
		}
		var shown []string
		for _, column := range columns {
			if column != "" {
				shown = append(shown, column)
			}
		}
		byText[text].lines = append(byText[text].lines, strings.Join(shown, "  "))
	}
	for _, w := range r.Workspaces {
		switch {
		case w.Group != fate:
		case w.Unreadable != "":
			add("the state cannot be read", "", w.File+": "+w.Unreadable)
		case fate == forecast.Migrated || fate == forecast.NoVolume:
			add("", "", w.File, w.Name)
		default:
			for _, v := range w.Volumes {
				if v.Fate == fate {
					add(v.Address+" "+v.Reason, v.Advice, w.File, w.Name, v.Object)
				}
			}
		}
	}
	return all
}

func (b Block) status() string {
	switch {
	case b.NeededBy > 0 && b.Type == "import":
		return fmt.Sprintf("cannot go yet: it has still to run for %s", report.Count(b.NeededBy, "workspace"))
	case b.NeededBy > 0:
		return fmt.Sprintf("must stay while a straggler exists: the old address is in %s", report.Count(b.NeededBy, "state"))
	case b.MaybeNeededBy > 0:
		return fmt.Sprintf("must stay for now: %s may still need it", report.Count(b.MaybeNeededBy, "workspace"))
	case b.Type == "import":
		return "can go, with its lookup: none of these workspaces needs it"
	}
	return "none of these states needs it; keep it unless they are all that there are, since a straggler would lose its volume"
}

func (r *Report) summary() string {
	var parts []string
	for _, fate := range forecast.Fates() {
		if r.Groups[fate] > 0 {
			_, heading, _ := strings.Cut(headings[fate], " ")
			parts = append(parts, fmt.Sprintf("%d %s", r.Groups[fate], heading))
		}
	}
	return fmt.Sprintf("of %s, %s", report.Count(len(r.Workspaces), "workspace"), strings.Join(parts, ", "))
}
