package pi

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const (
	outside  = "external_directory"
	pathGate = "path"

	fileTools    = "read write edit find grep ls"
	pathSurfaces = fileTools + " " + pathGate + " " + outside
)

func (client) AllowsByDefault() bool { return false }

func (client) DefaultAgent() string { return "" }

// Rules merges the agent's rules into the project's. The top-level * comes first wherever it is written.
func (client) Rules(stack []*lastmatch.Layer, agentName string) []*lastmatch.Entry {
	block := lastmatch.Merged(stack, "")
	if agentName != "" {
		block = block.Merge(lastmatch.Merged(stack, agentName))
	}
	rules := []*lastmatch.Entry{lastmatch.Builtin("*", "*", agent.Ask)}
	var specific []*lastmatch.Entry
	for _, entry := range block.Entries() {
		if entry.Tool != "*" {
			specific = append(specific, entry)
		} else if entry.Pattern == "*" {
			rules = append(rules, entry)
		}
	}
	// The path gate holds back only what one of its own rules matches.
	rules = append(rules, lastmatch.Builtin(pathGate, "*", agent.Allow))
	if slices.ContainsFunc(specific, func(e *lastmatch.Entry) bool { return e.Tool == "mcp" && e.Action == agent.Allow }) {
		for operation := range strings.SplitSeq(mcpOperations, " ") {
			baseline := lastmatch.Builtin("mcp", operation, agent.Allow)
			baseline.Incidental = true // it comes and goes with an allow, which is reported itself
			rules = append(rules, baseline)
		}
	}
	return append(rules, specific...)
}

func (client) Surfaces() []string {
	return []string{"bash", "read", "write", "edit", pathGate, outside, "grep", "find", "ls", "mcp", "skill"}
}

func (client) Surface(name string) lastmatch.Surface {
	switch name {
	case "bash":
		surface := lastmatch.Surface{Kind: lastmatch.Commands, Demanded: "Bash", Never: []wildcard.Pattern{wildcard.Stars(" *"), wildcard.Stars("* ")}}
		for program := range strings.SplitSeq(wrappers, " ") {
			surface.Floored = append(surface.Floored, lastmatch.Alternatives(program+" *")...)
		}
		for program := range strings.SplitSeq(shells, " ") {
			surface.Floored = append(surface.Floored, lastmatch.Alternatives(program+" -c *")...)
		}
		return surface
	case "mcp":
		return lastmatch.Surface{Probed: true}
	case "skill":
		return lastmatch.Surface{Demanded: "Skill"}
	}
	if !wordlist.Has(pathSurfaces, name) {
		return lastmatch.Surface{}
	}
	surface := lastmatch.Surface{Kind: lastmatch.ReadPaths, Within: lastmatch.Patterns("/*"), Spellings: []string{"./", "../"}, Gate: pathGate}
	switch name {
	case "read":
		surface.Demanded = "Read"
	case "grep":
		surface.Demanded = "Grep"
	case "find":
		surface.Demanded = "Glob"
	case "write":
		surface.Kind, surface.Demanded = lastmatch.WritePaths, "Write"
	case "edit":
		surface.Kind, surface.Demanded = lastmatch.WritePaths, "Edit"
	case pathGate:
		surface.Gate, surface.NoTool = "", true
	case outside:
		surface.Kind, surface.Gate, surface.NoTool = lastmatch.OutsidePaths, "", true
	}
	return surface
}

// Compile gives a path rule a second form below the project's root, so that one
// absolute value stands for both the absolute and the relative path that are
// tried, and a third for the same path typed with ./ in front.
func (client) Compile(surface string, entry *lastmatch.Entry) []wildcard.Pattern {
	pattern := expandHome(entry.Pattern)
	patterns := lastmatch.Alternatives(pattern)
	if !wordlist.Has(pathSurfaces, surface) || path.IsAbs(pattern) || strings.HasPrefix(pattern, "./") || strings.HasPrefix(pattern, "../") {
		return patterns
	}
	if surface == outside {
		// Only a path as it is typed can match a relative pattern here.
		return patterns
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

func (client) Dead(entry *lastmatch.Entry) *lastmatch.Dead {
	pattern, guard := entry.Pattern, entry.Action != agent.Allow
	switch tool := entry.Tool; {
	case tool == "bash":
		program, _, _ := strings.Cut(pattern, " ")
		if name, _, assigns := strings.Cut(program, "="); assigns && program != pattern && name != "" && !strings.ContainsAny(name, "*?-/") {
			return &lastmatch.Dead{Reason: "matches no command: pi strips leading assignments before it looks one up", Fix: "leave the assignment out"}
		}
		if !guard && wordlist.Has(wrappers, program) {
			return &lastmatch.Dead{Reason: "allows nothing: pi asks for " + program + " whatever the rules say", Fix: `write "ask", or delete it`}
		}
		return lastmatch.DeadCommand(entry, func(line string) []string {
			var texts []string
			for _, u := range unitsOf(lastmatch.ParseLine(line)) {
				texts = append(texts, u.text)
			}
			return texts
		})
	case !wordlist.Has(pathSurfaces, tool):
		return lastmatch.DeadSpelling(entry, "bash read write edit grep")
	case strings.HasPrefix(pattern, "./") && len(pattern) > 2:
		return &lastmatch.Dead{Reason: "matches only a path that the agent happens to spell with ./", Pattern: pattern[2:]}
	case strings.HasSuffix(pattern, "/") && len(pattern) > 1:
		return &lastmatch.Dead{Reason: "matches nothing inside that folder", Pattern: pattern + "*"}
	}
	return nil
}

func (client) Tool(name string) string {
	if name == "" {
		return "bash"
	}
	if lower := strings.ToLower(name); wordlist.Has("bash read write edit grep skill", lower) {
		return lower
	}
	return name
}

func (client) PathValue(_, name string) string { return agent.Absolute(agent.Root, name) }

func (client) Calls(surface, value string) []agent.Call {
	if !wordlist.Has(pathSurfaces, surface) {
		if surface != "bash" && surface != "mcp" && value == "*" {
			value = ""
		}
		return []agent.Call{{Tool: surface, Input: value}}
	}
	name := agent.Display(value)
	if wordlist.Has(fileTools, surface) {
		return []agent.Call{{Tool: surface, Input: name}}
	}
	return []agent.Call{{Tool: "read", Input: name}, {Tool: "bash", Input: "cat " + name}, {Tool: "write", Input: name}, {Tool: surface, Input: name}}
}
