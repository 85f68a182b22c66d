package lastmatch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// The names that both clients give to their shell, to the gate for paths outside the project, and to a tool for all MCP calls.
const (
	Shell   = "bash"
	Outside = "external_directory"
	MCP     = "mcp"
)

// Client is what differs between agents. It is their agent.Reader.
type Client struct {
	Name string
	// OnInvalid says what the client does with an invalid configuration file.
	OnInvalid string
	// Locate says what a path is to the client.
	Locate func(path string) Location
	// Load reads one file, and reports whether it is of a kind that holds rules or switches.
	Load func(r *Reading) bool
	// LoadsParents says that a session also loads the files of the folders above its own.
	LoadsParents bool
	// Order compares two files of a session: the later one is laid over the other. Their paths break a tie.
	Order func(a, b Location) int

	// Rules puts the built-in rules, those for every agent and an agent's own in order. The first must match every call.
	Rules func(agentName string, common, own Block) []*Rule
	// DefaultAgent names the agent of a session for which no file chooses one.
	DefaultAgent string
	// AllowsByDefault says that a shell command runs if no file's rule matches it.
	AllowsByDefault bool
	// Tools are the client's own, those that make the best examples first.
	Tools []Tool
	// UnusedTools are never looked up, because another tool's rules govern them.
	UnusedTools []string
	// Compile returns the patterns that a rule stands for among the values of a tool.
	Compile func(tool string, rule *Rule) []wildcard.Pattern
	// Dead says why a rule cannot do what it appears to, or returns nil.
	Dead func(rule *Rule) *Dead

	// ToolName returns the client's name for a tool that may be in Claude Code's spelling.
	ToolName func(name string) string
	// Judge returns the lookups that a call goes through; the strictest decides.
	Judge func(table *Table, call agent.Call) []Lookup
	// PathValue returns the value that a file tool looks up for a path or glob, and PathOf a path for such a value.
	PathValue, PathOf func(tool, text string) string
}

// Location is what a path is to a client.
type Location struct {
	// Role is one of the client's own constants, or zero for a file that it does not load.
	Role Role
	// Dir is the folder of the project, and Agent the agent that the file defines, if any.
	Dir, Agent string
}

// Role is a kind of file.
type Role int

// Tool is a name that rules are looked up under.
type Tool struct {
	Name string
	Kind agent.CallKind
	// DemandName is the tool's name in a demand, if it has one.
	DemandName string
	// Every value that is looked up matches all of MustMatch and none of NeverMatches.
	MustMatch, NeverMatches []wildcard.Pattern
	// RelativePrefixes are exceptions to MustMatch: a path that starts with one is also looked up as it is typed.
	RelativePrefixes []string
	// AlwaysAsks matches the values for which the client asks even where a rule allows them.
	AlwaysAsks []wildcard.Pattern
	// Gate names a gate that each of this tool's values must pass too.
	Gate string
	// GateFor makes this a gate, which cannot be called itself. It lists tools whose calls go through it.
	GateFor []string
	// MCPCalls is set on a tool that takes every MCP call, as server:tool, and tries several values for each.
	// No one value stands for such a call, so this returns the calls that can tell two sets of rules apart.
	MCPCalls func(rules []*Rule) []agent.Call
}

func (t Tool) servesMCP() bool { return t.MCPCalls != nil }

// tool describes a tool of any name.
func (c *Client) tool(name string) Tool {
	if i := slices.IndexFunc(c.Tools, func(tool Tool) bool { return tool.Name == name }); i >= 0 {
		return c.Tools[i]
	}
	return Tool{Name: name}
}

func (c *Client) toolNames() []string {
	return collect.Map(c.Tools, func(tool Tool) string { return tool.Name })
}

// calls returns calls for which a value is looked up under a tool. The last is of that tool itself.
func (c *Client) calls(tool Tool, value string) []agent.Call {
	switch {
	case tool.Kind.IsFile():
		value = c.PathOf(tool.Name, value)
	case tool.Kind == agent.Other && !tool.servesMCP() && value == "*":
		value = "" // * is looked up for a call without input
	}
	var calls []agent.Call
	for _, name := range tool.GateFor {
		call := agent.Call{Kind: c.tool(name).Kind, Tool: name, Input: value}
		if name == Shell {
			call.Input = "cat " + value
		}
		calls = append(calls, call)
	}
	return append(calls, agent.Call{Kind: tool.Kind, Tool: tool.Name, Input: value})
}

// loads reports whether a session that starts in dir loads a layer.
func (c *Client) loads(dir string, layer *Layer) bool {
	from := layer.File.Dir
	return from == dir || c.LoadsParents && (from == "." || agent.Inside(from, dir))
}

// Stack returns the layers that a session started in dir loads, lowest first.
func (c *Client) Stack(layers []*Layer, dir string) []*Layer {
	stack := collect.Where(layers, func(layer *Layer) bool { return c.loads(dir, layer) })
	slices.SortFunc(stack, func(a, b *Layer) int {
		switch {
		case a.File.Session:
			return 1
		case b.File.Session:
			return -1
		}
		return cmp.Or(c.Order(c.Locate(a.File.Path), c.Locate(b.File.Path)), strings.Compare(a.File.Path, b.File.Path))
	})
	return stack
}

// Patterns reads texts as both clients do: * and ? are wildcards, and a final " *" is optional.
func Patterns(texts ...string) []wildcard.Pattern {
	var patterns []wildcard.Pattern
	for _, text := range texts {
		patterns = append(patterns, wildcard.StarsAndMarks(text))
		if stem, optional := strings.CutSuffix(text, " *"); optional {
			patterns = append(patterns, wildcard.StarsAndMarks(stem))
		}
	}
	return patterns
}

// Commands returns the patterns for each of some programs, which spaces separate, followed by arguments.
func Commands(programs, arguments string) []wildcard.Pattern {
	patternsOf := func(program string) []wildcard.Pattern { return Patterns(program + " " + arguments) }
	return collect.Flat(strings.Fields(programs), patternsOf)
}
