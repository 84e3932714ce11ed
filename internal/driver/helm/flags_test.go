package helm

import (
	"slices"
	"strings"
	"testing"
)

func TestFlagsGoWhereTheyBelong(t *testing.T) {
	all, err := parseFlags([]string{"--timeout", "--kube-context=x", "-i", "--atomic", "--set a=b c", "-lk=v", "--plain-http", "--wait=false"})
	if err != nil {
		t.Fatal(err)
	}
	for u, want := range map[use][]string{
		forUpgrade:  {"--timeout=--kube-context=x", "--atomic", "--set=a=b c", "--labels=k=v", "--wait=false"},
		forRollback: {"--timeout=--kube-context=x", "--wait=false"},
		forTemplate: {"--set=a=b c"},
		forFetch:    {"--plain-http"},
	} {
		if got := all.arguments(u); !slices.Equal(got, want) {
			t.Errorf("use %d: got %q", u, got)
		}
	}
	if !all.on("atomic") || all.on("wait") {
		t.Error("the switches are misread")
	}
}

func TestSwitchesAreReadAsHelmReadsThem(t *testing.T) {
	for args, want := range map[string]bool{
		"--reuse-values": true, "--reuse-values=1": true, "--reuse-values=False": false, "--reuse-values=0": false,
		"--reuse-values --reuse-values=false": false, "--wait": false,
	} {
		if all, err := parseFlags(strings.Fields(args)); err != nil || all.on("reuse-values") != want {
			t.Errorf("%s: want %v; %v", args, want, err)
		}
	}
}

func TestFlagsThatAreRefused(t *testing.T) {
	for args, want := range map[string]string{
		"--kubeconfig=x": "stayput's cluster", "--kube-as-user x": "stayput's cluster", "--kube-apiserver": "stayput's cluster",
		"-nother": "namespace", "--dry-run": "real one", "--timeout": "needs a value", "--wait true": "no flag", "--": "no flag",
		"--post-renderer ./x": "local-exec", "--atomic": "only rendered",
	} {
		all, err := parseFlags(strings.Fields(args))
		if err == nil {
			err = all.check(true, false)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}
