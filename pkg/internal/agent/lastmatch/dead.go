package lastmatch

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Dead explains a rule that cannot do what it appears to.
type Dead struct {
	// Reason completes a sentence that starts with the rule.
	Reason, Fix string
	// Pattern is the spelling that works, if there is one.
	Pattern string
	// DecidesNothing marks a rule that decides no real call, so that adding or deleting it changes nothing.
	DecidesNothing bool
}

func (d *Dead) defect(rule *Rule) *Defect {
	if d.Pattern == "" {
		return newDefect(agent.DeadRule, d.Reason, d.Fix)
	}
	defect := newDefect(agent.DeadRule, d.Reason, "write "+document.Quote(d.Pattern))
	if rule.Action != agent.Allow {
		defect.Mend = new(document.Replace(rule.at.Key, d.Pattern))
	}
	return defect
}

// DeadCommand finds the mistakes in a shell rule that both clients share.
// split returns the texts that the client looks up for a command line.
func DeadCommand(rule *Rule, split func(*Line) []string) *Dead {
	isGuard := rule.Action != agent.Allow
	if stem, found := strings.CutSuffix(rule.Pattern, ":*"); found && takesNoColon(stem) {
		const reason = "matches only a literal colon: the :* suffix is Claude Code's"
		return &Dead{Reason: reason, Pattern: stem + " *", DecidesNothing: isGuard}
	}
	if !strings.ContainsAny(rule.Pattern, "|&;") {
		return nil
	}
	pattern := wildcard.StarsAndMarks(rule.Pattern)
	line := ParseLine(pattern.Fill("x"))
	if parts := split(line); len(parts) < 2 || line.Faulty || slices.ContainsFunc(parts, pattern.Match) {
		return nil
	}
	// Between two wildcards an operator can still match, inside quotes.
	head, tail := pattern.Prefix(), rule.Pattern[strings.LastIndexAny(rule.Pattern, "*?")+1:]
	program, _, _ := strings.Cut(head, " ")
	isCompound := wordlist.Has("if for while until case select function", program)
	return &Dead{
		Reason:         "never matches a chain or pipeline, because the client splits it and matches each command alone",
		Fix:            "write a rule for one of the commands",
		DecidesNothing: holdsOperator(head) && !isCompound || holdsOperator(tail) && isGuard,
	}
}

// holdsOperator reports whether text has a shell operator that nothing in it can quote or enclose.
func holdsOperator(text string) bool {
	holds := func(operator string) bool { return strings.Contains(text, operator) }
	return !strings.ContainsAny(text, "\"'`(){}[]<\\\n") && slices.ContainsFunc([]string{" | ", " && ", " || ", " ; "}, holds)
}

// takesNoColon reports whether no real command continues stem with a colon, as `npm run test:unit` does.
func takesNoColon(stem string) bool {
	words := strings.Split(stem, " ")
	program, last := words[0], words[len(words)-1]
	isFlag := strings.HasPrefix(last, "-") && !strings.Contains(last, "=")
	switch {
	case last == "" || strings.ContainsAny(last, "*?") || program == "*":
		return false
	case len(words) == 2 && strings.HasPrefix(last, "-"):
		return isFlag && wordlist.Has("rm chmod chown bash sh python python3 node", program)
	case len(words) == 2:
		return wordlist.Has("aws brew cargo docker gcloud gh git go helm kubectl npm pip sudo terraform uv", program)
	case len(words) == 3:
		return program == "gh" && words[1] != "api" || program == "git" && isFlag
	}
	return len(words) == 1
}

// DeadSpelling finds a tool key or pattern in Claude Code's syntax. tools lists the names that it has in lower case.
func DeadSpelling(rule *Rule, tools string) *Dead {
	name, _, scoped := strings.Cut(rule.Tool, "(")
	if lower := strings.ToLower(name); (scoped || lower != name) && wordlist.Has(tools, lower) {
		reason := "names no tool: the key is " + lower + ", and patterns go in a map below it"
		return &Dead{Reason: reason, Fix: `move it under "` + lower + `"`, DecidesNothing: true}
	}
	return nil
}
