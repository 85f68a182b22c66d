// Package ranked is the Policy of a client in which the matching rule of the highest rank decides, and the first of those on a tie.
// Where the strictest match wins, a rule's rank is its verdict.
//
// Two versions of such rules are compared rule by rule. A new rule is free if reviewed rules already gave its calls
// that verdict or a looser one, and a guard may go if others now hold back all that it did. Both hold only where
// those other rules outrank whatever the rule itself was up against. What cannot be shown in that way, as with a
// regular expression, goes to review.
package ranked

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Client is what an agent says about its rules, under the settings of one configuration.
type Client interface {
	// Meaning reads a rule as the manifest stores it.
	Meaning(rule agent.OrderedRule) Meaning
	// Decide returns the verdict under some rules, which are in order of precedence.
	Decide(rules []*Rule, call agent.Call) agent.Decision
}

// Meaning is what a rule matches, and how it ranks.
type Meaning struct {
	Rank     int
	Patterns []agent.Pattern
	// Bounded says that the Inputs of Patterns hold every call that the rule matches.
	Bounded bool
	// Full says that the rule matches every call in them, in every session.
	Full bool
	// Extras names what the rule does beyond matching, such as allowing a redirect.
	Extras []string
}

// Exactly returns the meaning of a rule that matches just the patterns.
func Exactly(rank int, patterns ...agent.Pattern) Meaning {
	return Meaning{Rank: rank, Patterns: patterns, Bounded: true, Full: true}
}

// Prefix returns the patterns for a command and for all that start with its words.
func Prefix(command string) []wildcard.Pattern {
	return []wildcard.Pattern{wildcard.Join(wildcard.Literal(command+" "), wildcard.Any), wildcard.Literal(command)}
}

// Rule is a rule with its meaning.
type Rule struct {
	agent.Rule
	Meaning
	// key is the Key of its file, and masked its identity in the manifest.
	key    string
	masked agent.OrderedRule
}

// Matches reports whether a call is one of the rule's.
func (r *Rule) Matches(call agent.Call) bool {
	return slices.ContainsFunc(r.Patterns, func(pattern agent.Pattern) bool {
		return pattern.Matches(call) && (call.Kind != agent.Other || pattern.Tool == call.Tool)
	})
}

// Has reports whether the rule has an option.
func (r *Rule) Has(option string) bool {
	for own := range strings.SplitSeq(r.Ordered.Options, ", ") {
		if own == option {
			return true
		}
	}
	return false
}

// Options splits a rule's options.
func Options(rule agent.OrderedRule) []string { return strings.Split(rule.Options, ", ") }

// Add appends a rule to a file. Version 1 of the manifest knows no such rule.
func Add(file *agent.File, stored agent.OrderedRule, at finding.Span) {
	if len(file.Rules) == agent.MaxRules {
		Refuse(file, at, fmt.Sprintf("%d rules", agent.MaxRules))
	}
	if !file.Broken {
		rule := agent.NewRule(stored, at)
		rule.Since = format.V2
		file.Rules = append(file.Rules, rule)
	}
}

// Refuse rejects a file that is past a limit, and drops its rules so that nothing is spent on them.
// Version 1 of the manifest approves such a file by its digest, whatever its size.
func Refuse(file *agent.File, at finding.Span, limit string) {
	if !file.Broken {
		file.Reject(&document.Error{Span: at, Message: "the file exceeds the limit of " + limit}, "")
		file.Problems[len(file.Problems)-1].Since = format.V2
		file.Rules = nil
	}
}

// Expressions counts the regular expressions of one file. Each is tried on the whole catalogue, which takes milliseconds.
type Expressions struct{ count, bytes int }

// Admit counts one more. Past the limit it refuses the file.
func (e *Expressions) Admit(file *agent.File, source string, at finding.Span) bool {
	const most, mostBytes = 1000, 256 << 10
	e.count, e.bytes = e.count+1, e.bytes+len(source)
	if e.count > most || e.bytes > mostBytes {
		Refuse(file, at, fmt.Sprintf("%d regular expressions, or %d KiB of them", most, mostBytes>>10))
		return false
	}
	return true
}

// Member is the rules of one file. They are read once, however many configurations hold them.
type Member struct {
	key   string
	rules func() []*Rule
}

// NewMember takes the rules that a file has now.
func NewMember(client Client, file *agent.File) *Member {
	return newMember(client, file.Key(), file.Rules)
}

func newMember(client Client, key string, rules []agent.Rule) *Member {
	read := func(rule agent.Rule) *Rule {
		return &Rule{rule, client.Meaning(*rule.Ordered), key, rule.Ordered.Masked()}
	}
	return &Member{key: key, rules: sync.OnceValue(func() []*Rule { return collect.Map(rules, read) })}
}

// Configuration is files whose rules add up.
type Configuration struct {
	client  Client
	members []*Member
	rules   func() []*Rule
}

