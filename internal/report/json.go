package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/stayput-project/stayput/internal/finding"
	"github.com/stayput-project/stayput/internal/textfile"
)

const maxJSONSize = 512 << 20

// WriteJSON writes the whole report. Scenarios, histories and findings are arrays, also when empty.
func WriteJSON(w io.Writer, r *Report) error {
	whole := *r
	whole.Version = cmp.Or(r.Version, FormatVersion)
	whole.Scenarios = append([]Scenario{}, r.Scenarios...)
	for i := range whole.Scenarios {
		s := &whole.Scenarios[i]
		s.Histories = append([]History{}, s.Histories...)
		for j := range s.Histories {
			s.Histories[j].Findings = append([]finding.Finding{}, s.Histories[j].Findings...)
		}
	}
	return EncodeJSON(w, whole)
}

// EncodeJSON writes a report of any kind as JSON that keeps its exact text, and that no terminal or CI runner acts on.
func EncodeJSON(w io.Writer, report any) error {
	text, err := json.MarshalIndent(report, "", "  ")
	if err != nil {
		return fmt.Errorf("encoding the report: %w", err)
	}
	// These can occur only in strings, where an escape means the same.
	var out bytes.Buffer
	for _, c := range commandMark.ReplaceAllString(string(text), `##$1\u005b`) {
		if unprintable(c) {
			fmt.Fprintf(&out, `\u%04x`, c)
		} else {
			out.WriteRune(c)
		}
	}
	out.WriteByte('\n')
	_, err = out.WriteTo(w)
	return err
}

// ReadJSON reads a report that this or an earlier release wrote.
func ReadJSON(path string) (*Report, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("reading a report: %w", err)
	}
	defer func() { _ = f.Close() }()
	text, err := io.ReadAll(io.LimitReader(f, maxJSONSize+1))
	if err != nil {
		return nil, fmt.Errorf("reading a report: %w", err)
	}
	if len(text) > maxJSONSize {
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB", path, maxJSONSize>>20)
	}
	if text, err = textfile.Decode(text); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var r Report
	err = json.Unmarshal(text, &r)
	switch {
	// Decoding goes on past a field of another type, so a newer report's version is known.
	case r.Version > FormatVersion:
		return nil, fmt.Errorf("%s: the report has version %d, and this stayput reads up to %d; update stayput", path, r.Version, FormatVersion)
	case err != nil:
		return nil, fmt.Errorf("%s: not a whole JSON report, as --json writes it: %w", path, err)
	case r.Version < 1 || r.Scenarios == nil || !slices.Contains([]Verdict{Safe, Unsafe, Inconclusive}, r.Verdict):
		return nil, fmt.Errorf("%s: not a report of stayput: it lacks a version, a verdict or scenarios", path)
	}
	return &r, nil
}
