package policy

import (
	"slices"
	"sync"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/pathset"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

func (p *policy) Gaps(required []agent.Rule) ([]agent.Gap, error) {
	if len(required) == 0 {
		return nil, nil
	}
	a := p.analyse()
	live := p.rules().entries.where(p.reliesOn)
	present := live.identities()
	masked := sync.OnceValue(func() *guardSet {
		rules := live.sources()
		for i := range rules {
			rules[i].Text = secret.Mask(rules[i].Text)
		}
		return p.newGuardSet(p.newEntries(rules))
	})
	var gaps []agent.Gap
	demands := p.newEntries(asOneFile(required))
	for _, e := range demands {
		if role(&e.Rule) != agent.Guarding || present[e.identity()] {
			continue
		}
		if call, open := a.opening(e, masked()); open {
			gap := agent.Gap{Required: e.position, Example: call, Now: p.client.Verdict(call)}
			if exception := a.exceptionFor(e, masked().ruleSet); exception != nil {
				gap.Exception = &live[exception.position].source
			}
			gaps = append(gaps, gap)
		}
	}
	gaps = append(gaps, a.overridden(demands, live, masked)...)
	slices.SortStableFunc(gaps, func(a, b agent.Gap) int { return a.Required - b.Required })
	return finish(a, slices.CompactFunc(gaps, func(a, b agent.Gap) bool { return a.Required == b.Required }))
}

// asOneFile lets the negations among rules reach each earlier one, wherever it was written.
func asOneFile(rules []agent.Rule) []agent.Rule {
	rules = slices.Clone(rules)
	for i := range rules {
		rules[i].Span.File = ""
	}
	return rules
}

// reliesOn reports whether e is a guard that is loaded whenever this file is, and is as much the team's.
func (p *policy) reliesOn(e *entry) bool {
	return e.isGuard() && (p.owns(e) || isShared(e.source.Span.File))
}

// guardSet is a set of guards that can also be asked as the client would ask it.
type guardSet struct {
	*ruleSet
	// stops has a test for each list, of the command rules that are at least as strict.
	stops [agent.Deny + 1]func(agent.Call) bool
	// unnamed is a word that none of the rules holds.
	unnamed string
}

func (p *policy) newGuardSet(guards entries) *guardSet {
	set := &guardSet{ruleSet: indexed(guards)}
	for _, list := range [...]agent.Verdict{agent.Ask, agent.Deny} {
		set.stops[list] = p.stopper(guards.where(func(e *entry) bool { return e.List >= list && e.Kind != rule.File }))
	}
	last := pathset.Filler
	for _, e := range guards {
		for _, char := range e.Text {
			last = max(last, char)
		}
	}
	set.unnamed = string(last + 1)
	return set
}

// opening returns a call that the guard e stops and that live does not stop as firmly.
func (a *analysis) opening(e *entry, live *guardSet) (agent.Call, bool) {
	strict := cover{live.ruleSet, atLeast(e.List)}
	stops := live.stops[e.List]
	if e.Kind == rule.Parameter && a.stopsTool(e.Tool, strict) {
		return agent.Call{}, false
	}
	for _, r := range e.demanded() {
		input, _, found := a.outside([]*region{r}, strict)
		// A guard sees through sudo, quotes and paths, so rm * meets sudo rm * though their texts share nothing.
		if !found || r.realm == commands && stops(a.call(r, r.text.Fill(live.unnamed))) {
			continue
		}
		if call, found := a.first(a.passes(r, strict, stops), a.known(e)); found {
			return call, true
		}
		return a.call(r, input), true
	}
	stopped := a.stopper(entries{e})
	return a.first(func(call agent.Call) bool { return !stops(call) && stopped(call) }, slices.Values(probes(e, "x")))
}

// passes returns a test for the calls of r's space that no guard of strict stops.
func (a *analysis) passes(r *region, strict cover, stops func(agent.Call) bool) func(agent.Call) bool {
	return func(call agent.Call) bool {
		if call.Tool != r.tool {
			return false
		}
		if r.realm == commands {
			return !stops(call)
		}
		in, file := locate(call.Input)
		return in == r.realm && a.holder(strict.set, strict.wanted, r.space, file) == nil
	}
}

// stopsTool reports whether strict stops every call of tool.
func (a *analysis) stopsTool(tool string, strict cover) bool {
	return a.proof(a.newEntries(listOf(agent.Ask, tool))[0].demanded(), strict) != nil
}

// exceptionFor returns the negation of live that takes back part of e, or nil.
func (a *analysis) exceptionFor(e *entry, live *ruleSet) *entry {
	if e.Kind != rule.File || !slices.ContainsFunc(live.entries, (*entry).isNegation) || !a.spend(len(live.entries)) {
		return nil
	}
	strict := cover{live, atLeast(e.List)}
	for _, r := range e.demanded() {
		file, _, found := a.outside([]*region{r}, strict)
		if !found {
			continue
		}
		for _, near := range a.near(live, strict.wanted, r) {
			if negation := a.releaser(near.entry, file); negation != nil {
				return negation
			}
		}
		break
	}
	return nil
}

// releaser returns the first negation that takes file back from e, which without any would match it, or nil.
func (a *analysis) releaser(e *entry, file string) *entry {
	matches := func(glob pathset.Glob) bool {
		held, err := (&pathset.Set{Glob: glob}).Contains(file, a.budget)
		return a.check(err) && held
	}
	if len(e.exceptions.rules) == 0 || !matches(globOf(e.Path)) {
		return nil
	}
	for i, negation := range slices.Backward(e.exceptions.rules) {
		if matches(e.exceptions.globs[i]) {
			return negation
		}
	}
	return nil
}
