// Package report is the model of a run's results, and the formats that it is written in.
package report

import (
	"github.com/stayput-project/stayput/internal/finding"
	"github.com/stayput-project/stayput/internal/snapshot"
)

// FormatVersion is the version of the JSON report.
const FormatVersion = 1

// Verdict is the answer. For a scenario file, safe means that everything went as it expects.
type Verdict string

// The verdicts.
const (
	Safe         Verdict = "safe"
	Unsafe       Verdict = "unsafe"
	Inconclusive Verdict = "inconclusive"
)

// Report is the result of one run.
type Report struct {
	Version int     `json:"version"`
	Verdict Verdict `json:"verdict"`
	// Reason says why the run as a whole is inconclusive.
	Reason string `json:"reason,omitempty"`
	// Stayput is the version of stayput.
	Stayput   string     `json:"stayput,omitempty"`
	Cluster   *Cluster   `json:"cluster,omitempty"`
	Shard     *Shard     `json:"shard,omitempty"`
	Seconds   float64    `json:"seconds"`
	Scenarios []Scenario `json:"scenarios"`
}

// Cluster is where the run took place.
type Cluster struct {
	Name string `json:"name"`
	// Origin is throwaway, warm or existing.
	Origin     string `json:"origin"`
	Kubernetes string `json:"kubernetes"`
	// Seconds is how long it took to start or find.
	Seconds float64 `json:"seconds"`
}

// Shard marks a report that holds a share of the histories.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Run is a digest of the revisions and of all histories. Shards of one run have the same.
	Run string `json:"run"`
}

// Scenario is the result of one scenario, or of a check.
type Scenario struct {
	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict"`
	// Reason says why it is inconclusive.
	Reason string `json:"reason,omitempty"`
	// Fault is what kept the scenario as a whole from running.
	Fault string `json:"fault,omitempty"`
	// File is empty for a check.
	File        string     `json:"file,omitempty"`
	Description string     `json:"description,omitempty"`
	Source      string     `json:"source,omitempty"`
	TwinOf      string     `json:"twinOf,omitempty"`
	Driver      string     `json:"driver,omitempty"`
	Revisions   []Revision `json:"revisions,omitempty"`
	// Identity says who the builds ran as, and with which rights.
	Identity string `json:"identity,omitempty"`
	// StandIn says that a stand-in image ran in place of the workload's.
	StandIn bool    `json:"standIn,omitempty"`
	Strict  bool    `json:"strict,omitempty"`
	Classes []Class `json:"classes,omitempty"`
	// Assumed lists what stayput created or chose because the revisions take it for granted.
	Assumed []string `json:"assumed,omitempty"`
	// NotExercised lists what the run says nothing about.
	NotExercised []string `json:"notExercised,omitempty"`
	// Permissions are all that the builds used. NewPermissions are those that only later revisions did.
	Permissions    []Permission `json:"permissions,omitempty"`
	NewPermissions []Permission `json:"newPermissions,omitempty"`
	Seconds        float64      `json:"seconds"`
	Histories      []History    `json:"histories"`
}

// Revision says what was built, and with what.
type Revision struct {
	Name     string    `json:"name"`
	Source   string    `json:"source"`
	Versions []Version `json:"versions,omitempty"`
}

// Version is that of a tool or provider.
type Version struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Class is a storage class that claims used.
type Class struct {
	Name          string `json:"name"`
	Profile       string `json:"profile,omitempty"`
	ReclaimPolicy string `json:"reclaimPolicy"`
	StandIn       bool   `json:"standIn,omitempty"`
	// Assumed says that stayput created the class, and chose its reclaim policy.
	Assumed bool `json:"assumed,omitempty"`
}

// Permission is one verb on one resource.
type Permission struct {
	Verb  string `json:"verb"`
	Group string `json:"group,omitempty"`
	// Resource includes any subresource, as in pods/exec.
	Resource string `json:"resource"`
	// Namespace is empty at cluster scope, and OwnNamespace for one that differs between workspaces.
	Namespace string `json:"namespace,omitempty"`
}

// OwnNamespace stands for the namespace of whichever workspace is being built.
const OwnNamespace = "(the workspace's)"

