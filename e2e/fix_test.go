package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/source"
)

// fixRig is a copy of some fixtures, in which commands run.
type fixRig struct {
	*testing.T
	dir string
}

func newFixRig(t *testing.T, fixtures string) fixRig {
	r := fixRig{t, t.TempDir()}
	if err := source.CopyDir(fixtures, r.dir, nil); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r fixRig) run(input, program string, args ...string) (stdout, stderr string, exit int) {
	var out, errs bytes.Buffer
	cmd := command(r.T, program, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = r.dir, strings.NewReader(input), &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		r.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// content is all the files of the copy, as one text.
func (r fixRig) content() string {
	var all strings.Builder
	err := source.Walk(r.dir, nil, func(rel string, info os.FileInfo) error {
		if info.IsDir() {
			return nil
		}
		text, err := os.ReadFile(filepath.Join(r.dir, rel))
		all.WriteString(rel + "\n" + string(text))
		return err
	})
	if err != nil {
		r.Fatal(err)
	}
	return all.String()
}

// fix runs stayput fix without --write, which must leave the files alone, and applies its diff.
func (r fixRig) fix(args []string, wants ...string) {
	before := r.content()
	diff, said, exit := r.run("", binary, append([]string{"fix"}, args...)...)
	if exit != 0 || r.content() != before {
		r.Fatalf("exit %d, files changed: %t\n%s%s", exit, r.content() != before, diff, said)
	}
	r.Log(diff)
	for _, want := range wants {
		if !strings.Contains(diff+said, want) {
			r.Errorf("the output lacks %q:\n%s%s", want, diff, said)
		}
	}
	if _, said, exit := r.run(diff, "git", "apply"); exit != 0 {
		r.Fatalf("git apply: %s\n%s", said, diff)
	}
}

func TestFixRename(t *testing.T) {
	needAll(t) // with -wide, the guide's test fixes the same rename
	r := newFixRig(t, homeVolume)
	args := []string{"old", "rename", "--rbac", "coder"}
	r.fix(args, "destroy = false", "+import {")

	// The second run is the full check of the files as they now are.
	fixed := r.content()
	diff, said, exit := r.run("", binary, append([]string{"fix", "--write"}, args...)...)
	if exit != 0 || diff != "" || r.content() != fixed || !strings.Contains(said, "nothing to fix") || !strings.Contains(said, "✓ neighbour") {
		t.Errorf("a second fix should find nothing to do; exit %d:\n%s%s", exit, diff, said)
	}
}

func TestFixKinds(t *testing.T) {
	needAll(t)
	const own = "testdata/fix"
	for _, c := range []struct {
		name, fixtures, rbac string
		wants                []string
	}{
		{"into-module", own, "coder", []string{`to   = module.disks["cache"].`, `to   = module.disks["home"].`}},
		{"out-of-module", own, "coder", []string{"from = module.storage.", `.volume["home"]`}},
		{"count", own, "coder", []string{".home[0]"}},
		{"retype-module", own, "coder", []string{"+import {", "modules/disk/main.tf", "ignore_changes = [spec[0].resources[0].requests"}},
		{"retype-each", own, "coder", []string{".disk[each.key]"}},
		{"namespace", own, "namespace/rbac.yaml", []string{"from = kubernetes_namespace.own", "from = kubernetes_persistent_volume_claim.home"}},
		{"attributes", own, "coder", []string{"+      metadata[0].name,", "+      spec[0].storage_class_name,", "existing workspaces keep the old value"}},
		{"moved", homeVolume, "coder", []string{"-moved {", "+import {"}},
		{"generic", homeVolume, "coder", []string{`-data "kubernetes_resources"`, `+data "kubernetes_persistent_volume_claim_v1"`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := newFixRig(t, c.fixtures)
			args := []string{c.name + "/old", c.name + "/new", "--rbac", c.rbac}
			if c.fixtures == homeVolume {
				args[0], args[1] = "old", c.name
			}
			r.fix(args, c.wants...)
			if out, said, exit := r.run("", binary, append([]string{"check", "--history", "existing"}, args...)...); exit != 0 {
				t.Errorf("the patched files are not safe:\n%s%s", out, said)
			}
		})
	}
}

func TestFixGivesUp(t *testing.T) {
	needAll(t)
	for _, name := range []string{"stop-deletes", "manifests"} {
		t.Run(name, func(t *testing.T) {
			r := newFixRig(t, "testdata/fix")
			before := r.content()
			diff, said, exit := r.run("", binary, "fix", "--write", name+"/old", name+"/new")
			t.Log(said)
			if exit != 1 || diff != "" || r.content() != before || !strings.Contains(said, "no proven fix") || !strings.Contains(said, " try ") {
				t.Errorf("want exit 1, advice and no change; got exit %d and the diff %q", exit, diff)
			}
		})
	}
}
