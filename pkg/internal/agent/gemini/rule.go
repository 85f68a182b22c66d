package gemini

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/ranked"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const (
	shellTool = "run_shell_command"

	commandRegex = "commandRegex"
	argsPattern  = "argsPattern"
	redirection  = "allowRedirection"
	substitution = "allowCommandSubstitution"

	autoEdit = "autoEdit"
	plan     = "plan"
	yolo     = "yolo"
)

var toolKinds = map[string]agent.CallKind{
	shellTool: agent.Shell, "read_file": agent.Read, "read_many_files": agent.Read, "write_file": agent.Write, "replace": agent.Write, "web_fetch": agent.Fetch,
}

// usualTools stand for the calls of each kind that come under another client's name.
var usualTools = map[agent.CallKind]string{agent.Shell: shellTool, agent.Read: "read_file", agent.Write: "write_file", agent.Fetch: "web_fetch"}

// rule is a stored rule, ready to match.
type rule struct {
	agent.OrderedRule
	// options gives each option's value, or "" for one that is only there.
	options  map[string]string
	priority int
	// expression is held against the call's arguments as JSON. It is nil for a prefix, and for a whole tool.
	expression *regexp.Regexp
}

func parse(stored agent.OrderedRule) *rule {
	r := &rule{OrderedRule: stored, options: map[string]string{}}
	for _, option := range ranked.Options(stored) {
		key, value, _ := strings.Cut(option, " ")
		r.options[key] = value
	}
	own, _ := strconv.Atoi(r.options["priority"]) // a list's rule has none
	switch {
	case r.has("admin"):
		r.priority = adminPolicies + own
	case r.has("priority"):
		r.priority = userPolicies + own
	case r.has(coreList.key):
		r.priority = coreList.priority
	default:
		r.priority = [...]list{agent.Allow: allowedList, agent.Ask: confirmList, agent.Deny: excludeList}[stored.Action].priority
	}
	source := stored.Pattern
	if r.has(commandRegex) {
		source = `\x00"command":"(?:` + source + `)`
	}
	if r.has(commandRegex) || r.has(argsPattern) {
		var err error
		if r.expression, err = regexp.Compile(source); err != nil { // only a masked or hand-written entry can fail
			r.expression = regexp.MustCompile(`\A\z`)
		}
	}
	return r
}

func (r *rule) has(option string) bool {
	_, has := r.options[option]
	return has
}

// use is a call as Gemini CLI's rules see it.
type use struct {
	// tool is the name that the model calls, and server that of an MCP tool.
	tool, server string
	agent.Call
}

func useOf(call agent.Call) use {
	if name, isMCP := mcpname.Parse(call.Tool); isMCP {
		return use{"mcp_" + name.Server + "_" + name.Tool, name.Server, call}
	}
	if _, isOwn := toolKinds[call.Tool]; !isOwn && call.Kind != agent.Other {
		return use{tool: usualTools[call.Kind], Call: call}
	}
	return use{tool: call.Tool, Call: call}
}

// arguments spells the call as expressions see it: JSON, with a NUL around each pair.
func (u use) arguments() string {
	quoted := strings.NewReplacer(`\u0009`, `\t`, `\u000a`, `\n`, `\u000d`, `\r`).Replace(document.Quote(u.Input))
	pairs := map[agent.CallKind]string{agent.Shell: `"command":`, agent.Read: `"file_path":`, agent.Write: `"content":"x"` + "\x00,\x00" + `"file_path":`, agent.Fetch: `"prompt":`}
	return "{\x00" + pairs[u.Kind] + quoted + "\x00}"
}

func (r *rule) namesTool(u use) bool {
	if server, isLimited := r.options["mcpName"]; isLimited {
		return u.server != "" && (server == "*" || server == u.server) && (r.Tool == "*" || r.Tool == u.tool || "mcp_"+u.server+"_"+r.Tool == u.tool)
	}
	return r.Tool == "*" || r.Tool == u.tool || u.server != "" && (r.Tool == "mcp_*" || r.Tool == "mcp_"+u.server+"_*")
}

