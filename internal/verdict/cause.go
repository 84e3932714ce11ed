package verdict

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/finding"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/snapshot"
)

const claimKind = "PersistentVolumeClaim"

func destroys(c driver.Change) bool {
	return c.Action == scenario.ActionDelete || c.Action == scenario.ActionReplace
}

func names(o *driver.Object, kind, namespace, name string) bool {
	return o != nil && o.Kind.Kind == kind && o.Name == name && (o.Namespace == namespace || o.Namespace == "")
}

// Raced reports whether a plan deletes a claim under one address and creates its namesake under another, in no order.
func Raced(claim snapshot.Claim, plan []driver.Change) bool {
	has := func(action scenario.Action) bool {
		return slices.ContainsFunc(plan, func(c driver.Change) bool {
			return c.Action == action && names(cmp.Or(c.Before, c.After), claimKind, claim.Namespace, claim.Name)
		})
	}
	return has(scenario.ActionDelete) && has(scenario.ActionCreate)
}

// suspect is a way in which a change can take a claim away. Its text follows the change's reason.
type suspect struct {
	fits func(driver.Change) bool
	text string
}

func (c volumeCase) suspects() []suspect {
	claim := c.was.Claim
	ownerKind, ownerName, _ := strings.Cut(claim.Owner, "/")
	if c.claim != nil && c.claim.Owner != "" {
		ownerKind, ownerName, _ = strings.Cut(c.claim.Owner, "/")
	}
	destroyed := func(kind, name string) func(driver.Change) bool {
		return func(ch driver.Change) bool { return destroys(ch) && names(ch.Before, kind, claim.Namespace, name) }
	}
	changed := func(kind string) func(driver.Change) bool {
		return func(ch driver.Change) bool {
			return ch.Before != nil && ch.Before.Kind.Kind == kind && (destroys(ch) || ch.Action == scenario.ActionUpdate)
		}
	}
	return []suspect{
		{destroyed("Namespace", claim.Namespace), ", and the namespace takes the claim with it"},
		{destroyed(claimKind, claim.Name), ""},
		{destroyed(ownerKind, ownerName), ", and it owns the claim"},
		{destroyed("PersistentVolume", c.was.Volume.Name), ""},
		{changed("HelmRelease"), ", and the claim goes with the release"},
		{changed("StatefulSet"), ", and its retention policy deletes the claim"},
	}
}

// blameDeletion finds the planned change that took the claim away.
func (c volumeCase) blameDeletion(f *finding.Finding) {
	for _, s := range c.suspects() {
		for _, b := range slices.Backward(c.builds) {
			ch := find(b.Plan, s.fits)
			if ch == nil {
				continue
			}
			reason := cmp.Or(ch.Reason, map[scenario.Action]string{scenario.ActionDelete: "is deleted", scenario.ActionReplace: "is replaced"}[ch.Action], "changes")
			if forced := strings.Join(ch.ForcedBy, ", "); !strings.Contains(reason, forced) {
				reason += " (" + forced + ")"
			}
			f.Step, f.Advice = b.Step, advice(*ch)
			f.Cause = c.cause(b, *ch, ch.Address+" "+reason+s.text)
			f.Cause.Attributes = ch.ForcedBy
			return
		}
	}
	f.Cause = &finding.Cause{Text: "no plan shows it: a step, a hook or a controller deleted the claim"}
}

// cause places a change in its revision or, if its block vanished, in the last one that had it.
func (c volumeCase) cause(b Build, ch driver.Change, text string) *finding.Cause {
	cause := &finding.Cause{Text: text, Address: ch.Address, Revision: b.Revision, File: ch.Location.File, Line: ch.Location.Line}
	for _, earlier := range slices.Backward(c.builds) {
		if was := find(earlier.Plan, func(o driver.Change) bool { return o.Address == ch.Address }); cause.File == "" && was != nil && was.Location.File != "" {
			cause.Revision, cause.File, cause.Line = earlier.Revision, was.Location.File, was.Location.Line
		}
	}
	return cause
}

func advice(ch driver.Change) string {
	switch manifest := strings.Contains(ch.Address, "/") && !strings.Contains(ch.Address, "["); {
	case manifest && ch.Before.Kind.Kind == "StatefulSet":
		return "keep the StatefulSet's name and replicas, or set its persistentVolumeClaimRetentionPolicy to Retain first"
	case manifest && strings.Contains(ch.Reason, "hook"):
		return "make it an ordinary object, or a hook that runs on install only"
	case manifest && ch.Action == scenario.ActionReplace:
		return "leave the claim as it is, and take the force setting off it"
	case manifest && strings.Contains(ch.Reason, "rendered chart"):
		return "keep its name, or first release a version that marks it argocd.argoproj.io/sync-options: Prune=false"
	case manifest:
		return "keep its name, or first release a version that marks it to be kept (helm.sh/resource-policy: keep, or a no-prune annotation)"
	case len(ch.ForcedBy) > 0:
		return "keep the old value, or lifecycle { ignore_changes } on it: existing workspaces then keep what they have"
	case strings.Contains(ch.Reason, "count"), strings.Contains(ch.Reason, "for_each"):
		return "let it exist whether the workspace runs or not; for a new index or key, a moved block"
	case ch.Action == scenario.ActionDelete:
		return "a moved block; for a new resource type, a removed block with destroy = false, and an import (stayput fix writes and proves either)"
	}
	return "keep what the claim belongs to in place"
}

// blameWorkload names the container, and the address that declares it.
func (c volumeCase) blameWorkload(f *finding.Finding, s sight, what string) {
	id := s.was.Container
	if s.container != nil {
		id = s.container.ID()
	}
	parts := strings.SplitN(id, "/", 3)
	c.blameLastBuild(f, "container "+parts[len(parts)-1]+" "+what)
	if len(parts) < 3 {
		return
	}
	name, _, _ := strings.Cut(parts[1], "#")
	for _, b := range slices.Backward(c.builds) {
		declares := func(ch driver.Change) bool {
			return names(cmp.Or(ch.After, ch.Before), parts[0], c.was.Claim.Namespace, name)
		}
		if ch := find(b.Plan, declares); ch != nil {
			f.Cause = c.cause(b, *ch, ch.Address+": "+f.Cause.Text)
			return
		}
	}
}

func (c volumeCase) blameLastBuild(f *finding.Finding, text string) {
	f.Cause = &finding.Cause{Text: text}
	if len(c.builds) > 0 {
		last := c.builds[len(c.builds)-1]
		f.Step, f.Cause.Revision = last.Step, last.Revision
	}
}

// addresses returns those under which the plans have known a claim.
func addresses(claim snapshot.Claim, builds []Build) []string {
	var all []string
	for _, b := range builds {
		for _, ch := range b.Plan {
			if names(ch.Before, claimKind, claim.Namespace, claim.Name) || names(ch.After, claimKind, claim.Namespace, claim.Name) {
				all = append(all, ch.Address)
			}
		}
	}
	return all
}
