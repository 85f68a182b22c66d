package opencode

import (
	"cmp"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const (
	changesFolder = "cd chdir pushd popd"
	// takesPaths lists the only programs whose arguments are checked for paths outside the project.
	takesPaths = changesFolder + " rm cp mv mkdir touch chmod chown cat"
)

func judge(table *lastmatch.Table, call agent.Call) []lastmatch.Lookup {
	switch call.Tool {
	case "bash":
		return judgeShell(table, call.Input)
	case outside:
		return []lastmatch.Lookup{look(table, outside, call.Input, pathValue(outside, call.Input))}
	case "read", "edit":
		lookups := []lastmatch.Lookup{look(table, call.Tool, call.Input, pathValue(call.Tool, call.Input))}
		if !agent.InProject(call.Input) {
			lookups = append(lookups, look(table, outside, call.Input, pathValue(outside, call.Input)))
		}
		return lookups
	}
	return []lastmatch.Lookup{look(table, call.Tool, cmp.Or(call.Input, call.Tool), cmp.Or(call.Input, "*"))}
}

func look(table *lastmatch.Table, tool, text, value string) lastmatch.Lookup {
	return table.Look(tool, text, strings.ReplaceAll(value, `\`, "/"))
}

func judgeShell(table *lastmatch.Table, text string) []lastmatch.Lookup {
	lookUp := func(command string) lastmatch.Lookup { return look(table, "bash", command, command) }
	if isPlain(text) { // as most of the commands are that a rating tries
		return []lastmatch.Lookup{lookUp(text)}
	}
	line := lastmatch.ParseLine(text)
	lookups := collect.Map(commandTexts(line), lookUp)
	if len(lookups) == 0 {
		const reason = "OpenCode finds no command in it to put to the bash rules"
		lookup := lastmatch.Lookup{Text: text, Tool: "bash", Verdict: agent.Allow, Reason: reason}
		// A tool whose last rule denies everything is taken from the model.
		if last := table.Last("bash"); last.Pattern == "*" && last.Action == agent.Deny {
			lookup = lookUp(text)
		}
		lookups = append(lookups, lookup)
	}
	for _, command := range commandsOf(line) {
		program := line.Text(command.Words[0])
		if !wordlist.Has(takesPaths, program) {
			continue
		}
		for _, word := range command.Words[1:] {
			if folder, found := outsideFolder(program, line.Text(word)); found {
				lookups = append(lookups, look(table, outside, line.Text(word), path.Join(folder, "*")))
			}
		}
	}
	return lookups
}

// isPlain reports whether text is one command that is matched as it stands and has no paths to check, so that it needs no parsing.
func isPlain(text string) bool {
	const grammar = "if then elif else fi for select while until do done case esac in function time coproc let " +
		"declare local export readonly typeset nameref unset unsetenv"
	isSpecial := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune("!\"#$&'();<>[\\]`{|}", r) }
	program, _, _ := strings.Cut(text, " ")
	return program != "" && !strings.HasSuffix(text, " ") && !strings.Contains(program, "=") &&
		!strings.ContainsFunc(text, isSpecial) && !wordlist.Has(grammar, program) && !wordlist.Has(takesPaths, program)
}

func commandsOf(line *lastmatch.Line) (commands []lastmatch.Simple) {
	for _, top := range line.Stmts {
		for node := range syntax.Preorder(top) {
			if stmt, ok := node.(*syntax.Stmt); ok {
				if command, ok := line.Simple(stmt); ok {
					commands = append(commands, command)
				}
			}
		}
	}
	return commands
}

// commandTexts returns what the bash rules are matched against: each command as typed, at any depth.
func commandTexts(line *lastmatch.Line) []string {
	var texts []string
	for _, command := range commandsOf(line) {
		if !wordlist.Has(changesFolder, line.Text(command.Words[0])) {
			texts = append(texts, strings.TrimSpace(line.Between(command.Start, command.Redirected)))
		}
	}
	// The client's parser drops a string that is left open, and reads on after any other error.
	rest := strings.TrimSpace(line.Unread)
	readsOn := rest != "" && rest[0] != '"' && rest[0] != '\''
	if line.Faulty && (len(texts) == 0 || readsOn) {
		texts = append(texts, strings.TrimLeft(rest, "&| "))
	}
	return texts
}

// outsideFolder returns the folder that an argument reaches, if that is outside the project.
func outsideFolder(program, argument string) (string, bool) {
	if strings.HasPrefix(argument, "-") || program == "chmod" && strings.HasPrefix(argument, "+") {
		return "", false
	}
	name := lastmatch.Unquote(argument)
	if glob := strings.IndexAny(name, "?*["); glob >= 0 {
		name = name[:glob]
	}
	if name == "" || strings.ContainsAny(name, "$`") || name[0] == '(' {
		return "", false
	}
	absolute := agent.Absolute(agent.Root, name)
	if agent.Inside(agent.Root, absolute) {
		return "", false
	}
	// The client asks the file system which paths are folders; these surely are.
	usedAsFolder := wordlist.Has(changesFolder, program) || strings.HasSuffix(name, "/")
	if usedAsFolder || agent.Inside(absolute, agent.Root) || path.Dir(absolute) == "/" {
		return absolute, true
	}
	return path.Dir(absolute), true
}
