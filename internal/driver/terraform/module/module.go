// Package module reads and edits Terraform configuration, in native or JSON syntax, without running anything.
package module

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
)

// Module is the configuration in one folder.
type Module struct {
	Dir   string
	Files []*File
	// Blocks are the top-level blocks, with those of override files last.
	Blocks []*Block
	tofu   bool
}

// SyntaxError is a mistake that the tool would reject as well.
type SyntaxError struct {
	Range   hcl.Range
	Message string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%s:%d: %s", e.Range.Filename, e.Range.Start.Line, e.Message)
}

// Rejected turns the first error of diags into a SyntaxError, or returns nil.
func Rejected(diags hcl.Diagnostics) error {
	for _, d := range diags {
		if d.Severity == hcl.DiagError {
			e := &SyntaxError{Message: d.Summary + ": " + d.Detail}
			if d.Subject != nil {
				e.Range = *d.Subject
			}
			return e
		}
	}
	return nil
}

// Folder returns the folder around a configuration file, and any other path as it is.
func Folder(path string) string {
	ext := filepath.Ext(strings.TrimSuffix(path, ".json"))
	if info, err := os.Stat(path); err == nil && !info.IsDir() && (ext == ".tf" || ext == ".tofu") {
		return filepath.Dir(path)
	}
	return path
}

// FileNames lists the files in dir that Terraform reads, or OpenTofu, with override files last.
func FileNames(dir string, tofu bool) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var base, overrides []string
	for _, entry := range entries {
		name := entry.Name()
		plain := strings.TrimSuffix(name, ".json")
		ext := filepath.Ext(plain)
		stem := strings.TrimSuffix(plain, ext)
		if entry.IsDir() || strings.HasPrefix(name, ".") || ext != ".tf" && (!tofu || ext != ".tofu") {
			continue
		}
		if tofu && ext == ".tf" {
			twin := stem + ".tofu" + strings.TrimPrefix(name, plain)
			if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == twin && !e.IsDir() }) {
				continue
			}
		}
		if stem == "override" || strings.HasSuffix(stem, "_override") {
			overrides = append(overrides, name)
		} else {
			base = append(base, name)
		}
	}
	return append(base, overrides...), nil
}

// Read reads the module in dir, as OpenTofu would if tofu is set. Its files must be UTF-8.
func Read(dir string, tofu bool) (*Module, error) {
	names, err := FileNames(dir, tofu)
	if err != nil {
		return nil, err
	}
	m := &Module{Dir: dir, tofu: tofu}
	for _, name := range names {
		f := &File{Path: filepath.Join(dir, name), JSON: strings.HasSuffix(name, ".json")}
		if f.Source, err = os.ReadFile(f.Path); err != nil {
			return nil, err
		}
		body, err := f.parse()
		if err != nil {
			return nil, err
		}
		m.Files = append(m.Files, f)
		m.Blocks = append(m.Blocks, body.topLevel()...)
	}
	return m, nil
}

func (f *File) parse() (*Block, error) {
	if f.JSON {
		object, diags := hcljson.ParseExpression(f.Source, f.Path)
		return &Block{File: f, object: object}, Rejected(diags)
	}
	parsed, diags := hclsyntax.ParseConfig(f.Source, f.Path, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, Rejected(diags)
	}
	return &Block{File: f, native: parsed.Body.(*hclsyntax.Body)}, nil
}

// topLevelTypes gives the number of labels of each block type, which JSON syntax does not show.
var topLevelTypes = map[string]int{
	"terraform": 0, "locals": 0, "moved": 0, "removed": 0, "import": 0,
	"provider": 1, "variable": 1, "output": 1, "module": 1, "check": 1,
	"resource": 2, "data": 2, "ephemeral": 2, "action": 2,
}

func (b *Block) topLevel() []*Block {
	var blocks []*Block
	for kind, labels := range topLevelTypes {
		blocks = append(blocks, b.Nested(kind, labels)...)
	}
	slices.SortFunc(blocks, func(a, b *Block) int { return cmp.Compare(a.Range.Start.Byte, b.Range.Start.Byte) })
	return blocks
}

// OfType returns the top-level blocks of the given types.
func (m *Module) OfType(types ...string) []*Block {
	var blocks []*Block
	for _, b := range m.Blocks {
		if slices.Contains(types, b.Type) {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// Declaration is a labelled block, followed by the blocks that override it.
type Declaration []*Block

// Declarations returns the declarations of the given block types, in order.
func (m *Module) Declarations(types ...string) []Declaration {
	var all []Declaration
	index := map[string]int{}
	for _, b := range m.OfType(types...) {
		if i, ok := index[b.Address()]; ok {
			all[i] = append(all[i], b)
			continue
		}
		index[b.Address()] = len(all)
		all = append(all, Declaration{b})
	}
	return all
}

// Declaration returns what an address such as var.x, data.t.x or t.x refers to, or nil.
func (m *Module) Declaration(address string) Declaration {
	var d Declaration
	for _, b := range m.Blocks {
		if len(b.Labels) > 0 && strings.HasSuffix(address, b.Labels[len(b.Labels)-1]) && b.Address() == address {
			d = append(d, b)
		}
	}
	return d
}

// Local returns the local value of that name, or nil.
func (m *Module) Local(name string) *Attribute {
	return Declaration(m.OfType("locals")).Attribute(name)
}

// Name is the declaration's last label.
func (d Declaration) Name() string { return d[0].Labels[len(d[0].Labels)-1] }

// Attribute returns the attribute that holds once overrides are applied, or nil.
func (d Declaration) Attribute(name string) *Attribute {
	for _, b := range slices.Backward(d) {
		if a := b.Attribute(name); a != nil {
			return a
		}
	}
	return nil
}

// Nested returns the nested blocks that hold once overrides are applied.
func (d Declaration) Nested(kind string, labels int) []*Block {
	for _, b := range slices.Backward(d) {
		if nested := b.Nested(kind, labels); len(nested) > 0 {
			return nested
		}
	}
	return nil
}

// Repetition returns the count or for_each attribute, or nil.
func (d Declaration) Repetition() *Attribute {
	return cmp.Or(d.Attribute("count"), d.Attribute("for_each"))
}

// IsTofu reports whether the module is read as OpenTofu reads it.
func (m *Module) IsTofu() bool { return m.tofu }
