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

const outside = "external_directory"

func (client) AllowsByDefault() bool { return true }

// Rules returns the defaults, a built-in agent's own rules, the common rules and the agent's, in that order.
func (client) Rules(stack []*lastmatch.Layer, agentName string) []*lastmatch.Entry {
	rules := slices.Concat(builtinRules(agentName), lastmatch.Merged(stack, "").Entries())
	if agentName == "" {
		return rules
	}
	return append(rules, lastmatch.Merged(stack, agentName).Entries()...)
}

// DefaultAgent names the agent of a session for which no file chooses one.
func (client) DefaultAgent() string { return "build" }

func builtinRules(agentName string) []*lastmatch.Entry {
	var rules []*lastmatch.Entry
	add := func(action agent.Verdict, pattern, tools string) {
		for tool := range strings.SplitSeq(tools, " ") {
			rule := lastmatch.Builtin(tool, pattern, action)
			// Asking the user a question and changing agent grant nothing, and the scratch folder is the client's own.
			rule.Incidental = wordlist.Has("question plan_enter plan_exit", tool) || tool == outside && action == agent.Allow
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

func (client) Surfaces() []string {
	return []string{"bash", "read", "edit", outside, "webfetch", "websearch", "task", "skill", "glob", "grep", "list", "lsp", "todowrite", "question", "doom_loop"}
}

// editTools are governed by the edit rules.
const editTools = "write patch apply_patch multiedit"

// unchecked lists what never reaches the bash rules: changes of folder, and what the parser takes for syntax.
const unchecked = changesFolder + " export declare typeset readonly local unset"

func (client) Surface(name string) lastmatch.Surface {
	relative := func() []wildcard.Pattern { return lastmatch.Patterns("", "/*", "./*", "*/") }
	switch name {
	case "bash":
		never := []wildcard.Pattern{wildcard.Stars(" *"), wildcard.Stars("* ")}
		for program := range strings.SplitSeq(unchecked, " ") {
			never = append(never, lastmatch.Alternatives(program+" *")...)
		}
		return lastmatch.Surface{Kind: lastmatch.Commands, Demanded: "Bash", Never: never}
	case "read":
		return lastmatch.Surface{Kind: lastmatch.ReadPaths, Demanded: "Read", Never: relative()}
	case "edit":
		return lastmatch.Surface{Kind: lastmatch.WritePaths, Demanded: "Edit", Never: relative()}
	case outside:
		// What is looked up is the folder with a literal /* after it.
		return lastmatch.Surface{Kind: lastmatch.OutsidePaths, NoTool: true, Within: []wildcard.Pattern{wildcard.Stars("/*"), wildcard.Join(wildcard.Any, wildcard.Literal("/*"))}}
	case "webfetch":
		return lastmatch.Surface{Kind: lastmatch.Addresses, Demanded: "WebFetch"}
	case "task":
		return lastmatch.Surface{Demanded: "Agent"}
	case "list":
		return lastmatch.Surface{Demanded: "Glob"}
	case "write", "patch", "apply_patch", "multiedit":
		return lastmatch.Surface{Kind: lastmatch.Unused}
	}
	for tool := range strings.SplitSeq("WebSearch Skill Glob Grep LSP TodoWrite", " ") {
		if name == strings.ToLower(tool) {
			return lastmatch.Surface{Demanded: tool}
		}
	}
	return lastmatch.Surface{}
}

func (client) Compile(_ string, entry *lastmatch.Entry) []wildcard.Pattern {
	pattern := expandHome(strings.ReplaceAll(entry.Pattern, "{env:HOME}", agent.Home))
	if entry.Action == agent.Allow {
		pattern = asWildcards(pattern) // the reading that allows most
	}
	return lastmatch.Alternatives(strings.ReplaceAll(pattern, `\`, "/"))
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

func (client) Dead(entry *lastmatch.Entry) *lastmatch.Dead {
	pattern := entry.Pattern
	switch tool := entry.Tool; {
	case wordlist.Has(editTools, tool):
		return &lastmatch.Dead{Reason: "is never consulted: the edit rules govern " + tool, Fix: `move it under "edit"`, Moot: true}
	case tool == "bash":
		if program, _, _ := strings.Cut(pattern, " "); entry.Action != agent.Allow && wordlist.Has(unchecked, program) {
			return &lastmatch.Dead{Reason: "is never consulted: OpenCode does not put " + program + " to the bash rules", Fix: "delete it; external_directory governs other folders"}
		}
		return lastmatch.DeadCommand(entry, func(line string) []string { return commandTexts(lastmatch.ParseLine(line)) })
	case tool == "read" || tool == "edit":
		return deadPath(pattern)
	case tool == outside && !strings.ContainsAny(pattern, "*?{"):
		return &lastmatch.Dead{Reason: "matches nothing: OpenCode looks up a folder followed by /*", Fix: "name the folder, and end the pattern in /*"}
	}
	return lastmatch.DeadSpelling(entry, "bash read edit write glob grep webfetch websearch task skill")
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

func (client) Tool(name string) string {
	switch lower := strings.ToLower(name); {
	case name == "":
		return "bash"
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

func (client) PathValue(surface, name string) string {
	name = agent.Absolute(agent.Root, name)
	if surface == outside {
		return path.Join(path.Dir(name), "*")
	}
	up, dir := "", agent.Root
	for !agent.Inside(dir, name) {
		up, dir = up+"../", path.Dir(dir)
	}
	return strings.TrimSuffix(up+strings.TrimPrefix(name[len(dir):], "/"), "/")
}

func (c client) Calls(surface, value string) []agent.Call {
	switch kind := c.Surface(surface).Kind; {
	case kind == lastmatch.OutsidePaths:
		name := agent.Display(strings.TrimSuffix(value, "*") + "x")
		return []agent.Call{{Tool: "read", Input: name}, {Tool: "edit", Input: name}, {Tool: "bash", Input: "cat " + name}, {Tool: outside, Input: name}}
	case (kind == lastmatch.ReadPaths || kind == lastmatch.WritePaths) && strings.HasPrefix(value, "../"):
		return []agent.Call{{Tool: surface, Input: agent.Display(agent.Absolute(agent.Root, value))}}
	case kind == lastmatch.Names && value == "*":
		value = ""
	}
	return []agent.Call{{Tool: surface, Input: value}}
}

func (client) MCPTool(server, tool string) (surface, value string) { return server + "_" + tool, "*" }

func (client) Probes([]*lastmatch.Entry) []agent.Call { return nil }
