package scenario

// Step is one thing that happens to a workspace. It has exactly one action: a field from Start to Assert.
//
// In a step's texts, and in a revision's vars, params, set, helmFlags, release and namespace, these placeholders are filled in:
// ${{ namespace }}, ${{ workspace }} and ${{ service.NAME }}. Steps also know ${{ volume.CLAIM }},
// the volume that the claim of that name was first bound to.
type Step struct {
	// Start builds the named revision and waits for the workload.
	Start string `yaml:"start,omitempty"`
	// Stop builds the named revision with Coder's stop transition.
	Stop string `yaml:"stop,omitempty"`
	// Destroy removes the workspace, with the named revision.
	Destroy string `yaml:"destroy,omitempty"`
	// Rollback returns to the named revision: helm rollback for a release, and a start otherwise.
	Rollback string `yaml:"rollback,omitempty"`
	// Rename gives the owner and the workspace new names.
	Rename bool `yaml:"rename,omitempty"`
	// Import runs terraform import.
	Import *Import `yaml:"import,omitempty"`
	// Apply applies objects, as the administrator.
	Apply *Apply `yaml:"apply,omitempty"`
	// Patch patches objects, as the administrator.
	Patch *Patch `yaml:"patch,omitempty"`
	// Delete deletes objects, as the administrator, and waits until they are gone.
	Delete *Object `yaml:"delete,omitempty"`
	// Exec runs a command in the workload, or in a service.
	Exec *Exec `yaml:"exec,omitempty"`
	// Wait waits until a condition holds.
	Wait *Condition `yaml:"wait,omitempty"`
	// Assert fails the scenario unless a condition holds now.
	Assert *Condition `yaml:"assert,omitempty"`

	// PlanOnly plans a start, stop or destroy without applying it.
	PlanOnly bool `yaml:"planOnly,omitempty"`
	// Neighbour aims a build at a second workspace of the same owner.
	Neighbour bool `yaml:"neighbour,omitempty"`
	// Expect is what this build's plan should hold.
	Expect *PlanExpect `yaml:"expect,omitempty"`
}

// Import brings an existing object into Terraform's state.
type Import struct {
	// Revision declares the address.
	Revision string `yaml:"revision"`
	// Address is the resource's address.
	Address string `yaml:"address"`
	// ID is the provider's name for the object.
	ID string `yaml:"id"`
}

// Apply holds objects to apply, in a file or in place.
type Apply struct {
	// File is a manifest file or a folder of them.
	File string `yaml:"file,omitempty"`
	// Manifest is YAML text.
	Manifest string `yaml:"manifest,omitempty"`
	// Cluster names a nested cluster.
	Cluster string `yaml:"cluster,omitempty"`
}

// Object selects objects of one kind: by name, by labels, or else all in the namespace.
type Object struct {
	// Kind is written as for kubectl: pvc, Deployment, volumes.longhorn.io.
	Kind string `yaml:"kind"`
	// Name is the object's name.
	Name string `yaml:"name,omitempty"`
	// Selector is a label selector.
	Selector string `yaml:"selector,omitempty"`
	// Namespace defaults to the workspace's, and to default in a nested cluster.
	Namespace string `yaml:"namespace,omitempty"`
	// Cluster names a nested cluster.
	Cluster string `yaml:"cluster,omitempty"`
}

// Patch changes objects.
type Patch struct {
	Object `yaml:",inline"`
	// Merge is a JSON merge patch, as YAML or JSON text.
	Merge string `yaml:"merge"`
}

// Exec is a command. It must exit with 0.
type Exec struct {
	// Command is the program and its arguments.
	Command []string `yaml:"command"`
	// Container picks the workload's container. The default is the first that mounts a claim.
	Container string `yaml:"container,omitempty"`
	// Service runs the command in that service instead.
	Service string `yaml:"service,omitempty"`
	// Output is text that the command must print.
	Output string `yaml:"output,omitempty"`
}

// Condition is a CEL expression that must hold for every selected object, of which there must be one at least.
type Condition struct {
	Object `yaml:",inline"`
	// That is the expression. It sees object, and before: the object as it was before the latest build.
	That string `yaml:"that"`
}

// Revision returns the name of the revision that the step builds, or "" if it is no build.
func (s Step) Revision() string { return s.Start + s.Stop + s.Destroy + s.Rollback }
