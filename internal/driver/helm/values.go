package helm

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/stayput-project/stayput/internal/manifest"
	"github.com/stayput-project/stayput/internal/textfile"
)

// loadValues turns the revision's values into flags, ahead of the user's own, with a private copy of each file.
func (r *revision) loadValues() error {
	var given flags
	for _, file := range r.Values {
		given = append(given, flag{"values", file, true})
	}
	for _, value := range r.Set {
		given = append(given, flag{"set", value, true})
	}
	r.flags = append(given, r.flags...)
	for i, f := range r.flags {
		switch {
		case f.name == "values":
			private := filepath.Join(r.options.Dir, fmt.Sprintf("values-%d.yaml", i))
			if err := r.copyValues(f.value, private); err != nil {
				return err
			}
			r.flags[i].value = private
		case slices.Contains(setFlags, f.name):
			if !strings.Contains(f.value, "=") && !strings.HasPrefix(f.value, "{") {
				return fmt.Errorf("a value for --%s has no =; write it as key=value", f.name)
			}
			r.secrets = append(r.secrets, secretAssignments(f)...)
		case f.name == "password":
			r.secrets = append(r.secrets, f.value)
		}
	}
	return nil
}

func (r *revision) copyValues(file, private string) error {
	path := file
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.Dir, path)
	}
	text, err := textfile.Read(path)
	if err != nil {
		return fmt.Errorf("reading values: %w", err)
	}
	if err := manifest.CheckLimits(file, text); err != nil {
		return err
	}
	var value any
	if err := yaml.Unmarshal(text, &value); err != nil {
		return manifest.SyntaxError(file, text, err)
	}
	if _, isMap := value.(map[string]any); !isMap && value != nil {
		return fmt.Errorf("%s: values must be a map of keys to values", file)
	}
	r.secrets = append(r.secrets, secretsIn("", value)...)
	return os.WriteFile(private, text, 0o600)
}
