package main

import (
	"github.com/spf13/cobra"

	"github.com/stayput-project/stayput"
)

func clusterCommand() *cobra.Command {
	var opts stayput.ClusterOptions
	cmd := &cobra.Command{
		Use:     "cluster",
		Short:   "Keep a warm cluster, which check and run use while it is up",
		Example: "  stayput cluster up\n  stayput cluster down",
		Args:    cobra.NoArgs,
		RunE:    needsSubcommand,
	}
	opts.Progress = func(e stayput.Event) { _ = say(cmd.ErrOrStderr(), "%s\n", e.Text) }
	up := &cobra.Command{
		Use:     "up",
		Short:   "Start the warm cluster, unless it is up",
		Example: "  stayput cluster up\n  STAYPUT_WARM=older stayput cluster up --node-image kindest/node:v1.33.4",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			kubeconfig, err := stayput.ClusterUp(cmd.Context(), opts)
			if err == nil {
				err = say(cmd.OutOrStdout(), "The warm cluster is up. Its kubeconfig is %s\n", kubeconfig)
			}
			return err
		},
	}
	up.Flags().StringVar(&opts.NodeImage, "node-image", "", "the `IMAGE` of kind's node")
	cmd.AddCommand(up, &cobra.Command{
		Use:     "down",
		Short:   "Remove the warm cluster, and all that killed runs have left",
		Example: "  stayput cluster down",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return stayput.ClusterDown(cmd.Context(), opts) },
	})
	return cmd
}
