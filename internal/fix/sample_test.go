package fix

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/finding"
	"github.com/stayput-project/stayput/internal/report"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/testfiles"
)

// expand writes out the short names that keep the cases on one line.
var expand = strings.NewReplacer("OLD", "kubernetes_persistent_volume_claim", "NEW", "kubernetes_persistent_volume_claim_v1", "; ", "\n", "{;", "{\n", ";}", "\n}").Replace

const workspace = "data \"coder_workspace\" \"me\" {}\n"

// resource declares a Kubernetes object, at a label such as NEW.home.
func resource(label, name string, extra ...string) string {
	kind, local, _ := strings.Cut(label, ".")
	return fmt.Sprintf("resource %q %q {\n  metadata {\n    name = %s\n  }\n%s}\n", kind, local, name, strings.Join(append(extra, ""), "\n"))
}

type files map[string]string

// enter writes the files into a new folder, and makes that the current one.
func enter(t *testing.T, all files) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range all {
		testfiles.Write(t, name, expand(content))
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func verdict(v report.Verdict, plan ...report.Change) *report.Report {
	h := report.History{Name: "existing", Verdict: v, Steps: []report.Step{{Revision: "new", Plan: plan}}}
	if v == report.Unsafe {
		h.Findings = []finding.Finding{{Code: finding.DataLost, Severity: finding.Error, Message: "gone"}}
	}
	return &report.Report{Verdict: v, Scenarios: []report.Scenario{{Revisions: []report.Revision{{Name: "old"}, {Name: "new"}}, Histories: []report.History{h}}}}
}

func replaced(at string, forcedBy ...string) report.Change {
	return report.Change{Address: expand(at), Actions: []string{"replace"}, ForcedBy: forcedBy}
}

// scripted has a stand-in for the check, which gives these reports in turn and then says safe. The real check proves fixes in e2e.
func scripted(t *testing.T, reports ...*report.Report) Options {
	return Options{
		Old: scenario.Revision{Path: "old"}, New: scenario.Revision{Path: "new"}, Dir: t.TempDir(), Quick: true,
		Check: func(context.Context, scenario.Revision, bool) (*report.Report, error) {
			if len(reports) == 0 {
				return verdict(report.Safe), nil
			}
			next := reports[0]
			reports = reports[1:]
			return next, nil
		},
	}
}

func run(t *testing.T, opts Options, want Outcome) *Result {
	t.Helper()
	result, err := Run(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	if result.Outcome != want || (result.Diff != "") != (want == Fixed) {
		t.Fatalf("got %s (%s), want %s, with the diff:\n%s", result.Outcome, result.Reason, want, result.Diff)
	}
	return result
}
