package report

import (
	"strings"
	"testing"
)

func concluded(reason string, scenarios ...Scenario) *Report {
	r := &Report{Reason: reason, Scenarios: scenarios}
	r.Conclude()
	return r
}

func stoppedBy(reason string, names ...string) Scenario {
	s := Scenario{Name: "a"}
	for _, name := range names {
		s.Histories = append(s.Histories, History{Name: name, Verdict: Inconclusive, Reason: reason})
	}
	return s
}

func TestAReasonIsGivenOnce(t *testing.T) {
	const reason = "no engine"
	for name, r := range map[string]*Report{
		"the run's":            concluded(reason),
		"the scenario's":       concluded("", Scenario{Name: "a", Fault: reason}),
		"both":                 concluded(reason, Scenario{Name: "a", Fault: reason}),
		"a shard's":            concluded("shard 1: "+reason, Scenario{Name: "a", Fault: reason}),
		"beside another fault": concluded("stopped", Scenario{Name: "a", Fault: reason}),
	} {
		for _, format := range []string{"txt", "md", "html", "annotations"} {
			if got := written(t, formats[format], r); strings.Count(got, reason) != 1 {
				t.Errorf("%s, as %s:\n%s", name, format, got)
			}
		}
	}
	several := concluded(reason, Scenario{Name: "a", Fault: reason}, Scenario{Name: "b", Fault: reason})
	if got := written(t, plainText, several); strings.Count(got, reason) != 1 || !strings.Contains(got, "? a\n? b\n") {
		t.Errorf("several scenarios:\n%s", got)
	}
}

func TestTheLastLineGivesEachReasonOnce(t *testing.T) {
	for want, r := range map[string]*Report{
		"interrupted":                   concluded("interrupted", stoppedBy("interrupted", "new", "existing")),
		"new: no room":                  concluded("", stoppedBy("no room", "new")),
		"interrupted; new: no room":     concluded("interrupted", stoppedBy("no room", "new")),
		"interrupted; b: no such chart": concluded("interrupted", stoppedBy("interrupted", "new"), Scenario{Name: "b", Fault: "no such chart"}),
	} {
		if got := written(t, plainText, r); !strings.HasSuffix(got, "\n? inconclusive: "+want+"\n") {
			t.Errorf("want %q at the end of:\n%s", want, got)
		}
	}
}

func TestAReasonOfSeveralLinesIsWrittenOutOnce(t *testing.T) {
	const reason = "it failed:\nthe details"
	for name, r := range map[string]*Report{
		"scenarios": concluded(reason, Scenario{Name: "a", Fault: reason}, Scenario{Name: "b", Fault: reason}),
		"histories": concluded("", stoppedBy(reason, "new", "existing")),
	} {
		got := written(t, plainText, r)
		if strings.Count(got, "the details") != 1 || !strings.Contains(got, "  the details\n") || !strings.HasSuffix(got, "it failed: …\n") {
			t.Errorf("%s:\n%s", name, got)
		}
	}
	wantAll(t, written(t, plainText, concluded(reason)), "? inconclusive: it failed: the details\n")
}
