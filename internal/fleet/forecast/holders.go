package forecast

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stayput-project/stayput/internal/fleet/eval"
)

// volumes returns the fate of each volume in the state, and of whatever may hold volumes that the state does not show.
func (j *judge) volumes() []Volume {
	var all []Volume
	add := func(h *held, o outcome) {
		all = append(all, Volume{Address: h.Address.String(), Object: h.label(), Fate: o.fate, Reason: o.reason, Advice: o.advice})
	}
	namespaces := map[*held]outcome{}
	var order []*held
	failure := outcome{fate: Migrated}
	for _, h := range j.prior {
		if refused := j.refusal(h); refused.fate != "" {
			refused.reason = "is not reached: " + h.Address.String() + " " + refused.reason
			failure.worsen(refused)
		}
		if h.Managed() && h.kind() == Namespace {
			namespaces[h], _ = j.follow(h)
			order = append(order, h)
		}
	}
	inhabited := map[*held]bool{}
	for _, h := range j.prior {
		o, holds := j.holder(h)
		if !holds {
			continue
		}
		id, _ := h.identity()
		for _, namespace := range order {
			if its, basis := namespace.identity(); its.Name == id.Namespace || basis.Why != "" {
				inhabited[namespace] = true
				o.worsen(inherit(namespaces[namespace], namespace, basis.Why == "" && (id.Kind == Claim || id.Kind == StatefulSet)))
			}
		}
		o.worsen(j.owners(h))
		o.worsen(failure)
		add(h, o)
	}
	for _, namespace := range order {
		if o := namespaces[namespace]; !inhabited[namespace] && (o.fate == Destroyed || o.fate == Unknown) {
			add(namespace, outcomef(Unknown, "%s, and may hold claims that are not in the state", o.reason).advised(o.advice))
		}
	}
	return append(all, j.unseen(len(all) > 0)...)
}

// inherit is what a namespace's outcome means for something in it, which is sure to hold data or not.
func inherit(o outcome, namespace *held, sure bool) outcome {
	if o.loose {
		return outcome{}
	}
	if o.fate == Destroyed && !sure {
		o.fate = Unknown
	}
	o.reason = "is in the namespace " + namespace.Address.String() + ", which " + o.reason
	return o
}

// owners follows a manifest's owner references, since the cluster deletes an object whose owner is gone.
func (j *judge) owners(h *held) outcome {
	result := outcome{fate: Migrated}
	id, _ := h.identity()
	for _, reference := range h.get(field{"metadata", "owner_references"}).Items() {
		wanted := Identity{Kind: Kind(strings.ToLower(textOf(reference.At("kind")))), Name: textOf(reference.At("name"))}
		if wanted.Kind.Namespaced() {
			wanted.Namespace = id.Namespace
		}
		owner := j.prior.holding(wanted)
		if owner == nil {
			continue
		}
		o, _ := j.follow(owner)
		if o.fate != Destroyed {
			o = outcomef(Unknown, "may be replaced in ways that stayput does not know").advised(checkAdvice)
		}
		o.reason = "is owned by " + owner.Address.String() + ", which " + o.reason
		result.worsen(o)
	}
	return result
}

const checkAdvice = "stayput check OLD NEW, which applies the change and looks at the claims"

// holder returns the fate of the data in an object. Holds is false for an object that has none.
func (j *judge) holder(h *held) (o outcome, holds bool) {
	if !h.Managed() {
		return outcome{}, false
	}
	switch kind := h.kind(); {
	case kind == Claim || kind == PersistentVolume || kind == Foreign:
		o, _ = j.follow(h)
		return o, true
	case kind == StatefulSet && !isEmpty(h.get(templatesField)):
		return j.statefulSet(h), true
	case kind == Release || h.isCustom():
		if o, _ = j.follow(h); o.fate == Destroyed {
			o = outcomef(Unknown, "%s, and may take claims along that are not in the state", o.reason).advised(checkAdvice)
		}
		return o, kind == Release || o.fate == Unknown
	}
	return outcome{}, false
}

// otherChanges judges a resource in which any change may cost data: it is safe only if there is none.
func (j *judge) otherChanges(h *held, i *eval.Instance) outcome {
	unsure := func(what string) outcome {
		return outcomef(Unknown, "may change in a way that costs data: %s", what).advised(checkAdvice)
	}
	names := i.Block.Arguments()
	switch {
	case i.Block.Ignores():
		return outcome{}
	case h.kind() == Foreign:
		return unsure("stayput does not know its provider")
	case h.kind() == Release && (isEmpty(i.At("version")) || isEmpty(i.At("repository")) && !strings.HasPrefix(textOf(i.At("chart")), "oci://")):
		return unsure("its chart is local or has no pinned version")
	case h.kind() == Release:
		// Leaving out one of these is a change too.
		names = append(names, "values", "set", "set_list", "set_sensitive", "postrender")
	}
	for _, name := range names {
		want, have := i.At(name), h.at(name)
		j.basis.Use(want)
		switch {
		case i.Block.Ignores(name):
		case !want.IsWhollyKnown():
			return unsure(want.Why)
		case h.kind() == Release && canonical(have.Value, true) != canonical(want.Value, true), h.kind() != Release && !subsumes(have.Value, want.Value):
			return unsure(name + " changes")
		}
	}
	if setting := dropped(h, i); setting != nil {
		return unsure(setting.String() + " is no longer set")
	}
	return outcome{}
}

