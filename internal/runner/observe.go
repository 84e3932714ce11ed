package runner

import (
	"context"
	"slices"

	"github.com/stayput-project/stayput/internal/report"
	"github.com/stayput-project/stayput/internal/snapshot"
	"github.com/stayput-project/stayput/internal/standin"
	"github.com/stayput-project/stayput/internal/verdict"
	"github.com/stayput-project/stayput/internal/witness"
)

// observe waits for what a build or another step set going, and has files written to new claims.
func (w *walk) observe(ctx context.Context, ws *workspace, revision string, entry *report.Step) {
	if w.checkClaims(ctx, entry); w.ended {
		return
	}
	limited, cancel := context.WithTimeout(ctx, w.s.job.timeout)
	defer cancel()
	var survey witness.Survey
	err := w.trackNested(limited)
	if err == nil && ws.running {
		survey, err = ws.witness.Follow(limited)
	} else if err == nil {
		err = ws.witness.Settle(limited)
	}
	if err != nil {
		w.troubled(ctx, ws, err, revision)
		return
	}
	w.noteSurvey(ws, survey, revision)
	w.checkClaims(ctx, entry)
}

func (w *walk) noteSurvey(ws *workspace, survey witness.Survey, revision string) {
	s := w.s
	s.notes.skip(survey.Skipped...)
	for _, u := range survey.Unwritable {
		u.Prepared = u.Prepared || w.atBaseline(revision)
		w.unwritable = append(w.unwritable, unwritable{u, w.number()})
	}
	for _, f := range ws.witness.Followed() {
		if w.checked = true; w.bound[f.Claim.Name] == "" {
			w.bound[f.Claim.Name] = f.Volume.Name
		}
		w.bindVirtual(f)
	}
	if !s.job.standIn || !ws.running {
		return
	}
	specs := survey.Templates
	for _, pod := range survey.Pods {
		if spec, ok := ws.disguise.Original(pod); ok {
			specs = append(specs, spec)
		}
	}
	if ws.specsOf != "" && ws.specsOf != revision && w.history.Steps[len(w.steps)].Rollback == "" {
		for _, change := range standin.Unexercised(ws.specs, specs) {
			s.notes.skip(ws.generic(change))
		}
	}
	ws.specs, ws.specsOf = specs, revision
}

// checkClaims ends the history as soon as a volume is certain to go, unless that loss is meant.
func (w *walk) checkClaims(ctx context.Context, entry *report.Step) {
	entry.Claims = nil
	for _, ws := range w.workspaces {
		snap, err := ws.witness.Identities(ctx)
		if err != nil {
			w.fail(err)
			return
		}
		entry.Claims = append(entry.Claims, snap.Claims...)
		followed := ws.witness.Followed()
		for _, f := range followed {
			switch {
			case !verdict.Doomed(f, snap):
				continue
			case w.meant(f.Claim):
				w.judgeVolume(ctx, ws, f, &snap)
			case ws.running && hasOtherClaim(snap, followed):
				w.end(ctx, w.look) // the files may have been copied to it
				return
			default:
				w.end(ctx, nil)
				return
			}
			ws.witness.Drop(f.Claim.UID)
		}
	}
}

func hasOtherClaim(snap snapshot.Snapshot, followed []snapshot.Followed) bool {
	return slices.ContainsFunc(snap.Claims, func(c snapshot.Claim) bool {
		return !c.Deleting && !slices.ContainsFunc(followed, func(f snapshot.Followed) bool { return f.Claim.ID() == c.ID() })
	})
}
