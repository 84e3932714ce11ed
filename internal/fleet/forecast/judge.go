package forecast

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/fleet/address"
	"github.com/stayput-project/stayput/internal/fleet/eval"
	"github.com/stayput-project/stayput/internal/fleet/outline"
	"github.com/stayput-project/stayput/internal/fleet/state"
)

// judge follows the objects of one state through a start and, for Coder, a stop.
type judge struct {
	*Revision
	prior prior
	// builds begins with the start.
	builds []*build
	// basis gathers what the fates rest on.
	basis eval.Value
}

func (r *Revision) judge(s *state.State) *judge {
	j := &judge{Revision: r, prior: r.prior(s)}
	j.builds = []*build{r.build(j.prior, start)}
	if slices.ContainsFunc(r.Root().All(), func(m *outline.Module) bool {
		return slices.ContainsFunc(m.Steps, func(step address.Step) bool { return step.Type == workspaceType })
	}) {
		j.builds = append(j.builds, r.build(j.prior, stop))
	}
	return j
}

// outcome is what happens to one object.
type outcome struct {
	fate           Fate
	reason, advice string
	// loose marks an object that is left in the cluster by a build that succeeds.
	loose bool
}

func outcomef(fate Fate, format string, args ...any) outcome {
	return outcome{fate: fate, reason: fmt.Sprintf(format, args...)}
}

func (o outcome) advised(advice string) outcome {
	o.advice = advice
	return o
}

// worsen takes the other outcome if it is graver.
func (o *outcome) worsen(other outcome) {
	if other.fate != "" && other.fate.graver(o.fate) {
		*o = other
	}
}

const fixAdvice = "stayput fix OLD NEW, with the revision that these workspaces are on as OLD"

// follow says what happens to the object itself, whatever it holds. The instance is the one that manages it after a start, or nil.
func (j *judge) follow(h *held) (outcome, *eval.Instance) {
	first := j.builds[0]
	if refused := j.refusal(h); refused.fate != "" {
		return refused, nil
	}
	at := h.route.End
	instance, basis := first.root.Find(at)
	result := outcomef(Migrated, "is as NEW declares it")
	switch {
	case basis.Why != "":
		return outcomef(Unknown, "may not be declared: %s", basis.Why), nil
	case instance == nil:
		if result, at = j.orphan(h, basis); at == nil {
			return result, nil
		}
		instance, _ = first.root.Find(at)
	case h.Deposed:
		return outcomef(Destroyed, "is deposed, so the next build deletes it"), nil
	case h.Tainted:
		return protect(instance, outcomef(Destroyed, "is tainted, so the next build replaces it").advised("terraform untaint, before the next build")), nil
	case !at.Equal(h.Address):
		result = outcomef(Migrates, "moves to %s", at)
	}
	for _, b := range j.builds {
		here, basis := b.root.Find(at)
		j.basis.Use(basis)
		var o outcome
		switch {
		case basis.Why != "":
			o = outcomef(Unknown, "may not be declared: %s", basis.Why)
		case here == nil && h.kind() == StatefulSet:
			// Whether its claims outlive a stop is up to its retention policy.
		case here == nil:
			o = protect(instance, outcomef(Destroyed, "is deleted").advised("declare it whether the workspace runs or not"))
		default:
			o = j.changes(b, h, here)
		}
		if b.transition == stop && o.fate != "" {
			o.reason = "at a stop " + o.reason
		}
		result.worsen(o)
	}
	return result, instance
}

// refusal is the outcome of a move that Terraform or the provider will not make, or else has no fate.
func (j *judge) refusal(h *held) outcome {
	from, to := h.Type(), h.route.End.Last().Type
	switch {
	case !h.Managed() || len(h.route.Taken) == 0:
	case from != to && strings.HasPrefix(to, "kubernetes_"):
		return outcomef(Stranded, "is moved to the type %s, which the provider refuses, so the build fails", to).advised(fixAdvice)
	case from != to:
		return outcomef(Unknown, "is moved to the type %s, which its provider may refuse", to)
	default:
		if still, _ := j.builds[0].root.Find(h.Address); still != nil {
			return outcomef(Stranded, "is moved but still declared, so the build fails")
		}
	}
	return outcome{}
}

