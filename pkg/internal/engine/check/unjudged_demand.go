package check

import (
	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

func unjudgedDemand(facts *Facts) []hit {
	var demands []string
	var binding bool
	for _, source := range facts.demandSources() {
		own := collect.Map(source.Never, func(never agent.Demand) string { return never.Text })
		if source.Binding { // other guards are required of the root's settings alone
			own = append(own, collect.Map(source.Entries, (*manifest.Entry).Subject)...)
		}
		demands, binding = append(demands, own...), binding || source.Binding && len(own) > 0
	}
	if len(demands) == 0 {
		return nil
	}
	return eachRow(facts, func(file *review.File, row *review.Row) (hit, bool) {
		if row.Item == nil || !row.Item.Unjudged && (!facts.Digested[file.Key()] || row.Item.Kind != agent.Content) {
			return hit{}, false
		}
		found := hit{file: file, row: row, binding: binding, since: format.V2, Finding: finding.Finding{
			Span: row.Span, Subject: row.Subject,
			Message: row.Subject + " is approved as it is written, so permgate cannot tell whether it allows " + phrase.Enumerate(collect.Unique(demands)),
			Fix:     "read the file for those calls",
		}}
		if !binding {
			found.remedy = say(found.Fix).offer("; then, to record that: ", facts.approve(file, row.Subject, nil, "--accept", unjudged, "--reason", "WHY"))
		}
		return found, true
	})
}
