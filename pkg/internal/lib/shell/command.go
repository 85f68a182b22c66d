package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Command is one simple command. It has no words where it only assigns or redirects.
type Command struct {
	Text        string // as written, from the first assignment or word to the last word
	Offset      int    // of Text in the line
	Words       []Word
	Assignments []Assignment
	Redirects   []Redirect // its own, then those of the loops and groups around it
	Piped       *Command   // the command whose output it reads; that one's Piped leads further up the pipeline
	Substituted bool       // it stands inside $(...), backquotes or <(...)
}

// Assignment is a NAME=value before a command.
type Assignment struct {
	Name  string
	Value Word
}

// Redirect is one redirection.
type Redirect struct {
	Op     string // such as >, >>, <, <<, <<< or >&, without the descriptor
	Target Word   // the file or descriptor; for a here-document or here-string, its text
}

// Writes reports whether Target names a file that is written. It may be a device such as /dev/null.
func (r Redirect) Writes() bool {
	if r.Op == ">&" {
		return strings.Trim(r.Target.Value, "0123456789-") != ""
	}
	return strings.Contains(r.Op, ">")
}

// Reads reports whether Target names a file that is read.
func (r Redirect) Reads() bool { return r.Op == "<" || r.Op == "<>" }

// Inline reports whether Target is itself the input: a here-document or here-string.
func (r Redirect) Inline() bool { return strings.HasPrefix(r.Op, "<<") }

// Name returns the first word's value, or "".
func (c Command) Name() string {
	if len(c.Words) == 0 {
		return ""
	}
	return c.Words[0].Value
}

// Values returns the value of each word.
func (c Command) Values() []string {
	return collect.Map(c.Words, func(word Word) string { return word.Value })
}

// FromWords returns the command made of words, as when a wrapper runs its arguments.
func FromWords(words []Word) Command {
	texts := collect.Map(words, func(word Word) string { return word.Text })
	return Command{Text: strings.Join(texts, " "), Words: words}
}

// FromArgs returns the command that runs argv without a shell.
func FromArgs(argv []string) Command {
	words := collect.Map(argv, func(arg string) Word { return Word{Text: Quote(arg), Value: arg, Literal: true} })
	return FromWords(words)
}

// Commands returns every simple command of line, also those in substitutions,
// subshells, loops and function bodies. A command comes before those in its words.
// Declarations such as export count as commands; [[ ]] and (( )) do not.
func Commands(line string) ([]Command, error) {
	if isPlain(line) {
		words := collect.Map(strings.Fields(line), func(text string) Word { return Word{Text: text, Value: text, Literal: true} })
		return []Command{{Text: strings.TrimSpace(line), Words: words}}, nil
	}
	file, err := Parse(line)
	if err != nil {
		return nil, err
	}
	c := collector{line: line}
	for _, statement := range file.Stmts {
		c.statement(statement, scope{})
	}
	if c.err != nil {
		return nil, c.err
	}
	return c.commands, nil
}

type collector struct {
	line     string
	commands []Command
	err      error
}

// scope is what a statement inherits from those around it.
type scope struct {
	piped       *Command
	redirects   []Redirect
	substituted bool
}

// statement collects the commands of s, and returns the position of the one that gives its output, or -1.
func (c *collector) statement(s *syntax.Stmt, in scope) int {
	switch node := s.Cmd.(type) {
	case nil, *syntax.CallExpr, *syntax.DeclClause:
		return c.simple(s, in)
	case *syntax.BinaryCmd:
		in = c.redirected(s, in)
		last := c.statement(node.X, in)
		if last >= 0 && (node.Op == syntax.Pipe || node.Op == syntax.PipeAll) {
			source := c.commands[last]
			in.piped = &source
		}
		return c.statement(node.Y, in)
	}
	in = c.redirected(s, in)
	last := -1
	syntax.Walk(s.Cmd, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			last = c.statement(node, in)
			return false
		case *syntax.Word:
			c.substitutions(node)
			return false
		}
		return true
	})
	if last < 0 && len(in.redirects) > 0 {
		c.commands = append(c.commands, Command{Offset: int(s.Pos().Offset()), Redirects: in.redirects, Substituted: in.substituted})
	}
	return last
}

func (c *collector) redirected(s *syntax.Stmt, in scope) scope {
	if len(s.Redirs) == 0 {
		return in
	}
	if len(s.Redirs)+len(in.redirects) > maxRedirects {
		c.err = errTooManyRedirects
		return in
	}
	own := make([]Redirect, len(s.Redirs))
	for i, redirect := range s.Redirs {
		own[i].Op = redirect.Op.String()
		switch {
		case redirect.Hdoc != nil:
			own[i].Target = c.document(redirect.Hdoc)
		case redirect.Op != syntax.Hdoc && redirect.Op != syntax.DashHdoc:
			own[i].Target = c.word(redirect.Word)
		default:
			own[i].Target.Literal = true
		}
	}
	in.redirects = append(own, in.redirects...)
	return in
}

func (c *collector) simple(s *syntax.Stmt, in scope) int {
	at := len(c.commands)
	c.commands = append(c.commands, Command{})
	command := Command{Offset: int(s.Pos().Offset()), Piped: in.piped, Substituted: in.substituted}
	switch node := s.Cmd.(type) {
	case *syntax.CallExpr:
		command.Assignments = collect.Map(node.Assigns, c.assignment)
		command.Words = slices.Grow(command.Words, len(node.Args))
		for _, arg := range node.Args {
			command.Words = append(command.Words, c.word(arg))
		}
	case *syntax.DeclClause:
		keyword := Word{Text: node.Variant.Value, Value: node.Variant.Value, Literal: true}
		command.Words = append([]Word{keyword}, collect.Map(node.Args, c.declared)...)
	}
	if s.Cmd != nil {
		command.Text, command.Offset = c.text(s.Cmd), int(s.Cmd.Pos().Offset())
	}
	command.Redirects = c.redirected(s, in).redirects
	c.commands[at] = command
	return at
}

func (c *collector) assignment(assign *syntax.Assign) Assignment {
	result := Assignment{Value: Word{Literal: true}}
	if assign.Name != nil {
		result.Name = assign.Name.Value
	}
	if assign.Index != nil {
		c.substitutions(assign.Index)
	}
	switch {
	case assign.Value != nil:
		result.Value = c.word(assign.Value)
	case assign.Array != nil:
		text := c.text(assign.Array)
		result.Value = Word{Text: text, Value: text, Commands: c.substitutions(assign.Array)}
	}
	return result
}

// declared returns an argument of export, local or declare as a word.
func (c *collector) declared(assign *syntax.Assign) Word {
	parts := c.assignment(assign)
	word := parts.Value
	word.Text = c.text(assign)
	if !assign.Naked {
		parts.Name += "="
	}
	word.Value = parts.Name + word.Value
	return word
}

// substitutions collects and returns the commands that expanding node runs.
func (c *collector) substitutions(node syntax.Node) []Command {
	from := len(c.commands)
	syntax.Walk(node, func(node syntax.Node) bool {
		statement, ok := node.(*syntax.Stmt)
		if ok {
			c.statement(statement, scope{substituted: true})
		}
		return !ok
	})
	if from == len(c.commands) {
		return nil
	}
	return slices.Clip(c.commands[from:])
}

func (c *collector) text(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(c.line))
	return c.line[min(int(node.Pos().Offset()), end):end]
}
