package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/finding"
	"github.com/stayput-project/stayput/internal/gate"
	"github.com/stayput-project/stayput/internal/scenario"
)

// Failure gives the one finding of a failed build. A refusal counts only if the build failed of it.
func Failure(b Build, failure driver.Failure, requests []gate.Request) finding.Finding {
	message := strings.Join(strings.Fields(failure.Message), " ")
	f := finding.Finding{
		Code: finding.BuildFailed, Severity: finding.Error, Step: b.Step, Advice: failure.Advice,
		Message: fmt.Sprintf("the build of %s failed: %s", b.Revision, message),
	}
	if failure.Address != "" || failure.Location.File != "" {
		f.Cause = &finding.Cause{Text: cmp.Or(failure.Address, "the configuration") + " fails", Address: failure.Address, Revision: b.Revision, File: failure.Location.File, Line: failure.Location.Line}
	}
	var needed, tolerated []string
	for _, r := range requests {
		switch {
		case r.Denial == "":
		case blames(message, r):
			needed = append(needed, right(r))
		default:
			tolerated = append(tolerated, right(r))
		}
	}
	slices.Sort(needed)
	slices.Sort(tolerated)
	if len(needed) == 0 {
		if len(tolerated) > 0 {
			f.Evidence = []finding.Evidence{{Label: "refused", Text: strings.Join(slices.Compact(tolerated), "; ")}}
		}
		return f
	}
	rights := strings.Join(slices.Compact(needed), ", or ")
	f.Code, f.Message = finding.Forbidden, fmt.Sprintf("the build of %s may not %s", b.Revision, rights)
	f.Evidence = []finding.Evidence{{Label: "error", Text: message}}
	f.Advice = "grant the right, or do without it; --role-out writes all that the builds need"
	if failure.Address != "" {
		f.Message += " (" + failure.Address + ")"
		f.Cause.Text = failure.Address + " needs a right that the account lacks"
	}
	return f
}

// blames reports whether a build's error stems from a refused request.
func blames(message string, r gate.Request) bool {
	if strings.Contains(message, strings.Join(strings.Fields(r.Denial), " ")) {
		return true
	}
	// Some tools reword or requote the server's message.
	lower := strings.ToLower(message)
	return strings.Contains(lower, r.Resource.Resource) && (strings.Contains(lower, "cannot "+r.Verb) || strings.Contains(lower, "attempting to grant"))
}

func right(r gate.Request) string {
	resource, scope := r.FullResource(), "at cluster scope"
	if r.Resource.Group != "" {
		resource += "." + r.Resource.Group
	}
	if r.Namespace != "" {
		scope = "in namespace " + r.Namespace
	}
	if strings.Contains(r.Denial, "attempting to grant") {
		scope += " with rights that it does not hold itself"
	}
	return r.Verb + " " + resource + " " + scope
}

// Wanted returns the changes of a plan that would do something.
func Wanted(plan []driver.Change) []driver.Change {
	return slices.DeleteFunc(slices.Clone(plan), func(c driver.Change) bool { return c.Action == scenario.ActionNoOp && !c.Import })
}

// Drift gives a finding for each change that a further plan wants. It is a warning if the oldest revision's further
// plan wants the same; moved gives the new address of each of its own.
func Drift(further Build, oldest []driver.Change, moved map[string]string) []finding.Finding {
	var all []finding.Finding
	for _, ch := range Wanted(further.Plan) {
		what := string(ch.Action)
		if ch.Import {
			what = string(scenario.ActionImport)
		}
		what += " " + ch.Address
		if len(ch.Attributes) > 0 {
			what += " (" + strings.Join(ch.Attributes, ", ") + ")"
		}
		f := finding.Finding{
			Code: finding.NotConverged, Severity: finding.Error, Step: further.Step,
			Message: "a further plan with the same inputs still wants to " + what,
			Cause: &finding.Cause{
				Text: ch.Address + " still differs from its configuration", Address: ch.Address, Attributes: ch.Attributes,
				Revision: further.Revision, File: ch.Location.File, Line: ch.Location.Line,
			},
			Advice: "write the value as the server stores it, or make it the same from one build to the next",
		}
		if slices.ContainsFunc(oldest, func(was driver.Change) bool { return sameDrift(was, ch, moved) }) {
			f.Severity, f.Message = finding.Warning, f.Message+", as it does on the oldest revision"
		}
		all = append(all, f)
	}
	return all
}

func sameDrift(was, now driver.Change, moved map[string]string) bool {
	// A resource that only gained _v1 is still the same one.
	plain := strings.NewReplacer("_v1.", ".", "_v2.", ".").Replace
	same := plain(was.Address) == plain(now.Address) || moved[was.Address] == now.Address
	return same && was.Action == now.Action && was.Import == now.Import &&
		!slices.ContainsFunc(now.Attributes, func(a string) bool { return !slices.Contains(was.Attributes, a) })
}
