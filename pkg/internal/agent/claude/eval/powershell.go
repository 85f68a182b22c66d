package eval

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const readOnlyCmdlets = " foreach-object format-list format-table get-childitem get-command get-content get-date get-item get-location" +
	" get-process get-service measure-object out-null out-string resolve-path select-object select-string set-location sort-object" +
	" test-path where-object write-host write-output "

// powerShell follows the documentation alone: the client offers this tool only where PowerShell is installed.
func (e *Evaluator) powerShell(line string, wholeTool matches) []part {
	index := &e.index().powerShell
	exact := index.exactAllows.matching(rule.PowerShellText(strings.TrimSpace(line)))
	var parts []part
	for _, command := range splitPowerShell(line) {
		text := rule.CollapseBlanks(rule.PowerShellText(command))
		allows := slices.Concat(exact, index.exactAllows.matching(text), index.wildAllows.matching(text))
		p := part{text: command, matches: slices.Concat(wholeTool, allows, index.guards(text))}
		otherwise := asked(noRule)
		if name, _, _ := strings.Cut(text, " "); wordlist.Has(readOnlyCmdlets, name) && !strings.ContainsAny(text, ">({") {
			otherwise = allowed("it only reads")
		}
		p.ruling = p.matches.decide(otherwise)
		parts = append(parts, p)
	}
	return parts
}

// splitPowerShell cuts a line at |, ;, &&, || and line ends outside quotes and brackets. It returns one piece at least.
func splitPowerShell(line string) []string {
	var commands []string
	var quote byte
	start, depth := 0, 0
	for i := 0; i < len(line); i++ {
		switch char := line[i]; {
		case char == '`' && quote != '\'':
			i++
		case quote != 0:
			if char == quote {
				quote = 0
			}
		case char == '"' || char == '\'':
			quote = char
		case char == '(' || char == '{':
			depth++
		case char == ')' || char == '}':
			depth = max(depth-1, 0)
		case depth > 0:
		case char == '|' || char == ';' || char == '\n':
			commands, start = append(commands, line[start:i]), i+1
		case strings.HasPrefix(line[i:], "&&"):
			commands, start = append(commands, line[start:i]), i+2
			i++
		}
	}
	commands = collect.Map(append(commands, line[start:]), strings.TrimSpace)
	commands = slices.DeleteFunc(commands, func(command string) bool { return command == "" })
	if len(commands) == 0 {
		return []string{""}
	}
	return commands
}
