package yamlfault

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestExplain(t *testing.T) {
	for _, c := range []struct {
		text   string
		line   int
		ending string
	}{
		{"a: 1\nb:\n\tc: 2\n", 3, "indent with spaces, not tabs"},
		{"a: 1\nb: 2\n```\n", 3, "remove the Markdown fence around the text"},
		{"a: 1\n// note\nb: 2\n", 2, "comments start with #"},
		{"a: 1\nb:\u00a02\nc: 3\n", 2, noBreakSpace},
		{"a: 1\n\nb: *c\n", 3, "unknown anchor 'c' referenced"},
		{"a: 1\nb: c: d\ne: 2\nscript: |\n  // not the cause\n", 2, "not allowed in this context"},
	} {
		err := yaml.Unmarshal([]byte(c.text), &yaml.Node{})
		if err == nil {
			t.Fatalf("%q is valid", c.text)
		}
		if line, message := Explain([]byte(c.text), err); line != c.line || !strings.HasSuffix(message, c.ending) {
			t.Errorf("%q: got line %d: %s", c.text, line, message)
		}
	}
}
