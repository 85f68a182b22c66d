package tier

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/lib/paths"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// Inner returns what a wrapper, runner, `sh -c`, xargs or `find -exec` runs, one level down, or nil.
// An interpreter's script or module is not a command, and is left out.
func (c *Catalogue) Inner(cmd shell.Command) []shell.Command {
	var commands []shell.Command
	for _, inner := range c.codeIn(cmd).code {
		switch inner.class {
		case commandCode, execCode, packageCode, downloadCode:
			commands = append(commands, inner.command(cmd))
		case toolCode:
			if c.resolve(inner.words[0], toolCode).program != nil {
				commands = append(commands, inner.command(cmd))
			}
		case lineCode, powerShellCode, batchCode:
			found, _ := c.reading(inner.class).commands(inner.text())
			commands = append(commands, found...)
		}
	}
	return commands
}

// launcher is a command's program, with the code that it really runs.
type launcher struct {
	program *program
	matched *selector
	code    []code
}

func (c *Catalogue) codeIn(cmd shell.Command) launcher {
	if len(cmd.Words) == 0 {
		return launcher{}
	}
	p := c.resolve(cmd.Words[0], commandCode).program
	if p == nil {
		return launcher{}
	}
	args := p.parse(cmd.Words[1:])
	s := p.match(args)
	if s == nil || args.asksForHelp(s) {
		return launcher{}
	}
	return launcher{p, s, args.running(s)}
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
	found := c.codeIn(shell.FromArgs(argv))
	if len(found.code) == 0 {
		return Launch{}
	}
	last := found.code[len(found.code)-1]
	kinds := map[class]LaunchKind{commandCode: Words, lineCode: ShellLine, powerShellCode: WindowsLine, batchCode: WindowsLine, scriptCode: ScriptFile}
	launch := Launch{Kind: kinds[last.class], At: 1 + last.at, First: last.words[0].Value}
	if launch.Kind == ShellLine {
		launch.First = last.text()
	}
	if found.program.system && found.matched.code() != plain {
		launch.Elevates = found.matched.use.Tier == Destructive
		launch.Plain = launch.Elevates || found.matched.use.Tier == ReadOnly
	}
	return launch
}

// reading returns the catalogue for text of that class.
func (c *Catalogue) reading(kind class) *Catalogue {
	if kind == lineCode {
		return &Catalogue{custom: c.custom}
	}
	return c.ForPowerShell()
}

// text joins the words as eval and ssh do.
func (c code) text() string {
	return strings.Join(shell.Command{Words: c.words}.Values(), " ")
}

