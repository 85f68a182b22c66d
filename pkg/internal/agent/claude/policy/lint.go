package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// linter finds at most one problem for each rule.
type linter struct {
	*search
	// earliest holds the first rule of each identity.
	earliest map[identity]*listed
	// isRedundant marks the rules found redundant, which can no longer make another so.
	isRedundant map[*listed]bool
}

// Lint implements agent.Linter.
func (p *Policy) Lint() ([]agent.Problem, error) {
	l := &linter{search: p.newSearch(), earliest: map[identity]*listed{}, isRedundant: map[*listed]bool{}}
	own := p.ownRules()
	for _, r := range slices.Backward(own) {
		l.earliest[r.identity()] = r
	}
	var problems []agent.Problem
	// Of two rules that cover each other, the later one is the redundant one.
	for _, r := range slices.Backward(own) {
		if problem := l.lint(r); problem != nil {
			problem.Span, problem.Subject, problem.Message = r.Source.Span, r.Text, r.Text+" "+problem.Message
			problems = append(problems, *problem)
		}
	}
	slices.Reverse(problems)
	return wildcard.Answer(l.Budget, slices.Concat(problems, clutterProblem(own), mcp.RuleProblems(p.file)))
}

// clutterProblem reports all the rules that do nothing and mislead nobody as one problem.
func clutterProblem(rules ruleList) []agent.Problem {
	clutter := rules.where(func(r *listed) bool { return r.isQuietlyDead() && (r.Kind != rule.Command || r.isClutter()) })
	if clutter == nil {
		return nil
	}
	first := clutter[0]
	message, fix := first.Text+" "+first.Dead.Reason, "delete them"
	switch others := len(clutter) - 1; others {
	case 0:
		fix = first.Dead.Advice
	case 1:
		message += ", and 1 more entry does nothing"
	default:
		message += fmt.Sprintf(", and %d more entries do nothing", others)
	}
	return []agent.Problem{{
		Kind: agent.DeadRule, Span: first.Source.Span, Subject: first.Text, Quiet: true, Message: message, Fix: fix,
	}}
}

func (l *linter) lint(r *listed) *agent.Problem {
	switch {
	case !l.Lasts(), r.isQuietlyDead():
		return nil
	case r.Dead != nil:
		return l.dead(r)
	case r.Void:
		const message = "takes nothing back: in allow the client keeps only the first of two equal entries, even across files"
		return &agent.Problem{Kind: agent.DeadRule, Message: message, Fix: "delete one of them"}
	case r.isNegation():
		return l.uselessNegation(r)
	}
	if problem := l.shadowed(r); problem != nil {
		return problem
	}
	if l.isProtected(r) {
		const message = "approves no edit: the client protects this path, whatever the rules allow"
		return &agent.Problem{Kind: agent.DeadRule, Message: message, Fix: "delete it"}
	}
	return l.redundant(r)
}

func (l *linter) dead(r *listed) *agent.Problem {
	problem := &agent.Problem{Kind: agent.DeadRule, Message: r.Dead.Reason, Fix: r.Dead.Fix()}
	if len(r.Dead.Spellings) > 0 && r.GuardsLiterally() && !l.isReplaceable(r) {
		problem.Fix = "add " + strings.Join(r.Dead.Spellings, " and ") + " beside it, since it does stop what it literally says"
	}
	if len(r.Dead.Spellings) == 0 || len(l.missingSpellings(r)) > 0 {
		return problem
	}
	// What it was meant to do is done, so it misleads nobody.
	if r.isGuard() && !l.isReplaceable(r) {
		return nil
	}
	problem.Quiet = true
	problem.Fix = "delete it: the list already does what " + strings.Join(r.Dead.Spellings, " and ") + " would"
	return problem
}

// missingSpellings returns those working spellings of a dead rule that would add something to this file's lists.
func (s *search) missingSpellings(dead *listed) ruleList {
	peers := s.rules().where(func(r *listed) bool {
		return r.Dead == nil && s.owns(r) && r.isGuard() == dead.isGuard() && r.List >= dead.List
	})
	spellings := s.parse(dead.List, dead.Dead.Spellings...)
	return spellings.where(func(r *listed) bool { return s.cover(r.regionsToCover(), peers) == nil })
}

// isReplaceable reports whether the working spellings of a dead guard stop all that it literally does.
func (s *search) isReplaceable(dead *listed) bool {
	spellings := newRuleSet(s.parse(dead.List, dead.Dead.Spellings...)).atLeast(dead.List)
	return len(dead.regions) == 0 || s.cover(dead.regionsToCover(), spellings) != nil
}

