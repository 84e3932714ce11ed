package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// maxParked is how many ended workspaces may wait for the end of the session. Removing them sooner would take the
// cores from the histories that still run. A real workload takes more by staying, so it makes way for the next.
const maxParked = 16

// withWalk gives work a new workspace, once there is room for one, and sees to it afterwards.
func (s *session) withWalk(ctx context.Context, h History, work func(context.Context, *walk) []outcome) []outcome {
	if s.alone {
		s.turn.Lock()
		defer s.turn.Unlock()
	}
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
	}
	switch {
	case ctx.Err() != nil:
		return []outcome{{fault: ctx.Err()}}
	case !s.alone && s.crowded.Load():
		return []outcome{{fault: errNotAlone}}
	case s.alone && s.keeping:
		return []outcome{{fault: errors.New("not run: the workspace that was kept has the names which it needs")}}
	}
	if err := s.makeRoom(ctx); err != nil {
		return []outcome{{fault: fmt.Errorf("removing an earlier workspace: %w", err)}}
	}
	w := s.newWalk(ctx, h)
	outcomes := work(ctx, w)
	w.shut()
	last := &outcomes[len(outcomes)-1]
	if errors.Is(last.fault, errNotAlone) {
		s.crowded.Store(true)
	}
	keep := s.opts.Keep && ctx.Err() == nil && !errors.Is(last.fault, errNotAlone) && !w.history.Advisory && slices.ContainsFunc(outcomes, outcome.wentWrong)
	s.mu.Lock()
	defer s.mu.Unlock()
	if keep && w.main != nil {
		s.keeping, last.kept = true, w.keep()
	} else {
		s.parked = append(s.parked, w)
	}
	return outcomes
}

// makeRoom removes the parked workspace that is in the way of a new one.
func (s *session) makeRoom(ctx context.Context) error {
	s.mu.Lock()
	if len(s.parked) == 0 || (!s.alone && s.job.standIn && len(s.parked) < maxParked) {
		s.mu.Unlock()
		return nil
	}
	w := s.parked[0]
	s.parked = s.parked[1:]
	s.mu.Unlock()
	limited, cancel := context.WithTimeout(ctx, cleanUpTimeout)
	defer cancel()
	err := w.remove(limited)
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.parked = append(s.parked, w)
	}
	return err
}
