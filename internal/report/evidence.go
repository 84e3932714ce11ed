package report

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// WriteEvidence writes a new folder under dir for each history that went wrong: its findings, and each step's plan,
// requests and log, with the cluster's events and objects. Whatever is already in dir stays as it is.
func WriteEvidence(dir string, r *Report) error {
	var errs []error
	for _, s := range r.Scenarios {
		if s.Fault != "" {
			errs = append(errs, writeFolder(dir, fileName(s.Name), []evidenceFile{{"fault.txt", s.Fault}}))
		}
		for _, h := range s.Histories {
			if statusOf(h).wentWrong() {
				errs = append(errs, writeFolder(dir, fileName(s.Name)+"--"+fileName(h.Title()), evidenceOf(h)))
			}
		}
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("writing the evidence: %w", err)
	}
	return nil
}

type evidenceFile struct{ name, text string }

func evidenceOf(h History) []evidenceFile {
	var differences []string
	for _, f := range h.Findings {
		differences = append(differences, each(f.Files, describeFile)...)
	}
	files := []evidenceFile{
		{"findings.txt", historyText(h)},
		{"files.txt", strings.Join(differences, "\n")},
		{"events.txt", strings.Join(h.Events, "\n")},
		{"objects.yaml", h.Objects},
	}
	for i, step := range h.Steps {
		stem := fmt.Sprintf("%02d-%s", i+1, fileName(stepTitle(step)))
		files = append(files,
			evidenceFile{stem + ".plan.txt", strings.Join(each(step.Plan, describeChange), "\n")},
			evidenceFile{stem + ".requests.txt", strings.Join(each(step.Requests, describeRequest), "\n")},
			evidenceFile{stem + ".error.txt", step.Error},
			evidenceFile{stem + ".log", step.Log})
	}
	return files
}

// writeFolder puts the files that are not empty in a folder that did not exist: name, or else name-2, and so on.
func writeFolder(dir, name string, files []evidenceFile) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	folder := filepath.Join(dir, name)
	for n := 2; ; n++ {
		err := os.Mkdir(folder, 0o755)
		if err == nil {
			break
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		folder = filepath.Join(dir, fmt.Sprintf("%s-%d", name, n))
	}
	for _, file := range files {
		if file.text == "" {
			continue
		}
		text := append(bytes.TrimRight([]byte(Visible(file.text)), "\n"), '\n')
		if err := os.WriteFile(filepath.Join(folder, file.name), text, 0o644); err != nil {
			return err
		}
	}
	return nil
}

var unfitForFileName = regexp.MustCompile(`[^\pL\pN_]+`)

// fileName makes a name that is short, is no path, and suits every file system.
func fileName(name string) string {
	const maxBytes = 80
	name = unfitForFileName.ReplaceAllString(name, "-")
	name = strings.ToValidUTF8(name[:min(len(name), maxBytes)], "")
	return cmp.Or(strings.Trim(name, "-"), "unnamed")
}
