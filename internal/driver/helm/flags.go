package helm

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// flag is one of the user's flags, by its long name.
type flag struct {
	name, value string
	hasValue    bool
}

type flags []flag

// use is a Helm command that the user's flags go to.
type use int

const (
	forUpgrade use = iota
	forTemplate
	forRollback
	forUninstall
	forFetch
)

var (
	shortFlags = map[string]string{"f": "values", "n": "namespace", "i": "install", "l": "labels", "o": "output", "h": "help"}
	setFlags   = []string{"set", "set-string", "set-json", "set-literal"}
	valueFlags = append([]string{"values", "set-file"}, setFlags...)
	// takesValue lists the flags whose value may be the next argument. Any other needs --flag=value.
	takesValue = append([]string{
		"timeout", "history-max", "description", "labels", "server-side", "post-renderer", "post-renderer-args", "qps", "burst-limit",
		"username", "password", "ca-file", "cert-file", "key-file", "keyring",
	}, valueFlags...)
	accepted = map[use][]string{
		forTemplate: append([]string{"skip-schema-validation"}, valueFlags...),
		forRollback: {
			"force", "force-replace", "force-conflicts", "server-side", "no-hooks", "cleanup-on-fail", "history-max", "timeout", "wait", "wait-for-jobs",
		},
		forUninstall: {"no-hooks", "timeout", "wait"},
		forFetch: {
			"username", "password", "pass-credentials", "ca-file", "cert-file", "key-file", "insecure-skip-tls-verify", "plain-http",
			"devel", "verify", "keyring",
		},
	}
)

// refusal says why a flag cannot be passed on, or returns "".
func refusal(name string) string {
	switch name {
	case "namespace":
		return "set the revision's namespace instead"
	case "repo", "version":
		return "set the revision's chart instead"
	case "dry-run", "output", "help", "hide-secret":
		return "the build would not be a real one, or stayput could not read its output"
	case "registry-config", "repository-config", "repository-cache", "content-cache":
		return "Helm runs with private copies of those"
	}
	if strings.HasPrefix(name, "kube") {
		return "a build reaches only stayput's cluster, with the rights of --rbac"
	}
	return ""
}

func parseFlags(args []string) (flags, error) {
	var all flags
	for i := 0; i < len(args); i++ {
		var f flag
		if long, ok := strings.CutPrefix(args[i], "--"); ok {
			end := strings.IndexAny(long+"=", "= ")
			f = flag{name: long[:end], value: long[min(end+1, len(long)):], hasValue: end < len(long)}
		} else if len(args[i]) >= 2 && args[i][0] == '-' {
			f = flag{name: shortFlags[args[i][1:2]], value: strings.TrimLeft(args[i][2:], "= "), hasValue: len(args[i]) > 2}
		}
		if f.name == "" {
			return nil, fmt.Errorf("Helm flag number %d is no flag of helm upgrade; write each as --flag or --flag=value", i+1) //nolint:staticcheck // a name
		}
		if why := refusal(f.name); why != "" {
			return nil, fmt.Errorf("--%s cannot be passed to Helm: %s", f.name, why)
		}
		if !f.hasValue && slices.Contains(takesValue, f.name) {
			if i++; i == len(args) {
				return nil, fmt.Errorf("the Helm flag --%s needs a value", f.name)
			}
			f.value, f.hasValue = args[i], true
		}
		// stayput installs, and fetches dependencies, in any case.
		if f.name != "install" && f.name != "dependency-update" {
			all = append(all, f)
		}
	}
	return all, nil
}

// check refuses the flags that do not fit how the chart is applied.
func (all flags) check(render, mayRunPrograms bool) error {
	for _, f := range all {
		if f.name == "post-renderer" && !mayRunPrograms {
			return errors.New("--post-renderer runs a program on this machine; allow that with --allow local-exec")
		}
		if render && !f.goesTo(forTemplate) && !f.goesTo(forFetch) && f.name != "skip-crds" {
			return fmt.Errorf("the Helm flag --%s means nothing to a chart that is only rendered", f.name)
		}
	}
	return nil
}

func (f flag) goesTo(u use) bool {
	if u == forUpgrade {
		return !f.goesTo(forFetch)
	}
	return slices.Contains(accepted[u], f.name)
}

// arguments returns the flags for any of the uses, each as one argument.
func (all flags) arguments(uses ...use) []string {
	var args []string
	for _, f := range all {
		switch {
		case !slices.ContainsFunc(uses, f.goesTo):
		case f.hasValue:
			args = append(args, "--"+f.name+"="+f.value)
		default:
			args = append(args, "--"+f.name)
		}
	}
	return args
}

// on reports whether one of the named switches is on. As in Helm, the last mention of each counts.
func (all flags) on(names ...string) bool {
	state := map[string]bool{}
	for _, f := range all {
		value, _ := strconv.ParseBool(f.value) // Helm refuses any other
		state[f.name] = value || !f.hasValue
	}
	return slices.ContainsFunc(names, func(name string) bool { return state[name] })
}
