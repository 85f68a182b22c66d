package check

import (
	"github.com/permgate/permgate/pkg/finding"
)

func notIgnored(facts *Facts) []hit {
	var hits []hit
	for _, exposed := range facts.Exposed {
		found := hit{binding: exposed.Binding, Finding: finding.Finding{
			Span: exposed.Span, Subject: exposed.Value,
			Message: exposed.Value + " must stay out of git, but no .gitignore rule ignores it",
			Fix:     "add it to .gitignore, below any ! line that matches it",
		}}
		if exposed.Tracked != "" {
			found.Message = exposed.Value + " must stay out of git, but " + exposed.Tracked + " is tracked"
			found.remedy = Remedy{{Text: "revoke any credential in it, ignore it, and run: "}, {Command: []string{"git", "rm", "-r", "--cached", "--", exposed.Value}}}
		}
		hits = append(hits, found)
	}
	return hits
}
