package lastmatch

import (
	"errors"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Line is a command line as both clients see it. They parse with tree-sitter,
// whose grammar departs from Bash in ways that change the text that rules match.
type Line struct {
	Stmts []*syntax.Stmt
	// Unread is the end of the line from a syntax error on, and Faulty says that there is one.
	Unread string
	Faulty bool

	text string
	// chained marks the statements that follow an operator.
	chained map[*syntax.Stmt]bool
}

// maxReparses bounds the recovery from errors and keywords.
const maxReparses = 8

// ParseLine reads as much of text as can be read.
func ParseLine(text string) *Line {
	line := &Line{text: text, chained: map[*syntax.Stmt]bool{}}
	source := []byte(text)
	for range maxReparses {
		file, err := shell.Parse(string(source))
		if err != nil {
			syntaxError, isPlaced := errors.AsType[syntax.ParseError](err)
			if !isPlaced || int(syntaxError.Pos.Offset()) >= len(source) {
				break
			}
			source = source[:syntaxError.Pos.Offset()]
			line.Unread, line.Faulty = text[len(source):], true
			continue
		}
		if !line.mark(file, source) {
			line.Stmts = file.Stmts
			return line
		}
	}
	line.Unread, line.Faulty = text, true
	return line
}

// mark records the chained statements. tree-sitter takes time, let and coproc for programs, so mark
// also overwrites their first letter in source, and then reports that it must be parsed again.
func (l *Line) mark(file *syntax.File, source []byte) (rewritten bool) {
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.TimeClause, *syntax.LetClause, *syntax.CoprocClause:
			source[node.Pos().Offset()], rewritten = '%', true
		case *syntax.Stmt:
			if chain, ok := node.Cmd.(*syntax.BinaryCmd); ok {
				l.chained[chain.X], l.chained[chain.Y] = l.chained[node] || node.Negated, true
			}
		}
		return true
	})
	return rewritten
}

// Text returns a node as it is written.
func (l *Line) Text(node syntax.Node) string { return l.Between(node.Pos(), node.End()) }

// Between returns the text from one position up to another.
func (l *Line) Between(start, end syntax.Pos) string {
	to := min(int(end.Offset()), len(l.text))
	return l.text[min(int(start.Offset()), to):to]
}

// Simple is a command that runs a program.
type Simple struct {
	// Words are the program and its arguments. Those after a redirect count as its targets instead.
	Words []*syntax.Word
	// Start is its first assignment, redirect or word, and End the end of Words or of a here-string.
	Start, End syntax.Pos
	// Redirected is the end of the redirects that are its own: after an operator, they belong to the chain.
	Redirected syntax.Pos
}

// Simple returns the command of a statement. Assignments, declarations, tests and unset are none.
func (l *Line) Simple(stmt *syntax.Stmt) (Simple, bool) {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || !l.runsProgram(call) {
		return Simple{}, false
	}
	command := Simple{Words: call.Args, Start: call.Pos(), End: call.End()}
	var first, last *syntax.Redirect
	for _, redirect := range stmt.Redirs {
		switch {
		case call.Args[0].Pos().After(redirect.Pos()):
			if command.Start.After(redirect.Pos()) {
				command.Start = redirect.Pos()
			}
		case first == nil && redirect.Op == syntax.WordHdoc:
			command.End = latest(command.End, redirect.End())
		case first == nil:
			first, last = redirect, redirect
		case last.Hdoc == nil:
			last = redirect
		}
	}
	command.Redirected = command.End
	if first == nil {
		return command, true
	}
	for command.Words[len(command.Words)-1].Pos().After(first.Pos()) {
		command.Words = command.Words[:len(command.Words)-1]
		command.End = command.Words[len(command.Words)-1].End()
	}
	command.Redirected = latest(call.End(), last.End())
	if l.chained[stmt] || stmt.Negated {
		command.Redirected = command.End
	}
	return command, true
}

func (l *Line) runsProgram(call *syntax.CallExpr) bool {
	return len(call.Args) > 0 && (len(call.Assigns) > 0 || !wordlist.Has("[ unset unsetenv", l.Text(call.Args[0])))
}

func latest(a, b syntax.Pos) syntax.Pos {
	if a.After(b) {
		return a
	}
	return b
}

// Unquote strips one pair of quotes from around text.
func Unquote(text string) string {
	if len(text) >= 2 && text[0] == text[len(text)-1] && (text[0] == '"' || text[0] == '\'') {
		return text[1 : len(text)-1]
	}
	return text
}
