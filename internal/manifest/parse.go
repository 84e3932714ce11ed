package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	yamlnode "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/stayput-project/stayput/internal/textfile"
)

var (
	separator = regexp.MustCompile(`^(---|\.\.\.)(\s|$)`)
	// A values file has kind or apiVersion too, but seldom at the top, and seldom with metadata.
	topKey  = regexp.MustCompile(`(?m)^["']?(kind|apiVersion)["']?\s*:`)
	someKey = regexp.MustCompile(`\b(apiVersion|metadata|items)["']?\s*:`)
)

// LooksLikeOne reports whether text is meant as a manifest, be it a faulty one.
func LooksLikeOne(text []byte) bool {
	if topKey.Match(text) {
		return someKey.Match(text)
	}
	for _, c := range split(text) {
		var head struct{ APIVersion, Kind string }
		if text, err := c.asJSON(); err == nil && json.Unmarshal(text, &head) == nil && head.APIVersion != "" && head.Kind != "" {
			return true
		}
	}
	// JSON that does not parse.
	return bytes.Contains(text, []byte(`"apiVersion"`)) && bytes.Contains(text, []byte(`"kind"`)) && !json.Valid(text)
}

// Parse returns the objects in text. name is the file that errors and documents name.
func Parse(name string, text []byte) ([]Document, error) {
	text, err := textfile.Decode(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	p := parser{file: name}
	for _, c := range split(text) {
		if err := p.document(c); err != nil {
			return nil, err
		}
	}
	return p.docs, nil
}

// chunk is the text of one document, and the number of lines before it.
type chunk struct {
	text   []byte
	offset int
	isJSON bool
}

// asJSON leaves JSON as it is, since YAML lacks some of its escapes.
func (c chunk) asJSON() ([]byte, error) {
	if c.isJSON {
		return c.text, nil
	}
	return yaml.YAMLToJSON(c.text)
}

func split(text []byte) []chunk {
	if chunks, ok := splitJSON(text); ok {
		return chunks
	}
	chunks := []chunk{{}}
	number := 0
	for line := range bytes.Lines(text) {
		if separator.Match(line) {
			chunks = append(chunks, chunk{offset: number})
			line = bytes.TrimLeft(line[3:], " \t")
		} else if bytes.HasPrefix(line, []byte("%YAML")) {
			line = []byte("\n")
		}
		last := &chunks[len(chunks)-1]
		last.text = append(last.text, line...)
		number++
	}
	return chunks
}

// splitJSON splits JSON objects that follow each other, as jq prints them.
func splitJSON(text []byte) ([]chunk, bool) {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return nil, false
	}
	var chunks []chunk
	lines, counted := 0, 0
	for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More(); {
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			return nil, false
		}
		start := int(decoder.InputOffset()) - len(raw)
		lines += bytes.Count(text[counted:start], []byte("\n"))
		counted = start
		chunks = append(chunks, chunk{text: raw, offset: lines, isJSON: true})
	}
	return chunks, len(bytes.TrimSpace(text[counted+len(chunks[len(chunks)-1].text):])) == 0
}

type parser struct {
	file   string
	offset int
	nodes  int
	docs   []Document
}

func (p *parser) errorAt(line int, format string, args ...any) error {
	return &Error{File: p.file, Line: p.offset + line, Message: fmt.Sprintf(format, args...)}
}

func (p *parser) syntaxError(c chunk, err error) error {
	e := SyntaxError(p.file, c.text, err)
	e.Line += c.offset
	return e
}

// document reads a chunk twice: as nodes for lines and limits, and as kubectl does (YAML 1.1) for its meaning.
func (p *parser) document(c chunk) error {
	p.offset = c.offset
	var root yamlnode.Node
	if err := yamlnode.Unmarshal(c.text, &root); err != nil && !c.isJSON {
		return p.syntaxError(c, err)
	}
	node := &yamlnode.Node{Line: 1}
	if len(root.Content) > 0 {
		node = root.Content[0]
	}
	if err := p.checkLimits(node, 1); err != nil {
		return err
	}
	text, err := c.asJSON()
	if err != nil {
		return p.syntaxError(c, err)
	}
	var value any
	if err := kubejson.Unmarshal(text, &value); err != nil {
		return p.syntaxError(c, err)
	}
	return p.object(value, node, schema.GroupVersionKind{})
}

// object adds an object, or a list's items. Those of a typed list may leave their kind to the list: implied.
func (p *parser) object(value any, node *yamlnode.Node, implied schema.GroupVersionKind) error {
	fields, isMap := value.(map[string]any)
	if value == nil || isMap && len(fields) == 0 {
		return nil
	}
	if !isMap {
		return p.errorAt(node.Line, "expected a Kubernetes object, with apiVersion and kind")
	}
	obj := &unstructured.Unstructured{Object: fields}
	if obj.GetKind() == "" && implied.Kind != "" {
		obj.SetGroupVersionKind(implied)
	}
	if obj.GetKind() == "" {
		return p.errorAt(node.Line, "the object has no kind")
	}
	if items, ok := fields["items"]; ok && strings.HasSuffix(obj.GetKind(), "List") {
		return p.items(items, node, obj.GroupVersionKind())
	}
	if obj.GetAPIVersion() == "" {
		return p.errorAt(node.Line, "the %s has no apiVersion", obj.GetKind())
	}
	if _, err := schema.ParseGroupVersion(obj.GetAPIVersion()); err != nil {
		return p.errorAt(node.Line, "the %s has the apiVersion %q, which is not GROUP/VERSION", obj.GetKind(), obj.GetAPIVersion())
	}
	if obj.GetName() == "" && obj.GetGenerateName() == "" {
		return p.errorAt(node.Line, "the %s has no metadata.name, or one that is not text", obj.GetKind())
	}
	stripServerFields(obj)
	p.docs = append(p.docs, Document{Object: obj, File: p.file, Line: p.offset + node.Line})
	return nil
}

func (p *parser) items(value any, list *yamlnode.Node, kind schema.GroupVersionKind) error {
	items, ok := value.([]any)
	if !ok && value != nil {
		return p.errorAt(list.Line, "the items of the %s are not a list", kind.Kind)
	}
	kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	var nodes []*yamlnode.Node
	for i := 0; i+1 < len(list.Content); i += 2 {
		if list.Content[i].Value == "items" {
			nodes = list.Content[i+1].Content
		}
	}
	for i, item := range items {
		node := &yamlnode.Node{Line: list.Line}
		if i < len(nodes) {
			node = nodes[i]
		}
		if err := p.object(item, node, kind); err != nil {
			return err
		}
	}
	return nil
}
