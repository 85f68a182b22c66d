package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

func listCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List every grant and guard, with its tier", Args: cobra.NoArgs}
	a.manifestFlag(command)
	format := formatFlag(command, "text", "json")
	command.RunE = func(*cobra.Command, []string) error {
		listing, err := engine.List(a.ctx, a.target)
		if err != nil {
			return err
		}
		a.warn(listing.Defects)
		if *format == "json" {
			return escape.WriteJSON(a.stdout, struct {
				Version int                `json:"version"`
				Entries []engine.ListEntry `json:"entries"`
			}{report.JSONVersion, listing.Entries})
		}
		return a.printList(listing.Entries, listing.Excluded)
	}
	return command
}

func (a *app) printList(entries []engine.ListEntry, excluded int) error {
	if len(entries) == 0 {
		fmt.Fprintln(a.stdout, "No agent file grants or guards anything.")
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for i, entry := range entries {
		if i == 0 || entry.File != entries[i-1].File || entry.Configuration != entries[i-1].Configuration {
			if i > 0 {
				fmt.Fprintln(table)
			}
			configuration := cmp.Or(entry.Configuration, entry.Agent)
			fmt.Fprintf(table, "%s (%s)\n  LINE\tKIND\tTIER\tREVIEWED\tSUBJECT\n", escape.Terminal(entry.File), escape.Terminal(configuration))
		}
		line := strconv.Itoa(entry.Line)
		if entry.WrittenIn != "" {
			line = escape.Terminal(entry.WrittenIn) + ":" + line
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s\t%s\n", line, entry.Kind, report.TierName(entry.Tier), report.Reviewed(entry), escape.Terminal(entry.Subject))
	}
	if excluded > 0 {
		fmt.Fprintf(table, "\nThe manifest excludes %s.\n", phrase.Plural(excluded, "file"))
	}
	return table.Flush()
}
