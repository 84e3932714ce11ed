package cluster

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/scratch"
)

// scriptDocker puts a script in place of docker, and returns what reads its calls. No engine is reached.
func scriptDocker(t *testing.T, script string) func() string {
	t.Helper()
	dir := t.TempDir()
	text := "#!/bin/sh\necho \"$*\" >>\"$0.calls\"\n" + script + "\n"
	if err := os.WriteFile(filepath.Join(dir, "docker"), []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	return func() string {
		calls, _ := os.ReadFile(filepath.Join(dir, "docker.calls"))
		return string(calls)
	}
}

// isolate gives the test a state folder of its own and no docker, so that a guard which fails reaches no engine.
func isolate(t *testing.T) *warm {
	t.Helper()
	t.Setenv("STAYPUT_HOME", t.TempDir())
	t.Setenv("STAYPUT_WARM", "")
	t.Setenv("PATH", t.TempDir())
	w, err := selectWarm()
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("want %q in: %v", text, err)
	}
}

func TestNoGlobalFlags(t *testing.T) {
	flag.VisitAll(func(f *flag.Flag) {
		if !strings.HasPrefix(f.Name, "test.") {
			t.Errorf("an import has registered -%s", f.Name)
		}
	})
}

func TestDownSparesWhatIsLiveOrForeign(t *testing.T) {
	w := isolate(t)
	run, err := scratch.New()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = run.Close() }()
	live, _ := throwawayName(run)
	dead, _ := throwawayName(&scratch.Run{ID: "rdeadrun"})
	calls := scriptDocker(t, `[ "$1" != ps ] || echo kind stayput-others-rdeadrun-1 `+w.name+"-second "+w.name+" "+live+" "+dead)

	user, _ := selectWarm()
	if err := user.using.RLock(); err != nil {
		t.Fatal(err)
	}
	if err := Down(t.Context(), Options{}); !errors.Is(err, ErrInUse) {
		t.Errorf("Down under a live run: %v", err)
	}
	if strings.Count(calls(), "rm ") != 1 || !strings.Contains(calls(), "--volumes "+nodeName(dead)) {
		t.Errorf("only %s should have gone:\n%s", dead, calls())
	}
	_ = user.using.Unlock()
	if err := Down(t.Context(), Options{}); err != nil || !strings.Contains(calls(), "--volumes "+nodeName(w.name)) {
		t.Errorf("Down afterwards: %v\n%s", err, calls())
	}
}

func TestUnfitWarmClusterIsNotUsed(t *testing.T) {
	for recorded, want := range map[string]string{
		"sha256:new id monday running": "stopped or restarted",
		"sha256:old id friday running": "not made from the image",
	} {
		w := isolate(t)
		scriptDocker(t, `if [ "$1" = image ]; then echo sha256:new; else echo sha256:old id friday running; fi`)
		if err := os.WriteFile(w.record, []byte(recorded), 0o600); err != nil {
			t.Fatal(err)
		}
		var said string
		c, err := openWarm(t.Context(), Options{Log: func(line string) { said += line }})
		if c != nil || err != nil || !strings.Contains(said, want) {
			t.Errorf("%s: %v, %v, said %q", recorded, c, err, said)
		}
	}
}

func TestWarmChoice(t *testing.T) {
	first := isolate(t)
	t.Setenv("STAYPUT_WARM", "second")
	if w, err := selectWarm(); err != nil || w.name != first.name+"-second" {
		t.Errorf("a second warm cluster: %v, %v", w, err)
	}
	t.Setenv("STAYPUT_WARM", "off")
	_, err := Up(t.Context(), Options{})
	wantError(t, err, "STAYPUT_WARM is off")
	t.Setenv("STAYPUT_WARM", "../up")
	_, err = selectWarm()
	wantError(t, err, "lower-case letters")
}

func TestNoEngine(t *testing.T) {
	isolate(t)
	_, err := Open(t.Context(), Options{})
	wantError(t, err, "no docker command")
	scriptDocker(t, "echo Cannot connect >&2; exit 1")
	_, err = Open(t.Context(), Options{})
	wantError(t, err, "does not answer")
}

func TestProviderNeverAdopts(t *testing.T) {
	isolate(t)
	calls := scriptDocker(t, "echo theirs")
	p := &Provider{Name: "theirs"}
	_, err := p.Create(t.Context())
	wantError(t, err, "already a kind cluster")
	if err := p.Destroy(t.Context()); err != nil || strings.Contains(calls(), "rm ") {
		t.Errorf("Destroy: %v\n%s", err, calls())
	}
}

func TestBadKubeconfig(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "no current-context",
		"[1, 2":                    "not a kubeconfig",
		"current-context: nowhere": "nowhere",
	} {
		path := filepath.Join(t.TempDir(), "kubeconfig")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, _, err := readKubeconfig(path)
		wantError(t, err, want)
	}
}

func TestMinorFromTag(t *testing.T) {
	if _, ok := minorFromTag(config.DefaultNodeImage); !ok {
		t.Error("the default image's tag gives no version")
	}
	for image, want := range map[string]int{
		"node:v1.34.3": 34, "host:5000/node:v1.33.4-arm@sha256:ab": 33, "node:v1.2.0": 0, "node:latest": 0, "node@sha256:ab": 0,
	} {
		if got, _ := minorFromTag(image); got != want {
			t.Errorf("%s: %d", image, got)
		}
	}
}

func TestAdmissionPolicyFollowsTheVersion(t *testing.T) {
	for minor, api := range map[int]string{31: "", 32: "v1alpha1", 33: "v1alpha1", 34: "v1beta1", 35: "v1beta1", 36: ""} {
		c := kindConfig(minor)
		on := api != ""
		if c.FeatureGates["MutatingAdmissionPolicy"] != on || (c.RuntimeConfig["admissionregistration.k8s.io/"+api] == "true") != on {
			t.Errorf("1.%d: %v, %v", minor, c.FeatureGates, c.RuntimeConfig)
		}
	}
}

func TestOnlyANodeThatWillNotDieIsThawed(t *testing.T) {
	const stuck = `echo "tried to kill container, but did not receive an exit event" >&2; exit 1`
	for name, c := range map[string]struct {
		rm            string
		thaws, passes bool
	}{
		"healthy": {"exit 0", false, true},
		"frozen":  {`[ -e "$0.thawed" ] || { ` + stuck + "; }", true, true},
		"stuck":   {stuck, true, false},
	} {
		calls := scriptDocker(t, `case $1 in rm) `+c.rm+`;; container) echo id image;; run) : >"$0.thawed";; esac`)
		err := removeNode(t.Context(), "c")
		if thaws := strings.Count(calls(), "THAWED"); (err == nil) != c.passes || thaws > 1 || (thaws == 1) != c.thaws {
			t.Errorf("%s: got %v after\n%s", name, err, calls())
		}
	}
}
