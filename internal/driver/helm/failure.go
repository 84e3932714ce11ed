package helm

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/driver/kubeplan"
	"github.com/stayput-project/stayput/internal/object"
	"github.com/stayput-project/stayput/internal/process"
)

const (
	maxLog     = 64 << 10
	maxMessage = 4 << 10
)

var (
	errorStart    = regexp.MustCompile(`(?m)^Error: `)
	debugHint     = regexp.MustCompile(`\s*Use --debug flag to render out invalid YAML`)
	templatePlace = regexp.MustCompile(`([\w.-]+/(?:charts/[\w.-]+/)*templates/[^\s:)"]+)(?::(\d+))?`)
	clusterFault  = regexp.MustCompile(`(?i)cluster unreachable|etcdserver: |the server is currently unable to handle|apiserver is shutting down|bad gateway`)
)

// errorText is Helm's error on one line, without the warnings before it.
func errorText(out process.Output) string {
	text := string(out.Stderr)
	if at := errorStart.FindStringIndex(text); at != nil {
		text = text[at[1]:]
	}
	return process.Cut(strings.Join(strings.Fields(debugHint.ReplaceAllString(text, "")), " "), maxMessage)
}

// blame makes a failed request the build's failure, unless the cluster gave no answer.
func blame(err error) error {
	if object.Unreachable(err) {
		return err
	}
	return &kubeplan.Fault{Failure: driver.Failure{Message: err.Error()}}
}

// failure explains a Helm command that failed.
func (b *build) failure(out process.Output) error {
	message := errorText(out)
	if !errorStart.Match(out.Stderr) {
		return fmt.Errorf("helm ended with exit code %d and no error of its own: %s", out.ExitCode, message)
	}
	if gate, err := url.Parse(b.ws.REST.Host); clusterFault.MatchString(message) || err == nil && gate.Host != "" && strings.Contains(message, "dial tcp "+gate.Host) {
		return fmt.Errorf("helm lost the cluster: %s", message)
	}
	f := driver.Failure{Message: strings.ReplaceAll(message, b.path, b.chart.shown), Advice: b.history.advice(b.at.Release)}
	if match := templatePlace.FindStringSubmatch(message); match != nil {
		f.Location.File, _ = b.chart.locate(match[1])
		f.Location.Line, _ = strconv.Atoi(match[2])
	}
	if e := firstNamed(message, slices.Concat(b.wanted, b.hooks)); e != nil {
		f.Address, f.Location = object.Address(e.Object), e.Location
	}
	switch {
	case f.Advice != "":
	case strings.Contains(message, "no matches for kind"):
		f.Advice = "if the chart takes this kind for granted, apply its CustomResourceDefinition first with --setup"
	case strings.Contains(message, "invalid ownership metadata"):
		f.Advice = "the object exists but is not the release's; adopt it with Helm's --take-ownership, and do not delete it if it holds data"
	}
	return &kubeplan.Fault{Failure: f}
}

// firstNamed returns the entry that a message names first, in the words of Helm or of the API server.
func firstNamed(message string, entries []*kubeplan.Entry) *kubeplan.Entry {
	var first *kubeplan.Entry
	earliest := len(message)
	for _, e := range entries {
		kind, name := regexp.QuoteMeta(e.Object.GetKind()), regexp.QuoteMeta(e.Object.GetName())
		mention := regexp.MustCompile(fmt.Sprintf(`(?i)\b%[1]ss?(\.[\w.]+)? "%[2]s"|"%[2]s" with kind %[1]s\b|/%[2]s \S+, Kind=%[1]s\b|\b%[1]s(/\S+/| )%[2]s (failed|not ready)`, kind, name))
		if at := mention.FindStringIndex(message); at != nil && at[0] < earliest {
			first, earliest = e, at[0]
		}
	}
	return first
}
