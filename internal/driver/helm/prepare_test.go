package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/process"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/source"
	"github.com/stayput-project/stayput/internal/testfiles"
)

const claimTemplate = "# the data\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: {{ .Chart.Name }}-{{ .Chart.Version }}{{ .Values.suffix }}\n"

func chartYAML(name, version string, dependencies ...string) string {
	return fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\ndependencies: [%s]\n", name, version, strings.Join(dependencies, ", "))
}

// packaged returns the archive of a chart that has one claim.
func packaged(t *testing.T, name, version string, dependencies ...string) string {
	t.Helper()
	var buffer bytes.Buffer
	zipped := gzip.NewWriter(&buffer)
	archive := tar.NewWriter(zipped)
	var err error
	for _, file := range [][2]string{{"Chart.yaml", chartYAML(name, version, dependencies...)}, {"templates/claim.yaml", claimTemplate}} {
		err = errors.Join(err, archive.WriteHeader(&tar.Header{Name: name + "/" + file[0], Size: int64(len(file[1])), Mode: 0o644}))
		_, _ = archive.Write([]byte(file[1]))
	}
	if err := errors.Join(err, archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return buffer.String()
}

// prepared prepares a revision with the real Helm.
func prepared(t *testing.T, rev scenario.Revision, mirror string) (*revision, error) {
	t.Helper()
	cfg, err := config.Load()
	if err != nil {
		t.Fatal(err)
	}
	cfg.ChartMirror = mirror
	var tree *source.Tree
	if rev.Chart == nil {
		if tree, err = source.Open(t.Context(), rev, t.TempDir()); err != nil {
			t.Fatal(err)
		}
	}
	loaded, err := Load(t.Context(), rev, tree, driver.Options{Config: cfg, Dir: t.TempDir()})
	if err != nil {
		return nil, err
	}
	return loaded.(*revision), loaded.Prepare(t.Context())
}

// rendered lists the objects of a revision's private copy, with their places.
func rendered(t *testing.T, rev scenario.Revision, mirror string) (string, error) {
	t.Helper()
	r, err := prepared(t, rev, mirror)
	if err != nil {
		return "", err
	}
	out, err := r.run(t.Context(), process.Environment(t.TempDir()), append([]string{"template", r.path}, r.flags.arguments(forTemplate)...)...)
	if err != nil || out.ExitCode != 0 {
		t.Fatalf("helm template: %v: %s", err, out.Stderr)
	}
	entries, err := r.chart.entries(string(out.Stdout))
	var parts []string
	for _, e := range entries {
		parts = append(parts, fmt.Sprintf("%s@%s:%d", e.Object.GetName(), e.Location.File, e.Location.Line))
	}
	return strings.Join(parts, " "), err
}

// serve is a chart repository and an OCI registry on loopback, with db 1.0.0 in each.
func serve(t *testing.T) *httptest.Server {
	t.Helper()
	archive, meta := packaged(t, "db", "1.0.0"), `{"apiVersion": "v2", "name": "db", "version": "1.0.0"}`
	digest := func(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }
	layer := func(kind, text string) string {
		return fmt.Sprintf(`{"mediaType": "application/vnd.cncf.helm.%s", "digest": %q, "size": %d}`, kind, digest(text), len(text))
	}
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	manifest := fmt.Sprintf(`{"schemaVersion": 2, "mediaType": %q, "config": %s, "layers": [%s]}`,
		manifestType, layer("config.v1+json", meta), layer("chart.content.v1.tar+gzip", archive))
	files := map[string]string{
		"/index.yaml":   "apiVersion: v1\nentries:\n  db:\n  - {apiVersion: v2, name: db, version: 1.0.0, urls: [db-1.0.0.tgz]}\n",
		"/db-1.0.0.tgz": archive, "/v2/db/manifests/1.0.0": manifest, "/v2/db/manifests/" + digest(manifest): manifest,
		"/v2/db/blobs/" + digest(meta): meta, "/v2/db/blobs/" + digest(archive): archive,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, ok := files[r.URL.Path]
		if !ok {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", manifestType)
		w.Header().Set("Content-Length", fmt.Sprint(len(text)))
		w.Header().Set("Docker-Content-Digest", digest(text))
		_, _ = w.Write([]byte(text))
	}))
	t.Cleanup(server.Close)
	return server
}

