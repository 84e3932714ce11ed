package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
)

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"style":               func() template.CSS { return template.CSS(pageStyle) },
		"summary":             summary,
		"runFacts":            runFacts,
		"gravestFirst":        gravestFirst,
		"scenarioFacts":       scenarioFacts,
		"reasonBesideSummary": reasonBesideSummary,
		"nearby":              nearby,
		"problems":            problemsOf,
		"standing":            standingOf,
		"codeLabel":           codeLabel,
		"explanation":         explanation,
		"status":              statusOf,
		"verdictStatus":       func(v Verdict) status { return status(v) },
		"crashStatus":         crashStatus,
		"mark":                status.mark,
		"wentWrong":           status.wentWrong,
		"outcome":             outcome,
		"timelines":           timelinesOf,
		"stepTitle":           stepTitle,
		"describeCrash":       describeCrash,
		"describePermissions": describePermissions,
		"resourceName":        resourceName,
		"scope":               scope,
		"duration":            duration,
		"count":               Count,
		"join":                strings.Join,
		"short":               short,
		"number":              func(index int) int { return index + 1 },
		"historyView":         func(s, i int, h History) historyView { return historyView{h, fmt.Sprintf("s%d-h%d", s+1, i+1)} },
	}).Parse(pageSource))
})

// historyView is a history with the id that links within the page know it by.
type historyView struct {
	History
	ID string
}

// WriteHTML writes the report as one page, which has no script and loads nothing.
func WriteHTML(w io.Writer, r *Report) error {
	var out strings.Builder
	if err := page().Execute(&out, r); err != nil {
		return fmt.Errorf("rendering the HTML report: %w", err)
	}
	_, err := io.WriteString(w, Visible(out.String()))
	return err
}

// short cuts a UID, or a volume's name, to what tells it from others at a glance.
func short(id string, length int) string {
	if runes := []rune(id); len(runes) > length+1 {
		return string(runes[:length]) + "…"
	}
	return id
}
