// Command bench times stayput beside Terratest and beside bare Terraform, and prints the figures as Markdown.
// It runs on Linux, from its own folder, and wants the machine and the warm cluster to itself.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/stayput-project/stayput/tools/bench/workload"
)

// The parts that -only picks from.
const (
	partStayput  = "stayput"
	partFloor    = "floor"
	partParallel = "parallel"
	partInTurn   = "in-turn"
	partCold     = "cold"
	partGrowth   = "growth"
)

var parts = []string{partStayput, partFloor, partParallel, partInTurn, partCold, partGrowth}

// bench is one use of the benchmark.
type bench struct {
	stayput, templates   string
	repeats, peerRepeats int
	only                 []string
	histories            []workload.History

	// dir is for scratch files and logs. It stays if anything failed.
	dir     string
	tools   tools
	cluster *cluster
	results results
	failed  []error
}

func main() {
	log.SetFlags(log.Ltime)
	b, err := parse(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = b.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parse(args []string) (*bench, error) {
	b := &bench{results: results{}, histories: workload.Histories()}
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	stayput := flags.String("stayput", "", "the stayput `binary`")
	fixtures := flags.String("fixtures", "", "stayput's fixtures `folder`")
	only := flags.String("only", strings.Join(parts[:4], ","), "the `parts` to measure: all, or some of "+strings.Join(parts, ", "))
	history := flags.String("history", "", "take only the history of this `name`, for a quick try")
	flags.IntVar(&b.repeats, "repeats", 3, "how often to measure each thing")
	flags.IntVar(&b.peerRepeats, "peer-repeats", 0, "how often to measure Terratest, which takes most of the time (default: as -repeats)")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if *stayput == "" || *fixtures == "" || flags.NArg() > 0 {
		return nil, errors.New("give -stayput and -fixtures, and no arguments")
	}
	if b.peerRepeats == 0 {
		b.peerRepeats = b.repeats
	}
	if b.repeats < 1 || b.peerRepeats < 1 {
		return nil, errors.New("the number of repeats must be 1 or more")
	}
	if b.only = strings.Split(*only, ","); *only == "all" {
		b.only = parts
	}
	for _, part := range b.only {
		if !slices.Contains(parts, part) {
			return nil, fmt.Errorf("-only has %q, which is none of %s", part, strings.Join(parts, ", "))
		}
	}
	if *history != "" {
		b.histories = slices.DeleteFunc(b.histories, func(h workload.History) bool { return h.Name != *history })
		if len(b.histories) == 0 {
			return nil, fmt.Errorf("%q is no default history", *history)
		}
	}
	var err error
	if b.stayput, err = existing(*stayput); err != nil {
		return nil, err
	}
	b.templates, err = existing(filepath.Join(*fixtures, "coder", "home-volume"))
	return b, err
}

func existing(path string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

func (b *bench) wants(parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(b.only, part) })
}

// run prints whatever it could measure, also after a failure or an interrupt.
func (b *bench) run(ctx context.Context) (err error) {
	if err := adoptOrphans(); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "bench-"); err != nil {
		return err
	}
	err = b.measureAll(ctx)
	if len(b.results) > 0 {
		fmt.Printf("%s\n\n%s", describeMachine(), b.results.markdown(runtime.NumCPU()))
	}
	if b.cluster != nil && b.cluster.ours {
		err = errors.Join(err, b.clusterDown(ctx, nil))
	}
	if err = errors.Join(append(b.failed, err, ctx.Err())...); err != nil {
		return fmt.Errorf("%w\nthe logs are in %s", err, b.dir)
	}
	return os.RemoveAll(b.dir)
}

func (b *bench) measureAll(ctx context.Context) (err error) {
	if b.tools, err = findTools(); err != nil {
		return err
	}
	if b.wants(partParallel, partInTurn) {
		if err := b.compilePeer(ctx); err != nil {
			return err
		}
	}
	if b.wants(partCold) {
		if err := b.compileKind(ctx); err != nil {
			return err
		}
	}
	if b.cluster, err = b.clusterUp(ctx); err != nil {
		return err
	}
	// Taking turns spreads any drift of the machine over all of them.
	for round := range max(b.repeats, b.peerRepeats) {
		ours, peers := round < b.repeats, round < b.peerRepeats
		if ours && b.wants(partStayput, partCold) {
			b.takeSettled(ctx, warmRun, func() (sample, error) { return b.check(ctx, "warm", nil) })
		}
		if ours && b.wants(partCold) {
			b.cold(ctx)
		}
		if ours && b.wants(partFloor) {
			b.takeSettled(ctx, bareBuilds, func() (sample, error) { return b.floor(ctx) })
		}
		if peers && b.wants(partParallel) {
			b.takeSettled(ctx, peerParallel, func() (sample, error) { return b.peer(ctx, "TestParallel") })
		}
		if peers && b.wants(partInTurn) {
			b.takeSettled(ctx, peerInTurn, func() (sample, error) { return b.peer(ctx, "TestInTurn") })
		}
		if ours && b.wants(partGrowth) {
			b.growth(ctx)
		}
	}
	return nil
}

// take records one measurement. A failed one counts for nothing, and does not stop the others.
func (b *bench) take(ctx context.Context, what subject, measure func() (sample, error)) bool {
	if ctx.Err() != nil {
		return false
	}
	s, err := measure()
	if err != nil {
		log.Printf("%s failed: %v", what, err)
		b.failed = append(b.failed, fmt.Errorf("%s: %w", what, err))
		return false
	}
	log.Printf("%s: %.1f s, %.1f s of CPU", what, s.wall, s.treeCPU)
	b.results[what] = append(b.results[what], s)
	return true
}

// takeSettled first lets the warm cluster finish clearing up after the last measurement.
func (b *bench) takeSettled(ctx context.Context, what subject, measure func() (sample, error)) {
	b.take(ctx, what, func() (sample, error) {
		if err := b.cluster.settle(ctx); err != nil {
			return sample{}, err
		}
		return measure()
	})
}
