package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/manifest"
	"github.com/stayput-project/stayput/internal/rbac"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/snapshot"
	"github.com/stayput-project/stayput/internal/source"
)

// Job is a scenario whose inputs have been read and found sound.
type Job struct {
	Scenario *scenario.Scenario
	Driver   scenario.Driver
	// Histories are those to run. The caller may take some away.
	Histories []History
	// Inspect, if set, is called at the end of each history whose workspace is up. An error fails the history.
	Inspect func(context.Context, Inspection) error

	revisions []*revision
	rights    *rbac.Rights
	setup     []manifest.Document
	standIn   bool
	timeout   time.Duration
	// fault is why no revision can be built: a tool of ours failed.
	fault  error
	closed sync.Once
}

// History is one to run, with its place among all of its scenario.
type History struct {
	scenario.History
	Order int
	// optional marks a variant of our own making, which is dropped if the oldest revision rejects it.
	optional bool
}

// Inspection is a workspace at the end of its history.
type Inspection struct {
	History    string
	REST       *rest.Config
	Namespaces []string
	Claims     []snapshot.Claim
}

type revision struct {
	scenario.Revision
	tree   *source.Tree
	driver driver.Revision
	// broken is why its own tool rejects it.
	broken error
}

func (r *revision) source() string {
	if r.Chart != nil {
		return strings.TrimSpace(source.WithoutLogins(r.Chart.Name) + " " + r.Chart.Version)
	}
	return shorten(r.Path)
}

// shorten makes a path relative to the current folder, if it lies in it.
func shorten(path string) string {
	if cwd, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(cwd, path); err == nil && filepath.IsLocal(rel) {
			return rel
		}
	}
	return path
}

// joinDistinct drops the errors that revisions have in common.
func joinDistinct(errs []error) error {
	var distinct []error
	for _, err := range errs {
		if err != nil && !slices.ContainsFunc(distinct, func(seen error) bool { return seen.Error() == err.Error() }) {
			distinct = append(distinct, err)
		}
	}
	return errors.Join(distinct...)
}

// Declares reports whether any revision has a variable ("var") or a parameter ("param") of that name.
func (j *Job) Declares(kind, name string) bool {
	return slices.ContainsFunc(j.revisions, func(r *revision) bool {
		declarer, ok := r.driver.(interface{ Declares(kind, name string) bool })
		return ok && declarer.Declares(kind, name)
	})
}

func (j *Job) revision(name string) *revision {
	return j.revisions[slices.IndexFunc(j.revisions, func(r *revision) bool { return r.Name == name })]
}

// prepare gets the revisions ready, side by side.
func (j *Job) prepare(ctx context.Context) error {
	if len(j.Histories) == 0 {
		return nil
	}
	errs := make([]error, len(j.revisions))
	var group sync.WaitGroup
	for i, rev := range j.revisions {
		if !slices.ContainsFunc(j.Histories, func(h History) bool { return slices.Contains(h.Revisions, rev.Name) }) {
			continue
		}
		group.Go(func() {
			if errs[i] = rev.driver.Prepare(ctx); errors.Is(errs[i], driver.ErrRevision) {
				rev.broken, errs[i] = errs[i], nil
			}
		})
	}
	group.Wait()
	j.fault = joinDistinct(errs)
	return j.fault
}

// warm lets the prepared revisions use the time until ctx ends.
func (j *Job) warm(ctx context.Context) {
	for _, rev := range j.revisions {
		if warmer, ok := rev.driver.(driver.Warmer); ok && ctx.Err() == nil {
			warmer.Warm(ctx)
		}
	}
}

func (j *Job) close() {
	j.closed.Do(func() {
		for _, rev := range j.revisions {
			if rev.driver != nil {
				_ = rev.driver.Close() // its processes die with ours at the latest
			}
		}
	})
}

func (h History) standard() bool { return slices.Contains(scenario.StandardNames(), h.Name) }
