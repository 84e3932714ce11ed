package report

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stayput-project/stayput/internal/finding"
)

// TextOptions says how WriteText writes.
type TextOptions struct {
	Color bool
}

// WriteText writes the report for a terminal or a log. The verdict is its last line.
func WriteText(w io.Writer, r *Report, options TextOptions) error {
	t := textWriter{palette: palette(options.Color)}
	for _, s := range r.Scenarios {
		t.scenario(r, s)
	}
	if len(r.Scenarios) > 1 {
		t.recap(r)
	}
	t.facts("  ", factWidth, runFacts(r))
	t.line("")
	verdict := status(r.Verdict)
	t.line(t.paint(bold+";"+verdict.style(), verdict.mark()+" "+OneLine(string(verdict))) + ": " + OneLine(t.shorten(summary(r))))
	_, err := io.WriteString(w, t.String())
	return err
}

// historyText is one history on its own, with every finding in full.
func historyText(h History) string {
	var t textWriter
	t.history(h, 0, nil)
	return t.String()
}

const (
	// pathEnd is the column that a history's path is padded to.
	pathEnd       = 72
	factWidth     = len("new permissions")
	evidenceWidth = len("because")
	filesShown    = 3
)

type textWriter struct {
	strings.Builder
	palette
	// reasons are those that have been written in full.
	reasons []string
}

// reason writes why something is inconclusive, in full only the first time.
func (t *textWriter) reason(lead, indent, reason string) {
	t.hanging(lead, indent, t.shorten(reason))
	t.reasons = append(t.reasons, reason)
}

// shorten cuts each reason in text that has been written in full to its first line.
func (t *textWriter) shorten(text string) string {
	for _, reason := range t.reasons {
		if first, _, more := strings.Cut(strings.TrimSpace(reason), "\n"); more {
			text = strings.ReplaceAll(text, reason, strings.TrimSpace(first)+" …")
		}
	}
	return text
}

// line writes text that is already visible. Parts that were harmless apart may have joined into a command.
func (t *textWriter) line(text string) {
	t.WriteString(commandLine.ReplaceAllString(strings.TrimRight(text, " "), `$1\::`) + "\n")
}

// hanging writes text after a lead, and its further lines after an indent.
func (t *textWriter) hanging(lead, indent, text string) {
	for line := range strings.SplitSeq(strings.TrimSpace(Visible(text)), "\n") {
		t.line(lead + line)
		lead = indent
	}
}

func (t *textWriter) facts(indent string, labelWidth int, facts []fact) {
	for _, f := range facts {
		labelWidth = max(labelWidth, width(OneLine(f.Label)))
	}
	for _, f := range facts {
		lead := indent + t.paint(dim, pad(OneLine(f.Label), labelWidth)) + "  "
		t.hanging(lead, indent+pad("", labelWidth+2), strings.Join(f.Lines, "\n"))
	}
}

func (t *textWriter) scenario(r *Report, s Scenario) {
	titled := fromFile(s) || len(r.Scenarios) > 1
	if titled {
		t.line(t.paint(bold, OneLine(s.Name)) + "  " + t.paint(dim, OneLine(nearby(s.File))))
	}
	var titleWidth int
	for _, h := range s.Histories {
		titleWidth = max(titleWidth, min(width(OneLine(h.Title())), pathEnd/2))
	}
	repeats := map[problemKey][]string{}
	for _, p := range problemsOf(s) {
		key := keyOf(p.Finding)
		asError := key
		asError.standing = standingError
		// An advisory history repeats as a warning what another has explained as an error.
		if in := repeats[asError]; len(in) > 0 && key.standing == standingWarning && !slices.Contains(p.Histories, in[0]) {
			p.Histories = in[:1]
		}
		repeats[key] = p.Histories
	}
	for _, h := range s.Histories {
		t.history(h, titleWidth, repeats)
	}
	// A reason of several lines would be hard to read in the verdict's one.
	if reason := ownReason(s); reasonBesideSummary(r, s) != "" || strings.Contains(strings.TrimSpace(reason), "\n") {
		t.reason(t.paint(magenta, statusInconclusive.mark())+" ", "  ", reason)
	}
	t.line("")
	facts := scenarioFacts(s)
	t.facts("  ", factWidth, facts)
	if titled && len(facts) > 0 {
		t.line("")
	}
}

