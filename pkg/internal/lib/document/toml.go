package document

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlBuilder turns TOML's expressions into the tree that JSON gives. A table or list is placed at its key.
type tomlBuilder struct {
	text    *Text
	members map[slot]*Node
	depths  map[*Node]int
}

type slot struct {
	table *Node
	key   string
}

// ParseTOML returns a *Error that never quotes the file.
func ParseTOML(path string, data []byte) (_ *Document, err error) {
	b := tomlBuilder{text: NewText(path, data), members: map[slot]*Node{}, depths: map[*Node]int{}}
	defer b.text.blameConflict(&err)
	if err := b.text.CheckEncoding(); err != nil {
		return nil, err
	}
	input := slices.Clip(slices.Clone(data))
	copy(input, "   "[:b.text.lineStarts[0]]) // blanking a byte order mark keeps offsets
	var parser unstable.Parser
	parser.Reset(input)
	root := &Node{Kind: Object, Span: Start(path)}
	table := root
	for parser.NextExpression() {
		var err error
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			err = b.assign(table, expression)
		} else {
			table, err = b.open(root, expression)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := parser.Error(); err != nil {
		offset := len(data)
		if located, ok := errors.AsType[*unstable.ParserError](err); ok && len(located.Highlight) > 0 {
			offset = cap(input) - cap(located.Highlight)
		}
		return nil, b.text.errorAt(offset, "invalid TOML")
	}
	doc := &Document{Text: b.text, Root: root}
	return doc.ParsedBy(ParseTOML), nil
}

func (b *tomlBuilder) scalar(kind Kind, node *unstable.Node) *Node {
	start, end := int(node.Raw.Offset), int(node.Raw.Offset+node.Raw.Length)
	return &Node{Kind: kind, Text: string(node.Data), Start: start, End: end, Span: b.text.Span(start, end)}
}

// container returns an empty table or list inside parent.
func (b *tomlBuilder) container(kind Kind, parent, key *Node) (*Node, error) {
	node := &Node{Kind: kind, Span: key.Span, Start: key.Start, End: key.End}
	if b.depths[node] = b.depths[parent] + 1; b.depths[node] >= MaxDepth {
		return nil, &Error{Span: key.Span, Message: fmt.Sprintf("nesting exceeds the limit of %d levels", MaxDepth)}
	}
	return node, nil
}

func (b *tomlBuilder) put(table, key, value *Node) {
	table.Members = append(table.Members, Member{Key: key, Value: value})
	b.members[slot{table, key.Text}] = value
}

// child returns the table or list under key, which it makes if need be.
func (b *tomlBuilder) child(kind Kind, table, key *Node) (*Node, error) {
	node := b.members[slot{table, key.Text}]
	if kind == Object && len(node.Elements()) > 0 {
		node = node.Items[len(node.Items)-1] // a path through [[x]] means its latest table
	}
	if node != nil {
		if node.Kind != kind {
			return nil, redefined(key)
		}
		return node, nil
	}
	node, err := b.container(kind, table, key)
	if err == nil {
		b.put(table, key, node)
	}
	return node, err
}

func redefined(key *Node) error {
	return &Error{Span: key.Span, Message: "invalid TOML: this key is defined twice"}
}

// descend follows a dotted key up to its last part.
func (b *tomlBuilder) descend(table *Node, expression *unstable.Node) (parent, last *Node, err error) {
	for parts := expression.Key(); parts.Next() && err == nil; {
		if last = b.scalar(String, parts.Node()); !parts.IsLast() {
			table, err = b.child(Object, table, last)
		}
	}
	return table, last, err
}

// open returns the table that a [header] or [[header]] starts.
func (b *tomlBuilder) open(root *Node, header *unstable.Node) (*Node, error) {
	parent, key, err := b.descend(root, header)
	if err != nil {
		return nil, err
	}
	if header.Kind == unstable.Table {
		return b.child(Object, parent, key)
	}
	list, err := b.child(Array, parent, key)
	if err != nil {
		return nil, err
	}
	table, err := b.container(Object, list, key)
	list.Items = append(list.Items, table)
	return table, err
}

func (b *tomlBuilder) assign(table *Node, pair *unstable.Node) error {
	table, key, err := b.descend(table, pair)
	if err != nil {
		return err
	}
	if b.members[slot{table, key.Text}] != nil {
		return redefined(key)
	}
	value, err := b.value(table, key, pair.Value())
	b.put(table, key, value)
	return err
}

func (b *tomlBuilder) value(parent, key *Node, value *unstable.Node) (*Node, error) {
	switch value.Kind {
	case unstable.Array:
		list, err := b.container(Array, parent, key)
		for items := value.Children(); err == nil && items.Next(); {
			var item *Node
			item, err = b.value(list, key, items.Node())
			list.Items = append(list.Items, item)
		}
		return list, err
	case unstable.InlineTable:
		table, err := b.container(Object, parent, key)
		for pairs := value.Children(); err == nil && pairs.Next(); {
			err = b.assign(table, pairs.Node())
		}
		return table, err
	case unstable.Bool:
		return b.scalar(Bool, value), nil
	case unstable.Integer, unstable.Float:
		return b.scalar(Number, value), nil
	}
	return b.scalar(String, value), nil
}
