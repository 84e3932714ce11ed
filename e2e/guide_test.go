package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/source"
)

// coderStandIn stands in for Coder's command line. It hands out real states, and leaves real builds to the test.
const coderStandIn = `#!/bin/sh
set -e
case "$1 $2" in
"templates push") cp -R "$5" "$SERVER/pushed" ;;
"list --search") echo WORKSPACE; cd "$SERVER"; ls -d owner/* ;;
"state pull") cp "$SERVER/$3" "$4" ;;
"update owner/"*) echo "$2" >> "$SERVER/updates" ;;
*) echo "the stand-in lacks: coder $*" >&2; exit 1 ;;
esac
`

var (
	guideBlock = regexp.MustCompile("(?ms)^```(console|diff)\n(.*?)^```")
	guideExit  = regexp.MustCompile(`# exits (\d)$`)
)

// guide is a reader of the migration guide, with a repository and two workspaces on the old template.
type guide struct {
	fixRig
	fleet      *fleetRig
	server     string
	workspaces map[string]driver.Workspace
}

// TestMigrationGuide makes the guide's edits and runs its commands, which must print the lines that it shows.
func TestMigrationGuide(t *testing.T) {
	needWide(t)
	page, err := os.ReadFile("../docs/migration.md")
	if err != nil {
		t.Fatal(err)
	}
	g := newGuide(t)
	uids := g.claims()
	for _, block := range guideBlock.FindAllStringSubmatch(string(page), -1) {
		if block[1] == "diff" {
			g.edit(block[2])
			continue
		}
		for _, step := range strings.Split("\n"+strings.TrimSpace(block[2]), "\n$ ")[1:] {
			lines := strings.Split(step, "\n")
			g.shell(lines[0], lines[1:]...)
			g.serveUpdates()
		}
	}
	final, err := os.ReadFile(filepath.Join(g.dir, "template", "main.tf"))
	if err != nil || !strings.Contains(string(final), "removed {") || strings.Contains(string(final), "import {") {
		t.Errorf("the guide should end with removed and without import: %v\n%s", err, final)
	}
	if now := g.claims(); now != uids {
		t.Errorf("the claims were %s, and are %s", uids, now)
	}
}

func newGuide(t *testing.T) *guide {
	g := &guide{fixRig{t, filepath.Join(t.TempDir(), "repository")}, newFleetRig(t), t.TempDir(), map[string]driver.Workspace{}}
	old := filepath.Join(homeVolume, "old")
	g.ok(source.CopyDir(old, filepath.Join(g.dir, "template"), nil))
	g.ok(os.WriteFile(filepath.Join(g.server, "coder"), []byte(coderStandIn), 0o755))
	g.ok(os.Mkdir(filepath.Join(g.server, "owner"), 0o755))
	for name, transition := range map[string]driver.Transition{"running": driver.Start, "stopped": driver.Stop} {
		ws := g.fleet.workspace(t, name)
		if failure := g.fleet.build(t, ws, old, transition); failure != "" {
			t.Fatal(failure)
		}
		g.workspaces["owner/"+name] = ws
		g.ok(os.Symlink(statePath(ws), filepath.Join(g.server, "owner", name)))
	}
	g.shell("git init -q -b main && git config user.name test && git config user.email test@example.com && git config commit.gpgsign false && " +
		"git add . && git commit -qm old && git switch -qc migrate")
	return g
}

func (g *guide) ok(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

func (g *guide) claims() string {
	return fmt.Sprint(g.fleet.claims(g.T, g.workspaces["owner/running"]), g.fleet.claims(g.T, g.workspaces["owner/stopped"]))
}

// edit replaces a diff's removed lines in the template by its added ones.
func (g *guide) edit(diff string) {
	sides := map[byte]string{}
	for line := range strings.Lines(diff) {
		sides[line[0]] += line[1:]
	}
	path := filepath.Join(g.dir, "template", "main.tf")
	text, err := os.ReadFile(path)
	g.ok(err)
	if strings.Count(string(text), sides['-']) != 1 {
		g.Fatalf("the template should have, once:\n%s\nIt is:\n%s", sides['-'], text)
	}
	g.ok(os.WriteFile(path, []byte(strings.Replace(string(text), sides['-'], sides['+'], 1)), 0o644))
}

// shell runs a command, whose output must have the lines shown, in order. In those, … stands for anything.
func (g *guide) shell(command string, shown ...string) {
	path := strings.Join([]string{filepath.Dir(binary), g.server, os.Getenv("PATH")}, string(filepath.ListSeparator))
	out, _, exit := g.run("", "env", "PATH="+path, "SERVER="+g.server, "NAMESPACE="+g.fleet.namespace, "sh", "-ec", "exec 2>&1\n"+command)
	want := "0"
	if match := guideExit.FindStringSubmatch(command); match != nil {
		want = match[1]
	}
	pattern := ""
	for _, line := range shown {
		pattern += strings.ReplaceAll(regexp.QuoteMeta(strings.Join(strings.Fields(line), " ")), "…", "[^\n]*") + "(?s:.*)"
	}
	g.Logf("$ %s\n%s", command, out)
	if fmt.Sprint(exit) != want || !regexp.MustCompile(pattern).MatchString(regexp.MustCompile(" +").ReplaceAllString(out, " ")) {
		g.Fatalf("got exit %d; the guide shows exit %s and:\n%s", exit, want, strings.Join(shown, "\n"))
	}
}

// serveUpdates builds the workspaces that coder update asked for, on the template that was pushed.
func (g *guide) serveUpdates() {
	requests := filepath.Join(g.server, "updates")
	names, err := os.ReadFile(requests)
	if os.IsNotExist(err) {
		return
	}
	g.ok(err)
	g.ok(os.Remove(requests))
	for name := range strings.FieldsSeq(string(names)) {
		if failure := g.fleet.build(g.T, g.workspaces[name], filepath.Join(g.server, "pushed"), driver.Start); failure != "" {
			g.Fatal(failure)
		}
	}
}
