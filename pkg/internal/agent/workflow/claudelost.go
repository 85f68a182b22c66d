package workflow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// rulesIn returns the rules that words were meant to be.
func rulesIn(words []text) []text {
	if len(words) == 0 {
		return nil
	}
	return collect.Where(piecesOf(join(words, " ")), func(piece text) bool { return claude.IsRuleText(piece.s) })
}

func deniesIn(options []option) []text {
	flags := collect.Where(options, func(flag option) bool { return wordlist.Has(denyFlags, flag.name) })
	return collect.Flat(flags, func(flag option) []text { return rulesIn(flag.values) })
}

var denyFlag = lazy.Regexp(`--disallowed(?:Tools|-tools)\b`)

// deniesFrom reads on from each deny flag of a text that the action does not take for arguments.
func deniesFrom(lost text) []text {
	var rules []text
	starts := append(denyFlag().FindAllStringIndex(lost.s, -1), []int{len(lost.s)})
	for i, at := range starts[:len(starts)-1] {
		words, _ := splitArguments(lost.slice(at[0], starts[i+1][0]), false)
		options, _ := actionOptions(words)
		rules = append(rules, deniesIn(options)...)
	}
	return rules
}

// reportSplitting reports the rules that claude_args spells and that do not reach the client as they were meant.
func (c *claudeStep) reportSplitting(words []argument, options, wiped []option, dropped text) {
	// What follows a # on its own line is a comment, as it was meant to be.
	if lineEnd := strings.IndexByte(dropped.s, '\n'); lineEnd >= 0 {
		rest := dropped.from(lineEnd)
		if last := options[max(len(options)-1, 0):]; len(last) == 1 && wordlist.Has(denyFlags, last[0].name) {
			rest = join([]text{rest.standingFor(last[0].name), rest}, "")
		}
		c.reportLost(deniesFrom(rest), "the action drops everything after the # on line "+strconv.Itoa(dropped.span().Line))
	}
	c.reportLost(deniesIn(wiped), "a later --disallowedTools without a value wipes it")
	for i, word := range words {
		switch {
		case word.apostrophe:
			c.reportLost(deniesFrom(word.text), "an apostrophe before it opens a quote")
		case wordlist.Has(denyFlags, word.s) && i+1 < len(words) && words[i+1].s == "":
			rest, _ := actionOptions(slices.Concat(words[i:i+1], words[i+2:]))
			c.reportLost(deniesIn(rest[:1]), `an empty word or a \ stands between the flag and its list`)
		case word.bareParenthesis && c.version() == version{claimed: true}:
			c.file.Problems = append(c.file.Problems, agent.Problem{
				Kind: agent.DeadRule, Span: word.span(), Subject: c.shown(word.s), Quiet: true,
				Message: c.shown(word.s) + " is not in quotes, so an action before " + quotesFixedIn + " reads it as the whole tool",
				Fix:     `write "` + c.shown(word.s) + `"`,
			})
		}
	}
	for _, flag := range collect.Where(options, func(flag option) bool { return wordlist.Has(allowFlags+" "+denyFlags, flag.name) }) {
		c.reportTorn(flag)
	}
}

// reportTorn reports a rule with a space and without quotes. The action takes its halves for two, and joins them with a comma.
func (c *claudeStep) reportTorn(flag option) {
	for _, meant := range rulesIn(flag.values) {
		if !slices.ContainsFunc(flag.values, func(word text) bool { return strings.Contains(word.s, meant.s) }) {
			c.file.Problems = append(c.file.Problems, agent.Problem{
				Kind: agent.DeadRule, Span: meant.span(), Subject: c.shown(meant.s),
				Message: c.shown(meant.s) + " is not in quotes, so the action puts a comma in place of each space and it matches no command",
				Fix:     "write " + flag.name + ` "` + c.shown(meant.s) + `"`,
			})
		}
	}
}

func (c *claudeStep) reportLost(rules []text, cause string) {
	if len(rules) == 0 {
		return
	}
	names := collect.Map(rules, func(rule text) string { return c.shown(rule.s) })
	fix := `write --disallowedTools "` + strings.Join(names, ",") + `" on the first line of claude_args, and each comment on a line of its own`
	if strings.HasSuffix(cause, "claude_args") {
		fix = `write disallowed_tools: "` + strings.Join(names, ",") + `"`
	}
	c.file.Problems = append(c.file.Problems, agent.Problem{
		Kind: agent.DeadRule, Span: rules[0].span(), Subject: names[0],
		Message: "the deny of " + phrase.Enumerate(names) + " never reaches the client: " + cause, Fix: fix,
	})
}
