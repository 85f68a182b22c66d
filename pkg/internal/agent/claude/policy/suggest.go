package policy

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// mostRounds bounds how often the catalogue is asked what still runs after its own denies.
const mostRounds = 4

// closeCommands gives an assessment the guards after which allow admits no tier-4 command
// that the catalogue knows and still has a use, or else what to do in their place.
func (a *assessor) closeCommands(assessment *agent.Assessment, allow *listed, reach tier.Reach, approves callTest) {
	if allow.Exact {
		assessment.Advice = denyCancels
		return
	}
	var denied, asked, deny, ask []string
	for round := 0; reach.Tier == tier.Destructive; round++ {
		if len(reach.Deny)+len(reach.Ask) == 0 || round == mostRounds {
			assessment.Advice = noDenyCloses
			return
		}
		denied, asked = append(denied, reach.Deny...), append(asked, reach.Ask...)
		needed, prompts := a.neededDenies(a.spellDenies(allow.Tool, denied)), a.spellDenies(allow.Tool, asked)
		guarded := a.clientWith(slices.Concat(needed, a.parse(agent.Deny, prompts...))...)
		reach = a.catalogueFor(allow.Tool).Worst(allow.commandPatterns(), func(command string) bool {
			call := rule.Call(allow.Tool, command)
			return guarded.Verdict(call) != agent.Deny && approves(call)
		})
		deny, ask = needed.texts(), prompts
	}
	if reach.Example == "" {
		assessment.Advice = denyCancels
		return
	}
	assessment.Deny, assessment.Ask = deny, ask
}

// spellDenies turns the catalogue's patterns, in which * is a wildcard and no more, into rules that match just the same.
func (p *Policy) spellDenies(tool string, patterns []string) []string {
	var rules []string
	for _, pattern := range patterns {
		// The client reads "a *" as "a" too.
		if slices.Contains(patterns, pattern+" *") && !strings.Contains(pattern, "*") {
			continue
		}
		bare, takesArguments := strings.CutSuffix(pattern, " *")
		wouldAddBare := takesArguments && !strings.Contains(bare, "*") && !slices.Contains(patterns, bare)
		// A second * takes the special meaning from a final :*, and from a final " *" the bare command.
		if strings.HasSuffix(pattern, ":*") || wouldAddBare && p.isOrdinary(tool, bare) {
			pattern += "*"
		}
		if text := rule.Spell(tool, pattern); !slices.Contains(rules, text) && rule.Parse(text, agent.Deny).Dead == nil {
			rules = append(rules, text)
		}
	}
	return rules
}

// isOrdinary reports whether someone would run command as it stands. One that ends in a flag lacks its argument.
func (p *Policy) isOrdinary(tool, command string) bool {
	return !strings.HasPrefix(lastWord(command), "-") && p.catalogueFor(tool).Command(command).Tier != tier.Destructive
}

func firstWord(command string) string { return strings.SplitN(command, " ", 2)[0] }
func lastWord(command string) string  { return command[strings.LastIndexByte(command, ' ')+1:] }

// neededDenies returns those of the deny rules that add something to the live guards and to each other.
func (s *search) neededDenies(texts []string) ruleList {
	set := newRuleSet(s.parse(agent.Deny, texts...))
	dropped := map[*listed]bool{}
	for _, deny := range slices.Backward(set.all()) {
		others := set.where(func(r *listed) bool { return r != deny && !dropped[r] })
		dropped[deny] = s.cover(deny.regionsToCover(), others, s.rules().where(s.reliesOn)) != nil
	}
	return set.all().where(func(r *listed) bool { return !dropped[r] })
}

// denyReads returns the deny rules that take the secrets we know out of a
// rule that also reads ordinary files. Writes cannot be closed by a list.
func (a *assessor) denyReads(grant prove.Grant, sensitive, ordinary []agent.Call) []string {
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
			deny = append(deny, rule.Spell("Read", anchored(a.secretPlace(call.Input))))
		}
	}
	return a.neededDenies(deny).texts()
}

// secretPlace returns the pattern for the topmost folder above file that holds only secrets, or file itself.
func (a *assessor) secretPlace(file string) string {
	for at := len("~/"); at < len(file); at++ {
		if file[at] == '/' && a.catalogue.Path(false, file[:at]+"/a.txt").Tier == tier.Destructive {
			return file[:at] + "/**"
		}
	}
	return file
}

// nearMiss returns a note on how a guard that was written to stop the same thing misses reach's example.
func (a *assessor) nearMiss(tool string, reach tier.Reach) []string {
	const mostGuards = 64
	if a.guardsByProgram == nil {
		live := a.rules().all().where(func(r *listed) bool { return r.isGuard() && r.Kind == rule.Command && r.Dead == nil })
		a.guardsByProgram = collect.Groups(live, func(r *listed) string { return firstWord(r.Patterns[0].Prefix()) })
		a.purposes = map[*listed]string{}
	}
	guards := a.guardsByProgram[firstWord(reach.Example)]
	for _, guard := range guards[:min(len(guards), mostGuards)] {
		if guard.Tool == tool && a.purpose(guard) == reach.Reason {
			return []string{a.cite(guard) + " " + whyItMisses(guard, reach.Example) + "."}
		}
	}
	return nil
}

func (a *assessor) purpose(guard *listed) string {
	if _, known := a.purposes[guard]; !known {
		a.purposes[guard] = a.catalogueFor(guard.Tool).Worst(guard.Patterns, anyCommand).Reason
	}
	return a.purposes[guard]
}

func whyItMisses(guard *listed, example string) string {
	start := strings.TrimSpace(guard.Patterns[0].Prefix())
	flag := lastWord(start)
	rest, sameStart := strings.CutPrefix(example, strings.TrimSuffix(start, flag))
	switch {
	case guard.Exact:
		return "stops only that exact command"
	case sameStart && strings.HasPrefix(flag, "-") && !strings.HasPrefix(rest, "-"):
		return "stops that flag only when it comes first"
	}
	return "does not match this spelling"
}
