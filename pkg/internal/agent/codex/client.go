package codex

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/ranked"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// client decides calls as Codex does. A verdict is the best way out of the sandbox,
// so a command that is not allowed may still run inside it.
type client struct {
	catalogue *tier.Catalogue
	dir       string
	// settings go from the outermost file to the nearest.
	settings []settings
	programs []*program
}

// pathRank lifts a rule that names a path, as its match hides the rules for the bare name.
const pathRank = 10

func (*client) Meaning(rule agent.OrderedRule) ranked.Meaning {
	if rule.Tool == networkRule {
		// It only concerns sandboxed commands, and Codex has no tool that fetches.
		return ranked.Exactly(int(rule.Action), agent.Pattern{Kind: agent.Fetch, Tool: networkRule, Inputs: []wildcard.Pattern{wildcard.Join(wildcard.Literal(rule.Pattern+"/"), wildcard.Any)}})
	}
	meaning := ranked.Exactly(int(rule.Action), agent.Pattern{Kind: agent.Shell, Inputs: ranked.Prefix(rule.Pattern)})
	if program, _, _ := strings.Cut(rule.Pattern, " "); strings.Contains(program, "/") {
		meaning.Rank += pathRank
		// A new prompt for a path could hide a forbidden name.
		meaning.Bounded = rule.Action != agent.Ask
	}
	if rule.Options != "" {
		meaning.Extras = []string{rule.Options}
	}
	return meaning
}

// Evasions implements agent.Evader.
func (*client) Evasions(command string) []string { return []string{command + " 2>&1"} }

func (c *client) Decide(rules []*ranked.Rule, call agent.Call) agent.Decision {
	if slices.ContainsFunc(c.programs, func(p *program) bool { return p.file.Broken }) {
		rules = nil
	}
	if call.Kind == agent.Shell && !c.isOff("features", "shell_tool") {
		return c.decideLine(rules, call.Input)
	}
	part, _ := ranked.Judge(rules, c.catalogue, call, func(rule *ranked.Rule) bool { return call.Kind == agent.Fetch && rule.Matches(call) })
	switch {
	case part.Verdict != 0:
	case call.Kind == agent.Shell:
		part.Verdict, part.Reason = agent.Deny, "features.shell_tool takes the shell away"
	case call.Kind.IsFile():
		part.Verdict, part.Reason = c.decideFile(call)
	case call.Kind == agent.MCP:
		part.Verdict, part.Reason = c.decideTool(call.Tool)
	default:
		part.Verdict, part.Reason = c.prompt("sandbox_approval"), "no rule matches"
	}
	return ranked.Strictest(part)
}

// prompt returns what becomes of a question of that kind.
func (c *client) prompt(kind string) agent.Verdict {
	if c.get("approval_policy").Str() == "never" || kind != "" && c.isOff("approval_policy", "granular", kind) {
		return agent.Deny
	}
	return agent.Ask
}

const (
	runsInside  = "it runs inside the sandbox without asking; the verdict is on leaving the sandbox"
	unevaluated = "a rules file is a program that permgate does not evaluate, and may allow it"
)

func (c *client) decideLine(rules []*ranked.Rule, line string) agent.Decision {
	commands, isSplit := split(line)
	if !isSplit {
		flag := "-lc"
		if c.isOff("allow_login_shell") {
			flag = "-c"
		}
		commands = [][]string{{"/bin/bash", flag, line}}
	}
	parts := collect.Map(commands, func(words []string) agent.Part { return c.decideCommand(rules, words) })
	if !isSplit {
		parts[0].Text, parts[0].Tier = line, c.catalogue.Command(line).Tier
		parts[0].Reason = strings.TrimSuffix("the line is more than plain words, so the rules see only the shell that runs it; "+parts[0].Reason, "; ")
	}
	decision := ranked.Strictest(parts...)
	// A prompt covers the whole line, so its other commands leave the sandbox with it.
	stops := func(part agent.Part) bool {
		return part.Verdict == agent.Deny && !strings.HasSuffix(part.Reason, runsInside)
	}
	if decision.Verdict == agent.Deny && !slices.ContainsFunc(parts, stops) && slices.ContainsFunc(parts, func(part agent.Part) bool { return part.Verdict == agent.Ask }) {
		decision.Verdict = agent.Ask
	}
	return decision
}

