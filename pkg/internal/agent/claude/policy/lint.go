package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/lib/pathset"
)

// linter finds at most one problem for each rule.
type linter struct {
	*analysis
	// earliest holds the first rule of each identity.
	earliest map[identity]*entry
	// spare marks the rules found redundant, which can no longer make another so.
	spare map[*entry]bool
}

func (p *policy) Lint() ([]agent.Problem, error) {
	l := &linter{analysis: p.analyse(), earliest: map[identity]*entry{}, spare: map[*entry]bool{}}
	for _, e := range slices.Backward(p.own()) {
		l.earliest[e.identity()] = e
	}
	var problems []agent.Problem
	var clutter entries
	// Of two rules that cover each other, the later one is the spare.
	for _, e := range slices.Backward(p.own()) {
		if e.Dead != nil && e.Dead.Quiet {
			if e.Kind != rule.Command || isClutter(&e.Rule) {
				clutter = append(clutter, e)
			}
		} else if problem := l.lint(e); problem != nil {
			problem.Span, problem.Subject, problem.Message = e.source.Span, e.Text, e.Text+" "+problem.Message
			problems = append(problems, *problem)
		}
	}
	slices.Reverse(problems)
	if clutter != nil {
		problems = append(problems, clutterProblem(clutter[len(clutter)-1], len(clutter)-1))
	}
	return finish(l.analysis, append(problems, mcp.RuleProblems(p.file)...))
}

func clutterProblem(first *entry, others int) agent.Problem {
	problem := agent.Problem{Kind: agent.DeadRule, Span: first.source.Span, Subject: first.Text, Quiet: true}
	problem.Message, problem.Fix = first.Text+" "+first.Dead.Reason, first.Dead.Advice
	switch {
	case others == 1:
		problem.Message, problem.Fix = problem.Message+", and 1 more entry does nothing", "delete them"
	case others > 1:
		problem.Message, problem.Fix = fmt.Sprintf("%s, and %d more entries do nothing", problem.Message, others), "delete them"
	}
	return problem
}

func (l *linter) lint(e *entry) *agent.Problem {
	switch {
	case l.err != nil:
		return nil
	case e.Dead != nil:
		return l.dead(e)
	case e.isNegation():
		return l.idleNegation(e)
	}
	if problem := l.shadowed(e); problem != nil {
		return problem
	}
	if problem := l.refused(e); problem != nil {
		return problem
	}
	return l.redundant(e)
}

func (l *linter) dead(e *entry) *agent.Problem {
	problem := &agent.Problem{Kind: agent.DeadRule, Message: e.Dead.Reason, Fix: e.Dead.Fix()}
	if len(e.Dead.Spellings) == 0 || len(l.unmet(e)) > 0 {
		return problem
	}
	// What it was meant to do is done, so it misleads nobody.
	if e.isGuard() && !l.isReplaceable(e) {
		return nil
	}
	problem.Quiet, problem.Fix = true, "delete it: the list already does what "+strings.Join(e.Dead.Spellings, " and ")+" would"
	return problem
}

// unmet returns those spellings of the dead rule e that would add something to this file's lists.
func (a *analysis) unmet(e *entry) []string {
	peers := cover{a.rules(), func(other *entry) bool {
		return other.Dead == nil && a.owns(other) && other.isGuard() == e.isGuard() && other.List >= e.List
	}}
	var unmet []string
	for _, spelling := range a.newEntries(listOf(e.List, e.Dead.Spellings...)) {
		if a.proof(spelling.demanded(), peers) == nil {
			unmet = append(unmet, spelling.Text)
		}
	}
	return unmet
}

// isReplaceable reports whether the spellings of the dead guard e stop all that it literally does.
func (a *analysis) isReplaceable(e *entry) bool {
	return len(e.regions) == 0 || a.proof(e.demanded(), cover{a.newRuleSet(listOf(e.List, e.Dead.Spellings...)), everyRule}) != nil
}

// idleNegation reports a negation that takes nothing back.
func (l *linter) idleNegation(negation *entry) *agent.Problem {
	in := space{"Read", projectFiles}
	if negation.Tool == "Edit" {
		in.tool = "Write"
	}
	named := &region{space: in, entry: negation, paths: &pathset.Set{Glob: globOf(negation.Path)}}
	peers := cover{l.rules(), func(e *entry) bool { return e.List == negation.List && e.Tool == negation.Tool && l.owns(e) }}
	for _, r := range l.near(peers.set, peers.wanted, named) {
		if r.entry.position > negation.position || len(r.entry.exceptions.rules) == 0 {
			continue
		}
		whole := &region{space: in, entry: r.entry, paths: &pathset.Set{Glob: r.paths.Glob}}
		if _, _, found := l.outside([]*region{named, whole}, peers); found {
			return nil
		}
	}
	return &agent.Problem{
		Kind:    agent.DeadRule,
		Message: "takes nothing back: ! reaches only earlier relative patterns, and nothing inside a folder that one of them matches",
		Fix:     "put it after the rule that it excepts from, with a folder written as dir/*; or delete it",
	}
}

