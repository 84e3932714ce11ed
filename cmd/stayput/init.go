package main

import (
	"github.com/spf13/cobra"

	"github.com/stayput-project/stayput"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init [FOLDER]",
		Short:   "Write a commented scenario for a folder",
		Example: "  stayput init templates/k8s\n  stayput run templates/k8s",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := stayput.Init(append(args, ".")[0])
			if err == nil {
				err = say(cmd.OutOrStdout(), "Wrote %s. Read it, then run it with stayput run.\n", path)
			}
			return err
		},
	}
}
