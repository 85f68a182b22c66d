package pi

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const (
	outside  = lastmatch.Outside
	pathGate = "path"

	fileTools = "read write edit find grep ls"
	pathTools = fileTools + " " + pathGate + " " + outside
)

// rules merges the agent's rules into the project's. The top-level * comes first wherever it is written.
func rules(_ string, common, own lastmatch.Block) []*lastmatch.Rule {
	general := []*lastmatch.Rule{lastmatch.Builtin("*", "*", agent.Ask)}
	var specific []*lastmatch.Rule
	for _, rule := range common.Merge(own).Rules() {
		if rule.Tool != "*" {
			specific = append(specific, rule)
		} else if rule.Pattern == "*" {
			general = append(general, rule)
		}
	}
	// The path gate holds back only what one of its own rules matches.
	general = append(general, lastmatch.Builtin(pathGate, "*", agent.Allow))
	if slices.ContainsFunc(specific, func(r *lastmatch.Rule) bool { return r.Tool == "mcp" && r.Action == agent.Allow }) {
		for operation := range strings.SplitSeq(mcpOperations, " ") {
			baseline := lastmatch.Builtin("mcp", operation, agent.Allow)
			baseline.Harmless = true // it comes and goes with an allow, which is reported itself
			general = append(general, baseline)
		}
	}
	return append(general, specific...)
}

var tools = []lastmatch.Tool{
	{
		Name: "bash", Kind: agent.Shell, DemandName: "Bash",
		NeverMatches: []wildcard.Pattern{wildcard.Stars(" *"), wildcard.Stars("* ")},
		AlwaysAsks:   append(lastmatch.Commands(wrappers, "*"), lastmatch.Commands(shells, "-c *")...),
	},
	fileTool("read", agent.Read, "Read"),
	fileTool("write", agent.Write, "Write"),
	fileTool("edit", agent.Write, "Edit"),
	gate(pathGate),
	gate(outside),
	fileTool("grep", agent.Read, "Grep"),
	fileTool("find", agent.Read, "Glob"),
	fileTool("ls", agent.Read, ""),
	{Name: "mcp", MCPCalls: mcpCalls},
	{Name: "skill", DemandName: "Skill"},
}

// fileTool describes a tool that looks a path up in its absolute form, and as it is typed.
func fileTool(name string, kind agent.CallKind, demandName string) lastmatch.Tool {
	return lastmatch.Tool{
		Name: name, Kind: kind, DemandName: demandName, Gate: pathGate,
		MustMatch: lastmatch.Patterns("/*"), RelativePrefixes: []string{"./", "../"},
	}
}

func gate(name string) lastmatch.Tool {
	tool := fileTool(name, agent.Read, "")
	tool.Gate, tool.GateFor = "", []string{"read", "bash", "write"}
	return tool
}

// compile gives a path rule a second form below the project's root, so that one
// absolute value stands for both the absolute and the relative path that are
// tried, and a third for the same path typed with ./ in front.
func compile(tool string, rule *lastmatch.Rule) []wildcard.Pattern {
	pattern := expandHome(rule.Pattern)
	isAnchored := path.IsAbs(pattern) || strings.HasPrefix(pattern, "./") || strings.HasPrefix(pattern, "../")
	// Outside the project, only a path as it is typed can match a relative pattern.
	if isAnchored || tool == outside || !wordlist.Has(pathTools, tool) {
		return lastmatch.Patterns(pattern)
	}
	return lastmatch.Patterns(agent.Root+"/"+pattern, pattern, "./"+pattern)
}

func expandHome(text string) string {
	for _, home := range []string{"~", "$HOME"} {
		if rest, found := strings.CutPrefix(text, home); found && (rest == "" || rest[0] == '/') {
			return agent.Home + rest
		}
	}
	return text
}

func dead(rule *lastmatch.Rule) *lastmatch.Dead {
	switch tool, pattern := rule.Tool, rule.Pattern; {
	case tool == "bash":
		return deadCommand(rule)
	case !wordlist.Has(pathTools, tool):
		return lastmatch.DeadSpelling(rule, "bash read write edit grep")
	case strings.HasPrefix(pattern, "./") && len(pattern) > 2:
		return &lastmatch.Dead{Reason: "matches only a path that the agent happens to spell with ./", Pattern: pattern[2:]}
	case strings.HasSuffix(pattern, "/") && len(pattern) > 1:
		return &lastmatch.Dead{Reason: "matches nothing inside that folder", Pattern: pattern + "*"}
	}
	return nil
}

func deadCommand(rule *lastmatch.Rule) *lastmatch.Dead {
	program, _, hasArguments := strings.Cut(rule.Pattern, " ")
	variable, _, assigns := strings.Cut(program, "=")
	switch {
	case assigns && hasArguments && variable != "" && !strings.ContainsAny(variable, "*?-/"):
		const reason = "matches no command: pi strips leading assignments before it looks one up"
		return &lastmatch.Dead{Reason: reason, Fix: "leave the assignment out"}
	case rule.Action == agent.Allow && wordlist.Has(wrappers, program):
		reason := "allows nothing: pi asks for " + program + " whatever the rules say"
		return &lastmatch.Dead{Reason: reason, Fix: `write "ask", or delete it`}
	}
	return lastmatch.DeadCommand(rule, func(line *lastmatch.Line) []string {
		return collect.Map(unitsOf(line), func(u unit) string { return u.text })
	})
}

func toolName(name string) string {
	if lower := strings.ToLower(name); wordlist.Has("bash read write edit grep skill", lower) {
		return lower
	}
	return name
}
