package policy

import (
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/pathset"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Gaps implements agent.ListPolicy.
func (p *Policy) Gaps(required []agent.Rule) ([]agent.Gap, error) {
	if len(required) == 0 {
		return nil, nil
	}
	g := &gapFinder{search: p.newSearch(), required: p.parseRequired(required), live: p.rules().all().where(p.reliesOn)}
	g.masked = sync.OnceValue(g.maskLive)
	gaps := append(g.unmet(), g.overridden()...)
	slices.SortStableFunc(gaps, func(a, b agent.Gap) int { return a.Required - b.Required })
	return wildcard.Answer(g.Budget, slices.CompactFunc(gaps, func(a, b agent.Gap) bool { return a.Required == b.Required }))
}

// parseRequired reads rules as the lines of one file, numbered from 0,
// so that a negation reaches each earlier rule wherever that was written.
func (p *Policy) parseRequired(rules []agent.Rule) ruleList {
	rules = slices.Clone(rules)
	for i := range rules {
		rules[i].Span = finding.Span{Line: i}
	}
	return p.withRegions(eval.Parse(rules))
}

// gapFinder holds required guards against the live ones.
type gapFinder struct {
	*search
	required, live ruleList
	// masked is live as the manifest would store it, in the same order. It is needed only where a guard has changed.
	masked func() *guardSet
}

func (g *gapFinder) maskLive() *guardSet {
	rules := make([]agent.Rule, len(g.live))
	for i, guard := range g.live {
		rules[i] = guard.Source
		rules[i].Text = secret.Mask(guard.Text)
	}
	return g.newGuardSet(g.withRegions(eval.Parse(rules)))
}

// unmet returns a gap for each required guard that stops a call which the live ones do not.
func (g *gapFinder) unmet() []agent.Gap {
	var gaps []agent.Gap
	present := collect.Set(g.live, (*listed).identity)
	for _, guard := range g.required {
		if guard.role() != agent.Guarding || present[guard.identity()] {
			continue
		}
		if call, found := g.unstopped(guard, g.masked()); found {
			gap := agent.Gap{Required: guard.Position, Example: call, Now: g.client.Verdict(call)}
			if guard.GuardsLiterally() {
				gap.Since = format.V2
			}
			if negation := g.negationInside(guard, g.masked().ruleSet); negation != nil {
				gap.Exception = new(g.live[negation.Position].Source)
			}
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// overridden returns the gaps that a live ask opens in a required deny whose text is met.
func (g *gapFinder) overridden() []agent.Gap {
	var gaps []agent.Gap
	was := sync.OnceValue(func() *eval.Evaluator { return g.clientWith(g.required...) })
	now := sync.OnceValue(func() *eval.Evaluator { return g.clientWith(g.masked().all()...) })
	for i, ask := range g.live {
		if _, found := g.askWithinDeny(ask); !found {
			continue
		}
		call, _ := g.masked().all()[i].spelledOut()
		if !g.Spend(callCost) || now().Verdict(call) == agent.Deny {
			continue
		}
		for _, deciding := range decidingRules(was(), call) {
			if guard := g.required[deciding.Span.Line]; guard.isDeny() && guard.role() == agent.Guarding {
				gap := agent.Gap{Required: guard.Position, Example: call, Now: g.client.Verdict(call), Exception: new(ask.Source)}
				gaps = append(gaps, gap)
			}
		}
	}
	return gaps
}

// guardSet is a set of guards that can also be asked as the client would ask it.
type guardSet struct {
	*ruleSet
	// stopsCommand has a test for each list, by the rules that are at least as strict.
	stopsCommand [agent.Deny + 1]callTest
	// unusedWord is in none of the rules, so that only a wildcard matches it.
	unusedWord string
}

func (p *Policy) newGuardSet(guards ruleList) *guardSet {
	set := &guardSet{ruleSet: newRuleSet(guards)}
	for _, list := range [...]agent.Verdict{agent.Ask, agent.Deny} {
		asStrict := guards.where(func(r *listed) bool { return r.List >= list && r.Kind != rule.File })
		set.stopsCommand[list] = p.stoppedBy(asStrict...)
	}
	highest := pathset.Filler
	for _, char := range strings.Join(guards.texts(), " ") {
		highest = max(highest, char)
	}
	set.unusedWord = string(highest + 1)
	return set
}

// unstopped returns a call that guard stops and that others do not stop as firmly.
func (s *search) unstopped(guard *listed, others *guardSet) (agent.Call, bool) {
	asStrict, stops := others.atLeast(guard.List), others.stopsCommand[guard.List]
	// A guard for a parameter is met by one for the whole tool.
	if guard.Kind == rule.Parameter && s.cover(s.parse(agent.Ask, guard.Tool)[0].regionsToCover(), asStrict) != nil {
		return agent.Call{}, false
	}
	for _, reg := range guard.regionsToCover() {
		input, _, found := s.uncovered([]*region{reg}, asStrict)
		// A guard sees through sudo, quotes and paths, so rm * meets sudo rm * though their texts share nothing.
		if !found || reg.kind == commands && stops(s.callFor(reg, reg.text.Fill(others.unusedWord))) {
			continue
		}
		if call, found := s.firstCall(s.getsPast(reg.space, asStrict, stops), s.realistic(guard)); found {
			return call, true
		}
		return s.callFor(reg, input), true
	}
	if call, found := s.pastBareNames(guard, others); found {
		return call, true
	}
	if guard.GuardsLiterally() {
		return agent.Call{}, false // whatever holds its text will do, as its working spellings often do
	}
	guardStops := s.stoppedBy(guard)
	return s.firstCall(func(call agent.Call) bool { return !stops(call) && guardStops(call) }, guard.edgeCases("x"))
}

// pastBareNames returns a call that a path guard stops in a tool that it does not name. A bare Read
// stops the Read tool alone, whereas Read(.env) also reaches Grep and, as a deny, cat.
func (s *search) pastBareNames(guard *listed, others *guardSet) (agent.Call, bool) {
	if guard.Kind != rule.File {
		return agent.Call{}, false
	}
	paths := others.where(func(r *listed) bool { return r.List >= guard.List && r.Kind == rule.File && r.Tool == guard.Tool })
	closed := func(tool string) bool {
		return slices.ContainsFunc(others.all(), func(r *listed) bool { return r.List >= guard.List && r.Kind == rule.WholeTool && r.NamesTool(tool) })
	}
	for _, reg := range guard.regionsToCover() {
		if reg.tool != guard.Tool {
			continue
		}
		input, _, found := s.uncovered([]*region{reg}, paths)
		if !found {
			continue
		}
		switch file := s.callFor(reg, input).Input; {
		case guard.isDeny() && !closed("Bash") && guard.Tool == "Read":
			return bash("cat " + asOperand(file)), true
		case guard.isDeny() && !closed("Bash"):
			return bash("echo x > " + asOperand(file)), true
		case guard.Tool == "Read" && !closed("Grep"):
			return rule.Call("Grep", file), true
		}
	}
	return agent.Call{}, false
}

// asOperand quotes a path for the shell, but for a leading ~/.
func asOperand(file string) string {
	if rest, found := strings.CutPrefix(file, "~/"); found {
		return "~/" + shell.Quote(rest)
	}
	return shell.Quote(file)
}

// getsPast tests for the calls of a space that none of guards stops.
func (s *search) getsPast(in space, guards selection, stopsCommand callTest) callTest {
	return func(call agent.Call) bool {
		if call.Tool != in.tool {
			return false
		}
		if in.kind == commands {
			return !stopsCommand(call)
		}
		kind, file := splitAnchor(call.Input)
		return kind == in.kind && s.regionHolding(in, file, guards) == nil
	}
}

// negationInside returns the negation of live that takes back part of guard, or nil.
func (s *search) negationInside(guard *listed, live *ruleSet) *listed {
	if guard.Kind != rule.File || !slices.ContainsFunc(live.all(), (*listed).isNegation) || !s.Spend(len(live.all())) {
		return nil
	}
	asStrict := live.atLeast(guard.List)
	for _, reg := range guard.regionsToCover() {
		file, _, found := s.uncovered([]*region{reg}, asStrict)
		if !found {
			continue
		}
		for _, near := range s.regionsNear(reg, asStrict) {
			if negation := s.negationOf(near, file); negation != nil {
				return negation
			}
		}
		break
	}
	return nil
}

// negationOf returns the first negation that takes file out of a region that would otherwise hold it, or nil.
func (s *search) negationOf(reg *region, file string) *listed {
	negations := reg.owner.negations.rules
	if len(negations) == 0 || !s.holds(reg.owner.namedPaths(reg.space), file) {
		return nil
	}
	for _, negation := range slices.Backward(negations) {
		if s.holds(negation.namedPaths(reg.space), file) {
			return negation
		}
	}
	return nil
}
