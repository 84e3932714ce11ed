package runner

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/finding"
	"github.com/stayput-project/stayput/internal/report"
)

func TestRedactionReachesEveryTextButOurOwnWords(t *testing.T) {
	var n notes
	n.addSecrets("hunter2", "hunter2 \"more\"\nlines", "safe", "existing", "true", "ab")
	const leak = `hunter2 aHVudGVyMg== hunter2 \"more\"\nlines hunter2 "more" lines hunter2+%22more%22%0Alines`
	out := report.Scenario{Fault: leak, Description: "true ab", Assumed: []string{leak}, Histories: []report.History{{
		Name: "existing", Verdict: report.Safe, Steps: []report.Step{{Log: leak}},
		Findings: []finding.Finding{{}, {Cause: &finding.Cause{Text: leak}, Evidence: []finding.Evidence{{Text: leak}}}},
	}}}
	n.redact(&out)
	text, _ := json.Marshal(out)
	for part, want := range map[string]bool{"hunter": false, "aHVud": false, "more": false, "(sensitive)": true, `"safe"`: true, `"existing"`: true, "true ab": true} {
		if strings.Contains(string(text), part) != want {
			t.Errorf("%q should be there: %v\n%s", part, want, text)
		}
	}
}

func TestRedactionRemovesLoginsFromAddresses(t *testing.T) {
	text := "no index at https://ci:t0ken@charts.example/stable, nor at oci://charts.example/app@sha256:ab"
	new(notes).redact(&text)
	if want := "no index at https://charts.example/stable, nor at oci://charts.example/app@sha256:ab"; text != want {
		t.Errorf("got %q", text)
	}
}
