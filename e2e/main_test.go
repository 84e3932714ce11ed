// Package e2e tests stayput on a real kind cluster. Without one its tests fail: they never skip.
package e2e

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/stayput-project/stayput/internal/cluster"
	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/scratch"
)

var (
	all  = flag.Bool("all", false, "run every scenario and test, as the nightly job does")
	wide = flag.Bool("wide", false, "run the core scenarios and the slower tests of the command line, as CI does")
)

// needWide leaves a test to CI and the nightly job.
func needWide(t *testing.T) {
	t.Helper()
	if !*wide && !*all {
		t.Skip("runs with -wide")
	}
}

// needAll leaves a test to the nightly job.
func needAll(t *testing.T) {
	t.Helper()
	if !*all {
		t.Skip("runs with -all")
	}
}

// slow is needWide, for a test that can run beside others.
func slow(t *testing.T) {
	t.Helper()
	needWide(t)
	t.Parallel()
}

// long is needAll, for a test that can run beside others.
func long(t *testing.T) {
	t.Helper()
	needAll(t)
	t.Parallel()
}

// binary is the program under test.
var binary string

func TestMain(m *testing.M) {
	flag.Parse()
	klog.SetLogger(logr.Discard())
	release, err := prepare()
	code := 1
	if err == nil {
		code = m.Run()
	}
	if err := errors.Join(err, release()); err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		code = 1
	}
	os.Exit(code)
}

// prepare builds the program, and has the tests share the user's warm cluster, or else one of their own.
func prepare() (release func() error, err error) {
	release = func() error { return nil }
	own, err := chooseCluster()
	if err != nil {
		return release, err
	}
	dir, err := os.MkdirTemp("", "stayput-e2e-")
	if err != nil {
		return release, err
	}
	binary = filepath.Join(dir, "stayput")
	// This outlives a test that is killed or times out, and cleans up when its input closes.
	janitor := exec.Command("sh", "-c", `cat >/dev/null; [ -z "$2" ] || "$1/stayput" cluster down; rm -rf "$1"`, "sh", dir, own)
	janitor.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leash, err := janitor.StdinPipe()
	if err == nil {
		err = janitor.Start()
	}
	if err != nil {
		return release, err
	}
	release = func() error { return errors.Join(leash.Close(), janitor.Wait()) }
	if out, err := exec.Command("go", "build", "-o", binary, "../cmd/stayput").CombinedOutput(); err != nil {
		return release, fmt.Errorf("building stayput: %w\n%s", err, out)
	}
	if out, err := exec.Command(binary, "cluster", "up").CombinedOutput(); err != nil {
		return release, fmt.Errorf("there is no cluster to test on; make setup provides one: %w\n%s", err, out)
	}
	return release, nil
}

// chooseCluster selects a warm cluster of the tests' own and returns its name, unless the user's is up.
func chooseCluster() (own string, err error) {
	if cluster.IsWarm() {
		return "", nil
	}
	if name := os.Getenv("STAYPUT_WARM"); name != "" && name != "off" {
		return "", fmt.Errorf("STAYPUT_WARM names the cluster %q, which is not up; start it with stayput cluster up, or unset STAYPUT_WARM", name)
	}
	own = fmt.Sprintf("e2e%d", os.Getpid())
	fmt.Fprintln(os.Stderr, "e2e: starting a cluster for these tests, since there is no warm one to use")
	return own, os.Setenv("STAYPUT_WARM", own)
}

// sharedCluster returns the warm cluster.
func sharedCluster(t *testing.T) *cluster.Cluster {
	t.Helper()
	return openCluster(t, false)
}

func openCluster(t *testing.T, own bool) *cluster.Cluster {
	t.Helper()
	cfg, err := config.Load()
	if err != nil {
		t.Fatal(err)
	}
	run, err := scratch.New()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = run.Close() })
	c, err := cluster.Open(t.Context(), cluster.Options{Config: cfg, Run: run, NoWarm: own})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	return c
}
