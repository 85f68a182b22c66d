package opencode

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const outside = lastmatch.Outside

func rules(agentName string, common, own lastmatch.Block) []*lastmatch.Rule {
	return slices.Concat(builtinRules(agentName), common.Rules(), own.Rules())
}

func builtinRules(agentName string) []*lastmatch.Rule {
	var rules []*lastmatch.Rule
	add := func(action agent.Verdict, pattern, tools string) {
		for tool := range strings.SplitSeq(tools, " ") {
			rule := lastmatch.Builtin(tool, pattern, action)
			// Asking the user a question and changing agent grant nothing, and the scratch folder is the client's own.
			rule.Harmless = wordlist.Has("question plan_enter plan_exit", tool) || tool == outside && action == agent.Allow
			rules = append(rules, rule)
		}
	}
	add(agent.Allow, "*", "*")
	add(agent.Ask, "*", "doom_loop "+outside)
	add(agent.Allow, "/tmp/opencode/*", outside)
	add(agent.Deny, "*", "question plan_enter plan_exit")
	add(agent.Ask, "*.env", "read")
	add(agent.Ask, "*.env.*", "read")
	add(agent.Allow, "*.env.example", "read")
	switch agentName {
	case "build":
		add(agent.Allow, "*", "question plan_enter")
	case "plan":
		add(agent.Allow, "*", "question plan_exit")
		add(agent.Deny, "general", "task")
		add(agent.Deny, "*", "edit")
		add(agent.Allow, ".opencode/plans/*.md", "edit")
	case "general":
		add(agent.Deny, "*", "todowrite")
	case "explore":
		add(agent.Deny, "*", "*")
		add(agent.Allow, "*", "grep glob list bash webfetch websearch read")
		add(agent.Ask, "*", outside)
	case "compaction", "title", "summary":
		add(agent.Deny, "*", "*")
	}
	return rules
}

// editTools are governed by the edit rules.
const editTools = "write patch apply_patch multiedit"

// unchecked lists what never reaches the bash rules: changes of folder, and what the parser takes for syntax.
const unchecked = changesFolder + " export declare typeset readonly local unset"

// The client trims a command, and looks up a file by its clean path from the project.
var (
	noCommand = append([]wildcard.Pattern{wildcard.Stars(" *"), wildcard.Stars("* ")}, lastmatch.Commands(unchecked, "*")...)
	noFile    = lastmatch.Patterns("", "/*", "./*", "*/")
)

var tools = []lastmatch.Tool{
	{Name: "bash", Kind: agent.Shell, DemandName: "Bash", NeverMatches: noCommand},
	{Name: "read", Kind: agent.Read, DemandName: "Read", NeverMatches: noFile},
	{Name: "edit", Kind: agent.Write, DemandName: "Edit", NeverMatches: noFile},
	{
		Name: outside, Kind: agent.Read, GateFor: []string{"read", "edit", "bash"},
		// What is looked up is the folder with a literal /* after it.
		MustMatch: []wildcard.Pattern{wildcard.Stars("/*"), wildcard.Join(wildcard.Any, wildcard.Literal("/*"))},
	},
	{Name: "webfetch", Kind: agent.Fetch, DemandName: "WebFetch"},
	{Name: "websearch", DemandName: "WebSearch"},
	{Name: "task", DemandName: "Agent"},
	{Name: "skill", DemandName: "Skill"},
	{Name: "glob", DemandName: "Glob"},
	{Name: "grep", DemandName: "Grep"},
	{Name: "list", DemandName: "Glob"},
	{Name: "lsp", DemandName: "LSP"},
	{Name: "todowrite", DemandName: "TodoWrite"},
	{Name: "question"},
	{Name: "doom_loop"},
}

func compile(_ string, rule *lastmatch.Rule) []wildcard.Pattern {
	pattern := expandHome(strings.ReplaceAll(rule.Pattern, "{env:HOME}", agent.Home))
	if rule.Action == agent.Allow {
		pattern = asWildcards(pattern) // the reading that allows most
	}
	return lastmatch.Patterns(strings.ReplaceAll(pattern, `\`, "/"))
}

func expandHome(pattern string) string {
	if rest, found := strings.CutPrefix(pattern, "$HOME"); found {
		return agent.Home + rest
	}
	if pattern == "~" || strings.HasPrefix(pattern, "~/") {
		return agent.Home + pattern[1:]
	}
	return pattern
}

func dead(rule *lastmatch.Rule) *lastmatch.Dead {
	pattern := rule.Pattern
	switch tool := rule.Tool; {
	case wordlist.Has(editTools, tool):
		reason := "is never consulted: the edit rules govern " + tool
		return &lastmatch.Dead{Reason: reason, Fix: `move it under "edit"`, DecidesNothing: true}
	case tool == "bash":
		if program, _, _ := strings.Cut(pattern, " "); rule.Action != agent.Allow && wordlist.Has(unchecked, program) {
			reason := "is never consulted: OpenCode does not put " + program + " to the bash rules"
			return &lastmatch.Dead{Reason: reason, Fix: "delete it; external_directory governs other folders"}
		}
		return lastmatch.DeadCommand(rule, commandTexts)
	case tool == "read" || tool == "edit":
		return deadPath(pattern)
	case tool == outside && !strings.ContainsAny(pattern, "*?{"):
		const reason = "matches nothing: OpenCode looks up a folder followed by /*"
		return &lastmatch.Dead{Reason: reason, Fix: "name the folder, and end the pattern in /*"}
	}
	return lastmatch.DeadSpelling(rule, "bash read edit write glob grep webfetch websearch task skill")
}

func deadPath(pattern string) *lastmatch.Dead {
	const relative = "matches nothing: OpenCode looks up paths relative to the project"
	switch {
	case strings.HasPrefix(expandHome(pattern), "/"):
		return &lastmatch.Dead{Reason: relative, Fix: "write a relative pattern, or use external_directory for what lies outside"}
	case strings.HasPrefix(pattern, "./") && len(pattern) > 2:
		return &lastmatch.Dead{Reason: relative + ", without ./", Pattern: pattern[2:]}
	case strings.HasSuffix(pattern, "/"):
		return &lastmatch.Dead{Reason: "matches nothing: no path ends in a slash", Pattern: pattern + "*"}
	}
	return nil
}

func toolName(name string) string {
	switch lower := strings.ToLower(name); {
	case wordlist.Has(editTools, lower):
		return "edit"
	case name == "Agent":
		return "task"
	case wordlist.Has("bash read edit glob grep webfetch websearch task skill", lower):
		return lower
	}
	if tool, isMCP := mcpname.Parse(name); isMCP {
		return strings.TrimSuffix(tool.Server+"_"+tool.Tool, "_")
	}
	return name
}

func pathValue(tool, name string) string {
	name = agent.Absolute(agent.Root, name)
	if tool == outside {
		return path.Join(path.Dir(name), "*")
	}
	up, dir := "", agent.Root
	for !agent.Inside(dir, name) {
		up, dir = up+"../", path.Dir(dir)
	}
	return strings.TrimSuffix(up+strings.TrimPrefix(name[len(dir):], "/"), "/")
}

func pathOf(tool, value string) string {
	switch {
	case tool == outside:
		return agent.Display(strings.TrimSuffix(value, "*") + "x")
	case strings.HasPrefix(value, "../"):
		return agent.Display(agent.Absolute(agent.Root, value))
	}
	return value
}
