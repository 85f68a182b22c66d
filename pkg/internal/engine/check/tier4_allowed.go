package check

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

func destructiveGrants(facts *Facts) []hit {
	hits := eachRow(facts, func(file *review.File, row *review.Row) (hit, bool) {
		if row.Item == nil || !row.Grants || row.Item.Tier != tier.Destructive || hasRiskFinding(row.Item) {
			return hit{}, false
		}
		found := aboutRow(file, row)
		found.Message = row.Subject + " " + Effect(row)
		if row.Item.Harm != "" {
			found.Message += "; the command " + row.Item.Harm
			found.cause = because("runs", row.Item.Harm)
		}
		if !facts.NoCommands {
			found.remedy = say("remove it").offer("; or, to keep it: ", facts.acceptTier4(file, row.Subject))
		}
		return found, true
	})
	for _, file := range facts.Ledger.Files {
		// A rule that today's client never honours has a tier, but no call to prove it with.
		proven := collect.Where(file.Assessments, func(rated agent.Assessment) bool {
			return rated.Tier == tier.Destructive && rated.Example != (agent.Call{}) && !file.Absent
		})
		for i, broadest := range broadestOf(file, proven) {
			found := destructiveRule(facts, file, proven[i])
			found.cause = because(string(agent.Tier4Allowed), proven[broadest].Effect, strconv.FormatBool(file.Session))
			if name, isMCP := mcpname.ParseRule(proven[broadest].Rule.Text); isMCP && name.Tool == mcpname.Every {
				found.cause = agent.WholeServerRule
			}
			if broadest != i {
				found.rank = follows
			}
			hits = append(hits, found)
		}
	}
	return hits
}

// broadestOf returns, for each rule, the index of the broadest one that lets its example run too.
func broadestOf(file *review.File, rules []agent.Assessment) []int {
	const mostCompared = 64
	broadest := make([]int, len(rules))
	for i := range broadest {
		broadest[i] = i
	}
	// The shorter of two rules for one call is nearly always the broader.
	shortest := slices.SortedStableFunc(slices.Values(broadest), func(a, b int) int { return len(rules[a].Rule.Text) - len(rules[b].Rule.Text) })
	for place, broad := range shortest[:min(len(shortest), mostCompared)] {
		if broadest[broad] != broad || len(file.RowsNamed(secret.Mask(rules[broad].Rule.Text))) == 0 { // a default is no rule
			continue
		}
		patterns := file.Policy.Patterns(rules[broad].Rule)
		for _, narrow := range shortest[place+1:] {
			if broadest[narrow] == narrow && slices.ContainsFunc(patterns, func(p agent.Pattern) bool { return p.Matches(rules[narrow].Example) }) {
				broadest[narrow] = broad
			}
		}
	}
	return broadest
}

// hasRiskFinding reports whether an mcp check already says what makes a server dangerous.
func hasRiskFinding(item *agent.Item) bool {
	return slices.ContainsFunc(item.Reach, func(c agent.Capability) bool { return c.Risk != "" && c.Risk != agent.MCPNoAuth })
}

func destructiveRule(facts *Facts, file *review.File, rated agent.Assessment) hit {
	subject := secret.Mask(rated.Rule.Text)
	found := hit{file: file, since: rated.Rule.Since, Finding: finding.Finding{
		Span: rated.Rule.Span, Subject: subject, Message: subject + " " + rated.Effect,
		Tier: new(int(rated.Tier)), Example: rated.Example.Example(), Notes: rated.Notes, Deny: rated.Deny, Ask: rated.Ask,
	}}
	found.Fix = cmp.Or(rated.Advice, `narrow the rule, or move it to "ask"`)
	if narrower := facts.Narrower(file, rated); narrower != "" {
		found.Notes = append(slices.Clip(found.Notes), narrower)
	}
	canFix := prove.CanRepair(file.File) && (file.Main || file.ListPolicy() == nil)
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
		found.remedy = say(found.Fix).offer("; or, to keep it: ", facts.acceptTier4(file, entryFor(file, subject)))
	case len(rated.Deny) > 0 && file.ListPolicy() != nil && !file.Main:
		found.Fix = "narrow the rule, or add the deny rules to the settings beside this file"
	case canFix && rated.Closable():
		found.remedy = facts.fix(file).say(" adds guards for every spelling we know").offer("; or, to be asked each time: ", facts.fix(file, "--ask"))
	case canFix && len(file.RowsNamed(subject)) > 0:
		found.remedy = say("narrow or remove it").offer("; or, to be asked each time: ", facts.fix(file, "--ask")).
			offer("; or, to keep it: ", facts.acceptTier4(file, subject))
	case file.ListPolicy() != nil && !file.Main:
		found.remedy = say("narrow or remove it").offer("; or, to keep it: ", facts.acceptTier4(file, entryFor(file, subject)))
	default:
		found.remedy = say(found.Fix).offer("; or, to keep it: ", facts.acceptTier4(file, entryFor(file, subject)))
	}
	return found
}

// Narrower returns a sentence with rules to put in the place of one that no guard can close, or "".
func (f *Facts) Narrower(file *review.File, rated agent.Assessment) string {
	if rated.Closable() || rated.Example.Kind != agent.Shell || len(file.RowsNamed(secret.Mask(rated.Rule.Text))) == 0 {
		return ""
	}
	var inputs []wildcard.Pattern
	for _, pattern := range file.Policy.Patterns(rated.Rule) {
		if pattern.Kind == agent.Shell {
			inputs = append(inputs, pattern.Inputs...)
		}
	}
	lead, rules := "The log sample shows that it is used for ", f.Catalogue.NarrowTo(inputs, f.Logged[rated.Rule.Text])
	if len(rules) == 0 {
		lead, rules = "Narrower rules include ", f.Catalogue.Narrower(inputs)
	}
	if len(rules) == 0 {
		return ""
	}
	if file.ListPolicy() != nil {
		rules = collect.Map(rules, func(command string) string { return rated.Rule.Tool + "(" + command + ")" })
	}
	return lead + phrase.EnumerateUpTo(rules, 12)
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
