package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/scenario"
)

// put writes files under dir. A content of "-> X" makes a link to X.
func put(t *testing.T, dir string, files map[string]string) string {
	t.Helper()
	for name, content := range files {
		name = filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if target, isLink := strings.CutPrefix(content, "-> "); err == nil && isLink {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(content), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func run(t *testing.T, dir string, args ...string) {
	t.Helper()
	settings := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always", "-c", "commit.gpgsign=false"}
	if _, err := git(t.Context(), dir, append(settings, args...)...); err != nil {
		t.Fatal(err)
	}
}

func repository(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := put(t, t.TempDir(), files)
	run(t, dir, "init", "-q", "-b", "main")
	run(t, dir, "add", ".")
	run(t, dir, "commit", "-qm", "first")
	return dir
}

func open(t *testing.T, dir, path string) *Tree {
	t.Helper()
	tree, err := Open(t.Context(), scenario.Revision{Path: path, Dir: dir}, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func wantFile(t *testing.T, dir, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func TestGitTreeHasWhatTheRevisionRefersTo(t *testing.T) {
	dir := repository(t, map[string]string{
		".gitattributes":            "*.txt export-ignore\n",
		"templates/k8s/main.tf":     `source = "../../modules/my café"` + "\n" + `file("${path.module}/../../scripts/run-${var.os}.sh") # and so on...`,
		"templates/k8s/kept.txt":    "committed",
		"templates/k8s/README.md":   "[up](../../)",
		"templates/k8s/linked.tf":   "-> ../../alias/x.tf",
		"alias":                     "-> shared",
		"shared/x.tf":               "shared",
		"modules/my café/main.tf":   `source = "../inner"`,
		"modules/inner/main.tf":     "inner",
		"scripts/run-linux.sh":      "script",
		"templates/other/unused.tf": "unused",
	})
	put(t, dir, map[string]string{"templates/k8s/kept.txt": "edited"})
	tree := open(t, dir, "main:templates/k8s")
	wantFile(t, tree.Dir, "kept.txt", "committed")
	wantFile(t, tree.Dir, "linked.tf", "shared")
	wantFile(t, tree.Root, "modules/inner/main.tf", "inner")
	wantFile(t, tree.Root, "scripts/run-linux.sh", "script")
	if _, err := os.Stat(filepath.Join(tree.Root, "templates/other")); err == nil {
		t.Error("a folder that nothing refers to was extracted")
	}
	if got := tree.Display(filepath.Join(tree.Dir, "main.tf")); got != "templates/k8s/main.tf" {
		t.Errorf("displayed as %s", got)
	}
}

func TestGitPaths(t *testing.T) {
	dir := repository(t, map[string]string{
		"a/f": "root", "sub/a/f": "sub", "sub/b/f": "only sub", "f": "top", "sub/main:a/f": "colon", "link": "-> sub/b",
		"app/kustomization.yaml": "resources: [base]", "app/overlay/kustomization.yaml": "resources:\n- ..\n",
	})
	for path, want := range map[string]string{
		"HEAD:a": "root", "HEAD:./a/": "sub", "HEAD:b": "only sub", "HEAD:../a": "root", "HEAD:": "top", "main:a": "colon", "HEAD:link": "only sub",
	} {
		wantFile(t, open(t, filepath.Join(dir, "sub"), path).Dir, "f", want)
	}
	wantFile(t, open(t, dir, "HEAD:a/f").Dir, "", "root")
	wantFile(t, open(t, dir, "HEAD:app/overlay").Root, "app/kustomization.yaml", "resources: [base]")
}

func TestGitSubmodule(t *testing.T) {
	dir := repository(t, map[string]string{"app/main.tf": `source = "../lib/x"`})
	run(t, dir, "submodule", "add", "-q", repository(t, map[string]string{"x/main.tf": "from the submodule"}), "lib")
	run(t, dir, "commit", "-qm", "second")
	wantFile(t, open(t, dir, "main:app").Root, "lib/x/main.tf", "from the submodule")
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	dir := repository(t, map[string]string{"a/f": "x", "out/f": "-> ../../secret", "abs/f": "-> /etc/hostname", "loop/f": "-> f"})
	run(t, dir, "commit", "-qm", "second", "--allow-empty")
	run(t, dir, "branch", "side")
	shallow, full := t.TempDir(), t.TempDir()
	run(t, shallow, "clone", "-q", "--depth=1", "file://"+dir, ".")
	run(t, full, "clone", "-q", dir, ".")
	for _, c := range []struct{ dir, path, want string }{
		{dir, "missing", "no such file or folder"},
		{dir, "nope:a", `knows no ref "nope"`},
		{dir, "--help:a", "knows no ref"},
		{dir, "main:b", `main has no file or folder "b"`},
		{dir, "main:../a", "outside the repository"},
		{dir, "main:out", "out/f leads outside the repository"},
		{dir, "main:abs", "abs/f leads outside the repository"},
		{dir, "main:loop", "loop of links"},
		{t.TempDir(), "main:a", "not in a git repository"},
		{shallow, "HEAD~1:a", "shallow clone"},
		{full, "side:a", "did you mean origin/side"},
	} {
		_, err := Open(t.Context(), scenario.Revision{Path: c.path, Dir: c.dir}, t.TempDir())
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.path, err, c.want)
		}
	}
}

func TestCut(t *testing.T) {
	for text, want := range map[string]string{
		"main:a/b": "main", "HEAD@{1 day ago 10:00}:a": "HEAD@{1 day ago 10:00}", "a/b": "", "/x:y": "", "./x:y": "", "oci://host/chart": "", ":a": "",
	} {
		if ref, _, isGit := cut(text); isGit != (want != "") || isGit && ref != want {
			t.Errorf("%s: ref %q, git %v", text, ref, isGit)
		}
	}
}

func TestDisplayOutsideARepository(t *testing.T) {
	tree := open(t, put(t, t.TempDir(), map[string]string{"x/old/main.tf": ""}), "x/old")
	if got := tree.Display(filepath.Join(tree.Dir, "..", "modules", "m.tf")); got != "x/modules/m.tf" {
		t.Errorf("displayed as %s", got)
	}
}

func TestDigestFollowsContent(t *testing.T) {
	dir := repository(t, map[string]string{"a/f": "x"})
	digest := func(path string) string {
		sum, err := open(t, dir, path).Digest()
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	put(t, dir, map[string]string{"a/.terraform/cache": "y"})
	if digest("a") != digest("main:a") {
		t.Error("equal files have different digests")
	}
	put(t, dir, map[string]string{"a/f": "y"})
	if digest("a") == digest("main:a") {
		t.Error("different files have one digest")
	}
}

func TestCopyCannotReachTheOriginal(t *testing.T) {
	dir := put(t, t.TempDir(), map[string]string{
		"shared/f": "original", "a/dir": "-> ../shared", "a/loop": "-> .", "a/dangling": "-> nowhere", "a/skipped/f": "", "a/.git/config": "",
	})
	to := filepath.Join(t.TempDir(), "copy")
	if err := CopyDir(filepath.Join(dir, "a"), to, func(rel string) bool { return rel == "skipped" }); err != nil {
		t.Fatal(err)
	}
	wantFile(t, to, "dir/f", "original")
	put(t, to, map[string]string{"dir/f": "changed"})
	wantFile(t, dir, "shared/f", "original")
	if entries, _ := os.ReadDir(to); len(entries) != 1 {
		t.Errorf("the copy holds %v", entries)
	}
}

func TestCopyRefusesAHugeRevision(t *testing.T) {
	dir := put(t, t.TempDir(), map[string]string{"disk.img": ""})
	if err := os.Truncate(filepath.Join(dir, "disk.img"), MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	if err := CopyDir(dir, t.TempDir(), nil); err == nil || !strings.Contains(err.Error(), "disk.img: the revision is larger") {
		t.Errorf("got %v", err)
	}
}

func TestWithoutLogins(t *testing.T) {
	got := WithoutLogins(`get "https://me:p@ss@host/a@v1" or oci://token@host, says a@b`)
	if want := `get "https://host/a@v1" or oci://host, says a@b`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestOnlyALoginIsRemoved(t *testing.T) {
	for text, want := range map[string]string{
		"https://me:hun/ter2@host/app@1": "https://host/app@1",
		"oci://host:5000/app@sha256:0a":  "oci://host:5000/app@sha256:0a",
		"oci://[::1]:5000/app@1":         "oci://[::1]:5000/app@1",
	} {
		if got := WithoutLogins(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnAddressIsRefusedWithoutItsLogin(t *testing.T) {
	for _, path := range []string{"ssh://me:hunter2@git.test/a.git", "git::https://me:hunter2@git.test/a.git"} {
		_, err := Open(t.Context(), scenario.Revision{Path: path, Dir: t.TempDir()}, t.TempDir())
		if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "//git.test/a.git") {
			t.Errorf("got %v", err)
		}
	}
}
