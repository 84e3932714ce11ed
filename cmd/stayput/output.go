package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/stayput-project/stayput"
	"github.com/stayput-project/stayput/internal/report"
	"github.com/stayput-project/stayput/internal/runner"
)

// outputs is where the report goes.
type outputs struct {
	files       []*outputFile
	evidence    string
	annotations bool
}

type outputFile struct {
	flag, path string
	write      func(io.Writer, *report.Report) error
}

func outputFlags(cmd *cobra.Command) *outputs {
	o := &outputs{}
	add := func(flag, usage string, write func(io.Writer, *report.Report) error) {
		file := &outputFile{flag: flag, write: write}
		cmd.Flags().StringVar(&file.path, flag, "", usage)
		o.files = append(o.files, file)
	}
	add("json", "write the report to `FILE` as JSON; - is standard output", report.WriteJSON)
	add("junit", "write the report to `FILE` as JUnit XML", report.WriteJUnit)
	add("markdown", "write the report to `FILE` as Markdown, for a pull request", report.WriteMarkdown)
	add("html", "write the report to `FILE` as one HTML page", report.WriteHTML)
	add("role-out", "write the smallest Roles under which every history builds to `FILE`", report.WriteRoles)
	cmd.Flags().StringVar(&o.evidence, "evidence", "", "on failure, write plans, logs, events and objects to `FOLDER`")
	cmd.Flags().BoolVar(&o.annotations, "annotations", false, "print GitHub annotations on the file and line of each cause")
	return o
}

// check finds out now what would otherwise lose the report at the end.
func (o *outputs) check() error {
	seen := map[string]string{}
	for _, f := range o.files {
		if f.path == "" {
			continue
		}
		if other := seen[filepath.Clean(f.path)]; other != "" {
			return runner.BadInput("--%s and --%s both name %s", other, f.flag, f.path)
		}
		if seen[filepath.Clean(f.path)] = f.flag; f.path == "-" {
			continue
		}
		if err := writable(f.path); err != nil {
			return runner.BadInput("--%s: %w", f.flag, err)
		}
	}
	if info, err := os.Stat(o.evidence); err == nil && !info.IsDir() {
		return runner.BadInput("--evidence: %s is not a folder", o.evidence)
	}
	return nil
}

// writable leaves a file that exists as it is, and creates none.
func writable(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil // opening a pipe would end its reader
	}
	f, openErr := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	if openErr != nil {
		return openErr
	}
	if errors.Is(err, os.ErrNotExist) {
		// If path is a link, what was created is its target.
		if created, err := filepath.EvalSymlinks(path); err == nil {
			defer func() { _ = os.Remove(created) }()
		}
	}
	return f.Close()
}

// produce runs work with live progress, writes its report everywhere, and returns its verdict's exit code.
func (o *outputs) produce(cmd *cobra.Command, work func(progress func(stayput.Event)) (*stayput.Report, error)) error {
	if err := o.check(); err != nil {
		return err
	}
	progress := report.NewProgress(cmd.ErrOrStderr())
	result, err := work(progress.Event)
	progress.Close()
	if result == nil {
		return err
	}
	if err != nil {
		printError(cmd, fmt.Errorf("cleaning up: %w", err))
	}
	return exit(cmd, result.Verdict.ExitCode(), o.write(cmd, result))
}

func (o *outputs) write(cmd *cobra.Command, result *stayput.Report) error {
	text := cmd.OutOrStdout()
	var errs []error
	for _, f := range o.files {
		if f.path == "-" {
			text = cmd.ErrOrStderr()
		}
		errs = append(errs, writeOutput(cmd, f.flag, f.path, func(w io.Writer) error { return f.write(w, result) }))
	}
	if o.evidence != "" {
		errs = append(errs, report.WriteEvidence(o.evidence, result))
	}
	if o.annotations {
		errs = append(errs, report.WriteAnnotations(text, result))
	}
	return errors.Join(append(errs, report.WriteText(text, result, report.TextOptions{Color: report.UseColor(text)}))...)
}

// writeOutput writes to the path that a flag gave: nowhere if it is empty, and to standard output if it is -.
func writeOutput(cmd *cobra.Command, flag, path string, write func(io.Writer) error) (err error) {
	switch path {
	case "":
	case "-":
		err = write(cmd.OutOrStdout())
	default:
		var content bytes.Buffer
		if err = write(&content); err == nil {
			err = os.WriteFile(path, content.Bytes(), 0o644)
		}
	}
	if err != nil {
		return fmt.Errorf("writing --%s: %w", flag, err)
	}
	return nil
}