// protect turns a deletion into a failed build where prevent_destroy is set.
func protect(i *eval.Instance, o outcome) outcome {
	if o.fate == Destroyed && i != nil && i.Block.Lifecycle("prevent_destroy").Literal() == "true" {
		o.fate, o.reason = Stranded, o.reason+", which prevent_destroy refuses, so the build fails"
	}
	return o
}

// removals returns the indices of the removed blocks that cover an address.
func (r *Revision) removals(a address.Address) []int {
	var all []int
	for n, s := range r.Statements {
		if s.Block.Type == "removed" && a.Within(s.Subject()) {
			all = append(all, n)
		}
	}
	return all
}

// orphan follows an object that nothing declares at its address. If it is imported, the address says where to.
func (j *judge) orphan(h *held, basis eval.Value) (outcome, address.Address) {
	j.basis.Use(basis)
	end := h.route.End
	removals := j.removals(end)
	switch block := j.Root().Find(end); {
	case slices.ContainsFunc(removals, func(n int) bool { return !j.Statements[n].Forgets() }):
		return outcomef(Destroyed, "is under a removed block without destroy = false").advised("add lifecycle { destroy = false } to the removed block"), nil
	case len(removals) > 0:
		return j.forgotten(h)
	case h.route.Blocked:
		return outcomef(Destroyed, "cannot be moved, since the state has an object at its new address, and is deleted"), nil
	case block != nil:
		return protect(&eval.Instance{Block: block}, outcomef(Destroyed, "is deleted, since count or for_each no longer yields %s", end).advised(fixAdvice)), nil
	case !end.Equal(h.Address):
		return outcomef(Destroyed, "moves to %s, which is not in the configuration", end).advised(fixAdvice), nil
	}
	advice := "a moved block, or for a new type a removed block with destroy = false and an import; both must stay while a straggler exists"
	return outcomef(Destroyed, "is no longer in the configuration").advised(advice), nil
}

func (j *judge) forgotten(h *held) (outcome, address.Address) {
	first := j.builds[0]
	id, basis := h.identity()
	if h.kind() == Foreign || basis.Why != "" || id.Name == "" {
		return outcomef(Unknown, "is forgotten, and stayput cannot tell whether it is imported"), nil
	}
	doubt := ""
	for _, m := range first.imports() {
		target, targetBasis := first.root.Find(m.to)
		switch {
		case m.basis.Why != "" && m.mayTake(h):
			doubt = m.basis.Why
		case !m.takes(h) || j.prior.at(m.to) != nil:
		case targetBasis.Why != "":
			doubt = targetBasis.Why
		case target == nil:
			return outcomef(Stranded, "is imported as %s, which is not declared, so the build fails", m.to), nil
		case declared(target).kind() == id.Kind:
			j.basis.Use(m.basis)
			return outcomef(Migrates, "is forgotten, and imported as %s", m.to), m.to
		}
	}
	if doubt != "" {
		return outcomef(Unknown, "is forgotten, and may not be imported: %s", doubt), nil
	}
	const advice = "put the import back until these workspaces have been built with it"
	twin, basis := first.declaring(id)
	switch {
	case twin != nil && j.prior.at(twin.Address) != nil:
		return outcomef(Migrates, "is forgotten, and stays as %s", twin.Address), nil
	case twin != nil:
		return outcomef(Stranded, "is forgotten and not imported, so creating %s fails: it already exists", twin.Address).advised(advice), nil
	case basis.Why != "":
		return outcomef(Unknown, "is forgotten and not imported, and may be created again: %s", basis.Why).advised(advice), nil
	}
	return outcome{fate: Stranded, reason: "is forgotten, and nothing takes it over", loose: true}, nil
}

