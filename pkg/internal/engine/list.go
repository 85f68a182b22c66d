package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/origins"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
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
	// Reason, Expires and Accept are those of its entry.
	Reason  string   `json:"reason,omitempty"`
	Expires string   `json:"expires,omitempty"`
	Accept  []string `json:"accept,omitempty"`
	// Run is the command or URL of a server or hook.
	Run  string `json:"run,omitempty"`
	Uses []Use  `json:"uses,omitempty"`
}

// Use is a server, marketplace or host behind a grant, as a policy's "only" sees it.
type Use struct {
	Kind agent.OriginKind `json:"kind"`
	Name string           `json:"name"`
}

// List returns every grant and guard, with its tier and whether it is reviewed.
func List(ctx context.Context, target Target) (Listing, error) {
	return reading(ctx, target, nil, func(r *repo.Repository) (Listing, error) {
		return listingOf(r, r.Ledger(ctx), time.Now())
	})
}

func listingOf(r *repo.Repository, ledger *review.Ledger, now time.Time) (Listing, error) {
	listing := Listing{Entries: []ListEntry{}, Excluded: r.Excluded, Defects: defects(r.Inventory)}
	uses := check.UsesByFile(ledger)
	for _, file := range ledger.Files {
		if file.Err != nil {
			return Listing{}, fmt.Errorf("%s: %w", file.Key(), file.Err)
		}
		bySubject := collect.Groups(uses[file], func(use origins.Use) string { return secret.Mask(use.Subject) })
		for _, row := range file.Rows {
			if entry := listEntry(file, row); entry.Kind != "" {
				entry.Reviewed = r.Manifest != nil && row.State >= review.Covered && !review.Expired(row.Expiry(), now)
				entry.Uses = collect.Map(bySubject[row.Subject], func(use origins.Use) Use { return Use{use.Kind, cmp.Or(use.Name, "unidentified")} })
				listing.Entries = append(listing.Entries, entry)
			}
		}
	}
	return listing, nil
}

func listEntry(file *review.File, row *review.Row) ListEntry {
	entry := ListEntry{Agent: file.Agent, File: file.Path, Configuration: file.Name, Line: row.Span.Line, Subject: row.Subject}
	if file.Included(row.Span.File) {
		entry.WrittenIn = row.Span.File
	}
	if row.Rule != nil {
		entry.Kind = row.Rule.Verdict.String()
	} else if row.Item != nil {
		entry.Kind, entry.Run = string(row.Item.Kind), row.Item.Run
	}
	if entry.Inherited = row.Inherited(); row.State >= review.Covered && len(row.Entries) > 0 {
		entry.Reason, entry.Accept = row.Entries[0].Reason, row.Entries[0].Accept
		if expiry := row.Expiry(); expiry != nil {
			entry.Expires = expiry.Expires.Format(time.DateOnly)
		}
	}
	if rated, has := row.Tier(); has && !row.Excepts {
		entry.Tier = &rated
	}
	return entry
}
