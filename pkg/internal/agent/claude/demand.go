package claude

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/policy"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

// Unmet returns the required guards that a settings file with only the held ones would not meet.
func Unmet(required, held []agent.Rule) ([]agent.Gap, error) {
	if slices.EqualFunc(required, held, func(a, b agent.Rule) bool { return a.Text == b.Text && a.Verdict == b.Verdict }) {
		return nil, nil
	}
	file := &agent.File{Path: folder + "/" + sharedSettings, Dir: ".", Main: true, Rules: slices.Clone(held)}
	for i := range file.Rules {
		file.Rules[i].Span.File = file.Path
	}
	return policy.New(eval.Config{Rules: file.Rules}, file, tier.Builtin()).Gaps(required)
}

// DeadDemand returns the problem with a required guard that the client would never consult, and so is always met.
func DeadDemand(required agent.Rule) (agent.Problem, bool) {
	parsed := rule.Parse(required.Text, required.Verdict)
	if parsed.Dead == nil || parsed.Kind == rule.WholeTool || parsed.Path.Negated {
		return agent.Problem{}, false
	}
	problem := agent.Problem{
		Kind: agent.DeadRule, Span: required.Span, Subject: required.Text, Quiet: parsed.Dead.Quiet,
		Message: required.Text + " requires nothing, because it " + parsed.Dead.Reason, Fix: parsed.Dead.Advice,
	}
	if len(parsed.Dead.Spellings) > 0 {
		problem.Fix = "write " + strings.Join(parsed.Dead.Spellings, " and ")
	}
	if strings.Count(required.Text, "(") != strings.Count(required.Text, ")") {
		problem.Quiet, problem.Fix = false, `put the whole rule in quotes, as YAML ends a value at " #", and in [...] at a comma`
	}
	return problem, true
}
