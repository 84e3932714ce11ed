package helm

import (
	"fmt"
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/stayput-project/stayput/internal/driver/kubeplan"
	"github.com/stayput-project/stayput/internal/manifest"
)

var (
	secretKey = regexp.MustCompile(`(?i)pass(word|wd|phrase)|pass$|secret|token|credential|(api|access|private|license|encryption|signing)[-_]?key`)
	// pointerKey matches the keys that only say where a secret is.
	pointerKey = regexp.MustCompile(`(?i)existing|pullsecret|secretkeys|(name|ref|path|file|policy|type|url|passwordkey|tokenkey)$`)
	assignment = regexp.MustCompile(`(?:^|,)([^=,]+)=(\{[^}]*\}|(?:\\.|[^,\\])*)`)
)

func looksSecret(key string) bool { return secretKey.MatchString(key) && !pointerKey.MatchString(key) }

// secretValues returns the values in YAML text whose key looks secret.
func secretValues(text []byte) []string {
	var value any
	if manifest.CheckLimits("", text) != nil || yaml.Unmarshal(text, &value) != nil {
		return nil
	}
	return secretsIn("", value)
}

func secretsIn(key string, value any) []string {
	var found []string
	switch v := value.(type) {
	case map[string]any:
		for childKey, child := range v {
			if name, isVariable := v["name"].(string); isVariable && childKey == "value" { // as in a container's env
				childKey = name
			}
			if strings.EqualFold(key, "secrets") || strings.EqualFold(key, "stringData") {
				childKey = "secret " + childKey
			}
			found = append(found, secretsIn(childKey, child)...)
		}
	case []any:
		for _, item := range v {
			found = append(found, secretsIn(key, item)...)
		}
	case string:
		if looksSecret(key) {
			found = kubeplan.Spellings(v)
		}
	}
	return found
}

func secretAssignments(f flag) []string {
	lastKey := func(path string) string { return path[strings.LastIndex(path, ".")+1:] }
	path, value, _ := strings.Cut(f.value, "=")
	switch f.name {
	case "set-literal":
		return secretsIn(lastKey(path), value)
	case "set-json":
		return append(secretValues([]byte(f.value)), secretValues(fmt.Appendf(nil, "{%q: %s}", lastKey(path), value))...)
	}
	var found []string
	for _, match := range assignment.FindAllStringSubmatch(f.value, -1) {
		found = append(found, secretsIn(lastKey(match[1]), strings.ReplaceAll(match[2], `\,`, ","))...)
	}
	return found
}
