package terraform

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/driver/terraform/plan"
	"github.com/stayput-project/stayput/internal/process"
	"github.com/stayput-project/stayput/internal/scenario"
)

// Extension is what a driver on top of this one adds to a build.
type Extension struct {
	// Env is added to the environment of the tool and its providers.
	Env []string
	// Review, if set, sees the plan first. It may change how the plan is reported, or end the build with an error.
	Review func(*plan.Plan) error
}

// Build plans, and applies the plan. When ctx ends, the result has what is known and the error wraps that of ctx.
func (r *Revision) Build(ctx context.Context, ws driver.Workspace, req driver.Request) (driver.Result, error) {
	return r.BuildWith(ctx, ws, req, Extension{})
}

// BuildWith is Build with an extension.
func (r *Revision) BuildWith(ctx context.Context, ws driver.Workspace, req driver.Request, ext Extension) (driver.Result, error) {
	f, err := r.newFolder(ctx, ws, ext.Env)
	if err != nil {
		return driver.Result{}, err
	}
	b := &build{Revision: r, folder: f, req: req, review: ext.Review}
	if b.leased, err = r.plugins.lease(ctx, f.state, ws.Kubeconfig, ext.Env); err == nil {
		err = b.run(ctx)
		r.plugins.release(b.leased, err == nil)
	}
	return f.finish(b.result, err)
}

// finish completes a result.
func (f *folder) finish(result driver.Result, err error) (driver.Result, error) {
	result.Log = process.Cut(result.Log, maxLog)
	result.Secrets = slices.Compact(slices.Sorted(slices.Values(f.secrets)))
	return result, err
}

// build is one build under way.
type build struct {
	*Revision
	folder *folder
	req    driver.Request
	review func(*plan.Plan) error
	leased []*plugin
	result driver.Result
}

// hasChanges is the exit code of a plan that is not empty.
const hasChanges = 2

func (b *build) run(ctx context.Context) error {
	attach, err := attachment(b.leased, b.folder.dir)
	if err != nil {
		return err
	}
	attached := b.folder.session
	attached.env = slices.Concat(attached.env, attach)

	args := []string{"plan", "-json", "-input=false", "-lock=false", "-detailed-exitcode", "-out=" + b.folder.planFile(), b.folder.values()}
	if b.req.Transition == driver.Destroy {
		args = append(args, "-destroy")
	}
	said, exit, err := b.step(ctx, attached, args)
	if err != nil || b.result.Failure != nil {
		if partial, readErr := plan.ReadFile(b.folder.planFile()); readErr == nil {
			b.folder.secrets = append(b.folder.secrets, partial.Secrets()...)
		}
		return err
	}
	p, err := b.readPlan(ctx, attached, said)
	if err != nil {
		return err
	}
	b.folder.secrets = append(b.folder.secrets, p.Secrets()...)
	if refused := b.refusedProvisioners(p); len(refused) > 0 && !b.req.PlanOnly {
		return b.inputError("%s", strings.Join(refused, "\n"))
	}
	empty := exit != hasChanges && len(p.Prior) > 0 && p.PriorState != nil && !slices.ContainsFunc(p.Changes, func(c plan.Change) bool {
		return c.Action != scenario.ActionNoOp || c.Import || c.MovedFrom != ""
	})
	if b.review != nil {
		if err := b.review(p); err != nil {
			return err
		}
	}
	b.result.Plan = b.changes(p, b.req)
	if b.req.Planned != nil {
		b.req.Planned(b.result.Plan)
	}
	switch {
	case b.req.PlanOnly:
		return nil
	case empty:
		return b.folder.saveState(p.PriorState) // all that applying it would do
	case b.req.Serial:
		// A build that is to be killed starts its own providers, so that one signal ends them all at once.
		return b.apply(ctx, b.folder.session, "-parallelism=1")
	}
	return b.apply(ctx, attached)
}

func (b *build) apply(ctx context.Context, s session, flags ...string) error {
	args := append([]string{"apply", "-json", "-input=false", "-lock=false", "-backup=-"}, flags...)
	if slices.ContainsFunc(b.inputs, func(v *variable) bool { return v.ephemeral }) {
		args = append(args, b.folder.values()) // a plan does not keep these
	}
	_, _, err := b.step(ctx, s, append(args, b.folder.planFile()))
	return errors.Join(err, b.folder.keepState())
}

// step runs a plan or an apply, and notes its log and its failure.
func (b *build) step(ctx context.Context, s session, args []string) (transcript, int, error) {
	out, err := s.run(ctx, args...)
	said := readTranscript(out)
	b.result.Log += said.log
	if err != nil || out.ExitCode == 0 || out.ExitCode == hasChanges && args[0] == "plan" {
		return said, out.ExitCode, err
	}
	for _, p := range b.leased {
		if !p.alive() {
			return said, out.ExitCode, p.death()
		}
	}
	b.result.Failure, err = b.failure(said, out)
	return said, out.ExitCode, err
}

// readPlan reads the saved plan directly if that agrees with what the tool has said, and otherwise asks the tool.
func (b *build) readPlan(ctx context.Context, s session, said transcript) (*plan.Plan, error) {
	if p, err := plan.ReadFile(b.folder.planFile()); err == nil && agree(p, said) {
		return p, nil
	}
	out, err := s.run(ctx, "show", "-json", "-no-color", b.folder.planFile())
	if err != nil {
		return nil, err
	}
	if out.ExitCode != 0 {
		return nil, fmt.Errorf("%s cannot show its plan: %s", b.tool.name, b.errorText(out))
	}
	return plan.FromJSON(out.Stdout)
}

// agree reports whether a plan creates, updates, replaces and deletes exactly what the tool has announced.
func agree(p *plan.Plan, said transcript) bool {
	writes := []string{"create", "update", "replace", "delete"}
	var read, announced []string
	for _, c := range p.Changes {
		if slices.Contains(writes, string(c.Action)) {
			read = append(read, c.Address+" "+string(c.Action))
		}
	}
	for address, actions := range said.planned {
		for _, action := range actions {
			if slices.Contains(writes, action) {
				announced = append(announced, address+" "+action)
			}
		}
	}
	slices.Sort(read)
	slices.Sort(announced)
	return slices.Equal(read, announced)
}
