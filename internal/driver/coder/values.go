package coder

import (
	"fmt"
	"maps"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/driver/state"
	"github.com/stayput-project/stayput/internal/driver/terraform"
	"github.com/stayput-project/stayput/internal/driver/terraform/plan"
)

const valuesFile = "parameters.json"

// values are the parameter values of one build, and those of the build before it, by name.
type values struct {
	current, previous map[string]string
	notes             []string
}

// valuesFor returns what a build is given. A parameter that is not among them takes its default.
func (t *template) valuesFor(ws driver.Workspace, given map[string]string) (*values, error) {
	previous, err := state.Read[map[string]string](ws, valuesFile)
	if err != nil {
		return nil, err
	}
	v := &values{current: maps.Clone(t.chosen), previous: previous}
	if previous == nil {
		maps.Copy(v.current, t.preset) // a preset fills in the form that creates a workspace
	}
	for name, value := range v.previous {
		if p := t.find(name); p == nil || !p.ephemeral {
			v.current[name] = value
		}
	}
	for _, explicit := range []map[string]string{given, ws.Params} {
		for name, value := range explicit {
			v.current[name] = terraform.Expand(ws, value)
		}
	}
	for _, p := range t.parameters {
		// Coder has the owner choose again when an update rules their value out.
		if last, ok := v.previous[p.name]; ok && v.current[p.name] == last && p.mutable && !p.accepts(last) {
			delete(v.current, p.name)
			if value, ok := t.chosen[p.name]; ok {
				v.current[p.name] = value
			}
			v.notes = append(v.notes, fmt.Sprintf("parameter %s no longer accepts the workspace's value; its owner would choose again, and only the default was tried", p.name))
		}
	}
	return v, nil
}

func parametersIn(p *plan.Plan) []plan.Value {
	var all []plan.Value
	for _, r := range p.Prior {
		if r.Data && r.Type == parameterType {
			all = append(all, r.Values)
		}
	}
	return all
}

// keep saves the values that the plan has read, for the next build.
func (v *values) keep(ws driver.Workspace, transition driver.Transition, p *plan.Plan) error {
	kept := map[string]string{}
	if transition != driver.Start {
		maps.Copy(kept, v.previous) // parameters in modules with a start_count are not read now
	}
	for _, read := range parametersIn(p) {
		if !read.At("ephemeral").True() {
			kept[read.At("name").Text()] = read.At("value").Text()
		}
	}
	return state.Write(ws, valuesFile, kept)
}
