package runner

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/finding"
	"github.com/stayput-project/stayput/internal/gate"
	"github.com/stayput-project/stayput/internal/report"
	"github.com/stayput-project/stayput/internal/snapshot"
	"github.com/stayput-project/stayput/internal/verdict"
	"github.com/stayput-project/stayput/internal/witness"
)

// build is one use of a driver.
type build struct {
	ws       *workspace
	revision *revision
	request  driver.Request
	crash    *gate.Crash
	// run replaces the revision's Build, for an import.
	run func(context.Context) (driver.Result, error)
}

// built is how a build ended. At most one of fault, alarm, crashed and failure is set.
type built struct {
	verdict.Build
	requests []gate.Request
	// fault is ours or the cluster's.
	fault error
	// alarm is why the witness stopped the build.
	alarm   error
	crashed bool
	failure *finding.Finding
}

// build runs a driver behind the gate, with the witnesses on guard, and fills in the report's step.
func (w *walk) build(ctx context.Context, b build, step *report.Step) built {
	s, ws := w.s, b.ws
	limited, cancel := context.WithTimeout(ctx, s.job.timeout)
	defer cancel()
	open, pass := ws.gate.Open(limited, b.crash)
	open, stop := context.WithCancel(open)
	alarms := make([]error, len(w.workspaces))
	var guards sync.WaitGroup
	for i, guarded := range w.workspaces {
		if !b.request.PlanOnly {
			guards.Go(func() {
				alarms[i] = guarded.witness.Guard(open, witness.Intent{Meant: w.meant, Raced: ws.raced})
				stop()
			})
		}
	}
	result, err := b.start(open)
	stop()
	log := pass.End()
	guards.Wait()

	s.notes.addSecrets(result.Secrets...)
	s.notes.skip(result.Skipped...)
	s.notes.use(b.revision.Name, ws.permissions(log.Requests, result.Failure != nil))
	step.Plan, step.Requests, step.Log = reportPlan(result.Plan), reportRequests(log.Requests), result.Log
	out := built{Build: verdict.Build{Step: w.number(), Revision: b.revision.Name, Plan: result.Plan}, requests: log.Requests}
	failure := result.Failure
	switch alarm := errors.Join(alarms...); {
	case ctx.Err() != nil:
		out.fault = ctx.Err()
	case errors.Is(err, driver.ErrInput):
		text := err.Error()
		s.notes.redact(&text) // this error leaves the run without passing through a report
		out.fault = BadInput("%s", text)
		s.abort(out.fault)
	case log.Fault != nil, ws.ledger.Err() != nil:
		out.fault = errors.Join(log.Fault, ws.ledger.Err())
	case log.Refusal != "":
		out.fault = fmt.Errorf("%s needs more than stayput may do on an existing cluster: %s", b.revision.Name, log.Refusal)
	case log.Crashed:
		out.crashed, step.Outcome = true, report.Stopped
	case alarm != nil:
		out.alarm, step.Outcome, step.Error = alarm, report.Stopped, alarm.Error()
	case limited.Err() != nil:
		failure = &driver.Failure{Message: fmt.Sprintf("it passed its deadline of %s", s.job.timeout), Advice: "--timeout gives it longer"}
		if events := ws.witness.Events(ctx); len(events) > 0 {
			failure.Message += "; " + events[len(events)-1]
		}
		fallthrough
	case err == nil && failure != nil:
		found := verdict.Failure(out.Build, *failure, log.Requests)
		out.failure, step.Outcome, step.Error = &found, report.Failed, failure.Message
		if overloaded(log.Requests, failure.Message) {
			out.failure, out.fault = nil, fmt.Errorf("the cluster failed the build of %s: %s", b.revision.Name, failure.Message)
		}
	case err != nil:
		out.fault = fmt.Errorf("building %s: %w", b.revision.Name, err)
	}
	if out.fault != nil {
		step.Outcome, step.Error = report.Failed, explain(ctx, out.fault)
	}
	return out
}

func (b build) start(ctx context.Context) (driver.Result, error) {
	switch {
	case b.revision.broken != nil:
		message := strings.TrimPrefix(b.revision.broken.Error(), driver.ErrRevision.Error()+": ")
		return driver.Result{Failure: &driver.Failure{Message: message}}, nil
	case b.run != nil:
		return b.run(ctx)
	}
	b.request.Planned = b.ws.planned
	return b.revision.driver.Build(ctx, b.ws.Workspace, b.request)
}

// overloaded reports whether a build may have failed only because the API server did.
func overloaded(requests []gate.Request, message string) bool {
	return strings.Contains(message, "etcdserver:") || slices.ContainsFunc(requests, func(r gate.Request) bool {
		return r.Status == http.StatusServiceUnavailable || r.Status == http.StatusGatewayTimeout
	})
}

// meant reports whether the user has accepted the loss of a claim.
func (w *walk) meant(claim snapshot.Claim) bool {
	return verdict.Waives(w.s.job.Scenario.Accept, finding.DataLost, claim, w.builds)
}

func reportPlan(plan []driver.Change) []report.Change {
	var all []report.Change
	for _, c := range plan {
		change := report.Change{Address: c.Address, Attributes: c.Attributes, ForcedBy: c.ForcedBy}
		for _, action := range verdict.Actions(c) {
			change.Actions = append(change.Actions, string(action))
		}
		all = append(all, change)
	}
	return all
}

func reportRequests(requests []gate.Request) []report.Request {
	var all []report.Request
	index := map[report.Request]int{}
	for _, r := range requests {
		key := report.Request{Permission: permission(r), Name: r.Name, Status: r.Status}
		if _, ok := index[key]; !ok {
			index[key], all = len(all), append(all, key)
		}
		all[index[key]].Count++
	}
	return all
}
