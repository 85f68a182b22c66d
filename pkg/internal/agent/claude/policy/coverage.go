package policy

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Coverage implements agent.ListPolicy.
func (p *Policy) Coverage(rules, approved []string) ([][]int, error) {
	if len(rules) == 0 {
		return nil, nil
	}
	// The manifest's order need not be the file's, so each negation moves to the end, where it reaches every rule.
	moved := slices.Clone(approved)
	for i, text := range approved {
		if rule.IsNegation(text) {
			moved = append(moved, text)
			moved[i] = "" // keeps the others at their indexes
		}
	}
	among := newRuleSet(p.parse(agent.Allow, moved...)).where(isSure)
	s := p.newSearch()
	coverage := make([][]int, len(rules))
	for i, text := range rules {
		approvals := s.approvalsFor(p.parse(agent.Allow, text)[0], among)
		coverage[i] = collect.Map(approvals, func(r *listed) int { return r.Position })
	}
	return wildcard.Answer(s.Budget, coverage)
}

// isSure leaves out the rules that may allow less than their regions hold.
func isSure(r *listed) bool { return !r.Path.Doubtful }

// Reopened implements agent.ListPolicy.
func (p *Policy) Reopened(approved []string) ([]agent.Change, error) {
	if !slices.ContainsFunc(approved, rule.IsNegation) {
		return nil, nil
	}
	s, reviewed := p.newSearch(), newRuleSet(p.parse(agent.Allow, approved...))
	unchanged := collect.Set(reviewed.all(), (*listed).identity)
	var changes []agent.Change
	for _, r := range p.ownRules() {
		if !r.isAllow() || r.Kind != rule.File || unchanged[r.identity()] {
			continue
		}
		if call, found := s.firstCall(func(agent.Call) bool { return true }, s.madeUp(r.regionsToCover(), reviewed.where(isSure))); found {
			changes = append(changes, agent.Change{
				Subject: r.Text, Span: r.Source.Span, Example: call, Before: agent.Ask, After: agent.Allow, Tier: p.Decide(call).Tier,
			})
		}
	}
	return wildcard.Answer(s.Budget, changes)
}

func (s *search) approvalsFor(allow *listed, approved selection) ruleList {
	if !allow.isNegation() {
		return s.coverAllow(allow, approved)
	}
	// A negation adds nothing, so any rule that it takes part of will do.
	named := allow.namedPaths(allow.projectSpace())
	for _, other := range s.regionsNear(named, approved) {
		if _, _, found := s.uncovered([]*region{named, other}); found {
			return ruleList{other.owner}
		}
	}
	return nil
}

// coverAllow returns those of others that together allow all that allow does, or nil where none prove that.
func (s *search) coverAllow(allow *listed, others selection) ruleList {
	if allow.Kind == rule.WholeTool && (allow.governs("Bash") || allow.governs("PowerShell")) {
		// The bare name approves what no pattern does, not even **.
		bareNames := others.set.where(func(r *listed) bool { return r.Kind == rule.WholeTool && others.has(r) })
		return s.cover(allow.regionsToCover(), bareNames)
	}
	cover := s.cover(allow.widestFirst(), others)
	if allow.Kind != rule.Command || slices.ContainsFunc(cover, func(r *listed) bool { return r.meaning == allow.meaning }) {
		return cover
	}
	if allow.Exact && allow.Tool == "Bash" {
		cover = s.coverExact(allow, cover, others)
	}
	if cover == nil || s.overridesAsk(allow) || s.approvesMoreThan(allow, cover) {
		return nil
	}
	return cover
}

// approvesMoreThan reports whether allow approves a command that the rules which cover its text do not.
func (s *search) approvesMoreThan(allow *listed, cover ruleList) bool {
	if len(cover) == 1 && allow.isPlainPrefix() && cover[0].isPlainPrefix() {
		return false
	}
	alone, together := s.clientWith(allow), s.clientWith(cover...)
	isNew := func(call agent.Call) bool {
		isSpelledOut := allow.Exact && call.Input == allow.Specifier
		return !together.Allows(call) && (isSpelledOut || alone.Allows(call))
	}
	_, found := s.firstCall(isNew, allow.edgeCases("x"))
	return found
}

// coverExact returns the rules that hold each command of an exact rule, given
// those that hold its whole text. The evaluator allows where it is in doubt, which
// here would be a pass, so a wildcard counts only for plain commands.
func (s *search) coverExact(allow *listed, textCover ruleList, others selection) ruleList {
	if len(textCover) == 1 && textCover[0].Kind == rule.WholeTool {
		return textCover
	}
	if textCover == nil && !strings.ContainsAny(allow.Specifier, ";&|") {
		return nil
	}
	parts, err := shell.Commands(allow.Specifier)
	if err != nil || slices.ContainsFunc(parts, expandsOrWrites) {
		return nil
	}
	var cover ruleList
	for _, part := range parts {
		// A part that no rule holds may be one that needs none. The evaluator has the last word.
		if holder := s.regionHolding(space{allow.Tool, commands}, part.Text, others); holder != nil {
			cover = append(cover, holder.owner)
		}
	}
	return cover.inOrder()
}

// expandsOrWrites reports whether a command has a substitution or a variable, or writes to a file by a redirect.
func expandsOrWrites(command shell.Command) bool {
	expands := func(w shell.Word) bool { return !w.Literal && strings.ContainsAny(w.Text, "$`{(") }
	writes := func(r shell.Redirect) bool { return r.Writes() && r.Target.Value != "/dev/null" }
	return command.Substituted || slices.ContainsFunc(command.Words, expands) || slices.ContainsFunc(command.Redirects, writes)
}
