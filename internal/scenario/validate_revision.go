package scenario

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

func (v *validator) revisions() {
	s := v.s
	if len(s.Revisions) == 0 {
		v.errorf(&s.Revisions, "a scenario needs one revision at least, under the key \"revisions\"")
	}
	if len(s.Revisions) > maxRevisions {
		v.errorf(&s.Revisions, "%d revisions are more than the limit of %d", len(s.Revisions), maxRevisions)
		return
	}
	names := map[string]bool{}
	for i := range s.Revisions {
		r := &s.Revisions[i]
		v.declares(&r.Name, "revision", names)
		v.revisionSource(r)
		v.revisionTool(r)
		v.revisionInputs(r)
	}
}

func (v *validator) revisionSource(r *Revision) {
	switch {
	case r.Chart != nil:
		v.required(&r.Chart.Name, "a chart", "name")
		if r.Path != "" {
			v.errorf(&r.Chart, "a revision has a path or a chart, not both")
		}
	case r.Path == "":
		v.errorf(r, "a revision needs the key \"path\", or \"chart\"")
	case strings.Contains(r.Path, "://"):
		// It may hold a login, so it is not repeated.
		v.errorf(&r.Path, "the path is an address, not a folder or git's REF:PATH; a chart's address goes under the key \"chart\"")
	case !r.inGit():
		v.exists(&r.Path, within(r.Dir, r.Path), true)
	}
}

var toolVersion = regexp.MustCompile(`^v?\d+(\.\d+){0,2}(-[0-9A-Za-z.]+)?$`)

func (v *validator) revisionTool(r *Revision) {
	if r.Tool == "" {
		return
	}
	name, version, pinned := strings.Cut(r.Tool, "@")
	oneOf(v, &r.Tool, name, "tool", []string{"terraform", "tofu", "helm"})
	if pinned && !toolVersion.MatchString(version) {
		v.errorf(&r.Tool, "%q is no version; write one such as terraform@1.9.8 or helm@3", version)
	}
	v.only(&r.Tool, name == "terraform" || name == "tofu", "the tool "+name, Terraform, Coder)
	v.only(&r.Tool, name == "helm", "the tool helm", Helm)
}

func (v *validator) revisionInputs(r *Revision) {
	v.only(&r.Vars, len(r.Vars) > 0, "vars", Terraform, Coder)
	v.only(&r.VarFiles, len(r.VarFiles) > 0, "varFiles", Terraform, Coder)
	v.only(&r.Providers, len(r.Providers) > 0, "providers", Terraform, Coder)
	v.only(&r.Params, len(r.Params) > 0, "params", Coder)
	v.only(&r.Chart, r.Chart != nil, "chart", Helm)
	v.only(&r.Release, r.Release != "", "release", Helm)
	v.only(&r.Values, len(r.Values) > 0, "values", Helm)
	v.only(&r.Set, len(r.Set) > 0, "set", Helm)
	v.only(&r.HelmFlags, len(r.HelmFlags) > 0, "helmFlags", Helm)
	v.only(&r.Render, r.Render, "render", Helm)
	v.only(&r.Namespace, r.Namespace != "", "namespace", Helm, Manifests)

	v.namespace(&r.Namespace)
	if r.Release != "" {
		v.objectName(&r.Release, "release", validation.IsDNS1123Subdomain)
	}
	for i, value := range r.Set {
		if !strings.Contains(value, "=") {
			v.errorf(&r.Set[i], "each item of set must be written as key=value")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Providers)) {
		if strings.TrimSpace(r.Providers[name]) == "" {
			v.errorf(entry{&r.Providers, name}, "the provider %q needs a version", name)
		}
	}
}

func (v *validator) revisionName(name *string) {
	// Without a sound list of revisions, every name would seem unknown.
	if n := len(v.s.Revisions); n > 0 && n <= maxRevisions {
		refers(v, name, "revision", &v.s.Revisions, func(r *Revision) *string { return &r.Name })
	}
}
