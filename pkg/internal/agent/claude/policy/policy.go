package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Policy is one file's rules within its configuration. It is safe for concurrent use.
type Policy struct {
	// Modes are the frontmatter keys by which a subagent sets its own mode.
	Modes []document.Member
	// Settings are those of a session, which has no settings file of its own.
	Settings *document.Node

	config    eval.Config
	file      *agent.File
	catalogue *tier.Catalogue
	client    *eval.Evaluator
	// below is the settings that a skill's rules come on top of, or nil. config then lacks the skill's rules, and ruleCount counts both.
	below     *Policy
	ruleCount int
	// inSession marks the places of a session's own rules, which may be in several files.
	inSession map[finding.Span]bool
	// maySandbox says that domain rules may also set the hosts that sandboxed commands reach.
	maySandbox bool

	// The rest is built on first use, since Decide needs none of it.

	// rules holds the whole configuration's.
	rules func() *ruleSet
	// denies is the client with the deny rules alone, and asks tests whether an ask rule stops a call.
	denies func() *eval.Evaluator
	asks   func() callTest
	// allowsByProgram files the Bash allow rules under their onlyProgram.
	allowsByProgram func() map[string]ruleList
}

// Package prove finds these abilities by type assertion, so losing one would not fail to compile.
var _ interface {
	agent.ListPolicy
	agent.Solver
	agent.Linter
	agent.Repairer
	agent.Starter
} = (*Policy)(nil)

// New returns the policy of file within config, the whole configuration.
// file's own rules are those whose Span.File is file.Path.
func New(config eval.Config, file *agent.File, catalogue *tier.Catalogue) *Policy {
	p := &Policy{config: config, file: file, catalogue: catalogue, client: eval.New(config, catalogue), ruleCount: len(config.Rules)}
	if file.Session {
		p.inSession = collect.Set(file.Rules, func(r agent.Rule) finding.Span { return r.Span })
	}
	// A local file cannot tell whether the sandbox is on.
	p.maySandbox = p.setting("sandbox") != nil || strings.EqualFold(path.Base(file.Path), "settings.local.json")
	p.rules = sync.OnceValue(func() *ruleSet { return newRuleSet(p.withRegions(p.client.Rules())) })
	p.denies = sync.OnceValue(func() *eval.Evaluator { return p.clientWith(p.rules().all().where((*listed).isDeny)...) })
	p.asks = sync.OnceValue(func() callTest { return p.stoppedBy(p.rules().all().where((*listed).isAsk)...) })
	p.allowsByProgram = sync.OnceValue(func() map[string]ruleList {
		return collect.Groups(p.rules().added.where((*listed).allowsBash), p.onlyProgram)
	})
	return p
}

// With returns the policy of a skill, command or subagent, whose rules come after those of p.
// There may be thousands of them, so each shares what p has parsed and indexed. p must come from New.
func (p *Policy) With(file *agent.File) *Policy {
	own := New(p.config, file, p.catalogue)
	if own.isSettings() {
		// A plugin can name any file as a skill, and the name of this one bears on how the other rules are read.
		config := p.config
		config.Rules = slices.Concat(config.Rules, file.Rules)
		return New(config, file, p.catalogue)
	}
	own.below, own.ruleCount = p, p.ruleCount+len(file.Rules)
	own.client = p.client.With(file.Rules)
	own.rules = sync.OnceValue(func() *ruleSet { return newRuleSet(own.withRegions(own.client.Rules())).over(p.rules()) })
	inList := func(list agent.Verdict) []agent.Rule {
		return collect.Where(file.Rules, func(r agent.Rule) bool { return r.Verdict == list })
	}
	own.denies = sync.OnceValue(func() *eval.Evaluator { return p.denies().With(inList(agent.Deny)) })
	if len(inList(agent.Ask)) == 0 {
		own.asks = p.asks
	}
	return own
}

// Decide implements agent.Policy.
func (p *Policy) Decide(call agent.Call) agent.Decision { return p.client.Decide(call) }