func (r *rule) matches(u use) bool {
	switch {
	case !r.namesTool(u):
		return false
	case r.expression != nil:
		return r.expression.MatchString(u.arguments())
	case r.Pattern == "":
		return true
	}
	// A tab or a line end is no boundary, since JSON spells it with a backslash.
	rest, starts := strings.CutPrefix(u.Input, r.Pattern)
	return starts && u.Kind == agent.Shell && (rest == "" || rest[0] == ' ' || rest[0] == '"')
}

func (r *rule) isConditional() bool {
	return slices.ContainsFunc([]string{"modes", "interactive", "subagent", "toolAnnotations"}, r.has)
}

// applies reports whether the rule is in force in a session of that kind.
func (r *rule) applies(c *client) bool {
	modes, isLimited := r.options["modes"]
	switch {
	case c.isWidest && r.isConditional():
		return r.Action == agent.Allow
	case isLimited && !wordlist.Has(modes, c.mode), r.has(coreList.key) && (c.mode == plan || !c.hasCore), r.has("subagent"):
		return false
	case r.has("toolAnnotations"): // they are the server's to give
		return r.Action == agent.Allow
	}
	return r.options["interactive"] != strconv.FormatBool(c.isHeadless)
}

func (c *client) Meaning(stored agent.OrderedRule) ranked.Meaning {
	r := c.parsed(stored)
	meaning := ranked.Meaning{Rank: r.priority, Bounded: r.expression == nil, Full: r.expression == nil && !r.isConditional()}
	meaning.Extras = collect.Where([]string{redirection, substitution}, r.has)
	for _, tool := range slices.Sorted(maps.Keys(toolKinds)) {
		if !r.namesTool(use{tool: tool}) {
			continue
		}
		pattern := agent.Pattern{Kind: toolKinds[tool], Tool: tool, Inputs: []wildcard.Pattern{wildcard.Any}}
		switch {
		case r.expression != nil:
			pattern.Inputs = append(r.sketch(), wildcard.Any)
			pattern.Only = func(input string) bool { return r.matches(useOf(pattern.Call(input))) }
		case r.Pattern != "" && tool != shellTool:
			continue
		case r.Pattern != "":
			pattern.Inputs = ranked.Prefix(r.Pattern)
		}
		meaning.Patterns = append(meaning.Patterns, pattern)
	}
	if names := r.mcpNames(); len(names) > 0 {
		meaning.Patterns = append(meaning.Patterns, agent.Pattern{Kind: agent.MCP, Inputs: names})
	}
	if len(meaning.Patterns) == 0 {
		meaning.Patterns = []agent.Pattern{{Tool: r.Tool, Inputs: []wildcard.Pattern{wildcard.Any}}}
	}
	return meaning
}

func (r *rule) sketch() []wildcard.Pattern {
	source, start := r.Pattern, wildcard.Literal("")
	for _, key := range []string{`"command":"`, `"file_path":"`} {
		if _, rest, found := strings.Cut(source, key); found {
			source = rest
		}
	}
	if source == r.Pattern && r.has(argsPattern) {
		start = wildcard.Any
	}
	end := wildcard.Any
	if whole, isWhole := strings.CutSuffix(strings.ReplaceAll(source, `\"`, `"`), `"`); isWhole {
		source, end = whole, wildcard.Literal("")
	}
	return collect.Map(wildcard.Sketch(source), func(middle wildcard.Pattern) wildcard.Pattern { return wildcard.Join(start, middle, end) })
}

// mcpNames spells the rule's MCP tools as mcpname does. An underscore may end the server's name, or be part of it.
func (r *rule) mcpNames() []wildcard.Pattern {
	spell := func(server, tool string) wildcard.Pattern {
		return wildcard.Stars(mcpname.Name{Server: server, Tool: tool}.String())
	}
	rest, isMCP := strings.CutPrefix(r.Tool, "mcp_")
	if server, isLimited := r.options["mcpName"]; isLimited {
		return []wildcard.Pattern{spell(server, strings.TrimPrefix(rest, server+"_"))}
	}
	if rest == "*" {
		return []wildcard.Pattern{spell("*", "*")}
	}
	var names []wildcard.Pattern
	for i := 1; isMCP && i < len(rest)-1; i++ {
		if rest[i] == '_' {
			names = append(names, spell(rest[:i], rest[i+1:]))
		}
	}
	return names
}
