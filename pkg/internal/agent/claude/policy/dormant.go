package policy

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

// dormant rates a rule by its text where only the client's own caution holds it back, as with
// `Bash(eval *)`: another version may honour it. Otherwise it returns live, the rating by what runs.
func (a *assessor) dormant(e *entry, live agent.Assessment) agent.Assessment {
	var written tier.Rating
	switch {
	case len(e.regions) == 0 || isClutter(&e.Rule) || e.isNegation():
	case e.Kind == rule.Command && live.Tier == tier.Unclassified:
		written = a.catalogueFor(e.Tool).Admits(commandPatterns(e), func(command string) bool {
			return a.spend(callCost) && a.isUnguarded(rule.Call(e.Tool, command))
		}).Rating
	case e.Kind == rule.File && e.Tool == "Edit" && live.Tier <= tier.ReadOnly && a.overriders(e, a.guards) == nil:
		written = a.catalogue.Path(true, strings.TrimPrefix(e.Specifier, "/"))
	}
	if written.Tier != tier.Destructive {
		return live
	}
	return agent.Assessment{
		Tier:   tier.Destructive,
		Effect: "names a call that " + written.Reason + ", although today's client still asks",
		Advice: "remove it, since another version of the client may honour it",
	}
}

// isUnguarded reports whether no deny or ask rule matches any part of a call.
func (a *analysis) isUnguarded(call agent.Call) bool {
	return !slices.ContainsFunc(a.client.Decide(call).Parts, func(part agent.Part) bool {
		return slices.ContainsFunc(part.Matches, func(match agent.Rule) bool { return match.Verdict != agent.Allow })
	})
}
