// Package eval decides calls as Claude Code does: deny, then ask, then allow,
// then the mode. It follows what client 2.1.358 was recorded doing. Where that
// leaves doubt, it takes the reading that allows more.
package eval

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Config is what one client loads together. Its project is at agent.Root.
type Config struct {
	// Rules are in file order. Only Text, Verdict and Span.File are read: a
	// negated path reaches only the rules of its own file.
	Rules []agent.Rule
	// Mode is permissions.defaultMode as a project file sets it. The client
	// ignores bypassPermissions and auto there, and so does the Evaluator.
	Mode string
	// FromUser says that Mode comes from a flag or the user's own settings, where bypassPermissions counts.
	FromUser bool
	// AdditionalDirectories are as the settings spell them.
	AdditionalDirectories []string
	// BlockReadsOutside and BlockWritesOutside are the two
	// permissions.block...OutsideWorkingDirectories settings.
	BlockReadsOutside, BlockWritesOutside bool
	// PlainSkills names the skills with neither allowed-tools nor hooks, which start unasked.
	PlainSkills []string
}

// Evaluator decides calls under one Config. It does no I/O and is safe for concurrent use.
type Evaluator struct {
	config    Config
	catalogue *tier.Catalogue
	rules     func() []*ListedRule
	index     func() *ruleIndex
	// working holds the project, then the additional directories.
	working []string
}

// New returns an Evaluator. It reads no rule until the first call is decided.
func New(config Config, catalogue *tier.Catalogue) *Evaluator {
	e := &Evaluator{config: config, catalogue: catalogue, working: []string{agent.Root}}
	e.rules = sync.OnceValue(func() []*ListedRule { return Parse(config.Rules) })
	e.index = sync.OnceValue(func() *ruleIndex { return newRuleIndex(e.rules()) })
	for _, directory := range config.AdditionalDirectories {
		e.working = append(e.working, agent.Absolute(agent.Root, directory))
	}
	return e
}

// With returns an Evaluator for the rules of e and then more. It shares those of e, and so costs
// only as much as more does. e must not come from With itself.
func (e *Evaluator) With(more []agent.Rule) *Evaluator {
	other := *e
	other.rules = sync.OnceValue(func() []*ListedRule { return parseAfter(e.rules(), more) })
	other.index = sync.OnceValue(func() *ruleIndex { return newRuleIndex(other.rules()).over(e.index()) })
	return &other
}

// Rules returns the parsed rules, which must not be changed. After With they are the added ones alone.
func (e *Evaluator) Rules() []*ListedRule { return e.rules() }

// WithOnly returns an Evaluator for other rules, in the default mode and the same directories.
// The rules come from one Parse, since their positions order them.
func (e *Evaluator) WithOnly(rules []*ListedRule) *Evaluator {
	other := *e
	other.config.Mode = ""
	other.rules = func() []*ListedRule { return rules }
	other.index = sync.OnceValue(func() *ruleIndex { return newRuleIndex(rules) })
	return &other
}

// Verdict returns the client's verdict on a call. A path may be absolute, start
// with ~/ or be relative to the project; a URL may be a bare host.
func (e *Evaluator) Verdict(call agent.Call) agent.Verdict {
	return e.inMode(strictest(e.judge(call))).verdict
}

// Allows reports whether a call runs unasked.
func (e *Evaluator) Allows(call agent.Call) bool { return e.Verdict(call) == agent.Allow }

// Decide returns the verdict with its grounds, part by part.
func (e *Evaluator) Decide(call agent.Call) agent.Decision {
	parts := e.judge(call)
	decision := agent.Decision{Verdict: e.inMode(strictest(parts)).verdict, Tier: e.rate(call.Tool, call.Input)}
	for _, p := range parts {
		result := e.inMode(p.ruling)
		shown := agent.Part{Text: p.text, Verdict: result.verdict, Reason: result.reason, Tier: decision.Tier}
		if len(parts) > 1 {
			shown.Tier = e.rate(call.Tool, p.text)
		}
		if result.rule != nil {
			shown.Rule = new(result.rule.Source)
		}
		slices.SortFunc(p.matches, func(a, b *ListedRule) int { return a.Position - b.Position })
		shown.Matches = collect.Map(slices.Compact(p.matches), func(r *ListedRule) agent.Rule { return r.Source })
		decision.Parts = append(decision.Parts, shown)
	}
	return decision
}

