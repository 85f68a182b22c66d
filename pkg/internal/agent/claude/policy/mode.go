package policy

import (
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

// modeBreaches finds what a subagent's own mode approves without any rule.
func (s *search) modeBreaches(target *listed) []agent.Breach {
	added := s.config.AdditionalDirectories
	var breaches []agent.Breach
	for _, mode := range s.Modes {
		approves := s.isUnguarded
		if name := mode.Value.Str(); name != "bypassPermissions" {
			with := eval.New(eval.Config{Mode: name, AdditionalDirectories: added}, s.catalogue)
			without := eval.New(eval.Config{AdditionalDirectories: added}, s.catalogue)
			approves = func(call agent.Call) bool { return with.Allows(call) && !without.Allows(call) && s.isUnguarded(call) }
		}
		unguarded := s.madeUp(target.regions, s.guards())
		if call, found := s.firstCall(approves, s.realistic(target), unguarded, s.inDirectories(target, added)); found {
			text := mode.Key.Text + "=" + mode.Value.Text
			setting := agent.Rule{Text: text, Tool: call.Tool, Verdict: agent.Allow, Span: mode.Value.Span, Since: format.V2}
			breaches = append(breaches, agent.Breach{Rule: setting, Example: call})
		}
	}
	return breaches
}
