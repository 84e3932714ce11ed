package fleet

import (
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/fleet/forecast"
)

func TestTextKeepsUsersTextAsText(t *testing.T) {
	r := &Report{
		Workspaces: []Workspace{{File: "::error::a", Name: "b\x1b[2J\n##[group]", Group: forecast.NoVolume}},
		Skipped:    []string{"c\r", "d"},
	}
	r.conclude()
	const want = `- no volume: 1 workspace
      \::error::a  b\x1b[2J ##\[group]

not taken for states: 2 files, such as c\x0d

safe: of 1 workspace, 1 no volume
`
	var got strings.Builder
	if err := r.WriteText(&got); err != nil || got.String() != want {
		t.Errorf("got %q and %v, want %q", &got, err, want)
	}
}

func TestJSONDrivesNoTerminalOrRunner(t *testing.T) {
	var got strings.Builder
	if err := (&Report{Revision: "##[a\u009b"}).WriteJSON(&got); err != nil || !strings.Contains(got.String(), `"##\u005ba\u009b"`) {
		t.Errorf("got %q and %v", &got, err)
	}
}
