package terraform

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/stayput-project/stayput/internal/process"
	"github.com/stayput-project/stayput/internal/source"
)

// The limits on a build's log and on the text of its failure.
const (
	maxLog     = 256 << 10
	maxMessage = 8 << 10
)

// transcript is what the tool said with -json.
type transcript struct {
	log    string
	errors []diagnostic
	// planned gives the tool's word for each planned change, by address.
	planned map[string][]string
}

type diagnostic struct {
	tfjson.Diagnostic
	Address string `json:"address"`
}

func (d diagnostic) text() string {
	return strings.TrimSuffix(oneLine(d.Summary+": "+d.Detail), ":")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func readTranscript(out process.Output) transcript {
	t := transcript{planned: map[string][]string{}}
	var log strings.Builder
	for line := range bytes.Lines(out.Stdout) {
		var event struct {
			Message    string `json:"@message"`
			Type       string
			Diagnostic *diagnostic
			Change     struct {
				Action   string
				Resource struct{ Addr string }
			}
		}
		if json.Unmarshal(line, &event) != nil {
			log.Write(line)
			continue
		}
		log.WriteString(event.Message + "\n")
		if d := event.Diagnostic; d != nil && d.Severity == tfjson.DiagnosticSeverityError {
			t.errors = append(t.errors, *d)
			log.WriteString(d.Detail + "\n")
		}
		if event.Type == "planned_change" {
			t.planned[event.Change.Resource.Addr] = append(t.planned[event.Change.Resource.Addr], event.Change.Action)
		}
	}
	log.Write(out.Stderr)
	t.log = log.String()
	return t
}

var (
	// The tool quotes source lines by number, and they may hold a secret.
	quotedSource = regexp.MustCompile(`(?m)^\s*(\d+:|[│├]).*$`)
	sourcePlace  = regexp.MustCompile(`(?m)^\s+on (.+) line (\d+)`)
)

// errorText is what a command without -json said of its errors, one to a line, with the user's file names and without logins.
func (r *Revision) errorText(out process.Output) string {
	text := quotedSource.ReplaceAllString(source.WithoutLogins(string(out.Stderr)), "")
	text = sourcePlace.ReplaceAllStringFunc(text, func(place string) string {
		match := sourcePlace.FindStringSubmatch(place)
		return fmt.Sprintf(" on %s line %s", r.stage.display(r.root.Path(match[1])), match[2])
	})
	parts := strings.Split("\n"+text, "\nError: ")
	if len(parts) > 1 {
		parts = parts[1:]
	}
	for i, part := range parts {
		parts[i] = oneLine(strings.Replace(strings.TrimSpace(part), "\n\n", ": ", 1))
	}
	return process.Cut(strings.Join(slices.Compact(parts), "\n"), maxMessage)
}
