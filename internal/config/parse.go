package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stayput-project/stayput/internal/suggest"
	"github.com/stayput-project/stayput/internal/yamlfault"
)

// parser collects every mistake in a file, each with its line.
type parser struct {
	file     string
	mistakes []error
}

// keys maps each key that is allowed to what reads its value.
type keys map[string]func(*yaml.Node)

func parse(file string, text []byte) (Config, error) {
	c := Default()
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return c, nil
	} else if err != nil {
		return Config{}, syntaxError(file, text, err)
	}
	p := &parser{file: file}
	if err := decoder.Decode(&second); err == nil && second.Content[0].Tag != "!!null" {
		p.reject(&second, "the configuration is one YAML document, and a second one starts here")
	} else if err != nil && !errors.Is(err, io.EOF) {
		return Config{}, syntaxError(file, text, err)
	}
	if root := document.Content[0]; root.Tag != "!!null" {
		p.config(root, &c)
	}
	if len(p.mistakes) > 0 {
		return Config{}, errors.Join(p.mistakes...)
	}
	return c, nil
}

func syntaxError(file string, text []byte, err error) error {
	line, message := yamlfault.Explain(text, err)
	return fmt.Errorf("%s:%d: not valid YAML: %s", file, line, message)
}

func (p *parser) config(root *yaml.Node, c *Config) {
	p.mapping(root, []string{"version"}, keys{
		"version": func(n *yaml.Node) {
			if version := p.text(n); version != "1" && version != "" {
				p.reject(n, "version %s is not known; this stayput reads version 1", version)
			}
		},
		"nodeImage":      func(n *yaml.Node) { c.NodeImage = p.image(n) },
		"helperImage":    func(n *yaml.Node) { c.HelperImage = p.image(n) },
		"terraform":      func(n *yaml.Node) { c.Terraform = p.program(n) },
		"tofu":           func(n *yaml.Node) { c.Tofu = p.program(n) },
		"helm":           func(n *yaml.Node) { c.Helm = p.program(n) },
		"providerMirror": func(n *yaml.Node) { c.ProviderMirror = p.path(n) },
		"moduleMirror":   func(n *yaml.Node) { c.ModuleMirror = p.path(n) },
		"chartMirror":    func(n *yaml.Node) { c.ChartMirror = p.path(n) },
		"versions":       p.each(func(n *yaml.Node) { c.Versions = append(c.Versions, p.version(n)) }),
		"images": p.each(func(n *yaml.Node) {
			if IsArchive(n.Value) {
				c.Images = append(c.Images, p.path(n))
			} else {
				c.Images = append(c.Images, p.image(n))
			}
		}),
	})
}

func (p *parser) version(node *yaml.Node) (v Version) {
	p.mapping(node, []string{"tool", "version", "path"}, keys{
		"tool": func(n *yaml.Node) {
			if v.Tool = p.text(n); v.Tool != "" && !slices.Contains(tools, v.Tool) {
				p.reject(n, "tool %q is not one of %s", v.Tool, strings.Join(tools, ", "))
			}
		},
		"version": func(n *yaml.Node) { v.Version = p.text(n) },
		"path":    func(n *yaml.Node) { v.Path = p.program(n) },
	})
	return v
}

func (p *parser) mapping(node *yaml.Node, required []string, allowed keys) {
	if node.Kind != yaml.MappingNode {
		p.reject(node, "expected keys and values")
		return
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		switch read, ok := allowed[key.Value]; {
		case !ok:
			p.reject(key, "unknown key %q; %s", key.Value, suggest.Hint(key.Value, slices.Sorted(maps.Keys(allowed))))
		case seen[key.Value]:
			p.reject(key, "%s is given twice", key.Value)
		default:
			read(followAlias(pair[1]))
		}
		seen[key.Value] = true
	}
	for _, key := range required {
		if !seen[key] {
			p.reject(node, "%s is missing", key)
		}
	}
}

func (p *parser) each(read func(*yaml.Node)) func(*yaml.Node) {
	return func(list *yaml.Node) {
		if list.Kind != yaml.SequenceNode && list.Tag != "!!null" {
			p.reject(list, "expected a list")
			return
		}
		for _, item := range list.Content {
			read(followAlias(item))
		}
	}
}

func (p *parser) text(n *yaml.Node) string {
	if n.Kind != yaml.ScalarNode || n.Tag == "!!null" || n.Value == "" {
		p.reject(n, "expected one value")
		return ""
	}
	return n.Value
}

func (p *parser) image(n *yaml.Node) string {
	name := p.text(n)
	if strings.HasPrefix(name, "-") || strings.ContainsAny(name, " \t\n") {
		p.reject(n, "%q is not an image name", name)
	}
	return name
}

func (p *parser) path(n *yaml.Node) string {
	path := p.text(n)
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(userHome(), rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(p.file), path)
}

// program leaves a bare name as it is, to be looked up on PATH.
func (p *parser) program(n *yaml.Node) string {
	if strings.Contains(n.Value, "/") {
		return p.path(n)
	}
	return p.text(n)
}

func (p *parser) reject(n *yaml.Node, format string, args ...any) {
	p.mistakes = append(p.mistakes, fmt.Errorf("%s:%d: %s", p.file, n.Line, fmt.Sprintf(format, args...)))
}

func followAlias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}
