package lastmatch

import (
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Client is what differs between agents.
type Client interface {
	// Load reads one file. Files that hold no rules or switches have no Layer.
	Load(source agent.Source, path string) (*agent.File, *Layer)
	// Stack returns the layers that a session started in dir loads, lowest first.
	Stack(layers []*Layer, dir string) []*Layer
	// Rules returns all that decide for an agent, built-in ones included, in order.
	Rules(stack []*Layer, agentName string) []*Entry
	// DefaultAgent names the agent of a session for which no file chooses one.
	DefaultAgent() string
	// AllowsByDefault reports whether a shell command that no rule matches runs.
	AllowsByDefault() bool

	// Surfaces names the client's own surfaces, the most telling first.
	Surfaces() []string
	// Surface describes a surface of any name.
	Surface(name string) Surface
	// Compile returns the alternatives of a rule, over the values of a surface.
	Compile(surface string, entry *Entry) []wildcard.Pattern
	// Dead says why a rule cannot do what it appears to, or returns nil.
	Dead(entry *Entry) *Dead

	// Tool returns the client's name for a tool that may be in Claude Code's spelling.
	Tool(name string) string
	// Judge returns the checks that a call goes through; the strictest decides.
	Judge(table *Table, call agent.Call) []Check
	// PathValue returns what a surface of paths looks up for a path or glob.
	PathValue(surface, path string) string
	// Calls returns calls that look a value up on a surface.
	Calls(surface, value string) []agent.Call
	// MCPTool returns the surface and value that stand for a server's tool; either name may hold *.
	MCPTool(server, tool string) (surface, value string)
	// Probes returns the calls to compare one by one, because the client tries several values for them in turn.
	Probes(rules []*Entry) []agent.Call
}

// Surface is a name that rules are looked up under: a tool, or a gate such as external_directory.
type Surface struct {
	Kind Kind
	// Demanded is the name by which a demand knows the tool, if it has one.
	Demanded string
	// Every value that is looked up matches all of Within and none of Never.
	Within, Never []wildcard.Pattern
	// Spellings start the values that are looked up as typed, whatever Within says.
	Spellings []string
	// Floored values ask where a rule allows them.
	Floored []wildcard.Pattern
	// Gate names a surface that every value must pass too.
	Gate string
	// NoTool marks a surface that is only a gate, so that a call of its name is not a real one.
	NoTool bool
	// Probed marks a surface whose calls are those of Client.Probes.
	Probed bool
}

// Kind says what a surface's values are.
type Kind int

// The kinds of surface.
const (
	Names Kind = iota
	Commands
	ReadPaths
	WritePaths
	// OutsidePaths are those outside the project.
	OutsidePaths
	Addresses
	// Unused surfaces are never looked up.
	Unused
)

func (k Kind) isPaths() bool { return k == ReadPaths || k == WritePaths || k == OutsidePaths }

func (k Kind) ofCall() agent.CallKind {
	return [Unused + 1]agent.CallKind{Commands: agent.Shell, ReadPaths: agent.Read, OutsidePaths: agent.Read, WritePaths: agent.Write, Addresses: agent.Fetch}[k]
}

// Dead explains a rule that cannot do what it appears to.
type Dead struct {
	// Reason completes a sentence that starts with the rule.
	Reason, Fix string
	// Pattern is the spelling that works, if there is one.
	Pattern string
	// Moot marks a rule that decides no real call, so that adding or deleting it changes nothing.
	Moot bool
}

// Check is one look-up that a call goes through.
type Check struct {
	// Text is the part of the call that is judged.
	Text    string
	Surface string
	Verdict agent.Verdict
	// Matches holds the rules that match, in order. The last one wins unless Reason says what does.
	Matches []*Entry
	Reason  string
}

// Winner returns the last matching rule, or nil.
func (c Check) Winner() *Entry {
	if len(c.Matches) == 0 {
		return nil
	}
	return c.Matches[len(c.Matches)-1]
}

// Alternatives reads a pattern as both clients do: * and ? are wildcards, and a final " *" is optional.
func Alternatives(pattern string) []wildcard.Pattern {
	whole := wildcard.StarsAndMarks(pattern)
	if stem, optional := strings.CutSuffix(pattern, " *"); optional {
		return []wildcard.Pattern{whole, wildcard.StarsAndMarks(stem)}
	}
	return []wildcard.Pattern{whole}
}

// Patterns reads each of texts with Alternatives.
func Patterns(texts ...string) []wildcard.Pattern {
	var patterns []wildcard.Pattern
	for _, text := range texts {
		patterns = append(patterns, Alternatives(text)...)
	}
	return patterns
}
