package eval

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// entry is a parsed rule with its place in Config.Rules.
type entry struct {
	rule.Rule
	position int
	file     string
}

func byPosition(a, b *entry) int { return a.position - b.position }

// matches are rules that match one call, from any list.
type matches []*entry

// first returns the earliest rule of a list, or nil.
func (m matches) first(list agent.Verdict) *entry {
	var found *entry
	for _, r := range m {
		if r.List == list && !r.Path.Negated && (found == nil || r.position < found.position) {
			found = r
		}
	}
	return found
}

// guard returns the deny rule that decides, else the ask rule, else nil.
func (m matches) guard() *entry {
	if deny := m.first(agent.Deny); deny != nil {
		return deny
	}
	return m.first(agent.Ask)
}

func (m matches) decide(otherwise ruling) ruling {
	if guard := m.guard(); guard != nil {
		return ruledBy(guard)
	}
	if allow := m.first(agent.Allow); allow != nil {
		return ruledBy(allow)
	}
	return otherwise
}

func (m matches) where(wanted func(*entry) bool) matches {
	var kept matches
	for _, r := range m {
		if wanted(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

func (m matches) denies() matches {
	return m.where(func(r *entry) bool { return r.List == agent.Deny })
}

// ruleSet holds a configuration's rules, indexed so that a call meets only those near it.
type ruleSet struct {
	wholeTool, hosts *patternIndex
	// named and commands are by tool, and paths by Read or Edit.
	named    map[string]*patternIndex
	commands map[string]*commandIndex
	paths    map[string]*pathIndex
}

// commandIndex keeps apart the rules that see a command in different forms.
type commandIndex struct {
	exactAllows, wildAllows, exactGuards, wildGuards patternIndex
}

func newRuleSet(rules []agent.Rule) *ruleSet {
	set := &ruleSet{
		wholeTool: &patternIndex{}, hosts: &patternIndex{},
		named:    map[string]*patternIndex{"Skill": {}, "Agent": {}, "Cd": {}},
		commands: map[string]*commandIndex{"Bash": {}, "PowerShell": {}},
		paths:    map[string]*pathIndex{"Read": {}, "Edit": {}},
	}
	entries := make([]entry, len(rules))
	for i, source := range rules {
		entries[i] = entry{rule.Parse(source.Text, source.Verdict), i, source.Span.File}
		switch r := &entries[i]; r.Kind {
		case rule.WholeTool:
			set.wholeTool.add(r, r.Patterns...)
		case rule.Named:
			set.named[r.Tool].add(r, r.Patterns...)
		case rule.Command, rule.Parameter:
			if len(r.Patterns) > 0 {
				set.commands[r.Tool].indexFor(r).add(r, r.Patterns...)
			}
		case rule.File:
			set.paths[r.Tool].add(r)
		case rule.Domain:
			set.hosts.add(r, wildcard.Stars(reverseLabels(r.Host.String())))
		case rule.Ignored:
		}
	}
	indexes := []*patternIndex{set.wholeTool, set.hosts}
	for _, index := range set.named {
		indexes = append(indexes, index)
	}
	for _, c := range set.commands {
		indexes = append(indexes, &c.exactAllows, &c.wildAllows, &c.exactGuards, &c.wildGuards)
	}
	for _, index := range indexes {
		index.seal()
	}
	return set
}

func (c *commandIndex) indexFor(r *entry) *patternIndex {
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
