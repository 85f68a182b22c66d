package mcp

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// word is one argument, with the place of the string that holds it.
type word struct {
	text string
	span finding.Span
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

// commandOf returns what a local server starts, and the same as a line for a reviewer to read.
func commandOf(server *document.Node) (words []word, line string) {
	var texts []string
	for i, node := range commandNodes(server) {
		if i == 0 && holdsArguments(node.Text) {
			words, texts = split(word{node.Text, node.Span}), []string{node.Text}
			continue
		}
		text := node.Text
		if text == "" || strings.ContainsAny(text, " \t\r\n'\"") {
			text = shell.Quote(text)
		}
		words, texts = append(words, word{node.Text, node.Span}), append(texts, text)
	}
	return words, strings.Join(texts, " ")
}

// holdsArguments tells a whole command line, which some clients split, from a path with a space in it.
func holdsArguments(text string) bool {
	first, _, spaced := strings.Cut(strings.TrimSpace(text), " ")
	return spaced && (isRelative(first) || strings.HasPrefix(first, "$") || strings.Contains(text, " -") || startsServers(word{text: first}))
}

// startsServers reports whether a program is a shell, a package runner or a container engine.
func startsServers(program word) bool {
	name := programName(program.text)
	isRunner := func(r runner) bool { return r.program == name }
	return isShell(name) || isEngine(name) || slices.ContainsFunc(runners[:], isRunner)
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

func texts(words []word) []string { return collect.Map(words, func(w word) string { return w.text }) }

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
	launch := s.source.Catalogue.Launch(append([]string{program}, texts(words[1:])...))
	inner := launched(words, launch)
	switch {
	case program == "cmd" && len(inner) > 0 && !strings.ContainsAny(joined(inner).text, "&|<>^\n"):
		// "cmd /c npx ..." is how Windows starts a package runner. It is a shell only when it is used as one.
		s.inspect(afterCmdSwitch(words[1:]))
	case isShell(program):
		if launch.Kind == tier.ShellLine && program != "fish" {
			inner = codeOperand(words[launch.At:], inner)
		}
		s.inspectShell(words[0], launch.Kind, inner)
	case launch.Plain && (launch.Kind == tier.Words || launch.Kind == tier.ShellLine):
		s.inspectWrapper(words, launch)
	default:
		s.inspectProgram(program, words, inner)
	}
}

// launched returns the code that a command runs, if the catalogue knows of any.
func launched(words []word, launch tier.Launch) []word {
	if launch.Kind == tier.NoLaunch {
		return nil
	}
	inner := slices.Clone(words[launch.At:])
	inner[0].text = launch.First
	return inner
}

func joined(words []word) word { return word{strings.Join(texts(words), " "), words[0].span} }

// inspectWrapper looks through a program such as env or sudo.
func (s *server) inspectWrapper(words []word, launch tier.Launch) {
	// Wrappers share one list of flags with values, in which a switch such as xvfb-run's -a takes the command for one.
	if i := slices.IndexFunc(words[1:launch.At], startsServers); i >= 0 {
		launch.At, launch.First = 1+i, words[1+i].text
	}
	inner := afterFlags(launched(words, launch), "")
	if name := words[0]; launch.Elevates {
		s.reach(agent.RunsCommand, name.text, agent.MCPPrivileged)
		s.report(agent.MCPPrivileged, name.span, name.text+" runs "+s.subject+" as root", "run the server as an ordinary user")
	}
	s.inspectArguments("", words[1:launch.At])
	if launch.Kind == tier.ShellLine && len(inner) > 0 {
		s.inspectLine(inner[0])
		return
	}
	for len(inner) > 0 && strings.Contains(inner[0].text, "=") {
		name, value, _ := strings.Cut(inner[0].text, "=")
		s.inspectVariable(name, word{value, inner[0].span})
		inner = inner[1:]
	}
	if len(inner) == 1 {
		inner = split(inner[0]) // cross-env takes a whole line
	}
	s.inspect(inner)
}

// inspectProgram reads a command that is no shell and no plain wrapper. inner is what the catalogue knows it to run.
func (s *server) inspectProgram(program string, words, inner []word) {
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
	// Launchers of every kind, known or not, put the real command after "--".
	if i := slices.IndexFunc(args, func(w word) bool { return w.text == "--" }); i >= 0 {
		inner = args[i+1:]
	}
	if len(inner) > 0 && startsServers(inner[0]) {
		s.inspect(inner)
	}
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
	// A bridge relays a remote server to a client that only starts local ones.
	bridge := wordlist.Has(bridges, program)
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

// bridges are the programs that only relay to a server at a URL.
const bridges = "mcp-remote mcp-proxy supergateway"
