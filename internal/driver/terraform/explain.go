package terraform

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/driver/terraform/module"
	"github.com/stayput-project/stayput/internal/process"
)

var (
	wrongChecksum   = regexp.MustCompile(`match any of the checksums`)
	lockConflict    = regexp.MustCompile(`does not match configured version constraint`)
	missingProvider = regexp.MustCompile(`(?:versions for provider|Error while installing|for provider) ([\w.:-]+(?:/[\w-]+){1,2})`)
	wrongTool       = regexp.MustCompile(`Unsupported (Terraform|OpenTofu) Core version`)
	cannotFetch     = regexp.MustCompile(`(?i)Failed to (query available|install|resolve|download|retrieve) |Error accessing remote|Module not found|` +
		`Incompatible provider version|Unresolvable module version|Module has no versions|Error locking|Failed to (create|remove|update|write) `)
	namesConfiguration = regexp.MustCompile(` on \S.* line \d+`)
)

// explainInit tells whose fault it is that init or get failed. Only an error in the configuration is the revision's.
func (r *Revision) explainInit(out process.Output) error {
	text := r.errorText(out)
	mirror := r.opts.Config.ProviderMirror
	switch {
	case machineFault.MatchString(text):
	case wrongTool.MatchString(text):
		return r.inputError("%s\nChoose a version that fits with --tool %s@VERSION", text, r.tool.name)
	case lockConflict.MatchString(text):
		return fmt.Errorf("%w: %s", driver.ErrRevision, text)
	case mirror != "" && missingProvider.MatchString(text):
		var problems []string
		for _, match := range missingProvider.FindAllStringSubmatch(text, -1) {
			problems = append(problems, r.explainMissing(module.ParseProvider(match[1])))
		}
		return r.inputError("%s", strings.Join(slices.Compact(problems), "\n"))
	case !cannotFetch.MatchString(text) && namesConfiguration.MatchString(text):
		return fmt.Errorf("%w: %s", driver.ErrRevision, text)
	}
	return fmt.Errorf("%s init of revision %s: %s", r.tool.name, r.spec.Name, text)
}

func (r *Revision) explainMissing(p module.Provider) string {
	address := p.Address(r.tool.registry())
	dir := filepath.Join(r.opts.Config.ProviderMirror, address)
	have := versionsIn(dir)
	if len(have) == 0 {
		return fmt.Sprintf("the provider mirror lacks %s; add it under %s", p, dir)
	}
	need := "a version of " + p.String() + " that meets the revision's constraints"
	if v := r.wanted[address].Version; r.pinned(p) != "" {
		need = p.String() + " " + v
	} else if v != "" {
		need = fmt.Sprintf("%s %s, which %s names", p, v, lockFile)
	}
	return fmt.Sprintf("the provider mirror lacks %s (it has %s); add it under %s, or choose another with --provider %s=VERSION",
		need, listVersions(have), dir, p.Type)
}
