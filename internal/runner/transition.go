package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/finding"
	"github.com/stayput-project/stayput/internal/gate"
	"github.com/stayput-project/stayput/internal/report"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/snapshot"
	"github.com/stayput-project/stayput/internal/witness"
)

func request(step scenario.Step) driver.Request {
	req := driver.Request{Transition: driver.Start, PlanOnly: step.PlanOnly, Rollback: step.Rollback != ""}
	if step.Stop != "" {
		req.Transition = driver.Stop
	} else if step.Destroy != "" {
		req.Transition = driver.Destroy
	}
	return req
}

// buildStep takes a start, stop, destroy or rollback, and sees what it did to the workspace.
func (w *walk) buildStep(ctx context.Context, step scenario.Step, crash *gate.Crash) (result built) {
	b := build{ws: w.main, revision: w.s.job.revision(step.Revision()), request: request(step), crash: crash}
	b.request.Serial = crash != nil
	entry := report.Step{Action: string(b.request.Transition), Revision: step.Revision(), Neighbour: step.Neighbour}
	if step.PlanOnly {
		entry.Action, entry.Detail = "plan", " ("+entry.Action+")"
	} else if b.request.Rollback {
		entry.Action = "rollback"
	}
	w.timed(entry, func(entry *report.Step) {
		if err := w.ready(ctx, step, &b); err != nil {
			w.fail(err)
			return
		}
		result = w.build(ctx, b, entry)
		w.plans = append(w.plans, result.Build)
		if !step.PlanOnly {
			w.builds = append(w.builds, result.Build)
			b.ws.retire(result.Plan)
			b.ws.running = b.request.Transition == driver.Start
		}
		began := time.Now()
		w.review(ctx, b.ws, result, !step.PlanOnly, entry)
		entry.WitnessSeconds = seconds(began)
	})
	return result
}

// retire tells the witness what a plan forgets, unless it adopts the same object under another address.
func (ws *workspace) retire(plan []driver.Change) {
	for _, c := range plan {
		if c.Action == scenario.ActionForget && c.Before != nil {
			ws.witness.Retire(c.Before.Kind.Kind, c.Before.Name, true)
		}
	}
	for _, c := range plan {
		if c.Action != scenario.ActionForget && c.After != nil {
			ws.witness.Retire(c.After.Kind.Kind, c.After.Name, false)
		}
	}
}

// ready does what must come before a build.
func (w *walk) ready(ctx context.Context, step scenario.Step, b *build) (err error) {
	if step.Neighbour {
		if w.neighbour == nil {
			if w.neighbour, err = w.newWorkspace(ctx); err != nil {
				return err
			}
		}
		b.ws = w.neighbour
	}
	b.ws.mu.Lock()
	b.ws.moved = len(w.builds) > 0 && w.builds[0].Revision != step.Revision()
	b.ws.mu.Unlock()
	if step.PlanOnly {
		return nil
	}
	if step.Destroy != "" {
		if err := w.letGo(ctx, b.ws); err != nil {
			return err
		}
	}
	return w.remember(ctx)
}

// letGo stops following the volumes of a workspace that is about to be destroyed, after a last look at them.
func (w *walk) letGo(ctx context.Context, ws *workspace) error {
	// The neighbour history is about the other workspace, and existing covers this one.
	if w.history.Name != scenario.Neighbour {
		limited, cancel := context.WithTimeout(ctx, w.s.job.timeout)
		defer cancel()
		snap, err := w.look(limited, ws)
		if err != nil {
			return err
		}
		for _, f := range ws.witness.Followed() {
			w.judgeVolume(ctx, ws, f, &snap)
		}
	}
	for _, f := range ws.witness.Followed() {
		ws.witness.Drop(f.Claim.UID)
	}
	return w.fault
}

// review acts on how a build ended.
func (w *walk) review(ctx context.Context, ws *workspace, result built, applied bool, entry *report.Step) {
	switch {
	case result.fault != nil:
		w.fail(result.fault)
	case result.crashed:
	case result.failure != nil:
		w.buildFailed(ctx, ws, *result.failure, result.Revision)
	case errors.Is(result.alarm, witness.ErrDoomed):
		w.end(ctx, nil)
		if w.fault == nil && !w.harmed() {
			w.s.notes.skip("what follows an accepted loss in a running workspace: the build waits for the claim, which its pod holds")
		}
	case result.alarm != nil:
		w.troubled(ctx, ws, result.alarm, result.Revision)
	case applied:
		w.observe(ctx, ws, result.Revision, entry)
	}
	if w.ended && entry.Claims == nil {
		entry.Claims = w.claims
	}
}

// buildFailed ends the history. If the oldest revision fails by itself, there is nothing to say of the change.
func (w *walk) buildFailed(ctx context.Context, ws *workspace, failure finding.Finding, revision string) {
	w.findings = append(w.findings, failure)
	if w.atBaseline(revision) {
		w.ended, w.baseline = true, &baselineFailure{revision: revision, finding: &failure, text: failure.Message, neighbour: ws == w.neighbour}
		w.gatherEvidence(ctx)
		return
	}
	w.end(ctx, nil)
}

// troubled ends the history on an error of the witness.
func (w *walk) troubled(ctx context.Context, ws *workspace, err error, revision string) {
	trouble, ok := errors.AsType[*witness.Trouble](err)
	switch {
	case !ok:
		w.fail(err)
	case trouble.Crowded && !w.s.alone:
		w.fail(errNotAlone)
	case trouble.Doubtful:
		w.doubt(trouble, revision)
		w.end(ctx, nil)
	case w.atBaseline(revision) || len(ws.witness.Followed()) == 0:
		w.buildFailed(ctx, ws, finding.Finding{
			Code: finding.BuildFailed, Severity: finding.Error, Step: w.number(),
			Message: fmt.Sprintf("the workload of %s does not start: %s", revision, trouble.Text),
		}, revision)
	default:
		w.end(ctx, func(ctx context.Context, at *workspace) (snapshot.Snapshot, error) {
			if at != ws {
				return at.witness.Identities(ctx)
			}
			return at.witness.Down(ctx, trouble)
		})
	}
}

// doubt notes a workload that does not start here, and might elsewhere.
func (w *walk) doubt(trouble *witness.Trouble, revision string) {
	text := fmt.Sprintf("the workload of %s does not start on this cluster: %s", revision, trouble.Text)
	if !w.s.job.standIn {
		text += "; --stand-in runs a small image in its place"
	}
	if w.fault = errors.New(text); w.atBaseline(revision) {
		w.baseline = &baselineFailure{revision: revision, text: text}
	}
}
