package eval

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/shell"
)

func (e *Evaluator) bash(line string, wholeTool matches) []part {
	index := e.rules().commands["Bash"]
	line = strings.TrimSpace(line)
	exact := slices.Concat(wholeTool, index.exactAllows.matching(line), index.exactGuards.matching(line))
	commands, err := shell.Commands(line)
	if err != nil || len(commands) == 0 {
		return []part{{line, exact.decide(asked("the client cannot analyse it")), exact}}
	}
	var parts []part
	for _, command := range commands {
		text, values := rule.CollapseBlanks(command.Text), strings.Join(command.Values(), " ")
		p := part{text: command.Text, matches: slices.Concat(exact, index.exactAllows.matching(command.Text),
			index.exactGuards.matching(values), index.wildGuards.matching(values), index.wildGuards.matching(text))}
		refused := command.Substituted || listed(" eval source . watch ", command.Name()) ||
			command.Name() == "find" && (strings.Contains(values, " -delete") || strings.Contains(values, " -exec"))
		if !refused {
			p.matches = append(p.matches, index.wildAllows.matching(text)...)
		}
		p.ruling = p.matches.decide(asked(noRule))
		if p.rule == nil && !refused && listed(" ls cat echo pwd head tail grep find wc which diff stat du cd true ", command.Name()) {
			p.verdict, p.reason = agent.Allow, "it only reads"
		}
		parts = append(parts, p)
	}
	return parts
}
