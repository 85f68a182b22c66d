package claude

import (
	"regexp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// matchesTools reports whether the client compares the site's matcher with the name of a tool.
func (site hookSite) matchesTools() bool {
	return site.live && wordlist.Has("PreToolUse PostToolUse PostToolUseFailure PermissionRequest", site.event)
}

// matcherNames returns the tools that a matcher lists, or nil for a regular expression.
func matcherNames(matcher string) []string {
	if !rule.IsWord(matcher, "_- ,|") {
		return nil
	}
	names := strings.FieldsFunc(matcher, func(char rune) bool { return char == '|' || char == ',' })
	return collect.Map(names, strings.TrimSpace)
}

// ruleAsMatcher returns the tool of a matcher such as Bash(git commit *), which as a regular expression does not match that tool.
func ruleAsMatcher(site hookSite) string {
	tool, rest, _ := strings.Cut(site.matcher, "(")
	if !site.matchesTools() || !wordlist.Has("Bash Read Edit Write WebFetch", tool) || !strings.HasSuffix(rest, ")") || strings.Contains(rest, "|") {
		return ""
	}
	if pattern, err := regexp.Compile(site.matcher); err == nil && pattern.MatchString(tool) || strings.HasPrefix(rest, "?") {
		return ""
	}
	return tool
}

// reviewMatcherNames reports each name in a matcher that no tool has. Unlike a regular expression, a name is compared exactly.
func (r *reading) reviewMatcherNames(at keyPath, site hookSite, matcher *document.Node) {
	if !site.matchesTools() {
		return
	}
	names := matcherNames(site.matcher)
	for _, name := range collect.Unique(names) {
		meant := meantByMatcher(name)
		if meant == "" || slices.Contains(names, meant) {
			continue
		}
		if r.skipped++; r.skipped > maxMistakes {
			return
		}
		r.file.Problems = append(r.file.Problems, agent.Problem{
			Kind: agent.DeadRule, Span: matcher.Span, Subject: at.String(), Since: format.V2,
			Message: at.String() + " is compared exactly, and no tool is called " + name + ", so the hook never runs for it",
			Fix:     "write " + meant,
		})
	}
}

// meantByMatcher returns what to write for a server's name, a tool in the wrong letter case or tools with spaces between; or "".
func meantByMatcher(name string) string {
	if words := strings.Fields(name); len(words) > 1 {
		return strings.Join(words, "|")
	}
	if parsed, _ := mcpname.Parse(name); mcpname.Is(name) && parsed.Server != "" && parsed.Tool == "" {
		return strings.TrimSuffix(name, "__") + "__.*"
	}
	if dead := rule.Parse(name, agent.Deny).Dead; dead != nil && len(dead.Spellings) == 1 && strings.EqualFold(dead.Spellings[0], name) {
		return dead.Spellings[0]
	}
	return ""
}
