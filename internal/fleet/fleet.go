// Package fleet groups real workspaces, by their Terraform states, by what a revision would do to their volumes.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/stayput-project/stayput/internal/fleet/eval"
	"github.com/stayput-project/stayput/internal/fleet/forecast"
	"github.com/stayput-project/stayput/internal/fleet/outline"
	"github.com/stayput-project/stayput/internal/fleet/state"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/source"
)

// maxReaders is the most states that are in memory at once.
const maxReaders = 8

// Survey forecasts the revision for each state at paths, which are files or folders. It changes nothing.
// An error means bad input, or that ctx ended. A state that cannot be read is no error.
func Survey(ctx context.Context, rev scenario.Revision, paths []string) (*Report, error) {
	scratch, err := os.MkdirTemp("", "stayput-fleet-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	revision, loadErr := load(ctx, rev, scratch)
	found, findErr := find(paths)
	if err := errors.Join(loadErr, findErr); err != nil {
		return nil, err
	}
	t := newTally(revision, len(found.files))
	var readers errgroup.Group
	readers.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	for n, file := range found.files {
		if ctx.Err() != nil {
			break
		}
		readers.Go(func() error {
			t.add(n, file, revision)
			return nil
		})
	}
	if err := errors.Join(readers.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	t.report.Revision, t.report.Skipped = rev.Path, found.skipped
	t.report.Assumed = slices.Sorted(maps.Keys(t.assumed))
	t.report.conclude()
	return t.report, nil
}

func load(ctx context.Context, rev scenario.Revision, scratch string) (*forecast.Revision, error) {
	tree, err := source.Open(ctx, rev, scratch)
	if err != nil {
		return nil, err
	}
	root, err := outline.Read(tree.Dir, rev.Tool, tree.Display)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(rev.Vars)) {
		if root.Variables[name] == nil {
			err = errors.Join(err, fmt.Errorf("%s declares no variable %q", rev.Path, name))
		}
	}
	if err != nil {
		return nil, err
	}
	return forecast.New(root, eval.Inputs{Vars: rev.Vars, Files: rev.VarFiles})
}

// tally gathers forecasts into a report. It keeps nothing of a state but its line there.
type tally struct {
	lock    sync.Mutex
	report  *Report
	assumed map[string]bool
	// texts has one copy of each text that workspaces share.
	texts map[string]string
}

func newTally(revision *forecast.Revision, states int) *tally {
	r := &Report{Version: FormatVersion, Workspaces: make([]Workspace, states), Blocks: []Block{}}
	for _, s := range revision.Statements {
		r.Blocks = append(r.Blocks, Block{
			Type: s.Block.Type, Address: s.Subject().String(),
			File: s.In.Display(s.Block.Range.Filename), Line: s.Block.Range.Start.Line,
		})
	}
	return &tally{report: r, assumed: map[string]bool{}, texts: map[string]string{}}
}

func (t *tally) add(n int, file stateFile, revision *forecast.Revision) {
	var s *state.State
	err := file.err
	if err == nil {
		s, err = state.Read(file.path)
	}
	w := Workspace{File: file.path, Group: forecast.Unknown}
	f := forecast.Workspace{Needs: slices.Repeat([]forecast.Need{forecast.MaybeNeeded}, len(revision.Statements))}
	if err == nil {
		f = revision.Forecast(s)
		w.Name, w.Group, w.Volumes = f.Name, f.Fate, f.Volumes
	} else {
		w.Unreadable = err.Error()
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	for i := range w.Volumes {
		v := &w.Volumes[i]
		v.Address, v.Reason = t.shared(v.Address), t.shared(v.Reason)
	}
	t.report.Workspaces[n] = w
	for i, need := range f.Needs {
		switch need {
		case forecast.Needed:
			t.report.Blocks[i].NeededBy++
		case forecast.MaybeNeeded:
			t.report.Blocks[i].MaybeNeededBy++
		}
	}
	for _, assumed := range f.Assumed {
		t.assumed[assumed] = true
	}
}

func (t *tally) shared(text string) string {
	if _, ok := t.texts[text]; !ok {
		t.texts[text] = text
	}
	return t.texts[text]
}
