package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/stayput-project/stayput/tools/bench/workload"
)

// report is the part of stayput's JSON report that shows whether it did the work.
type report struct {
	Verdict   string
	Cluster   struct{ Origin string }
	Scenarios []struct{ Histories []historyReport }
}

type historyReport struct {
	Name, Skipped string
	Volumes       []struct{ FilesSurviving int }
}

// ran returns the histories that were not skipped.
func (r report) ran() []historyReport {
	var all []historyReport
	for _, s := range r.Scenarios {
		all = append(all, s.Histories...)
	}
	return slices.DeleteFunc(all, func(h historyReport) bool { return h.Skipped != "" })
}

func (r report) safeOn(origin string) error {
	if r.Verdict != "safe" || r.Cluster.Origin != origin {
		return fmt.Errorf("the verdict is %q on a %s cluster, and should be safe on a %s one", r.Verdict, r.Cluster.Origin, origin)
	}
	return nil
}

// covers keeps the comparison equal if stayput's default histories change.
func (r report) covers(histories []workload.History) error {
	var got, want []string
	for _, h := range r.ran() {
		got = append(got, h.Name)
	}
	for _, h := range histories {
		want = append(want, h.Name)
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		return fmt.Errorf("stayput ran the histories %v, but the peer and the floor have %v", got, want)
	}
	return nil
}

func (b *bench) stayputCommand(ctx context.Context, env []string, args ...string) *exec.Cmd {
	cmd := command(ctx, b.stayput, args...)
	cmd.Env = append(os.Environ(), env...)
	return cmd
}

// measureStayput times a check or a run, which must be safe on a cluster of that origin.
func (b *bench) measureStayput(ctx context.Context, origin string, env []string, args ...string) (sample, report, error) {
	var r report
	file := filepath.Join(b.dir, "report.json")
	if err := os.RemoveAll(file); err != nil {
		return sample{}, r, err
	}
	s, err := measure(b.stayputCommand(ctx, env, append(args, "--storage", "local-path", "--json", file)...), b.dir)
	if err != nil {
		return s, r, err
	}
	text, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err != nil {
		return s, r, fmt.Errorf("reading stayput's report: %w", err)
	}
	return s, r, r.safeOn(origin)
}

// check times the benchmark's work.
func (b *bench) check(ctx context.Context, origin string, env []string) (sample, error) {
	args := []string{"check", filepath.Join(b.templates, workload.Old), filepath.Join(b.templates, workload.New), "--rbac", "coder"}
	if len(b.histories) == 1 {
		args = append(args, "--history", b.histories[0].Name)
	}
	s, r, err := b.measureStayput(ctx, origin, env, args...)
	if err != nil {
		return s, err
	}
	return s, r.covers(b.histories)
}
