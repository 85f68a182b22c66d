package ranked

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Changes implements agent.Comparer.
func (p *Policy) Changes(before agent.Comparer) ([]agent.Change, error) {
	old, same := before.(*Policy)
	if !same {
		return nil, errors.New("the policies belong to different agents")
	}
	budget := wildcard.NewBudget()
	changes := comparison{old, p, budget}.loosenings()
	for _, change := range (comparison{p, old, budget}).loosenings() {
		change.Before, change.After = change.After, change.Before
		changes = append(changes, change)
	}
	own := collect.Groups(p.own(), func(rule *Rule) string { return rule.Text })
	for i, change := range changes {
		left := max(change.Before, agent.Allow)
		changes[i].Span = cmp.Or(p.file.Lists[left], document.Start(p.file.Path))
		if live := own[change.Subject]; len(live) > 0 && live[0].Span.File != "" {
			changes[i].Span = live[0].Span
		}
	}
	return wildcard.Answer(budget, changes)
}

func (p *Policy) own() []*Rule {
	return collect.Where(p.rules(), func(rule *Rule) bool { return rule.key == p.key })
}

// comparison finds what is looser after than before.
type comparison struct {
	before, after *Policy
	*wildcard.Budget
}

func identities(rules []*Rule) map[agent.OrderedRule]int {
	places := make(map[agent.OrderedRule]int, len(rules))
	for i, rule := range slices.Backward(rules) {
		places[rule.masked] = i
	}
	return places
}

func (c comparison) loosenings() []agent.Change {
	var changes []agent.Change
	old, live := identities(c.before.rules()), identities(c.after.rules())
	once := func(rules []*Rule) []*Rule {
		return collect.UniqueBy(rules, func(rule *Rule) agent.OrderedRule { return rule.masked })
	}
	for _, rule := range once(c.after.own()) {
		_, isOld := old[rule.masked]
		if isOld && c.overtakes(rule, old, live) || !isOld && !c.isImplied(rule) {
			changes = append(changes, c.change(rule, rule.Verdict+1, rule.Verdict))
		}
	}
	for _, rule := range once(c.before.own()) {
		if _, stays := live[rule.masked]; !stays && !rule.Allows() && !c.isUpheld(rule) {
			changes = append(changes, c.change(rule, rule.Verdict, agent.Allow))
		}
	}
	return changes
}

// isImplied reports whether a new rule loosens nothing.
func (c comparison) isImplied(rule *Rule) bool {
	stricter := collect.Groups(c.before.rules(), func(other *Rule) bool { return other.Verdict > rule.Verdict })
	floor, isContested := c.highestRival(rule, stricter[true])
	return !isContested && !rule.Allows() || c.covers(stricter[false], rule, floor)
}

// isUpheld reports whether other rules hold back all that a guard did.
func (c comparison) isUpheld(guard *Rule) bool {
	looser := collect.Groups(c.after.rules(), func(other *Rule) bool { return other.Verdict < guard.Verdict })
	floor, _ := c.highestRival(guard, looser[true])
	return c.covers(looser[false], guard, floor)
}

// overtakes reports whether a rule has moved in front of a stricter one of its own rank.
func (c comparison) overtakes(rule *Rule, old, live map[agent.OrderedRule]int) bool {
	if rule.Verdict == agent.Deny || rule.Rank == int(rule.Verdict) {
		return false // in the second case no tie has two verdicts
	}
	rules := c.after.rules()
	for _, other := range rules[live[rule.masked]:] {
		if other.Rank != rule.Rank || !c.Spend(1) {
			break
		}
		if was, isOld := old[other.masked]; isOld && was < old[rule.masked] && other.Verdict > rule.Verdict && c.overlap(rule, other) {
			return true
		}
	}
	return false
}

// highestRival returns the rank of the highest of others over which a rule may win a call.
func (c comparison) highestRival(rule *Rule, others []*Rule) (rank int, found bool) {
	rival, found := collect.First(others, func(other *Rule) bool { return c.Spend(1) && other.Rank <= rule.Rank && c.overlap(rule, other) })
	if !found {
		return math.MinInt, false
	}
	return rival.Rank, true
}

func sameKind(a, b agent.Pattern) bool {
	// Where a client has two tools of one kind, a rule for one leaves the other alone.
	return a.Kind == b.Kind && (a.Kind == agent.MCP || a.Tool == b.Tool)
}