// ruling is a verdict with the rule or the reason behind it.
type ruling struct {
	verdict agent.Verdict
	rule    *ListedRule
	reason  string
}

func ruledBy(r *ListedRule) ruling { return ruling{verdict: r.List, rule: r} }
func allowed(reason string) ruling { return ruling{verdict: agent.Allow, reason: reason} }
func asked(reason string) ruling   { return ruling{verdict: agent.Ask, reason: reason} }

const noRule = "no rule allows it"

// part is one command of a line, or a whole call of another tool.
type part struct {
	text string
	ruling
	matches matches
	// settled means that a rule which allows all of Bash changes nothing.
	settled bool
}

// strictest returns the first of the strictest rulings, preferring one that a rule made.
func strictest(parts []part) ruling {
	worst := parts[0].ruling
	for _, p := range parts[1:] {
		if p.verdict > worst.verdict || p.verdict == worst.verdict && worst.rule == nil && p.rule != nil {
			worst = p.ruling
		}
	}
	return worst
}

func (e *Evaluator) inMode(r ruling) ruling {
	if e.config.FromUser && e.config.Mode == "bypassPermissions" && r.verdict == agent.Ask && r.rule == nil {
		return allowed("bypassPermissions mode runs what no rule stops")
	}
	if e.config.Mode != "dontAsk" || r.verdict != agent.Ask {
		return r
	}
	r.verdict, r.reason = agent.Deny, cmp.Or(r.reason, "the rule asks")+", and dontAsk mode refuses in place of asking"
	return r
}

func (e *Evaluator) judge(call agent.Call) []part {
	tool := cmp.Or(call.Tool, "Bash")
	if tool == "Task" {
		tool = "Agent"
	}
	p := part{text: cmp.Or(call.Input, tool), matches: e.index().wholeTool.matching(tool)}
	switch {
	case tool == "Bash":
		return e.bash(call.Input, p.matches)
	case tool == "Monitor":
		return e.bash(call.Input, append(p.matches, e.index().wholeTool.matching("Bash")...))
	case tool == "PowerShell":
		return e.powerShell(call.Input, p.matches)
	case rule.PathTool(tool) != "":
		e.fileTool(&p, tool, agent.Absolute(agent.Root, call.Input))
	case tool == "WebFetch":
		e.webFetch(&p, call.Input)
	default:
		e.otherTool(&p, tool, call.Input)
	}
	return []part{p}
}

func (e *Evaluator) otherTool(p *part, tool, name string) {
	otherwise := asked(noRule)
	switch {
	case tool == "Skill":
		name, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimSpace(name), "/"), " ")
		if slices.Contains(e.config.PlainSkills, name) {
			otherwise = allowed("the skill asks for no permissions")
		}
	case tool == "mcp__workspace__bash":
		p.matches = append(p.matches, e.index().wholeTool.matching("Bash").denies()...)
	case !rule.Prompts(tool):
		otherwise = allowed("the tool needs no approval")
	}
	named := collect.Where(e.index().named.matching(name), func(r *ListedRule) bool { return r.Tool == tool })
	p.matches = append(p.matches, named...)
	p.ruling = p.matches.decide(otherwise)
}

func (e *Evaluator) rate(tool, input string) tier.Tier {
	switch {
	case tool == "" || tool == "Bash" || tool == "Monitor":
		return e.catalogue.Command(input).Tier
	case tool == "PowerShell":
		return e.catalogue.PowerShell(input).Tier
	case rule.PathTool(tool) != "":
		return e.catalogue.Path(rule.PathTool(tool) == "Edit", shorten(agent.Absolute(agent.Root, input))).Tier
	case tool == "WebFetch":
		return e.catalogue.Host(rule.HostOf(input)).Tier
	}
	return e.catalogue.Tool(tool).Tier
}
