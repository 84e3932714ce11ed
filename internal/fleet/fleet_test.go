package fleet

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/stayput-project/stayput/internal/report"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/testfiles"
)

func step1(t testing.TB) scenario.Revision { return revision(t, claim("NEW.home", "")+forget+gated) }

func TestWhenTheMigrationCanGo(t *testing.T) {
	before, done := stateOf(held("OLD.home")), stateOf(held("NEW.home"))
	for _, c := range []struct {
		name              string
		states            []string
		verdict           report.Verdict
		removed, imported bool
		says              string
	}{
		{"a straggler", []string{done, before}, report.Safe, false, false, "must stay while a straggler exists"},
		{"all migrated", []string{done, done, `{"version": 4, "resources": []}`}, report.Safe, true, true, "can go, with its lookup"},
		{"one unreadable", []string{done, "{"}, report.Inconclusive, false, false, "must stay for now"},
		{"one has lost track of its claim", []string{done, stateOf()}, report.Safe, true, false, "must stay for now"},
		{"destroyed outweighs unreadable", []string{"", stateOf(held("OLD.other"))}, report.Unsafe, false, false, "would be destroyed"},
	} {
		r := survey(t, step1(t), c.states...)
		if text := written(t, r); r.Verdict != c.verdict || r.Blocks[0].CanGo != c.removed || r.Blocks[1].CanGo != c.imported || !strings.Contains(text, c.says) {
			t.Errorf("%s:\n%s", c.name, text)
		}
	}
}

func TestUnreadableStates(t *testing.T) {
	good := stateOf(held("NEW.home"))
	for content, want := range map[string]string{
		"":                                "empty",
		" \n":                             "empty",
		good[:len(good)/2]:                "cut short",
		"error: " + secret + "\n" + good:  "line 1 is not valid JSON",
		good + good:                       "not valid JSON",
		"\x1f\x8b\x08\xff":                "not UTF-8",
		`["` + secret + `"]`:              "not a Terraform state",
		`null`:                            "not a Terraform state",
		`{"name": "package"}`:             "not a Terraform state",
		`{"version": 4}`:                  "not a Terraform state",
		`{"version": 5, "resources": []}`: "not a Terraform state",
		`{"version": 4, "resources": "` + secret + `"}`: "not a Terraform state",
		`{"version": 4, "resources": [{"type": "a"}]}`:  "malformed",
		`{"version": 3, "modules": []}`:                 "format 3",
		`{"version": 3, "backend": {}}`:                 "backend",
		`{"format_version": "1.0", "values": {}}`:       "terraform show",
		`{"encrypted_data": "x"}`:                       "encrypted",
		strings.Repeat("[", 100_000):                    "not valid JSON",
	} {
		r := survey(t, step1(t), content)
		w, text := r.Workspaces[0], written(t, r)
		if w.Group != unknown || !strings.Contains(w.Unreadable, want) || !strings.Contains(text, "00.tfstate: ") || strings.Contains(text, secret) {
			t.Errorf("%.40q should be named, and unreadable as %q:\n%s", content, want, text)
		}
	}
}

