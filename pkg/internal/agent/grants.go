package agent

import (
	"cmp"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Grant returns a setting that needs approval. member's value is what is reviewed.
func Grant(key string, member document.Member, effect string) Item {
	// Version 1 stored the value masked like this. StoredValue is applied to it here as it is to such an entry.
	value := maskUnder(member.Key.Text, member.Value, secret.MaskTree)
	return Item{
		Identity: Identity{Kind: Setting, Key: secret.Mask(key), Value: StoredValue(secret.Mask(cmp.Or(key, member.Key.Text)), value)},
		Span:     SpanOf(member), Grants: true, Effect: effect,
	}
}

// StoredValue returns a setting's value as an Identity holds it, given its dotted key.
// An entry's value goes through it too, so that one with a secret that an earlier release left in it still matches.
func StoredValue(key string, value *document.Node) string {
	name := strings.Trim(key[strings.LastIndexByte(key, '.')+1:], `"`)
	return maskUnder(name, value, secret.MaskNested).Canonical()
}

// maskUnder masks a value below its key, as that may be what gives a secret away.
func maskUnder(key string, value *document.Node, mask func(*document.Node) *document.Node) *document.Node {
	member := document.Member{Key: &document.Node{Kind: document.String, Text: key}, Value: value}
	return mask(&document.Node{Kind: document.Object, Members: []document.Member{member}}).Members[0].Value
}

// Grants is Grant for each element of a list, or for the value if it is no list. It returns the values too.
func Grants(key string, member document.Member, effect string) ([]Item, []*document.Node) {
	if !member.Value.Is(document.Array) {
		return []Item{Grant(key, member, effect)}, []*document.Node{member.Value}
	}
	items := make([]Item, len(member.Value.Items))
	for i, element := range member.Value.Items {
		items[i] = Grant(key, document.Member{Key: member.Key, Value: element}, effect)
		items[i].Span = element.Span
	}
	return items, member.Value.Items
}

// Unknown returns the grant for a key that permgate does not model.
func Unknown(key string, member document.Member) Item {
	return Grant(key, member, "is a key that permgate does not know, so it may grant anything")
}

// ReviewWhole sends the file to review by its digest.
func (f *File) ReviewWhole(sum, effect string) {
	f.Items = append(f.Items, Item{
		Identity: Identity{Kind: Content, Digest: sum}, Span: document.Start(f.Path), Grants: true, Effect: effect,
	})
}

// SpanOf covers a member's key, and its value where that ends on the same line.
func SpanOf(member document.Member) finding.Span {
	span := member.Key.Span
	if value := member.Value.Span; value.EndLine == span.Line && value.EndColumn > span.EndColumn {
		span.EndColumn = value.EndColumn
	}
	return span
}
