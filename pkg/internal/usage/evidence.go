package usage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// evidence is all that one call contributes to an Audit.
type evidence struct {
	// tools are those whose rules could have matched, and rules the watched ones that did. Both are sorted.
	tools, rules []string
	causes       []cause
	// outline tells apart the calls that a sample should each hold. No finding depends on it.
	outline []string
	// destructive holds for a denied call too, which becomes a finding if its rule is removed.
	destructive bool
}

// cause is a destructive command. Spellings that the same deny rules stop share a key.
type cause struct {
	key, subject, reason string
	deny                 []string
}

// facts lists the evidence so that two sets of calls with the same facts give the same findings.
func (e *evidence) facts() []string {
	facts := slices.Concat(e.tools, e.rules)
	for _, c := range e.causes {
		facts = append(facts, c.key+"\x00"+c.subject)
	}
	return facts
}

// examiner finds the evidence in calls.
type examiner struct {
	settings
	// watched gives the tool of each allow rule that a log can show to be unused.
	watched map[string]string
	// outlines asks for evidence.outline, which takes a second reading of each command.
	outlines bool
	cache    memo[*evidence]
	key      []byte
}

func newExaminer(files []*agent.File, catalogue *tier.Catalogue) *examiner {
	x := &examiner{settings: rootSettings(files, catalogue), watched: map[string]string{}}
	for _, r := range x.listed(agent.Allow) {
		// A dead rule has its own finding. Secrets and home folders are kept out of logs, so their rules cannot be seen to match.
		personal := strings.Contains(r.Text, "/home/") || strings.Contains(r.Text, "Users") || strings.Contains(r.Text, "/root/")
		if parsed := rule.Parse(r.Text, agent.Allow); parsed.Dead == nil && !personal && secret.Mask(r.Text) == r.Text {
			x.watched[r.Text] = parsed.Tool
		}
	}
	return x
}

// see returns the call as it is judged, and its evidence, which is nil where it has none.
func (x *examiner) see(call *Call) (agent.Call, *evidence) {
	judged, usable := call.portable()
	if !usable || call.Repeat {
		return judged, nil
	}
	if call.Truncated && isShell(call.Tool) {
		judged.Input = cmp.Or(x.completed(call), judged.Input)
	}
	judged.Input = secret.Mask(judged.Input)
	x.key = append(append(append(x.key[:0], judged.Tool...), 0), judged.Input...)
	seen, found := x.cache.get(x.key)
	if !found {
		seen = x.examine(judged)
		x.cache.put(x.key, seen, 256+len(judged.Input))
	}
	return judged, seen
}

// completed returns the command of an exact allow rule that a cut-off command is the start of, or "".
func (x *examiner) completed(call *Call) string {
	start := strings.TrimRight(call.Input, "\\\uFFFD")
	for _, r := range x.rules {
		if len(r.Text) > len(start) && start != "" && x.watched[r.Text] == call.Tool && strings.Contains(r.Text, start[:min(len(start), 16)]) {
			if parsed := rule.Parse(r.Text, agent.Allow); parsed.Exact && strings.HasPrefix(parsed.Specifier, start) {
				return parsed.Specifier
			}
		}
	}
	return ""
}

func (x *examiner) examine(call agent.Call) *evidence {
	decision := x.decide(call)
	e := &evidence{tools: []string{ruleTool(call.Tool)}, destructive: decision.Tier == tier.Destructive}
	if call.Tool == "Task" {
		e.tools[0] = "Agent"
	} else if rule.PathTool(call.Tool) == "Edit" && call.Tool != "Edit" {
		e.tools = append(e.tools, "Edit")
	}
	matched := map[string]bool{}
	for _, part := range decision.Parts {
		for _, match := range part.Matches {
			if _, watched := x.watched[match.Text]; watched && match.Verdict == agent.Allow {
				matched[match.Text] = true
			}
		}
	}
	e.rules = slices.Sorted(maps.Keys(matched))
	if !isShell(call.Tool) {
		e.outline = []string{fmt.Sprint(call.Tool, decision.Tier)}
		if rule.PathTool(call.Tool) == "" {
			e.outline[0] += call.Input
		}
		return e
	}
	if !e.destructive && !x.outlines {
		return e
	}
	steps := x.steps(call, commandsOf(call), decision)
	for _, s := range steps {
		e.outline = append(e.outline, fmt.Sprint(call.Tool, s.Tier, x.subject(s)))
	}
	if e.destructive && denial(decision.Parts...) == nil {
		e.causes = x.causes(call, steps)
	}
	return e
}

func (x *examiner) causes(call agent.Call, steps []step) []cause {
	var causes []cause
	add := func(subject, line string, rating tier.Rating) {
		c := cause{subject: subject, reason: rating.Reason, deny: x.missing(x.denies(call.Tool, line))}
		c.key = c.reason + "\x00" + cmp.Or(strings.Join(c.deny, "\x00"), subject)
		causes = append(causes, c)
	}
	for _, s := range steps {
		if s.Tier == tier.Destructive {
			add(x.subject(s), s.source, s.Rating)
		}
	}
	if len(causes) == 0 { // only the commands together are destructive
		add(ruleTool(call.Tool), call.Input, x.rate(call.Tool, call.Input))
	}
	return collect.UniqueBy(causes, func(c cause) string { return c.key })
}
