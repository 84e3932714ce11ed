package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/finding"
	"github.com/stayput-project/stayput/internal/report"
)

const homeVolume = "../fixtures/coder/home-volume"

// result is a run's text and its one scenario.
type result struct {
	report.Scenario
	t    *testing.T
	text string
}

// check runs stayput check, and fails the test unless it exits as wanted.
func check(t *testing.T, wantExit int, args ...string) result {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.json")
	text, exit := runCLI(t, nil, slices.Concat([]string{"check", "--json", path}, args)...)
	return readResult(t, path, text, exit, wantExit)
}

func readResult(t *testing.T, path, text string, exit, wantExit int) result {
	t.Helper()
	if exit != wantExit {
		t.Fatalf("exit code %d, want %d\n%s", exit, wantExit, text)
	}
	r, err := report.ReadJSON(path)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	if r.Verdict.ExitCode() != exit {
		t.Fatalf("the verdict is %s, and the exit code %d", r.Verdict, exit)
	}
	return result{r.Scenarios[0], t, text}
}

// has checks that the history of that title has exactly these errors.
func (r result) has(title string, want ...finding.Code) {
	r.t.Helper()
	i := slices.IndexFunc(r.Histories, func(h report.History) bool { return h.Title() == title })
	if i < 0 {
		r.t.Fatalf("there is no history %q\n%s", title, r.text)
	}
	var got []finding.Code
	for _, f := range r.Histories[i].Findings {
		if f.Severity == finding.Error {
			got = append(got, f.Code)
		}
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("%s has the errors %v, want %v\n%s", title, got, want, r.text)
	}
}

func (r result) says(parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(r.text, part) {
			r.t.Errorf("the output lacks %q\n%s", part, r.text)
		}
	}
}

// edited copies a fixture's folder, with each of some texts replaced by the one after it.
func edited(t *testing.T, fixture string, pairs ...string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "révision one")
	if err := os.CopyFS(dir, os.DirFS(fixture)); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*.*"))
	for pair := range slices.Chunk(pairs, 2) {
		found := false
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			found = found || strings.Contains(string(text), pair[0])
			save(t, file, strings.ReplaceAll(string(text), pair[0], pair[1]))
		}
		if !found {
			t.Fatalf("%s lacks %q", fixture, pair[0])
		}
	}
	return dir
}

func save(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