// command returns the words as the command that outer runs, with the assignments that env and sudo take.
func (c code) command(outer shell.Command) shell.Command {
	cmd := shell.FromWords(c.words)
	cmd.Offset, cmd.Piped, cmd.Redirects = outer.Offset, outer.Piped, outer.Redirects
	for c.class == commandCode && len(cmd.Words) > 0 {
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

func (c *Catalogue) rateCode(inner code, outer shell.Command, work effort) verdict {
	switch inner.class {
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
		worst := Rating{ReadOnly, "reads a database"}
		for _, word := range inner.words {
			worst = worst.worse(rateSQL(word.Value))
		}
		return verdict{Rating: worst}
	case lineCode, powerShellCode, batchCode:
		v := c.reading(inner.class).rateLine(inner.text(), work)
		if first := inner.words[0]; !first.Literal && v.Tier == Unclassified && strings.IndexAny(first.Value, "$`") == 0 {
			return verdict{Rating: anyCode}
		}
		return v
	}
	return c.rateCall(inner.command(outer), c.resolve(inner.words[0], inner.class), work)
}

// target is what a command's name stands for.
type target struct {
	program   *program // nil if the catalogue has no entry
	otherwise Rating   // where no entry speaks
}

// resolve finds the entry for a name that stands where code of that class is expected.
func (c *Catalogue) resolve(word shell.Word, kind class) target {
	name := word.Value
	switch kind {
	case packageCode, downloadCode:
		return resolvePackage(name, kind)
	case moduleCode:
		for _, key := range []string{"py:" + name, strings.ReplaceAll(name, "_", "-")} {
			if p := builtin(strings.ToLower(key)); p != nil && !p.system {
				return target{p, unknown}
			}
		}
		return target{nil, Rating{Workspace, "runs a module in the project's environment"}}
	case toolCode:
		if p := builtin(name); p != nil && !p.system {
			return target{p, ownScript}
		}
	}
	if !word.Literal && (strings.HasPrefix(name, "<(") || len(word.Commands) > 0 && strings.LastIndexAny(name, ")`") == len(name)-1) {
		return target{nil, anyCode}
	}
	if c.powerShell || strings.Contains(name, `:\`) || strings.HasPrefix(name, `.\`) {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	slash := strings.LastIndexByte(name, '/')
	p := c.lookup(name[slash+1:])
	isFile := slash >= 0 || kind == scriptCode || kind == toolCode || p == nil && hasScriptSuffix(name)
	if !isFile {
		return target{p, unknown}
	}
	found := target{otherwise: rateScript(name)}
	// scripts/install is the project's own, whereas .venv/bin/pip and /bin/rm are what they are called.
	if p != nil && (p.style&local != 0 || slash >= 0 && found.otherwise.Tier != Destructive && holdsPrograms(name[:slash])) {
		found.program = p
	}
	return found
}

func holdsPrograms(folder string) bool {
	lower := strings.ToLower(folder)
	return strings.HasSuffix(lower, "bin") || strings.HasSuffix(lower, "/shims") || strings.Contains(lower, "/system32") ||
		strings.Contains(lower, "/program files") || strings.HasSuffix(lower, "env/scripts") || strings.HasSuffix(lower, "/platform-tools")
}

func hasScriptSuffix(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	return dot > 0 && slices.Contains([]string{"sh", "bash", "py", "js", "mjs", "cjs", "ts", "mts", "tsx", "rb", "php", "pl", "ps1", "bat"}, name[dot+1:])
}

func rateScript(name string) Rating {
	switch place := paths.Normal(name); {
	case name == "-" || place == "/dev/stdin":
		return anyCode
	case strings.Contains(name, "://"):
		return Rating{Destructive, "downloads and runs a script"}
	case paths.InProject(place) || strings.Contains(place, "/.agent/scripts/"):
		return ownScript
	default:
		if rating, listed := rateWords("table:script", place); listed {
			return rating
		}
	}
	return Rating{Unclassified, "runs a file from outside the project"}
}

func resolvePackage(name string, kind class) target {
	bare := name
	if at := strings.IndexAny(name[min(1, len(name)):], "@="); at >= 0 {
		bare = name[:at+1]
	}
	// tsc@npm:other and tsc@github:owner/repo are other packages under a known name.
	if p := builtin(bare); p != nil && !strings.ContainsAny(name[len(bare):], ":/") {
		return target{p, unknown}
	}
	if kind == downloadCode || bare != name || strings.Contains(name, ":") {
		return target{nil, anyDownload}
	}
	return target{nil, Rating{Unclassified, "runs a package that the catalogue does not know"}}
}

// lookup finds a program by its file name, in any case and with or without a suffix or version.
func (c *Catalogue) lookup(name string) *program {
	if strings.IndexByte(name, ':') > 0 { // tables, modules and aliases are no programs
		return nil
	}
	lower := strings.ToLower(name)
	if c.powerShell {
		if p := builtin("ps:" + lower); p != nil {
			return p
		}
	}
	for _, suffix := range []string{".exe", ".cmd", ".bat", ".phar"} {
		lower = strings.TrimSuffix(lower, suffix)
	}
	if p := builtin(lower); p != nil {
		return p
	}
	if verb, _, found := strings.Cut(lower, "-"); found && (c.powerShell || name[0] <= 'Z') {
		if p := builtin("verb:" + verb); p != nil {
			return p
		}
	}
	if stem, _, found := strings.Cut(lower, "."); found && stem == "mkfs" {
		return builtin(stem)
	}
	if p := builtin(strings.TrimRight(lower, "0123456789.-")); p != nil && !p.system { // python3.12, but not test2
		return p
	}
	return nil
}
