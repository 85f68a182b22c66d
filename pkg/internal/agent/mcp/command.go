package mcp

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// word is one argument, with the place of the string that holds it.
type word struct {
	text string
	span finding.Span
}

// command is what a local server starts.
type command struct {
	words []word
	// text is for a reviewer to read.
	text string
}

// commandNodes returns the program and its arguments in each client's shape.
func commandNodes(server *document.Node) []*document.Node {
	var nodes []*document.Node
	switch command := server.Get("command"); {
	case command.Is(document.Array):
		nodes = command.Items
	case command.Get("path") != nil: // Zed's old shape
		nodes = append([]*document.Node{command.Get("path")}, command.Get("args").Elements()...)
	case command.Str() != "":
		nodes = []*document.Node{command}
	default:
		return nil
	}
	return slices.Concat(nodes, server.Get("args").Elements())
}

func commandOf(server *document.Node) command {
	var result command
	var texts []string
	for i, node := range commandNodes(server) {
		if i == 0 && holdsArguments(node.Text) {
			result.words, texts = split(word{node.Text, node.Span}), []string{node.Text}
			continue
		}
		text := node.Text
		if text == "" || strings.ContainsAny(text, " \t\r\n'\"") {
			text = shell.Quote(text)
		}
		result.words, texts = append(result.words, word{node.Text, node.Span}), append(texts, text)
	}
	result.text = strings.Join(texts, " ")
	return result
}

// holdsArguments tells a whole command line, which some clients split, from a path with a space in it.
func holdsArguments(text string) bool {
	first, _, spaced := strings.Cut(strings.TrimSpace(text), " ")
	program := programName(first)
	return spaced && (isRelative(first) || strings.HasPrefix(first, "$") || strings.Contains(text, " -") || isShell(program) || isRunner(program))
}

// split cuts a line at white space outside quotes. It keeps backslashes, which are Windows paths here.
func split(line word) []word {
	var words []word
	var current strings.Builder
	var quote rune
	for _, r := range line.text + " " {
		switch {
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote != 0 || !strings.ContainsRune(" \t\r\n", r):
			current.WriteRune(r)
		case current.Len() > 0:
			words = append(words, word{current.String(), line.span})
			current.Reset()
		}
	}
	if current.Len() > 0 {
		words = append(words, word{strings.TrimSpace(current.String()), line.span})
	}
	return words
}

func texts(words []word) []string {
	result := make([]string, len(words))
	for i, w := range words {
		result[i] = w.text
	}
	return result
}

// programName drops the folder, the letter case and the Windows extension.
func programName(text string) string {
	text = withDefaults(text)
	name := strings.ToLower(text[strings.LastIndexAny(text, `/\`)+1:])
	for _, extension := range []string{".exe", ".cmd", ".bat", ".ps1"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}

// inspect records what a command reaches, looking through wrappers, shells and package runners.
func (s *server) inspect(words []word) {
	if s.budget--; len(words) == 0 || s.budget < 0 {
		return
	}
	program := programName(words[0].text)
	if program == "sudo" || program == "doas" {
		s.reach(agent.RunsCommand, words[0].text, agent.MCPPrivileged)
		s.report(agent.MCPPrivileged, words[0].span, words[0].text+" runs "+s.subject+" as root", "run the server as an ordinary user")
	}
	if inner := s.wrapped(program, words); len(inner) > 0 {
		s.inspect(inner)
		return
	}
	if isShell(program) {
		s.inspectShell(program, words)
		return
	}
	s.reach(agent.RunsCommand, words[0].text, "")
	if s.inspectContainer(program, words[1:]) {
		return
	}
	name, args, fetches := s.inspectPackages(program, words[1:])
	if !fetches {
		name, args = program, words[1:]
		if rating := s.source.Catalogue.Command(shell.FromArgs(texts(words)).Text); rating.Tier == tier.Destructive {
			s.item.Tier = tier.Destructive
		}
	}
	s.inspectArguments(name, args)
	// Launchers of every kind, from "op run" to "mise exec", put the real command after "--".
	if i := slices.IndexFunc(args, func(w word) bool { return w.text == "--" }); i >= 0 && i+1 < len(args) {
		if next := programName(args[i+1].text); isShell(next) || isRunner(next) {
			s.inspect(args[i+1:])
		}
	}
}

// wrapped returns the command that a plain wrapper runs, or nil.
func (s *server) wrapped(program string, words []word) []word {
	args := words[1:]
	switch {
	case program == "cmd":
		// "cmd /c npx ..." is how Windows starts a package runner. It is a shell only when it is used as one.
		if inner := afterCmdSwitch(args); !strings.ContainsAny(strings.Join(texts(inner), " "), "&|<>^\n") {
			return inner
		}
	case program == "wsl":
		return afterFlags(args, "-d --distribution -u --user --cd --shell-type")
	case wordlist.Has("env cross-env sudo doas nohup exec nice stdbuf setsid command", program):
		inner := afterFlags(args, "-u -g -C -n -a --unset --user --group --chdir")
		for len(inner) > 0 && strings.Contains(inner[0].text, "=") {
			name, value, _ := strings.Cut(inner[0].text, "=")
			s.inspectVariable(name, word{value, inner[0].span})
			inner = inner[1:]
		}
		if len(inner) == 1 {
			return split(inner[0]) // env -S
		}
		return inner
	case program == "timeout":
		if inner := afterFlags(args, "-s -k --signal --kill-after"); len(inner) > 1 {
			return inner[1:]
		}
	}
	return nil
}

// afterFlags drops the leading flags, of which those in valued take a value.
func afterFlags(args []word, valued string) []word {
	for len(args) > 0 && strings.HasPrefix(args[0].text, "-") {
		if wordlist.Has(valued, args[0].text) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

// inspectArguments finds the paths and URLs that a program is given.
func (s *server) inspectArguments(program string, args []word) {
	bridge := isBridge(program)
	flag := ""
	for _, arg := range args {
		value := arg
		if name, rest, found := strings.Cut(arg.text, "="); found && strings.HasPrefix(name, "-") {
			flag, value.text = name, rest
		}
		switch _, isURL := parseEndpoint(value.text); {
		case isURL && bridge:
			s.checkEndpoint(value, slices.ContainsFunc(args, func(w word) bool { return namesAuthentication(w.text) }))
			bridge = false
		case isURL:
			s.reachURL(value)
		case !namesRoute(flag):
			s.inspectPaths(value)
		}
		if flag = ""; strings.HasPrefix(arg.text, "-") && value == arg {
			flag = arg.text
		}
	}
}
