// Package coder builds a Coder template as Coder's provisioner does: Terraform, with the workspace in its environment.
package coder

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync/atomic"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/driver/terraform"
	"github.com/stayput-project/stayput/internal/driver/terraform/plan"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/source"
)

// Revision is a version of a Coder template, ready to build.
type Revision struct {
	spec      scenario.Revision
	terraform *terraform.Revision
	template  atomic.Pointer[template]
}

var _ interface {
	driver.Revision
	driver.Importer
	driver.Warmer
} = (*Revision)(nil)

// Load makes the private copy of a template, and checks its inputs.
func Load(ctx context.Context, rev scenario.Revision, tree *source.Tree, opts driver.Options) (*Revision, error) {
	tf, err := terraform.Open(ctx, rev, tree, opts)
	if err != nil {
		return nil, err
	}
	r := &Revision{spec: rev, terraform: tf}
	if err := r.read(); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Revision) read() error {
	t := readTemplate(r.terraform.Root(), r.spec.Params)
	t.complete = t.complete && r.terraform.Complete()
	r.template.Store(t)
	return r.terraform.CheckInputs(t.missing)
}

// Prepare fetches modules and providers.
func (r *Revision) Prepare(ctx context.Context) error {
	if err := r.terraform.Prepare(ctx); err != nil {
		return err
	}
	return r.read() // the modules may have parameters and scripts
}

// Describe says what is known of the template.
func (r *Revision) Describe() driver.Description {
	d, t := r.terraform.Describe(), r.template.Load()
	d.Assumed = append(d.Assumed, t.assumed...)
	d.Alternatives = maps.Clone(t.alternatives)
	maps.Copy(d.Scripts, t.scripts)
	return d
}

// Declares reports whether the template has the variable ("var") or parameter ("param") of that name.
// It says yes while it cannot know.
func (r *Revision) Declares(kind, name string) bool {
	if t := r.template.Load(); kind == "param" {
		return !t.complete || t.find(name) != nil
	}
	return r.terraform.Declares(kind, name)
}

// Warm starts the providers that are kept running.
func (r *Revision) Warm(ctx context.Context) { r.terraform.Warm(ctx) }

// Close stops the providers that are kept running.
func (r *Revision) Close() error { return r.terraform.Close() }

// errChosen ends a plan that has shown a required parameter, for which a value has now been chosen.
var errChosen = errors.New("a parameter has got a value")

// Build runs one build of a workspace.
func (r *Revision) Build(ctx context.Context, ws driver.Workspace, req driver.Request) (driver.Result, error) {
	values, err := r.template.Load().valuesFor(ws, r.spec.Params)
	if err != nil {
		return driver.Result{}, err
	}
	review := func(p *plan.Plan) error {
		hideOwnResources(p)
		if err := r.chooseLate(values, p); err != nil || req.PlanOnly {
			return err
		}
		return values.keep(ws, req.Transition, p)
	}
	for {
		ext := terraform.Extension{Env: environment(ws, req.Transition, r.spec.Name, values), Review: review}
		result, err := r.terraform.BuildWith(ctx, ws, req, ext)
		if !errors.Is(err, errChosen) {
			result.Secrets = append(result.Secrets, secrets(ws)...)
			result.Skipped = append(result.Skipped, values.notes...)
			return result, err
		}
	}
}

// Import brings an existing object into the workspace's state.
func (r *Revision) Import(ctx context.Context, ws driver.Workspace, address, id string) (driver.Result, error) {
	values, err := r.template.Load().valuesFor(ws, r.spec.Params)
	if err != nil {
		return driver.Result{}, err
	}
	result, err := r.terraform.ImportWith(ctx, ws, address, id, environment(ws, driver.Start, r.spec.Name, values))
	result.Secrets = append(result.Secrets, secrets(ws)...)
	return result, err
}

// hideOwnResources reports Coder's own resources as unchanged. They are notes for Coder, which reads them afresh from each build.
func hideOwnResources(p *plan.Plan) {
	for i, c := range p.Changes {
		if strings.HasPrefix(c.Type, "coder_") {
			p.Changes[i] = plan.Change{Address: c.Address, Type: c.Type, Action: scenario.ActionNoOp}
		}
	}
}

// chooseLate handles the required parameters that only the plan shows, since their names or options are computed.
func (r *Revision) chooseLate(v *values, p *plan.Plan) error {
	var missing []string
	var chosen error
	for _, read := range parametersIn(p) {
		name := read.At("name").Text()
		if _, given := v.current[name]; given || read.At("optional").True() {
			continue
		}
		option := read.At("option", "0", "value")
		if option.IsNull() {
			missing = append(missing, flagFor(name))
			continue
		}
		v.current[name] = asValue(read.At("type").Text(), read.At("form_type").Text(), option.Text())
		v.notes = append(v.notes, fmt.Sprintf("parameter %s has no default, and only its first option was tried", name))
		chosen = errChosen
	}
	if len(missing) > 0 {
		return r.terraform.CheckInputs(missing)
	}
	return chosen
}
