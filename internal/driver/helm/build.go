package helm

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/driver/kubeplan"
	"github.com/stayput-project/stayput/internal/driver/state"
	"github.com/stayput-project/stayput/internal/object"
	"github.com/stayput-project/stayput/internal/process"
)

const stateFile = "helm.json"

// place is where a release is.
type place struct {
	Release   string `json:"release"`
	Namespace string `json:"namespace"`
}

// deployment records that a revision became a version of a release. A workspace's state is a list of them.
type deployment struct {
	place
	Revision string `json:"revision"`
	Version  int    `json:"version"`
}

// operation is what Helm does to a release, named as in its hooks.
type operation string

const (
	install   operation = "install"
	upgrade   operation = "upgrade"
	rollback  operation = "rollback"
	uninstall operation = "delete"
)

// build is one build of a revision.
type build struct {
	*revision
	ws     driver.Workspace
	req    driver.Request
	at     place
	client *object.Client
	result driver.Result

	deployments []deployment
	history     history
	operation   operation
	// from and to are the release before and after. Either may be nil.
	from, to *release
	// wanted and hooks are the objects of to.
	wanted, hooks []*kubeplan.Entry
	// predecessor is a release of another name or namespace that must go first, if there is one.
	predecessor *place
}

// Build installs, upgrades, rolls back or uninstalls the release.
func (r *revision) Build(ctx context.Context, ws driver.Workspace, req driver.Request) (driver.Result, error) {
	switch {
	case r.broken != nil:
		return driver.Result{Failure: &driver.Failure{Message: r.broken.Error()}}, nil
	case r.chart == nil:
		return driver.Result{}, fmt.Errorf("revision %s has not been prepared", r.Name)
	case req.Transition == driver.Stop:
		return driver.Result{}, fmt.Errorf("%w: only a Coder workspace can be stopped", driver.ErrInput)
	}
	b := &build{revision: r, ws: ws, req: req, at: r.placeIn(ws)}
	var err error
	if b.client, err = object.New(ws.REST, b.at.Namespace); err != nil {
		return driver.Result{}, err
	}
	if r.Render {
		err = b.renderAndSync(ctx)
	} else {
		err = b.release(ctx)
	}
	b.result.Secrets = slices.Concat(b.result.Secrets, r.secrets)
	slices.Sort(b.result.Secrets)
	b.result.Secrets = slices.Compact(b.result.Secrets)
	return kubeplan.Conclude(ctx, b.result, err)
}

func (r *revision) placeIn(ws driver.Workspace) place {
	return place{ws.Expand(r.Release), cmp.Or(ws.Expand(r.Namespace), ws.Namespace)}
}

func (b *build) release(ctx context.Context) error {
	var err error
	if b.deployments, err = state.Read[[]deployment](b.ws, stateFile); err != nil {
		return err
	}
	if b.history, err = readHistory(ctx, b.ws.REST, b.at); err != nil {
		return blame(err)
	}
	if err := b.chooseOperation(ctx); err != nil {
		return err
	}
	if err := b.plan(ctx); err != nil {
		return err
	}
	if b.req.Planned != nil {
		b.req.Planned(b.result.Plan)
	}
	if b.req.PlanOnly {
		return nil
	}
	if err := b.uninstallPredecessor(ctx); err != nil || b.operation == uninstall && b.from == nil {
		return err
	}
	out, err := b.helm(ctx, b.command()...)
	if err != nil {
		return err
	}
	// NOTES.txt often prints passwords.
	status, _, _ := strings.Cut(string(out.Stdout), "\nNOTES:")
	b.result.Log = process.Cut(status+"\n"+string(out.Stderr), maxLog)
	if b.history, err = readHistory(ctx, b.ws.REST, b.at); err != nil && out.ExitCode == 0 {
		return err
	}
	// This rendering drew other random values than the plan's.
	for _, stored := range b.history[:min(2, len(b.history))] {
		entries, _ := b.chart.entries(stored.Manifest + hookManifests(stored.Hooks))
		b.result.Secrets = append(b.result.Secrets, kubeplan.Secrets(entries)...)
	}
	if out.ExitCode != 0 {
		return b.failure(out)
	}
	if latest := b.history.latest(); latest != nil {
		return state.Write(b.ws, stateFile, append(b.deployments, deployment{b.at, b.Name, latest.Version}))
	}
	return state.Write(b.ws, stateFile, slices.DeleteFunc(b.deployments, func(d deployment) bool { return d.place == b.at }))
}

func (b *build) uninstallPredecessor(ctx context.Context) error {
	if b.predecessor == nil {
		return nil
	}
	earlier := &build{revision: b.revision, ws: b.ws, at: *b.predecessor, operation: uninstall}
	out, err := earlier.helm(ctx, earlier.command()...)
	if err == nil && out.ExitCode != 0 {
		return earlier.failure(out)
	}
	// Its version numbers start again if it is ever installed anew.
	b.deployments = slices.DeleteFunc(b.deployments, func(d deployment) bool { return d.place == earlier.at })
	return err
}

// chooseOperation settles what Helm is to do, and from and to which release.
func (b *build) chooseOperation(ctx context.Context) error {
	if b.req.Transition == driver.Destroy {
		b.operation, b.from = uninstall, b.history.latest()
		return nil
	}
	for _, d := range slices.Backward(b.deployments) {
		if b.req.Rollback && d.Revision == b.Name && d.place == b.at {
			if b.to = b.history.find(func(r *release) bool { return r.Version == d.Version }); b.to != nil {
				b.operation, b.from = rollback, b.history.latest()
				return nil
			}
		}
	}
	if b.operation, b.from = upgrade, b.history.current(); b.from == nil {
		b.operation = install
	}
	var err error
	b.to, err = b.rehearse(ctx)
	return err
}

// command is the Helm command for the operation.
func (b *build) command() []string {
	switch b.operation {
	case uninstall:
		return append([]string{"uninstall", b.at.Release}, b.flags.arguments(forUninstall)...)
	case rollback:
		return append([]string{"rollback", b.at.Release, strconv.Itoa(b.to.Version)}, b.flags.arguments(forRollback)...)
	}
	args := []string{"upgrade", b.at.Release, b.path, "--install"}
	// Given no values, Helm would keep the last revision's, and a revision that drops them all would go unchecked.
	if !b.flags.on("reuse-values", "reset-then-reuse-values") {
		args = append(args, "--reset-values")
	}
	return append(args, b.flags.arguments(forUpgrade)...)
}

// helm runs a Helm command on the workspace, with its placeholders filled in.
func (b *build) helm(ctx context.Context, args ...string) (process.Output, error) {
	for i, arg := range args {
		args[i] = b.ws.Expand(arg)
	}
	env := append(process.Environment(filepath.Join(b.ws.Dir, "home")), "KUBECONFIG="+b.ws.Kubeconfig)
	return b.run(ctx, env, slices.Concat(args[:1], []string{"--namespace=" + b.at.Namespace}, args[1:])...)
}
