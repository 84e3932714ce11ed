package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/finding"
)

// fact is a label with its lines. Every format words its facts alike.
type fact struct {
	Label string
	Lines []string
}

// addFact adds the lines that are not empty, if there are any.
func addFact(facts []fact, label string, lines ...string) []fact {
	if lines = given(lines); len(lines) > 0 {
		facts = append(facts, fact{label, lines})
	}
	return facts
}

// caveats are what the reader must know to trust a scenario's verdict.
func caveats(s Scenario) []fact {
	facts := addFact(nil, "identity", s.Identity)
	facts = addFact(facts, "storage", each(s.Classes, describeClass)...)
	facts = addFact(facts, "workload", when(s.StandIn, "a stand-in image ran in place of the workload's own"))
	facts = addFact(facts, "twin of", when(s.TwinOf != "", s.TwinOf+", whose fault it imitates with stand-ins"))
	facts = addFact(facts, "assumed", s.Assumed...)
	facts = addFact(facts, "not exercised", s.NotExercised...)
	return addFact(facts, "new permissions", describePermissions(s.NewPermissions)...)
}

// scenarioFacts are what was built, the caveats, and where the time went.
func scenarioFacts(s Scenario) []fact {
	facts := addFact(nil, "revisions", each(s.Revisions, func(r Revision) string { return joinGiven(": ", r.Name, r.Source) })...)
	facts = addFact(facts, "versions", describeVersions(s.Revisions)...)
	return addFact(append(facts, caveats(s)...), "time", describeTime(s)...)
}

// runFacts are those of the run as a whole.
func runFacts(r *Report) []fact {
	var facts []fact
	if c := r.Cluster; c != nil {
		facts = addFact(facts, "cluster", joinGiven(", ", c.Name, c.Origin,
			when(c.Kubernetes != "", "Kubernetes "+c.Kubernetes), "ready in "+duration(c.Seconds)))
	}
	return addFact(facts, "run", joinGiven(", ", duration(r.Seconds), when(r.Stayput != "", "stayput "+r.Stayput)))
}

func describeClass(c Class) string {
	profile := c.Profile
	if c.StandIn && !strings.Contains(profile, "stand-in") {
		profile = joinGiven(", ", profile, "a stand-in")
	}
	policy := when(c.ReclaimPolicy != "", "reclaimPolicy "+c.ReclaimPolicy+when(c.Assumed, " (assumed)"))
	return joinGiven(": ", "class "+c.Name, joinGiven(", ", profile, policy))
}

// describeVersions gives one line if all revisions were built alike, and else one for each.
func describeVersions(revisions []Revision) []string {
	lines := each(revisions, func(r Revision) string {
		return strings.Join(each(r.Versions, func(v Version) string { return joinGiven(" ", v.Name, v.Version) }), ", ")
	})
	if alike := slices.Compact(slices.Clone(lines)); len(alike) == 1 {
		return alike
	}
	for i, line := range lines {
		lines[i] = when(line != "", revisions[i].Name+": "+line)
	}
	return lines
}

// describePermissions gives a line for each resource and scope, with its verbs.
func describePermissions(permissions []Permission) []string {
	var targets []string
	verbs := map[string][]string{}
	for _, p := range permissions {
		target := joinGiven(" ", resourceName(p), scope(p))
		if verbs[target] == nil {
			targets = append(targets, target)
		}
		verbs[target] = append(verbs[target], p.Verb)
	}
	return each(targets, func(target string) string { return strings.Join(verbs[target], ", ") + " " + target })
}

// resourceName is written as for kubectl auth can-i: deployments.apps/scale.
func resourceName(p Permission) string {
	resource, sub, _ := strings.Cut(p.Resource, "/")
	return joinGiven("/", joinGiven(".", resource, p.Group), sub)
}

func scope(p Permission) string {
	switch p.Namespace {
	case OwnNamespace:
		return "in the workspace's namespace"
	case "":
		return "at cluster scope"
	}
	return "in namespace " + p.Namespace
}

func describeTime(s Scenario) []string {
	var builds int
	var building, witnessing, other, longest float64
	var slowest string
	for _, h := range s.Histories {
		for _, step := range h.Steps {
			if step.Shared != "" {
				continue
			}
			own := max(step.Seconds-step.WitnessSeconds, 0)
			witnessing += step.WitnessSeconds
			switch step.Action {
			case "start", "stop", "destroy", "rollback", "plan", "converge":
				builds, building = builds+1, building+own
			case "compare":
				witnessing += own
			default:
				other += own
			}
			if step.Seconds > longest {
				longest = step.Seconds
				slowest = fmt.Sprintf("slowest step: %s in %s, %s", stepTitle(step), h.Title(), duration(longest))
			}
		}
	}
	if slowest == "" {
		return nil
	}
	spent := joinGiven(", ", duration(building)+" in "+Count(builds, "build"), duration(witnessing)+" on pods and files",
		when(other >= 0.05, duration(other)+" in other steps"))
	return []string{duration(s.Seconds) + "; summed over histories, " + spent, slowest}
}

func stepTitle(s Step) string {
	return joinGiven(" ", s.Action, cmp.Or(s.Revision, s.Detail), when(s.Neighbour, "(neighbour)"))
}

func describeChange(c Change) string {
	return joinGiven("; ", strings.Join(c.Actions, " and ")+" "+c.Address,
		when(len(c.Attributes) > 0, "changes "+strings.Join(c.Attributes, ", ")),
		when(len(c.ForcedBy) > 0, "forced by "+strings.Join(c.ForcedBy, ", ")))
}

func describeRequest(r Request) string {
	return joinGiven(" ", fmt.Sprint(r.Status), r.Verb, resourceName(r.Permission), r.Name, scope(r.Permission),
		when(r.Count > 1, fmt.Sprintf("(%d times)", r.Count)))
}

func describeFile(d finding.FileDifference) string {
	return d.Path + ": " + d.What + when(d.Before != "" && d.After != "", ", "+d.Before+" → "+d.After)
}

func describeCrash(c CrashPoint) string {
	return joinGiven("; ", c.Detail, when(c.Advice != "", "try: "+c.Advice))
}

func each[T any](items []T, describe func(T) string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = describe(item)
	}
	return lines
}
