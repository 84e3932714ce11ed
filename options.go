package stayput

import (
	"context"
	"time"
)

// Options are those of both Check and Run. Each field is the flag of the same name, and is written as for it.
// For Run, a field that is set wins over the scenario's own.
type Options struct {
	// Histories picks histories by name. The default is all that apply.
	Histories []string
	// CrashPoints limits the interrupted history to the crash points of these names.
	CrashPoints []string
	// RBAC is "coder", or a file of Roles and ClusterRoles. The default is all rights.
	RBAC string
	// ServiceAccount is the account to build as: namespace/name.
	ServiceAccount string
	// Storage is local-path, longhorn-stand-in or longhorn. The last needs Kubeconfig: if that cluster has no Longhorn,
	// stayput installs it there and leaves it installed.
	Storage string
	// ReclaimPolicy is Delete or Retain.
	ReclaimPolicy string
	// Tools each hold [REVISION:]TOOL[@VERSION], and Providers [REVISION:]NAME=VERSION.
	Tools, Providers []string
	// StandIn runs a small image in place of the workload's. The default is true only for Coder, without Kubeconfig.
	StandIn *bool
	// Strict makes a change that was not exercised inconclusive.
	Strict bool
	// Allow lists the providers that may act outside the cluster, and local-exec.
	Allow []string
	// Accept waives findings. Each holds [CODE:]CLAIM, where CLAIM is a name or a Terraform address.
	Accept []string
	// Timeout is the deadline of each step.
	Timeout time.Duration

	// Kubeconfig names an existing cluster to run on. NodeImage is the image of kind's node.
	Kubeconfig, NodeImage string
	// Keep leaves the workspaces of failed histories in place.
	Keep bool
	// Parallel is how many workspaces are under way at once.
	Parallel int
	// Shard, written I/N, runs the I-th of N shares of the histories.
	Shard string

	// Progress, if set, is told what is being done.
	Progress func(Event)
	// Assert, if set, is called at the end of each history whose workspace is up. An error fails the history.
	Assert Assertion
}

// CheckOptions says what Check does.
type CheckOptions struct {
	Options
	Change
}

// Change is the revisions to check, and their inputs. The revisions are called old, middle (or middle1, middle2, …)
// and new. An input that begins with such a name and a colon, as in "new:size=20", is for that revision alone.
type Change struct {
	// Revisions are two or more, oldest first: folders, git's REF:PATH, packaged charts, or chart references.
	Revisions []string
	// Driver is terraform, coder, helm or manifests. The default is detected.
	Driver string
	// Setup lists manifests that the administrator applies first.
	Setup []string

	// Vars and Params each hold NAME=VALUE.
	Vars, Params []string
	// VarFiles lists Terraform variable files.
	VarFiles []string

	// Values, Set and HelmFlags are as for helm upgrade.
	Values, Set, HelmFlags []string
	// Releases name the Helm release, and Namespaces where a chart or manifests go.
	Releases, Namespaces []string
	// Render renders the chart and applies it with pruning, as Argo CD does.
	Render bool
}

// RunOptions says what Run does.
type RunOptions struct {
	Options
	Selection
}

// Selection picks scenarios.
type Selection struct {
	// Paths are scenario files, or folders of them.
	Paths []string
	// Tags, if any, keeps the scenarios that have one of them. SkipTags drops those that have one.
	Tags, SkipTags []string
}

// Assertion is a check of the caller's own. Several may run at once.
type Assertion func(ctx context.Context, ws Workspace) error
