package policy

import (
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/pathset"
)

func (p *policy) Changes(before agent.Comparer) ([]agent.Change, error) {
	old, ok := before.(*policy)
	if !ok {
		return nil, fmt.Errorf("%s can be compared only with another of Claude Code's files", p.file.Path)
	}
	type heading struct {
		subject string
		wider   bool
	}
	var changes []agent.Change
	reported := map[heading]bool{}
	report := func(culprit *entry, remains bool, call agent.Call) {
		now := p.Decide(call)
		change := agent.Change{Subject: culprit.Text, Example: call, Before: old.client.Verdict(call), After: now.Verdict, Tier: now.Tier}
		if change.Span = culprit.source.Span; !remains {
			change.Span = p.listSpan(culprit.List)
		}
		if key := (heading{change.Subject, change.Wider()}); !reported[key] {
			reported[key], changes = true, append(changes, change)
		}
	}
	for side, c := range [...]*comparison{compare(p, old), compare(old, p)} {
		isNew := side == 0
		for _, e := range c.unmatched() {
			// A dead allow may still approve something, so to add one counts. To delete one does not.
			if role(&e.Rule) == agent.Inert || e.isAllow() && e.Dead != nil && !isNew {
				continue
			}
			twin := c.counterpart()[identity{list: e.List, meaning: e.meaning}]
			if twin == nil {
				if call, found := c.effect(e); found {
					report(e, isNew, call)
				}
				continue
			}
			// The rule is on both sides, so the cause is a negation that reaches it only on the other.
			for _, negation := range slices.Backward(twin.exceptions.rules) {
				if call, found := c.takenBack(e, negation); found {
					report(negation, !isNew, call)
				}
			}
		}
		for _, e := range c.own() {
			if call, found := c.overrides(e); found {
				report(e, isNew, call)
			}
		}
		if c.err != nil {
			return nil, c.err
		}
	}
	return changes, nil
}

func (p *policy) listSpan(list agent.Verdict) finding.Span {
	if span := p.file.Lists[list]; span.File != "" {
		return span
	}
	return document.Start(p.file.Path)
}

// comparison asks what the rules of one policy do that other does not. An
// addition and a removal are the same question, with the two sides swapped.
type comparison struct {
	*analysis
	other *policy
	// These have the other side's rules, or its allow rules alone, without its mode.
	otherClient, otherAllows *eval.Evaluator
	otherGuards              func() *guardSet
	counterpart              func() map[identity]*entry
}

func compare(side, other *policy) *comparison {
	c := &comparison{analysis: side.analyse(), other: other}
	allows := other.rules().entries.where((*entry).isAllow)
	c.otherClient, c.otherAllows = side.evaluator(other.config.Rules...), side.evaluator(allows.sources()...)
	c.otherGuards = sync.OnceValue(func() *guardSet { return other.newGuardSet(other.rules().entries.where((*entry).isGuard)) })
	c.counterpart = sync.OnceValue(func() map[identity]*entry {
		last := map[identity]*entry{}
		for _, e := range other.own() {
			last[identity{list: e.List, meaning: e.meaning}] = e
		}
		return last
	})
	return c
}

// unmatched returns this file's rules that have no equal on the other side.
func (c *comparison) unmatched() entries {
	seen := c.other.own().identities()
	return c.own().where(func(e *entry) bool {
		isNew := !seen[e.identity()]
		seen[e.identity()] = true
		return isNew && len(e.regions) > 0
	})
}

// effect returns a call that e decides here, and that the other side decides the other way.
func (c *comparison) effect(e *entry) (agent.Call, bool) {
	if e.isGuard() {
		return c.stopped(e)
	}
	approves := c.approver(e)
	newlyRuns := func(call agent.Call) bool {
		return (c.otherAllows.Verdict(call) != agent.Allow || c.overridesAsk(e)) && c.other.client.Verdict(call) != agent.Allow && approves(call)
	}
	others := cover{c.other.rules(), (*entry).isAllow}
	if c.allowProof(e, others) != nil {
		return agent.Call{}, false
	}
	return c.first(newlyRuns, c.known(e), c.made(e.regions, others, cover{c.rules(), (*entry).isGuard}),
		later(func() []agent.Call { return c.oddities(e) }), c.made(e.regions))
}

