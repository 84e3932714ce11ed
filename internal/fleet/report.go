package fleet

import (
	"io"

	"github.com/stayput-project/stayput/internal/fleet/forecast"
	"github.com/stayput-project/stayput/internal/report"
)

// FormatVersion is the version of the JSON report.
const FormatVersion = 1

// Report is what a revision would do to a fleet. Of a state it holds only names and addresses.
type Report struct {
	Version int `json:"version"`
	// Verdict is unsafe if any volume would be destroyed, and else inconclusive if any would be stranded or cannot be told.
	Verdict  report.Verdict `json:"verdict"`
	Revision string         `json:"revision"`
	// Groups has the number of workspaces in each group.
	Groups map[forecast.Fate]int `json:"groups"`
	// Blocks are the revision's moved, removed and import blocks.
	Blocks []Block `json:"blocks"`
	// Assumed lists what the groups take for granted.
	Assumed []string `json:"assumed,omitempty"`
	// Skipped lists what lay in the folders and was not taken for a state.
	Skipped    []string    `json:"skipped,omitempty"`
	Workspaces []Workspace `json:"workspaces"`
}

// Workspace is the forecast for one state.
type Workspace struct {
	File string `json:"file"`
	// Name is Coder's owner/name, where the state has them.
	Name string `json:"name,omitempty"`
	// Group is the gravest fate among Volumes.
	Group forecast.Fate `json:"group"`
	// Unreadable says why the file could not be read as a state.
	Unreadable string            `json:"unreadable,omitempty"`
	Volumes    []forecast.Volume `json:"volumes,omitempty"`
}

// Block says whether a moved, removed or import block has done its work.
type Block struct {
	Type string `json:"type"`
	// Address is the from of a moved or removed block, and the to of an import.
	Address string `json:"address"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	// CanGo says that no workspace needs it, and that none may.
	CanGo         bool `json:"canGo"`
	NeededBy      int  `json:"neededBy"`
	MaybeNeededBy int  `json:"maybeNeededBy"`
}

func (r *Report) conclude() {
	r.Groups = map[forecast.Fate]int{}
	for _, fate := range forecast.Fates() {
		r.Groups[fate] = 0
	}
	for _, w := range r.Workspaces {
		r.Groups[w.Group]++
	}
	for i, b := range r.Blocks {
		r.Blocks[i].CanGo = b.NeededBy+b.MaybeNeededBy == 0
	}
	switch {
	case r.Groups[forecast.Destroyed] > 0:
		r.Verdict = report.Unsafe
	case r.Groups[forecast.Unknown]+r.Groups[forecast.Stranded] > 0:
		r.Verdict = report.Inconclusive
	default:
		r.Verdict = report.Safe
	}
}

// WriteJSON writes the report as JSON.
func (r *Report) WriteJSON(w io.Writer) error { return report.EncodeJSON(w, r) }
