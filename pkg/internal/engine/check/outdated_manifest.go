package check

import (
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

// defers reports whether a hit waits for an upgrade of the manifest. One that the change itself brings does not.
func (f *Facts) defers(found hit) bool {
	since := found.since
	if found.file != nil {
		since = max(since, found.file.Since)
	}
	if found.row != nil {
		since = max(since, found.row.Since)
	}
	return since > f.Version() && !found.isNew && (f.Base == nil || f.Base.Had[Identify(found.Finding)] > 0)
}

func outdatedManifest(facts *Facts, deferred []Finding) []hit {
	if facts.Version() == format.Latest {
		return nil
	}
	waiting := collect.Where(deferred, func(found Finding) bool { return found.Severity > notice })
	files := collect.Map(waiting, func(found Finding) string { return found.File })
	var scripts []string
	for _, file := range facts.Ledger.Files {
		if rows := collect.Where(file.Rows, facts.Ledger.Outdated); len(rows) > 0 && !facts.Hidden[file.Key()] {
			files = append(files, file.Path)
			scripts = append(scripts, collect.Flat(rows, func(row *review.Row) []string { return row.Unwatched })...)
		}
	}
	if len(files) == 0 {
		return nil
	}
	doc := facts.Manifest.Document
	found := hit{remedy: facts.command("upgrade"), Finding: finding.Finding{
		Span: doc.KeySpan("version"), Subject: doc.Path,
		Message: fmt.Sprintf("the manifest is version %d, which does not cover all that permgate now reads in %s", facts.Version(), listed(files)),
	}}
	if len(scripts) > 0 {
		found.Notes = append(found.Notes, "These can change what runs, and are not watched: "+listed(scripts))
	}
	// An upgrade records the grants, but mends nothing.
	remaining := collect.Where(waiting, func(found Finding) bool { return found.Check != Unreviewed })
	if checks := collect.Map(remaining, func(found Finding) string { return found.Check }); len(checks) > 0 {
		found.Notes = append(found.Notes, "After the upgrade the gate also reports: "+listed(checks))
	}
	return []hit{found}
}

// listed names each of names once, in order, up to a length that can still be read.
func listed(names []string) string {
	return phrase.EnumerateUpTo(slices.Compact(slices.Sorted(slices.Values(names))), 20)
}
