package document

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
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

// IsTrue reports whether the node is the boolean true.
func (n *Node) IsTrue() bool { return n.Is(Bool) && n.Text == "true" }

// Member returns the last member with that key, as JavaScript would; both parts are nil if there is none.
func (n *Node) Member(key string) Member {
	if n != nil {
		for _, member := range slices.Backward(n.Members) {
			if member.Key.Text == key {
				return member
			}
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

// Canonical returns the value as JSON with sorted keys and no white space.
// Digests and stored manifests depend on these exact bytes.
func (n *Node) Canonical() string {
	var out strings.Builder
	n.writeCanonical(&out)
	return out.String()
}

func (n *Node) writeCanonical(out *strings.Builder) {
	switch {
	case n == nil || n.Kind == Null:
		out.WriteString("null")
	case n.Kind == String:
		out.WriteString(Quote(n.Text))
	case n.Kind == Number:
		out.WriteString(canonicalNumber(n.Text))
	case n.Kind == Array:
		out.WriteByte('[')
		for i, item := range n.Items {
			if i > 0 {
				out.WriteByte(',')
			}
			item.writeCanonical(out)
		}
		out.WriteByte(']')
	case n.Kind == Object:
		members := slices.Clone(n.Members)
		slices.SortStableFunc(members, func(a, b Member) int { return strings.Compare(a.Key.Text, b.Key.Text) })
		out.WriteByte('{')
		for i, member := range members {
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteString(Quote(member.Key.Text) + ":")
			member.Value.writeCanonical(out)
		}
		out.WriteByte('}')
	default:
		out.WriteString(n.Text)
	}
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

// repeatedKeys returns the keys of members that an earlier member has too.
func repeatedKeys(members []Member) []*Node {
	if len(members) < 2 {
		return nil
	}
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
	members := n.Fields()
	last := make(map[string]int, len(members))
	for i, member := range members {
		last[member.Key.Text] = i
	}
	if len(last) == len(members) {
		return members
	}
	var live []Member
	for i, member := range members {
		if last[member.Key.Text] == i {
			live = append(live, member)
		}
	}
	return live
}
