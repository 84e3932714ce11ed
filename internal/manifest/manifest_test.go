package manifest

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stayput-project/stayput/internal/testfiles"
)

func summary(docs []Document) string {
	var parts []string
	for _, d := range docs {
		parts = append(parts, fmt.Sprintf("%s/%s@%d", d.Object.GetKind(), d.Object.GetName(), d.Line))
	}
	return strings.Join(parts, " ")
}

func parse(t *testing.T, text string) []Document {
	t.Helper()
	docs, err := Parse("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return docs
}

const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n"

func TestParse(t *testing.T) {
	const jsonPod = "{\n\t\"apiVersion\": \"v1\", \"kind\": \"Pod\",\n\t\"metadata\": {\"name\": \"a\", \"annotations\": {\"x\": \"\\/\"}}}\n"
	for name, c := range map[string]struct{ text, want string }{
		"empty":           {"# nothing\n", ""},
		"several":         {"---\n# none\n--- # first\n" + pod + "...\n---\n\n" + pod, "Pod/a@4 Pod/a@10"},
		"directive":       {"%YAML 1.2\n---\n" + pod, "Pod/a@3"},
		"windows":         {"\xef\xbb\xbf" + strings.ReplaceAll(pod+"---\n"+pod, "\n", "\r\n"), "Pod/a@1 Pod/a@5"},
		"dashes in text":  {pod + "x: |\n  ---\n  y\n", "Pod/a@1"},
		"JSON stream":     {jsonPod + jsonPod, "Pod/a@1 Pod/a@4"},
		"JSON documents":  {`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}` + "\n---\n" + pod, "Pod/a@1 Pod/a@3"},
		"list and anchor": {"kind: List\nitems:\n- &p {apiVersion: v1, kind: Pod, metadata: {name: a}}\n- <<: *p\n  metadata: {name: b}\n", "Pod/a@3 Pod/b@4"},
		"typed list":      {"apiVersion: v1\nkind: PodList\nitems:\n- metadata: {name: a}\n", "Pod/a@4"},
		"empty list":      {"apiVersion: v1\nkind: List\nitems: []\n", ""},
	} {
		if got := summary(parse(t, c.text)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestScalarsMeanWhatTheyDoToKubectl(t *testing.T) {
	spec, _, _ := unstructured.NestedMap(parse(t, pod+"spec: {mode: 0644, flag: yes, day: 2024-01-02}\n")[0].Object.Object, "spec")
	if want := map[string]any{"mode": int64(0o644), "flag": true, "day": "2024-01-02"}; !reflect.DeepEqual(spec, want) {
		t.Errorf("got %#v", spec)
	}
}

func TestErrorsNameThePlace(t *testing.T) {
	bomb := pod + "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	for _, c := range []struct{ text, want string }{
		{pod + "---\na: b\n c: d\n", "f.yaml:6: mapping values"},
		{pod + "---\napiVersion: v1\n", "f.yaml:5: the object has no kind"},
		{pod + "spec:\n\ta: b\n", "indent with spaces"},
		{"apiVersion:\u00a0v1\nkind: Pod\n", "no-break space"},
		{"```yaml\n" + pod, "Markdown fence"},
		{"kind: Pod\n", "f.yaml:1: the Pod has no apiVersion"},
		{"kind: Pod\napiVersion: a/b/c\n", "not GROUP/VERSION"},
		{"kind: List\nitems:\n- {apiVersion: v1, kind: Pod}\n", "f.yaml:3: the Pod has no metadata.name"},
		{"kind: List\nitems: 3\n", "not a list"},
		{"- a\n", "expected a Kubernetes object"},
		{pod + "spec: {{ .Values.x }}\n", "must be rendered first"},
		{pod + "a: &a [*a]\n", "nested deeper"},
		{pod + "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), "nested deeper"},
		{bomb, "aliases expanded"},
	} {
		if _, err := Parse("f.yaml", []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestExportedClaimEqualsWrittenOne(t *testing.T) {
	const head = "apiVersion: v1\nkind: PersistentVolumeClaim\n"
	exported := parse(t, head+`metadata:
  name: data
  uid: "1"
  resourceVersion: "2"
  finalizers: [kubernetes.io/pvc-protection]
  annotations: {pv.kubernetes.io/bind-completed: "yes", pv.kubernetes.io/bound-by-controller: "yes"}
spec: {volumeName: pvc-1, storageClassName: fast}
status: {phase: Bound}
`)
	written := parse(t, head+"metadata: {name: data}\nspec: {storageClassName: fast}\n")
	if !reflect.DeepEqual(exported, written) {
		t.Errorf("got %v", exported[0].Object)
	}
	pinned := parse(t, head+"metadata: {name: data}\nspec: {volumeName: chosen}\n")
	if name, _, _ := unstructured.NestedString(pinned[0].Object.Object, "spec", "volumeName"); name != "chosen" {
		t.Error("a volume that the user chose was dropped")
	}
}

func TestReadFolder(t *testing.T) {
	dir := testfiles.Folder(t, map[string]string{
		"a.yaml": pod, "sub/b.YML": "\n" + pod, "values.yaml": "replicas: 1\n", "notes.txt": pod, ".hidden/c.yaml": pod, "package.json": "{}",
		"z.json": `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "z"}, "stringData": {"escapes": "\ud83d\ude00 \/"}}`,
	})
	if docs, err := Read(dir); err != nil || summary(docs) != "Pod/a@1 Pod/a@2 Secret/z@1" {
		t.Errorf("got %q, %v", summary(docs), err)
	}
	if _, err := Read(filepath.Join(dir, "values.yaml")); err == nil {
		t.Error("a file that was named, and holds no object, was accepted")
	}
}
