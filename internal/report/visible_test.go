package report

import (
	"encoding/xml"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/stayput-project/stayput/internal/finding"
)

const (
	tagName  = "<script>"
	pipeName = "a|b"
	rawLog   = "\x1b[2Jred\a\rover\b\u009b</pre>\n::error::x"
	shownLog = `\x1b[2Jred\x07\x0dover\x08\x9b</pre>` + "\n" + `\::error::x`
)

// oddlyNamed has each text in few places, so that a test can say just what each must read.
func oddlyNamed() *Report {
	return concluded("", Scenario{Name: tagName, File: "a.yaml", Source: "javascript:x()", Histories: []History{{
		Name: pipeName, Verdict: Unsafe, Path: tagName,
		Findings: []finding.Finding{{Code: finding.BuildFailed, Severity: finding.Error, Message: rawLog}},
		Steps:    []Step{{Action: "start", Revision: tagName, Outcome: Failed, Log: rawLog}},
	}}})
}

// wantElement checks that some element of that name reads just so, and that the page has no script.
func wantElement(t *testing.T, page, name, want string) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && n.Data == "script" {
			t.Errorf("there is a script in:\n%s", page)
		}
		if n.Type == html.ElementNode && n.Data == name {
			got = append(got, strings.TrimSpace(textOf(n)))
		}
	}
	if !slices.Contains(got, want) {
		t.Errorf("no <%s> reads %q: %q", name, want, got)
	}
}

func TestOddTextOnATerminal(t *testing.T) {
	wantAll(t, written(t, plainText, oddlyNamed()),
		"<script>  a.yaml\n", "✗ a|b   <script>  ", "build-failed: "+strings.ReplaceAll(shownLog, "\n", "\n      ")+"\n")
}

func TestOddTextInProgress(t *testing.T) {
	for name, height := range map[string]func() int{"plain": nil, "redrawn": func() int { return defaultHeight }} {
		var out strings.Builder
		p := NewProgress(&out)
		p.height = height
		p.Event(Event{Scenario: tagName, History: pipeName, Text: rawLog})
		p.Event(Event{Scenario: tagName, Text: rawLog})
		p.Close()
		line := strings.ReplaceAll(shownLog, "\n", " ") + "\n"
		wantAll(t, out.String(), "<script>/a|b: "+line, "<script>: "+line)
		if strings.ContainsAny(out.String(), "\a\b\u009b") || strings.Contains(out.String(), "\x1b[2J") {
			t.Errorf("%s: %q", name, &out)
		}
	}
}

func TestOddTextInJSON(t *testing.T) {
	r, err := readBack(t, written(t, WriteJSON, oddlyNamed()))
	if err != nil {
		t.Fatal(err)
	}
	if s := r.Scenarios[0]; s.Name != tagName || s.Histories[0].Name != pipeName || s.Histories[0].Steps[0].Log != rawLog {
		t.Errorf("got %+v", s)
	}
}

func TestOddTextInMarkdown(t *testing.T) {
	page := rendered(t, written(t, WriteMarkdown, oddlyNamed()))
	wantElement(t, page, "h3", "❌ <script>")
	wantElement(t, page, "tr", "a|b\n❌ unsafe\nbuild-failed\n<script>\n0.0s")
	wantElement(t, page, "summary", "Steps of a|b")
	wantElement(t, page, "pre", shownLog)
}

func TestOddTextInHTML(t *testing.T) {
	page := written(t, WriteHTML, oddlyNamed())
	wantElement(t, page, "h2", tagName)
	wantElement(t, page, "b", pipeName)
	wantElement(t, page, "pre", shownLog)
	if strings.Contains(page, `href="javascript`) {
		t.Error("a scenario's source became a link to a script")
	}
}

func TestOddTextInJUnit(t *testing.T) {
	var all junitSuites
	if err := xml.Unmarshal([]byte(written(t, WriteJUnit, oddlyNamed())), &all); err != nil {
		t.Fatal(err)
	}
	c := all.Suites[0].Cases[0]
	if all.Suites[0].Name != tagName || c.Class != tagName || c.Name != pipeName {
		t.Errorf("got %+v", all)
	}
	wantAll(t, c.Failure.Text, strings.Split(shownLog, "\n")...)
}

func TestOddTextInAnnotations(t *testing.T) {
	want := "::error file=a.yaml,title=stayput%3A build-failed::<script>: " + strings.ReplaceAll(shownLog, "\n", "%0A") + "%0Aseen in: a|b\n"
	if got := written(t, WriteAnnotations, oddlyNamed()); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOddTextInEvidence(t *testing.T) {
	dir := t.TempDir()
	if err := WriteEvidence(dir, oddlyNamed()); err != nil {
		t.Fatal(err)
	}
	files := filesUnder(t, dir)
	want := []string{"script--a-b/01-start-script.log", "script--a-b/findings.txt"}
	if got := slices.Sorted(maps.Keys(files)); !slices.Equal(got, want) || files[want[0]] != shownLog+"\n" {
		t.Errorf("got %q", files)
	}
}
