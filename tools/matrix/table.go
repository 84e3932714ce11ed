package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/finding"
	"github.com/stayput-project/stayput/internal/report"
)

// row is what came of a cell: a report, a part that is not installed, or an error.
type row struct {
	cell
	report  *report.Report
	missing string
	err     error
}

func (m matrix) row(ctx context.Context, c cell, args []string) row {
	failure := m.report(ctx, c.name(), args...)
	r, err := report.ReadJSON(m.file(c.name(), ".json"))
	if err != nil || (failure != nil && r.Verdict == report.Safe) {
		return row{cell: c, err: fmt.Errorf("stayput failed: %w", cmp.Or(failure, err))}
	}
	return row{cell: c, report: r}
}

// writeTable prints the rows as Markdown. It fails unless a cell ran, and all that ran went as expected.
func writeTable(w io.Writer, rows []row) error {
	var table strings.Builder
	table.WriteString("| Kubernetes | tool | provider | storage | result | time |\n| --- | --- | --- | --- | --- | --- |\n")
	var passed, failed int
	for _, r := range rows {
		var result, seconds string
		switch {
		case r.missing != "":
			result = "not run: " + r.missing + " is not installed"
		case r.err != nil:
			result, failed = r.err.Error(), failed+1
		case r.report.Verdict != report.Safe:
			result, failed = string(r.report.Verdict)+": "+firstTrouble(r.report), failed+1
		default:
			result, passed = "as expected", passed+1
		}
		if r.report != nil && r.lacksStandIn() {
			result += "; this Kubernetes lacks the stand-in image"
		}
		if r.report != nil {
			seconds = fmt.Sprintf("%.0f s", r.report.Seconds)
		}
		tool, version, _ := strings.Cut(r.tool, "@")
		table.WriteString(report.MarkdownRow(kubernetesOf(r.image), strings.TrimSpace(tool+" "+r.used(tool, version)),
			r.used("kubernetes", r.provider), string(r.storage), result, seconds) + "\n")
	}
	_, err := io.WriteString(w, table.String())
	if failed > 0 || passed == 0 {
		err = errors.Join(err, fmt.Errorf("%d of %d cells went as expected", passed, len(rows)))
	}
	return err
}

// used returns the versions of a tool or provider that the builds really had, or else the one that was asked for.
func (r row) used(name, asked string) string {
	if r.report == nil {
		return asked
	}
	var versions []string
	for _, s := range r.report.Scenarios {
		for _, revision := range s.Revisions {
			for _, v := range revision.Versions {
				if path.Base(v.Name) == name {
					versions = append(versions, v.Version)
				}
			}
		}
	}
	slices.Sort(versions)
	return cmp.Or(strings.Join(slices.Compact(versions), ", "), asked)
}

// firstTrouble prefers a finding's words: where a version lacks a feature, they are the tool's own.
func firstTrouble(r *report.Report) string {
	for _, s := range r.Scenarios {
		for _, h := range s.Histories {
			if h.Verdict != report.Unsafe {
				continue
			}
			where := s.Name + "/" + h.Title() + ": "
			for _, f := range h.Findings {
				if f.Severity == finding.Error && !f.Expected {
					return where + f.Message
				}
			}
			return where + strings.Join(h.Failures, "; ")
		}
	}
	reason := r.Reason
	for _, s := range r.Scenarios {
		if s.Reason != "" {
			reason = cmp.Or(reason, s.Name+": "+s.Reason)
		}
	}
	return reason
}
