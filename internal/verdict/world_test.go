package verdict

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/finding"
	"github.com/stayput-project/stayput/internal/snapshot"
)

const (
	home = "/home/coder"
	dev  = "Deployment/ws/dev"
)

// world is a workspace that a test changes after its files were written.
type world struct {
	was    snapshot.Followed
	now    snapshot.Snapshot
	builds []Build
	// disk is what reading the volume directly would give.
	disk []snapshot.File
}

func newWorld(count int) *world {
	files := []snapshot.File{{Path: "tree", Content: "folder", Mode: "0755", Owner: "1000:1000", Writable: true}}
	for i := range count {
		files = append(files, snapshot.File{Path: fmt.Sprint("tree/", i), Content: fmt.Sprint("sum", i), Mode: "0600", Owner: "1000:1000", Writable: true})
	}
	view := func() []snapshot.View {
		return []snapshot.View{{Container: dev, Path: home, User: "1000:1000", Files: slices.Clone(files)}}
	}
	claim := snapshot.Claim{Namespace: "ns", Name: "home", UID: "claim-1", Volume: "pv"}
	volume := snapshot.Volume{Name: "pv", UID: "volume-1", Class: "standard", ReclaimPolicy: "Delete", Handle: "/data/1", ClaimUID: claim.UID}
	return &world{
		was: snapshot.Followed{Claim: claim, Volume: volume, Containers: []string{dev}, Trees: []snapshot.Tree{{Name: "tree", Files: files, Views: view()}}},
		now: snapshot.Snapshot{
			Claims: []snapshot.Claim{claim}, Volumes: []snapshot.Volume{volume}, Up: true,
			Containers: []snapshot.Container{container("dev")}, Readings: []snapshot.Reading{{Tree: "tree", Views: view()}},
		},
		disk: slices.Clone(files),
	}
}

func container(name string) snapshot.Container {
	return snapshot.Container{Workload: "Deployment/ws", Name: name, Mounts: []snapshot.Mount{{Path: home, Claim: "ns/home"}}}
}

func (w *world) view() *snapshot.View     { return &w.now.Readings[0].Views[0] }
func (w *world) mount() *snapshot.Mount   { return &w.now.Containers[0].Mounts[0] }
func (w *world) volume() *snapshot.Volume { return &w.now.Volumes[0] }
func (w *world) blind()                   { w.now.Readings[0].Views = nil }
func (w *world) failed()                  { w.now.Up, w.now.Containers, w.now.Readings = false, nil, nil }
func (w *world) down()                    { w.now.Up, w.now.Down, w.now.Readings = false, "it crashes", nil }
func (w *world) retain()                  { w.was.Volume.ReclaimPolicy, w.volume().ReclaimPolicy = "Retain", "Retain" }

func (w *world) longhorn() *snapshot.Backend {
	was := snapshot.Backend{Name: "lh", UID: "backend-1", Robustness: "healthy", Claim: "ns/home"}
	w.was.Volume.Backend, w.volume().Backend = &was, new(was)
	return w.volume().Backend
}

// switchTo mounts a new claim, on a new volume.
func (w *world) switchTo(name string) {
	w.now.Claims = append(w.now.Claims, snapshot.Claim{Namespace: "ns", Name: name, UID: "claim-2", Volume: "pv2"})
	w.now.Volumes = append(w.now.Volumes, snapshot.Volume{Name: "pv2", UID: "volume-2", ReclaimPolicy: "Delete", Handle: "/data/2", ClaimUID: "claim-2"})
	w.mount().Claim = "ns/" + name
}

// sidecar adds a container that sees these files, before and after.
func (w *world) sidecar(files []snapshot.File) {
	side := container("side")
	view := snapshot.View{Container: side.ID(), Path: home, User: "2000:2000", Files: files}
	w.was.Containers, w.was.Trees[0].Views = append(w.was.Containers, side.ID()), append(w.was.Trees[0].Views, view)
	w.now.Containers, w.now.Readings[0].Views = append(w.now.Containers, side), append(w.now.Readings[0].Views, view)
}

func (w *world) removeContainer(i int) {
	w.now.Containers = slices.Delete(w.now.Containers, i, i+1)
	w.now.Readings[0].Views = slices.Delete(w.now.Readings[0].Views, i, i+1)
}

// judge reads the volume only when the verdict asks for that, as the runner does.
func (w *world) judge(t testing.TB) Fate {
	t.Helper()
	fate, err := Judge(w.was, w.now, w.builds)
	if errors.Is(err, ErrUnread) {
		now := w.now
		if now.Readings = slices.Clone(now.Readings); len(now.Readings) == 0 {
			now.Readings = []snapshot.Reading{{Tree: "tree"}}
		}
		now.Readings[0].Direct = &snapshot.View{Files: w.disk}
		fate, err = Judge(w.was, now, w.builds)
	}
	if err != nil {
		t.Fatal(err)
	}
	return fate
}

// codes writes findings as their codes, with a question mark after a warning.
func codes(findings []finding.Finding) string {
	var words []string
	for _, f := range findings {
		words = append(words, string(f.Code)+map[finding.Severity]string{finding.Warning: "?"}[f.Severity])
	}
	return strings.Join(words, " ")
}
