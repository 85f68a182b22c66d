package usage

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/shell"
	"github.com/permgate/permgate/pkg/internal/tier"
)

// commandPattern returns what goes in the parentheses of a rule for the step.
func (s settings) commandPattern(next step) string {
	if len(next.Words) > 2 && next.Name() == "gh" && next.Words[1].Value == "api" {
		return endpointPattern(next)
	}
	return s.head(next) + " *"
}

func (s settings) head(next step) string {
	if next.Name() == "sudo" { // whatever follows, the rule to write is about sudo
		return "sudo"
	}
	command := next.Command
	// The client looks through these, so the rule for what they run is enough.
	for slices.Contains([]string{"timeout", "time", "nice", "nohup", "stdbuf"}, command.Name()) {
		inner := s.catalogue.Inner(command)
		if len(inner) != 1 {
			break
		}
		command = inner[0]
	}
	return cmp.Or(s.catalogueFor(next.tool).Head(command), command.Name())
}

// subject names a step without the folder that its program is in.
func (s settings) subject(next step) string {
	head := s.head(next)
	program, _, _ := strings.Cut(head, " ")
	return shorten(replaceHomes(head[strings.LastIndexByte(program, '/')+1:], "~"))
}

// denies returns the rules that stop a tier-4 command. They name no home folder,
// and none repeats a command with its free text, which would stop only that one call.
func (s settings) denies(tool, line string) []string {
	var patterns []string
	for _, pattern := range s.catalogueFor(tool).Denies(line) {
		general := strings.NewReplacer("*~/", "*/", "~/", "*/").Replace(replaceHomes(pattern, "~"))
		if edits, parsed := commandEdits(general, ""); !strings.Contains(line, pattern) || parsed && len(edits) == 0 {
			patterns = appendNew(patterns, general)
		}
	}
	return spell(ruleTool(tool), patterns)
}

func spell(tool string, patterns []string) []string {
	rules := make([]string, len(patterns))
	for i, pattern := range patterns {
		rules[i] = rule.Spell(tool, pattern)
	}
	return rules
}

// endpointPattern keeps the kind of endpoint that gh api reads, and leaves out whose it is.
func endpointPattern(next step) string {
	if next.Tier != tier.ReadOnly {
		return "gh api *"
	}
	// The flags before the endpoint stay, or the rule would not match.
	lead, words := "gh api ", next.Words[2:]
	for len(words) > 0 && strings.HasPrefix(words[0].Value, "-") {
		size := 1
		if slices.Contains([]string{"-X", "--method", "-H", "--header", "-q", "--jq", "-t", "--template", "--hostname", "--cache"}, words[0].Value) {
			size = min(2, len(words))
		}
		lead, words = lead+shell.FromWords(words[:size]).Text+" ", words[size:]
	}
	if len(words) == 0 {
		return lead + "*"
	}
	route, _, _ := strings.Cut(words[0].Value, "?")
	route, rooted := strings.CutPrefix(route, "/")
	segments := strings.Split(route, "/")
	kept, owner := segments[0], 0
	switch kept {
	case "repos":
		owner = 2
	case "orgs", "users":
		owner = 1
	}
	rest := segments[1:]
	if owner > 0 && len(rest) > owner {
		kept, rest = kept+"/*/"+rest[owner], rest[owner+1:]
	}
	if rooted {
		kept = "/" + kept
	}
	if len(rest) > 0 {
		kept += "/"
	}
	return lead + kept + "*"
}

// scriptPaths rewrites the path of a script so that it is the same from every checkout and worktree.
type scriptPaths struct {
	root string
	// inRepository reports whether the repository has a file at that path.
	inRepository func(path string) bool
}

// rewrite returns line with each script that it runs or sources named from the repository's root.
func (p scriptPaths) rewrite(line, project string) string {
	if !strings.Contains(line, "/") {
		return line
	}
	commands, _ := shell.Commands(line) // a line that does not parse stays as it is
	var out strings.Builder
	done := 0
	for _, command := range commands {
		word, found := scriptWord(command)
		if !found || command.Offset < done {
			continue
		}
		if relative := p.relative(word.Value, project); relative != word.Value {
			at := command.Offset + strings.Index(command.Text, word.Text)
			out.WriteString(line[done:at] + shell.Quote(relative))
			done = at + len(word.Text)
		}
	}
	return out.String() + line[done:]
}

func scriptWord(command shell.Command) (shell.Word, bool) {
	at := 0
	switch command.Name() {
	case "source", ".", "bash", "sh", "zsh", "python", "python3", "node":
		at = 1
	}
	if at >= len(command.Words) || !strings.Contains(command.Words[at].Value, "/") || strings.ContainsAny(command.Words[at].Value, "\n;|&") {
		return shell.Word{}, false
	}
	return command.Words[at], strings.Contains(command.Text, command.Words[at].Text)
}

func (p scriptPaths) relative(script, project string) string {
	if !strings.ContainsAny(script[:1], "/~$.") || strings.HasPrefix(script, "./") && !strings.HasPrefix(script, "./.agent/") {
		return script
	}
	relative, found := p.locate(script, project)
	switch {
	case !found:
		return script
	case !strings.Contains(relative, "/"):
		return "./" + relative
	}
	return relative
}

func (p scriptPaths) locate(script, project string) (string, bool) {
	if at := strings.LastIndex(script, "/.agent/"); at >= 0 {
		return script[at+1:], true
	}
	if script[0] != '/' {
		for _, variable := range []string{"$CLAUDE_PROJECT_DIR/", "${CLAUDE_PROJECT_DIR}/"} {
			if rest, found := strings.CutPrefix(script, variable); found {
				return rest, true
			}
		}
		return "", false
	}
	script = path.Clean(script)
	// The longest ending that the repository holds finds a worktree wherever it is kept.
	// A bare name or a bin/ would also find /usr/bin/test.
	for rest := script[1:]; strings.Contains(rest, "/") && !strings.HasPrefix(rest, "bin/"); _, rest, _ = strings.Cut(rest, "/") {
		if p.inRepository(rest) && !isSystemPath(script) {
			return rest, true
		}
	}
	for _, folder := range []string{project, p.root} {
		if relative := portablePath(script, folder); relative[0] != '/' && relative[0] != '~' {
			return relative, true
		}
	}
	return "", false
}

func isSystemPath(script string) bool {
	first, _, _ := strings.Cut(script[1:], "/")
	return first == "usr" || first == "etc" || first == "bin" || first == "sbin"
}
