package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/output/fleet"
)

func fleetCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "fleet PATH...",
		Short: "Report on many checkouts, or merge saved reports",
		Long: `Check each repository that has a manifest, audit the others, and write one report.
A PATH is a checkout, or a file that "permgate fleet --format json" wrote. Findings do not change the exit status.`,
		Example: "  permgate fleet checkouts/* --policy proposed.yml\n  permgate fleet shard-*.json --format html > fleet.html",
		Args:    cobra.MinimumNArgs(1),
	}
	a.policyFlag(command)
	format := formatFlag(command, "text", "json", "csv", "html")
	command.RunE = func(_ *cobra.Command, paths []string) error { return a.fleet(paths, *format) }
	return command
}

func (a *app) fleet(paths []string, format string) error {
	now := time.Now()
	var out fleet.Writer
	switch format {
	case "json":
		out = fleet.JSON(a.stdout)
	case "csv":
		out = fleet.CSV(a.stdout)
	case "html":
		out = fleet.HTML(a.stdout, now)
	default:
		out = fleet.Text(a.stdout, now)
	}
	done, showsProgress := 0, isTerminal(os.Stderr)
	exceptions, err := engine.Fleet(a.ctx, engine.FleetRequest{Paths: paths, Policy: a.target.Policy, Now: now, Each: func(member engine.Member, total int) error {
		if done++; showsProgress {
			fmt.Fprint(a.stderr, "\r\x1b[K")
			if done < total {
				defer fmt.Fprintf(a.stderr, "%d of %d repositories", done, total)
			}
		}
		return out.Add(member)
	}})
	if err != nil {
		return err
	}
	return out.Finish(exceptions)
}
