package report

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// WriteAnnotations writes GitHub's workflow commands: one for each problem, on the file and line of its cause,
// and one for each failed expectation and each reason to be inconclusive. Expected findings get none.
func WriteAnnotations(w io.Writer, r *Report) error {
	var all []annotation
	for _, s := range r.Scenarios {
		file, lead := nearby(s.File), when(fromFile(s), s.Name+": ")
		for _, p := range problemsOf(s) {
			if standingOf(p.Finding) != standingExpected {
				all = append(all, problemAnnotation(p, file, lead))
			}
		}
		for _, h := range s.Histories {
			for _, failure := range h.Failures {
				all = append(all, annotation{level: "error", file: file, title: "expectation failed", message: lead + h.Title() + ": " + failure})
			}
		}
		if s.Verdict == Inconclusive && !sharesRunsReason(r, s) {
			all = append(all, annotation{level: "error", file: file, title: string(Inconclusive), message: lead + s.Reason})
		}
	}
	if r.Reason != "" {
		all = append(all, annotation{level: "error", title: string(Inconclusive), message: r.Reason})
	}
	_, err := io.WriteString(w, strings.Join(each(all, annotation.command), ""))
	return err
}

type annotation struct {
	level, file, title, message string
	line                        int
}

func problemAnnotation(p problem, file, lead string) annotation {
	levels := map[standing]string{standingWarning: "warning", standingAccepted: "notice"}
	a := annotation{level: cmp.Or(levels[standingOf(p.Finding)], "error"), file: file, title: codeLabel(p.Finding), message: lead + p.Message}
	if p.Cause != nil && p.Cause.File != "" {
		a.file, a.line = nearby(p.Cause.File), p.Cause.Line
	}
	for _, f := range addFact(explanation(p.Finding), "seen in", strings.Join(p.Histories, ", ")) {
		a.message += "\n" + f.Label + ": " + strings.Join(f.Lines, "\n")
	}
	return a
}

var (
	escapeData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func (a annotation) command() string {
	properties := joinGiven(",",
		when(a.file != "", "file="+escapeProperty.Replace(Visible(a.file))),
		when(a.line > 0, "line="+strconv.Itoa(a.line)),
		"title="+escapeProperty.Replace("stayput: "+OneLine(a.title)))
	return fmt.Sprintf("::%s %s::%s\n", a.level, properties, escapeData.Replace(Visible(a.message)))
}
