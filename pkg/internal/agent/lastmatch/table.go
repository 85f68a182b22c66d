package lastmatch

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Table is every rule of one session, in order.
type Table struct {
	client   *Client
	rules    []*Rule
	skipAsks bool
	toolKeys patternSet
	lists    map[string]*toolRules
}

func newTable(client *Client, stack []*Layer, agentName string) *Table {
	var own Block
	if agentName != "" {
		own = merge(stack, agentName)
	}
	t := &Table{client: client, rules: client.Rules(agentName, merge(stack, ""), own), lists: map[string]*toolRules{}}
	for _, layer := range stack {
		if layer.SkipAsks != nil {
			t.skipAsks = *layer.SkipAsks
		}
	}
	t.toolKeys = newPatternSet(t.rules, func(rule *Rule) []wildcard.Pattern { return Patterns(rule.Tool) })
	return t
}

// Lookup is the answer of one tool's rules on one part of a call.
type Lookup struct {
	Tool, Text string
	Verdict    agent.Verdict
	// Matches holds the rules that match, in order. The last one wins, unless Reason says what does.
	Matches []*Rule
	Reason  string
}

// Winner returns the last matching rule, or nil.
func (l Lookup) Winner() *Rule {
	if len(l.Matches) == 0 {
		return nil
	}
	return l.Matches[len(l.Matches)-1]
}

// Look puts text, a part of a call, to a tool's rules. A rule matches if it matches any of values.
func (t *Table) Look(tool, text string, values ...string) Lookup {
	lookup := Lookup{Text: text, Tool: tool, Verdict: agent.Ask}
	list := t.rulesFor(tool)
	for _, at := range list.set.matching(values...) {
		lookup.Matches, lookup.Verdict = append(lookup.Matches, list.rules[at].Rule), list.rules[at].verdict
	}
	return lookup
}

// Last returns the last rule of a tool, whatever its pattern.
func (t *Table) Last(tool string) *Rule {
	rules := t.rulesFor(tool).rules
	return rules[len(rules)-1].Rule
}

// decide returns the strictest of a call's lookups, and the first among equals.
func (t *Table) decide(call agent.Call) Lookup {
	return slices.MaxFunc(t.client.Judge(t, call), func(a, b Lookup) int { return int(a.Verdict - b.Verdict) })
}

// allowsThrough reports whether a call is allowed, and rule decides a part of it.
func (t *Table) allowsThrough(rule *Rule, call agent.Call) bool {
	lookups := t.client.Judge(t, call)
	return !slices.ContainsFunc(lookups, func(l Lookup) bool { return l.Verdict != agent.Allow }) &&
		slices.ContainsFunc(lookups, func(l Lookup) bool { return l.Winner() == rule })
}

// toolRules is the part of a table that applies to one tool.
type toolRules struct {
	tool   Tool
	rules  []*toolRule
	set    patternSet
	places map[identity]int
}

// toolRule is a rule as it applies to one tool.
type toolRule struct {
	*Rule
	list *toolRules
	at   int
	// verdict is the rule's action as the switches leave it.
	verdict  agent.Verdict
	patterns []wildcard.Pattern
	// ignored rules count in a Lookup, but not in a search.
	ignored bool
}

func (t *Table) rulesFor(tool string) *toolRules {
	if list, known := t.lists[tool]; known {
		return list
	}
	list := &toolRules{tool: t.client.tool(tool), places: map[identity]int{}}
	if !list.tool.Kind.IsFile() {
		list.tool.NeverMatches = append(slices.Clip(list.tool.NeverMatches), wildcard.Literal(""))
	}
	unused := slices.Contains(t.client.UnusedTools, tool)
	for at, inTable := range t.toolKeys.matching(tool) {
		rule := &toolRule{Rule: t.rules[inTable], list: list, at: at}
		rule.verdict, rule.patterns = rule.Action, t.client.Compile(tool, rule.Rule)
		if t.skipAsks && rule.verdict == agent.Ask {
			rule.verdict = agent.Allow
		}
		dead := t.client.Dead(rule.Rule)
		rule.ignored = unused || rule.Harmless || dead != nil && dead.DecidesNothing
		list.rules, list.places[rule.identity()] = append(list.rules, rule), at
	}
	list.set = newPatternSet(list.rules, func(rule *toolRule) []wildcard.Pattern { return rule.patterns })
	t.lists[tool] = list
	return list
}

// find returns a rule as it applies to the tool, or nil if it does not.
func (l *toolRules) find(rule *Rule) *toolRule {
	if at, present := l.places[rule.identity()]; present {
		return l.rules[at]
	}
	return nil
}

// winner returns the last rule that matches a value and is not ignored, or nil.
func (l *toolRules) winner(value string) *Rule {
	for _, at := range slices.Backward(l.set.matching(value)) {
		if !l.rules[at].ignored {
			return l.rules[at].Rule
		}
	}
	return nil
}

// toolsMatching returns the tool that a key names or, if it has wildcards, those of names that it matches.
func toolsMatching(key string, names []string) []string {
	if !strings.ContainsAny(key, "*?") {
		return []string{key}
	}
	return collect.Where(names, agent.Pattern{Inputs: Patterns(key)}.Holds)
}

// patternSet finds the rules whose patterns concern a value or another pattern.
type patternSet struct {
	patterns []wildcard.Pattern
	// owners holds the place of each pattern's rule.
	owners []int
	index  *wildcard.Index
}

func newPatternSet[R any](rules []R, patternsOf func(R) []wildcard.Pattern) (s patternSet) {
	for owner, rule := range rules {
		for _, pattern := range patternsOf(rule) {
			s.patterns, s.owners = append(s.patterns, pattern), append(s.owners, owner)
		}
	}
	s.index = wildcard.NewIndex(s.patterns)
	return s
}

// matching returns the places of the rules that match any of values, in order.
func (s *patternSet) matching(values ...string) []int {
	var owners []int
	for _, value := range values {
		for _, i := range s.index.Matching(value) {
			owners = append(owners, s.owners[i])
		}
	}
	slices.Sort(owners)
	return slices.Compact(owners)
}
