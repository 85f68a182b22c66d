package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
)

func unjustifiedApproval(facts *Facts) (hits []hit) {
	for _, source := range facts.demandSources() {
		wanted := source.Approvals
		if wanted == (manifest.Approvals{}) {
			continue
		}
		hits = append(hits, eachRow(facts, func(file *review.File, row *review.Row) (hit, bool) {
			if !row.Grants || row.Pending() || len(row.Entries) == 0 {
				return hit{}, false
			}
			lacks, flags := lackedBy(facts, row, wanted)
			found := aboutRow(file, row)
			found.Message = fmt.Sprintf("%s is approved without %s, which %s asks for", row.Subject, strings.Join(lacks, " or "), source.Name)
			found.cause, found.remedy = because(unjustified, source.Name, because(lacks...)), facts.approve(file, row.Subject, nil, flags...)
			return demanded(source, wanted.From, "", found), len(lacks) > 0
		})...)
	}
	return hits
}

// lackedBy returns what a row's approval lacks, and the flags of approve that supply it.
func lackedBy(facts *Facts, row *review.Row, wanted manifest.Approvals) (lacks, flags []string) {
	rated, _ := row.Tier()
	hasReason := slices.ContainsFunc(row.Entries, func(entry *manifest.Entry) bool { return entry.Reason != "" })
	if rated == tier.Destructive && wanted.NeedsReason && !hasReason {
		lacks, flags = []string{"a reason"}, []string{"--reason", "WHY"}
	}
	switch expiry := row.Expiry(); {
	case expiry == nil && rated == tier.Destructive && wanted.NeedsExpiry:
		lacks = append(lacks, "an expiry")
	case expiry != nil && wanted.LongestDays > 0 && expiry.Expires.After(facts.Now.AddDate(0, 0, wanted.LongestDays)):
		lacks = append(lacks, fmt.Sprintf("an expiry within %d days", wanted.LongestDays))
	default:
		return lacks, flags
	}
	return lacks, append(flags, "--expires", facts.permittedExpiry(facts.Now.AddDate(0, 6, 0)))
}

// permittedExpiry returns a day, or the last one before it that every demand permits.
func (f *Facts) permittedExpiry(day time.Time) string {
	for _, source := range f.demandSources() {
		if days := source.Approvals.LongestDays; days > 0 && day.After(f.Now.AddDate(0, 0, days)) {
			day = f.Now.AddDate(0, 0, days)
		}
	}
	return day.UTC().Format(time.DateOnly)
}
