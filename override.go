package stayput

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/stayput-project/stayput/internal/finding"
	"github.com/stayput-project/stayput/internal/scenario"
)

func oneOf[T ~string](flag, value string, allowed ...T) error {
	if value == "" || slices.Contains(allowed, T(value)) {
		return nil
	}
	var words []string
	for _, a := range allowed {
		words = append(words, string(a))
	}
	return fmt.Errorf("%s %s: it must be one of %s", flag, value, strings.Join(words, ", "))
}

// claimCodes are those of the findings about one claim, which a waiver can name.
var claimCodes = []finding.Code{
	finding.DataLost, finding.DataDetached, finding.DataHidden, finding.DataUnusable, finding.ClaimReplaced, finding.VolumeChanged,
}

// check finds the mistakes that need no scenario to be seen.
func (o Options) check() error {
	errs := []error{
		oneOf("--storage", o.Storage, scenario.LocalPath, scenario.Longhorn, scenario.LonghornStandIn),
		oneOf("--reclaim-policy", o.ReclaimPolicy, scenario.Delete, scenario.Retain),
	}
	for _, text := range o.Accept {
		if w := waiver(text); w.Claim == "" {
			errs = append(errs, fmt.Errorf("--accept %q: name a claim, or its Terraform address", text))
		} else {
			errs = append(errs, oneOf("--accept", string(w.Code), claimCodes...))
		}
	}
	if o.Timeout < 0 || o.Parallel < 0 {
		errs = append(errs, errors.New("--timeout and --parallel cannot be negative"))
	}
	if len(o.CrashPoints) > 0 && !slices.Contains(o.Histories, scenario.Interrupted) {
		errs = append(errs, errors.New("--crash-point goes with --history interrupted"))
	}
	if o.Kubeconfig != "" {
		if _, err := clientcmd.LoadFromFile(o.Kubeconfig); err != nil {
			errs = append(errs, fmt.Errorf("--kubeconfig: %w", err))
		}
	}
	return errors.Join(errs...)
}

func waiver(text string) scenario.Waiver {
	// A colon may also stand in an address's key.
	if code, claim, ok := strings.Cut(text, ":"); ok && !strings.Contains(code, "[") {
		return scenario.Waiver{Code: finding.Code(code), Claim: claim}
	}
	return scenario.Waiver{Claim: text}
}

// override lets the options that are set win over the scenario's own.
func (o Options) override(s *scenario.Scenario) {
	s.Identity.RBAC = cmp.Or(o.RBAC, s.Identity.RBAC)
	s.Identity.ServiceAccount = cmp.Or(o.ServiceAccount, s.Identity.ServiceAccount)
	s.Storage.Profile = cmp.Or(scenario.Profile(o.Storage), s.Storage.Profile)
	s.Storage.ReclaimPolicy = cmp.Or(scenario.ReclaimPolicy(o.ReclaimPolicy), s.Storage.ReclaimPolicy)
	s.StandIn = cmp.Or(o.StandIn, s.StandIn)
	s.Strict = s.Strict || o.Strict
	s.Timeout = cmp.Or(scenario.Duration(o.Timeout), s.Timeout)
	s.Allow = append(s.Allow, o.Allow...)
	for _, text := range o.Accept {
		s.Accept = append(s.Accept, waiver(text))
	}
	for i, h := range s.Histories {
		if h.Name == scenario.Interrupted && len(o.CrashPoints) > 0 {
			s.Histories[i].CrashPoints = o.CrashPoints
		}
	}
}

// pickHistories leaves each scenario the histories that were asked for, and drops those that then have none.
// A standard history that no scenario lists is added to all.
func (o Options) pickHistories(specs []*scenario.Scenario) ([]*scenario.Scenario, error) {
	if len(o.Histories) == 0 {
		return specs, nil
	}
	known := scenario.StandardNames()
	var listed []string
	for _, s := range specs {
		for _, h := range s.Histories {
			listed = append(listed, h.Name)
		}
	}
	for _, name := range o.Histories {
		if err := oneOf("--history", cmp.Or(name, `""`), slices.Compact(slices.Sorted(slices.Values(append(listed, known...))))...); err != nil {
			return nil, err
		}
	}
	for _, s := range specs {
		all := len(s.Histories) == 0
		s.Histories = slices.DeleteFunc(s.Histories, func(h scenario.History) bool { return !slices.Contains(o.Histories, h.Name) })
		for _, name := range known {
			if slices.Contains(o.Histories, name) && (all || !slices.Contains(listed, name)) {
				s.Histories = append(s.Histories, scenario.History{Name: name})
			}
		}
	}
	return slices.DeleteFunc(specs, func(s *scenario.Scenario) bool { return len(s.Histories) == 0 }), nil
}

// equip gives a revision the tool and the providers that were asked for. A scenario's own pins stay: they are its point.
func (o Options) equip(s *scenario.Scenario, kind scenario.Driver, rev *scenario.Revision) error {
	terraform, pinned := kind == scenario.Terraform || kind == scenario.Coder, rev.Tool != ""
	for _, tool := range inputsFor(s, rev.Name, o.Tools) {
		name, _, _ := strings.Cut(tool, "@")
		if err := oneOf("--tool", name, "terraform", "tofu", "helm"); err != nil {
			return err
		}
		switch fits := (name == "helm" && kind == scenario.Helm) || (name != "helm" && terraform); {
		case fits && !pinned:
			rev.Tool = tool
		case s.File == "":
			return fmt.Errorf("--tool %s does not fit the driver %s", tool, kind)
		}
	}
	providers, err := pairs("--provider", inputsFor(s, rev.Name, o.Providers))
	if terraform {
		maps.Copy(providers, rev.Providers)
		rev.Providers = providers
	}
	return err
}

// inputsFor returns the inputs for one revision: those for all, then those that name it, which thus win.
func inputsFor(s *scenario.Scenario, revision string, inputs []string) []string {
	var general, particular []string
	for _, input := range inputs {
		switch name, rest, ok := strings.Cut(input, ":"); {
		case !ok || !slices.ContainsFunc(s.Revisions, func(r scenario.Revision) bool { return r.Name == name }):
			general = append(general, input)
		case name == revision:
			particular = append(particular, rest)
		}
	}
	return append(general, particular...)
}

func pairs(flag string, inputs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, input := range inputs {
		name, value, ok := strings.Cut(input, "=")
		if !ok || name == "" {
			// What stands there may be a secret, so it is not repeated.
			return values, fmt.Errorf("%s wants NAME=VALUE, or REVISION:NAME=VALUE", flag)
		}
		values[name] = value
	}
	return values, nil
}
