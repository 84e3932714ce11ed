package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stayput-project/stayput/internal/assume"
	"github.com/stayput-project/stayput/internal/cluster"
	"github.com/stayput-project/stayput/internal/lease"
	"github.com/stayput-project/stayput/internal/report"
	"github.com/stayput-project/stayput/internal/standin"
	"github.com/stayput-project/stayput/internal/storage"
)

// errNotAlone ends a history that cannot share the cluster: it uses a fixed name, or there is no room for its pods.
var errNotAlone = errors.New("the history needs the cluster to itself")

// session is one scenario on the cluster.
type session struct {
	*Runner
	site *site
	job  *Job
	// abort stops the whole run.
	abort context.CancelCauseFunc

	assumed assume.Site
	notes   notes
	// awaitStandIn returns once pods get the stand-in image, or their own, as the job asks.
	awaitStandIn func() error
	// alone says that the session has the cluster to itself, and runs one workspace at a time.
	alone bool
	turn  sync.Mutex
	// crowded is set once any history has met errNotAlone.
	crowded atomic.Bool

	mu sync.Mutex
	// parked are the walks that have ended, and whose workspaces are still to be removed.
	parked []*walk
	// keeping says that a failed workspace stays.
	keeping   bool
	histories []report.History
	oldest    map[string]func() outcome
}

func (s *session) run(ctx context.Context) report.Scenario {
	began := time.Now()
	err := errors.Join(s.job.fault, context.Cause(ctx))
	pending := s.job.Histories
	// Histories first run side by side. What the set-up creates has fixed names, so then there is no use in trying.
	for _, s.alone = range []bool{false, true} {
		if err == nil && len(pending) > 0 && (s.alone || len(s.job.setup) == 0) {
			pending, err = s.phase(ctx, pending)
		}
	}
	out := s.summary()
	if err != nil {
		out.Fault = explain(ctx, err)
		out.StandIn = out.StandIn && !errors.Is(err, standin.ErrUnsupported)
	}
	out.Seconds = seconds(began)
	s.notes.redact(&out)
	return out
}

// phase runs histories under the cluster's lease, and returns those that need the cluster to themselves.
func (s *session) phase(ctx context.Context, histories []History) (again []History, err error) {
	c, spec := s.site.cluster, s.job.Scenario
	terms := fmt.Sprintln(spec.Storage.Profile, spec.Storage.ReclaimPolicy, s.job.standIn, s.opts.Config.HelperImage)
	if s.alone {
		terms = fmt.Sprintf("%s %p", s.scratch.ID, s)
		s.say("", "the histories run in turn, with the cluster to themselves")
	}
	reset := func(ctx context.Context) error { return errors.Join(s.site.sweep(ctx), assume.Reset(ctx, c)) }
	held, err := lease.Take(ctx, filepath.Join(s.site.dir, "lease"), terms, reset, func() { s.say("", "waiting for its turn on the cluster") })
	if err != nil {
		return nil, err
	}
	s.assumed.Cluster, s.assumed.StandIn, s.assumed.Storage = c, s.job.standIn, nil
	defer func() { s.leave(ctx, held) }()
	if err := s.furnish(ctx); err != nil {
		return nil, err
	}
	var group sync.WaitGroup
	for _, one := range chains(histories) {
		run := func() {
			rest := s.runChain(ctx, one)
			s.mu.Lock()
			defer s.mu.Unlock()
			again = append(again, rest...)
		}
		if s.alone {
			run()
		} else {
			group.Go(run)
		}
	}
	group.Wait()
	slices.SortFunc(again, func(a, b History) int { return a.Order - b.Order })
	return again, nil
}

// furnish gives the cluster the scenario's storage and stand-in.
func (s *session) furnish(ctx context.Context) (err error) {
	c, config := s.site.cluster, s.opts.Config
	options := storage.Options{Storage: s.job.Scenario.Storage, Config: config, Log: s.log}
	if s.assumed.Storage, err = storage.Provide(ctx, c, options); err != nil {
		return err
	}
	for _, name := range options.Storage.Classes {
		if err := s.assumed.Class(ctx, name); err != nil {
			return err
		}
	}
	if s.alone {
		ctx, cancel := context.WithTimeout(ctx, cleanUpTimeout)
		defer cancel()
		if err := s.assumed.AwaitCleared(ctx); err != nil {
			return err
		}
	}
	s.awaitStandIn, err = standin.Set(ctx, c, config.HelperImage, s.job.standIn)
	return err
}

// leave removes the workspaces and gives the lease back. What it cannot remove, the next run will.
func (s *session) leave(ctx context.Context, held *lease.Lease) {
	spare := s.site.cluster.Origin == cluster.Throwaway && (ctx.Err() != nil || (s.onlyJob() && !s.crowded.Load()))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	errs := make([]error, len(s.parked))
	var group sync.WaitGroup
	for i, w := range s.parked {
		if !spare { // a cluster that is about to go takes all with it
			group.Go(func() { errs[i] = w.remove(ctx) })
		}
	}
	group.Wait()
	s.parked = nil
	if s.assumed.Storage != nil {
		errs = append(errs, s.assumed.Storage.Close())
	}
	if spare || s.keeping {
		errs = append(errs, held.Abandon())
	} else {
		errs = append(errs, held.Release(ctx))
	}
	if err := joinDistinct(errs); err != nil {
		s.say("", "clean-up is left to the next run: "+err.Error())
	}
}

func (s *session) onlyJob() bool {
	s.Runner.mu.Lock()
	defer s.Runner.mu.Unlock()
	return len(s.jobs) == 1 && s.opts.Single
}

func (s *session) say(history, text string) {
	s.notes.redact(&text)
	s.tell(report.Event{Scenario: s.job.Scenario.Name, History: history, Text: text})
}
