package engine

import (
	"cmp"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Cause is the findings that share a cause, as one to show.
type Cause struct {
	// Finding is the one that explains it best, with a remedy for them all.
	Finding
	Others []Finding
}

// Causes groups the wanted findings. They stay sorted by severity, then by place.
func (r *Result) Causes(wanted func(Finding) bool) []Cause {
	findings := collect.Where(r.Findings, wanted)
	causeOf := func(found Finding) string { return found.Cause }
	groups := collect.Groups(findings, causeOf)
	causes := collect.Map(collect.UniqueBy(findings, causeOf), func(first Finding) Cause { return asOne(groups[first.Cause]) })
	slices.SortStableFunc(causes, func(a, b Cause) int { return check.Order(a.Finding.Finding, b.Finding.Finding) })
	return causes
}

func asOne(findings []Finding) Cause {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(int(b.Severity-a.Severity), a.Rank-b.Rank) })
	cause := Cause{findings[0], findings[1:]}
	cause.Remedy = cause.Remedy.Including(collect.Map(cause.Others, func(other Finding) check.Remedy { return other.Remedy }))
	cause.Fix = cmp.Or(cause.Remedy.String(), cause.Fix)
	if cause.Origin != (finding.Span{}) {
		cause.Span, cause.Target, cause.Outside, cause.Source = cause.Origin, cause.Origin.File, false, nil
	}
	return cause
}
