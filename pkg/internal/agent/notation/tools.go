package notation

import (
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Allowed is one entry of a skill's allowed-tools.
type Allowed struct {
	Text string
	Kind agent.CallKind
	// Target is the command, path or host as it is written, or empty for the whole tool.
	Target string
}

// AllowedTools reads a list of them. It leaves out the tools that no script could stand in for.
func AllowedTools(list string) []Allowed {
	var entries []Allowed
	for _, piece := range rule.Split(list) {
		parsed := rule.Parse(piece.Text, agent.Allow)
		entry := Allowed{Text: piece.Text, Kind: rule.KindOf(parsed.Tool)}
		switch {
		case parsed.Tool == "LS": // retired, but still listed by many
			entry.Kind = agent.Read
		case !wordlist.Has("Bash PowerShell Read Grep Glob Write Edit MultiEdit NotebookEdit WebFetch", parsed.Tool):
			continue
		}
		if parsed.Kind != rule.WholeTool {
			entry.Target = parsed.Specifier
		}
		if entry.Kind.IsCommand() {
			entry.Target = rule.CollapseBlanks(entry.Target)
		}
		entries = append(entries, entry)
	}
	return entries
}

// Spell returns the rule of a tool for a target.
func Spell(tool, target string) string { return rule.Spell(tool, target) }
