package runner

import (
	"maps"
	"slices"
	"sync"

	"github.com/stayput-project/stayput/internal/report"
)

// notes is what the histories of a session find out together.
type notes struct {
	mu      sync.Mutex
	secrets map[string]bool
	skips   map[string]bool
	// used has the permissions that each revision's builds asked for.
	used map[string]map[report.Permission]bool
}

// skip notes what the run does not exercise.
func (n *notes) skip(texts ...string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.skips == nil {
		n.skips = map[string]bool{}
	}
	for _, text := range texts {
		n.skips[text] = true
	}
}

func (n *notes) skipped() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Sorted(maps.Keys(n.skips))
}
