package usage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// commandPattern returns what goes in the parentheses of a rule for the step.
func (s settings) commandPattern(next step) string {
	if len(next.Words) > 2 && next.Name() == "gh" && next.Words[1].Value == "api" {
		return endpointPattern(next)
	}
	return s.head(next) + " *"
}

// fits reports whether a pattern matches the step. It does not where options stand between the words that it keeps.
func (s settings) fits(pattern string, next step) bool {
	command := s.unwrapped(next.Command)
	texts, values := collect.Map(command.Words, func(word shell.Word) string { return word.Text }), command.Values()
	return slices.ContainsFunc(rule.Parse(pattern, agent.Allow).Patterns, func(p wildcard.Pattern) bool {
		return next.tool == "PowerShell" || p.Match(strings.Join(texts, " ")) || p.Match(strings.Join(values, " "))
	})
}

func (s settings) head(next step) string {
	if next.Name() == "sudo" { // whatever follows, the rule to write is about sudo
		return "sudo"
	}
	command := s.unwrapped(next.Command)
	return cmp.Or(s.catalogueFor(next.tool).Head(command), command.Name())
}

// unwrapped drops the wrappers that the client looks through, as the rule for what they run is enough.
func (s settings) unwrapped(command shell.Command) shell.Command {
	for slices.Contains([]string{"timeout", "time", "nice", "nohup", "stdbuf"}, command.Name()) {
		inner := s.catalogue.Inner(command)
		if len(inner) != 1 {
			break
		}
		command = inner[0]
	}
	return command
}

// subject names a step without the folder that its program is in.
func (s settings) subject(next step) string {
	head := s.head(next)
	program, _, _ := strings.Cut(head, " ")
	return shorten(paths.ReplaceHomes(head[strings.LastIndexByte(program, '/')+1:], "~"))
}

// denies returns the rules that stop a tier-4 command. They name no home folder,
// and none repeats a command with its free text, which would stop only that one call.
func (s settings) denies(tool, line string) []string {
	var patterns []string
	for _, pattern := range s.catalogueFor(tool).Denies(line) {
		general := strings.NewReplacer("*~/", "*/", "~/", "*/").Replace(paths.ReplaceHomes(pattern, "~"))
		if edits, parsed := commandEdits(general, ""); !strings.Contains(line, pattern) || parsed && len(edits) == 0 {
			patterns = append(patterns, general)
		}
	}
	return spell(ruleTool(tool), collect.Unique(patterns))
}

func spell(tool string, patterns []string) []string {
	return collect.Map(patterns, func(pattern string) string { return rule.Spell(tool, pattern) })
}

// ownerSegments says how many segments after the first name whose an endpoint is.
var ownerSegments = map[string]int{"repos": 2, "orgs": 1, "users": 1}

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
	kept, rest := segments[0], segments[1:]
	owner := ownerSegments[kept]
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
