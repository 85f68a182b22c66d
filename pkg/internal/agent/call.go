package agent

import (
	"slices"
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// CallKind says what a call does, whatever its agent names the tool.
type CallKind int

// The kinds of call.
const (
	// Other is any tool that is known only by its name, such as one that starts a skill.
	Other CallKind = iota
	Shell
	PowerShell
	Read
	Write
	Fetch
	MCP
)

// IsCommand reports whether the call's input is a command line.
func (k CallKind) IsCommand() bool { return k == Shell || k == PowerShell }

// IsFile reports whether the call's input is a path.
func (k CallKind) IsFile() bool { return k == Read || k == Write }

// Call is one use of a tool.
type Call struct {
	Kind CallKind
	// Tool is in the agent's own spelling; empty means its shell tool.
	Tool string
	// Input is the command, path, URL or name that the tool is given. A path is
	// from the project, from ~/ or absolute.
	Input string
}

// Example returns the call as a finding shows it: a shell command as it would
// be typed, and anything else with its tool.
func (c Call) Example() string {
	switch {
	case c.Input == "":
		return c.Tool
	case c.Kind == Shell || c.Tool == "":
		return c.Input
	default:
		return c.Tool + " " + c.Input
	}
}

// Pattern is a set of calls of one kind.
type Pattern struct {
	Kind CallKind
	// Tool is that of the calls.
	Tool string
	// Inputs are alternatives for a call's input. For MCP they are tool names instead, as mcpname spells them.
	Inputs []wildcard.Pattern
	// Only, if it is set, picks the inputs that are meant. A * in Inputs crosses folders, where one in a glob does not.
	Only func(input string) bool
}

// Call returns the call that one of the pattern's inputs stands for.
func (p Pattern) Call(input string) Call {
	if p.Kind == MCP {
		return Call{Kind: MCP, Tool: input}
	}
	return Call{Kind: p.Kind, Tool: p.Tool, Input: input}
}

// Matches reports whether a call is one of the pattern's.
func (p Pattern) Matches(call Call) bool {
	if call.Kind == MCP {
		return p.Kind == MCP && p.Holds(call.Tool)
	}
	return p.Kind == call.Kind && p.Holds(call.Input)
}

// Holds reports whether an input is one of the pattern's.
func (p Pattern) Holds(input string) bool {
	matches := slices.ContainsFunc(p.Inputs, func(alternative wildcard.Pattern) bool { return alternative.Match(input) })
	return matches && (p.Only == nil || p.Only(input))
}

// Demand names calls that a manifest or a policy wants held back, for every agent.
type Demand struct {
	// Text is the demand as it is written, in the notation of package notation.
	Text   string
	Span   finding.Span
	Reason string
	// From is the day until which the demand only warns, or zero.
	From time.Time
	// WarnsIfIndirect makes a breach only a warning where it needs a runner or a shell.
	WarnsIfIndirect bool
	// Patterns name their tools as that notation does.
	Patterns []Pattern
}
