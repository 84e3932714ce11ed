package runner

import (
	"testing"

	"github.com/stayput-project/stayput/internal/scenario"
)

func TestASourceHasNoLogin(t *testing.T) {
	for name, want := range map[string]string{
		"oci://me:hunter2@registry.test/app":   "oci://registry.test/app 1.0.0",
		"https://token@charts.test/app.tgz":    "https://charts.test/app.tgz 1.0.0",
		"oci://registry.test/app@sha256:0a1b2": "oci://registry.test/app@sha256:0a1b2 1.0.0",
	} {
		r := revision{Revision: scenario.Revision{Chart: &scenario.Chart{Name: name, Version: "1.0.0"}}}
		if got := r.source(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
