package lastmatch

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// What the budget is charged.
const (
	searchCost    = 50     // for each search, so that many cheap ones use it up too
	matchCost     = 4      // for trying one pattern on one value
	examplesCost  = 10_000 // for asking the catalogue for examples
	catalogueCost = 50_000 // for rating a rule that any program can match
)

// search is the work on one question, within one budget.
type search struct{ *wildcard.Budget }

func newSearch() *search { return &search{wildcard.NewBudget()} }

// query asks for a value of one tool that meets every condition, and matches all of all and none of none.
type query struct {
	conditions []condition
	all, none  []wildcard.Pattern
}

// condition says that a rule wins a value: it matches, and no later rule does, but for those that leaveOut picks.
type condition struct {
	rule     *toolRule
	leaveOut func(later *toolRule) bool
}

func wins(rule *toolRule) condition { return condition{rule, func(*toolRule) bool { return false }} }

func matches(rule *toolRule) condition { return condition{rule, func(*toolRule) bool { return true }} }

func where(conditions ...condition) query { return query{conditions: conditions} }

// unasked asks for a value that a rule wins, and for which the client does not ask regardless.
func unasked(rule *toolRule, all ...wildcard.Pattern) query {
	return query{conditions: []condition{wins(rule)}, all: all, none: rule.list.tool.AlwaysAsks}
}

// find returns a value that answers a query. It is exact: where found is false, there is none.
func (s *search) find(q query) (value string, found bool) { return s.choose(q, q.conditions) }

// choose tries each way to pick one pattern from the rule of every open condition.
func (s *search) choose(q query, open []condition) (string, bool) {
	if len(open) == 0 {
		return s.findChosen(q)
	}
	chosen := q
	for _, pattern := range open[0].rule.patterns {
		chosen.all = append(slices.Clip(q.all), pattern)
		if value, found := s.choose(chosen, open[1:]); found {
			return value, true
		}
	}
	return "", false
}

// findChosen answers a query whose all holds a pattern of each condition's rule.
func (s *search) findChosen(q query) (string, bool) {
	if !s.Lasts() {
		return "", false
	}
	// The longest prefix overlaps the fewest rules, and gives the most telling witness.
	all := slices.Clone(q.all)
	slices.SortStableFunc(all, func(a, b wildcard.Pattern) int { return len(b.Prefix()) - len(a.Prefix()) })
	tool := q.conditions[0].rule.list.tool
	none := slices.Concat(tool.NeverMatches, q.none)
	for _, c := range q.conditions {
		list := c.rule.list
		// Where one search for each rule is already too much, there is no use in starting.
		if cost := len(list.rules) * list.set.index.Crowd; !wildcard.NewBudget().Spend(cost) {
			s.Spend(cost)
		}
		near := list.set.index.Near(all[0])
		s.Spend(searchCost + len(near) + list.set.index.Crowd)
		for _, i := range near {
			if later := list.rules[list.set.owners[i]]; later.at > c.rule.at && !later.ignored && !c.leaveOut(later) {
				none = append(none, list.set.patterns[i])
			}
		}
	}
	isRelative := slices.ContainsFunc(tool.RelativePrefixes, func(prefix string) bool {
		return slices.ContainsFunc(all, func(p wildcard.Pattern) bool { return strings.HasPrefix(p.Prefix(), prefix) })
	})
	if !isRelative {
		all = append(all, tool.MustMatch...)
	}
	return s.witnessLazily(all, none)
}

// witnessLazily is Witness, taking in a pattern of none only once it
// has spoilt a witness. Few ever do, and a search costs more with each one.
func (s *search) witnessLazily(all, none []wildcard.Pattern) (string, bool) {
	const mostRounds = 16
	var active []wildcard.Pattern
	for range mostRounds {
		witness, found := s.Witness(all, active)
		if !found {
			return "", false
		}
		spoilers := collect.Where(none, func(pattern wildcard.Pattern) bool { return pattern.Match(witness) })
		if len(spoilers) == 0 {
			return witness, true
		}
		active = append(active, spoilers...)
	}
	return s.Witness(all, none)
}

// overlapping returns those of a list's rules that may share a value with a rule, in order.
func (s *search) overlapping(list *toolRules, rule *toolRule) []*toolRule {
	if !s.Lasts() {
		return nil
	}
	var rules []*toolRule
	for _, pattern := range rule.patterns {
		for _, i := range list.set.index.Near(pattern) {
			if other := list.rules[list.set.owners[i]]; !other.ignored {
				rules = append(rules, other)
			}
		}
	}
	slices.SortFunc(rules, func(a, b *toolRule) int { return a.at - b.at })
	s.Spend(len(rules) + list.set.index.Crowd)
	return slices.Compact(rules)
}

// toolClass is the names that match all of some tool keys and none of the others. name is one of them.
type toolClass struct {
	name      string
	all, none []wildcard.Pattern
}

// distinctTools returns the client's tools, those that keys name, and one made-up name for each
// class of other tools that the keys with wildcards tell apart.
func (s *search) distinctTools(client *Client, keys []wildcard.Pattern) []string {
	names := client.toolNames()
	var wild []wildcard.Pattern
	for _, key := range keys {
		if key.IsLiteral() {
			names = append(names, key.String())
		} else {
			wild = append(wild, key)
		}
	}
	names = collect.Unique(names)
	others := toolClass{none: collect.Map(append([]string{""}, names...), wildcard.Literal)}
	classes := []toolClass{others}
	slices.SortFunc(wild, func(a, b wildcard.Pattern) int { return strings.Compare(a.String(), b.String()) })
	for _, key := range slices.Compact(wild) {
		classes = collect.Flat(classes, func(class toolClass) []toolClass { return s.split(class, key) })
		if !s.Lasts() {
			return nil
		}
	}
	return append(names, collect.Map(classes, func(class toolClass) string { return class.name })...)
}

// split divides a class into the names that match a key and the rest, and leaves out an empty part.
func (s *search) split(class toolClass, key wildcard.Pattern) []toolClass {
	all := append(slices.Clip(class.all), key)
	inside, found := s.Witness(all, class.none)
	if !found {
		return []toolClass{class}
	}
	parts := []toolClass{{inside, all, class.none}}
	none := append(slices.Clip(class.none), key)
	if outside, found := s.Witness(class.all, none); found {
		parts = append(parts, toolClass{outside, class.all, none})
	}
	// Each class is later analysed as a tool, and their number can double with each key.
	s.Spend(searchCost * len(none))
	return parts
}
