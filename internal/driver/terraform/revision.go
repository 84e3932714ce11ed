// Package terraform builds a Terraform or OpenTofu configuration from a private, isolated copy.
package terraform

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/driver/terraform/isolate"
	"github.com/stayput-project/stayput/internal/driver/terraform/module"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/source"
)

// Revision is a Terraform configuration, ready to build.
type Revision struct {
	spec  scenario.Revision
	opts  driver.Options
	tool  tool
	stage *stage
	// broken is why the configuration cannot be read. It is the revision's fault, so only Prepare reports it.
	broken error

	root  *module.Call
	calls int
	// modules are by their folder in the copy. vendored gives the original of each that was copied from elsewhere.
	modules  map[string]*isolated
	vendored map[string]string
	complete atomic.Bool

	inputs   inputs
	initArgs []string

	// wanted are the provider versions that the lock file or the user asks for, and installed those that init chose.
	wanted, installed lock
	plugins           *pool

	notes          []string
	moduleVersions []driver.Version
	description    atomic.Pointer[driver.Description]
}

// isolated is a module of the private copy, with what isolation did to it.
type isolated struct {
	*module.Module
	isolate.Result
}

var _ interface {
	driver.Revision
	driver.Importer
	driver.Warmer
} = (*Revision)(nil)

// Detect reports whether dir holds a Terraform or OpenTofu configuration, or is a file of one.
func Detect(dir string) bool {
	names, _ := module.FileNames(module.Folder(dir), true)
	return len(names) > 0
}

// Load makes the private copy of a revision, and checks its inputs.
func Load(ctx context.Context, rev scenario.Revision, tree *source.Tree, opts driver.Options) (*Revision, error) {
	r, err := Open(ctx, rev, tree, opts)
	if err != nil {
		return nil, err
	}
	if err := r.CheckInputs(nil); err != nil {
		return nil, err
	}
	return r, nil
}

// Open is Load without CheckInputs, for a driver that has inputs of its own.
func Open(_ context.Context, rev scenario.Revision, tree *source.Tree, opts driver.Options) (*Revision, error) {
	r := &Revision{spec: rev, opts: opts, modules: map[string]*isolated{}, vendored: map[string]string{}}
	var err error
	if r.opts.Dir, err = filepath.Abs(opts.Dir); err != nil {
		return nil, err
	}
	r.plugins = &pool{dir: filepath.Join(r.opts.Dir, "providers")}
	if !Detect(tree.Dir) {
		return nil, r.inputError("%s has no .tf file", tree.Display(tree.Dir))
	}
	if r.tool, err = chooseTool(rev.Tool, module.Folder(tree.Dir), opts.Config); err != nil {
		return nil, r.inputError("%v", err)
	}
	if err := r.checkPins(); err != nil {
		return nil, err
	}
	if r.stage, err = newStage(tree, opts.Dir, r.tool.isTofu(), opts.Allow); err != nil {
		return nil, err
	}
	if err := r.classify(r.read()); errors.Is(err, driver.ErrRevision) {
		r.broken, r.root = err, nil
	} else if err != nil {
		return nil, err
	}
	r.describe("")
	return r, nil
}

func (r *Revision) read() error {
	if err := r.stage.copy(r.stage.origin(r.stage.root), r.stage.root); err != nil {
		return r.inputError("%v", err)
	}
	root, err := r.module(r.stage.root)
	if err != nil {
		return err
	}
	r.root = &module.Call{Module: root.Module}
	if err := r.readInputs(); err != nil {
		return err
	}
	if r.wanted, err = readLock(filepath.Join(r.stage.root, lockFile)); err != nil {
		return err
	}
	complete, err := r.follow(r.root, nil)
	r.complete.Store(complete && err == nil)
	return err
}

// CheckInputs reports, in one error, all that the user must add before the revision can be built.
// missing are further values that are missing, each as the flag to add.
func (r *Revision) CheckInputs(missing []string) error {
	if r.broken != nil {
		return nil
	}
	var problems []string
	if missing = append(r.inputs.missing(), missing...); len(missing) > 0 {
		problems = append(problems, "required values are missing; add\n  "+strings.Join(missing, "\n  "))
	}
	if problems = append(problems, r.certainRefusals()...); len(problems) > 0 {
		return r.inputError("%s", strings.Join(problems, "\n"))
	}
	return nil
}

// Declares reports whether the revision has the variable ("var") of that name. One that cannot be read may have any.
func (r *Revision) Declares(kind, name string) bool {
	return kind == "var" && (r.broken != nil || r.inputs.find(name) != nil)
}

// Root is the isolated configuration, or nil if it cannot be read. It must not be used while Prepare runs.
func (r *Revision) Root() *module.Call { return r.root }

// Complete reports whether Root has every module. Those that must be downloaded come with Prepare.
func (r *Revision) Complete() bool { return r.complete.Load() }

// Warm starts the providers that are kept running.
func (r *Revision) Warm(ctx context.Context) { r.plugins.fill(ctx) }

// Close stops the providers that are kept running.
func (r *Revision) Close() error {
	r.plugins.close()
	return nil
}

func (r *Revision) inputError(format string, args ...any) error {
	return fmt.Errorf("%w: revision %s: %s", driver.ErrInput, r.spec.Name, fmt.Sprintf(format, args...))
}

// classify turns a mistake in the revision's files into ErrRevision, under the file name that the user knows.
func (r *Revision) classify(err error) error {
	if syntax, ok := errors.AsType[*module.SyntaxError](err); ok {
		return fmt.Errorf("%w: %s: %s", driver.ErrRevision, r.Place(syntax.Range), syntax.Message)
	}
	return err
}