// changes says what a build does to an object that an instance manages. It has no fate if nothing that matters changes.
func (j *judge) changes(b *build, h *held, i *eval.Instance) outcome {
	result := outcome{fate: Migrated}
	kind := h.kind()
	rules := nameRules
	if kind.Namespaced() {
		rules = namespacedRules
	}
	switch wanted := declared(i).kind(); {
	case i.Block.Ignores(declared(i).path(field{"kind"})...) && h.isManifest():
	case wanted == "":
		return outcomef(Unknown, "may be replaced: its kind is not known")
	case wanted != kind:
		return protect(i, outcomef(Destroyed, "is replaced: its kind changes"))
	}
	if kind == Foreign {
		rules = nil
	}
	for _, r := range rules {
		result.worsen(j.apply(r, h, i, true))
	}
	switch kind {
	case Claim:
		for _, r := range claimRules {
			result.worsen(j.apply(r, h, i, !declared(i).isManifest()))
		}
	case Release, PersistentVolume, Foreign:
		result.worsen(j.otherChanges(h, i))
	}
	result.worsen(j.manifestChanges(h, i))
	result.worsen(triggers(b, i))
	result.worsen(j.providerChange(h, i))
	if result.fate == Migrated {
		return outcome{}
	}
	return protect(i, result)
}

// apply turns a rule's difference into an outcome. A field that does not force a replacement cannot be changed at all.
func (j *judge) apply(r rule, h *held, i *eval.Instance, forces bool) outcome {
	difference, basis := r.compare(h, i)
	j.basis.Use(basis)
	switch {
	case difference == same:
		return outcome{}
	case difference == grown:
		return outcomef(Migrates, "grows in place, if its class allows that")
	case difference == undecided:
		return outcomef(Unknown, "may be replaced, if %s changes: %s", r.field, basis.Why)
	case !forces && declared(i).resourceType == kubectlType:
		return outcomef(Unknown, "may be replaced: %s", r.describe(basis))
	case !forces:
		return outcomef(Stranded, "cannot be updated, so the build fails: %s", r.describe(basis))
	}
	replaced := outcomef(Destroyed, "is replaced: %s", r.describe(basis)).advised(fixAdvice)
	if len(basis.Assumed) > 0 {
		replaced.reason += " (" + basis.Assumed[0] + ")"
	}
	return replaced
}

// manifestChanges follows what replaces a manifest of any kind: another apiVersion, and under kubectl's force_new any edit.
func (j *judge) manifestChanges(h *held, i *eval.Instance) outcome {
	result, config := outcome{fate: Migrated}, declared(i)
	if config.isManifest() && h.Type() == config.resourceType {
		result.worsen(j.apply(apiVersionRule, h, i, config.resourceType == ManifestType))
	}
	if config.resourceType != kubectlType || i.Block.Ignores("yaml_body") {
		return result
	}
	force, want := i.At("force_new"), i.At("yaml_body")
	j.basis.Use(force)
	switch {
	case force.IsKnown() && textOf(force) != "true", want.IsKnown() && textOf(want) == textOf(h.at("yaml_body")):
	case force.IsKnown() && want.IsKnown():
		result.worsen(outcomef(Destroyed, "is replaced: yaml_body changes, and force_new is set").advised("leave out force_new"))
	default:
		result.worsen(outcomef(Unknown, "may be replaced, by force_new: %s", cmp.Or(force.Why, want.Why)))
	}
	return result
}

// triggers follows replace_triggered_by.
func triggers(b *build, i *eval.Instance) outcome {
	attribute := i.Block.Lifecycle("replace_triggered_by")
	if attribute == nil {
		return outcome{}
	}
	for _, reference := range outline.References(attribute) {
		step, _ := outline.Referent(reference)
		if step.Type == "count" || step.Type == "each" {
			continue
		}
		expansion := i.Scope().Expand(step)
		if expansion.Basis.Why != "" || slices.ContainsFunc(expansion.Instances, func(trigger *eval.Instance) bool { return !b.kept(trigger).IsKnown() }) {
			return outcomef(Unknown, "is replaced if %s changes, by replace_triggered_by", step)
		}
	}
	return outcome{}
}

// providerChange notices another provider configuration, which may lead to another cluster.
func (j *judge) providerChange(h *held, i *eval.Instance) outcome {
	_, was, _ := strings.Cut(h.Provider, `"].`)
	if _, now, _ := strings.Cut(j.Root().Provider(i.Address), "."); was != now {
		return outcomef(Unknown, "gets another provider configuration, which may lead to another cluster")
	}
	return outcome{}
}
