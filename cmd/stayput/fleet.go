package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/stayput-project/stayput"
	"github.com/stayput-project/stayput/internal/fleet/state"
	"github.com/stayput-project/stayput/internal/runner"
)

func fleetCommand() *cobra.Command {
	var opts stayput.FleetOptions
	var jsonPath string
	cmd := &cobra.Command{
		Use:   "fleet [flags] NEW STATE...",
		Short: "Say what a revision would do to the volumes of real workspaces",
		Long: `Fleet reads Terraform states, from coder state pull or terraform state pull, and groups the workspaces by what NEW
would do to their volumes. It says which moved, removed and import blocks are still needed. It uses no cluster, and
changes nothing.

NEW is a folder or git's REF:PATH. Each STATE is a file, or a folder of them.

Exit codes: 1 if any volume would be destroyed, else 3 if any would be stranded or cannot be told, else 0. 2 is bad usage.`,
		Example: `  stayput fleet templates/k8s states/ --var namespace=coder`,
		Args:    cobra.MinimumNArgs(2),
	}
	f := cmd.Flags()
	f.StringArrayVar(&opts.Vars, "var", nil, "a Terraform variable as your builds have it, as `NAME=VALUE`")
	f.StringArrayVar(&opts.VarFiles, "var-file", nil, "a Terraform variable `FILE`")
	f.StringVar(&jsonPath, "json", "", "write the report to `FILE` as JSON; - is standard output")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if jsonPath != "" && jsonPath != "-" {
			if err := writable(jsonPath); err != nil {
				return runner.BadInput("--json: %w", err)
			}
			// With a glob after it, --json takes the first state for its file.
			if state.IsFile(jsonPath) {
				return runner.BadInput("--json: %s is a Terraform state; name another file", jsonPath)
			}
		}
		opts.Revision, opts.States = args[0], args[1:]
		result, err := stayput.Fleet(cmd.Context(), opts)
		if err != nil {
			return err
		}
		text := cmd.OutOrStdout()
		if jsonPath == "-" {
			text = cmd.ErrOrStderr()
		}
		return exit(cmd, result.Verdict.ExitCode(), errors.Join(writeOutput(cmd, "json", jsonPath, result.WriteJSON), result.WriteText(text)))
	}
	return cmd
}
