package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/stayput-project/stayput/internal/process"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/source"
)

var (
	errNoSuchChart = errors.New("no such chart")
	notFound       = regexp.MustCompile(`not found in|no chart (name|version) found|: not found|no repositories found|repo \S+ not found|could not locate a version`)
)

func checkReference(c scenario.Chart) error {
	if c.Name == "" || strings.HasPrefix(c.Name, "-") || c.Repository == "" && !strings.Contains(c.Name, "/") {
		return fmt.Errorf("the chart %q is neither repo/chart nor oci://…, and has no repository", c.Name)
	}
	return nil
}

// fetch returns the path of a chart's archive: in the mirror, or else as Helm pulls it.
func (r *revision) fetch(ctx context.Context, c scenario.Chart) (string, error) {
	if strings.HasPrefix(c.Repository, "oci://") {
		c.Name, c.Repository = strings.TrimSuffix(c.Repository, "/")+"/"+c.Name, ""
	}
	name, tag, _ := strings.Cut(path.Base(c.Name), ":")
	if archive := inMirror(r.options.Config.ChartMirror, name, cmp.Or(c.Version, tag)); archive != "" {
		r.assume("%s comes from the chart mirror.", filepath.Base(archive))
		return archive, nil
	}
	archive, err := r.pull(ctx, c)
	if err != nil {
		return "", fmt.Errorf("fetching the chart %s: %w", strings.TrimSpace(source.WithoutLogins(c.Name)+" "+c.Version), err)
	}
	return archive, nil
}

func (r *revision) pull(ctx context.Context, c scenario.Chart) (string, error) {
	if err := cmp.Or(checkAddress(c.Name), checkAddress(c.Repository)); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(r.options.Dir, "pull-")
	if err != nil {
		return "", err
	}
	home := filepath.Join(dir, "home")
	env := append(process.Environment(home), lend(home, "HELM_REGISTRY_CONFIG", "registry/config.json")...)
	if alias := repositoryNamed(c.Repository); alias != "" { // for its login
		c.Name, c.Repository = alias+"/"+c.Name, ""
	}
	pull := []string{"pull", c.Name, "--destination", dir, "--version", c.Version, "--repo", c.Repository}
	commands := [][]string{append(pull, r.flags.arguments(forFetch)...)}
	if alias, _, _ := strings.Cut(c.Name, "/"); c.Repository == "" && !strings.Contains(c.Name, "://") {
		env = append(env, lend(home, repositoriesVariable, repositoriesFile)...)
		commands = append([][]string{{"repo", "update", alias}}, commands...)
	}
	for _, args := range commands {
		out, err := r.run(ctx, env, args...)
		if err != nil {
			return "", err
		}
		if message := source.WithoutLogins(errorText(out)); out.ExitCode != 0 && notFound.MatchString(message) {
			return "", fmt.Errorf("%w: %s", errNoSuchChart, message)
		} else if out.ExitCode != 0 {
			return "", errors.New(message)
		}
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if isArchive(entry.Name()) {
			return filepath.Join(dir, entry.Name()), nil
		}
	}
	return "", cmp.Or(err, errors.New("helm pull left no archive"))
}

// checkAddress refuses what Helm would refuse too, in words that quote a login without the scheme that marks it as one.
func checkAddress(address string) error {
	switch parsed, err := url.Parse(address); {
	case !strings.Contains(address, "://"):
	case err != nil:
		return errors.New("its address is not valid; in a login, write characters such as / and # with percent signs")
	case parsed.Scheme == "oci" && parsed.User != nil:
		return errors.New("an oci:// address cannot hold a login; use helm registry login, or the Helm flags --username and --password")
	}
	return nil
}

// inMirror returns the mirror's NAME-VERSION.tgz of the highest version that fits, or "".
func inMirror(mirror, name, wanted string) string {
	entries, _ := os.ReadDir(mirror)
	var best *semver.Version
	archive := ""
	for _, entry := range entries {
		rest, isNamed := strings.CutPrefix(entry.Name(), name+"-")
		text, isPackage := strings.CutSuffix(rest, ".tgz")
		version, err := semver.NewVersion(text)
		if isNamed && isPackage && err == nil && satisfies(text, wanted) && (best == nil || version.GreaterThan(best)) {
			best, archive = version, filepath.Join(mirror, entry.Name())
		}
	}
	return archive
}

// satisfies reports whether a version meets a constraint. An empty one takes any.
func satisfies(version, constraint string) bool {
	if constraint == "" || version == constraint {
		return true
	}
	v, err := semver.NewVersion(version)
	if err != nil {
		return false
	}
	c, err := semver.NewConstraint(constraint)
	return err == nil && c.Check(v)
}

// exact returns the constraint if it is a single version, and otherwise "".
func exact(constraint string) string {
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(constraint, "v")); err != nil {
		return ""
	}
	return constraint
}
