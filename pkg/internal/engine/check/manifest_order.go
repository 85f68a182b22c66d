package check

import (
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// loosenedOrder is the part of manifest-changed that compares a file's reviewed
// rules where the last match wins, since moving one adds no entry and drops none.
func loosenedOrder(facts *Facts, file *review.File, told []hit) []hit {
	changes, err := facts.Ledger.ReviewChanges(file, facts.Base.Ledger)
	span := facts.Manifest.SectionSpan(file.Key(), manifest.Rules)
	if err != nil {
		return []hit{loosening(span, file.Key(), fmt.Sprintf("this change edits the reviewed rules of %s, and they cannot be compared: %v", file.Key(), err))}
	}
	var hits []hit
	for _, change := range changes {
		subject := secret.Mask(change.Subject)
		if change.Wider() && !slices.ContainsFunc(told, func(found hit) bool { return found.Subject == subject }) {
			found := loosening(span, subject, fmt.Sprintf("this change moves or edits %s among the reviewed rules of %s, which %s", subject, file.Key(), loosens(change)))
			found.Tier, found.Example = tierOf(change.Tier), change.Example.Example()
			hits = append(hits, found)
		}
	}
	return hits
}
