package agent

import (
	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Rule is one permission rule.
type Rule struct {
	// Text is the rule as the file spells it, not yet masked, or else OrderedRule.String.
	Text string
	// Tool is the tool whose calls the rule governs, in the agent's own spelling.
	Tool    string
	Verdict Verdict
	Span    finding.Span
	// Ordered is the rule as the manifest stores it. Only a ListPolicy's rules go without.
	Ordered *OrderedRule
	// Since is the manifest version that first reads the rule.
	Since format.Version
}

// Allows reports whether the rule is an allow.
func (r Rule) Allows() bool { return r.Verdict == Allow }

// OrderedRule is a rule that the manifest stores in its place among the others.
type OrderedRule struct {
	// Agent is the subagent that the rule is limited to, or empty.
	Agent   string
	Tool    string
	Pattern string
	Action  Verdict
	// Options holds whatever else decides what the rule does, such as "priority 900", with ", " between them.
	Options string
}

func (r OrderedRule) String() string {
	text := r.Tool
	if r.Pattern != "" {
		text += "(" + r.Pattern + ")"
	}
	if r.Options != "" {
		text += " [" + r.Options + "]"
	}
	if r.Agent != "" {
		return r.Agent + "/" + text
	}
	return text
}

// Masked returns the rule as the manifest stores it.
func (r OrderedRule) Masked() OrderedRule {
	r.Agent, r.Tool, r.Pattern, r.Options = secret.Mask(r.Agent), secret.Mask(r.Tool), secret.Mask(r.Pattern), secret.Mask(r.Options)
	return r
}

// NewRule returns a rule of an agent that is no ListPolicy. Its text is tool(pattern).
func NewRule(stored OrderedRule, at finding.Span) Rule {
	return Rule{Text: stored.String(), Tool: stored.Tool, Verdict: stored.Action, Span: at, Ordered: &stored}
}

// Listed makes rules of texts that are in no file.
func Listed(list Verdict, texts ...string) []Rule {
	return collect.Map(texts, func(text string) Rule { return Rule{Text: text, Verdict: list} })
}
