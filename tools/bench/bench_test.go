package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/tools/bench/workload"
)

func TestMedian(t *testing.T) {
	for want, values := range map[float64][]float64{7: {7}, 3: {4, 2}, 5: {90, 1, 5}, 2.5: {4, 1, 3, 2}} {
		if got := median(values); got != want {
			t.Errorf("median(%v) = %v, want %v", values, got, want)
		}
	}
}

func TestTable(t *testing.T) {
	table := results{
		warmRun:                         {{20, 31, 38, 90, 700}, {99, 30, 39, 80, 900}, {19, 32, 37, 250, 800}},
		peerInTurn:                      {{wall: 80}},
		peerParallel:                    {{wall: 39}},
		bareBuilds:                      {{treeCPU: 32}},
		coldRun:                         {{wall: 51}},
		clusterStart:                    {{wall: 22}},
		kindStart:                       {{wall: 25}},
		moreClaims.subject(1):           {{wall: 2}},
		moreClaims.subject(10):          {{wall: 23}},
		moreFiles.subject(1):            {{wall: 4}},
		moreFiles.subject(growthFactor): {{wall: 44, ownMemory: 200}},
	}.markdown(2)
	for _, want := range []string{
		"| stayput | 3 | 20.0 s | 31.0 s | 38.0 s | 90 MB | 800 MB |",
		"| floor | 1 | 16.0 s | 32.0 s | | | |",
		"| speed, against Terratest in turn | 4.00× | at least 4× | yes |",
		"| speed, against Terratest in parallel | 1.95× | at least 2× | no |",
		"| time, against the floor | 1.25× | at most 1.5× | yes |",
		"| stayput's own memory | 90.0 MB | under 200 MB | yes |",
		"| a cold run, beyond kind create cluster and a warm run | 6.0 s | at most 5 s | no |",
		"| time for 10 times the claims | 11.50× | at most 11× | no |",
		"| time for 10 times the files | 11.00× | at most 11× | yes |",
		"| stayput's own memory, with 10000 files of 105 KiB | 200.0 MB | under 200 MB | no |",
	} {
		if !strings.Contains(table, want+"\n") {
			t.Errorf("no line %q in\n%s", want, table)
		}
	}
}

func TestTableJudgesNothingThatWasNotMeasured(t *testing.T) {
	table := results{peerInTurn: {{wall: 80}}, moreClaims.subject(1): {{wall: 2}}}.markdown(2)
	if strings.Contains(table, "goal") || strings.Contains(table, "floor") || !strings.Contains(table, "| claims: 1 | 1 | 2.0 s |") {
		t.Errorf("want two rows and no goals, got\n%s", table)
	}
}

func TestFloorCountsEveryBuild(t *testing.T) {
	costs := map[kind][]float64{}
	if _, err := totalCPU(workload.Histories(), costs); err == nil {
		t.Error("builds that were not measured should be an error")
	}
	for _, walk := range floorWalks() {
		for _, k := range kinds(walk) {
			if costs[k] = []float64{100}; k.transition == "" {
				costs[k] = []float64{1}
			}
		}
	}
	if got, err := totalCPU(workload.Histories(), costs); err != nil || got != 2706 {
		t.Errorf("got %v, %v; want 27 builds at 100 and 6 plans at 1", got, err)
	}
}

func TestProcessFigures(t *testing.T) {
	if got := busySeconds("cpu  100 20 30 5000 700 4 6 900 0 0\ncpu0 1 1 1 1 1 1 1 1 0 0\n"); got != 1.6 {
		t.Errorf("busy seconds = %v, want 1.6", got)
	}
	got := parseProcess(8, "8 (a) b) S 7 8 8 0 -1 4194304 90 0 0 0 0 0 0 0 20 0 1 0 5 99999 500 18446744073709551615", 4000)
	if want := (process{8, 7, 2}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := descendantsMemory([]process{{7, 1, 1}, {8, 7, 2}, {9, 8, 4}, {10, 7, 8}, {11, 1, 16}}, 7); got != 14 {
		t.Errorf("descendants' memory = %v, want 14", got)
	}
}

func TestLeaving(t *testing.T) {
	got, err := leaving([]byte(`{"items": [
		{"metadata": {"name": "active"}, "status": {"phase": "Active"}},
		{"metadata": {"name": "terminating", "deletionTimestamp": "2026-01-01T00:00:00Z"}},
		{"metadata": {"name": "released"}, "spec": {"persistentVolumeReclaimPolicy": "Delete"}, "status": {"phase": "Released"}},
		{"metadata": {"name": "retained"}, "spec": {"persistentVolumeReclaimPolicy": "Retain"}, "status": {"phase": "Released"}}]}`))
	if err != nil || !slices.Equal(got, []string{"terminating", "released"}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestReportMustShowTheWork(t *testing.T) {
	var r report
	if err := json.Unmarshal([]byte(`{"verdict": "safe", "cluster": {"origin": "warm"}, "scenarios": [{"histories": [
		{"name": "running", "volumes": [{"filesSurviving": 1012}]}, {"name": "renamed", "skipped": "no names"}]}]}`), &r); err != nil {
		t.Fatal(err)
	}
	for i, err := range []error{r.safeOn("warm"), r.covers([]workload.History{{Name: "running"}}), r.holds(size{1, 1, 1000})} {
		if err != nil {
			t.Errorf("check %d: %v", i, err)
		}
	}
	unsafe := r
	unsafe.Verdict = "unsafe"
	for i, err := range []error{
		unsafe.safeOn("warm"), r.safeOn("throwaway"), r.covers([]workload.History{{Name: "running"}, {Name: "renamed"}}),
		r.holds(size{10, 1, 0}), r.holds(size{1, 10, 0}), r.holds(size{1, 1, 10000}),
	} {
		if err == nil {
			t.Errorf("check %d passed, and should not have", i)
		}
	}
}