func TestChartSources(t *testing.T) {
	server := serve(t)
	dir := testfiles.Folder(t, map[string]string{
		"local/Chart.yaml":           chartYAML("app", "1.0.0", "{name: lib, version: '*', repository: 'file://../lib', alias: store}"),
		"local/charts/lib-0.1.0.tgz": packaged(t, "lib", "0.1.0"),
		"lib/Chart.yaml":             chartYAML("lib", "0.2.0"),
		"lib/templates/claim.yaml":   claimTemplate,
		"vendored/Chart.yaml":        chartYAML("app", "1.0.0", "{name: db, version: ^0.9.0, repository: '"+server.URL+"'}"),
		"vendored/charts/db.tgz":     packaged(t, "db", "0.9.0"),
		"stale/Chart.yaml":           chartYAML("app", "1.0.0", "{name: db, version: ^1.0.0, repository: '"+server.URL+"'}"),
		"stale/charts/db.tgz":        packaged(t, "db", "0.9.0"),
		"mirror/queue-2.1.0.tgz":     packaged(t, "queue", "2.1.0"),
		"mirror/queue-3.0.0.tgz":     packaged(t, "queue", "3.0.0"),
		"values.yaml":                "\xff\xfes\x00u\x00f\x00f\x00i\x00x\x00:\x00 \x00x\x00",
		"settings/repositories.yaml": "repositories: [{name: mine, url: '" + serve(t).URL + "'}]",
	})
	t.Setenv("HELM_CONFIG_HOME", filepath.Join(dir, "settings"))
	const pulled = "db-1.0.0@db-1.0.0.tgz/templates/claim.yaml:3"
	oci := "oci://" + strings.TrimPrefix(server.URL, "http://") + "/db"
	for name, c := range map[string]struct {
		rev  scenario.Revision
		want string
	}{
		"folder wins over its package": {scenario.Revision{Path: "local"}, "store-0.2.0@lib/templates/claim.yaml:3"},
		"vendored":                     {scenario.Revision{Path: "vendored/Chart.yaml"}, "db-0.9.0@vendored/charts/db.tgz/templates/claim.yaml:3"},
		"stale":                        {scenario.Revision{Path: "stale"}, pulled},
		"packaged, with UTF-16 values": {scenario.Revision{Path: "mirror/queue-3.0.0.tgz", Values: []string{"values.yaml"}}, "queue-3.0.0x@mirror/queue-3.0.0.tgz/templates/claim.yaml:3"},
		"repository, by Helm 3":        {scenario.Revision{Tool: "helm@3", Chart: &scenario.Chart{Name: "db", Repository: server.URL}}, pulled},
		"the user's repository":        {scenario.Revision{Chart: &scenario.Chart{Name: "mine/db", Version: "1.0.0"}}, pulled},
		"registry":                     {scenario.Revision{Chart: &scenario.Chart{Name: oci, Version: "1.0.0"}, HelmFlags: []string{"--plain-http"}}, pulled},
		"mirror":                       {scenario.Revision{Chart: &scenario.Chart{Name: "queue", Repository: server.URL, Version: "^2"}}, "queue-2.1.0@queue-2.1.0.tgz/templates/claim.yaml:3"},
	} {
		c.rev.Dir = dir
		if got, err := rendered(t, c.rev, filepath.Join(dir, "mirror")); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	if left, _ := os.ReadDir(filepath.Join(dir, "local", "charts")); len(left) != 1 || left[0].Name() != "lib-0.1.0.tgz" {
		t.Errorf("the user's chart was changed: %v", left)
	}
}

// private serves only those who have the login.
func private(t *testing.T, handler http.Handler) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "hunter2" {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server
}

var login = []string{"--username=me", "--password=hunter2"}

func TestTheLoginOfALocalChartIsForItsDependencies(t *testing.T) {
	server := private(t, serve(t).Config.Handler)
	dir := testfiles.Folder(t, map[string]string{"app/Chart.yaml": chartYAML("app", "1.0.0", "{name: db, version: 1.0.0, repository: '"+server.URL+"'}")})
	if got, err := rendered(t, scenario.Revision{Dir: dir, Path: "app", HelmFlags: login}, ""); err != nil || !strings.HasPrefix(got, "db-1.0.0@") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTheLoginOfAFetchedChartGoesToNoOtherHost(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the dependency's repository was asked for %s", r.URL)
	}))
	defer other.Close()
	own := private(t, http.FileServer(http.Dir(testfiles.Folder(t, map[string]string{
		"index.yaml":    "apiVersion: v1\nentries:\n  app:\n  - {apiVersion: v2, name: app, version: 1.0.0, urls: [app-1.0.0.tgz]}\n",
		"app-1.0.0.tgz": packaged(t, "app", "1.0.0", "{name: db, version: 1.0.0, repository: '"+other.URL+"'}"),
	}))))
	if _, err := prepared(t, scenario.Revision{Chart: &scenario.Chart{Name: "app", Repository: own.URL}, HelmFlags: login}, ""); err != nil {
		t.Error(err)
	}
}

