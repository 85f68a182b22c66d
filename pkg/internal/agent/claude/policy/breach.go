package policy

import (
	"fmt"
	"iter"
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

func (p *policy) Breaches(demand agent.Demand) ([]agent.Breach, error) {
	// The evaluator takes rules, and a demand's text is one of this client's own.
	targets, err := p.forbidden(demand.Text)
	if err != nil {
		return nil, err
	}
	a := p.analyse()
	var breaches []agent.Breach
	reported := map[agent.Rule]bool{}
	for _, target := range targets {
		for _, breach := range slices.Concat(a.ruleBreaches(target), a.settingBreaches(target)) {
			if !reported[breach.Rule] {
				reported[breach.Rule], breaches = true, append(breaches, breach)
			}
		}
	}
	return finish(a, breaches)
}

// forbidden reads never as a deny rule. A miswritten one also forbids what it was meant to.
func (p *policy) forbidden(never string) (entries, error) {
	texts := []string{never}
	parsed := rule.Parse(never, agent.Deny)
	if parsed.Dead != nil {
		texts = append(texts, parsed.Dead.Spellings...)
	}
	targets := p.newEntries(listOf(agent.Deny, texts...)).where(func(e *entry) bool { return len(e.regions) > 0 })
	if len(targets) == 0 {
		return nil, fmt.Errorf("%s under never matches no call, so it forbids nothing", never)
	}
	for _, target := range targets {
		// A deny of reading stops writing too, but to forbid the one is not to forbid the other.
		if target.Tool == "Read" {
			target.regions = slices.DeleteFunc(target.regions, func(r *region) bool { return r.tool != "Read" })
		}
	}
	return targets, nil
}

func (a *analysis) ruleBreaches(target *entry) []agent.Breach {
	var breaches []agent.Breach
	known, samples, stops := slices.Collect(a.known(target)), a.samples(target), a.stopper(entries{target})
	guards := cover{a.rules(), (*entry).isGuard}
	wraps, relevant := target.governs("Bash") && a.program(target) == "", a.relevant(target)
	elsewhere := slices.Collect(a.made(target.regions, guards))
	for _, allow := range a.own().where((*entry).isAllow) {
		if !sharesTool(allow, target) {
			continue
		}
		approves := a.approver(allow)
		call, found := a.first(approves,
			a.within(allow, known),
			a.shared(target.regions, func(*region) []*region { return allow.regions }, guards),
			a.around(allow, elsewhere))
		if !found && wraps {
			call, found = a.first(func(call agent.Call) bool { return approves(call) && stops(call) }, slices.Values(wrapped(target, allow)))
		}
		if !found && relevant.has(allow) {
			detour := func(call agent.Call) bool { return a.runs(call.Input, stops) && approves(call) }
			call, found = a.first(detour, slices.Values(a.detours(allow, target, samples)))
		}
		if found {
			breaches = append(breaches, agent.Breach{Rule: allow.source, Example: call})
		}
	}
	return breaches
}

func sharesTool(one, other *entry) bool {
	return slices.ContainsFunc(one.regions, func(r *region) bool {
		return slices.ContainsFunc(other.regions, func(o *region) bool { return o.tool == r.tool })
	})
}

// within yields those of calls, which are the catalogue's, that lie in a region of e.
func (a *analysis) within(e *entry, calls []agent.Call) iter.Seq[agent.Call] {
	return func(yield func(agent.Call) bool) {
		for _, call := range calls {
			in, input := commands, call.Input
			if rule.PathTool(call.Tool) != "" {
				in, input = locate(input)
			}
			holds := func(r *region) bool { return r.space == space{call.Tool, in} && a.holds(r, input) }
			if slices.ContainsFunc(e.regions, holds) && !yield(call) {
				return
			}
		}
	}
}

// around yields those of calls that a path rule matches from another anchor, as ~/** does a project in the home folder.
func (a *analysis) around(e *entry, calls []agent.Call) iter.Seq[agent.Call] {
	if e.Kind != rule.File {
		calls = nil
	}
	return func(yield func(agent.Call) bool) {
		for _, call := range calls {
			if len(a.evaluator(e.source).Decide(call).Parts[0].Matches) > 0 && !yield(call) {
				return
			}
		}
	}
}

// settingBreaches finds what this file's mode and directories approve without any rule.
func (a *analysis) settingBreaches(target *entry) []agent.Breach {
	var breaches []agent.Breach
	try := func(key string, value *document.Node, with, without eval.Config) {
		set, unset := eval.New(with, a.catalogue), eval.New(without, a.catalogue)
		approves := func(call agent.Call) bool {
			return set.Verdict(call) == agent.Allow && unset.Verdict(call) != agent.Allow && a.client.Verdict(call) == agent.Allow
		}
		if call, found := a.first(approves, a.known(target), a.made(target.regions, cover{a.rules(), (*entry).isGuard}), a.inside(target, with)); found {
			breaches = append(breaches, settingBreach(key, value, call))
		}
	}
	plain := eval.Config{}
	// The evaluator models neither of these two, under which all runs that no guard stops.
	tryUnguarded := func(key string, value *document.Node) {
		if call, found := a.first(a.isUnguarded, a.known(target), a.made(target.regions, cover{a.rules(), (*entry).isGuard})); found {
			breaches = append(breaches, settingBreach(key, value, call))
		}
	}
	if auto := a.setting("sandbox", "autoAllowBashIfSandboxed"); auto.IsTrue() && target.governs("Bash") {
		tryUnguarded("sandbox.autoAllowBashIfSandboxed", auto)
	}
	if mode := a.setting("permissions", "defaultMode"); mode.Str() == "bypassPermissions" { // older clients obey it
		tryUnguarded("permissions.defaultMode", mode)
	} else if mode.Is(document.String) && mode.Text == a.config.Mode {
		with, without := plain, plain
		with.Mode, with.AdditionalDirectories = mode.Text, a.config.AdditionalDirectories
		without.AdditionalDirectories = a.config.AdditionalDirectories
		try("permissions.defaultMode", mode, with, without)
	}
	for _, directory := range a.setting("permissions", "additionalDirectories").Elements() {
		if directory.Is(document.String) && a.spend(callCost) {
			with := plain
			with.AdditionalDirectories = []string{directory.Text}
			try("permissions.additionalDirectories", directory, with, plain)
		}
	}
	return breaches
}

func settingBreach(key string, value *document.Node, call agent.Call) agent.Breach {
	made := agent.Rule{Text: key + "=" + value.Text, Tool: call.Tool, Verdict: agent.Allow, Span: value.Span}
	return agent.Breach{Rule: made, Example: call}
}

// inside yields calls of target on the files of config's additional directories.
func (a *analysis) inside(target *entry, config eval.Config) iter.Seq[agent.Call] {
	var texts []string
	for _, directory := range config.AdditionalDirectories {
		if in, _ := locate(directory); in == systemFiles {
			directory = "/" + directory
		}
		texts = append(texts, rule.Spell("Edit", directory+"/**"))
	}
	var regions []*region
	for _, e := range a.newEntries(listOf(agent.Allow, texts...)) {
		regions = append(regions, e.regions...)
	}
	return a.shared(target.regions, func(*region) []*region { return regions }, cover{a.rules(), (*entry).isGuard})
}