// New returns the configuration of some files, whose rules come in that order.
func New(client Client, files ...*agent.File) *Configuration {
	return Join(client, collect.Map(files, func(file *agent.File) *Member { return NewMember(client, file) }))
}

// Join is New for files that other configurations hold too.
func Join(client Client, members []*Member) *Configuration {
	return &Configuration{client: client, members: members, rules: sync.OnceValue(func() []*Rule {
		all := collect.Flat(members, func(member *Member) []*Rule { return member.rules() })
		slices.SortStableFunc(all, func(a, b *Rule) int { return b.Rank - a.Rank })
		return all
	})}
}

// Policy speaks for one file of a configuration.
type Policy struct {
	*Configuration
	// Lift is the setting of this file under which calls run that no rule allows, or nil.
	Lift *agent.Item
	file *agent.File
	key  string
}

var _ interface {
	agent.OrderedPolicy
	agent.Linter
	agent.Lifter
	agent.Evader
	agent.Starter
	agent.Conditional
} = (*Policy)(nil)

// Attach gives one of the configuration's files its policy.
func (c *Configuration) Attach(file *agent.File) *Policy {
	policy := &Policy{Configuration: c, file: file, key: file.Key()}
	file.Policy = policy
	return policy
}

// Decide implements agent.Policy.
func (c *Configuration) Decide(call agent.Call) agent.Decision {
	return c.client.Decide(c.rules(), call)
}

// Patterns implements agent.Policy.
func (c *Configuration) Patterns(rule agent.Rule) []agent.Pattern {
	if rule.Ordered == nil {
		return nil
	}
	return c.client.Meaning(*rule.Ordered).Patterns
}

// Evasions implements agent.Evader, for a Client that does.
func (c *Configuration) Evasions(command string) []string {
	if evader, able := c.client.(agent.Evader); able {
		return evader.Evasions(command)
	}
	return nil
}

// Lifted implements agent.Lifter.
func (p *Policy) Lifted() (agent.Rule, bool) {
	if p.Lift == nil {
		return agent.Rule{}, false
	}
	return agent.Rule{Text: p.Lift.Subject(""), Verdict: agent.Allow, Span: p.Lift.Span, Since: format.V2}, true
}

// Widest implements agent.Conditional. A Client with such rules has a method Widest of its own.
func (p *Policy) Widest() agent.Policy {
	conditional, able := p.client.(interface{ Widest() Client })
	if !able {
		return p
	}
	widest := *p
	widest.Configuration = &Configuration{client: conditional.Widest(), members: p.members, rules: p.rules}
	return &widest
}

// Blank implements agent.Starter.
func (p *Policy) Blank(absent *agent.File) agent.Policy {
	blank := *absent
	return New(p.client, &blank).Attach(&blank)
}

// WithReviewed implements agent.OrderedPolicy.
func (p *Policy) WithReviewed(reviewed func(key string) []agent.OrderedRule) agent.Comparer {
	members := collect.Map(p.members, func(member *Member) *Member {
		key := member.key
		if key == p.key {
			key = p.file.Key() // a session gets its name after it is read
		}
		rules := collect.Map(reviewed(key), func(stored agent.OrderedRule) agent.Rule { return agent.NewRule(stored, finding.Span{}) })
		return newMember(p.client, member.key, rules)
	})
	return &Policy{Configuration: Join(p.client, members), file: p.file, key: p.key}
}

// Judge returns the part of a decision for a call that the first matching rule decides. Without one it has no Verdict.
func Judge(rules []*Rule, catalogue *tier.Catalogue, call agent.Call, matches func(*Rule) bool) (agent.Part, *Rule) {
	part := agent.Part{Text: cmp.Or(call.Input, call.Tool), Tier: prove.Rate(catalogue, call).Tier}
	matching := collect.Where(rules, matches)
	if len(matching) == 0 {
		return part, nil
	}
	part.Matches = collect.Map(matching, func(rule *Rule) agent.Rule { return rule.Rule })
	part.Verdict, part.Rule = matching[0].Verdict, &matching[0].Rule
	return part, matching[0]
}

// Strictest returns the decision on a call of several parts.
func Strictest(parts ...agent.Part) agent.Decision {
	decision := agent.Decision{Parts: parts}
	for i, part := range parts {
		decision.Verdict = max(decision.Verdict, part.Verdict)
		if i == 0 || part.Tier.Rank() > decision.Tier.Rank() {
			decision.Tier = part.Tier
		}
	}
	return decision
}

// LiftOf returns the first of a file's items that has one of some keys and grants, or nil.
func LiftOf(file *agent.File, keys ...string) *agent.Item {
	if item, found := collect.First(file.Items, func(item agent.Item) bool { return item.Grants && slices.Contains(keys, item.Key) }); found {
		return &item
	}
	return nil
}
