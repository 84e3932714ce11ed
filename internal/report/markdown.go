package report

import (
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"
)

const (
	// markdownBudget keeps a report within the 65,536 characters of a GitHub comment.
	markdownBudget = 60_000
	logLinesShown  = 30
)

// WriteMarkdown writes the report for a pull request: the verdict, the histories, the causes, and details folded away.
// Where it would not fit in a comment, details go first, and then the end.
func WriteMarkdown(w io.Writer, r *Report) error {
	m := markdown(r, true)
	if m.size > markdownBudget {
		m = markdown(r, false)
		for m.size > markdownBudget {
			m.size -= len(m.blocks[len(m.blocks)-1])
			m.blocks = m.blocks[:len(m.blocks)-1]
		}
		m.add("_Shortened to fit. The HTML and JSON reports have the rest._")
	}
	_, err := io.WriteString(w, strings.TrimSuffix(strings.Join(m.blocks, ""), "\n"))
	return err
}

// markdownWriter collects blocks that each stand alone, so that the report can end after any.
type markdownWriter struct {
	blocks []string
	size   int
}

func (m *markdownWriter) add(block string) {
	if block != "" {
		m.blocks = append(m.blocks, block+"\n\n")
		m.size += len(block) + 2
	}
}

func markdown(r *Report, details bool) *markdownWriter {
	m := &markdownWriter{}
	m.add(fmt.Sprintf("## %s stayput: %s", emoji(status(r.Verdict)), inline(string(r.Verdict))))
	m.add(inline(summary(r)))
	scenarios := r.Scenarios
	if len(scenarios) > 1 {
		scenarios = gravestFirst(scenarios)
		m.add(table([]string{"scenario", "verdict", "where or why", "time"}, scenarios, func(s Scenario) []string {
			return []string{s.Name, labelled(status(s.Verdict)), scenarioOutcome(s), duration(s.Seconds)}
		}))
	}
	for _, s := range scenarios {
		if len(scenarios) > 1 || fromFile(s) {
			m.add("### " + emoji(status(s.Verdict)) + " " + inline(s.Name))
		}
		m.scenario(s, reasonBesideSummary(r, s), details)
	}
	m.add(bullets(runFacts(r)))
	return m
}

func (m *markdownWriter) scenario(s Scenario, reason string, details bool) {
	m.add(inline(s.Description))
	m.add(when(reason != "", "**Inconclusive:** "+inline(reason)))
	m.add(table([]string{"history", "verdict", "outcome", "builds", "time"}, s.Histories, func(h History) []string {
		return []string{h.Title(), labelled(statusOf(h)), outcome(h), h.Path, duration(h.Seconds)}
	}))
	for _, p := range problemsOf(s) {
		m.add(fmt.Sprintf("**%s:** %s", inline(codeLabel(p.Finding)), inline(p.Message)))
		m.add(bullets(addFact(explanation(p.Finding), "seen in", strings.Join(p.Histories, ", "))))
	}
	for _, h := range s.Histories {
		for _, failure := range h.Failures {
			m.add(fmt.Sprintf("**Expectation failed** in %s: %s", inline(h.Title()), inline(failure)))
		}
		m.add(table([]string{"crash point", "retried from", "outcome", "detail"}, h.CrashPoints, func(c CrashPoint) []string {
			return []string{c.Name, c.Retry, emoji(crashStatus(c)) + " " + string(c.Outcome), describeCrash(c)}
		}))
	}
	shown := caveats(s)
	m.add(when(len(shown) > 0, "**What this verdict rests on**\n\n"+bullets(shown)))
	if !details {
		return
	}
	for _, h := range s.Histories {
		if st := statusOf(h); st != statusSafe && st != statusSkipped {
			m.add(folded("Steps of "+h.Title(), historyDetails(h)))
		}
	}
	rest := slices.DeleteFunc(scenarioFacts(s), func(f fact) bool {
		return slices.ContainsFunc(shown, func(other fact) bool { return other.Label == f.Label })
	})
	m.add(folded("Revisions, versions and time", bullets(rest)))
}