func TestWhoseFaultItIs(t *testing.T) {
	server, closed := serve(t), serve(t)
	closed.Close()
	dir := testfiles.Folder(t, map[string]string{
		"good/Chart.yaml": chartYAML("app", "1.0.0"), "broken/Chart.yaml": "name: [", "cut.tgz": "not gzip", "list.yaml": "- a",
		"lonely/Chart.yaml": chartYAML("app", "1.0.0", "{name: lib, repository: 'file://../gone'}"),
		"loop/Chart.yaml":   chartYAML("loop", "1.0.0", "{name: loop, repository: 'file://.'}"),
	})
	for _, c := range []struct {
		rev  scenario.Revision
		kind error
		want string
	}{
		{scenario.Revision{Path: "."}, driver.ErrInput, "is no chart"},
		{scenario.Revision{Path: "good", Values: []string{"list.yaml"}}, driver.ErrInput, "must be a map"},
		{scenario.Revision{Path: "good", HelmFlags: []string{"--atomik"}}, driver.ErrInput, "unknown flag: --atomik"},
		{scenario.Revision{Path: "good", Tool: "helm@2"}, config.ErrToolMissing, "helm 2"},
		{scenario.Revision{Path: "broken"}, driver.ErrRevision, "broken/Chart.yaml"},
		{scenario.Revision{Path: "cut.tgz"}, driver.ErrRevision, "not a packaged chart"},
		{scenario.Revision{Path: "lonely"}, driver.ErrRevision, "no chart at file://../gone"},
		{scenario.Revision{Path: "loop"}, driver.ErrRevision, "loop"},
		{scenario.Revision{Chart: &scenario.Chart{Name: "db", Repository: server.URL, Version: "9.0.0"}}, driver.ErrInput, "9.0.0"},
		{scenario.Revision{Chart: &scenario.Chart{Name: "db", Repository: closed.URL}}, nil, "connection refused"},
	} {
		c.rev.Dir = dir
		_, err := rendered(t, c.rev, "")
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		for _, kind := range []error{driver.ErrInput, driver.ErrRevision, config.ErrToolMissing} {
			if errors.Is(err, kind) != errors.Is(c.kind, kind) {
				t.Errorf("%v: want it to wrap %v", err, c.kind)
			}
		}
	}
}

func TestAFailedPullShowsNoLogin(t *testing.T) {
	host := serve(t).Listener.Addr().String()
	for _, tool := range []string{"helm", "helm@3"} {
		for _, c := range []scenario.Chart{
			{Name: "oci://me:hunter2@" + host + "/gone", Version: "1.0.0"},
			{Name: "oci://me:hunter2@" + host + "/gone"},
			{Name: "oci://me:hunter2@" + host},
			{Name: "gone", Repository: "oci://me:hunter2@" + host, Version: "1.0.0"},
			{Name: "http://me:hunter2@" + host + "/gone.tgz"},
			{Name: "gone", Repository: "http://me:hunter2@" + host},
			{Name: "gone", Repository: "http://me:hunter2/2@" + host},
		} {
			_, err := prepared(t, scenario.Revision{Tool: tool, Chart: &c, HelmFlags: []string{"--plain-http"}}, "")
			if err == nil || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s, %v: got %v", tool, c, err)
			}
		}
	}
}
