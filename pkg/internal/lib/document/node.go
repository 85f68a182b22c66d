package document

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Kind is a node's JSON type.
type Kind int

// The kinds of node.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// String names the kind as a message would: "a list".
func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "a list", "an object"}[k]
}

// Node is one value. Its methods accept a nil receiver, which stands for a missing value.
type Node struct {
	Kind Kind
	// Text is a string's decoded content, or another scalar's JSON spelling.
	Text    string
	Items   []*Node
	Members []Member
	Span    finding.Span
	// Start and End are byte offsets into the file.
	Start, End int
}

// Member is one key of an object.
type Member struct{ Key, Value *Node }

// Is reports whether the node exists and has that kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// IsContainer reports whether the node is a list or an object.
func (n *Node) IsContainer() bool { return n.Is(Array) || n.Is(Object) }

// IsTrue reports whether the node is the boolean true.
func (n *Node) IsTrue() bool { return n.Is(Bool) && n.Text == "true" }

// Member returns the last member with that key, as JavaScript would; both parts are nil if there is none.
func (n *Node) Member(key string) Member {
	for _, member := range slices.Backward(n.Fields()) {
		if member.Key.Text == key {
			return member
		}
	}
	return Member{}
}

// Get follows keys through nested objects.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		n = n.Member(key).Value
	}
	return n
}

// Str returns a string's content, or "" for anything else.
func (n *Node) Str() string {
	if !n.Is(String) {
		return ""
	}
	return n.Text
}

// Elements returns a list's items, or nil for anything else.
func (n *Node) Elements() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// Fields returns an object's members, or nil for anything else.
func (n *Node) Fields() []Member {
	if n == nil {
		return nil
	}
	return n.Members
}

// EachString visits the strings at and below n in file order, and the keys too if withKeys is set.
func (n *Node) EachString(withKeys bool, visit func(*Node)) {
	if n.Is(String) {
		visit(n)
	}
	for _, element := range n.Elements() {
		element.EachString(withKeys, visit)
	}
	for _, member := range n.Fields() {
		if withKeys {
			visit(member.Key)
		}
		member.Value.EachString(withKeys, visit)
	}
}

// Canonical returns the value as JSON with sorted keys and no white space.
// Digests and stored manifests depend on these exact bytes.
func (n *Node) Canonical() string {
	switch {
	case n == nil || n.Kind == Null:
		return "null"
	case n.Kind == String:
		return Quote(n.Text)
	case n.Kind == Number:
		return canonicalNumber(n.Text)
	case n.Kind == Array:
		return "[" + strings.Join(collect.Map(n.Items, (*Node).Canonical), ",") + "]"
	case n.Kind == Object:
		members := slices.Clone(n.Members)
		slices.SortStableFunc(members, func(a, b Member) int { return strings.Compare(a.Key.Text, b.Key.Text) })
		pairs := collect.Map(members, func(m Member) string { return Quote(m.Key.Text) + ":" + m.Value.Canonical() })
		return "{" + strings.Join(pairs, ",") + "}"
	}
	return n.Text
}

func canonicalNumber(text string) string {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return text
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// Quote returns text as a JSON string, escaping only quotes, backslashes and control characters.
func Quote(text string) string {
	var out strings.Builder
	out.Grow(len(text) + 2)
	out.WriteByte('"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteByte('\\')
			out.WriteRune(r)
		case r < ' ':
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	out.WriteByte('"')
	return out.String()
}

// RepeatedKeys returns the keys of members that an earlier member has too.
func RepeatedKeys(members []Member) []*Node {
	var repeated []*Node
	seen := make(map[string]bool, len(members))
	for _, member := range members {
		if seen[member.Key.Text] {
			repeated = append(repeated, member.Key)
		}
		seen[member.Key.Text] = true
	}
	return repeated
}

// LiveFields returns an object's members without those that a later one of the same key replaces.
func (n *Node) LiveFields() []Member {
	members := slices.Clone(n.Fields())
	slices.Reverse(members)
	live := collect.UniqueBy(members, func(member Member) string { return member.Key.Text })
	slices.Reverse(live)
	return live
}

// Without returns a copy of an object that lacks the members which drop picks.
func (n *Node) Without(drop func(Member) bool) *Node {
	rest := *n
	rest.Members = slices.DeleteFunc(slices.Clone(n.Members), drop)
	return &rest
}

// Only returns a copy of an object with just those keys, which holds on to nothing else of its tree.
func (n *Node) Only(keys ...string) *Node {
	if n == nil {
		return nil
	}
	part := *n
	part.Members = collect.Where(n.Members, func(member Member) bool { return slices.Contains(keys, member.Key.Text) })
	return &part
}

// Plain returns a string that stands in no file.
func Plain(text string) *Node { return &Node{Kind: String, Text: text} }

// Field returns a member whose key stands where its value does.
func Field(key string, value *Node) Member {
	return Member{Key: &Node{Kind: String, Text: key, Span: value.Span}, Value: value}
}

// ObjectOf returns an object that stands in no file.
func ObjectOf(members ...Member) *Node { return &Node{Kind: Object, Members: members} }

// ListOf returns a list that stands in no file.
func ListOf(items ...*Node) *Node { return &Node{Kind: Array, Items: items} }

// Listed returns a list's elements, or any other value alone. Null has none.
func (n *Node) Listed() []*Node {
	if n == nil || n.Kind == Null || n.Kind == Array {
		return n.Elements()
	}
	return []*Node{n}
}
