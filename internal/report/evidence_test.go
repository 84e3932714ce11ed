package report

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func filesUnder(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, item fs.DirEntry, err error) error {
		if err != nil || item.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestEvidenceLeavesOtherFilesAlone(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "check--existing"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "check--existing/findings.txt"), []byte("mine"), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := WriteEvidence(dir, sample()); err != nil {
		t.Fatal(err)
	}
	files := filesUnder(t, dir)
	for path, want := range map[string]string{
		"check--existing/findings.txt":                "mine",
		"check--existing-2/findings.txt":              "because  kubernetes_persistent_volume_claim.home",
		"check--existing-2/03-start-new.plan.txt":     "delete kubernetes_persistent_volume_claim.home",
		"check--existing-2/03-start-new.requests.txt": "200 delete persistentvolumeclaims home-7c1e in namespace coder",
		"check--existing-2/03-start-new.log":          "Still destroying",
		"check--existing-2/events.txt":                "FailedScheduling",
		"check--existing-2/objects.yaml":              "kind: PersistentVolumeClaim",
		"check--running/files.txt":                    "notes/plan.txt: missing",
	} {
		wantAll(t, files[path], want)
	}
	if _, ok := files["check--new/findings.txt"]; ok {
		t.Error("a safe history has evidence")
	}
}

var plainPath = regexp.MustCompile(`^[\w./-]+$`)

func TestEvidenceStaysInItsFolder(t *testing.T) {
	dir, r := t.TempDir(), awkwardReport()
	r.Scenarios[0].Name, r.Scenarios[0].Histories[1].Steps[0].Action = "..", "/../../up"
	if err := WriteEvidence(filepath.Join(dir, "evidence"), r); err != nil {
		t.Fatal(err)
	}
	files := filesUnder(t, dir)
	for path, text := range files {
		if inside, _ := filepath.Match("evidence/*/*", path); !inside || !plainPath.MatchString(path) {
			t.Errorf("wrote %s", path)
		}
		wantInert(t, path, text)
	}
	wantAll(t, files["evidence/unnamed/fault.txt"], "<script>")
}

func TestASafeRunLeavesNoEvidence(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "evidence")
	if err := WriteEvidence(dir, safeRun()); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder was made")
	}
}
