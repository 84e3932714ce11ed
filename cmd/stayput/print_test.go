package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/stayput-project/stayput"
)

const (
	rawText   = "a\x1b[2J ##[group]\n  ::error::b\r\n\tc"
	shownText = `a\x1b[2J ##\[group]` + "\n  " + `\::error::b` + "\n\tc"
)

// printed runs a command that does only this work.
func printed(t *testing.T, work func(*cobra.Command) error) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	root := rootCommand()
	root.RunE = func(cmd *cobra.Command, _ []string) error { return work(cmd) }
	root.SetOut(&out)
	root.SetErr(&errs)
	execute(t.Context(), root, []string{})
	return out.String(), errs.String()
}

func TestAnErrorStaysTextAndKeepsItsLines(t *testing.T) {
	err := errors.New(rawText)
	for name, c := range map[string]struct {
		work func(*cobra.Command) error
		lead string
	}{
		"by itself":       {func(*cobra.Command) error { return err }, "stayput: "},
		"after a verdict": {func(cmd *cobra.Command) error { return exit(cmd, stayput.Unsafe.ExitCode(), err) }, "stayput: "},
		"from clean-up": {func(cmd *cobra.Command) error {
			return (&outputs{}).produce(cmd, func(func(stayput.Event)) (*stayput.Report, error) { return &stayput.Report{}, err })
		}, "stayput: cleaning up: "},
	} {
		if _, got := printed(t, c.work); got != c.lead+shownText+"\n" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestPathsStayText(t *testing.T) {
	sandbox(t)
	const folder, shown = "a\x1b[2J##[b", `a\x1b[2J##\[b`
	save(t, folder+"/main.tf", `resource "terraform_data" "a" {}`)
	save(t, folder+"/config.yaml", "[")
	wantShown := func(line string) {
		t.Helper()
		if _, stdout, stderr := invoke(t, line); !strings.Contains(stdout+stderr, shown) || strings.Contains(stdout+stderr, "\x1b") {
			t.Errorf("%q: got %q and %q", line, stdout, stderr)
		}
	}
	wantShown("init " + folder)
	wantShown("merge " + folder + "/absent.json")
	t.Setenv("STAYPUT_CONFIG", folder+"/config.yaml")
	wantShown("doctor")
}

func TestADiffIsPrintedExactly(t *testing.T) {
	const diff = "--- a/main.tf\n+++ b/main.tf\n@@ -1,2 +1,3 @@\n ::a\r\n # \x1b[2J ##[b \xff\n+\tc\n"
	result := &stayput.FixResult{Outcome: stayput.Fixed, Report: &stayput.Report{Verdict: stayput.Safe}, Diff: diff}
	stdout, stderr := printed(t, func(cmd *cobra.Command) error { return (&outputs{}).writeFix(cmd, result, nil) })
	if stdout != diff || !strings.Contains(stderr, "fixed: ") {
		t.Errorf("got %q and %q", stdout, stderr)
	}
}
