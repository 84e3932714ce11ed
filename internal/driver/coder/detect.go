package coder

import (
	"path/filepath"
	"regexp"

	"github.com/stayput-project/stayput/internal/driver/terraform"
	"github.com/stayput-project/stayput/internal/driver/terraform/module"
	"github.com/stayput-project/stayput/internal/textfile"
)

// These look at text, so that a template with a syntax error is still known for one.
var (
	coderBlock  = regexp.MustCompile(`(?m)^\s*(data|resource)\s+"?coder_\w+|"coder_(workspace|agent|parameter)\w*"\s*:`)
	localModule = regexp.MustCompile(`(?m)^[^#\n]*\bsource"?\s*[=:]\s*"(\.\.?/[^"]*)"`)
)

// Detect reports whether dir holds a Coder template: a configuration that uses the coder provider, itself or in a local module.
func Detect(dir string) bool {
	return terraform.Detect(dir) && usesCoder(module.Folder(dir), map[string]bool{})
}

func usesCoder(dir string, seen map[string]bool) bool {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || seen[dir] {
		return false
	}
	seen[dir] = true
	names, _ := module.FileNames(dir, true) // Load reports what cannot be read
	for _, name := range names {
		text, err := textfile.Read(filepath.Join(dir, name))
		if err != nil {
			continue
		}
		if coderBlock.Match(text) {
			return true
		}
		for _, match := range localModule.FindAllSubmatch(text, -1) {
			if usesCoder(filepath.Join(dir, string(match[1])), seen) {
				return true
			}
		}
	}
	return false
}