func historyDetails(h History) string {
	blocks := []string{table([]string{"step", "outcome", "time"}, h.Steps, func(s Step) []string {
		return []string{stepTitle(s), string(s.Outcome), duration(s.Seconds)}
	})}
	for _, s := range h.Steps {
		changes := slices.DeleteFunc(slices.Clone(s.Plan), func(c Change) bool { return slices.Equal(c.Actions, []string{"no-op"}) })
		blocks = append(blocks, fenced("Plan of "+stepTitle(s), each(changes, describeChange)...), fenced("Error of "+stepTitle(s), s.Error))
		if lines := strings.Split(strings.TrimSpace(s.Log), "\n"); s.Outcome != Succeeded {
			blocks = append(blocks, fenced("End of the log", lines[max(len(lines)-logLinesShown, 0):]...))
		}
	}
	for _, f := range h.Findings {
		blocks = append(blocks, fenced("Files of "+joinGiven(" on ", string(f.Code), f.Claim), each(f.Files, describeFile)...))
	}
	return joinGiven("\n\n", append(blocks, fenced("Events", h.Events...), fenced("Kept", h.Kept))...)
}

func emoji(s status) string {
	switch s {
	case statusSafe:
		return "✅"
	case statusUnsafe:
		return "❌"
	case statusWarning:
		return "⚠️"
	case statusSkipped:
		return "➖"
	}
	return "❔"
}

func labelled(s status) string { return emoji(s) + " " + string(s) }

var (
	markup = strings.NewReplacer(`&`, "&amp;", `<`, "&lt;", `>`, "&gt;", `\`, `\\`, "`", "\\`", `*`, `\*`, `_`, `\_`,
		`[`, `\[`, `]`, `\]`, `|`, `\|`, `~`, `\~`, `#`, `\#`, `$`, `\$`, `@`, `\@`, `://`, `\://`, `www.`, `www\.`)
	innerUnderscore = regexp.MustCompile(`([A-Za-z0-9])\\_([A-Za-z0-9])`)
	listMarker      = regexp.MustCompile(`^(\d*)([-+=.)])([ -]|$)`)
	backticks       = regexp.MustCompile("`+")
)

// inline makes any text one line of Markdown that reads as that text.
func inline(text string) string {
	const maxBytes = 4000
	if len(text) > maxBytes {
		text = strings.ToValidUTF8(text[:maxBytes], "") + "…"
	}
	// An underscore inside a word means nothing, and addresses are full of them.
	text = innerUnderscore.ReplaceAllString(markup.Replace(OneLine(text)), "${1}_$2")
	return listMarker.ReplaceAllString(text, `$1\$2$3`)
}

// fenced shows lines as they are, in a fence longer than any that they hold.
func fenced(title string, lines ...string) string {
	text := strings.TrimSpace(Visible(strings.Join(lines, "\n")))
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	return when(text != "", fmt.Sprintf("%s:\n\n%stext\n%s\n%s", inline(title), fence, text, fence))
}

func folded(title, body string) string {
	return when(body != "", fmt.Sprintf("<details><summary>%s</summary>\n\n%s\n\n</details>", html.EscapeString(OneLine(title)), body))
}

func bullets(facts []fact) string {
	return strings.Join(each(facts, func(f fact) string {
		separator := " "
		if len(f.Lines) > 1 {
			separator = "\n  - "
		}
		return "- **" + inline(f.Label) + ":**" + separator + strings.Join(each(f.Lines, inline), separator)
	}), "\n")
}

// MarkdownRow returns a table's row, in which any text stays text.
func MarkdownRow(cells ...string) string {
	return "| " + strings.Join(each(cells, inline), " | ") + " |"
}

func table[T any](headings []string, items []T, cells func(T) []string) string {
	rows := each(items, func(item T) string { return MarkdownRow(cells(item)...) })
	return when(len(rows) > 0, MarkdownRow(headings...)+"\n"+strings.Repeat("| --- ", len(headings))+"|\n"+strings.Join(rows, "\n"))
}
