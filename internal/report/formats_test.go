package report

import (
	"encoding/json"
	"encoding/xml"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	rawhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/stayput-project/stayput/internal/finding"
)

var update = flag.Bool("update", false, "rewrite the expected reports in testdata")

var formats = map[string]func(io.Writer, *Report) error{
	"txt": plainText, "md": WriteMarkdown, "xml": WriteJUnit, "annotations": WriteAnnotations, "json": WriteJSON, "html": WriteHTML,
}

func TestSample(t *testing.T) {
	for _, format := range []string{"txt", "md", "xml", "annotations"} {
		got, path := written(t, formats[format], sample()), filepath.Join("testdata", "sample."+format)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
			t.Errorf("%s: error %v, (-want +got):\n%s", path, err, diff)
		}
	}
}

func TestNoFormatChangesTheReportOrFailsOnAnEmptyOne(t *testing.T) {
	for name, write := range formats {
		r := sample()
		written(t, write, r)
		if diff := cmp.Diff(sample(), r); diff != "" {
			t.Errorf("%s changed the report:\n%s", name, diff)
		}
		wantAll(t, written(t, write, &Report{Verdict: Inconclusive, Reason: "no engine"}), "no engine", "inconclusive")
	}
}

func wantInert(t *testing.T, name, out string) {
	t.Helper()
	if !utf8.ValidString(out) {
		t.Errorf("%s is not UTF-8", name)
	}
	for line := range strings.SplitSeq(out, "\n") {
		acts := func(r rune) bool { return r != '\t' && unicode.IsControl(r) || r == 0x202e }
		if strings.ContainsFunc(line, acts) || strings.Contains(line, "##[") {
			t.Errorf("%s: %q", name, line)
		}
		if strings.HasPrefix(strings.TrimSpace(line), "::") != (name == "annotations" && line != "") {
			t.Errorf("%s: %q", name, line)
		}
	}
}

func TestNoFormatDrivesATerminalOrARunner(t *testing.T) {
	for name, write := range formats {
		wantInert(t, name, written(t, write, awkwardReport()))
	}
}

func TestTextKeepsUsersText(t *testing.T) {
	wantAll(t, written(t, plainText, awkwardReport()), "<script>x()</script> a|b `c`", `\x1b[31m`, `\u202e`, `\::error::injected`)
}

func TestColourAddsOnlyColour(t *testing.T) {
	coloured := written(t, func(w io.Writer, r *Report) error { return WriteText(w, r, TextOptions{Color: true}) }, sample())
	wantAll(t, coloured, "\x1b[31m✗")
	if diff := cmp.Diff(written(t, plainText, sample()), regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, "")); diff != "" {
		t.Error(diff)
	}
}

func TestExpectedAndAcceptedFindingsSaySo(t *testing.T) {
	expected, accepted := lostHome(finding.Error, 1), lostHome(finding.Warning, 1)
	expected.Expected, accepted.Accepted = true, true
	r := &Report{Scenarios: []Scenario{{Name: "a", File: "a.yaml", Histories: []History{
		{Name: "one", Verdict: Safe, Checked: true, Findings: []finding.Finding{expected}},
		{Name: "two", Verdict: Safe, Findings: []finding.Finding{accepted}},
	}}}}
	r.Conclude()
	for _, format := range []string{"txt", "md", "xml", "html"} {
		wantAll(t, written(t, formats[format], r), "data-lost (expected)", "data-lost (accepted)")
	}
	wantAll(t, written(t, plainText, r), "✓ one", "! two", "✓ safe: 1 scenario with 2 histories went as expected; 1 expected finding; 1 accepted finding\n")
	if got := written(t, WriteAnnotations, r); !strings.HasPrefix(got, "::notice ") || strings.Count(got, "\n") != 1 {
		t.Errorf("annotations: %s", got)
	}
}

func TestEveryFormatTellsWhatWentWrong(t *testing.T) {
	r := &Report{Scenarios: []Scenario{
		{Name: "a", Histories: []History{{Name: "new", Verdict: Unsafe, Failures: []string{"forbidden did not appear"}}}},
		{Name: "b", Histories: []History{{Name: "new", Verdict: Safe}}},
		{Name: "c", Histories: []History{{Name: "new", Verdict: Inconclusive, Reason: "the node is gone"}}},
		{Name: "d", Fault: "no such provider"},
	}}
	r.Conclude()
	for _, write := range formats {
		wantAll(t, written(t, write, r), "forbidden did not appear", "nothing to check", "the node is gone", "no such provider")
	}
	wantAll(t, written(t, WriteJUnit, r), `<testsuites name="stayput" tests="5" failures="1" errors="3"`)
}

func TestDifferentCausesStayApart(t *testing.T) {
	s := sample().Scenarios[0]
	errorsIn := func() int {
		return len(slices.DeleteFunc(problemsOf(s), func(p problem) bool { return p.Severity != finding.Error }))
	}
	s.Histories[2].Findings[0].Message = "another claim was deleted"
	if got := errorsIn(); got != 1 {
		t.Errorf("one cause gives %d problems", got)
	}
	s.Histories[2].Findings[0].Cause.Attributes = []string{"name"}
	if got := errorsIn(); got != 2 {
		t.Errorf("two causes give %d problems", got)
	}
}

