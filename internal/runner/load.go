package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/manifest"
	"github.com/stayput-project/stayput/internal/rbac"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/source"
	"github.com/stayput-project/stayput/internal/standin"
	"github.com/stayput-project/stayput/internal/storage"
)

// defaultTimeout is the deadline of a step.
const defaultTimeout = 3 * time.Minute

// Adjust changes a revision's inputs once the driver is known.
type Adjust func(scenario.Driver, *scenario.Revision) error

// Load reads all that a scenario refers to, and starts nothing. Its errors wrap driver.ErrInput.
func (r *Runner) Load(ctx context.Context, s *scenario.Scenario, adjust Adjust) (*Job, error) {
	job := &Job{Scenario: s, Driver: s.Driver, timeout: cmp.Or(time.Duration(s.Timeout), defaultTimeout)}
	r.mu.Lock()
	r.jobs = append(r.jobs, job)
	r.mu.Unlock()
	if err := r.load(ctx, job, adjust); err != nil {
		if s.File != "" {
			err = fmt.Errorf("%s: %w", shorten(s.File), err)
		}
		return nil, inputError{err}
	}
	return job, nil
}

func (r *Runner) load(ctx context.Context, job *Job, adjust Adjust) error {
	s := job.Scenario
	var errs []error
	for _, spec := range s.Revisions {
		rev := &revision{Revision: spec}
		job.revisions = append(job.revisions, rev)
		if spec.Chart == nil {
			dir, err := os.MkdirTemp(r.scratch.Dir, "source-")
			if err == nil {
				rev.tree, err = source.Open(ctx, spec, dir)
			}
			errs = append(errs, err)
		}
	}
	err := errors.Join(errs...)
	if err == nil && job.Driver == "" {
		job.Driver, err = detect(job.revisions)
	}
	if err != nil {
		return err
	}
	for _, rev := range job.revisions {
		errs = append(errs, r.loadRevision(ctx, job, rev, adjust))
	}
	job.rights, err = rbac.Load(s.Identity, job.Driver)
	errs = append(errs, err, storage.Supported(s.Storage, r.opts.Kubeconfig != ""))
	for _, path := range s.Setup {
		docs, err := manifest.Read(path)
		job.setup, errs = append(job.setup, docs...), append(errs, err)
	}
	job.standIn = job.Driver == scenario.Coder && r.opts.Kubeconfig == ""
	if s.StandIn != nil {
		if job.standIn = *s.StandIn; job.standIn && r.opts.Kubeconfig != "" {
			errs = append(errs, standin.ErrUnsupported)
		}
	}
	histories, err := s.Spell(job.Driver)
	for _, h := range histories {
		for _, step := range h.Steps {
			errs = append(errs, job.checkStep(step))
		}
	}
	if err := joinDistinct(append(errs, err)); err != nil {
		return err
	}
	job.Histories = job.withVariants(histories)
	return nil
}

func (r *Runner) loadRevision(ctx context.Context, job *Job, rev *revision, adjust Adjust) error {
	if adjust != nil {
		if err := adjust(job.Driver, &rev.Revision); err != nil {
			return err
		}
	}
	dir, err := os.MkdirTemp(r.scratch.Dir, "revision-")
	if err != nil {
		return err
	}
	loaded, err := load(ctx, job.Driver, rev.Revision, rev.tree, driver.Options{Config: r.opts.Config, Dir: dir, Allow: job.Scenario.Allow})
	if err == nil {
		rev.driver = loaded
	}
	return err
}

// checkStep finds the mistakes that depend on the driver, or on another file.
func (j *Job) checkStep(step scenario.Step) error {
	switch {
	case step.Stop != "" && j.Driver != scenario.Coder:
		return fmt.Errorf("a stop step is for Coder templates, and the driver is %s", j.Driver)
	case step.Import != nil && j.Driver != scenario.Coder && j.Driver != scenario.Terraform:
		return fmt.Errorf("an import step is for Terraform, and the driver is %s", j.Driver)
	case step.Apply != nil:
		_, err := documents(*step.Apply, func(string) string { return "placeholder" })
		return err
	}
	return nil
}
