package check

import "github.com/permgate/permgate/pkg/finding"

func staleApproval(facts *Facts) []hit {
	var hits []hit
	for _, file := range facts.Ledger.Files {
		cause := because("stale", file.Key())
		if file.Absent {
			cause = because("deleted", file.Key())
		}
		for _, entry := range file.Stale {
			hits = append(hits, hit{file: file, entry: entry, cause: cause, remedy: facts.command("prune"), Finding: finding.Finding{
				Span: entry.Span, Subject: entry.Subject(),
				Message: entry.Subject() + " is approved, but " + file.Key() + " no longer grants it, so it could return unreviewed",
			}})
		}
	}
	return hits
}
