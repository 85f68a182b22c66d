package policy

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

// mostRounds bounds how often the catalogue is asked what still runs after its own denies.
const mostRounds = 4

// closeCommand returns the deny rules after which e admits no tier-4 command
// that the catalogue knows and still has a use, or else what to do in their place.
func (a *assessor) closeCommand(e *entry, reach tier.Reach, runs func(string) bool) (deny []string, advice string) {
	if e.Exact {
		return nil, denyCancels
	}
	var patterns []string
	for round := 0; reach.Tier == tier.Destructive; round++ {
		if len(reach.Deny) == 0 || round == mostRounds {
			return nil, noDenyCloses
		}
		patterns = append(patterns, reach.Deny...)
		deny = a.missing(a.spell(e.Tool, patterns))
		denied := a.evaluator(listOf(agent.Deny, deny...)...)
		reach = a.catalogueFor(e.Tool).Admits(commandPatterns(e), func(command string) bool {
			return denied.Verdict(rule.Call(e.Tool, command)) != agent.Deny && runs(command)
		})
	}
	if reach.Example == "" {
		return nil, denyCancels
	}
	return deny, ""
}

// spell turns the catalogue's patterns, in which nothing is implied, into rules that match just that.
func (a *analysis) spell(tool string, patterns []string) []string {
	var rules []string
	for _, pattern := range patterns {
		if slices.Contains(patterns, pattern+" *") && !strings.Contains(pattern, "*") {
			continue
		}
		bare, takesArguments := strings.CutSuffix(pattern, " *")
		impliesBare := takesArguments && !strings.Contains(bare, "*") && !slices.Contains(patterns, bare)
		// A second * takes the special meaning from a final :*, and from a final " *" the bare command.
		if strings.HasSuffix(pattern, ":*") || impliesBare && a.isOrdinary(tool, bare) {
			pattern += "*"
		}
		if text := rule.Spell(tool, pattern); !slices.Contains(rules, text) && rule.Parse(text, agent.Deny).Dead == nil {
			rules = append(rules, text)
		}
	}
	return rules
}

// isOrdinary reports whether someone would run command as it stands. One that ends in a flag lacks its argument.
func (a *analysis) isOrdinary(tool, command string) bool {
	return !strings.HasPrefix(command[strings.LastIndexByte(command, ' ')+1:], "-") && a.catalogueFor(tool).Command(command).Tier != tier.Destructive
}

// missing returns those of the deny rules that add something to the live guards and to each other.
func (a *analysis) missing(texts []string) []string {
	set := a.newRuleSet(listOf(agent.Deny, texts...))
	dropped := map[*entry]bool{}
	for _, e := range slices.Backward(set.entries) {
		others := cover{set, func(other *entry) bool { return other != e && !dropped[other] }}
		dropped[e] = a.proof(e.demanded(), others, cover{a.rules(), a.reliesOn}) != nil
	}
	var needed []string
	for _, e := range set.entries {
		if !dropped[e] {
			needed = append(needed, e.Text)
		}
	}
	return needed
}

// closeReads returns the deny rules that take the secrets we know out of a
// rule that also reads ordinary files. Writes cannot be closed by a list.
func (a *assessor) closeReads(grant prove.Grant, sensitive, ordinary []agent.Call) []string {
	if worst, found := grant.Worst(ordinary); !found || worst.Tier == tier.Destructive {
		return nil
	}
	var deny []string
	for _, call := range sensitive {
		switch {
		case !grant.Approves(call):
		case call.Tool != "Read":
			return nil
		default:
			deny = append(deny, rule.Spell("Read", a.secretPlace(call.Input)))
		}
	}
	return a.missing(deny)
}

// secretPlace returns the pattern for the topmost folder above file that holds only secrets, or for file itself.
func (a *assessor) secretPlace(file string) string {
	anchor := ""
	if in, _ := locate(file); in == systemFiles {
		anchor = "/"
	}
	for at := len("~/"); at < len(file); at++ {
		if file[at] == '/' && a.catalogue.Path(false, file[:at]+"/a.txt").Tier == tier.Destructive {
			return anchor + file[:at] + "/**"
		}
	}
	return anchor + file
}

// neighbour is a command guard, with what it was written to stop.
type neighbour struct {
	*entry
	stops func() string
}

// mostNeighbours bounds the guards of one program that are looked at for a note.
const mostNeighbours = 64

// misses says how a guard that was written to stop the same thing misses this spelling.
func (a *assessor) misses(tool string, reach tier.Reach) []string {
	if a.neighbours == nil {
		a.neighbours = map[string][]*neighbour{}
		for _, e := range a.rules().entries {
			if e.isGuard() && e.Kind == rule.Command && e.Dead == nil {
				a.meet(e)
			}
		}
	}
	program, _, _ := strings.Cut(reach.Example, " ")
	for _, guard := range a.neighbours[program] {
		if guard.Tool == tool && guard.stops() == reach.Reason {
			return []string{fmt.Sprintf("%s %s.", a.cite(guard.entry), miss(guard.entry, reach.Example))}
		}
	}
	return nil
}

func (a *assessor) meet(guard *entry) {
	program, _, _ := strings.Cut(guard.Patterns[0].Prefix(), " ")
	if len(a.neighbours[program]) == mostNeighbours {
		return
	}
	a.neighbours[program] = append(a.neighbours[program], &neighbour{guard, sync.OnceValue(func() string {
		return a.catalogueFor(guard.Tool).Admits(guard.Patterns, func(string) bool { return true }).Reason
	})})
}

func miss(guard *entry, example string) string {
	start := strings.TrimSpace(guard.Patterns[0].Prefix())
	flag := start[strings.LastIndexByte(start, ' ')+1:]
	before := strings.TrimSuffix(start, flag)
	rest, sameStart := strings.CutPrefix(example, before)
	switch {
	case guard.Exact:
		return "stops only that exact command"
	case sameStart && strings.HasPrefix(flag, "-") && !strings.HasPrefix(rest, "-"):
		return "stops that flag only when it comes first"
	}
	return "does not match this spelling"
}

// cite names a rule and its place, for a message about this file.
func (p *policy) cite(e *entry) string {
	if p.owns(e) {
		return fmt.Sprintf("%s on line %d", e.Text, e.source.Span.Line)
	}
	return fmt.Sprintf("%s at %s:%d", e.Text, e.source.Span.File, e.source.Span.Line)
}
