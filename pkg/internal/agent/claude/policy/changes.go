package policy

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Changes implements agent.Comparer.
func (p *Policy) Changes(before agent.Comparer) ([]agent.Change, error) {
	old, ok := before.(*Policy)
	if !ok {
		return nil, fmt.Errorf("%s can be compared only with another of Claude Code's files", p.file.Path)
	}
	added, addedErr := compare(p, old).differences(true)
	removed, removedErr := compare(old, p).differences(false)
	if err := cmp.Or(addedErr, removedErr); err != nil {
		return nil, err
	}
	type heading struct {
		subject string
		wider   bool
	}
	var changes []agent.Change
	for _, d := range slices.Concat(added, removed) {
		now := p.Decide(d.call)
		change := agent.Change{
			Subject: d.cause.Text, Span: d.cause.Source.Span,
			Example: d.call, Before: old.client.Verdict(d.call), After: now.Verdict, Tier: now.Tier,
		}
		if !d.isAdded {
			change.Span = cmp.Or(p.file.Lists[d.cause.List], document.Start(p.file.Path))
		}
		changes = append(changes, change)
	}
	return collect.UniqueBy(changes, func(c agent.Change) heading { return heading{c.Subject, c.Wider()} }), nil
}

// difference is a call whose verdict changes because a rule is added or removed.
type difference struct {
	cause   *listed
	isAdded bool
	call    agent.Call
}

// comparison asks what the rules of one policy do that those of other do not. An
// addition and a removal are the same question, with the two sides swapped.
type comparison struct {
	*search
	other *Policy
	// These have the other side's rules, or its allow rules alone, without its mode.
	otherClient, otherAllows *eval.Evaluator
	otherGuards              func() *guardSet
}

func compare(side, other *Policy) *comparison {
	rules := other.rules().all()
	return &comparison{
		search: side.newSearch(), other: other,
		otherClient: side.clientWith(rules...),
		otherAllows: side.clientWith(rules.where((*listed).isAllow)...),
		otherGuards: sync.OnceValue(func() *guardSet { return other.newGuardSet(rules.where((*listed).isGuard)) }),
	}
}

// differences returns what this file's rules change. isNewer says which revision this side is.
func (c *comparison) differences(isNewer bool) ([]difference, error) {
	// A twin is the same rule on the other side, whatever negations reach it there.
	twins := map[identity]*listed{}
	for _, r := range c.other.ownRules() {
		twins[identity{list: r.List, meaning: r.meaning}] = r
	}
	var all []difference
	for _, r := range c.changedRules(isNewer) {
		twin := twins[identity{list: r.List, meaning: r.meaning}]
		if twin == nil {
			if call, found := c.effect(r); found {
				all = append(all, difference{r, isNewer, call})
			}
			continue
		}
		// The rule is on both sides, so the cause is a negation that reaches it only on the other.
		for _, negation := range slices.Backward(twin.negations.rules) {
			if call, found := c.takenBack(r, negation); found {
				all = append(all, difference{negation, !isNewer, call})
			}
		}
	}
	for _, r := range c.ownRules() {
		if call, found := c.askWithinDeny(r); found && c.onlyThisSideAsks(call) {
			all = append(all, difference{r, isNewer, call})
		}
	}
	return wildcard.Answer(c.Budget, all)
}

// changedRules returns this file's rules that do something and have no equal on the other side.
func (c *comparison) changedRules(isNewer bool) ruleList {
	there := collect.Set(c.other.ownRules(), (*listed).identity)
	distinct := collect.UniqueBy(c.ownRules(), (*listed).identity)
	return collect.Where(distinct, func(r *listed) bool {
		// A dead allow may still approve something, so to add one counts. To delete one does not.
		isDeletedDeadAllow := !isNewer && r.isAllow() && r.Dead != nil
		return !there[r.identity()] && len(r.regions) > 0 && r.role() != agent.Inert && !isDeletedDeadAllow
	})
}

func (c *comparison) onlyThisSideAsks(denied agent.Call) bool {
	return c.client.Verdict(denied) == agent.Ask &&
		c.other.denies().Verdict(denied) == agent.Deny && c.otherClient.Verdict(denied) == agent.Deny
}

// effect returns a call that r decides here, and that the other side decides the other way.
func (c *comparison) effect(r *listed) (agent.Call, bool) {
	if r.isGuard() {
		return c.guardEffect(r)
	}
	if c.coverAllow(r, c.other.allows()) != nil {
		return agent.Call{}, false
	}
	approves := c.approvedBy(r)
	runsOnlyHere := func(call agent.Call) bool {
		// If the other side's allows take the call in and it still does not run there, a guard or the mode is the cause.
		isCause := !c.otherAllows.Allows(call) || c.overridesAsk(r)
		return isCause && !c.other.client.Allows(call) && approves(call)
	}
	outsideOthers := c.madeUp(r.regions, c.other.allows(), c.guards())
	if call, found := c.firstCall(runsOnlyHere, c.realistic(r), outsideOthers); found {
		return call, true
	}
	return c.firstCall(runsOnlyHere, c.neverReadOnly(r), r.edgeCases("x"), r.edgeCases("xyzzy"), c.madeUp(r.regions))
}

