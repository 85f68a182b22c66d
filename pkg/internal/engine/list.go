package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
)

// Listing is every grant and guard of a repository.
type Listing struct {
	Entries []ListEntry
	// Excluded counts the agent files that the manifest hides, and Defects describes the invalid ones.
	Excluded int
	Defects  []string
}

// ListEntry is one grant or guard.
type ListEntry struct {
	Agent string `json:"agent"`
	File  string `json:"file"`
	// Configuration is set in a file that holds several.
	Configuration string `json:"configuration,omitempty"`
	// WrittenIn is the file that Line counts in, where that is not File.
	WrittenIn string `json:"writtenIn,omitempty"`
	Line      int    `json:"line"`
	Kind      string `json:"kind"`
	Subject   string `json:"subject"`
	// Tier is nil for a guard.
	Tier *tier.Tier `json:"tier"`
	// Reviewed says that the manifest approves it, and Inherited that nobody has looked at that approval.
	Reviewed  bool `json:"reviewed"`
	Inherited bool `json:"inherited"`
}

// List returns every grant and guard, with its tier and whether it is reviewed.
func List(ctx context.Context, target Target) (Listing, error) {
	return reading(ctx, target, nil, func(r *repo.Repository) (Listing, error) {
		listing := Listing{Entries: []ListEntry{}, Excluded: r.Excluded, Defects: defects(r.Inventory)}
		for _, file := range r.Ledger(ctx).Files {
			if file.Err != nil {
				return Listing{}, fmt.Errorf("%s: %w", file.Key(), file.Err)
			}
			for _, row := range file.Rows {
				if entry := listEntry(file, row); entry.Kind != "" {
					entry.Reviewed = r.Manifest != nil && row.State >= review.Covered && !review.Expired(row.Expiry(), time.Now())
					entry.Inherited = row.Inherited()
					listing.Entries = append(listing.Entries, entry)
				}
			}
		}
		return listing, nil
	})
}

func listEntry(file *review.File, row *review.Row) ListEntry {
	entry := ListEntry{Agent: file.Agent, File: file.Path, Configuration: file.Name, Line: row.Span.Line, Subject: row.Subject}
	if file.Included(row.Span.File) {
		entry.WrittenIn = row.Span.File
	}
	if row.Rule != nil {
		entry.Kind = row.Rule.Verdict.String()
	} else if row.Item != nil {
		entry.Kind = string(row.Item.Kind)
	}
	if rated, has := row.Tier(); has && !row.Excepts {
		entry.Tier = &rated
	}
	return entry
}