func TestEncodings(t *testing.T) {
	plain := stateOf(held("OLD.home"))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(plain, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	if r := survey(t, step1(t), "\xef\xbb\xbf"+plain, wide); r.Groups[migrates] != 2 {
		t.Error(written(t, r))
	}
}

func TestNamesStayHarmless(t *testing.T) {
	sensitive := `"sensitive_attributes": [[{"type": "get_attr", "value": "metadata"}, {"type": "index", "value": {"value": 0, "type": "number"}}, {"type": "get_attr", "value": "name"}]]`
	hidden := object("OLD.home", strings.ReplaceAll(claimAttributes, "home-7c1e", secret), sensitive)
	text := written(t, survey(t, revision(t, ""), strings.Replace(stateOf(hidden), `"work"`, `"a\u001b[2J"`, 1)))
	if strings.Contains(text, secret) || strings.Contains(text, "\x1b") || !strings.Contains(text, `a\x1b[2J`) {
		t.Error(text)
	}
}

func TestVariablesAndOverrides(t *testing.T) {
	rev := revision(t, claim("NEW.home", ""))
	group := func() string { return string(survey(t, rev, stateOf(held("NEW.home"))).Workspaces[0].Group) }
	testfiles.Add(t, rev.Path, map[string]string{"a.auto.tfvars": `namespace = "other"`, "more.json": `{"namespace": "dev"}`})
	got := []string{group()}
	rev.VarFiles = []string{filepath.Join(rev.Path, "more.json")}
	got = append(got, group())
	rev.Vars = map[string]string{"namespace": "third"}
	got = append(got, group())
	testfiles.Add(t, rev.Path, map[string]string{"override.tf.json": expand(`{"resource": {"NEW": {"home": {"lifecycle": {"ignore_changes": ["metadata"]}}}}}`)})
	got = append(got, group())
	if want := fmt.Sprint([]string{string(destroyed), string(migrated), string(destroyed), string(migrated)}); fmt.Sprint(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReferencesInJSONStrings(t *testing.T) {
	for override, want := range map[string]string{
		`{"resource": {"NEW": {"home": {"lifecycle": {"replace_triggered_by": ["terraform_data.v"]}}}}}`: "replace_triggered_by",
		`{"data": {"NEW": {"found": {"depends_on": ["terraform_data.v"]}}}}`:                             "is read only after",
	} {
		rev := revision(t, claim("NEW.home", "")+forget+gated+`resource "terraform_data" "v" {}`)
		testfiles.Add(t, rev.Path, map[string]string{"override.tf.json": expand(override)})
		if r := survey(t, rev, stateOf(held("OLD.home"))); r.Groups[unknown] != 1 || !strings.Contains(written(t, r), want) {
			t.Errorf("want %q:\n%s", want, written(t, r))
		}
	}
}

func TestFolders(t *testing.T) {
	dir, done := t.TempDir(), stateOf(held("NEW.home"))
	testfiles.Add(t, dir, map[string]string{"a.tfstate": done, "a.tfstate.backup": "", "deep/b": done, "README.md": "", ".terraform/terraform.tfstate": ""})
	for name, target := range map[string]string{"loop": ".", "twin.json": "a.tfstate", "dangling": "nowhere"} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	r, err := Survey(t.Context(), step1(t), []string{dir, filepath.Join(dir, "a.tfstate")})
	if err != nil {
		t.Fatal(err)
	}
	if len(r.Workspaces) != 3 || r.Groups[migrated] != 2 || r.Groups[unknown] != 1 || len(r.Skipped) != 3 {
		t.Error(written(t, r))
	}
}

func TestBadInput(t *testing.T) {
	states := t.TempDir()
	testfiles.Add(t, states, map[string]string{"a": stateOf()})
	misspelt := step1(t)
	misspelt.Vars = map[string]string{"namespase": "x"}
	for want, c := range map[string]struct {
		rev   scenario.Revision
		paths []string
	}{
		"no state file":           {step1(t), nil},
		"no such file":            {step1(t), list(filepath.Join(states, "b"))},
		"holds no state":          {step1(t), list(t.TempDir())},
		"with Terraform files":    {scenario.Revision{Path: states}, list(states)},
		"main.tf:6":               {revision(t, "resource {{"), list(states)},
		"declares no variable":    {misspelt, list(states)},
		"removed, but still":      {revision(t, claim("OLD.home", "")+forget), list(states)},
		"imported, but not":       {revision(t, gated), list(states)},
		"lacks to":                {revision(t, "moved { from = a.b }"), list(states)},
		"calls itself":            {revision(t, `module "a" { source = "./" }`), list(states)},
		"./missing is not a fold": {revision(t, `module "a" { source = "./missing" }`), list(states)},
	} {
		if _, err := Survey(t.Context(), c.rev, c.paths); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// BenchmarkSurvey shows that memory follows the number of lines in the report, and not the size of the states.
func BenchmarkSurvey(b *testing.B) {
	padding := object("kubernetes_deployment.app", `{"script": "`+strings.Repeat("x", 20<<10)+`"}`)
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			rev, dir, size := step1(b), b.TempDir(), 0
			for i := range n {
				content := strings.ReplaceAll(stateOf(padding, held([]string{"OLD.home", "NEW.home"}[i%2])), "7c1e", fmt.Sprint(i))
				testfiles.Add(b, dir, map[string]string{fmt.Sprint(i): content})
				size += len(content)
			}
			runtime.GC()
			peak := watchHeap()
			for b.Loop() {
				if r, err := Survey(b.Context(), rev, list(dir)); err != nil || r.Groups[migrates] != n/2 || r.Groups[migrated] != n/2 {
					b.Fatal(r.Groups, err)
				}
			}
			heap := float64(peak())
			b.ReportMetric(heap/(1<<20), "peak-heap-MiB")
			b.ReportMetric(heap/float64(size), "heap/input")
		})
	}
}

// watchHeap samples the heap until the function that it returns is called, which gives the peak.
func watchHeap() func() uint64 {
	stop, result := make(chan struct{}), make(chan uint64)
	go func() {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		var peak uint64
		for tick := time.Tick(time.Millisecond); ; {
			select {
			case <-tick:
				metrics.Read(sample)
				peak = max(peak, sample[0].Value.Uint64())
			case <-stop:
				result <- peak
				return
			}
		}
	}()
	return func() uint64 {
		close(stop)
		return <-result
	}
}

func TestVariableFilesAreReadAsACheckReadsThem(t *testing.T) {
	rev := revision(t, claim("NEW.home", ""))
	testfiles.Add(t, rev.Path, map[string]string{"folder.auto.tfvars/x": "", "values": `{"namespace": "other"}`})
	rev.VarFiles = list(filepath.Join(rev.Path, "values"))
	if r := survey(t, rev, stateOf(held("NEW.home"))); r.Groups[destroyed] != 1 {
		t.Error(written(t, r))
	}
}
