package check

import (
	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

func notIgnored(facts *Facts) []hit {
	return collect.Map(facts.Exposed, func(exposed Exposure) hit {
		found := hit{binding: exposed.Binding, from: exposed.From, Finding: finding.Finding{
			Span: exposed.Span, Subject: exposed.Value,
			Message: exposed.Value + " must stay out of git, but no .gitignore rule ignores it",
			Fix:     "add it to .gitignore, below any ! line that matches it",
		}}
		if exposed.Tracked != "" {
			found.Message = exposed.Value + " must stay out of git, but " + exposed.Tracked + " is tracked"
			untrack := &Command{Words: []string{"git", "rm", "-r", "--cached", "--", exposed.Value}}
			found.remedy = Remedy{{"revoke any credential in it, ignore it, and run: ", untrack}}
		}
		return found
	})
}
