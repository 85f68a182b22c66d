package report

import (
	"fmt"
	"io"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

func tierWords(t tier.Tier) string {
	if t == tier.Unclassified {
		return "unclassified"
	}
	return fmt.Sprintf("tier %d", t)
}

// DecisionText writes a verdict and its grounds for a terminal.
func DecisionText(w io.Writer, decision agent.Decision, options Options) {
	coloured := func(v agent.Verdict) string {
		return options.paint([...]string{agent.Allow: green, agent.Ask: yellow, agent.Deny: red}[v], v.String())
	}
	cite := func(rule agent.Rule) string {
		return fmt.Sprintf("%s %s at %s:%d", rule.Verdict, escape.Terminal(rule.Text), escape.Terminal(rule.Span.File), rule.Span.Line)
	}
	fmt.Fprintf(w, "%s (%s)\n", coloured(decision.Verdict), tierWords(decision.Tier))
	for _, part := range decision.Parts {
		fmt.Fprintf(w, "\n  %s (%s): %s\n", coloured(part.Verdict), tierWords(part.Tier), escape.Terminal(part.Text))
		if part.Rule != nil {
			fmt.Fprintln(w, "    decided by", cite(*part.Rule))
		}
		if part.Reason != "" {
			fmt.Fprintln(w, "    why:", escape.Terminal(part.Reason))
		}
		for _, match := range part.Matches {
			if part.Rule == nil || match.Span != part.Rule.Span {
				fmt.Fprintln(w, "    overridden:", cite(match))
			}
		}
	}
}

type ruleJSON struct {
	Rule    string        `json:"rule"`
	Verdict agent.Verdict `json:"verdict"`
	File    string        `json:"file"`
	Line    int           `json:"line"`
}

type partJSON struct {
	Text string `json:"text"`
	// The rule's fields are empty where none decided.
	ruleJSON
	Tier    tier.Tier  `json:"tier"`
	Reason  string     `json:"reason,omitempty"`
	Matches []ruleJSON `json:"matches"`
}

// Decision is a verdict and its grounds as JSON.
type Decision struct {
	Version int           `json:"version"`
	Verdict agent.Verdict `json:"verdict"`
	Tier    tier.Tier     `json:"tier"`
	Parts   []partJSON    `json:"parts"`
	// Remarks say what may make the verdict another than the user expects.
	Remarks []string `json:"remarks,omitempty"`
}

// DecisionOf returns an explanation for programs.
func DecisionOf(decision engine.Explanation) Decision {
	cite := func(rule agent.Rule) ruleJSON {
		return ruleJSON{Rule: rule.Text, Verdict: rule.Verdict, File: rule.Span.File, Line: rule.Span.Line}
	}
	parts := make([]partJSON, len(decision.Parts))
	for i, part := range decision.Parts {
		parts[i] = partJSON{Text: part.Text, Tier: part.Tier, Reason: part.Reason}
		if part.Rule != nil {
			parts[i].ruleJSON = cite(*part.Rule)
		}
		parts[i].Verdict = part.Verdict
		parts[i].Matches = append([]ruleJSON{}, collect.Map(part.Matches, cite)...)
	}
	return Decision{JSONVersion, decision.Verdict, decision.Tier, parts, decision.Defects}
}
