// Package driver says what a driver is: something that applies a revision to a workspace, through the gate.
package driver

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/scenario"
)

// Options is what a driver needs to load a revision.
type Options struct {
	Config config.Config
	// Dir is an empty private folder for this revision.
	Dir string
	// Allow lists the providers that may act outside the cluster, and local-exec.
	Allow []string
}

// Revision is a private copy of a revision, ready to build. Its methods may be called side by side.
//
// Each driver has a Load function that makes one. Load is quick, starts no cluster and fails only on bad input.
type Revision interface {
	// Describe says what is known of the revision. Versions are complete only after Prepare.
	Describe() Description
	// Prepare does the slow work that needs no cluster, such as terraform init. It is called once, before any build.
	// An error that wraps ErrInput is the user's to mend, and one that wraps ErrRevision makes every build of it fail.
	Prepare(ctx context.Context) error
	// Build runs one build. A build that fails is a Result; the error is for faults of stayput or its tools.
	// When ctx ends, Build kills every process of the build with SIGKILL, and returns what it has.
	Build(ctx context.Context, ws Workspace, req Request) (Result, error)
	// Close stops whatever the revision keeps running.
	Close() error
}

// Importer is a Revision that can import an object into a workspace's state.
type Importer interface {
	Import(ctx context.Context, ws Workspace, address, id string) (Result, error)
}

// Warmer is a Revision that can use spare time, between Prepare and the first build, to make builds quicker.
type Warmer interface {
	Warm(ctx context.Context)
}

var (
	// ErrInput marks what the user must change before stayput can run: a missing value, a refused provider.
	ErrInput = errors.New("bad input")
	// ErrRevision marks a revision that its own tool rejects.
	ErrRevision = errors.New("the revision does not build")
)

// Workspace is one installation.
type Workspace struct {
	// ID and OwnerID are UUIDs. Name and Owner are DNS labels. All are unique to the workspace or its owner.
	ID, Name, OwnerID, Owner string
	// Namespace is the workspace's own, for revisions that leave the choice open. It is created on first use.
	Namespace string
	// Dir is the workspace's private folder. All that one build leaves for the next is in its subfolder StateDir.
	Dir string
	// Kubeconfig is a file that leads to the gate. REST is the same, for builds in this process.
	Kubeconfig string
	REST       *rest.Config
	// Params and Vars win over the revision's own, where it declares them.
	Params, Vars map[string]string
	// Expand fills in the ${{ … }} placeholders of a text.
	Expand func(string) string
}

// StateDir is the subfolder of Workspace.Dir whose copy, put back later, restores the state of that time.
const StateDir = "state"

// Transition is what a build is for.
type Transition string

// The transitions.
const (
	Start   Transition = "start"
	Stop    Transition = "stop"
	Destroy Transition = "destroy"
)

// Request asks for one build.
type Request struct {
	Transition Transition
	// PlanOnly changes neither the cluster nor the state.
	PlanOnly bool
	// Rollback asks for the tool's own way back to this revision, where it has one.
	Rollback bool
	// Serial asks for one write at a time, in a repeatable order, as far as the tool can.
	Serial bool
	// Planned, if set, is called with the plan before anything is applied.
	Planned func([]Change)
}

// Result is what came of a build.
type Result struct {
	// Plan has an entry for every managed object, also for those that stay as they are.
	Plan []Change
	// Failure is nil if the build succeeded.
	Failure *Failure
	// Log is the tool's output, cut to a limit.
	Log string
	// Secrets are values that must appear in no report or log. The caller removes them.
	Secrets []string
	// Skipped lists what the build did not do for real.
	Skipped []string
}

// Failure is why a build failed.
type Failure struct {
	// Message is the tool's own error text, on as few lines as it allows.
	Message string
	// Address and Location are those of the first error, where the tool names them.
	Address  string
	Location Location
	// Advice says what would unstick the workspace, where the driver knows.
	Advice string
}

// Change is what a plan does to one object.
type Change struct {
	// Address is a Terraform address, or Kind/name.
	Address string
	// Action is never ActionImport: an import comes beside an update or a no-op.
	Action scenario.Action
	Import bool
	// Attributes are the paths that an update or replacement changes. ForcedBy are those that force the replacement.
	Attributes, ForcedBy []string
	// Reason explains a deletion or replacement, to follow the address: "is no longer in the configuration".
	Reason string
	// Before and After name the Kubernetes object, where there is one on that side.
	Before, After *Object
	// Location is that of the forcing attribute, or else of the block. It is empty if the revision lacks the block.
	Location Location
}

// Object names a Kubernetes object. A helm_release is of the kind HelmRelease. What the plan does not know is empty.
type Object struct {
	Kind            schema.GroupKind
	Namespace, Name string
}

// Location is a place in the user's files: relative to the root of their git repository, or else as they named it.
type Location struct {
	File string
	Line int
}

// Description is what is known of a revision without building it.
type Description struct {
	// Versions are those of the tool and of each provider.
	Versions []Version
	// Assumed lists each value that stayput chose and each edit to its private copy, as a sentence.
	Assumed []string
	// Variables are the Terraform variables that the user left to their defaults, with each default as for -var.
	Variables map[string]string
	// Alternatives has, for each parameter that reaches a claim or a mount, a valid value other than its default.
	Alternatives map[string]string
	// Scripts has a digest of each script that builds never run, by address: startup scripts, coder_script.
	Scripts map[string]string
	// Redirected has a digest of each setting that isolation replaces, by a phrase: "the state location".
	Redirected map[string]string
	// Claims has the place of each claim that the revision declares, by address.
	Claims map[string]Location
	// Moved gives the new address for each old one, and "" for one that is forgotten.
	Moved map[string]string
}

// Version is that of a tool or provider.
type Version struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}
