package lastmatch

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// DeadCommand finds the mistakes in a shell rule that both clients share.
// split returns the texts that the client looks up for a command line.
func DeadCommand(entry *Entry, split func(line string) []string) *Dead {
	if stem, found := strings.CutSuffix(entry.Pattern, ":*"); found && takesNoColon(stem) {
		return &Dead{Reason: "matches only a literal colon: the :* suffix is Claude Code's", Pattern: stem + " *", Moot: entry.Action != agent.Allow}
	}
	if !strings.ContainsAny(entry.Pattern, "|&;") {
		return nil
	}
	pattern := wildcard.StarsAndMarks(entry.Pattern)
	line := pattern.Fill("x")
	if parts := split(line); len(parts) < 2 || ParseLine(line).Faulty || slices.ContainsFunc(parts, pattern.Match) {
		return nil
	}
	// Between two wildcards an operator can still match, inside quotes.
	head, tail := pattern.Prefix(), entry.Pattern[strings.LastIndexAny(entry.Pattern, "*?")+1:]
	program, _, _ := strings.Cut(head, " ")
	return &Dead{
		Reason: "never matches a chain or pipeline, because the client splits it and matches each command alone",
		Fix:    "write a rule for one of the commands",
		Moot:   holdsOperator(head) && !wordlist.Has("if for while until case select function", program) || holdsOperator(tail) && entry.Action != agent.Allow,
	}
}

// holdsOperator reports whether text has a shell operator that nothing in it can quote or enclose.
func holdsOperator(text string) bool {
	return !strings.ContainsAny(text, "\"'`(){}[]<\\\n") &&
		slices.ContainsFunc([]string{" | ", " && ", " || ", " ; "}, func(operator string) bool { return strings.Contains(text, operator) })
}

// takesNoColon reports whether no real command continues stem with a colon, as `npm run test:unit` does.
func takesNoColon(stem string) bool {
	words := strings.Split(stem, " ")
	last := words[len(words)-1]
	switch {
	case last == "" || strings.ContainsAny(last, "*?") || words[0] == "*":
		return false
	case len(words) == 1:
		return true
	case len(words) == 2:
		return strings.HasPrefix(last, "-") && !strings.Contains(last, "=") && wordlist.Has("rm chmod chown bash sh python python3 node", words[0]) ||
			wordlist.Has("aws brew cargo docker gcloud gh git go helm kubectl npm pip sudo terraform uv", words[0]) && !strings.HasPrefix(last, "-")
	}
	return len(words) == 3 && (words[0] == "gh" && words[1] != "api" || words[0] == "git" && strings.HasPrefix(last, "-") && !strings.Contains(last, "="))
}

// DeadSpelling finds a tool key or pattern in Claude Code's syntax. tools lists the names that it has in lower case.
func DeadSpelling(entry *Entry, tools string) *Dead {
	name, _, scoped := strings.Cut(entry.Tool, "(")
	if lower := strings.ToLower(name); (scoped || lower != name) && wordlist.Has(tools, lower) {
		return &Dead{Reason: "names no tool: the key is " + lower + ", and patterns go in a map below it", Fix: "move it under \"" + lower + "\"", Moot: true}
	}
	return nil
}