func TestAWarningPointsToTheErrorOfTheSameCause(t *testing.T) {
	const pointer = "data-lost (warning): same cause as in existing"
	for text, points := range map[string]bool{lostHome(finding.Error, 1).Cause.Text: true, "another cause": false} {
		warning := lostHome(finding.Warning, 1)
		warning.Cause.Text = text
		got := written(t, plainText, &Report{Scenarios: []Scenario{{Histories: []History{
			{Name: "existing", Findings: []finding.Finding{lostHome(finding.Error, 1)}}, {Name: "rollback", Findings: []finding.Finding{warning}},
		}}}})
		if strings.Contains(got, pointer) != points {
			t.Errorf("because %s:\n%s", text, got)
		}
	}
}

func TestAStandInIsCalledOne(t *testing.T) {
	if got := describeClass(Class{Name: "longhorn", Profile: "longhorn", StandIn: true}); got != "class longhorn: longhorn, a stand-in" {
		t.Error(got)
	}
}

// elements returns how often each element is in a page, and the page's text.
func elements(t *testing.T, page string) (map[string]int, string) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for n := range root.Descendants() {
		if n.Type == html.ElementNode {
			counts[n.Data]++
		}
	}
	return counts, textOf(root)
}

func textOf(root *html.Node) string {
	var text strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
	}
	return text.String()
}

// tame returns the same report with a plain word for the awkward text.
func tame(t *testing.T, r *Report) *Report {
	t.Helper()
	text, _ := json.Marshal(r)
	quoted, _ := json.Marshal(awkward)
	var tamed Report
	if err := json.Unmarshal([]byte(strings.ReplaceAll(string(text), string(quoted), `"word"`)), &tamed); err != nil {
		t.Fatal(err)
	}
	return &tamed
}

func rendered(t *testing.T, markdown string) string {
	t.Helper()
	var page strings.Builder
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(rawhtml.WithUnsafe()))
	if err := renderer.Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestUsersTextAddsNoElement(t *testing.T) {
	r := awkwardReport()
	r.Scenarios, r.Scenarios[0].Histories = r.Scenarios[:1], r.Scenarios[0].Histories[:2]
	for name, page := range map[string]func(*Report) string{
		"HTML":     func(r *Report) string { return written(t, WriteHTML, r) },
		"Markdown": func(r *Report) string { return rendered(t, written(t, WriteMarkdown, r)) },
	} {
		got, text := elements(t, page(r))
		want, _ := elements(t, page(tame(t, r)))
		if diff := cmp.Diff(want, got); diff != "" || got["details"] == 0 {
			t.Errorf("%s (-plain +awkward):\n%s", name, diff)
		}
		wantAll(t, text, "<script>x()</script> a|b `c` *d* _e_ [f](g) ]]> &amp; \" \\x1b[31m")
	}
}

func TestInlineMarkdownReadsAsItsText(t *testing.T) {
	for _, text := range []string{"- a", "+ a", "1. a", "12) a", "---", "> a", "# a", "a_b_c __d__", "~~a~~", "![a](b)", `a\|b\`, "https://a.example/b", "www.a.example", "a@b.example"} {
		counts, got := elements(t, rendered(t, inline(text)))
		if strings.TrimSpace(got) != text || len(counts) != len([]string{"html", "head", "body", "p"}) {
			t.Errorf("%q reads %q, with %v", text, got, counts)
		}
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	for _, copies := range []int{30, 300} {
		r := sample()
		r.Scenarios = slices.Repeat(r.Scenarios, copies)
		got := written(t, WriteMarkdown, r)
		if len(got) > 65536 || !strings.HasPrefix(got, "## ❌ stayput: unsafe") || !strings.Contains(got, "Shortened") {
			t.Errorf("%d scenarios: %d bytes, beginning %.50q", copies, len(got), got)
		}
	}
}

func TestJUnitKeepsUsersText(t *testing.T) {
	var all junitSuites
	if err := xml.Unmarshal([]byte(written(t, WriteJUnit, awkwardReport())), &all); err != nil {
		t.Fatal(err)
	}
	wantAll(t, all.Suites[0].Name, "<script>", "]]>")
	wantAll(t, all.Suites[0].Cases[1].Failure.Text, "]]> &amp;", `\x00`)
}

func TestAnnotationsEscape(t *testing.T) {
	got := annotation{level: "error", file: "a,b:c%.tf", line: 3, title: "t::u", message: "100%\r\nnext"}.command()
	if want := "::error file=a%2Cb%3Ac%25.tf,line=3,title=stayput%3A t%3A%3Au::100%25%0Anext\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTimelineMarksTheMomentOfLoss(t *testing.T) {
	h := sample().Scenarios[0].Histories[1]
	h.Steps = append(h.Steps, Step{Action: "exec"}, Step{Action: "start", Neighbour: true})
	timelines := timelinesOf(h)
	got := each(timelines[0].Lanes[0].Cells, func(c laneCell) string { return joinGiven(" ", c.Change, string(c.Harm)) })
	if want := []string{"", "", "replaced data-lost", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if len(timelines) != 2 || timelines[1].Moments[0].Number != 5 {
		t.Errorf("the neighbour's timeline: %+v", timelines[1:])
	}
}
