package main

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stayput-project/stayput"
	"github.com/stayput-project/stayput/internal/report"
	"github.com/stayput-project/stayput/internal/runner"
)

func fixCommand() *cobra.Command {
	var opts stayput.FixOptions
	cmd := &cobra.Command{
		Use:   "fix [flags] OLD NEW",
		Short: "Propose the change that keeps the data, and prove it",
		Long: `Fix checks the revisions. If they are unsafe, it adds moved, removed, import or ignore_changes to a private copy of
NEW, and checks that with the same flags. Only a fix that comes out safe is printed: as a diff on standard output, for
git apply or patch -p1. All else goes to standard error.

Exit codes: 0 safe already or fixed, 1 no proven fix, 2 bad usage or input, 3 inconclusive.`,
		Example: `  stayput fix main:templates/k8s templates/k8s --rbac coder > fix.patch
  stayput fix main:templates/k8s templates/k8s --rbac coder --write`,
		Args: cobra.ExactArgs(2),
	}
	optionFlags(cmd, &opts.Options)
	changeFlags(cmd, &opts.Change)
	out := outputFlags(cmd)
	cmd.Flags().BoolVar(&opts.Write, "write", false, "apply the fix to NEW")
	cobra.CheckErr(cmd.Flags().MarkHidden("shard"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, f := range out.files {
			if f.path == "-" {
				return runner.BadInput("--%s: standard output is for the diff; name a file", f.flag)
			}
		}
		if err := out.check(); err != nil {
			return err
		}
		progress := report.NewProgress(cmd.ErrOrStderr())
		opts.Revisions, opts.Progress = args, progress.Event
		result, err := stayput.Fix(cmd.Context(), opts)
		progress.Close()
		if result == nil {
			return err
		}
		return exit(cmd, result.Outcome.ExitCode(), errors.Join(err, out.writeFix(cmd, result, opts.Histories)))
	}
	return cmd
}

// writeFix gives standard output to the diff alone. That is never escaped, or it would not apply.
func (o *outputs) writeFix(cmd *cobra.Command, result *stayput.FixResult, histories []string) error {
	stdout := cmd.OutOrStdout()
	cmd.SetOut(cmd.ErrOrStderr())
	err := o.write(cmd, result.Report)
	cmd.PrintErrln()
	_, diffErr := io.WriteString(stdout, result.Diff)
	cmd.PrintErr(result.Summary())
	if result.Outcome == stayput.Fixed && len(histories) > 0 {
		cmd.PrintErrf("It is proven only for the histories that you named: %s.\n", strings.Join(histories, ", "))
	}
	return errors.Join(err, diffErr)
}
