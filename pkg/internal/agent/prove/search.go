package prove

import (
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// search is the Solver that finds examples with nothing but a Policy's Decide and Patterns.
type search struct {
	file      *agent.File
	catalogue *tier.Catalogue
	*wildcard.Budget
}

// decide charges for a call as if the client tried every rule.
func (s *search) decide(call agent.Call) agent.Decision {
	if !s.Spend(len(call.Input) + len(s.file.Rules)) {
		return agent.Decision{}
	}
	return s.file.Policy.Decide(call)
}

func (s *search) allows(call agent.Call) bool { return s.decide(call).Verdict == agent.Allow }

// allowsByDefault reports whether a call runs although no rule decides any part of it.
func (s *search) allowsByDefault(call agent.Call) bool {
	decision := s.decide(call)
	return decision.Verdict == agent.Allow && !slices.ContainsFunc(decision.Parts, func(part agent.Part) bool { return part.Rule != nil })
}

// DefaultRule is the made-up rule under which a client's own allowances are reported.
func DefaultRule(tool string, at finding.Span) agent.Rule {
	return agent.Rule{Text: "the default permission", Tool: tool, Verdict: agent.Allow, Span: at}
}

// defaultRule returns the rule for the default, if this file answers for it.
func (s *search) defaultRule() (agent.Rule, bool) {
	if lifter, able := s.file.Policy.(agent.Lifter); able {
		return lifter.Lifted()
	}
	return DefaultRule("", document.Start(s.file.Path)), s.file.Main && !s.file.Absent
}

// allowed returns a call that two patterns share and that the client allows.
func (s *search) allowed(grant, wanted agent.Pattern) (agent.Call, bool) {
	for _, granted := range grant.Inputs {
		for _, input := range wanted.Inputs {
			if call, found := s.pastGuards(grant, []wildcard.Pattern{granted, input}); found && wanted.Matches(call) && (grant.Only == nil || grant.Matches(call)) {
				return call, true
			}
		}
	}
	return agent.Call{}, false
}

// pastGuards tries an input that matches all, and then one outside each guard that stopped an earlier try.
func (s *search) pastGuards(grant agent.Pattern, all []wildcard.Pattern) (agent.Call, bool) {
	// Clients trim a command, so one with stray spaces would be taken for another.
	none := []wildcard.Pattern{wildcard.Literal(""), wildcard.Stars(" *"), wildcard.Stars("* ")}
	for s.Lasts() {
		input, found := s.Witness(all, none)
		if !found {
			break
		}
		call := grant.Call(input)
		decision := s.decide(call)
		if decision.Verdict == agent.Allow {
			return call, true
		}
		stopping := s.patternsStopping(decision, input)
		if len(stopping) == 0 {
			break
		}
		none = append(none, stopping...)
	}
	return agent.Call{}, false
}

// patternsStopping returns those patterns of a decision's guards that match input.
func (s *search) patternsStopping(decision agent.Decision, input string) []wildcard.Pattern {
	var stopping []wildcard.Pattern
	for _, part := range decision.Parts {
		if part.Rule == nil || part.Verdict == agent.Allow {
			continue
		}
		for _, pattern := range s.file.Policy.Patterns(*part.Rule) {
			stopping = append(stopping, pattern.Inputs...)
		}
	}
	return slices.DeleteFunc(stopping, func(pattern wildcard.Pattern) bool { return !pattern.Match(input) })
}

func (s *search) Assess() ([]agent.Assessment, error) {
	var assessments []agent.Assessment
	for _, rule := range collect.Where(s.file.Rules, agent.Rule.Allows) {
		if !s.Lasts() {
			break
		}
		worst, rated := agent.Assessment{Effect: "approves no call that we know of"}, false
		for _, pattern := range s.file.Policy.Patterns(rule) {
			if next, found := s.rate(pattern); found && (!rated || next.Tier.Rank() > worst.Tier.Rank()) {
				worst, rated = next, true
			}
		}
		worst.Rule = rule
		assessments = append(assessments, worst)
	}
	_, isRatedAsItem := s.file.Policy.(agent.Lifter)
	if rule, answers := s.defaultRule(); answers && !isRatedAsItem {
		anyCommand := agent.Pattern{Kind: agent.Shell, Inputs: []wildcard.Pattern{wildcard.Any}}
		worst, _ := Grant{Catalogue: s.catalogue, Approves: s.allowsByDefault}.Commands(anyCommand)
		if worst.Tier == tier.Destructive {
			worst.Rule = rule
			assessments = append(assessments, worst)
		}
	}
	return wildcard.Answer(s.Budget, assessments)
}

// rate returns the worst of a pattern's calls that the client allows.
func (s *search) rate(pattern agent.Pattern) (agent.Assessment, bool) {
	plain := func() (agent.Call, bool) { return s.allowed(pattern, pattern) }
	approves := func(call agent.Call) bool { return (pattern.Only == nil || pattern.Matches(call)) && s.allows(call) }
	grant := Grant{Catalogue: s.catalogue, Approves: approves, Fallback: plain}
	if pattern.Kind.IsCommand() {
		worst, reach := grant.Commands(pattern)
		return worst, reach.Example != ""
	}
	call, found := plain()
	switch {
	case !found:
		return agent.Assessment{}, false
	case pattern.Kind == agent.MCP:
		return grant.Tool(pattern.Inputs[0].String(), call), true
	case pattern.Kind == agent.Fetch:
		return Rated(Rate(s.catalogue, pattern.Call(pattern.Inputs[0].String())), call), true
	}
	// Any rule for much of the project takes in a .env, so only secrets outside it are tried.
	isOutside := func(input string) bool { return !agent.InProject(input) }
	secrets := collect.Where(Known(s.catalogue, pattern), isOutside)
	return grant.Worst(append(collect.Map(secrets, pattern.Call), call))
}

// Known returns realistic inputs of a pattern, the worst first.
func Known(catalogue *tier.Catalogue, pattern agent.Pattern) []string {
	switch {
	case pattern.Kind.IsCommand():
		return CatalogueFor(catalogue, pattern.Kind).Examples(pattern.Inputs)
	case pattern.Kind.IsFile():
		return collect.Where(tier.SensitivePaths(pattern.Kind == agent.Write), pattern.Holds)
	}
	return nil
}
