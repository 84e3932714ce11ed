package terraform

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/process"
)

var (
	// machineFault matches what goes wrong with the machine or the tool's parts, whatever the revision.
	machineFault = regexp.MustCompile(`(?i)no space left on device|disk quota exceeded|too many open files|cannot allocate memory|` +
		`Plugin did not respond|Plugin error|plugin process exited|Failed to load plugin schemas|Could not load plugin|` +
		`failed to instantiate provider|Unrecognized remote plugin message|rpc error: code = Unavailable desc = (connection error|error reading)|` +
		`Required plugins are not installed|Inconsistent dependency lock file|Missing required provider|Failed to (save|persist|write|load) (the )?(state|plan)|` +
		`Error saving (current )?state|Interrupt received|execution halted|Operation (was )?cancell?ed|Plan stopped`)
	networkFault = regexp.MustCompile(`dial tcp|dial udp|no such host|server misbehaving|TLS handshake timeout|proxyconnect`)
)

// isFault reports whether an error says nothing about the revision.
func isFault(text string) bool {
	// The cluster's own trouble with a webhook is an answer like any other.
	return machineFault.MatchString(text) || networkFault.MatchString(text) && !strings.Contains(text, "webhook")
}

// failure turns the errors of a plan or an apply into the build's failure, or into an error if they are not the revision's.
func (r *Revision) failure(t transcript, out process.Output) (*driver.Failure, error) {
	if len(t.errors) == 0 {
		return nil, fmt.Errorf("%s ended with code %d and no diagnosis: %s", r.tool.name, out.ExitCode, r.errorText(out))
	}
	var messages, refused []string
	for _, d := range t.errors {
		if isFault(d.text()) {
			return nil, fmt.Errorf("%s could not do its work: %s", r.tool.name, process.Cut(d.text(), maxMessage))
		}
		refused = append(refused, r.refusalsIn(d.text())...)
		refused = append(refused, r.rejectedAssumptions(d)...)
		if !slices.Contains(messages, d.text()) {
			messages = append(messages, d.text())
		}
	}
	if len(refused) > 0 {
		return nil, r.inputError("%s", strings.Join(slices.Compact(slices.Sorted(slices.Values(refused))), "\n"))
	}
	first := t.errors[0]
	f := &driver.Failure{Message: process.Cut(strings.Join(messages, "\n"), maxMessage), Address: first.Address}
	if at := first.Range; at != nil && filepath.Base(at.Filename) != valuesFile {
		f.Location = driver.Location{File: r.stage.display(r.root.Path(at.Filename)), Line: at.Start.Line}
	}
	if f.Address != "" && strings.Contains(first.text(), "already exists") && !strings.Contains(first.text(), "being deleted") {
		f.Advice = "the object exists but is not in the state: import it as " + f.Address
	}
	return f, nil
}

// rejectedAssumptions blames stayput, not the revision, when a variable's validation rejects the value that stayput chose.
func (r *Revision) rejectedAssumptions(d diagnostic) []string {
	if d.Summary != "Invalid value for variable" || d.Snippet == nil {
		return nil
	}
	var problems []string
	for _, value := range d.Snippet.Values {
		if v := r.inputs.find(strings.TrimPrefix(value.Traversal, "var.")); v != nil && v.assumed != "" {
			problems = append(problems, fmt.Sprintf("variable %s rejects the value that stayput chose (%s); add --var %[1]s=VALUE", v.name, oneLine(d.Detail)))
		}
	}
	return problems
}
