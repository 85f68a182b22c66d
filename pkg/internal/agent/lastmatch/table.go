package lastmatch

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Table is every rule that decides for one agent of one configuration, in order.
type Table struct {
	client   Client
	entries  []*Entry
	skipAsks bool

	tools patternSet
	views map[string]*view
}

func newTable(client Client, stack []*Layer, agentName string) *Table {
	t := &Table{client: client, entries: client.Rules(stack, agentName), views: map[string]*view{}}
	for _, layer := range stack {
		if layer.SkipAsks != nil {
			t.skipAsks = *layer.SkipAsks
		}
	}
	for i, entry := range t.entries {
		t.tools.add(i, Alternatives(entry.Tool))
	}
	return t
}

// Look checks text on a surface. A rule that matches any of values matches.
func (t *Table) Look(surface, text string, values ...string) Check {
	v := t.view(surface)
	check := Check{Text: text, Surface: surface, Verdict: agent.Ask}
	for _, at := range v.set.matching(values...) {
		check.Matches, check.Verdict = append(check.Matches, v.rules[at].Entry), v.rules[at].verdict
	}
	return check
}

// Last returns the last rule of a surface, whatever its pattern.
func (t *Table) Last(surface string) *Entry {
	rules := t.view(surface).rules
	return rules[len(rules)-1].Entry
}

// verdict returns the verdict on a call, and the check that gives it. Among equals that is the first.
func (t *Table) verdict(call agent.Call) Check {
	worst := Check{Verdict: agent.Allow}
	for i, check := range t.client.Judge(t, call) {
		if i == 0 || check.Verdict > worst.Verdict {
			worst = check
		}
	}
	return worst
}

// allowsThrough reports whether a call is allowed, and entry decides a part of it.
func (t *Table) allowsThrough(entry *Entry, call agent.Call) bool {
	through := false
	for _, check := range t.client.Judge(t, call) {
		if check.Verdict != agent.Allow {
			return false
		}
		through = through || check.Winner() == entry
	}
	return through
}

// patternSet finds the owners of the patterns that concern a value or another pattern.
type patternSet struct {
	patterns []wildcard.Pattern
	owners   []int
	// sharing counts the patterns of each literal prefix. The index cannot tell those
	// apart, so crowd, the largest count, is about how many one lookup has to try.
	sharing map[string]int
	crowd   int
	built   *wildcard.Index
}

func (s *patternSet) add(owner int, patterns []wildcard.Pattern) {
	if s.sharing == nil {
		s.sharing = map[string]int{}
	}
	for _, pattern := range patterns {
		s.patterns, s.owners = append(s.patterns, pattern), append(s.owners, owner)
		s.sharing[pattern.Prefix()]++
		s.crowd = max(s.crowd, s.sharing[pattern.Prefix()])
	}
}

// lookupCost is charged for finding what matches one value.
func (s *patternSet) lookupCost() int { return matchCost * s.crowd }

func (s *patternSet) index() *wildcard.Index {
	if s.built == nil {
		s.built = wildcard.NewIndex(s.patterns)
	}
	return s.built
}

func (s *patternSet) matching(values ...string) []int {
	var owners []int
	for _, value := range values {
		for _, at := range s.index().Matching(value) {
			owners = append(owners, s.owners[at])
		}
	}
	slices.Sort(owners)
	return slices.Compact(owners)
}

// view is the part of a table that applies to one surface.
type view struct {
	Surface
	name   string
	rules  []compiled
	set    patternSet
	places map[identity]int
}

type compiled struct {
	*Entry
	// verdict is the rule's action as the switches leave it.
	verdict  agent.Verdict
	patterns []wildcard.Pattern
	// moot rules take no part in analysis.
	moot bool
}

func (t *Table) view(surface string) *view {
	if v, known := t.views[surface]; known {
		return v
	}
	v := &view{Surface: t.client.Surface(surface), name: surface, places: map[identity]int{}}
	if !v.Kind.isPaths() {
		v.Never = append(v.Never, wildcard.Literal(""))
	}
	for i, at := range t.tools.matching(surface) {
		entry := t.entries[at]
		rule := compiled{Entry: entry, verdict: entry.Action, patterns: t.client.Compile(surface, entry), moot: entry.Incidental || v.Kind == Unused}
		if dead := t.client.Dead(entry); dead != nil && dead.Moot {
			rule.moot = true
		}
		if t.skipAsks && rule.verdict == agent.Ask {
			rule.verdict = agent.Allow
		}
		v.rules, v.places[entry.identity()] = append(v.rules, rule), i
		v.set.add(i, rule.patterns)
	}
	t.views[surface] = v
	return v
}

// winner returns the rule that analysis takes to decide a value, or nil.
func (v *view) winner(value string) *Entry {
	for _, at := range slices.Backward(v.set.matching(value)) {
		if !v.rules[at].moot {
			return v.rules[at].Entry
		}
	}
	return nil
}

// surfaceNames returns one name for each set of surfaces that the tables' tool keys can tell apart.
func surfaceNames(budget *wildcard.Budget, tables ...*Table) ([]string, error) {
	names := tables[0].client.Surfaces()
	seen, open := map[string]bool{}, map[string]wildcard.Pattern{}
	for _, name := range names {
		seen[name] = true
	}
	for _, table := range tables {
		for _, key := range table.tools.patterns {
			switch name := key.String(); {
			case !key.IsLiteral():
				open[name] = key
			case !seen[name]:
				names, seen[name] = append(names, name), true
			}
		}
	}
	type class struct {
		name      string
		all, none []wildcard.Pattern
	}
	named := []wildcard.Pattern{wildcard.Literal("")}
	for _, name := range names {
		named = append(named, wildcard.Literal(name))
	}
	classes := []class{{none: named}}
	for _, key := range slices.Sorted(maps.Keys(open)) {
		var split []class
		for _, c := range classes {
			in, out := class{all: append(slices.Clip(c.all), open[key]), none: c.none}, class{all: c.all}
			var found bool
			var err error
			if in.name, found, err = wildcard.Witness(in.all, in.none, budget); err != nil {
				return nil, err
			} else if !found {
				split = append(split, c)
				continue
			}
			split, out.none = append(split, in), append(slices.Clip(c.none), open[key])
			if out.name, found, err = wildcard.Witness(out.all, out.none, budget); found {
				split = append(split, out)
			}
			// Each class is later analysed as a surface, and their number can double with each key.
			if err = cmp.Or(err, budget.Spend(searchCost*len(out.none))); err != nil {
				return nil, err
			}
		}
		classes = split
	}
	for _, c := range classes {
		names = append(names, c.name)
	}
	return names, nil
}

// surfacesOf returns those of names that a rule's tool key matches.
func surfacesOf(entry *Entry, names []string) []string {
	if !strings.ContainsAny(entry.Tool, "*?") {
		return []string{entry.Tool}
	}
	keys := Alternatives(entry.Tool)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !matchesAny(keys, name) })
}

func matchesAny(patterns []wildcard.Pattern, text string) bool {
	return slices.ContainsFunc(patterns, func(p wildcard.Pattern) bool { return p.Match(text) })
}
