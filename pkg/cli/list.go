package cli

import (
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

type listEntry struct {
	Agent   string `json:"agent"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Kind    string `json:"kind"`
	Subject string `json:"subject"`
	// Tier is nil for a guard.
	Tier     *tier.Tier `json:"tier"`
	Reviewed bool       `json:"reviewed"`
}

func listCommand(a *app) *cobra.Command {
	var options repo.Options
	command := &cobra.Command{Use: "list", Short: "List every grant and guard, with its tier", Args: cobra.NoArgs}
	manifestFlag(command, &options.Manifest)
	format := formatFlag(command, "text", "json")
	command.RunE = func(*cobra.Command, []string) error {
		options.Dir = a.dir
		r, err := repo.Open(options)
		if err != nil {
			return err
		}
		defer r.Close()
		a.warnOfDefects(r.Inventory)
		entries, err := listEntries(r)
		if err != nil {
			return err
		}
		if *format == "json" {
			return escape.WriteJSON(a.stdout, struct {
				Version int         `json:"version"`
				Entries []listEntry `json:"entries"`
			}{report.JSONVersion, entries})
		}
		return a.printList(entries, r.Excluded)
	}
	return command
}

func listEntries(r *repo.Repository) ([]listEntry, error) {
	entries := []listEntry{}
	for _, file := range engine.Ledger(r).Files {
		if file.Err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, file.Err)
		}
		for _, row := range file.Rows {
			entry := listEntry{Agent: file.Agent, File: file.Path, Line: row.Span.Line, Subject: row.Subject}
			switch {
			case row.Rule != nil:
				entry.Kind = row.Rule.Verdict.String()
			case row.Item != nil:
				entry.Kind = string(row.Item.Kind)
			default:
				continue
			}
			if rated, has := row.Tier(); has && !row.Excepts {
				entry.Tier = &rated
			}
			entry.Reviewed = r.Manifest != nil && row.State >= review.Covered && !review.Expired(row.Expiry(), time.Now())
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func (a *app) printList(entries []listEntry, excluded int) error {
	if len(entries) == 0 {
		fmt.Fprintln(a.stdout, "No agent file grants or guards anything.")
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for i, entry := range entries {
		if i == 0 || entry.File != entries[i-1].File {
			if i > 0 {
				fmt.Fprintln(table)
			}
			fmt.Fprintf(table, "%s (%s)\n  LINE\tKIND\tTIER\tREVIEWED\tSUBJECT\n", escape.Terminal(entry.File), entry.Agent)
		}
		reviewed := "no"
		if entry.Reviewed {
			reviewed = "yes"
		}
		fmt.Fprintf(table, "  %d\t%s\t%s\t%s\t%s\n", entry.Line, entry.Kind, report.TierName(entry.Tier), reviewed, escape.Terminal(entry.Subject))
	}
	if excluded > 0 {
		fmt.Fprintf(table, "\nThe manifest excludes %s.\n", phrase.Plural(excluded, "file"))
	}
	return table.Flush()
}
