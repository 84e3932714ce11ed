package scenario

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stayput-project/stayput/internal/yamlfault"
)

// document returns the one YAML document in text, free of aliases and merge keys. It returns nil if there is none to read on in.
func document(text []byte, found *problems) *yaml.Node {
	var root *yaml.Node
	for stream := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var next yaml.Node
		err := stream.Decode(&next)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			line, message := yamlfault.Explain(text, err)
			found.addf(line, "not valid YAML: %s", message)
			return nil
		}
		if len(next.Content) == 0 || isNull(next.Content[0]) {
			continue
		}
		if root != nil {
			found.addf(next.Line, "a second YAML document begins here; give each scenario a file of its own")
			break
		}
		root = next.Content[0]
	}
	if root == nil {
		found.addf(1, "the file is empty; a scenario needs a version and revisions")
		return nil
	}
	f := flattener{found: found}
	if root = f.flatten(root, 0); f.stopped {
		return nil
	}
	return root
}

// flattener writes out aliases and merge keys, within the limits.
type flattener struct {
	found        *problems
	values, text int
	// aliasLine is that of the outermost alias being written out.
	aliasLine int
	stopped   bool
}

func (f *flattener) flatten(n *yaml.Node, depth int) *yaml.Node {
	flat := &yaml.Node{Kind: n.Kind, Tag: n.ShortTag(), Value: n.Value, Line: n.Line}
	if f.exceeds(n, depth) {
		return flat
	}
	switch n.Kind {
	case yaml.AliasNode:
		if f.aliasLine == 0 {
			f.aliasLine = n.Line
			defer func() { f.aliasLine = 0 }()
		}
		flat = f.flatten(n.Alias, depth)
		flat.Line = n.Line
		return flat
	case yaml.SequenceNode:
		for _, item := range n.Content {
			flat.Content = append(flat.Content, f.flatten(item, depth+1))
		}
	case yaml.MappingNode:
		flat.Content = f.entries(n, depth+1)
	}
	if !strings.HasPrefix(flat.Tag, "!!") {
		f.found.addf(n.Line, "YAML tags such as %q mean nothing here; put a text that begins with ! in quotes", flat.Tag)
	}
	return flat
}

func (f *flattener) exceeds(n *yaml.Node, depth int) bool {
	f.values++
	f.text += len(n.Value)
	line := max(n.Line, f.aliasLine)
	switch {
	case f.stopped:
	case depth > maxNesting:
		f.found.addf(line, "nested deeper than the limit of %d levels, or an anchor holds an alias of itself", maxNesting)
	case f.values > maxValues || f.text > maxText:
		f.found.addf(line, "with its aliases written out, the file passes the limit of %d values or %d MiB", maxValues, maxText>>20)
	default:
		return false
	}
	f.stopped = true
	return true
}

// entries returns a map's keys and values. Its own win over merged ones, and of those the earlier win.
func (f *flattener) entries(n *yaml.Node, depth int) []*yaml.Node {
	var content, merged []*yaml.Node
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := f.flatten(pair[0], depth), f.flatten(pair[1], depth)
		first, repeated := lines[key.Value]
		switch {
		case f.stopped:
			return nil
		case key.Kind != yaml.ScalarNode:
			f.found.addf(key.Line, "a key must be text, not %s; put a text that begins with { or [ in quotes", describe(key))
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case repeated:
			f.found.addf(key.Line, "the key %q is given twice; the first is on line %d", key.Value, first)
		default:
			lines[key.Value] = key.Line
			content = append(content, key, value)
		}
	}
	for _, source := range merged {
		if source.Kind != yaml.MappingNode {
			f.found.addf(source.Line, "<< merges maps, not %s", describe(source))
			continue
		}
		for pair := range slices.Chunk(source.Content, 2) {
			if _, given := lines[pair[0].Value]; !given {
				lines[pair[0].Value] = pair[0].Line
				content = append(content, pair...)
			}
		}
	}
	return content
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// describe names what was written, for a message on a wrong type.
func describe(n *yaml.Node) string {
	switch {
	case n.Kind == yaml.MappingNode:
		return "a map"
	case n.Kind == yaml.SequenceNode:
		return "a list"
	case isNull(n):
		return "empty"
	}
	const shown = 40
	if runes := []rune(n.Value); len(runes) > shown {
		return strconv.Quote(string(runes[:shown]) + "…")
	}
	return strconv.Quote(n.Value)
}
