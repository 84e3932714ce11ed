package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/stayput-project/stayput/internal/doctor"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		Short:   "Say what this machine lacks, and how to get it",
		Long:    "Doctor changes nothing. It marks with ! what only some checks need, and with ✗ what is broken.\nIt exits with 3 if anything is broken.",
		Example: "  stayput doctor",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var text strings.Builder
			ready, err := doctor.Write(&text, doctor.Examine(cmd.Context()))
			if err == nil {
				err = say(cmd.OutOrStdout(), "%s", &text)
			}
			if err == nil && !ready {
				err = exitCode(exitFault)
			}
			return err
		},
	}
}
