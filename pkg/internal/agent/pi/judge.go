package pi

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const (
	// wrappers run another command, which the extension does not look into.
	wrappers = "eval sudo doas env xargs time nohup timeout nice parallel rust-parallel rush setsid stdbuf watch flock"
	shells   = "bash sh dash zsh ksh"
)

// judge leaves out that a tool whose catch-all denies is hidden from the model:
// the rules still grant its calls, and nothing else stands in their way.
func judge(table *lastmatch.Table, call agent.Call) []lastmatch.Lookup {
	switch tool := call.Tool; {
	case tool == "bash":
		return judgeShell(table, call.Input)
	case tool == "mcp":
		return []lastmatch.Lookup{judgeMCP(table, call.Input)}
	case tool == "skill":
		return []lastmatch.Lookup{table.Look(tool, call.Input, cmp.Or(call.Input, "*"))}
	case wordlist.Has(fileTools, tool):
		file := resolve(agent.Root, cmp.Or(call.Input, "."))
		lookups := append([]lastmatch.Lookup{file.look(table, tool)}, file.gate(table)...)
		if file.isOutside() {
			lookups = append(lookups, file.look(table, outside))
		}
		return lookups
	case wordlist.Has(pathTools, tool):
		return []lastmatch.Lookup{resolve(agent.Root, call.Input).look(table, tool)}
	}
	return []lastmatch.Lookup{table.Look(call.Tool, cmp.Or(call.Input, call.Tool), "*")}
}

func judgeShell(table *lastmatch.Table, text string) []lastmatch.Lookup {
	line := lastmatch.ParseLine(text)
	var lookups []lastmatch.Lookup
	for _, u := range unitsOf(line) {
		lookup := table.Look("bash", u.text, withoutComments(u.text))
		if u.wraps && lookup.Verdict == agent.Allow {
			lookup.Verdict, lookup.Reason = agent.Ask, "pi asks for a command that runs another, whatever the rules allow"
		}
		lookups = append(lookups, lookup)
	}
	switch {
	case len(lookups) > 0:
	case withoutComments(text) == "":
		lookups = append(lookups, table.Look("bash", text, text))
	default:
		lookups = []lastmatch.Lookup{{Text: text, Tool: "bash", Verdict: agent.Ask, Reason: "pi finds no command in it, and asks"}}
	}
	arguments := argumentWalker{line: line, table: table}
	arguments.sequence(line.Stmts, agent.Root)
	return append(lookups, arguments.lookups...)
}

func withoutComments(text string) string {
	isComment := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }
	lines := slices.DeleteFunc(strings.Split(text, "\n"), isComment)
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// unit is a text that the bash rules are matched against.
type unit struct {
	text  string
	wraps bool
}

// unitsOf splits chains, subshells and the substitutions in a command's words.
// Any other statement, a loop for one, is matched whole.
func unitsOf(line *lastmatch.Line) []unit {
	s := splitter{line: line}
	s.statements(line.Stmts)
	if line.Faulty {
		s.units = append(s.units, unit{text: strings.TrimLeft(strings.TrimSpace(line.Unread), "&| ")})
	}
	return s.units
}

type splitter struct {
	line  *lastmatch.Line
	units []unit
}

func (s *splitter) statements(stmts []*syntax.Stmt) {
	for _, stmt := range stmts {
		s.statement(stmt, syntax.Pos{})
	}
}

// statement reports whether stmt opens a here-document, which takes in the rest
// of its chain. negation is the place of a ! that applies to its first command.
func (s *splitter) statement(stmt *syntax.Stmt, negation syntax.Pos) (swallows bool) {
	if stmt.Negated {
		negation = stmt.Pos()
	}
	chain, isChain := stmt.Cmd.(*syntax.BinaryCmd)
	switch command, isSimple := s.line.Simple(stmt); {
	case stmt.Cmd == nil:
	case isChain:
		return s.statement(chain.X, negation) || s.statement(chain.Y, syntax.Pos{})
	case negation.IsValid():
		s.units = append(s.units, unit{text: s.line.Between(negation, stmt.Cmd.End())})
	case isSimple:
		s.command(stmt, command)
	default:
		s.units = append(s.units, unit{text: s.line.Text(stmt.Cmd)})
		if subshell, isSubshell := stmt.Cmd.(*syntax.Subshell); isSubshell {
			s.statements(subshell.Stmts)
		}
	}
	return slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc })
}

func (s *splitter) command(stmt *syntax.Stmt, command lastmatch.Simple) {
	words := collect.Map(command.Words, func(word *syntax.Word) string { return s.line.Text(word) })
	start := command.Words[0].Pos()
	if len(stmt.Redirs) > 0 && start.After(stmt.Redirs[0].Pos()) {
		// The parser takes a leading redirect for the program, so nothing counts as a wrapper.
		start, words = stmt.Redirs[0].Pos(), []string{""}
	}
	s.units = append(s.units, unit{text: s.line.Between(start, command.End), wraps: wraps(path.Base(words[0]), words[1:])})
	syntax.Walk(stmt, func(node syntax.Node) bool {
		var inner []*syntax.Stmt
		switch node := node.(type) {
		case *syntax.CmdSubst:
			inner = node.Stmts
		case *syntax.ProcSubst:
			inner = node.Stmts
		default:
			return true
		}
		if command.End.After(node.Pos()) {
			s.statements(inner)
		}
		return false
	})
}

func wraps(program string, arguments []string) bool {
	has := func(flags string) bool {
		return slices.ContainsFunc(arguments, func(argument string) bool { return wordlist.Has(flags, argument) })
	}
	switch {
	case program == "find":
		return has("-exec -execdir -ok -okdir")
	case program == "fd":
		return has("-x --exec -X --exec-batch")
	case wordlist.Has(shells, program):
		for _, argument := range arguments {
			if argument == "--" {
				break
			}
			if strings.HasPrefix(argument, "-") && !strings.HasPrefix(argument, "--") && strings.Contains(argument, "c") {
				return true
			}
		}
	}
	return wordlist.Has(wrappers, program)
}
