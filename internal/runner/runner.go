// Package runner puts workspaces through their histories: deadlines, parallelism and clean-up.
package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/report"
	"github.com/stayput-project/stayput/internal/scratch"
)

// Options sets up a run.
type Options struct {
	Config config.Config
	// Kubeconfig names an existing cluster. Without it the run uses the warm one, or a throwaway.
	Kubeconfig string
	// Keep leaves the workspaces of failed histories in place.
	Keep bool
	// Parallel is how many workspaces are under way at once. The default suits the cores.
	Parallel int
	// Single promises that Run is called once, so that a throwaway cluster need not be cleared for another.
	Single bool
	// Progress is told what is being done.
	Progress func(report.Event)
}

// Runner is one use of stayput, on one cluster.
type Runner struct {
	opts    Options
	scratch *scratch.Run
	slots   chan struct{}

	progress sync.Mutex

	mu   sync.Mutex
	jobs []*Job
	kept bool

	opening sync.Mutex
	site    *site
	siteErr error
}

// New returns a runner. It starts no cluster before the first Run.
func New(opts Options) (*Runner, error) {
	run, err := scratch.New()
	if err != nil {
		return nil, err
	}
	if opts.Parallel <= 0 {
		// A workspace spends most of its time waiting for pods.
		opts.Parallel = 4 * runtime.NumCPU()
	}
	return &Runner{opts: opts, scratch: run, slots: make(chan struct{}, opts.Parallel)}, nil
}

// Close removes all that the run made, but for a warm cluster and what Keep asks for.
func (r *Runner) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, job := range r.jobs {
		job.close()
	}
	if r.kept {
		return nil
	}
	var err error
	if r.site != nil {
		err = r.site.close()
	}
	return errors.Join(err, r.scratch.Close())
}

// scenariosAtOnce lets one scenario's waits be filled with another's builds.
const scenariosAtOnce = 3

// Run runs the jobs, and returns a report that is yet to be concluded. The error wraps driver.ErrInput: any other
// fault is in the report.
func (r *Runner) Run(ctx context.Context, jobs ...*Job) (*report.Report, error) {
	began := time.Now()
	out := &report.Report{Version: report.FormatVersion, Scenarios: make([]report.Scenario, len(jobs))}
	work, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	// The revisions get ready while the cluster boots.
	booting, booted := context.WithCancel(work)
	var prepared sync.WaitGroup
	prepared.Go(func() {
		for _, job := range jobs {
			if err := job.prepare(work); errors.Is(err, driver.ErrInput) {
				stop(err)
			}
		}
		if len(jobs) > 0 {
			jobs[0].warm(booting)
		}
	})
	site, err := r.open(work)
	booted()
	if err == nil {
		out.Cluster = site.describe()
		go site.monitor(work, stop)
	} else {
		stop(err)
	}
	prepared.Wait()

	var group errgroup.Group
	group.SetLimit(scenariosAtOnce)
	for i, job := range jobs {
		group.Go(func() error {
			s := &session{Runner: r, site: site, job: job, abort: stop}
			out.Scenarios[i] = s.run(work)
			job.close()
			return nil
		})
	}
	_ = group.Wait()

	if cause := context.Cause(work); errors.Is(cause, driver.ErrInput) {
		return nil, cause
	} else if cause != nil {
		out.Reason = explain(work, cause)
	}
	out.Seconds = seconds(began)
	return out, nil
}

// explain words a fault. Once the run is stopped, why it was stopped matters more than what broke of it.
func explain(ctx context.Context, err error) string {
	switch cause := context.Cause(ctx); {
	// What broke of a deadline or of a cancellation wraps these too, and says more.
	case cause == context.DeadlineExceeded: //nolint:errorlint
		return "the run passed its deadline"
	case cause == context.Canceled: //nolint:errorlint
		return "the run was interrupted"
	case cause != nil:
		return cause.Error()
	}
	return err.Error()
}

func (r *Runner) tell(event report.Event) {
	if r.opts.Progress != nil {
		r.progress.Lock()
		defer r.progress.Unlock()
		r.opts.Progress(event)
	}
}

func (r *Runner) log(text string) { r.tell(report.Event{Text: text}) }

func seconds(since time.Time) float64 { return time.Since(since).Round(time.Millisecond).Seconds() }

// inputError marks an error as the user's to mend, and keeps its words.
type inputError struct{ error }

func (e inputError) Unwrap() []error { return []error{e.error, driver.ErrInput} }

// BadInput returns an error that wraps driver.ErrInput.
func BadInput(format string, args ...any) error { return inputError{fmt.Errorf(format, args...)} }
