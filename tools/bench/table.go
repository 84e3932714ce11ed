package main

import (
	"fmt"
	"strings"
)

const (
	figuresHead = `| | runs | wall | CPU, process tree | CPU, whole machine | peak memory, own process | peak memory, process tree |
| --- | ---: | ---: | ---: | ---: | ---: | ---: |
`
	figuresNote = "\nEach figure is the median of its runs. A tree's memory is a sum, which counts shared pages once for each process.\n"
	floorNote   = "The floor is the CPU time of a bare plan and apply for every build of every history, divided by %d cores. " +
		"Each kind of build is measured and its builds are counted; the rollback counts as a plan alone.\n"
	goalsHead = `
| | measured | goal | met |
| --- | ---: | --- | --- |
`
)

// markdown is a table of the figures, and one of the goals.
func (r results) markdown(cores int) string {
	subjects := []subject{warmRun, peerInTurn, peerParallel, bareBuilds, coldRun, kindStart, clusterStart}
	for _, d := range dimensions {
		subjects = append(subjects, d.subject(1), d.subject(growthFactor))
	}
	var out strings.Builder
	out.WriteString(figuresHead)
	for _, what := range subjects {
		if !r.has(what) {
			continue
		}
		if m := r.medians(what); what == bareBuilds {
			fmt.Fprintf(&out, "| %s | %d | %.1f s | %.1f s | | | |\n", what, len(r[what]), r.floorSeconds(cores), m.treeCPU)
		} else {
			fmt.Fprintf(&out, "| %s | %d | %.1f s | %.1f s | %.1f s | %.0f MB | %.0f MB |\n", what, len(r[what]), m.wall, m.treeCPU, m.machineCPU, m.ownMemory, m.treeMemory)
		}
	}
	out.WriteString(figuresNote)
	if r.has(bareBuilds) {
		fmt.Fprintf(&out, floorNote, cores)
	}
	for i, g := range r.goals(cores) {
		if i == 0 {
			out.WriteString(goalsHead)
		}
		met, decimals := "no", 1
		if g.met() {
			met = "yes"
		}
		if g.unit == "×" {
			decimals = 2
		}
		fmt.Fprintf(&out, "| %s | %.*f%s | %s %g%s | %s |\n", g.name, decimals, g.figure, g.unit, g.bound, g.limit, g.unit, met)
	}
	return out.String()
}
