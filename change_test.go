package stayput

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/scenario"
)

func TestChartReferences(t *testing.T) {
	for where, want := range map[string]*scenario.Chart{
		"oci://registry.example:5000/charts/app@1.2.3": {Name: "oci://registry.example:5000/charts/app", Version: "1.2.3"},
		"oci://registry.example/app@sha256:abc":        {Name: "oci://registry.example/app@sha256:abc"},
		"https://charts.example/stable/app@2":          {Repository: "https://charts.example/stable", Name: "app", Version: "2"},
		"https://charts.example/app-1.tgz":             {Name: "https://charts.example/app-1.tgz"},
		"https://me:pw@charts.example":                 {Name: "https://me:pw@charts.example"},
		"oci://me:pw@registry.example/app@1":           {Name: "oci://me:pw@registry.example/app", Version: "1"},
		"stable/app@1.0":                               {Name: "stable/app", Version: "1.0"},
		"stable/app":                                   nil,
		"HEAD@{1}:chart":                               nil,
		"main:charts/app@2":                            nil,
		".":                                            nil,
	} {
		if got := chart(where); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s: got %+v, want %+v", where, got, want)
		}
	}
}

func TestAnInputForOneRevisionWinsThere(t *testing.T) {
	s, err := Change{
		Revisions: []string{"a", "b", "c"}, Vars: []string{"new:size=2", "size=1", "url=new:a=b"},
		Set: []string{"middle:a=b"}, Releases: []string{"old:first", "app"},
	}.scenario()
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"old map[size:1 url:new:a=b] [] first", "middle map[size:1 url:new:a=b] [a=b] app", "new map[size:2 url:new:a=b] [] app"} {
		if r := s.Revisions[i]; fmt.Sprintf("%s %v %v %s", r.Name, r.Vars, r.Set, r.Release) != want {
			t.Errorf("got %+v, want %s", r, want)
		}
	}
}

func TestASetForNoRevisionIsAKey(t *testing.T) {
	for input, c := range map[string]struct{ old, new, says string }{
		"nwe:a=hunter2": {"nwe:a=hunter2", "nwe:a=hunter2", `no revision is called "nwe", so --set nwe:… is taken as a key`},
		"neww:a=b":      {"neww:a=b", "neww:a=b", `did you mean "new"?`},
		"middle:a=b":    {"middle:a=b", "middle:a=b", "use old or new"},
		"new:a=b":       {"", "a=b", ""},
		"new:a:b=c":     {"", "a:b=c", ""},
		"a.b:c=d":       {"a.b:c=d", "a.b:c=d", ""},
		"a=b:c=d":       {"a=b:c=d", "a=b:c=d", ""},
	} {
		change := Change{Revisions: []string{"a", "b"}, Set: []string{input}}
		s, err := change.scenario()
		if err != nil {
			t.Fatalf("%s: %v", input, err)
		}
		if before, after := strings.Join(s.Revisions[0].Set, " "), strings.Join(s.Revisions[1].Set, " "); before != c.old || after != c.new {
			t.Errorf("%s: old gets %q, and new %q", input, before, after)
		}
		said := strings.Join(change.strayPrefixes(s), "\n")
		if !strings.Contains(said, c.says) || (said == "") != (c.says == "") || strings.Contains(said, "hunter2") {
			t.Errorf("%s: got %q, want %q", input, said, c.says)
		}
	}
}

func TestOptionsWinOverAScenarioButForItsPins(t *testing.T) {
	s := &scenario.Scenario{File: "scenario.yaml", Identity: scenario.Identity{RBAC: "role.yaml", ServiceAccount: "a/b"}, StandIn: new(true)}
	o := Options{RBAC: "coder", StandIn: new(false), Accept: []string{"data-lost:home", `pvc.a["b:c"]`}, Tools: []string{"tofu"}}
	o.override(s)
	waivers := []scenario.Waiver{{Code: "data-lost", Claim: "home"}, {Claim: `pvc.a["b:c"]`}}
	if s.Identity != (scenario.Identity{RBAC: "coder", ServiceAccount: "a/b"}) || *s.StandIn || !slices.Equal(s.Accept, waivers) {
		t.Errorf("got %+v", s)
	}
	for pinned, want := range map[string]string{"": "tofu", "terraform@1.9": "terraform@1.9"} {
		rev := scenario.Revision{Tool: pinned}
		if err := o.equip(s, scenario.Coder, &rev); err != nil || rev.Tool != want {
			t.Errorf("got %q and %v, want %q", rev.Tool, err, want)
		}
	}
}

func TestPickHistories(t *testing.T) {
	for asked, want := range map[string]string{"own": "[a/own]", "existing": "[a/existing b/existing]", "rollback": "[a/rollback b/rollback c/rollback]"} {
		specs, err := Options{Histories: []string{asked}}.pickHistories([]*scenario.Scenario{
			{Name: "a", Histories: []scenario.History{{Name: "own"}, {Name: "existing"}}}, {Name: "b"}, {Name: "c", Histories: []scenario.History{{Name: "new"}}},
		})
		var got []string
		for _, s := range specs {
			for _, h := range s.Histories {
				got = append(got, s.Name+"/"+h.Name)
			}
		}
		if err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s: got %v and %v", asked, got, err)
		}
	}
}
