package usage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
)

// judge finds the rows that a call belongs in. It changes nothing, so goroutines may share it.
type judge struct {
	settings
	workspace Workspace
}

// judgement is what one call means for an Analysis.
type judgement struct {
	typed    agent.Call
	asks     bool
	patterns []sighting
	compound *sighting
	// promptKey is empty unless rules for tiers 1 and 2 might end the prompt.
	promptKey string
}

func (j *judge) judgeCall(call *Call) judgement {
	typed, usable := call.portable()
	if !usable {
		return judgement{}
	}
	decision := j.decide(typed)
	result := judgement{typed: typed, asks: decision.Verdict != agent.Allow && denial(decision.Parts...) == nil}
	var pattern string
	switch {
	case isShell(call.Tool):
		j.judgeLine(&result, call, decision)
		return result
	case call.Tool == "WebFetch":
		pattern = "WebFetch(domain:" + rule.HostOf(typed.Input) + ")"
	case call.Tool == "WebSearch", mcpname.Is(call.Tool):
		pattern = call.Tool
	default:
		return result
	}
	rating := j.rate(call.Tool, typed.Input)
	result.patterns = []sighting{{rowKey: keyFor(pattern, rating, decision), tool: call.Tool, example: cmp.Or(typed.Input, call.Tool)}}
	if result.asks && isMild(rating.Tier) {
		result.promptKey = pattern
	}
	return result
}

// judgeLine completes the judgement of a command line.
func (j *judge) judgeLine(result *judgement, call *Call, asTyped agent.Decision) {
	// Scripts are found by Bash's syntax, whatever the tool.
	commands := commandsOf(agent.Call{Input: result.typed.Input})
	line := agent.Call{Tool: call.Tool, Input: j.workspace.rewriteScripts(result.typed.Input, commands, call.Project)}
	rewritten := line != result.typed
	decision := asTyped
	if rewritten {
		decision = j.decide(line)
	}
	if rewritten || call.Tool == "PowerShell" {
		commands = commandsOf(line)
	}
	steps := j.steps(line, commands, decision)
	var needs []string
	removable := result.asks && !call.Truncated
	for i, next := range steps {
		// Each command is judged on its own, as the rule for it would.
		alone := decision
		if next.Text != line.Input {
			alone = j.decide(agent.Call{Tool: call.Tool, Input: next.Text})
		}
		pattern := rule.Spell(ruleTool(call.Tool), j.commandPattern(next))
		key := keyFor(pattern, next.Rating, alone).cut(call.Truncated && i == len(steps)-1)
		result.patterns = append(result.patterns, sighting{key, call.Tool, next.example(), &steps[i]})
		if key.status == New && !key.needless {
			removable = removable && isMild(key.tier)
			needs = append(needs, key.pattern)
		}
	}
	// With no steps the line does not parse, or only redirects.
	if len(steps) > 1 || len(steps) == 0 && decision.Tier != tier.ReadOnly {
		key := keyFor(chain(line.Input, result.patterns), tier.Rating{Tier: decision.Tier}, decision)
		key.rule = ""
		result.compound = &sighting{rowKey: key.cut(call.Truncated), tool: call.Tool, example: line.Input}
	}
	if removable && len(needs) > 0 {
		result.promptKey = promptKey(needs, steps, rewritten, asTyped)
	}
}

// chain names a compound command by the patterns of its steps, or else by its first word.
func chain(line string, steps []sighting) string {
	var name strings.Builder
	for i, seen := range steps {
		if i > 0 {
			name.WriteString(joiner(line, seen.step))
		}
		_, specifier, _ := strings.Cut(seen.pattern, "(")
		name.WriteString(strings.TrimSuffix(strings.TrimSuffix(specifier, ")"), " *"))
	}
	return cmp.Or(name.String(), strings.Fields(line + " ?")[0])
}

// joiner returns the operator that leads to a step of line.
func joiner(line string, next *step) string {
	switch before := strings.TrimRight(line[:min(next.Offset, len(line))], " \t\n"); {
	case next.Piped != nil:
		return " | "
	case strings.HasSuffix(before, "||"):
		return " || "
	case strings.HasSuffix(before, ";"):
		return "; "
	}
	return " && "
}

func isMild(t tier.Tier) bool { return t == tier.ReadOnly || t == tier.Workspace }

// promptKey is shared by lines that need the same rules, and that those rules treat alike.
func promptKey(needs []string, steps []step, rewritten bool, decision agent.Decision) string {
	if rewritten {
		needs = append(needs, "path")
	}
	for _, part := range decision.Parts {
		if part.Verdict != agent.Allow {
			needs = append(needs, part.Reason)
		}
	}
	for _, next := range steps {
		for _, assignment := range next.Assignments {
			needs = append(needs, assignment.Name+"=")
		}
		// A rule matches the words in the order of its pattern, so an option before a subcommand matters.
		if len(next.Words) > 2 && strings.HasPrefix(next.Words[1].Text, "-") && !strings.HasPrefix(next.Words[2].Text, "-") {
			needs = append(needs, next.Name()+" -")
		}
		if next.source != next.Text && next.Tier != tier.ReadOnly {
			needs = append(needs, "redirect")
		}
	}
	slices.Sort(needs)
	return strings.Join(slices.Compact(needs), "\x00")
}
