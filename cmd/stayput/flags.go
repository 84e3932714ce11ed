package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/stayput-project/stayput"
	"github.com/stayput-project/stayput/internal/scenario"
)

// optionFlags registers the flags that check, fix and run share.
func optionFlags(cmd *cobra.Command, o *stayput.Options) {
	f := cmd.Flags()
	f.StringSliceVar(&o.Histories, "history", nil, "run only the history `NAME`; can be repeated")
	f.StringArrayVar(&o.CrashPoints, "crash-point", nil, "with --history interrupted, replay only the crash point `NAME`")
	f.StringVar(&o.RBAC, "rbac", "", "the rights to build with, `coder|FILE` (default: all)")
	f.StringVar(&o.ServiceAccount, "service-account", "", "the account to build as, `NAMESPACE/NAME`")
	f.StringVar(&o.Storage, "storage", "", "the `PROFILE` behind every class: local-path, longhorn-stand-in or longhorn.\n"+
		"longhorn needs --kubeconfig: if that cluster has no Longhorn, stayput INSTALLS it there and leaves it installed")
	f.StringVar(&o.ReclaimPolicy, "reclaim-policy", "", "the classes' reclaim policy, `Delete|Retain` (default Delete)")
	f.StringArrayVar(&o.Tools, "tool", nil, "terraform, tofu or helm, as `[REV:]TOOL[@VERSION]`")
	f.StringArrayVar(&o.Providers, "provider", nil, "pin a provider, as `[REV:]NAME=VERSION`")
	f.BoolFunc("stand-in", "run a small stand-in image in place of the workload's (default for Coder on kind); --stand-in=false runs the real one", func(text string) error {
		on, err := strconv.ParseBool(text)
		o.StandIn = &on
		return err
	})
	f.BoolVar(&o.Strict, "strict", false, "a change that was not exercised is inconclusive")
	f.StringSliceVar(&o.Allow, "allow", nil, "let `NAME` act outside the cluster: a provider, or local-exec")
	f.StringArrayVar(&o.Accept, "accept", nil, "waive a loss that is meant, as `[CODE:]CLAIM`: a claim's name or address; * matches anything")
	f.DurationVar(&o.Timeout, "timeout", 0, "the deadline of each step (default 3m)")
	f.StringVar(&o.Kubeconfig, "kubeconfig", "", "run on the existing cluster that `FILE` names, in new namespaces only.\n"+
		"The storage profile longhorn also installs Longhorn there if it is absent")
	f.StringVar(&o.NodeImage, "node-image", "", "the `IMAGE` of kind's node")
	f.BoolVar(&o.Keep, "keep", false, "leave a failed workspace in place, and print how to look at it")
	f.IntVar(&o.Parallel, "parallel", 0, "how many workspaces are under way at once (default: 4 for each core)")
	f.StringVar(&o.Shard, "shard", "", "run share `I/N` of the histories; stayput merge joins the reports")
	complete(cmd, "history", scenario.StandardNames()...)
	complete(cmd, "storage", string(scenario.LocalPath), string(scenario.Longhorn), string(scenario.LonghornStandIn))
	complete(cmd, "reclaim-policy", string(scenario.Delete), string(scenario.Retain))
	complete(cmd, "tool", "terraform", "tofu", "helm")
}

// changeFlags registers the flags that give revisions their inputs.
func changeFlags(cmd *cobra.Command, c *stayput.Change) {
	f := cmd.Flags()
	f.StringVar(&c.Driver, "driver", "", "the `DRIVER`: terraform, coder, helm or manifests (default: detected)")
	f.StringArrayVar(&c.Setup, "setup", nil, "first apply the manifests at `PATH`, as the administrator")
	f.StringArrayVar(&c.Vars, "var", nil, "a Terraform variable, as `[REV:]NAME=VALUE`")
	f.StringArrayVar(&c.VarFiles, "var-file", nil, "a Terraform variable file, as `[REV:]FILE`")
	f.StringArrayVar(&c.Params, "param", nil, "a Coder parameter, as `[REV:]NAME=VALUE`")
	f.StringArrayVarP(&c.Values, "values", "f", nil, "a Helm values file, as `[REV:]FILE`")
	f.StringArrayVar(&c.Set, "set", nil, "a Helm value, as `[REV:]KEY=VALUE`")
	f.StringArrayVar(&c.HelmFlags, "helm-flag", nil, "a flag for helm upgrade, as `[REV:]FLAG`")
	f.StringArrayVar(&c.Releases, "release", nil, "the Helm release, as `[REV:]NAME` (default app)")
	f.StringArrayVarP(&c.Namespaces, "namespace", "n", nil, "where a chart or manifests go, as `[REV:]NAME` (default: a new one)")
	f.BoolVar(&c.Render, "render", false, "render the chart and apply it with pruning, as Argo CD does")
	complete(cmd, "driver", string(scenario.Terraform), string(scenario.Coder), string(scenario.Helm), string(scenario.Manifests))
}

func complete(cmd *cobra.Command, flag string, words ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}
