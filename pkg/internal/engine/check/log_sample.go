package check

import (
	"fmt"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/usage"
)

func destructiveUses(facts *Facts) []hit {
	return collect.Map(facts.Used, func(use usage.Use) hit {
		found := hit{Finding: finding.Finding{
			Span: use.Span, Subject: use.Subject, Example: use.Command, Tier: new(int(tier.Destructive)), Deny: use.Deny,
			Message: "an agent tried a command that " + use.Reason + ", and no deny rule stops it",
			Fix:     "no deny rule can single it out; keep it out of the allow list, so that the client asks",
		}}
		if use.Count > 1 {
			found.Notes = []string{fmt.Sprintf("The log holds %d such commands.", use.Count)}
		}
		if len(use.Deny) > 0 {
			found.Fix = "add " + use.Deny[0] + " to permissions.deny"
		}
		if len(use.Deny) > 1 {
			found.Fix += ", with the rules for its other spellings"
		}
		return found
	})
}

func unusedAllow(facts *Facts) []hit {
	remedy := say("remove the rule").offer(" and run ", facts.command("prune")).say("; or refresh the sample with permgate sample")
	return collect.Map(facts.Unused, func(rule agent.Rule) hit {
		return hit{file: facts.Ledger.File(rule.Span.File), remedy: remedy, cause: because("unused", rule.Span.File), Finding: finding.Finding{
			Span: rule.Span, Subject: rule.Text,
			Message: rule.Text + " matches none of the log sample's " + rule.Tool + " calls",
		}}
	})
}
