package main

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/finding"
	"github.com/stayput-project/stayput/internal/report"
	"github.com/stayput-project/stayput/internal/scenario"
)

func TestJobsHaveEveryShardOfEveryCellOnce(t *testing.T) {
	var out strings.Builder
	if err := (matrix{out: &out}).do(t.Context(), []string{"jobs"}); err != nil {
		t.Fatal(err)
	}
	var jobs []job
	if err := json.Unmarshal([]byte(strings.TrimPrefix(out.String(), "jobs=")), &jobs); err != nil {
		t.Fatal(err)
	}
	distinct := map[job]bool{}
	for _, j := range jobs {
		distinct[j] = true
	}
	want := len(nightlyImages) * len(toolchains) * len(storages) * shards
	if len(jobs) != want || len(distinct) != want || !distinct[job{"v1.35.0_helm3_longhorn-stand-in", 2}] {
		t.Errorf("got %v", jobs)
	}
}

func TestACellRunsTheScenariosThatItVaries(t *testing.T) {
	scenarios := []*scenario.Scenario{
		{File: "coder", Driver: scenario.Coder},
		{File: "chart", Driver: scenario.Helm},
		{File: "detected"},
		{File: "other-storage", Storage: scenario.Storage{Profile: scenario.LonghornStandIn}},
		{File: "same-tool", Revisions: []scenario.Revision{{Tool: "tofu"}}},
		{File: "other-tool", Revisions: []scenario.Revision{{Tool: "terraform@1.9.8"}}},
		{File: "other-provider", Revisions: []scenario.Revision{{Providers: map[string]string{"kubernetes": "3.1.0"}}}},
	}
	c := cell{"node:v1", toolchain{"tofu", "2.38.0"}, scenario.LocalPath}
	args, err := c.command(scenarios)
	want := "run --node-image node:v1 --tool tofu --storage local-path --provider kubernetes=2.38.0 coder detected same-tool"
	if got := strings.Join(args, " "); err != nil || got != want {
		t.Errorf("got %q and error %v", got, err)
	}
	if _, err := c.command(scenarios[1:2]); err == nil {
		t.Error("no error for a cell with nothing to run")
	}
}

func TestWhatIsInstalled(t *testing.T) {
	got := nodeImages("kindest/node:v1.35.0@sha256:ab", "stayput-node:v1.35.0\nstayput-node:v1.33.4\n")
	if want := []string{"stayput-node:v1.33.4", "kindest/node:v1.35.0@sha256:ab"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	machine := config.Config{Terraform: "true", Tofu: "/absent", ProviderMirror: t.TempDir()}
	if err := os.MkdirAll(filepath.Join(machine.ProviderMirror, "registry.terraform.io/hashicorp/kubernetes/3.1.0"), 0o755); err != nil {
		t.Fatal(err)
	}
	for tools, want := range map[toolchain]string{{"terraform", "3.1.0"}: "", {"terraform", "2.38.0"}: "provider 2.38.0", {"tofu", "3.1.0"}: "tofu"} {
		if got := (cell{toolchain: tools}).missing(machine); got != want {
			t.Errorf("%v lacks %q, want %q", tools, got, want)
		}
	}
}

func TestTable(t *testing.T) {
	c := cell{"node:v1.35.0", toolchain{"tofu", "3.1.0"}, scenario.LocalPath}
	passed := row{cell: c, report: &report.Report{Verdict: report.Safe, Seconds: 9, Scenarios: []report.Scenario{{
		Revisions: []report.Revision{{Versions: []report.Version{{Name: "tofu", Version: "1.11.5"}, {Name: "hashicorp/kubernetes", Version: "3.1.1"}}}},
	}}}}
	failed := row{cell: c, report: &report.Report{Verdict: report.Unsafe, Scenarios: []report.Scenario{{Name: "s", Histories: []report.History{{
		Name: "new", Verdict: report.Unsafe, Findings: []finding.Finding{{Severity: finding.Error, Message: "no a|b\nblock"}},
	}}}}}}
	absent := row{cell: c, missing: "tofu"}
	var out strings.Builder
	if err := writeTable(&out, []row{passed, failed, absent}); err == nil {
		t.Error("no error with a cell that failed")
	}
	want := `| v1.35.0 | tofu 1.11.5 | 3.1.1 | local-path | as expected | 9 s |
| v1.35.0 | tofu | 3.1.0 | local-path | unsafe: s/new: no a\|b block | 0 s |
| v1.35.0 | tofu | 3.1.0 | local-path | not run: tofu is not installed |  |
`
	if !strings.HasSuffix(out.String(), want) {
		t.Errorf("got\n%s", &out)
	}
	if writeTable(io.Discard, []row{passed, absent}) != nil || writeTable(io.Discard, []row{absent}) == nil {
		t.Error("the table must pass with one cell that went as expected, and not with none")
	}
}

func TestAnOldReportDoesNotPassForANewOne(t *testing.T) {
	m, c := matrix{program: "true", reports: t.TempDir(), out: io.Discard, log: io.Discard}, cellsOn(nightlyImages...)[0]
	if err := os.WriteFile(m.file(c.name(), ".json"), []byte(`{"version": 1, "verdict": "safe", "scenarios": []}`), 0o644); err != nil {
		t.Fatal(err)
	}
	if got := m.row(t.Context(), c, nil); got.err == nil {
		t.Errorf("got %+v", got)
	}
	if err := m.merge(t.Context()); err == nil {
		t.Error("merging no shards passed")
	}
}

func TestAMissingFeatureIsLeftOutAndNamed(t *testing.T) {
	for c, lacks := range map[cell]bool{
		{"node:v1.31.4", toolchain{"tofu", "3.1.0"}, scenario.LocalPath}: true,
		{"node:v1.32.0", toolchain{"tofu", "3.1.0"}, scenario.LocalPath}: false,
		{"node:v1.31.4", toolchain{"helm@3", ""}, scenario.LocalPath}:    false,
	} {
		args, err := c.command([]*scenario.Scenario{{File: "any"}})
		if err != nil || slices.Contains(args, "--stand-in=false") != lacks {
			t.Errorf("%s: got %q and error %v", c.name(), args, err)
		}
		var out strings.Builder
		err = writeTable(&out, []row{{cell: c, report: &report.Report{Verdict: report.Safe}}})
		if err != nil || strings.Contains(out.String(), "lacks the stand-in image") != lacks {
			t.Errorf("%s: got error %v and\n%s", c.name(), err, &out)
		}
	}
}
