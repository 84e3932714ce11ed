package stayput

import (
	"context"
	"errors"

	"github.com/stayput-project/stayput/internal/fleet"
	"github.com/stayput-project/stayput/internal/fleet/forecast"
	"github.com/stayput-project/stayput/internal/runner"
	"github.com/stayput-project/stayput/internal/scenario"
)

// The results of Fleet.
type (
	// FleetReport is what a revision would do to real workspaces.
	FleetReport = fleet.Report
	// Fate is what a revision would do to a volume. A workspace is grouped by the gravest fate among its volumes.
	Fate = forecast.Fate
)

// The fates, gravest first.
const (
	WouldBeDestroyed = forecast.Destroyed
	CannotTell       = forecast.Unknown
	WouldBeStranded  = forecast.Stranded
	WillMigrate      = forecast.Migrates
	AlreadyMigrated  = forecast.Migrated
	NoVolume         = forecast.NoVolume
)

// FleetOptions says what Fleet looks at.
type FleetOptions struct {
	// Revision is a Terraform configuration or Coder template: a folder, or git's REF:PATH.
	Revision string
	// States are Terraform state files, or folders of them.
	States []string
	// Vars each hold NAME=VALUE, and VarFiles lists variable files. States do not record variables.
	Vars, VarFiles []string
}

// Fleet groups real workspaces by what a revision would do to their volumes. It needs no cluster, and changes nothing.
func Fleet(ctx context.Context, opts FleetOptions) (*FleetReport, error) {
	vars, varsErr := pairs("--var", opts.Vars)
	varFiles, filesErr := files("--var-file", opts.VarFiles)
	if err := errors.Join(varsErr, filesErr); err != nil {
		return nil, runner.BadInput("%w", err)
	}
	result, err := fleet.Survey(ctx, scenario.Revision{Name: "new", Path: opts.Revision, Vars: vars, VarFiles: varFiles}, opts.States)
	if err != nil && ctx.Err() == nil {
		return nil, runner.BadInput("%w", err)
	}
	return result, err
}
