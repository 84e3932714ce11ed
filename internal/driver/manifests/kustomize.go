package manifests

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/stayput-project/stayput/internal/manifest"
	"github.com/stayput-project/stayput/internal/source"
	"github.com/stayput-project/stayput/internal/textfile"
)

var (
	errRefused = errors.New("cannot be checked")
	// remote matches what Kustomize would clone or download.
	remote = regexp.MustCompile(`(?i)^(git::|[a-z+]+://|github\.com[/:]|[\w.-]+@[\w.-]+[:/])`)
	// building guards Kustomize, which keeps its schema in package variables.
	building sync.Mutex
)

// kustomize builds the kustomization in dir. As in Flux, it may read files outside its folder, and runs no plugins.
func kustomize(dir string) ([]manifest.Document, error) {
	building.Lock()
	defer building.Unlock()
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	files := &userFiles{FileSystem: filesys.MakeFsOnDisk()}
	resources, err := krusty.MakeKustomizer(options).Run(files, dir)
	if files.fault != nil {
		return nil, files.fault
	}
	if err != nil && strings.Contains(err.Error(), "external plugins disabled") {
		return nil, fmt.Errorf("%s %w: it needs a Kustomize plugin; check the output of kustomize build instead", dir, errRefused)
	}
	if err != nil {
		return nil, fmt.Errorf("kustomize: %w", err)
	}
	var all []manifest.Document
	declared := map[string][]manifest.Document{}
	for _, r := range resources.Resources() {
		file := originOf(r, dir)
		if err := r.SetOrigin(nil); err != nil {
			return nil, err
		}
		text, err := r.MarshalJSON()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		docs, err := manifest.Parse(file, text)
		if err != nil {
			return nil, err
		}
		if _, read := declared[file]; !read {
			declared[file], _ = manifest.Read(file) // for lines only; a generator's file has none
		}
		for _, doc := range docs {
			doc.Line = lineOf(doc, declared[file])
			all = append(all, doc)
		}
	}
	return all, nil
}

func originOf(r *resource.Resource, dir string) string {
	origin, err := r.GetOrigin()
	if err != nil || origin == nil {
		return dir
	}
	return filepath.Join(dir, cmp.Or(origin.Path, origin.ConfiguredIn))
}

// lineOf finds a built object among those that its file declares. Its name may have gained a prefix or a suffix.
func lineOf(built manifest.Document, declared []manifest.Document) int {
	line, best := 0, 0
	for _, d := range declared {
		if name := d.Object.GetName(); d.Object.GetKind() == built.Object.GetKind() && strings.Contains(built.Object.GetName(), name) && len(name) > best {
			line, best = d.Line, len(name)
		}
	}
	return line
}

// userFiles is the disk as Kustomize gets to see it: text decoded, and each kustomization checked.
type userFiles struct {
	filesys.FileSystem
	// fault is kept here because Kustomize takes a file that it cannot read for one that is not there.
	fault error
}

func (u *userFiles) ReadFile(name string) ([]byte, error) {
	if !u.Exists(name) || u.IsDir(name) || !isKustomization(name) && !manifest.HasExtension(name) {
		return u.FileSystem.ReadFile(name)
	}
	text, err := textfile.Read(name)
	if err == nil && isKustomization(name) {
		text, err = vet(name, text)
	} else if err == nil {
		err = manifest.CheckLimits(name, text)
	}
	u.fault = cmp.Or(u.fault, err)
	return text, err
}

// vet refuses a kustomization that reaches for the network, and makes any other record where its objects come from.
func vet(name string, text []byte) ([]byte, error) {
	var k types.Kustomization
	if _, err := yaml.YAMLToJSON(text); err != nil {
		return nil, manifest.SyntaxError(name, text, err)
	}
	if err := k.Unmarshal(text); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	k.FixKustomization()
	if len(k.HelmCharts) > 0 {
		return nil, fmt.Errorf("%s %w: it has helmCharts; check the chart itself, or the output of kustomize build --enable-helm", name, errRefused)
	}
	paths := slices.Concat(k.Resources, k.Components, k.Generators, k.Transformers, k.Validators, k.Crds, k.Configurations)
	paths = append(paths, k.OpenAPI["path"])
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // users still have these
		paths = append(paths, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // users still have these
		paths = append(paths, string(patch))
	}
	for _, replacement := range k.Replacements {
		paths = append(paths, replacement.Path)
	}
	var generated []string
	for _, g := range k.ConfigMapGenerator {
		generated = slices.Concat(generated, g.FileSources, g.EnvSources)
	}
	for _, g := range k.SecretGenerator {
		generated = slices.Concat(generated, g.FileSources, g.EnvSources)
	}
	for _, file := range generated {
		_, keyed, _ := strings.Cut(file, "=")
		paths = append(paths, file, keyed)
	}
	if i := slices.IndexFunc(paths, remote.MatchString); i >= 0 {
		return nil, fmt.Errorf("%s %w: %s is remote; make a local copy with kustomize localize", name, errRefused, source.WithoutLogins(paths[i]))
	}
	if !slices.Contains(k.BuildMetadata, types.OriginAnnotations) {
		k.BuildMetadata = append(k.BuildMetadata, types.OriginAnnotations)
	}
	return yaml.Marshal(k)
}

func kustomizeVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == "sigs.k8s.io/kustomize/api" {
				return strings.TrimPrefix(module.Version, "v")
			}
		}
	}
	return "unknown"
}
