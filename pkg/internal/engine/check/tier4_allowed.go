package check

import (
	"cmp"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

func destructiveGrants(facts *Facts) []hit {
	hits := eachRow(facts, func(file *review.File, row *review.Row) (hit, bool) {
		if row.Item == nil || !row.Grants || row.Item.Tier != tier.Destructive || hasRiskFinding(row.Item) {
			return hit{}, false
		}
		found := aboutRow(file, row)
		found.Message = row.Subject + " " + Effect(row)
		if !facts.NoCommands {
			found.remedy = say("remove it; or, to keep it: ").then(facts.acceptTier4(file, row.Subject))
		}
		return found, true
	})
	for _, file := range facts.Ledger.Files {
		for _, rated := range file.Assessments {
			// A rule that today's client never honours has a tier, but no call to prove it with.
			if rated.Tier == tier.Destructive && rated.Example != (agent.Call{}) && !file.Absent {
				hits = append(hits, destructiveRule(facts, file, rated))
			}
		}
	}
	return hits
}

// hasRiskFinding reports whether an mcp check already says what makes a server dangerous.
func hasRiskFinding(item *agent.Item) bool {
	return slices.ContainsFunc(item.Reach, func(c agent.Capability) bool { return c.Risk != "" && c.Risk != agent.MCPNoAuth })
}

func destructiveRule(facts *Facts, file *review.File, rated agent.Assessment) hit {
	subject := secret.Mask(rated.Rule.Text)
	found := hit{file: file, since: rated.Rule.Since, Finding: finding.Finding{
		Span: rated.Rule.Span, Subject: subject, Message: subject + " " + rated.Effect,
		Tier: new(int(rated.Tier)), Example: rated.Example.Example(), Notes: rated.Notes, Deny: rated.Deny,
	}}
	found.Fix = cmp.Or(rated.Advice, `narrow the rule, or move it to "ask"`)
	switch {
	case facts.NoCommands:
		if len(rated.Deny) > 0 {
			found.Fix = "deny " + phrase.Enumerate(rated.Deny) + ", or narrow the rule"
		}
	case file.Session:
		found.Fix = "narrow or remove the rule"
		if len(rated.Deny) > 0 {
			found.Fix += ", or give the step the deny rules"
		}
		found.remedy = say(found.Fix + "; or, to keep it: ").then(facts.acceptTier4(file, entryFor(file, subject)))
	case len(rated.Deny) > 0 && file.ListPolicy() != nil && !file.Main:
		found.Fix = "narrow the rule, or add the deny rules to the settings beside this file"
	case len(rated.Deny) > 0 && prove.CanRepair(file.File):
		found.remedy = facts.fix(file).say(` adds deny rules for every spelling we know; or move the rule to "ask"`)
	default:
		found.remedy = say(found.Fix + "; or, to keep it: ").then(facts.acceptTier4(file, entryFor(file, subject)))
	}
	return found
}

func (f *Facts) acceptTier4(file *review.File, subject string) Remedy {
	return f.approve(file, subject, nil, "--accept", string(agent.Tier4Allowed), "--reason", "WHY")
}

// entryFor returns the subject that takes a rule's accept. A default has no entry of its own.
func entryFor(file *review.File, subject string) string {
	if len(file.RowsNamed(subject)) == 0 {
		return file.Key()
	}
	return subject
}
