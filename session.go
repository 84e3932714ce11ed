package stayput

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/report"
	"github.com/stayput-project/stayput/internal/runner"
	"github.com/stayput-project/stayput/internal/scenario"
)

// Session runs any number of checks and scenarios on one cluster, which it starts when the first one runs.
type Session struct {
	opts   Options
	runner *runner.Runner
	// shard and shards are 0 for a run of everything.
	shard, shards int
}

// Open returns a session. The caller must close it.
func Open(opts Options) (*Session, error) { return open(opts, false) }

func open(opts Options, single bool) (*Session, error) {
	s := &Session{opts: opts}
	mistakes := opts.check()
	if opts.Shard != "" {
		_, err := fmt.Sscanf(opts.Shard+"\n", "%d/%d\n", &s.shard, &s.shards)
		if err != nil || s.shard < 1 || s.shard > s.shards {
			mistakes = errors.Join(mistakes, fmt.Errorf("--shard %s: write it as I/N, with I from 1 to N", opts.Shard))
		}
	}
	if mistakes != nil {
		return nil, runner.BadInput("%w", mistakes)
	}
	cfg, err := loadConfig(opts.NodeImage)
	if err != nil {
		return nil, err
	}
	s.runner, err = runner.New(runner.Options{
		Config: cfg, Kubeconfig: opts.Kubeconfig, Keep: opts.Keep, Parallel: opts.Parallel, Single: single, Progress: opts.Progress,
	})
	return s, err
}

func loadConfig(nodeImage string) (config.Config, error) {
	cfg, err := config.Load()
	if err != nil {
		return cfg, runner.BadInput("%w", err)
	}
	if nodeImage != "" {
		cfg.NodeImage = nodeImage
	}
	return cfg, nil
}

// Close removes all that the session made, but for a warm cluster.
func (s *Session) Close() error { return s.runner.Close() }

// Scenario is a scenario file or a check whose inputs have been read. It can be run once.
type Scenario struct {
	job *runner.Job
	// assumed says how a doubtful input of a check was read.
	assumed []string
}

// Name returns the scenario's name.
func (s *Scenario) Name() string { return s.job.Scenario.Name }

// Histories returns the name of each history, with its variant in brackets if it has one.
func (s *Scenario) Histories() []string {
	var titles []string
	for _, h := range s.job.Histories {
		titles = append(titles, title(h))
	}
	return titles
}

// Only drops all histories but these, which are written as Histories returns them.
func (s *Scenario) Only(histories ...string) {
	s.job.Histories = slices.DeleteFunc(s.job.Histories, func(h runner.History) bool { return !slices.Contains(histories, title(h)) })
}

func title(h runner.History) string { return report.History{Name: h.Name, Variant: h.Variant}.Title() }

// Load reads scenario files, and reports all their mistakes at once.
func (s *Session) Load(ctx context.Context, selection Selection) ([]*Scenario, error) {
	specs, err := scenario.LoadAll(selection.Paths...)
	if err != nil {
		return nil, runner.BadInput("%w", err)
	}
	if specs = selection.filter(specs); len(specs) == 0 {
		return nil, runner.BadInput("no scenario has the tags that were asked for")
	}
	if specs, err = s.opts.pickHistories(specs); err != nil {
		return nil, runner.BadInput("%w", err)
	}
	var loaded []*Scenario
	var errs []error
	for _, spec := range specs {
		one, err := s.load(ctx, spec, nil)
		loaded, errs = append(loaded, one), append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return loaded, nil
}

func (sel Selection) filter(specs []*scenario.Scenario) []*scenario.Scenario {
	return slices.DeleteFunc(specs, func(spec *scenario.Scenario) bool {
		has := func(tag string) bool { return slices.Contains(spec.Tags, tag) }
		return slices.ContainsFunc(sel.SkipTags, has) || (len(sel.Tags) > 0 && !slices.ContainsFunc(sel.Tags, has))
	})
}

// LoadCheck reads the revisions of a change, and derives the standard histories from them.
func (s *Session) LoadCheck(ctx context.Context, change Change) (*Scenario, error) {
	spec, err := change.scenario()
	if err == nil {
		_, err = s.opts.pickHistories([]*scenario.Scenario{spec})
	}
	if err != nil {
		return nil, runner.BadInput("%w", err)
	}
	loaded, err := s.load(ctx, spec, change.fits)
	if err == nil {
		loaded.assumed, err = change.strayPrefixes(spec), undeclared(loaded.job)
	}
	return loaded, err
}

func (s *Session) load(ctx context.Context, spec *scenario.Scenario, fits func(scenario.Driver) error) (*Scenario, error) {
	s.opts.override(spec)
	job, err := s.runner.Load(ctx, spec, func(kind scenario.Driver, rev *scenario.Revision) error {
		if fits != nil {
			if err := fits(kind); err != nil {
				return err
			}
		}
		return s.opts.equip(spec, kind, rev)
	})
	if err != nil {
		return nil, err
	}
	job.Inspect = s.opts.Assert
	return &Scenario{job: job}, nil
}

// Run runs scenarios that the session has loaded. It may be called several times, also at once.
func (s *Session) Run(ctx context.Context, scenarios ...*Scenario) (*Report, error) {
	var jobs []*runner.Job
	for _, one := range scenarios {
		jobs = append(jobs, one.job)
	}
	var shard *report.Shard
	if s.shards > 0 {
		var err error
		if shard, err = runner.Shard(jobs, s.shard, s.shards); err != nil {
			return nil, err
		}
	}
	result, err := s.runner.Run(ctx, jobs...)
	if err != nil {
		return nil, err
	}
	for i, one := range scenarios {
		result.Scenarios[i].Assumed = slices.Concat(one.assumed, result.Scenarios[i].Assumed)
	}
	result.Stayput, result.Shard = Version(), shard
	result.Conclude()
	return result, nil
}
