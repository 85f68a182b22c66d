package tier

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// Inner returns what a wrapper, runner, `sh -c`, xargs or `find -exec` runs, one level down, or nil.
// An interpreter's script or module is not a command, and is left out.
func (c *Catalogue) Inner(cmd shell.Command) []shell.Command {
	var commands []shell.Command
	args, s := c.readCall(cmd)
	for _, inner := range args.running(s) {
		switch inner.kind {
		case commandCode, execCode, packageCode, downloadCode:
			commands = append(commands, inner.command(cmd))
		case toolCode:
			if c.resolve(inner.words[0], toolCode).program != nil {
				commands = append(commands, inner.command(cmd))
			}
		case lineCode, powerShellCode, batchCode:
			found, _ := c.forCode(inner.kind).commands(inner.text())
			commands = append(commands, found...)
		}
	}
	return commands
}

// readCall returns a command's arguments and the selector that they meet. Both are nil
// where the catalogue does not know the program, or it only prints its usage.
func (c *Catalogue) readCall(cmd shell.Command) (*arguments, *selector) {
	if len(cmd.Words) == 0 {
		return nil, nil
	}
	p := c.resolve(cmd.Words[0], commandCode).program
	if p == nil {
		return nil, nil
	}
	args := p.parse(cmd.Words[1:])
	s := p.match(args)
	if args.asksForHelp(s) {
		return nil, nil
	}
	return args, s
}

// Launch is the place in a command's words where the code starts that it runs.
type Launch struct {
	Kind LaunchKind
	// At indexes the first word, and First is its text without any flag that it is joined to.
	At    int
	First string
	// Plain marks a wrapper of the operating system, which does nothing but run the code. Elevates marks sudo and its like.
	Plain, Elevates bool
}

// LaunchKind says how the code is given.
type LaunchKind int

// The kinds of launch.
const (
	NoLaunch LaunchKind = iota
	// Words are a program and its arguments.
	Words
	// ShellLine is shell text, all of which First holds.
	ShellLine
	// WindowsLine is the remaining words, as PowerShell or cmd.exe text.
	WindowsLine
	// ScriptFile is a file with its arguments.
	ScriptFile
)

// Launch is Inner by position, for a caller that must point at the words.
func (c *Catalogue) Launch(argv []string) Launch {
	args, s := c.readCall(shell.FromArgs(argv))
	if len(args.running(s)) == 0 {
		return Launch{}
	}
	last := args.code[len(args.code)-1]
	kinds := map[argumentKind]LaunchKind{commandCode: Words, lineCode: ShellLine, powerShellCode: WindowsLine, batchCode: WindowsLine, scriptCode: ScriptFile}
	launch := Launch{Kind: kinds[last.kind], At: 1 + last.at, First: last.words[0].Value}
	if launch.Kind == ShellLine {
		launch.First = last.text()
	}
	if args.program.system && s.code() != plainWord {
		launch.Elevates = s.use.Tier == Destructive
		launch.Plain = launch.Elevates || s.use.Tier == ReadOnly
	}
	return launch
}

// forCode returns the catalogue for text of that kind.
func (c *Catalogue) forCode(kind argumentKind) *Catalogue {
	return &Catalogue{custom: c.custom, powerShell: kind != lineCode, isFixed: c.isFixed}
}

// text joins the words as eval and ssh do.
func (c code) text() string {
	return strings.Join(shell.Command{Words: c.words}.Values(), " ")
}

// command returns the words as the command that outer runs, with the assignments that env and sudo take.
func (c code) command(outer shell.Command) shell.Command {
	cmd := shell.FromWords(c.words)
	cmd.Offset, cmd.Piped, cmd.Redirects = outer.Offset, outer.Piped, outer.Redirects
	for c.kind == commandCode && len(cmd.Words) > 0 {
		word := cmd.Words[0]
		name, value, found := strings.Cut(word.Value, "=")
		if !found || !syntax.ValidName(name) {
			break
		}
		word.Value = value
		cmd.Assignments, cmd.Words = append(cmd.Assignments, shell.Assignment{Name: name, Value: word}), cmd.Words[1:]
	}
	return cmd
}

func (c *Catalogue) rateCode(inner code, outer shell.Command, work budget) rated {
	switch inner.kind {
	case commandCode, execCode:
		return c.rate(inner.command(outer), work)
	case toolCode:
		// With no script of that name the system's program runs, but a bare `pnpm wipe` surely means a script.
		if p := builtin(inner.words[0].Value); p != nil && p.system && len(inner.words) > 1 {
			if v := c.rate(inner.command(outer), work); v.Tier == Destructive {
				return v
			}
		}
	case sqlCode:
		return rateSQL(shell.Command{Words: inner.words}.Values()...)
	case lineCode, powerShellCode, batchCode:
		v := c.forCode(inner.kind).rateLine(inner.text(), work)
		if first := inner.words[0]; !first.Literal && v.Tier == Unclassified && strings.IndexAny(first.Value, "$`") == 0 {
			return rated{Rating: anyCode}
		}
		return v
	}
	return c.rateCall(inner.command(outer), c.resolve(inner.words[0], inner.kind), work)
}