// oddities returns commands of e that the client's own allowances leave out: its escapes, and made-up flags.
func (c *comparison) oddities(e *entry) []agent.Call {
	var calls []agent.Call
	if e.governs("Bash") {
		for _, escape := range c.catalogue.Admits(commandPatterns(e), func(string) bool { return true }).Escapes {
			calls = append(calls, bash(escape.Example))
		}
	}
	if e.Kind == rule.WholeTool && e.governs("Bash") {
		calls = append(calls, bash("find . -delete"))
	}
	return slices.Concat(calls, probes(e, "x"), probes(e, "xyzzy"))
}

// stopped returns a call that the guard e stops and the other side treats more lightly, best one that runs there.
func (c *comparison) stopped(e *entry) (agent.Call, bool) {
	opening, open := c.opening(e, c.otherGuards())
	if !open {
		return agent.Call{}, false
	}
	alone := c.evaluator(e.source)
	held := func(call agent.Call) bool {
		return c.client.Verdict(call) >= e.List && slices.ContainsFunc(alone.Decide(call).Parts, func(p agent.Part) bool { return p.Rule != nil })
	}
	below := func(verdict agent.Verdict) func(agent.Call) bool {
		return func(call agent.Call) bool { return c.other.client.Verdict(call) < verdict && held(call) }
	}
	regions, guards := e.demanded(), cover{c.other.rules(), (*entry).isGuard}
	allows := func(r *region) []*region { return c.near(c.other.rules(), (*entry).isAllow, r) }
	sources := []iter.Seq[agent.Call]{c.known(e), c.made(regions, guards), c.shared(regions, allows, guards), slices.Values([]agent.Call{opening})}
	if e.List == agent.Ask {
		return c.first(below(agent.Ask), append(sources, c.uncovered(e))...)
	}
	if call, found := c.first(below(agent.Ask), sources...); found {
		return call, true
	}
	return c.first(below(agent.Deny), sources[0], sources[3], c.made(regions, cover{c.other.rules(), atLeast(agent.Deny)}, cover{c.rules(), (*entry).isAsk}),
		slices.Values(probes(e, "x")), c.uncovered(e))
}

// uncovered yields commands of the other side's allow rules that may reach the guard e by a detour.
func (c *comparison) uncovered(e *entry) iter.Seq[agent.Call] {
	return func(yield func(agent.Call) bool) {
		samples := c.samples(e)
		if samples == nil {
			return
		}
		for _, allow := range c.other.relevant(e) {
			for _, call := range c.detours(allow, e, samples) {
				if !yield(call) {
					return
				}
			}
		}
	}
}

// takenBack returns a call that e decides here, and that the other side's negation takes back from it.
func (c *comparison) takenBack(e, negation *entry) (agent.Call, bool) {
	if !c.spend(len(e.exceptions.rules)) || slices.ContainsFunc(e.exceptions.rules, func(own *entry) bool { return own.meaning == negation.meaning }) {
		return agent.Call{}, false
	}
	set := &pathset.Set{Glob: globOf(negation.Path)}
	named := func(r *region) []*region { return []*region{{space: r.space, entry: negation, paths: set}} }
	there := c.other.client
	if e.isAllow() {
		flips := func(call agent.Call) bool {
			return c.client.Verdict(call) == agent.Allow && there.Verdict(call) != agent.Allow
		}
		return c.first(flips, c.shared(e.regions, named, cover{c.other.rules(), (*entry).isAllow}, cover{c.rules(), (*entry).isGuard}))
	}
	looser := func(call agent.Call) bool { return there.Verdict(call) < e.List && c.client.Verdict(call) >= e.List }
	strict := cover{c.other.rules(), atLeast(e.List)}
	return c.first(looser, c.shared(e.demanded(), named, cover{c.other.rules(), (*entry).isGuard}), c.shared(e.demanded(), named, strict),
		c.amongAllows(e, set))
}

// amongAllows yields calls in e and in set that the other side's allow rules approve.
func (c *comparison) amongAllows(e *entry, set *pathset.Set) iter.Seq[agent.Call] {
	return func(yield func(agent.Call) bool) {
		for _, r := range e.demanded() {
			for _, allow := range c.near(c.other.rules(), (*entry).isAllow, r) {
				within := []*region{r, allow, {space: r.space, paths: set}}
				if input, _, found := c.outside(within, cover{c.other.rules(), (*entry).isGuard}); found && !yield(c.call(r, input)) {
					return
				}
			}
		}
	}
}
