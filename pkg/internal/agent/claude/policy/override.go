package policy

import (
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
)

// The client has two exceptions to "deny, then ask, then allow", which no region
// shows. An ask that spells out a command overrides a deny that only matches
// it, and an allow that spells out a whole line overrides an ask for a part.

// spelledOut returns the command that r spells out: all of an exact rule, or what precedes a :*.
func (r *listed) spelledOut() (agent.Call, bool) {
	command, colonStar := strings.CutSuffix(r.Specifier, ":*")
	return bash(command), r.Kind == rule.Command && r.Tool == "Bash" && (r.Exact || colonStar)
}

// lineOperators are what makes a line more than one plain command.
const lineOperators = ";&|<>\n"

// overridesAsk reports whether allow spells out a line that one of the configuration's asks would stop.
func (p *Policy) overridesAsk(allow *listed) bool {
	call, found := allow.spelledOut()
	return found && strings.ContainsAny(call.Input, lineOperators+"$`(") && p.asks()(call)
}

// askWithinDeny returns the command that r spells out, if r is an ask and one of the configuration's denies matches that.
func (p *Policy) askWithinDeny(r *listed) (agent.Call, bool) {
	call, found := r.spelledOut()
	return call, found && r.isAsk() && p.denies().Verdict(call) == agent.Deny
}

// withoutOverrides returns rules without what would turn one of the configuration's denies into a prompt.
func (p *Policy) withoutOverrides(rules ruleList) ruleList {
	var kept ruleList
	for _, r := range rules {
		switch call, overrides := p.askWithinDeny(r); {
		case !overrides:
			kept = append(kept, r)
		case !r.Exact:
			// Unlike "a:*", "a *" spells nothing out.
			kept = append(kept, p.parse(r.List, rule.Spell(r.Tool, call.Input+" *"))...)
		}
	}
	return kept
}
