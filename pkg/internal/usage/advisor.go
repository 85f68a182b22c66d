package usage

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// advisor says what would follow from allowing a pattern.
type advisor struct {
	settings
	guards   []agent.Rule
	refused  []*row
	assessed int
}

func (v *advisor) advise(pattern *Pattern, r *row) {
	switch {
	case r.tier == tier.Destructive:
		pattern.Deny = v.missing(r.deny)
		if r.status == Covered {
			pattern.Note = pattern.Rule + " allows it today"
		} else if len(r.deny) == 0 && !r.partial {
			pattern.Note = "no deny rule can single it out; keep it out of the allow list"
		}
	case r.status == Covered:
	case r.needless:
		pattern.Note = "the client runs this without a rule"
	case r.partial:
		pattern.Note = "the logger cut it off, so it is rated one tier up"
	case strings.Contains(r.pattern, secret.Placeholder), strings.ContainsAny(strings.TrimSuffix(r.pattern, " *)"), "$`\\\n"), strings.HasSuffix(r.pattern, "..."):
		pattern.Note = "no rule can be written for it as it stands"
	case isShell(r.tool) && !r.fits:
		pattern.Note = "the rule would not match these calls, whose words come in another order; allow the exact command instead"
	case setsVariables(r.pattern):
		pattern.Note = "it can set PATH or LD_PRELOAD for the commands after it; allow the exact command instead"
	case !r.asks():
		v.assessed++
		if v.assessed <= mostAssessed {
			v.assess(pattern, r)
		}
	}
	if r.asks() {
		pattern.Note = pattern.Rule + " asks for it, whatever is allowed"
	}
}

func setsVariables(pattern string) bool {
	return slices.Contains([]string{"Bash(export *)", "Bash(declare *)", "Bash(typeset *)", "Bash(readonly *)", "Bash(local *)"}, pattern)
}

func (v *advisor) assess(pattern *Pattern, r *row) {
	with := eval.New(eval.Config{Rules: slices.Concat(v.guards, agent.Listed(agent.Allow, r.pattern))}, v.catalogue)
	runs := func(input string) bool { return with.Verdict(agent.Call{Tool: r.tool, Input: input}) == agent.Allow }
	parsed := rule.Parse(r.pattern, agent.Allow)
	if !runs(r.example) && (parsed.Kind != rule.Command || !runs(parsed.Patterns[len(parsed.Patterns)-1].Fill(standIn))) {
		pattern.Note = "the client never honours this rule; allow the exact command instead"
		return
	}
	pattern.Proposed = isMild(r.tier)
	if parsed.Kind == rule.Command {
		v.assessReach(pattern, r, v.catalogueFor(r.tool).Admits(parsed.Patterns, runs))
	}
	if slices.ContainsFunc(v.refused, func(other *row) bool {
		return other.pattern == r.pattern || other.tool == r.tool && runs(other.example)
	}) {
		pattern.Proposed, pattern.Note = false, "it would allow a call that was refused"
	}
}

// assessReach says what a pattern admits beyond the calls seen, and withdraws it where no guard takes that back.
func (v *advisor) assessReach(pattern *Pattern, r *row, reach tier.Reach) {
	tool := ruleTool(r.tool)
	if reach.Example != "" && reach.Tier != tier.Unclassified && reach.Tier.Rank() > r.tier.Rank() {
		pattern.Admits = &Reach{reach.Tier, reach.Reason, reach.Example}
		pattern.Deny, pattern.Ask = v.missing(spell(tool, reach.Deny)), spell(tool, reach.Ask)
		isClosed := len(pattern.Deny)+len(pattern.Ask) > 0
		if writes := reach.Tier == tier.Destructive || reach.Tier == tier.Write && isMild(r.tier); writes && !isClosed {
			pattern.Proposed, pattern.Note = false, "we know no deny rules that close it; allow exact commands instead"
		}
	}
	for _, escape := range reach.Escapes {
		if pattern.Proposed && v.rate(r.tool, escape.Example).Tier == tier.Destructive {
			pattern.Escapes = append(pattern.Escapes, Reach{tier.Destructive, escape.Reason, escape.Example})
		}
	}
}
