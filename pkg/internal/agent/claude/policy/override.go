package policy

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
)

// The client has two exceptions to "deny, then ask, then allow", which no set
// shows. An ask that spells out a command overrides a deny that only matches
// it, and an allow that spells out a whole line overrides an ask for a part.

// spelled returns the command that e spells out: all of an exact rule, or what precedes a :*.
func spelled(e *entry) (agent.Call, bool) {
	command, colonStar := strings.CutSuffix(e.Specifier, ":*")
	return bash(command), e.Kind == rule.Command && e.Tool == "Bash" && (e.Exact || colonStar)
}

// lineOperators are what makes a line more than one plain command.
const lineOperators = ";&|<>\n"

// overridesAsk reports whether the allow rule e spells out a line that one of the configuration's asks would stop.
func (p *policy) overridesAsk(e *entry) bool {
	call, found := spelled(e)
	return found && strings.ContainsAny(call.Input, lineOperators+"$`(") && p.asks()(call)
}

// withinDeny returns a deny rule of this configuration that matches the command that the ask e spells out, or nil.
func (p *policy) withinDeny(e *entry) *agent.Rule {
	call, found := spelled(e)
	if !found || e.List != agent.Ask || p.denies().Verdict(call) != agent.Deny {
		return nil
	}
	parts := p.denies().Decide(call).Parts
	if at := slices.IndexFunc(parts, func(part agent.Part) bool { return part.Rule != nil }); at >= 0 {
		return parts[at].Rule
	}
	return nil
}

// overridden returns the gaps that an ask among live opens in a required deny whose text is met.
func (a *analysis) overridden(required, live entries, masked func() *guardSet) []agent.Gap {
	var gaps []agent.Gap
	var was, now *eval.Evaluator
	for i, e := range live {
		if a.withinDeny(e) == nil {
			continue
		}
		if was == nil {
			was, now = a.evaluator(numbered(required)...), a.evaluator(masked().entries.sources()...)
		}
		call, _ := spelled(masked().entries[i])
		if !a.spend(callCost) || now.Verdict(call) == agent.Deny {
			continue
		}
		for _, part := range was.Decide(call).Parts {
			if part.Verdict == agent.Deny && part.Rule != nil && required[part.Rule.Span.Line].Dead == nil {
				gaps = append(gaps, agent.Gap{Required: part.Rule.Span.Line, Example: call, Now: a.client.Verdict(call), Exception: &e.source})
			}
		}
	}
	return gaps
}

// numbered returns the rules of es with their positions for line numbers.
func numbered(es entries) []agent.Rule {
	rules := es.sources()
	for i := range rules {
		rules[i].Span.Line = i
	}
	return rules
}

// overrides returns the command that the ask e spells out, if both sides have
// a deny for it and only this side asks.
func (c *comparison) overrides(e *entry) (agent.Call, bool) {
	call, _ := spelled(e)
	return call, c.withinDeny(e) != nil && c.client.Verdict(call) == agent.Ask &&
		c.other.denies().Verdict(call) == agent.Deny && c.otherClient.Verdict(call) == agent.Deny
}

// harmless returns rules without what would turn one of the configuration's denies into a prompt.
func (p *policy) harmless(rules []agent.Rule) []agent.Rule {
	var kept []agent.Rule
	for _, e := range p.newEntries(rules) {
		switch call, _ := spelled(e); {
		case p.withinDeny(e) == nil:
		case e.Exact:
			continue
		default:
			e.source.Text = rule.Spell(e.Tool, call.Input+" *")
		}
		kept = append(kept, e.source)
	}
	return kept
}
