package scenario

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/stayput-project/stayput/internal/finding"
	"github.com/stayput-project/stayput/internal/testfiles"
)

// twoRevisions is four lines that every scenario may begin with.
const twoRevisions = `version: 1
revisions:
  - {name: old, path: old}
  - {name: new, path: new}
`

// scenarioFolder makes a folder with what the tests' scenarios refer to, and moves into it.
func scenarioFolder(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "mes données")
	for _, name := range []string{"old/main.tf", "new/main.tf", "values.yaml", "role.yaml"} {
		testfiles.Write(t, filepath.Join(dir, name), "")
	}
	t.Chdir(dir)
	return dir
}

func mustLoad(t *testing.T, text string) *Scenario {
	t.Helper()
	testfiles.Write(t, "scenario.yaml", text)
	s, err := Load("scenario.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

const richScenario = `version: 1
driver: coder
timeout: 1m30s
standIn: no
description:
x-base: &base
  path: old
  varFiles: [values.yaml]
  vars: {size: 1.10, on: yes, none: null, empty: , zones: [a, 0x10, 1.50], tags: {b: "<${{ namespace }}>", a: True}}
revisions:
  - {name: old, <<: *base}
  - <<: [{path: "HEAD~1:./new"}, *base]
    name: 2
    vars: {}
identity: {rbac: role.yaml, serviceAccount: coder/coder}
setup: [old]
services: [{name: db, image: db, port: 5432, env: {DEBUG: 0}}]
histories:
  - new
  - name: existing
    expect:
      findings: [data-lost]
      destroyed: 0
      plan: {a.b: forget, a.c: [import, update]}
  - name: by hand
    steps:
      - start: old
      - apply: {file: role.yaml}
      - apply: {manifest: [{kind: A}, {kind: B}]}
      - apply: {manifest: "kind: C"}
      - patch: {kind: pv, name: "${{ volume.home }}", merge: {spec: {claimRef: null}}}
      - exec: {service: db, command: [sleep, 1]}
      - assert: {kind: pvc, that: object.spec == before.spec}
`

func TestLoadReadsEveryForm(t *testing.T) {
	dir := scenarioFolder(t)
	in := func(name string) string { return filepath.Join(dir, name) }
	want := &Scenario{
		Version: 1, Name: "mes données", File: in("scenario.yaml"), Driver: Coder,
		Timeout: Duration(90 * time.Second), StandIn: new(false),
		Revisions: []Revision{
			{Name: "old", Path: in("old"), Dir: dir, VarFiles: []string{in("values.yaml")}, Vars: map[string]string{
				"size": "1.10", "on": "yes", "none": "null", "empty": "",
				"zones": `["a",16,1.50]`, "tags": `{"b":"<${{ namespace }}>","a":true}`,
			}},
			{Name: "2", Path: "HEAD~1:./new", Dir: dir, VarFiles: []string{in("values.yaml")}, Vars: map[string]string{}},
		},
		Identity: Identity{RBAC: in("role.yaml"), ServiceAccount: "coder/coder"},
		Setup:    []string{in("old")},
		Services: []Service{{Name: "db", Image: "db", Port: 5432, Env: map[string]string{"DEBUG": "0"}}},
		Histories: []History{
			{Name: "new"},
			{Name: "existing", Expect: Expect{Findings: []finding.Code{finding.DataLost}, PlanExpect: PlanExpect{
				Destroyed: new(0), Plan: map[string]Actions{"a.b": {ActionForget}, "a.c": {ActionImport, ActionUpdate}},
			}}},
			{Name: "by hand", Steps: []Step{
				{Start: "old"},
				{Apply: &Apply{File: in("role.yaml")}},
				{Apply: &Apply{Manifest: "---\n{\"kind\":\"A\"}\n---\n{\"kind\":\"B\"}\n"}},
				{Apply: &Apply{Manifest: "kind: C"}},
				{Patch: &Patch{Object{Kind: "pv", Name: "${{ volume.home }}"}, `{"spec":{"claimRef":null}}`}},
				{Exec: &Exec{Service: "db", Command: []string{"sleep", "1"}}},
				{Assert: &Condition{Object{Kind: "pvc"}, "object.spec == before.spec"}},
			}},
		},
	}
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(richScenario)) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	for name, text := range map[string]string{
		"plain":            richScenario,
		"CRLF and a BOM":   "\xef\xbb\xbf" + strings.ReplaceAll(richScenario, "\n", "\r\n"),
		"UTF-16":           string(wide),
		"document markers": "# first\n---\n" + richScenario + "---\n# nothing\n",
	} {
		if diff := cmp.Diff(want, mustLoad(t, text)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestCoderRBACIsNoPath(t *testing.T) {
	scenarioFolder(t)
	if got := mustLoad(t, twoRevisions+"identity: {rbac: coder}").Identity.RBAC; got != CoderRBAC {
		t.Errorf("rbac = %q", got)
	}
}

func TestEveryMistakeAtOnceInLineOrder(t *testing.T) {
	dir := scenarioFolder(t)
	testfiles.Write(t, "s.yaml", `histores:
  - exsting
  - name: mine
    steps:
      - start: olf
      - strat: old
        planOnly: perhaps
revisions:
  - name: old
    path: olds
storage: {reclaimPolicy: retain}
`)
	want := `s.yaml:1: unknown key "histores"; did you mean "histories"?
s.yaml:1: the format's version is missing; begin with version: 1
s.yaml:2: "exsting" is no standard history, and has no steps; did you mean "existing"?
s.yaml:5: unknown revision "olf"; did you mean "old"?
s.yaml:6: unknown key "strat"; did you mean "start"?
s.yaml:7: planOnly must be true or false, not "perhaps"
s.yaml:10: "` + dir + `/olds" does not exist; did you mean "old"?
s.yaml:11: unknown reclaim policy "retain"; did you mean "Retain"?`
	if _, err := Load("s.yaml"); err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func TestFind(t *testing.T) {
	scenarioFolder(t)
	want := []string{"s/a/scenario.yaml", "s/b/deep/scenario.yml", "s/b/x.scenario.yaml", "values.yaml"}
	for _, name := range append([]string{"s/.git/scenario.yaml", "s/a/._x.scenario.yaml", "s/a/myscenario.yaml"}, want...) {
		testfiles.Write(t, name, "")
	}
	got, err := Find("values.yaml", "s/b", "./s/")
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v, (-want +got):\n%s", err, diff)
	}
	if err := os.Symlink("s/a", "link"); err != nil {
		t.Fatal(err)
	}
	if got, err := Find("link"); err != nil || len(got) != 1 {
		t.Errorf("through a link: %v, %v", got, err)
	}
	for path, message := range map[string]string{"old": "old holds no scenario.yaml", "absent": `"absent" does not exist`} {
		if _, err := Find("s", path); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("Find(%q): %v", path, err)
		}
	}
}

func TestLoadAll(t *testing.T) {
	scenarioFolder(t)
	const text = "version: 1\nrevisions: [{name: a, path: .}]\n"
	testfiles.Write(t, "s/a/scenario.yaml", text)
	testfiles.Write(t, "s/b/scenario.yaml", text)
	if all, err := LoadAll("s"); err != nil || len(all) != 2 || all[1].Name != "b" {
		t.Fatalf("got %v, %v", all, err)
	}
	testfiles.Write(t, "s/b/scenario.yaml", text+"strict: 3")
	testfiles.Write(t, "s/c/scenario.yaml", text+"name: b")
	want := `"absent" does not exist
s/b/scenario.yaml:3: strict must be true or false, not "3"
s/c/scenario.yaml:3: s/b/scenario.yaml is also named "b"; give one of them another name`
	if _, err := LoadAll("s", "absent"); err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func FuzzLoad(f *testing.F) {
	for _, seed := range []string{twoRevisions, richScenario, "a: &a [*a]", "<<: [1]", "? [a]\n: b"} {
		f.Add([]byte(seed))
	}
	for _, mistake := range mistakes {
		if len(mistake.text) < 1000 {
			f.Add([]byte(mistake.text))
		}
	}
	path := filepath.Join(f.TempDir(), "scenario.yaml")
	for _, name := range []string{"old", "new"} {
		if err := os.Mkdir(filepath.Join(filepath.Dir(path), name), 0o755); err != nil {
			f.Fatal(err)
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := parse(path, text, map[string]string{})
		if err == nil {
			if err := s.Validate(); err != nil {
				t.Fatalf("loaded, but not valid: %v", err)
			}
			return
		}
		for line := range strings.Lines(err.Error()) {
			if !strings.HasPrefix(line, path+":") {
				t.Fatalf("a line names no file: %q", line)
			}
		}
	})
}