// Patterns implements agent.Policy.
func (p *Policy) Patterns(r agent.Rule) []agent.Pattern { return rule.Parse(r.Text, r.Verdict).Calls() }

// Blank implements agent.Starter.
func (p *Policy) Blank(absent *agent.File) agent.Policy {
	return New(eval.Config{}, absent, p.catalogue)
}

func (p *Policy) owns(r *listed) bool {
	if p.file.Session {
		return p.inSession[r.Source.Span]
	}
	return r.Source.Span.File == p.file.Path
}

func (p *Policy) ownRules() ruleList { return p.rules().added.where(p.owns) }

// reliesOn reports whether r is a guard that is loaded whenever this file is: its own, or one of the shared settings.
func (p *Policy) reliesOn(r *listed) bool {
	return r.isGuard() && (p.owns(r) || strings.EqualFold(path.Base(r.Source.Span.File), "settings.json"))
}

func (p *Policy) allows() selection { return p.rules().where((*listed).isAllow) }
func (p *Policy) guards() selection { return p.rules().atLeast(agent.Ask) }

func (p *Policy) isSettings() bool {
	return p.file.Main || p.file.Session || strings.EqualFold(path.Ext(p.file.Path), ".json")
}

// setting returns a value of this settings file, or nil.
func (p *Policy) setting(keys ...string) *document.Node {
	if p.file.Session {
		return p.Settings.Get(keys...)
	}
	if p.file.Document == nil || !p.isSettings() {
		return nil
	}
	return p.file.Document.Root().Get(keys...)
}

// callTest picks out some calls.
type callTest = func(agent.Call) bool

// clientWith returns the client with only these rules, in the default mode and this policy's directories.
func (p *Policy) clientWith(rules ...*listed) *eval.Evaluator {
	return p.client.WithOnly(collect.Map(rules, func(r *listed) *eval.ListedRule { return r.ListedRule }))
}

// stoppedBy tests whether one of guards stops a call. They are read as denies,
// because the client also answers "ask" where no rule matches.
func (p *Policy) stoppedBy(guards ...*listed) callTest {
	denies := make([]agent.Rule, len(guards))
	for i, guard := range guards {
		denies[i] = guard.Source
		denies[i].Verdict = agent.Deny
	}
	client := p.client.WithOnly(eval.Parse(denies))
	return func(call agent.Call) bool { return len(guards) > 0 && client.Verdict(call) == agent.Deny }
}

// approvedBy tests whether a call runs unasked, and would under this rule alone.
func (p *Policy) approvedBy(allow *listed) callTest {
	alone := p.clientWith(allow)
	if !p.rules().hasGuards && !p.rules().negatesAllows && p.config.Mode != "plan" {
		return alone.Allows // nothing else could hold the call back
	}
	return func(call agent.Call) bool { return alone.Allows(call) && p.client.Allows(call) }
}

// isUnguarded reports whether no deny or ask rule matches any part of a call.
func (p *Policy) isUnguarded(call agent.Call) bool {
	return !slices.ContainsFunc(p.Decide(call).Parts, func(part agent.Part) bool {
		return slices.ContainsFunc(part.Matches, func(match agent.Rule) bool { return match.Verdict != agent.Allow })
	})
}

// decidingRules returns the rules that decide the parts of a call.
func decidingRules(client *eval.Evaluator, call agent.Call) []agent.Rule {
	var rules []agent.Rule
	for _, part := range client.Decide(call).Parts {
		if part.Rule != nil {
			rules = append(rules, *part.Rule)
		}
	}
	return rules
}

// cite names the first of rules with its place, for a message about this file, and counts the others.
func (p *Policy) cite(rules ...*listed) string {
	first, at := rules[0], rules[0].Source.Span
	text := fmt.Sprintf("%s at %s:%d", first.Text, at.File, at.Line)
	if p.owns(first) {
		text = fmt.Sprintf("%s on line %d", first.Text, at.Line)
	}
	if len(rules) > 1 {
		text += fmt.Sprintf(" with %d more", len(rules)-1)
	}
	return text
}
