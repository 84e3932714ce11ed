package main

import (
	"fmt"
	"slices"
)

// subject names a thing that is measured.
type subject string

const (
	warmRun      subject = "stayput"
	peerInTurn   subject = "Terratest, in turn"
	peerParallel subject = "Terratest, in parallel"
	bareBuilds   subject = "floor"
	coldRun      subject = "stayput, cold"
	clusterStart subject = "stayput cluster up"
	kindStart    subject = "kind create cluster"
)

// results holds every sample that was taken.
type results map[subject][]sample

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func (r results) has(subjects ...subject) bool {
	return !slices.ContainsFunc(subjects, func(s subject) bool { return len(r[s]) == 0 })
}

// medians takes the median of each figure by itself.
func (r results) medians(what subject) sample {
	of := func(figure func(sample) float64) float64 {
		var values []float64
		for _, s := range r[what] {
			values = append(values, figure(s))
		}
		return median(values)
	}
	return sample{
		wall:       of(func(s sample) float64 { return s.wall }),
		treeCPU:    of(func(s sample) float64 { return s.treeCPU }),
		machineCPU: of(func(s sample) float64 { return s.machineCPU }),
		ownMemory:  of(func(s sample) float64 { return s.ownMemory }),
		treeMemory: of(func(s sample) float64 { return s.treeMemory }),
	}
}

// floorSeconds is how long the bare builds would take if they kept every core busy.
func (r results) floorSeconds(cores int) float64 {
	return r.medians(bareBuilds).treeCPU / float64(cores)
}

// bound says on which side of its limit a figure should lie.
type bound string

const (
	atLeast bound = "at least"
	atMost  bound = "at most"
	under   bound = "under"
)

// goal is a figure beside its limit.
type goal struct {
	name   string
	figure float64
	bound  bound
	limit  float64
	unit   string
}

func (g goal) met() bool {
	switch g.bound {
	case atLeast:
		return g.figure >= g.limit
	case atMost:
		return g.figure <= g.limit
	}
	return g.figure < g.limit
}

// goals returns those that there are samples for.
func (r results) goals(cores int) []goal {
	const times, memoryLimit = "×", 200
	wall := func(what subject) float64 { return r.medians(what).wall }
	var goals []goal
	if r.has(warmRun, peerInTurn) {
		goals = append(goals, goal{"speed, against Terratest in turn", wall(peerInTurn) / wall(warmRun), atLeast, 4, times})
	}
	if r.has(warmRun, peerParallel) {
		goals = append(goals, goal{"speed, against Terratest in parallel", wall(peerParallel) / wall(warmRun), atLeast, 2, times})
	}
	if r.has(warmRun, bareBuilds) {
		goals = append(goals, goal{"time, against the floor", wall(warmRun) / r.floorSeconds(cores), atMost, 1.5, times})
	}
	if r.has(warmRun) {
		goals = append(goals, goal{"stayput's own memory", r.medians(warmRun).ownMemory, under, memoryLimit, " MB"})
	}
	if r.has(coldRun, kindStart, warmRun) {
		goals = append(goals, goal{"a cold run, beyond kind create cluster and a warm run", wall(coldRun) - wall(kindStart) - wall(warmRun), atMost, 5, " s"})
	}
	for _, d := range dimensions {
		if small, large := d.subject(1), d.subject(growthFactor); r.has(small, large) {
			goals = append(goals, goal{fmt.Sprintf("time for %d times the %s", growthFactor, d.name), wall(large) / wall(small), atMost, growthFactor + 1, times})
		}
	}
	if large := moreFiles.subject(growthFactor); r.has(large) {
		name := fmt.Sprintf("stayput's own memory, with %d files of %d KiB", moreFiles.base*growthFactor, bulkKiB)
		goals = append(goals, goal{name, r.medians(large).ownMemory, under, memoryLimit, " MB"})
	}
	return goals
}