// uselessNegation reports a negation that takes nothing back.
func (l *linter) uselessNegation(negation *listed) *agent.Problem {
	named := negation.namedPaths(negation.projectSpace())
	peers := l.rules().where(func(r *listed) bool { return r.List == negation.List && r.Tool == negation.Tool && l.owns(r) })
	for _, reg := range l.regionsNear(named, peers) {
		if reg.owner.Position > negation.Position || len(reg.owner.negations.rules) == 0 {
			continue
		}
		if _, _, found := l.uncovered([]*region{named, reg.owner.namedPaths(reg.space)}, peers); found {
			return nil
		}
	}
	return &agent.Problem{
		Kind:    agent.DeadRule,
		Message: "takes nothing back: ! reaches only earlier relative patterns, and nothing inside a folder that one of them matches",
		Fix:     "put it after the rule that it excepts from, with a folder written as dir/*; or delete it",
	}
}

// overridingGuards returns those of guards that together stop every call of r, or nil.
func (s *search) overridingGuards(r *listed, guards selection) ruleList {
	// A rule is not kept alive by its side effects: on the sandbox, on notebooks, or on reading what it lets be edited.
	isSideEffect := func(reg *region) bool {
		return reg.kind == sandboxHosts || r.isEditPath() && (reg.tool == "NotebookEdit" || reg.tool == "Read")
	}
	return s.cover(slices.DeleteFunc(r.widestFirst(), isSideEffect), guards)
}

func (l *linter) shadowed(r *listed) *agent.Problem {
	// A local file or a skill is not always there, so it shadows only its own rules.
	stricter := l.rules().where(func(other *listed) bool { return other.List > r.List && l.reliesOn(other) && !r.reachesPast(other) })
	var guards ruleList
	switch {
	case r.Exact && r.isAllow():
		guards = l.guardOnExact(r, stricter)
	case !r.isDeny():
		guards = l.overridingGuards(r, stricter)
	}
	if guards == nil {
		return nil
	}
	if call, found := l.askWithinDeny(r); found && l.client.Verdict(call) == agent.Ask {
		return &agent.Problem{
			Kind:    agent.ShadowedRule,
			Message: "lies within deny rule " + l.cite(guards...) + ", and only turns it into a prompt for the command that it spells out",
			Example: call.Input,
			Fix:     "delete it, or narrow the deny rule",
		}
	}
	return &agent.Problem{
		Kind:    agent.ShadowedRule,
		Message: fmt.Sprintf("never applies: %s rule %s always overrides it", guards[0].List, l.cite(guards...)),
		Fix:     "delete it, or narrow the stricter rule: the more specific rule does not win",
	}
}

// guardOnExact returns the one of guards that stops an exact allow, or nil.
// It asks the client, since a guard sees through wrappers, quotes and chains.
func (l *linter) guardOnExact(allow *listed, guards selection) ruleList {
	call := rule.Call(allow.Tool, allow.Specifier)
	if !l.Spend(callCost) || !l.rules().hasGuards || l.client.Allows(call) {
		return nil
	}
	deciding := l.withRegions(eval.Parse(decidingRules(l.client, call))).where(guards.has)
	return deciding[:min(len(deciding), 1)]
}

// isProtected reports whether r allows edits only where the client asks regardless.
func (l *linter) isProtected(r *listed) bool {
	if !r.isAllow() || !r.isEditPath() || len(r.negations.rules) > 0 {
		return false
	}
	_, found := l.firstCall(l.clientWith(r).Allows, l.madeUp(r.regions[:1]))
	return !found
}

func (l *linter) redundant(r *listed) *agent.Problem {
	cover := l.coverByPeers(r)
	if cover == nil {
		return nil
	}
	// A deny that spells out a command keeps an ask that does so too from overriding a wider deny.
	if call, found := r.spelledOut(); found && r.isDeny() && cover[0].Text != r.Text && l.asks()(call) {
		return nil
	}
	l.isRedundant[r] = true
	return &agent.Problem{Kind: agent.RedundantRule, Cause: "redundant rules in " + l.file.Path, Message: "adds nothing to " + l.cite(cover...), Fix: "delete it"}
}

// coverByPeers returns the other rules of r's list and file that together do all that it does, or nil.
func (l *linter) coverByPeers(r *listed) ruleList {
	if first := l.earliest[r.identity()]; first != r {
		return ruleList{first}
	}
	peers := l.rules().where(func(other *listed) bool {
		return other != r && other.List == r.List && !r.reachesPast(other) && other.Dead == nil && !l.isRedundant[other] && l.owns(other)
	})
	if r.isAllow() {
		return l.coverAllow(r, peers)
	}
	cover := l.cover(r.widestFirst(), peers)
	if cover == nil {
		return nil
	}
	together, alone := l.stoppedBy(cover...), l.stoppedBy(r)
	if _, found := l.firstCall(func(call agent.Call) bool { return !together(call) && alone(call) }, r.edgeCases("x")); found {
		return nil
	}
	return cover
}
