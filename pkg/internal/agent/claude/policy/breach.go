package policy

import (
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Breaches implements agent.Solver.
func (p *Policy) Breaches(demand agent.Demand) ([]agent.Breach, error) {
	targets := p.forbiddenBy(demand.Text)
	if len(targets) == 0 {
		return nil, fmt.Errorf("%s under never matches no call, so it forbids nothing", demand.Text)
	}
	s := p.newSearch()
	var breaches []agent.Breach
	for _, target := range targets {
		breaches = slices.Concat(breaches, s.ruleBreaches(target), s.settingBreaches(target), s.modeBreaches(target))
	}
	return wildcard.Answer(s.Budget, collect.UniqueBy(breaches, func(breach agent.Breach) agent.Rule { return breach.Rule }))
}

// forbiddenBy reads a demand as a deny rule. A miswritten one also forbids what it was meant to.
// The demand's Patterns would not do: they only approximate a path rule, and the evaluator takes rules.
func (p *Policy) forbiddenBy(never string) ruleList {
	targets := p.parse(agent.Deny, never)
	if dead := targets[0].Dead; dead != nil {
		targets = p.parse(agent.Deny, append([]string{never}, dead.Spellings...)...)
	}
	for _, target := range targets {
		// A deny of reading stops writing too, but to forbid the one is not to forbid the other.
		if target.Tool == "Read" {
			target.regions = slices.DeleteFunc(target.regions, func(reg *region) bool { return reg.tool != "Read" })
		}
	}
	return targets.where(func(r *listed) bool { return len(r.regions) > 0 })
}

// ruleBreaches prefers a realistic call to a made-up one, and either to one in disguise.
func (s *search) ruleBreaches(target *listed) []agent.Breach {
	realistic, madeUp := slices.Collect(s.realistic(target)), slices.Collect(s.madeUp(target.regions, s.guards()))
	samples, isForbidden := s.sampleCommands(target), s.stoppedBy(target)
	mayWrap, mayRunIt := target.governs("Bash") && s.onlyProgram(target) == "", s.allowsThatMayRun(target)
	var breaches []agent.Breach
	for _, allow := range s.ownRules().where(func(r *listed) bool { return r.isAllow() && sharesTool(r, target) }) {
		approves := s.approvedBy(allow)
		inBoth := s.madeUpInBoth(target.regions, func(*region) []*region { return allow.regions }, s.guards())
		call, found := s.firstCall(approves, s.lyingIn(allow, realistic), inBoth, s.fromOtherAnchor(allow, madeUp))
		if !found && mayWrap {
			breaks := func(call agent.Call) bool { return approves(call) && isForbidden(call) }
			call, found = s.firstCall(breaks, wrappedAround(allow, target))
		}
		if _, mayRun := slices.BinarySearchFunc(mayRunIt, allow, byPosition); !found && mayRun {
			breaks := func(call agent.Call) bool { return s.runsAny(call.Input, isForbidden) && approves(call) }
			call, found = s.firstCall(breaks, slices.Values(s.disguises(allow, target, samples)))
		}
		if found {
			breaches = append(breaches, agent.Breach{Rule: allow.Source, Example: call})
		}
	}
	return breaches
}

func sharesTool(one, other *listed) bool {
	return slices.ContainsFunc(one.regions, func(a *region) bool {
		return slices.ContainsFunc(other.regions, func(b *region) bool { return a.tool == b.tool })
	})
}

// lyingIn yields those of the catalogue's calls that lie in a region of r.
func (s *search) lyingIn(r *listed, realistic []agent.Call) calls {
	return filtered(realistic, func(call agent.Call) bool {
		kind, input := commands, call.Input
		if call.Kind.IsFile() {
			kind, input = splitAnchor(input)
		}
		in := space{call.Tool, kind}
		return slices.ContainsFunc(r.regions, func(reg *region) bool { return reg.space == in && s.holds(reg, input) })
	})
}

// fromOtherAnchor yields the candidates that a path rule matches although
// their spaces differ, as ~/** does the files of a project in the home folder.
func (s *search) fromOtherAnchor(r *listed, candidates []agent.Call) calls {
	alone := s.clientWith(r)
	return filtered(candidates, func(call agent.Call) bool {
		return r.Kind == rule.File && len(alone.Decide(call).Parts[0].Matches) > 0
	})
}

func filtered(candidates []agent.Call, test callTest) calls {
	return func(yield func(agent.Call) bool) {
		for _, call := range candidates {
			if test(call) && !yield(call) {
				return
			}
		}
	}
}

// wrappedAround yields commands of wrapper that run one of allow, which the client approves behind nohup and its like.
func wrappedAround(allow, wrapper *listed) calls {
	var found []agent.Call
	if allow.Kind == rule.Command && wrapper.Kind == rule.Command {
		widest := wrapper.Patterns[len(wrapper.Patterns)-1]
		for _, inner := range allow.Patterns {
			// The number is for timeout.
			found = append(found, bash(widest.Fill(inner.Fill("x"))), bash(widest.Fill("5 "+inner.Fill("x"))))
		}
	}
	return slices.Values(found)
}

// runsAny reports whether line runs a command that test picks out, itself or through wrappers and shells.
func (s *search) runsAny(line string, test callTest) bool {
	const mostWrappers = 8
	if test(bash(line)) {
		return true
	}
	level, _ := shell.Commands(line)
	for range mostWrappers {
		level = collect.Flat(level, s.catalogue.Inner)
		for _, command := range level {
			if s.Spend(callCost+len(command.Text)) && test(bash(command.Text)) {
				return true
			}
		}
	}
	return false
}

// settingBreaches finds what this file's mode and directories approve without any rule.
func (s *search) settingBreaches(target *listed) []agent.Breach {
	var breaches []agent.Breach
	try := func(key string, value *document.Node, approves callTest, directories ...string) {
		unguarded := s.madeUp(target.regions, s.guards())
		if call, found := s.firstCall(approves, s.realistic(target), unguarded, s.inDirectories(target, directories)); found {
			setting := agent.Rule{Text: key + "=" + value.Text, Tool: call.Tool, Verdict: agent.Allow, Span: value.Span}
			breaches = append(breaches, agent.Breach{Rule: setting, Example: call})
		}
	}
	// The evaluator models neither the sandbox nor bypassPermissions, under which all runs that no guard stops.
	if auto := s.setting("sandbox", "autoAllowBashIfSandboxed"); auto.IsTrue() && target.governs("Bash") {
		try("sandbox.autoAllowBashIfSandboxed", auto, s.isUnguarded)
	}
	if mode := s.setting("permissions", "defaultMode"); mode.Str() == "bypassPermissions" { // older clients obey it
		try("permissions.defaultMode", mode, s.isUnguarded)
	} else if mode.Is(document.String) && mode.Text == s.config.Mode {
		added := s.config.AdditionalDirectories
		with, without := eval.Config{Mode: mode.Text, AdditionalDirectories: added}, eval.Config{AdditionalDirectories: added}
		try("permissions.defaultMode", mode, s.approvedOnlyWith(with, without), added...)
	}
	for _, directory := range s.setting("permissions", "additionalDirectories").Elements() {
		if directory.Is(document.String) && s.Spend(callCost) {
			with := eval.Config{AdditionalDirectories: []string{directory.Text}}
			try("permissions.additionalDirectories", directory, s.approvedOnlyWith(with, eval.Config{}), directory.Text)
		}
	}
	return breaches
}

// approvedOnlyWith tests whether a call runs unasked, and does so because of what with sets and without does not.
func (p *Policy) approvedOnlyWith(with, without eval.Config) callTest {
	set, unset := eval.New(with, p.catalogue), eval.New(without, p.catalogue)
	return func(call agent.Call) bool { return set.Allows(call) && !unset.Allows(call) && p.client.Allows(call) }
}

// inDirectories yields calls of target on the files of directories.
func (s *search) inDirectories(target *listed, directories []string) calls {
	texts := collect.Map(directories, func(directory string) string { return rule.Spell("Edit", anchored(directory)+"/**") })
	regions := collect.Flat(s.parse(agent.Allow, texts...), func(r *listed) []*region { return r.regions })
	return s.madeUpInBoth(target.regions, func(*region) []*region { return regions }, s.guards())
}
