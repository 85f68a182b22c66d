package check

import (
	"fmt"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Outcome is the client's answer to an expectation.
type Outcome struct {
	manifest.Expectation
	Source manifest.Demands
	// Judge is the file that decided. It is nil where Err says why none could.
	Judge    *agent.File
	Decision agent.Decision
	Err      error
}

// IsMet reports whether the call got the verdict that it should.
func (o Outcome) IsMet() bool { return o.Err == nil && o.Decision.Verdict == o.Verdict }

func unmetExpectation(facts *Facts) []hit {
	unmet := collect.Where(facts.Outcomes, func(outcome Outcome) bool { return !outcome.IsMet() })
	return collect.Map(unmet, func(o Outcome) hit {
		found := hit{Finding: finding.Finding{
			Span: o.Call.Span, Subject: o.Call.Value, Fix: "change the rules, or the expectation",
			Message: fmt.Sprintf("%s is %s, and %s expects %s", o.Call.Value, o.Decision.Verdict, o.Source.Name, o.Verdict),
		}}
		if o.Err != nil {
			found.Message = fmt.Sprintf("%s cannot be judged: %v", o.Call.Value, o.Err)
		} else if o.Source.Binding { // a policy's own lines are not in the repository
			found.Span, found.Fix = document.Start(o.Judge.Path), "change the rules"
		}
		for _, part := range o.Decision.Parts {
			if part.Rule != nil && part.Verdict == o.Decision.Verdict {
				found.Span = part.Rule.Span
				found.Notes = []string{fmt.Sprintf("The %s rule %s decides it.", part.Rule.Verdict, part.Rule.Text)}
			}
		}
		return demanded(o.Source, o.From, o.Reason, found)
	})
}
