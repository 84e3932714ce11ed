package terraform

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/source"
	"github.com/stayput-project/stayput/internal/testfiles"
)

// files are the contents of a fixture, by path. The revision is in its folder "root".
type files map[string]string

type fixture struct {
	files files
	rev   scenario.Revision
	allow []string
}

func only(main string) fixture { return fixture{files: files{"root/main.tf": main}} }

// load loads the fixture with the machine's tools, and its folder "mirror" as the module mirror.
func (f fixture) load(t *testing.T) (*Revision, error) {
	t.Helper()
	cfg, err := config.Load()
	if err != nil {
		t.Fatal(err)
	}
	dir := testfiles.Folder(t, f.files)
	cfg.ModuleMirror = filepath.Join(dir, "mirror")
	f.rev.Name, f.rev.Path, f.rev.Dir = "new", "root", dir
	f.rev.VarFiles = slices.Clone(f.rev.VarFiles) // the fixture may be loaded again
	for i, name := range f.rev.VarFiles {
		f.rev.VarFiles[i] = filepath.Join(dir, name)
	}
	tree, err := source.Open(t.Context(), f.rev, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r, err := Load(t.Context(), f.rev, tree, driver.Options{Config: cfg, Dir: t.TempDir(), Allow: f.allow})
	if err == nil {
		t.Cleanup(func() { _ = r.Close() })
	}
	return r, err
}

func (f fixture) prepare(t *testing.T) (*Revision, error) {
	t.Helper()
	r, err := f.load(t)
	if err != nil {
		t.Fatal(err)
	}
	return r, r.Prepare(t.Context())
}

func (f fixture) ready(t *testing.T) *Revision {
	t.Helper()
	r, err := f.prepare(t)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func workspace(t *testing.T) driver.Workspace {
	return driver.Workspace{Name: "ws", Namespace: "own", Dir: t.TempDir()}
}

var (
	start    = driver.Request{Transition: driver.Start}
	planOnly = driver.Request{Transition: driver.Start, PlanOnly: true}
)

// succeed builds, and returns the plan by address.
func succeed(t *testing.T, r *Revision, ws driver.Workspace, req driver.Request) map[string]driver.Change {
	t.Helper()
	result, err := r.Build(t.Context(), ws, req)
	if err != nil || result.Failure != nil {
		t.Fatalf("build: %v, %+v", err, result.Failure)
	}
	changes := map[string]driver.Change{}
	for _, c := range result.Plan {
		changes[c.Address] = c
	}
	return changes
}

func state(t *testing.T, ws driver.Workspace) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(ws.Dir, driver.StateDir, stateFile))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// apiServer stands in for the gate. It refuses everything, and tells seen of each request.
func apiServer(t *testing.T, ws *driver.Workspace, seen func(*http.Request)) (url string) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen(r)
		http.Error(w, "no", http.StatusForbidden)
	}))
	t.Cleanup(server.Close)
	ws.Kubeconfig = filepath.Join(t.TempDir(), "config")
	testfiles.Write(t, ws.Kubeconfig, fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "c",
		"clusters": [{"name": "c", "cluster": {"server": %q}}], "contexts": [{"name": "c", "context": {"cluster": "c"}}]}`, server.URL))
	return server.URL
}
