// Package policy reasons about Claude Code's rule lists as a whole: what a rule
// admits, whether one list covers another, and what an edit changes.
//
// Each rule is turned into regions, the sets of inputs that it matches. Set
// arithmetic on those finds a call that could prove a claim, and the evaluator
// then decides that call, because the client has exceptions that no set shows.
package policy

import (
	"path"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Policy is one file's rules within its configuration.
type Policy interface {
	agent.Policy
	agent.ListPolicy
	agent.Solver
	agent.Linter
	agent.Repairer
}

type policy struct {
	config    eval.Config
	file      *agent.File
	catalogue *tier.Catalogue
	client    *eval.Evaluator
	// rules holds the whole configuration's, and own those of file.
	rules func() *ruleSet
	own   func() entries
	// denies is the client with the deny rules alone, and asks tells whether an ask rule matches a call.
	denies func() *eval.Evaluator
	asks   func() func(agent.Call) bool
	// byProgram files the Bash allow rules under what program returns.
	byProgram func() map[string]entries
}

// New returns the policy of file within config, the whole configuration.
// file's own rules are those whose Span.File is file.Path. All work is lazy.
func New(config eval.Config, file *agent.File, catalogue *tier.Catalogue) Policy {
	return newPolicy(config, file, catalogue)
}

func newPolicy(config eval.Config, file *agent.File, catalogue *tier.Catalogue) *policy {
	p := &policy{config: config, file: file, catalogue: catalogue, client: eval.New(config, catalogue)}
	p.rules = sync.OnceValue(func() *ruleSet { return p.newRuleSet(config.Rules) })
	p.own = sync.OnceValue(func() entries { return p.rules().entries.where(p.owns) })
	inList := func(list agent.Verdict) entries {
		return p.rules().entries.where(func(e *entry) bool { return e.List == list })
	}
	p.denies = sync.OnceValue(func() *eval.Evaluator { return p.evaluator(inList(agent.Deny).sources()...) })
	p.asks = sync.OnceValue(func() func(agent.Call) bool { return p.stopper(inList(agent.Ask)) })
	p.byProgram = sync.OnceValue(func() map[string]entries {
		byProgram := map[string]entries{}
		for _, e := range inList(agent.Allow) {
			if e.governs("Bash") {
				program := p.program(e)
				byProgram[program] = append(byProgram[program], e)
			}
		}
		return byProgram
	})
	return p
}

func (p *policy) Decide(call agent.Call) agent.Decision { return p.client.Decide(call) }

func (p *policy) Patterns(r agent.Rule) []agent.Pattern { return rule.Parse(r.Text, r.Verdict).Calls() }

func (p *policy) Meaning(text string, list agent.Verdict) string {
	parsed := rule.Parse(text, list)
	// In allow, src/** and /src/** differ only in that a negation reaches the first.
	if parsed.Kind == rule.File && list == agent.Allow && parsed.Path.Anchor == rule.Current && !p.rules().negatesAllows {
		parsed.Path.Anchor = rule.Project
	}
	return meaning(&parsed)
}

func (p *policy) Role(text string, list agent.Verdict) agent.Role {
	parsed := rule.Parse(text, list)
	return role(&parsed)
}

func (p *policy) owns(e *entry) bool { return e.source.Span.File == p.file.Path }

// isShared reports whether a file is the settings that every other file of its configuration can rely on.
func isShared(file string) bool { return strings.EqualFold(path.Base(file), "settings.json") }

func (p *policy) isSettings() bool {
	return p.file.Main || strings.EqualFold(path.Ext(p.file.Path), ".json")
}

// setting returns a value of this settings file, or nil.
func (p *policy) setting(keys ...string) *document.Node {
	if p.file.Document == nil || !p.isSettings() {
		return nil
	}
	return p.file.Document.Root.Get(keys...)
}

// maySandbox reports whether this file's domain rules may also set the hosts
// that sandboxed commands reach. A local file cannot tell, so it is assumed to.
func (p *policy) maySandbox() bool {
	return p.setting("sandbox") != nil || strings.EqualFold(path.Base(p.file.Path), "settings.local.json")
}

// evaluator returns the client with only these rules, in the default mode and this policy's directories.
func (p *policy) evaluator(rules ...agent.Rule) *eval.Evaluator {
	config := p.config
	config.Rules, config.Mode = rules, ""
	return eval.New(config, p.catalogue)
}

// stopper returns a test of whether one of guards stops a command, which a verdict of ask would not show.
func (p *policy) stopper(guards entries) func(agent.Call) bool {
	rules := guards.sources()
	for i := range rules {
		rules[i].Verdict = agent.Deny
	}
	client := p.evaluator(rules...)
	return func(call agent.Call) bool { return len(rules) > 0 && client.Verdict(call) == agent.Deny }
}

// approver returns a test of whether a call runs unasked, and would by this rule alone.
func (p *policy) approver(e *entry) func(agent.Call) bool {
	alone := p.evaluator(e.source)
	unhindered := !p.rules().hasGuards && !p.rules().negatesAllows && p.config.Mode != "plan"
	return func(call agent.Call) bool {
		return alone.Verdict(call) == agent.Allow && (unhindered || p.client.Verdict(call) == agent.Allow)
	}
}