// neverReadOnly yields commands of allow that the client does not run unasked by itself, as it may the usual ones.
func (c *comparison) neverReadOnly(allow *listed) calls {
	var found []agent.Call
	if allow.governs("Bash") {
		for _, escape := range c.catalogue.Admits(allow.commandPatterns(), anyCommand).Escapes {
			found = append(found, bash(escape.Example))
		}
		if allow.Kind == rule.WholeTool {
			found = append(found, bash("find . -delete"))
		}
	}
	return slices.Values(found)
}

// guardEffect returns a call that guard stops and the other side treats more lightly. One that runs there is best.
func (c *comparison) guardEffect(guard *listed) (agent.Call, bool) {
	unstopped, found := c.unstopped(guard, c.otherGuards())
	if !found {
		return agent.Call{}, false
	}
	alone := c.clientWith(guard)
	stops := func(call agent.Call) bool {
		return c.client.Verdict(call) >= guard.List && decidingRules(alone, call) != nil
	}
	runsThere := func(call agent.Call) bool { return c.other.client.Allows(call) && stops(call) }
	undeniedThere := func(call agent.Call) bool { return c.other.client.Verdict(call) != agent.Deny && stops(call) }

	regions := guard.regionsToCover()
	realistic, plain := c.realistic(guard), slices.Values([]agent.Call{unstopped})
	unguarded := c.madeUp(regions, c.other.guards())
	allowed := c.madeUpInBoth(regions, c.otherAllowsNear, c.other.guards())
	if call, found := c.firstCall(runsThere, realistic, unguarded, allowed, plain); found {
		return call, true
	}
	if guard.isAsk() {
		return c.firstCall(runsThere, c.disguisedThere(guard))
	}
	undenied := c.madeUp(regions, c.other.rules().atLeast(agent.Deny), c.rules().where((*listed).isAsk))
	return c.firstCall(undeniedThere, realistic, plain, undenied, guard.edgeCases("x"), c.disguisedThere(guard))
}

func (c *comparison) otherAllowsNear(reg *region) []*region {
	return c.regionsNear(reg, c.other.allows())
}

// disguisedThere yields commands of the other side's allow rules that may run one of guard's.
func (c *comparison) disguisedThere(guard *listed) calls {
	return func(yield func(agent.Call) bool) {
		samples := c.sampleCommands(guard)
		for _, allow := range c.other.allowsThatMayRun(guard) {
			for _, call := range c.disguises(allow, guard, samples) {
				if !yield(call) {
					return
				}
			}
		}
	}
}

// takenBack returns a call that r decides here, and that the other side's negation takes back from it.
func (c *comparison) takenBack(r, negation *listed) (agent.Call, bool) {
	isSame := func(own *listed) bool { return own.meaning == negation.meaning }
	if !c.Spend(len(r.negations.rules)) || slices.ContainsFunc(r.negations.rules, isSame) {
		return agent.Call{}, false
	}
	named := func(reg *region) []*region { return []*region{negation.namedPaths(reg.space)} }
	here, there := c.client, c.other.client
	if r.isAllow() {
		runsOnlyHere := func(call agent.Call) bool { return here.Allows(call) && !there.Allows(call) }
		return c.firstCall(runsOnlyHere, c.madeUpInBoth(r.regions, named, c.other.allows(), c.guards()))
	}
	looserThere := func(call agent.Call) bool { return there.Verdict(call) < r.List && here.Verdict(call) >= r.List }
	return c.firstCall(looserThere,
		c.madeUpInBoth(r.regionsToCover(), named, c.other.guards()),
		c.madeUpInBoth(r.regionsToCover(), named, c.other.rules().atLeast(r.List)),
		c.allowedThere(r, negation))
}

// allowedThere yields calls that guard and negation both name, and that the other side's allow rules approve.
func (c *comparison) allowedThere(guard, negation *listed) calls {
	return func(yield func(agent.Call) bool) {
		for _, reg := range guard.regionsToCover() {
			for _, allowed := range c.otherAllowsNear(reg) {
				within := []*region{reg, allowed, negation.namedPaths(reg.space)}
				if call, found := c.madeUpIn(within, c.other.guards()); found && !yield(call) {
					return
				}
			}
		}
	}
}
