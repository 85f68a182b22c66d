package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// ListedRule is a parsed rule with its place among the others.
type ListedRule struct {
	rule.Rule
	Source   agent.Rule
	Position int
	// Void marks a negation in allow that repeats an earlier one. The client joins
	// the allow lists of all files and keeps only the first of each pattern.
	Void bool
}

// Parse reads rules that are in file order.
func Parse(rules []agent.Rule) []*ListedRule { return parseAfter(nil, rules) }

// parseAfter reads rules that follow earlier ones.
func parseAfter(earlier []*ListedRule, rules []agent.Rule) []*ListedRule {
	seen := map[string]bool{}
	for _, r := range earlier {
		if r.narrowsAllows() {
			seen[r.pathPattern()] = true
		}
	}
	parsed := make([]*ListedRule, len(rules))
	for i, source := range rules {
		r := &ListedRule{Rule: rule.Parse(source.Text, source.Verdict), Source: source, Position: len(earlier) + i}
		if r.narrowsAllows() {
			pattern := r.pathPattern()
			r.Void, seen[pattern] = seen[pattern], true
		}
		parsed[i] = r
	}
	return parsed
}

func (r *ListedRule) narrowsAllows() bool { return r.List == agent.Allow && r.Path.Negated }
func (r *ListedRule) pathPattern() string { return r.Tool + " " + strings.Join(r.Path.Segments, "/") }

// matches are rules that match one call, from any list.
type matches []*ListedRule

// first returns the earliest rule of a list, or nil.
func (m matches) first(list agent.Verdict) *ListedRule {
	var found *ListedRule
	for _, r := range m {
		if r.List == list && !r.Path.Negated && (found == nil || r.Position < found.Position) {
			found = r
		}
	}
	return found
}

// guard returns the deny rule that decides, else the ask rule, else nil.
func (m matches) guard() *ListedRule { return cmp.Or(m.first(agent.Deny), m.first(agent.Ask)) }

func (m matches) decide(otherwise ruling) ruling {
	if r := cmp.Or(m.guard(), m.first(agent.Allow)); r != nil {
		return ruledBy(r)
	}
	return otherwise
}

func (m matches) denies() matches {
	return collect.Where(m, func(r *ListedRule) bool { return r.List == agent.Deny })
}

// ruleIndex files a configuration's rules so that a call meets only those near it.
type ruleIndex struct {
	wholeTool, named, hosts patternIndex
	bash, powerShell        commandIndex
	reads, edits            pathIndex
}

// commandIndex keeps apart the rules that see a command in different forms.
type commandIndex struct {
	exactAllows, wildAllows, exactGuards, wildGuards patternIndex
}

func newRuleIndex(rules []*ListedRule) *ruleIndex {
	x := &ruleIndex{}
	for _, r := range rules {
		switch {
		case r.Kind == rule.Ignored, r.Void:
		case r.Kind == rule.WholeTool:
			x.wholeTool.add(r, r.Patterns...)
		case r.Kind == rule.Named:
			x.named.add(r, r.Patterns...)
		case r.Kind == rule.Domain:
			x.hosts.add(r, wildcard.Stars(reverseLabels(r.Host.String())))
		case r.Kind == rule.File:
			x.paths(r.Tool).add(r)
		case r.Tool == "Bash":
			x.bash.indexFor(r).add(r, r.Patterns...)
		case r.Tool == "PowerShell":
			x.powerShell.indexFor(r).add(r, r.Patterns...)
		}
	}
	return x
}

// over makes x find the rules of below too, which come before its own.
func (x *ruleIndex) over(below *ruleIndex) *ruleIndex {
	x.wholeTool.below = &below.wholeTool
	x.named.below = &below.named
	x.hosts.below = &below.hosts
	x.reads.below = &below.reads
	x.edits.below = &below.edits
	x.bash.over(&below.bash)
	x.powerShell.over(&below.powerShell)
	return x
}

func (c *commandIndex) over(below *commandIndex) {
	c.exactAllows.below = &below.exactAllows
	c.wildAllows.below = &below.wildAllows
	c.exactGuards.below = &below.exactGuards
	c.wildGuards.below = &below.wildGuards
}

func (x *ruleIndex) paths(tool string) *pathIndex {
	if tool == "Read" {
		return &x.reads
	}
	return &x.edits
}

func (c *commandIndex) indexFor(r *ListedRule) *patternIndex {
	switch {
	case r.List == agent.Allow && r.Exact:
		return &c.exactAllows
	case r.List == agent.Allow:
		return &c.wildAllows
	case r.Exact:
		return &c.exactGuards
	}
	return &c.wildGuards
}

// reverseLabels puts the end of a host first, which is the part that an index can use.
func reverseLabels(host string) string {
	labels := strings.Split(host, ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".")
}