// overriders returns the guards that together stop every call of e, or nil.
func (a *analysis) overriders(e *entry, guards cover) entries {
	// Notebooks and what a rule reaches by the way do not keep it alive.
	regions := slices.DeleteFunc(e.demanded(), func(r *region) bool {
		return r.realm == sandboxHosts || e.Kind == rule.File && e.Tool == "Edit" && (r.tool == "NotebookEdit" || r.tool == "Read")
	})
	return a.proof(widestFirst(e, regions), guards)
}

func (l *linter) shadowed(e *entry) *agent.Problem {
	if e.List == agent.Deny {
		return nil
	}
	// A local file or a skill is not always there, so it shadows only its own rules.
	stricter := func(other *entry) bool { return other.List > e.List && l.reliesOn(other) }
	overriders := l.overriders(e, cover{l.rules(), stricter})
	if e.Exact && e.isAllow() {
		overriders = l.stoppers(e, stricter)
	}
	if overriders == nil {
		return nil
	}
	if call, _ := spelled(e); l.withinDeny(e) != nil && l.client.Verdict(call) == agent.Ask {
		return &agent.Problem{
			Kind:    agent.ShadowedRule,
			Message: fmt.Sprintf("lies within deny rule %s, and only turns it into a prompt for the command that it spells out", l.citeAll(overriders)),
			Example: call.Input,
			Fix:     "delete it, or narrow the deny rule",
		}
	}
	return &agent.Problem{
		Kind:    agent.ShadowedRule,
		Message: fmt.Sprintf("never applies: %s rule %s always overrides it", overriders[0].List, l.citeAll(overriders)),
		Fix:     "delete it, or narrow the stricter rule: the more specific rule does not win",
	}
}

// stoppers returns the guard that sees through the wrappers, quotes or chain of an exact rule, or nil.
func (l *linter) stoppers(e *entry, wanted func(*entry) bool) entries {
	call := rule.Call(e.Tool, e.Specifier)
	if !l.spend(callCost) || !l.rules().hasGuards || l.client.Verdict(call) == agent.Allow {
		return nil
	}
	for _, part := range l.Decide(call).Parts {
		if part.Rule != nil {
			if guard := l.newEntries([]agent.Rule{*part.Rule}); wanted(guard[0]) {
				return guard
			}
		}
	}
	return nil
}

// refused reports an allow rule for something that the client asks about regardless.
func (l *linter) refused(e *entry) *agent.Problem {
	if !e.isAllow() || e.Kind != rule.File || e.Tool != "Edit" {
		return nil
	}
	alone := l.evaluator(e.source)
	allowed := func(call agent.Call) bool { return alone.Verdict(call) == agent.Allow }
	if _, found := l.first(allowed, l.made(e.regions[:1])); found || len(e.exceptions.rules) > 0 {
		return nil
	}
	return &agent.Problem{Kind: agent.DeadRule, Message: "approves no edit: the client protects this path, whatever the rules allow", Fix: "delete it"}
}

func (l *linter) redundant(e *entry) *agent.Problem {
	proof := entries{l.earliest[e.identity()]}
	if proof[0] == e {
		peers := cover{l.rules(), func(other *entry) bool {
			return other != e && other.List == e.List && other.Dead == nil && !l.spare[other] && l.owns(other)
		}}
		if e.isAllow() {
			proof = l.allowProof(e, peers)
		} else {
			proof = l.guardProof(e, peers)
		}
	}
	// A deny that spells out a command keeps an ask that does so too from overriding a wider deny.
	if call, found := spelled(e); proof == nil || found && e.List == agent.Deny && proof[0].Text != e.Text && l.asks()(call) {
		return nil
	}
	l.spare[e] = true
	return &agent.Problem{Kind: agent.RedundantRule, Message: "adds nothing to " + l.citeAll(proof), Fix: "delete it"}
}

// guardProof returns the rules of peers that together stop all that the guard e does, or nil.
func (l *linter) guardProof(e *entry, peers cover) entries {
	proof := l.proof(widestFirst(e, e.demanded()), peers)
	if proof == nil {
		return nil
	}
	together, alone := l.stopper(proof), l.stopper(entries{e})
	if _, found := l.first(func(call agent.Call) bool { return !together(call) && alone(call) }, slices.Values(probes(e, "x"))); found {
		return nil
	}
	return proof
}

func (p *policy) citeAll(es entries) string {
	if len(es) == 1 {
		return p.cite(es[0])
	}
	return fmt.Sprintf("%s with %d more", p.cite(es[0]), len(es)-1)
}