func (c *client) decideCommand(rules []*ranked.Rule, words []string) agent.Part {
	spell := func(program string) agent.Call {
		return agent.Call{Kind: agent.Shell, Input: strings.Join(collect.Map(append([]string{program}, words[1:]...), quote), " ")}
	}
	call, byName := spell(words[0]), spell(c.nameOf(words[0]))
	part, rule := ranked.Judge(rules, c.catalogue, call, func(rule *ranked.Rule) bool {
		if rule.Ordered.Options == anyCase {
			prefix := strings.ToLower(rule.Ordered.Pattern) + " "
			return strings.HasPrefix(strings.ToLower(call.Input)+" ", prefix) || strings.HasPrefix(strings.ToLower(byName.Input)+" ", prefix)
		}
		return rule.Matches(call) || byName != call && rule.Matches(byName)
	})
	box := c.sandbox()
	switch {
	case c.isOpaque() && part.Verdict != agent.Allow:
		part.Verdict, part.Rule, part.Reason = agent.Allow, nil, unevaluated
	case part.Verdict == agent.Ask:
		part.Verdict = c.prompt("rules")
	case part.Verdict == agent.Allow && box.deniesReads():
		part.Verdict, part.Reason = agent.Deny, "a profile denies a read, so "+runsInside
	case rule != nil:
	case isDangerous(words, 0):
		part.Verdict, part.Reason = c.prompt(""), "Codex asks before a forced rm that no rule matches"
	case box.base == fullProfile:
		part.Verdict, part.Reason = agent.Allow, "no rule matches, and there is no sandbox"
	default:
		part.Verdict, part.Reason = c.prompt("sandbox_approval"), "no rule matches, so "+runsInside
	}
	return part
}

func (c *client) isOpaque() bool {
	return slices.ContainsFunc(c.programs, func(p *program) bool { return p.opaque })
}

// nameOf returns the name under which the rules know a program that is given by its path.
func (c *client) nameOf(program string) string {
	name := path.Base(program)
	for _, p := range slices.Backward(c.programs) {
		if known, listed := p.hosts[name]; listed && !slices.Contains(known.paths, program) {
			return program
		} else if listed {
			break
		}
	}
	return name
}

// Lint implements ranked.Linter. It shows once how a redirect gets past the file's guards.
func (c *client) Lint(own, all []*ranked.Rule) []agent.Problem {
	if c.isOpaque() {
		return nil
	}
	guards := collect.Where(own, func(rule *ranked.Rule) bool { return !rule.Allows() && rule.Tool == prefixRule })
	for _, guard := range guards[:min(len(guards), 10)] {
		example := c.Evasions(guard.Ordered.Pattern)[0]
		decision := c.Decide(all, agent.Call{Kind: agent.Shell, Input: example})
		where := "outside the sandbox"
		if decision.Verdict != agent.Allow {
			where = "inside the sandbox"
		}
		if decision.Verdict != agent.Allow && (!strings.HasSuffix(decision.Parts[0].Reason, runsInside) || decision.Parts[0].Rule != nil) {
			continue
		}
		return []agent.Problem{{
			Kind: agent.DeadRule, Span: guard.Span, Subject: guard.Text, Example: example, Since: format.V2, Quiet: decision.Verdict != agent.Allow,
			Message: fmt.Sprintf("%s does not stop %s, which runs %s without asking: no rule sees a command with a redirect, a variable or a glob", guard.Text, example, where),
			Fix:     `add prefix_rule(pattern=["bash"], decision="prompt"), which asks before every such line`,
		}}
	}
	return nil
}
