package terraform

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/driver/terraform/module"
	"github.com/stayput-project/stayput/internal/process"
)

// Prepare finds the tool, fetches and isolates the modules, and installs the providers.
func (r *Revision) Prepare(ctx context.Context) error {
	if r.broken != nil {
		return r.broken
	}
	var err error
	if r.tool.path, err = r.tool.locate(ctx, r.opts.Config); err != nil {
		return err
	}
	if err := r.writeCLIConfig(); err != nil {
		return err
	}
	home := filepath.Join(r.opts.Dir, "home")
	s := session{tool: r.tool, dir: r.stage.root, env: r.environment(home, r.stage.root)}
	version, err := r.tool.version(ctx, home, s.env)
	if err != nil {
		return err
	}
	defer r.describe(version)
	s.env = append(s.env, downloadCredentials()...)
	if r.initArgs, err = r.earlyValues(); err != nil {
		return err
	}
	if !r.Complete() {
		if err := r.download(ctx, s); err != nil {
			return err
		}
	}
	if err := r.install(ctx, s); err != nil {
		return err
	}
	r.plugins.offer(r.keepable())
	return r.stage.linkSurroundings(r.stage.top)
}

func (r *Revision) cliConfig() string { return filepath.Join(r.opts.Dir, "cli.tfrc") }

func (r *Revision) writeCLIConfig() error {
	text := "disable_checkpoint = true\n"
	if mirror := r.opts.Config.ProviderMirror; mirror != "" {
		text += fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", mirror)
	} else {
		text += "provider_installation {\n  direct {}\n}\n"
	}
	return os.WriteFile(r.cliConfig(), []byte(text), 0o600)
}

// downloadCredentials are what private registries and repositories need. Only Prepare gets them, and it runs no provider.
func downloadCredentials() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return !strings.HasPrefix(entry, "TF_TOKEN_") && !strings.HasPrefix(entry, "SSH_AUTH_SOCK=") && !strings.HasPrefix(entry, "GIT_SSH_COMMAND=")
	})
	return append(env, "GIT_TERMINAL_PROMPT=0")
}

// download has the tool fetch the modules that are not on this machine, and isolates them.
// Isolation may point one of them at the mirror, whose modules may call further ones, so it goes in rounds.
func (r *Revision) download(ctx context.Context, s session) error {
	for !r.Complete() {
		out, err := s.run(ctx, append([]string{"get", "-no-color"}, r.initArgs...)...)
		if err != nil {
			return err
		}
		downloaded, err := r.downloaded()
		if err != nil {
			return err
		}
		before := r.calls
		complete, err := r.follow(r.root, downloaded)
		if err != nil {
			return r.classify(err)
		}
		if r.complete.Store(complete); !complete && r.calls == before {
			return r.explainInit(out)
		}
	}
	return r.CheckInputs(nil)
}

// earlyValues passes the variables to OpenTofu, which lets a module's source depend on them.
func (r *Revision) earlyValues() ([]string, error) {
	if !r.tool.isTofu() {
		return nil, nil
	}
	known := slices.DeleteFunc(slices.Clone(r.inputs), func(v *variable) bool { return !v.value.IsWhollyKnown() })
	values, _, err := known.forWorkspace(driver.Workspace{})
	if err != nil {
		return nil, err
	}
	path := filepath.Join(r.opts.Dir, valuesFile)
	return []string{"-var-file=" + path}, os.WriteFile(path, values, 0o600)
}

// downloaded returns the folder of each module that the tool has installed, by its key.
func (r *Revision) downloaded() (map[string]string, error) {
	content, err := os.ReadFile(filepath.Join(r.stage.root, ".terraform", "modules", "modules.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var manifest struct {
		Modules []struct{ Key, Source, Version, Dir string }
	}
	if err := json.Unmarshal(content, &manifest); err != nil {
		return nil, fmt.Errorf("reading the list of installed modules: %w", err)
	}
	dirs := map[string]string{}
	for _, m := range manifest.Modules {
		dirs[m.Key] = r.root.Path(m.Dir)
		if m.Version != "" {
			r.noteModule(m.Source, m.Version)
		}
	}
	return dirs, nil
}

// install runs init, and makes sure that it has installed no module but those that are isolated.
func (r *Revision) install(ctx context.Context, s session) error {
	for p := range r.providers() {
		r.want(r.wanted, p)
	}
	path := filepath.Join(r.stage.root, lockFile)
	out, err := r.initialize(ctx, s, r.wanted, true)
	if err == nil && out.ExitCode != 0 && r.opts.Config.ProviderMirror != "" && wrongChecksum.MatchString(r.errorText(out)) {
		r.notes = append(r.notes, "the mirror's providers are other builds than those in "+lockFile+"; its versions are used, its checksums are not")
		out, err = r.initialize(ctx, s, r.wanted, false)
	}
	if err != nil {
		return err
	}
	if out.ExitCode != 0 {
		return r.explainInit(out)
	}
	dirs, err := r.downloaded()
	if err != nil {
		return err
	}
	for _, c := range r.root.All()[1:] {
		if real, _ := filepath.EvalSymlinks(dirs[callKey(c)]); real != c.Dir || !c.Unchanged() {
			return r.inputError("%s: %s uses another copy of this module than the one that stayput has isolated", r.Place(c.Block()[0].Range), r.tool.name)
		}
	}
	if r.installed, err = readLock(path); err != nil {
		return err
	}
	// The packages are checked now. With hashes in the lock file, every run would hash them again.
	return r.installed.write(path, false)
}

func (r *Revision) initialize(ctx context.Context, s session, wanted lock, withHashes bool, args ...string) (process.Output, error) {
	if err := wanted.write(filepath.Join(s.dir, lockFile), withHashes); err != nil {
		return process.Output{}, err
	}
	return s.run(ctx, slices.Concat([]string{"init", "-input=false", "-no-color"}, r.initArgs, args)...)
}

// providers returns those of all modules.
func (r *Revision) providers() map[module.Provider]bool {
	all := map[module.Provider]bool{}
	for _, m := range r.modules {
		maps.Copy(all, m.Providers())
	}
	return all
}
