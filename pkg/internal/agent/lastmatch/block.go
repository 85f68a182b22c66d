package lastmatch

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Rule is one pattern of one tool key, with its action.
type Rule struct {
	agent.OrderedRule
	// Span has no File where the rule is built into the client.
	Span finding.Span
	// Harmless marks a built-in rule that decides calls but holds nothing back
	// that a reviewer would miss, so that searches ignore it.
	Harmless bool

	// at is where the rule is written, and toolAt where its tool is. They are equal for a bare action.
	at, toolAt place
}

// place is a member of an object in a document.
type place struct {
	document.Member
	object *document.Node
}

// Builtin returns a rule of the client's own.
func Builtin(tool, pattern string, action agent.Verdict) *Rule {
	return &Rule{OrderedRule: agent.OrderedRule{Tool: tool, Pattern: pattern, Action: action}}
}

// IsBuiltin reports whether the rule comes from no file.
func (r *Rule) IsBuiltin() bool { return r.Span.File == "" }

// forGate returns the rule as the rest of permgate knows it.
func (r *Rule) forGate() agent.Rule { return agent.NewRule(r.OrderedRule, r.Span) }

// identity tells a rule from others across revisions.
type identity struct {
	file string
	agent.OrderedRule
}

func (r *Rule) identity() identity { return identity{r.Span.File, r.OrderedRule} }

// Group is the rules under one tool key.
type Group struct {
	Tool string
	// Bare marks an action in place of a map. It means {"*": action}, but does not merge.
	Bare  bool
	Rules []*Rule
	span  finding.Span
}

// Block is a permission object, in the order that the client reads it.
type Block []Group

// ActionReader returns the action of a member: of one pattern in a tool's map or, if bare is set,
// of the tool itself. It reports what it refuses.
type ActionReader func(tool string, member document.Member, bare bool) (agent.Verdict, bool)

// ReadBlock reads a permission object that applies to one agent, or to all.
func ReadBlock(agentName string, object *document.Node, read ActionReader) Block {
	var block Block
	for _, tool := range Members(object) {
		group := Group{Tool: tool.Key.Text, Bare: !tool.Value.Is(document.Object), span: tool.Key.Span}
		members, parent := []document.Member{tool}, object
		if !group.Bare {
			members, parent = Members(tool.Value), tool.Value
		}
		for _, member := range members {
			action, ok := read(group.Tool, member, group.Bare)
			if !ok {
				continue
			}
			rule := &Rule{Span: agent.SpanOf(member), at: place{member, parent}, toolAt: place{tool, object}}
			rule.OrderedRule = agent.OrderedRule{Agent: agentName, Tool: group.Tool, Pattern: member.Key.Text, Action: action}
			if group.Bare {
				rule.Pattern = "*"
			}
			group.Rules = append(group.Rules, rule)
		}
		if !group.Bare || len(group.Rules) > 0 {
			block = append(block, group)
		}
	}
	return block
}

// Action reads "allow", "ask" or "deny".
func Action(value *document.Node) (action agent.Verdict, ok bool) {
	err := action.UnmarshalText([]byte(value.Str()))
	return action, err == nil
}

// Members returns an object's members as JavaScript orders them: a repeated key
// keeps its first place and its last value, and array indexes come first.
func Members(object *document.Node) []document.Member {
	members := make([]document.Member, 0, len(object.Fields()))
	places := make(map[string]int, len(object.Fields()))
	for _, member := range object.Fields() {
		if at, repeated := places[member.Key.Text]; repeated {
			members[at] = member
			continue
		}
		places[member.Key.Text] = len(members)
		members = append(members, member)
	}
	indexesFirst(members, func(m document.Member) string { return m.Key.Text })
	return members
}

func indexesFirst[T any](items []T, key func(T) string) {
	if slices.ContainsFunc(items, func(item T) bool { return arrayIndex(key(item)) < math.MaxUint32 }) {
		slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(arrayIndex(key(a)), arrayIndex(key(b))) })
	}
}

// arrayIndex returns the number that key spells, or MaxUint32, which is no index.
func arrayIndex(key string) uint64 {
	if key == "" || key[0] < '0' || key[0] > '9' || key[0] == '0' && len(key) > 1 {
		return math.MaxUint32
	}
	index, err := strconv.ParseUint(key, 10, 32)
	if err != nil {
		return math.MaxUint32
	}
	return index
}

// Merge lays upper over b. Two maps combine, anything else is replaced, and a
// key that both have stays where b has it.
func (b Block) Merge(upper Block) Block {
	return overlay(b, upper, func(g Group) string { return g.Tool }, mergeGroups)
}

func mergeGroups(below, above Group) Group {
	if !below.Bare && !above.Bare {
		pattern := func(rule *Rule) string { return rule.Pattern }
		above.Rules = overlay(below.Rules, above.Rules, pattern, func(_, upper *Rule) *Rule { return upper })
	}
	return above
}

func overlay[T any](lower, upper []T, key func(T) string, combine func(below, above T) T) []T {
	if len(lower) == 0 {
		return upper
	}
	if len(upper) == 0 {
		return lower
	}
	merged := slices.Clone(lower)
	places := make(map[string]int, len(lower))
	for i, item := range lower {
		places[key(item)] = i
	}
	for _, item := range upper {
		if at, found := places[key(item)]; found {
			merged[at] = combine(merged[at], item)
		} else {
			merged = append(merged, item)
		}
	}
	indexesFirst(merged, key)
	return merged
}

// Rules returns the block's rules in order.
func (b Block) Rules() []*Rule {
	return collect.Flat(b, func(group Group) []*Rule { return group.Rules })
}
