// Package cli is the axle command.
package cli

import (
	"github.com/axlefleet/axle/pkg/cli/backup"
	"github.com/axlefleet/axle/pkg/cli/cluster"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/cli/console"
	"github.com/axlefleet/axle/pkg/cli/costs"
	"github.com/axlefleet/axle/pkg/cli/explain"
	"github.com/axlefleet/axle/pkg/cli/fleet"
	"github.com/axlefleet/axle/pkg/cli/install"
	"github.com/axlefleet/axle/pkg/cli/offline"
	"github.com/axlefleet/axle/pkg/cli/rollout"
	"github.com/axlefleet/axle/pkg/cli/sandbox"
	"github.com/axlefleet/axle/pkg/cli/upgrade"
)

// Groups are all of the subcommands.
var Groups = []command.Group{
	sandbox.Commands, install.Commands, cluster.Commands, fleet.Commands, offline.Commands, explain.Commands, rollout.Commands,
	console.Commands, costs.Commands, backup.Commands, upgrade.Commands,
}

// Main runs the process's command line and returns its exit code.
func Main() int { return command.Main(Groups...) }
