package helm

import (
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/scenario"
)

func TestPlaceholdersInReleaseAndNamespace(t *testing.T) {
	ws := driver.Workspace{Namespace: "own", Expand: strings.NewReplacer("${{ workspace }}", "dev").Replace}
	for written, want := range map[place]place{
		{"app", ""}: {"app", "own"},
		{"app-${{ workspace }}", "${{ workspace }}-data"}: {"app-dev", "dev-data"},
	} {
		r := &revision{Revision: scenario.Revision{Release: written.Release, Namespace: written.Namespace}}
		if got := r.placeIn(ws); got != want {
			t.Errorf("%v: got %v", written, got)
		}
	}
}