// History is the result of one history.
type History struct {
	Name    string  `json:"name"`
	Variant string  `json:"variant,omitempty"`
	Verdict Verdict `json:"verdict"`
	// Order is the history's place in its scenario, which shards keep.
	Order int `json:"order"`
	// Path sums up the steps: old → stop → new.
	Path string `json:"path,omitempty"`
	// Reason says why it is inconclusive.
	Reason string `json:"reason,omitempty"`
	// BaselineFailed says that the oldest revision itself did not build.
	BaselineFailed bool `json:"baselineFailed,omitempty"`
	// Skipped says why the history does not apply to these revisions.
	Skipped string `json:"skipped,omitempty"`
	// Checked says that there were files to follow, or expectations to test.
	Checked bool `json:"checked"`
	// Note sums up the warnings of a rollback or a renaming: this change is one-way.
	Note     string            `json:"note,omitempty"`
	Findings []finding.Finding `json:"findings"`
	// Failures are the expectations that did not hold.
	Failures    []string     `json:"failures,omitempty"`
	Volumes     []Volume     `json:"volumes,omitempty"`
	CrashPoints []CrashPoint `json:"crashPoints,omitempty"`
	Steps       []Step       `json:"steps,omitempty"`
	// Events are the cluster's warnings about the workspace, and Objects its claims, volumes and pods as YAML.
	// Both are kept only where something went wrong.
	Events  []string `json:"events,omitempty"`
	Objects string   `json:"objects,omitempty"`
	// Kept says how to look at a workspace that was left in place.
	Kept    string  `json:"kept,omitempty"`
	Seconds float64 `json:"seconds"`
}

// Volume is the fate of one followed volume.
type Volume struct {
	Claim          string `json:"claim"`
	UIDBefore      string `json:"uidBefore"`
	UIDAfter       string `json:"uidAfter,omitempty"`
	Volume         string `json:"volume"`
	Class          string `json:"class,omitempty"`
	ReclaimPolicy  string `json:"reclaimPolicy"`
	FilesWritten   int    `json:"filesWritten"`
	FilesSurviving int    `json:"filesSurviving"`
}

// Step is one thing that happened in a history.
type Step struct {
	// Action is start, stop, destroy, rollback, plan, converge, compare, or a scenario's other step.
	Action   string `json:"action"`
	Revision string `json:"revision,omitempty"`
	Detail   string `json:"detail,omitempty"`
	// Neighbour marks a step on the owner's second workspace.
	Neighbour bool `json:"neighbour,omitempty"`
	// Shared names the history in which the step ran, if this one continued its workspace.
	Shared  string  `json:"shared,omitempty"`
	Outcome Outcome `json:"outcome"`
	Error   string  `json:"error,omitempty"`
	// Seconds is the whole step. WitnessSeconds is the part spent on waiting for pods, and on files.
	Seconds        float64   `json:"seconds"`
	WitnessSeconds float64   `json:"witnessSeconds,omitempty"`
	Plan           []Change  `json:"plan,omitempty"`
	Requests       []Request `json:"requests,omitempty"`
	// Claims are the workspace's claims after the step.
	Claims []snapshot.Claim `json:"claims,omitempty"`
	Log    string           `json:"log,omitempty"`
}

// Outcome is how a step ended.
type Outcome string

// The outcomes. Stopped is a build that stayput ended because its result was known.
const (
	Succeeded Outcome = "succeeded"
	Failed    Outcome = "failed"
	Stopped   Outcome = "stopped"
)

// Change is what a plan does to one address.
type Change struct {
	Address string `json:"address"`
	// Actions holds create, update, delete, replace, forget or no-op, and import beside one of them.
	Actions    []string `json:"actions"`
	Attributes []string `json:"attributes,omitempty"`
	ForcedBy   []string `json:"forcedBy,omitempty"`
}

// Request is one that passed the gate, or several that were alike.
type Request struct {
	Permission
	Name   string `json:"name,omitempty"`
	Status int    `json:"status"`
	Count  int    `json:"count"`
}

// CrashPoint is what came of killing an update at one of its writes.
type CrashPoint struct {
	// Name names the request and the moment, as in "after delete persistentvolumeclaims home".
	Name string `json:"name"`
	// Retry says what the retry started from: saved state, earlier state, or release as left.
	Retry   string       `json:"retry"`
	Outcome CrashOutcome `json:"outcome"`
	Detail  string       `json:"detail,omitempty"`
	// Advice says what unsticks a stuck workspace.
	Advice string `json:"advice,omitempty"`
}

// CrashOutcome is how a crashed update ended after its retry.
type CrashOutcome string

// The outcomes of a crash.
const (
	Recovered    CrashOutcome = "recovered"
	Stuck        CrashOutcome = "stuck"
	CrashLost    CrashOutcome = "data-lost"
	CrashUnknown CrashOutcome = "inconclusive"
)