var (
	templatesField = field{"spec", "volume_claim_template"}
	replicasField  = field{"spec", "replicas"}
	whenDeleted    = field{"spec", "persistent_volume_claim_retention_policy", "when_deleted"}
	whenScaled     = field{"spec", "persistent_volume_claim_retention_policy", "when_scaled"}
)

// statefulSet judges the claims of a StatefulSet, which are named after it and outlive it unless its policy says otherwise.
func (j *judge) statefulSet(h *held) outcome {
	o, instance := j.follow(h)
	id, _ := h.identity()
	deletes := textOf(h.get(whenDeleted)) == "Delete"
	switch {
	case o.fate == Destroyed && deletes:
		o.reason += ", and its retention policy deletes its claims"
		return o
	case o.fate == Destroyed:
		twin, basis := j.builds[0].declaring(id)
		if twin == nil && basis.Why == "" {
			return outcomef(Stranded, "%s, and its claims are left behind", o.reason).advised(o.advice)
		}
		return outcomef(Unknown, "%s; its claims stay, but the build may fail or go on without them", o.reason).advised(checkAdvice)
	case instance == nil:
		return o
	}
	config := j.builds[0].planned(instance)
	templates, policy := config.get(templatesField), config.get(whenDeleted)
	for _, template := range h.get(templatesField).Items() {
		name := textOf(template.At(nameField...))
		if !slices.ContainsFunc(templates.Items(), func(t eval.Value) bool { return textOf(t.At(nameField...)) == name }) {
			lost := outcomef(Stranded, "loses a claim template, whose claims are left behind")
			if !templates.IsWhollyKnown() {
				lost = outcomef(Unknown, "may lose a claim template: %s", templates.Why)
			} else if deletes && !config.isManifest() {
				lost = protect(instance, outcomef(Destroyed, "is replaced, since a claim template changes, and its retention policy deletes its claims"))
			}
			o.worsen(lost)
		}
	}
	for _, b := range j.builds {
		here, _ := b.root.Find(instance.Address)
		if here == nil && textOf(policy) == "Delete" {
			o.worsen(outcomef(Destroyed, "is deleted at a stop, and its retention policy deletes its claims"))
		} else if here != nil {
			o.worsen(scaling(h.subject, b.planned(here)))
			if b.transition == stop {
				// The state may be of a stopped workspace, which has no replicas until it starts.
				o.worsen(scaling(config, b.planned(here)))
			}
		}
	}
	if deletes || !policy.IsKnown() {
		o.worsen(outcomef(Unknown, "may delete its claims when it is replaced, and stayput does not know all that replaces one").advised(checkAdvice))
	}
	return o
}

func scaling(before, config subject) outcome {
	policy, replicas := config.get(whenScaled), config.get(replicasField)
	if policy.IsKnown() && textOf(policy) != "Delete" && textOf(before.get(whenScaled)) != "Delete" || replicas.IsNull() {
		return outcome{}
	}
	want, wantErr := strconv.Atoi(textOf(replicas))
	have, haveErr := strconv.Atoi(textOf(before.get(replicasField)))
	switch {
	case wantErr == nil && haveErr == nil && want >= have:
		return outcome{}
	case wantErr == nil && haveErr == nil && textOf(policy) == "Delete":
		return outcomef(Destroyed, "is scaled down, and its retention policy deletes the claims of the replicas that go")
	}
	return outcomef(Unknown, "may be scaled down, and its retention policy may then delete claims")
}

// unseen names the volumes that a workspace may have although its state does not show them.
func (j *judge) unseen(hasVolumes bool) []Volume {
	if len(j.prior) == 0 {
		return nil
	}
	var all []Volume
	first := j.builds[0]
	missing := func(kind Kind, reason string, matters func(*eval.Instance) bool) {
		instances, _ := first.instances(kind)
		for _, i := range instances {
			if j.prior.at(i.Address) == nil && matters(i) {
				all = append(all, Volume{Address: i.Address.String(), Fate: Unknown, Reason: reason, Advice: checkAdvice})
			}
		}
	}
	if textOf(j.prior.workspace().At("start_count")) == "0" {
		const reason = "is not in the state of a stopped workspace, and neither are its claims"
		missing(StatefulSet, reason, func(i *eval.Instance) bool { return !isEmpty(declared(i).get(templatesField)) })
		missing(Release, reason, func(*eval.Instance) bool { return true })
	}
	if !hasVolumes && j.forgetsClaims() {
		missing(Claim, "is not in the state, but may exist: a failed build can forget a claim, and no import takes it back", func(i *eval.Instance) bool {
			return !slices.ContainsFunc(first.imports(), func(m imported) bool { return i.Address.Within(m.to) })
		})
	}
	return all
}

func (r *Revision) forgetsClaims() bool {
	for _, s := range r.Statements {
		if s.Block.Type == "removed" && s.Forgets() && (TypeKind(s.From.Last().Type) == Claim || TypeKind(s.From.Last().Type) == "") {
			return true
		}
	}
	return false
}