// overlap reports whether two rules may share a call.
func (c comparison) overlap(a, b *Rule) bool {
	for _, one := range a.Patterns {
		for _, other := range collect.Where(b.Patterns, func(other agent.Pattern) bool { return sameKind(one, other) }) {
			if !a.Bounded || !b.Bounded || c.share(one.Inputs, other.Inputs) {
				return true
			}
		}
	}
	return false
}

func (c comparison) share(these, those []wildcard.Pattern) bool {
	return slices.ContainsFunc(these, func(one wildcard.Pattern) bool {
		return slices.ContainsFunc(near(one, those), func(other wildcard.Pattern) bool {
			_, found := c.Witness([]wildcard.Pattern{one, other}, nil)
			return found
		})
	})
}

// near returns those of others that start as a pattern may.
func near(pattern wildcard.Pattern, others []wildcard.Pattern) []wildcard.Pattern {
	start := pattern.Prefix()
	return collect.Where(others, func(other wildcard.Pattern) bool {
		return strings.HasPrefix(start, other.Prefix()) || strings.HasPrefix(other.Prefix(), start)
	})
}

// covers reports whether those of peers that rank above floor do all that a rule does.
func (c comparison) covers(peers []*Rule, rule *Rule, floor int) bool {
	sure := collect.Where(peers, func(peer *Rule) bool {
		lacks := func(extra string) bool { return !slices.Contains(peer.Extras, extra) }
		return c.Spend(1) && peer.Full && peer.Rank > floor && !slices.ContainsFunc(rule.Extras, lacks)
	})
	held := collect.Flat(sure, func(peer *Rule) []agent.Pattern { return peer.Patterns })
	for _, pattern := range rule.Patterns {
		alike := collect.Where(held, func(other agent.Pattern) bool { return sameKind(pattern, other) })
		covering := collect.Flat(alike, func(other agent.Pattern) []wildcard.Pattern { return other.Inputs })
		inputs := pattern.Inputs
		if !rule.Bounded {
			inputs = []wildcard.Pattern{wildcard.Any}
		}
		for _, input := range inputs {
			if _, escapes := c.Witness([]wildcard.Pattern{input}, near(input, covering)); escapes {
				return false
			}
		}
	}
	// A rule without patterns may do something that they cannot show.
	return len(rule.Patterns) > 0
}

// change shows a rule's effect with a call that it moves. Without one, the verdicts that are given are assumed.
func (c comparison) change(rule *Rule, before, after agent.Verdict) agent.Change {
	for _, pattern := range rule.Patterns {
		inputs := collect.Map(pattern.Inputs, func(input wildcard.Pattern) string { return input.Fill("x") })
		for _, input := range slices.Concat(prove.Known(tier.Builtin(), pattern), inputs) {
			call := pattern.Call(input)
			if !pattern.Matches(call) || !c.Spend(len(input)+len(c.before.rules())+len(c.after.rules())) {
				continue
			}
			if was, is := c.before.Decide(call), c.after.Decide(call); is.Verdict < was.Verdict {
				return agent.Change{Subject: rule.Text, Example: call, Before: was.Verdict, After: is.Verdict, Tier: is.Tier}
			}
		}
	}
	return agent.Change{Subject: rule.Text, Before: before, After: after, Assumed: true}
}

// Lint implements agent.Linter. It finds the guards that looser rules of a higher rank leave nothing to decide.
func (p *Policy) Lint() ([]agent.Problem, error) {
	c := comparison{p, p, wildcard.NewBudget()}
	var problems []agent.Problem
	for i, guard := range p.rules() {
		if guard.key != p.key || guard.Allows() {
			continue
		}
		above := collect.Where(p.rules()[:i], func(other *Rule) bool {
			return c.Spend(1) && other.Verdict < guard.Verdict && other.Full && c.overlap(guard, other)
		})
		if len(above) > 0 && c.covers(above, guard, math.MinInt) {
			problems = append(problems, agent.Problem{
				Kind: agent.ShadowedRule, Span: guard.Span, Subject: guard.Text, Since: format.V2,
				Message: fmt.Sprintf("%s %s never decides, because %s %s outranks it", guard.Verdict, guard.Text, above[0].Verdict, above[0].Text),
				Fix:     "give it a higher priority than that rule, or narrow that rule",
			})
		}
	}
	if linter, able := p.client.(Linter); able {
		problems = append(problems, linter.Lint(p.own(), p.rules())...)
	}
	return wildcard.Answer(c.Budget, problems)
}

// Linter is a Client that knows further ways in which a guard fails.
type Linter interface {
	// Lint takes one file's rules, and those of its whole configuration.
	Lint(own, all []*Rule) []agent.Problem
}
