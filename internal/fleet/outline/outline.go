// Package outline indexes a revision's modules by address, with their moved, removed and import blocks.
package outline

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stayput-project/stayput/internal/driver/terraform/module"
	"github.com/stayput-project/stayput/internal/fleet/address"
)

// maxCalls is the most module calls that a revision may have, nested ones included.
const maxCalls = 2000

// ErrNotTerraform marks a revision without Terraform files.
var ErrNotTerraform = errors.New("it is not a folder with Terraform files")

// Module is a module at one place in the tree of calls.
type Module struct {
	// Dir is its folder, and Address that of its call, without keys.
	Dir     string
	Address address.Address
	Parent  *Module
	// Children are the local modules, by the name of their call.
	Children map[string]*Module

	Variables, Outputs map[string]*Block
	Locals             map[string]*module.Attribute
	// Blocks are the resources, data sources and module calls. Steps lists them in their written order.
	Blocks map[address.Step]*Block
	Steps  []address.Step

	source  *module.Module
	display func(path string) string
}

// Read reads the root module in dir, or around that file, and its local modules.
// Tool is a revision's, and display names a file for the user.
func Read(dir, tool string, display func(path string) string) (*Module, error) {
	dir = module.Folder(dir)
	all, _ := module.FileNames(dir, true)
	tofu := strings.HasPrefix(tool, "tofu") || tool == "" && slices.ContainsFunc(all, func(name string) bool { return strings.Contains(name, ".tofu") })
	if names, err := module.FileNames(dir, tofu); len(names) == 0 {
		if errors.Is(err, os.ErrPermission) {
			return nil, err
		}
		return nil, fmt.Errorf("%s: %w", display(dir), ErrNotTerraform)
	}
	root := &Module{Dir: dir, display: display}
	calls := 0
	if err := root.read(tofu, &calls); err != nil {
		if syntax, ok := errors.AsType[*module.SyntaxError](err); ok {
			syntax.Range.Filename = display(syntax.Range.Filename)
		}
		return nil, err
	}
	return root, nil
}

func (m *Module) read(tofu bool, calls *int) (err error) {
	if m.source, err = module.Read(m.Dir, tofu); err != nil {
		return err
	}
	m.Children, m.Locals = map[string]*Module{}, map[string]*module.Attribute{}
	m.Variables, m.Outputs, m.Blocks = map[string]*Block{}, map[string]*Block{}, map[address.Step]*Block{}
	for _, block := range m.source.OfType("locals") {
		for _, local := range block.Attributes() {
			m.Locals[local.Name] = local
		}
	}
	for _, declaration := range m.source.Declarations("variable", "output", "resource", "data", "module") {
		block := index(declaration...)
		step := address.Step{Type: block.Labels[0], Name: declaration.Name()}
		switch block.Type {
		case "variable":
			m.Variables[step.Name] = block
			continue
		case "output":
			m.Outputs[step.Name] = block
			continue
		case "data":
			step.Type = address.DataPrefix + step.Type
		case "module":
			step.Type = address.Module
			if err := m.call(step, block, tofu, calls); err != nil {
				return err
			}
		}
		m.Blocks[step], m.Steps = block, append(m.Steps, step)
	}
	return nil
}

func (m *Module) call(step address.Step, block *Block, tofu bool, calls *int) error {
	source := strings.ReplaceAll(block.Attributes["source"].Literal(), `\`, "/")
	if !strings.HasPrefix(source, "./") && !strings.HasPrefix(source, "../") {
		return nil
	}
	child := &Module{Dir: filepath.Join(m.Dir, source), Address: m.Address.Join(step), Parent: m, display: m.display}
	if info, err := os.Stat(child.Dir); err != nil || !info.IsDir() {
		return fmt.Errorf("%s: the source %s is not a folder", m.Place(block.Range), source)
	}
	for above := m; above != nil; above = above.Parent {
		if above.Dir == child.Dir {
			return fmt.Errorf("%s: the module calls itself", m.Place(block.Range))
		}
	}
	if *calls++; *calls > maxCalls {
		return fmt.Errorf("%s: more than the limit of %d module calls", m.Place(block.Range), maxCalls)
	}
	m.Children[step.Name] = child
	return child.read(tofu, calls)
}

// Display names a file for the user.
func (m *Module) Display(path string) string { return m.display(path) }

// Place names a range for the user, as file:line.
func (m *Module) Place(r hcl.Range) string {
	return fmt.Sprintf("%s:%d", m.display(r.Filename), r.Start.Line)
}

// All returns the module and every local module below it.
func (m *Module) All() []*Module {
	all := []*Module{m}
	for _, step := range m.Steps {
		if child := m.Children[step.Name]; step.Type == address.Module && child != nil {
			all = append(all, child.All()...)
		}
	}
	return all
}

// Descend returns the local module at an address, whatever its keys, or nil.
func (m *Module) Descend(a address.Address) *Module {
	for _, step := range a {
		if m = m.Children[step.Name]; m == nil {
			return nil
		}
	}
	return m
}

// Find returns the block at an address, whatever its keys, or nil.
func (m *Module) Find(a address.Address) *Block {
	if holder := m.Descend(a.Parent()); holder != nil {
		return holder.Blocks[a.Last().Bare()]
	}
	return nil
}

// Provider returns the root's name for the provider configuration that a resource uses, such as kubernetes.east.
func (m *Module) Provider(at address.Address) string {
	name, _, _ := strings.Cut(at.Last().Type, "_")
	if block := m.Find(at); block != nil && block.Attributes["provider"] != nil {
		name = module.ProviderReference(block.Attributes["provider"])
	}
	for call := at.Parent(); len(call) > 0; call = call.Parent() {
		if block := m.Find(call); block != nil {
			if passed := module.Named(block.Attributes["providers"].Members(), name); passed != nil {
				name = module.ProviderReference(passed)
			}
		}
	}
	return name
}

// Source returns the module as it was read.
func (m *Module) Source() *module.Module { return m.source }

// Functions lists the functions that the module and those below it call.
func (m *Module) Functions() []string {
	var names []string
	for _, each := range m.All() {
		for _, block := range each.source.Blocks {
			for _, attribute := range block.All() {
				if expr, native := attribute.Expr.(hclsyntax.Expression); native {
					_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
						if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
							names = append(names, call.Name)
						}
						return nil
					})
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
