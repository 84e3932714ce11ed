package witness

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/stayput-project/stayput/internal/snapshot"
)

// ErrDoomed says that a followed claim was deleted, and that the build would only wait for it.
var ErrDoomed = errors.New("a claim was deleted, so the build was stopped")

// How long a build may go on after it deleted a claim whose volume goes with it.
const (
	// stuckPatience applies where Terraform would wait twenty minutes for the claim to go.
	stuckPatience = 2 * time.Second
	// gonePatience leaves time to see what takes the claim's place.
	gonePatience = 15 * time.Second
)

// Intent is what a build has in mind for claims.
type Intent struct {
	// Meant says whether the loss of a claim is intended.
	Meant func(snapshot.Claim) bool
	// Raced says whether the plan deletes a claim under one address, and creates its namesake under another.
	Raced func(snapshot.Claim) bool
}

// deletion is what is known of a followed claim that a build has deleted.
type deletion struct {
	// held says that a pod still uses the claim, and lost that its files go with it against the user's will.
	held, lost bool
	// overtaken says that a namesake won the race, which the deletion may take for the claim that it waits for.
	overtaken bool
}

// ends reports whether there is no more to learn from the build, that long after the deletion.
func (d deletion) ends(after time.Duration) bool {
	return (d.lost && (d.held || d.overtaken) && after > stuckPatience) || ((d.held || d.lost) && after > gonePatience)
}

// Guard watches over a build until ctx ends. It returns ErrDoomed or a *Trouble as soon as the build's end is known,
// and nil otherwise.
func (w *Witness) Guard(ctx context.Context, intent Intent) error {
	doctor := newDoctor(w)
	since := map[string]time.Time{}
	err := w.Watcher.until(ctx, func() (bool, error) {
		s, err := w.scene(ctx, false)
		if err != nil {
			return false, err
		}
		w.hurry(ctx, s)
		for _, f := range w.followed {
			claim := s.claim(f.Claim.UID)
			if claim != nil && claim.DeletionTimestamp == nil {
				continue
			}
			if since[f.Claim.UID].IsZero() {
				since[f.Claim.UID] = time.Now()
				if volume, err := w.getVolume(ctx, f.Volume.Name); err == nil && volume != nil {
					f.volume = volume
				}
			}
			cloned := slices.ContainsFunc(s.claims, func(c *corev1.PersistentVolumeClaim) bool { return c.Spec.DataSource != nil })
			namesake := slices.ContainsFunc(s.claims, func(c *corev1.PersistentVolumeClaim) bool { return claimID(c) == f.Claim.ID() })
			d := deletion{
				held:      claim != nil && s.held[f.Claim.ID()],
				lost:      f.volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete && !cloned && !intent.Meant(f.Claim),
				overtaken: claim == nil && namesake && intent.Raced(f.Claim),
			}
			if d.ends(time.Since(since[f.Claim.UID])) {
				return false, ErrDoomed
			}
		}
		return false, doctor.examine(ctx, s)
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}
