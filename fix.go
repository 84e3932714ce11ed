package stayput

import (
	"context"
	"errors"
	"slices"

	"github.com/stayput-project/stayput/internal/fix"
	"github.com/stayput-project/stayput/internal/runner"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/scratch"
)

// The results of Fix.
type (
	// FixResult is a proven fix, or why there is none.
	FixResult = fix.Result
	// FixOutcome is what came of looking for a fix.
	FixOutcome = fix.Outcome
)

// The outcomes of Fix.
const (
	AlreadySafe     = fix.AlreadySafe
	Fixed           = fix.Fixed
	NoFix           = fix.NoFix
	FixInconclusive = fix.Inconclusive
)

// FixOptions says what Fix does.
type FixOptions struct {
	// CheckOptions are those of the check that finds the fault, and of the one that proves the fix. It takes two revisions.
	CheckOptions
	// Write applies the fix to the newer revision.
	Write bool
}

// Fix proposes the change to the newer revision that keeps the data, and returns it only if a check then calls it safe.
// If only writing or cleaning up fails, there is a result beside the error.
func Fix(ctx context.Context, opts FixOptions) (result *FixResult, err error) {
	if len(opts.Revisions) != 2 || opts.Shard != "" {
		return nil, runner.BadInput("a fix needs two revisions, OLD and NEW, and cannot be proven in shards")
	}
	spec, err := opts.scenario()
	if err != nil {
		return nil, runner.BadInput("%w", err)
	}
	for i, rev := range spec.Revisions {
		for _, tool := range inputsFor(spec, rev.Name, opts.Tools) {
			spec.Revisions[i].Tool = tool
		}
	}
	s, err := Open(opts.Options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	run, err := scratch.New()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, run.Close()) }()

	job := fix.Options{
		Old: spec.Revisions[0], New: spec.Revisions[1], Write: opts.Write, Dir: run.Dir,
		Quick: len(opts.Histories) == 0 || len(opts.Histories) > 1 && slices.Contains(opts.Histories, scenario.Existing),
		Check: func(ctx context.Context, candidate scenario.Revision, quick bool) (*Report, error) {
			change, session := opts.Change, *s
			if candidate.Chart == nil {
				change.Revisions = []string{opts.Revisions[0], candidate.Path}
			}
			if quick {
				session.opts.Histories, session.opts.CrashPoints = []string{scenario.Existing}, nil
			}
			loaded, err := session.LoadCheck(ctx, change)
			if err != nil {
				return nil, err
			}
			return session.Run(ctx, loaded)
		},
	}
	if opts.Progress != nil {
		job.Progress = func(text string) { opts.Progress(Event{Text: text}) }
	}
	result, err = fix.Run(ctx, job)
	if errors.Is(err, fix.ErrNotWritable) {
		err = runner.BadInput("%w", err)
	}
	return result, err
}
