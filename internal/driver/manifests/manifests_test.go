package manifests

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/object"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/source"
	"github.com/stayput-project/stayput/internal/testfiles"
)

const claim = "# the data\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\n"

// describe loads and prepares the folder app, and lists its objects with their places.
func describe(t *testing.T, files map[string]string) (string, error) {
	t.Helper()
	rev := scenario.Revision{Path: "app", Dir: testfiles.Folder(t, files)}
	tree, err := source.Open(t.Context(), rev, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := Load(t.Context(), rev, tree, driver.Options{})
	if err != nil {
		return "", err
	}
	var parts []string
	for _, e := range loaded.(*revision).entries {
		parts = append(parts, fmt.Sprintf("%s@%s:%d", object.Address(e.Object), e.Location.File, e.Location.Line))
		if len(e.Object.GetAnnotations()) > 0 {
			t.Errorf("annotations were added: %v", e.Object.GetAnnotations())
		}
	}
	return strings.Join(parts, " "), loaded.Prepare(t.Context())
}

func utf16(text string) string {
	return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

func TestLoad(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"plain": {map[string]string{"app/a.yaml": claim}, "PersistentVolumeClaim/data@app/a.yaml:2"},
		"overlay saved on Windows": {map[string]string{
			"app/kustomization.yaml":  utf16("resources: [../base]\r\nnamePrefix: x-\r\n"),
			"app/unlisted.yaml":       claim,
			"base/kustomization.yaml": "resources: [a.yaml]",
			"base/a.yaml":             utf16(claim),
		}, "PersistentVolumeClaim/x-data@base/a.yaml:2"},
		"nested kustomization": {map[string]string{
			"app/a.yaml": claim, "app/b/kustomization.yaml": "resources: [a.yaml]\nnameSuffix: -b", "app/b/a.yaml": claim,
		}, "PersistentVolumeClaim/data@app/a.yaml:2 PersistentVolumeClaim/data-b@app/b/a.yaml:2"},
	} {
		if got, err := describe(t, c.files); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestWhatIsRefusedAndWhatIsBroken(t *testing.T) {
	const k = "app/kustomization.yaml"
	for _, c := range []struct {
		files map[string]string
		kind  error
		want  string
	}{
		{map[string]string{"app/a.yaml": claim + " x: y\n"}, driver.ErrRevision, "app/a.yaml:"},
		{map[string]string{k: "resources: [gone.yaml]"}, driver.ErrRevision, "gone.yaml"},
		{map[string]string{k: "resources:\n\t- a.yaml"}, driver.ErrRevision, "app/kustomization.yaml:2: found character that cannot start any token; indent with spaces"},
		{map[string]string{k: "resorces: []"}, driver.ErrRevision, "resorces"},
		{map[string]string{k: "resources: [a.yaml]", "app/a.yaml": claim + "a: &a [*a]"}, driver.ErrRevision, "nested deeper"},
		{map[string]string{k: "bases: [../base]", "base/kustomization.yaml": "resources: ['http://me:hunter2@127.0.0.1:1/a.yaml']"}, driver.ErrInput, "http://127.0.0.1:1/a.yaml is remote"},
		{map[string]string{k: "helmCharts: [{name: x}]"}, driver.ErrInput, "helmCharts"},
		{map[string]string{k: "generators: [g.yaml]", "app/g.yaml": "{apiVersion: example.com/v1, kind: Tool, metadata: {name: g}}"}, driver.ErrInput, "plugin"},
		{map[string]string{"app/x/Chart.yaml": "name: x"}, driver.ErrInput, "app/x is a Helm chart"},
		{map[string]string{
			"app/base/kustomization.yaml": "resources: [a.yaml]", "app/base/a.yaml": claim, "app/prod/kustomization.yaml": "resources: [../base]",
		}, driver.ErrInput, "name the one overlay"},
	} {
		if _, err := describe(t, c.files); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %v with %q", err, c.kind, c.want)
		}
	}
}

func TestDetect(t *testing.T) {
	dir := testfiles.Folder(t, map[string]string{
		"plain/sub/a.yml": claim, "kustomized/Kustomization": "", "values/values.yaml": "kind: Deployment",
		"chart/Chart.yaml": "name: x", "chart/templates/a.yaml": claim,
	})
	for path, want := range map[string]bool{"plain": true, "plain/sub/a.yml": true, "kustomized": true, "values": false, "chart": false, "gone": false} {
		if Detect(filepath.Join(dir, path)) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}
