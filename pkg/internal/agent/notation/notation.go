// Package notation reads the rules that belong to no one agent: the demands of a
// manifest or policy, the rules given to graph, and a skill's allowed-tools.
// They are spelled as Claude Code's are, so its parser reads them.
package notation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/policy"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

// Demand parses a rule that names calls to hold back.
func Demand(text string, at finding.Span) agent.Demand {
	return agent.Demand{Text: text, Span: at, Patterns: rule.Parse(text, agent.Deny).Calls()}
}

// Never is Demand for an entry under never. It refuses one that cannot mean
// what it appears to, which would be a check that cannot fail.
func Never(text string, at finding.Span) (agent.Demand, error) {
	if dead := rule.Parse(text, agent.Deny).Dead; dead != nil {
		return agent.Demand{}, fmt.Errorf("%s under never %s; %s", text, dead.Reason, dead.Fix())
	}
	return Demand(text, at), nil
}

// Rule returns an entry of an allow, ask or deny list.
func Rule(text string, list agent.Verdict, at finding.Span) agent.Rule {
	return agent.Rule{Text: text, Tool: rule.Parse(text, list).Tool, Verdict: list, Span: at}
}

// Policy returns the policy of a file whose configuration holds just these rules, its own among them.
func Policy(file *agent.File, rules []agent.Rule, catalogue *tier.Catalogue) agent.Policy {
	return policy.New(eval.Config{Rules: rules}, file, catalogue)
}

// Unmet returns the required guards that a settings file with only the held ones would not meet.
func Unmet(required, held []agent.Rule) ([]agent.Gap, error) {
	if slices.EqualFunc(required, held, func(a, b agent.Rule) bool { return a.Text == b.Text && a.Verdict == b.Verdict }) {
		return nil, nil
	}
	file := &agent.File{Path: claude.Descriptor.MainFile, Dir: ".", Main: true, Rules: slices.Clone(held)}
	for i := range file.Rules {
		file.Rules[i].Span.File = file.Path
	}
	return policy.New(eval.Config{Rules: file.Rules}, file, tier.Builtin()).Gaps(required)
}

// DeadDemand returns the problem with a required guard that the client would never consult, or would read in another sense.
func DeadDemand(required agent.Rule) (agent.Problem, bool) {
	parsed := rule.Parse(required.Text, required.Verdict)
	if parsed.Dead == nil || parsed.Kind == rule.WholeTool || parsed.Path.Negated {
		return agent.Problem{}, false
	}
	problem := agent.Problem{
		Kind: agent.DeadRule, Span: required.Span, Subject: required.Text, Quiet: parsed.Dead.Quiet,
		Message: required.Text + " requires nothing, because it " + parsed.Dead.Reason, Fix: parsed.Dead.Fix(),
	}
	if parsed.GuardsLiterally() {
		problem.Message = required.Text + " does not require what it appears to, because it " + parsed.Dead.Reason
	}
	if strings.Count(required.Text, "(") != strings.Count(required.Text, ")") {
		problem.Quiet, problem.Fix = false, `put the whole rule in quotes, as YAML ends a value at " #", and in [...] at a comma`
	}
	return problem, true
}
