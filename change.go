package stayput

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/runner"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/suggest"
)

// scenario turns a change into the scenario that checks it.
func (c Change) scenario() (*scenario.Scenario, error) {
	if len(c.Revisions) < 2 {
		return nil, errors.New("a check needs two revisions or more: OLD and NEW")
	}
	s := &scenario.Scenario{Version: scenario.FormatVersion, Name: "check", Driver: scenario.Driver(c.Driver), Setup: c.Setup}
	for i, where := range c.Revisions {
		if where == "" {
			return nil, fmt.Errorf("revision %d is an empty text", i+1)
		}
		rev := scenario.Revision{Name: revisionName(i, len(c.Revisions)), Chart: chart(where), Render: c.Render}
		if rev.Chart == nil {
			rev.Path = where
		}
		s.Revisions = append(s.Revisions, rev)
	}
	for i := range s.Revisions {
		if err := c.feed(s, &s.Revisions[i]); err != nil {
			return nil, err
		}
	}
	return s, oneOf("--driver", c.Driver, scenario.Terraform, scenario.Coder, scenario.Helm, scenario.Manifests)
}

func revisionName(index, count int) string {
	switch {
	case index == 0:
		return "old"
	case index == count-1:
		return "new"
	case count == 3:
		return "middle"
	}
	return fmt.Sprintf("middle%d", index)
}

var pathless = regexp.MustCompile(`^(oci|https?)://[^/]*$`)

// chart reads oci://HOST/NAME[@VERSION], https://REPOSITORY/NAME[@VERSION] and REPO/NAME@VERSION.
// It returns nil for anything else.
func chart(where string) *scenario.Chart {
	if _, err := os.Stat(where); err == nil {
		return nil
	}
	if pathless.MatchString(where) { // an @ in it ends a login, which must stay whole to be kept out of messages
		return &scenario.Chart{Name: where}
	}
	name, version := where, ""
	if i := strings.LastIndex(where, "@"); i > strings.LastIndex(where, "/") && !strings.Contains(where[i:], ":") {
		name, version = where[:i], where[i+1:]
	}
	switch {
	case strings.HasPrefix(name, "oci://"):
		return &scenario.Chart{Name: name, Version: version}
	case strings.HasPrefix(name, "https://"), strings.HasPrefix(name, "http://"):
		i := strings.LastIndex(name, "/")
		if strings.HasSuffix(name, ".tgz") {
			return &scenario.Chart{Name: name}
		}
		return &scenario.Chart{Repository: name[:i], Name: name[i+1:], Version: version}
	case version != "" && !strings.Contains(name, ":"):
		return &scenario.Chart{Name: name, Version: version}
	}
	return nil
}

var setPrefix = regexp.MustCompile(`^(\w+):[^=]*=`)

// strayPrefixes says which --set seems to be for a revision that is not there. A key may hold a colon, so it is no error.
func (c Change) strayPrefixes(s *scenario.Scenario) []string {
	var names, sentences []string
	for _, rev := range s.Revisions {
		names = append(names, rev.Name)
	}
	for _, input := range c.Set {
		if match := setPrefix.FindStringSubmatch(input); match != nil && !slices.Contains(names, match[1]) {
			sentences = append(sentences, fmt.Sprintf("no revision is called %q, so --set %[1]s:… is taken as a key with a colon, for all revisions; if it is for one, %s",
				match[1], suggest.Hint(match[1], names)))
		}
	}
	slices.Sort(sentences)
	return slices.Compact(sentences)
}

// feed gives a revision its inputs.
func (c Change) feed(s *scenario.Scenario, rev *scenario.Revision) error {
	var errs [4]error
	rev.Vars, errs[0] = pairs("--var", inputsFor(s, rev.Name, c.Vars))
	rev.Params, errs[1] = pairs("--param", inputsFor(s, rev.Name, c.Params))
	rev.VarFiles, errs[2] = files("--var-file", inputsFor(s, rev.Name, c.VarFiles))
	rev.Values, errs[3] = files("--values", inputsFor(s, rev.Name, c.Values))
	rev.Set, rev.HelmFlags = inputsFor(s, rev.Name, c.Set), inputsFor(s, rev.Name, c.HelmFlags)
	for _, release := range inputsFor(s, rev.Name, c.Releases) {
		rev.Release = release
	}
	for _, namespace := range inputsFor(s, rev.Name, c.Namespaces) {
		rev.Namespace = namespace
	}
	return errors.Join(errs[:]...)
}

func files(flag string, paths []string) ([]string, error) {
	var all []string
	for _, path := range paths {
		abs, err := filepath.Abs(path)
		if err == nil {
			_, err = os.Stat(path)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		all = append(all, abs)
	}
	return all, nil
}

// fits refuses an input that the driver would ignore: the check would not be of what the user has in mind.
func (c Change) fits(kind scenario.Driver) error {
	terraform, helm := kind == scenario.Terraform || kind == scenario.Coder, kind == scenario.Helm
	var misfits []string
	for flag, ok := range map[string]bool{
		"--var": terraform || len(c.Vars) == 0, "--var-file": terraform || len(c.VarFiles) == 0,
		"--param": kind == scenario.Coder || len(c.Params) == 0, "--namespace": !terraform || len(c.Namespaces) == 0,
		"--values": helm || len(c.Values) == 0, "--set": helm || len(c.Set) == 0, "--helm-flag": helm || len(c.HelmFlags) == 0,
		"--release": helm || len(c.Releases) == 0, "--render": helm || !c.Render,
	} {
		if !ok {
			misfits = append(misfits, flag)
		}
	}
	if slices.Sort(misfits); len(misfits) > 0 {
		return fmt.Errorf("the driver is %s, which has no use for %s", kind, strings.Join(misfits, " or "))
	}
	return nil
}

// undeclared refuses a variable or parameter that no revision has, since it is likely mistyped.
func undeclared(job *runner.Job) error {
	unknown := map[string]bool{}
	for _, rev := range job.Scenario.Revisions {
		for kind, values := range map[string]map[string]string{"var": rev.Vars, "param": rev.Params} {
			for name := range values {
				if !job.Declares(kind, name) {
					unknown["--"+kind+" "+name] = true
				}
			}
		}
	}
	if len(unknown) > 0 {
		return runner.BadInput("no revision declares %s", strings.Join(slices.Sorted(maps.Keys(unknown)), ", "))
	}
	return nil
}