// history writes a history's line and what was found. Repeats has the histories that show each problem.
func (t *textWriter) history(h History, titleWidth int, repeats map[problemKey][]string) {
	st := statusOf(h)
	title := pad(OneLine(h.Title()), titleWidth)
	lead := t.paint(st.style(), st.mark()) + " " + t.paint(bold, title) + "   "
	if st == statusSkipped {
		t.line(lead + t.paint(dim, "skipped: "+OneLine(h.Skipped)))
		return
	}
	t.line(lead + pad(OneLine(cmp.Or(h.Note, h.Path)), pathEnd-width(title)-5) + "  " + t.paint(dim, duration(h.Seconds)))
	if h.Reason != "" {
		t.reason("    "+t.paint(magenta, "inconclusive")+": ", "      ", h.Reason)
	}
	told := map[problemKey]bool{}
	for _, f := range h.Findings {
		t.finding(h, f, repeats[keyOf(f)], told[keyOf(f)])
		told[keyOf(f)] = true
	}
	for _, failure := range h.Failures {
		t.hanging("    "+t.paint(red, "expectation failed")+": ", "      ", failure)
	}
	t.crashPoints(h.CrashPoints)
	t.facts("    ", 0, addFact(nil, "kept", h.Kept))
}

// finding explains a problem only where it is first seen. Told says that this history has already had it.
func (t *textWriter) finding(h History, f finding.Finding, seenIn []string, told bool) {
	lead := "    " + t.paint(standingOf(f).style(), OneLine(codeLabel(f))) + ": "
	if len(seenIn) > 0 && seenIn[0] != h.Title() {
		if !told {
			t.line(lead + "same cause as in " + OneLine(seenIn[0]))
		}
		return
	}
	t.hanging(lead, "      ", f.Message)
	if told {
		return
	}
	facts := explanation(f)
	if slices.ContainsFunc(f.Files, func(d finding.FileDifference) bool { return d.What != "missing" }) {
		shown := each(f.Files[:min(len(f.Files), filesShown)], describeFile)
		shown = append(shown, when(len(f.Files) > filesShown, "and more"))
		facts = slices.Insert(facts, len(facts)-len(addFact(nil, "try", f.Advice)), fact{"differs", given(shown)})
	}
	if len(seenIn) > 1 {
		facts = addFact(facts, "also in", strings.Join(seenIn[1:], ", "))
	}
	t.facts("      ", evidenceWidth, facts)
}

func (t *textWriter) crashPoints(points []CrashPoint) {
	if len(points) == 0 {
		return
	}
	const nameHeading, retryHeading = "crash point", "retried from"
	nameWidth, retryWidth := len(nameHeading), len(retryHeading)
	for _, c := range points {
		nameWidth, retryWidth = max(nameWidth, width(OneLine(c.Name))), max(retryWidth, width(OneLine(c.Retry)))
	}
	row := func(name, retry string) string {
		return pad(OneLine(name), nameWidth) + "  " + pad(OneLine(retry), retryWidth) + "  "
	}
	t.line("    " + t.paint(dim, row(nameHeading, retryHeading)+"outcome"))
	for _, c := range points {
		t.line("    " + row(c.Name, c.Retry) + t.paint(crashStatus(c).style(), OneLine(string(c.Outcome))))
		if c.Outcome != Recovered {
			t.facts("      ", evidenceWidth, addFact(addFact(nil, "because", c.Detail), "try", c.Advice))
		}
	}
}

// recap lists the scenarios that went wrong, which a long run has scrolled out of sight.
func (t *textWriter) recap(r *Report) {
	before := t.Len()
	for _, s := range r.Scenarios {
		if st := status(s.Verdict); st != statusSafe {
			outcome := when(!sharesRunsReason(r, s), t.shorten(scenarioOutcome(s)))
			t.line(t.paint(st.style(), st.mark()) + " " + OneLine(joinGiven(": ", s.Name, outcome)))
		}
	}
	if t.Len() > before {
		t.line("")
	}
}

func width(text string) int { return utf8.RuneCountInString(text) }

func pad(text string, to int) string { return text + strings.Repeat(" ", max(to-width(text), 0)) }
