package document

import (
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlBuilder turns TOML's expressions into the tree that JSON gives. A table or list is placed at its key.
type tomlBuilder struct {
	text *Text
	// members finds all but the first few of each table.
	members map[slot]*Node
	// origins leaves out what was written after an =, which nothing may add to.
	origins map[*Node]origin
	values  int
}

const fewMembers = 8

// origin is what made a table or a list. It decides what may add to it later.
type origin uint8

const (
	dottedKey    origin = iota + 1 // a in a.b = 1
	headerPrefix                   // a in [a.b]
	tableHeader                    // a in [a]
	listHeader                     // a in [[a]]
)

// mayExtend reports whether a key may name again what was first made otherwise.
func (o origin) mayExtend(first origin) bool {
	switch o {
	case headerPrefix:
		return first != 0
	case tableHeader:
		return first == headerPrefix
	default:
		return first == o
	}
}

// holder is a table or a list, with the number of those around it.
type holder struct {
	*Node
	depth int
}

type slot struct {
	table *Node
	key   string
}

// ParseTOML returns a *Error that never quotes the file.
func ParseTOML(path string, data []byte) (_ *Document, err error) {
	b := tomlBuilder{text: NewText(path, data), members: map[slot]*Node{}, origins: map[*Node]origin{}}
	defer b.text.blameConflict(&err)
	if err := b.text.CheckEncoding(); err != nil {
		return nil, err
	}
	input := b.text.parserInput("")
	var parser unstable.Parser
	parser.Reset(input)
	root := holder{Node: &Node{Kind: Object, Span: Start(path)}}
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
		return nil, b.text.SyntaxError(offset, "invalid TOML", "")
	}
	doc := &Document{Text: b.text, Root: root.Node}
	return doc.ParsedBy(ParseTOML), nil
}

// count notes one more value, under a key. A dot can make one, so they cannot be counted beforehand.
func (b *tomlBuilder) count(key *Node) error {
	if b.values++; b.values > MaxValues {
		return b.text.tooManyValues(key.Start)
	}
	return nil
}

func (b *tomlBuilder) scalar(kind Kind, node *unstable.Node) *Node {
	start, end := int(node.Raw.Offset), int(node.Raw.Offset+node.Raw.Length)
	return &Node{Kind: kind, Text: string(node.Data), Start: start, End: end, Span: b.text.Span(start, end)}
}

// container returns an empty table or list inside parent.
func (b *tomlBuilder) container(kind Kind, parent holder, key *Node) (holder, error) {
	node := holder{&Node{Kind: kind, Span: key.Span, Start: key.Start, End: key.End}, parent.depth + 1}
	if node.depth >= MaxDepth {
		return holder{}, &Error{Span: key.Span, Message: fmt.Sprintf("nesting exceeds the limit of %d levels", MaxDepth)}
	}
	return node, b.count(key)
}

func (b *tomlBuilder) put(table holder, key, value *Node) {
	if len(table.Members) >= fewMembers {
		b.members[slot{table.Node, key.Text}] = value
	}
	table.Members = append(table.Members, Member{Key: key, Value: value})
}

func (b *tomlBuilder) get(table holder, key *Node) *Node {
	for _, member := range table.Members[:min(len(table.Members), fewMembers)] {
		if member.Key.Text == key.Text {
			return member.Value
		}
	}
	return b.members[slot{table.Node, key.Text}]
}

// child returns the table or list under key, which it makes if need be.
func (b *tomlBuilder) child(by origin, table holder, key *Node) (holder, error) {
	node := holder{b.get(table, key), table.depth + 1}
	if node.Node == nil {
		return b.makeChild(by, table, key)
	}
	if !by.mayExtend(b.origins[node.Node]) {
		return holder{}, redefined(key)
	}
	if by == tableHeader {
		b.origins[node.Node] = by
	}
	if by == headerPrefix && node.Kind == Array {
		return holder{node.Items[len(node.Items)-1], node.depth + 1}, nil // a path through [[x]] means its latest table
	}
	return node, nil
}

func (b *tomlBuilder) makeChild(by origin, table holder, key *Node) (holder, error) {
	kind := Object
	if by == listHeader {
		kind = Array
	}
	node, err := b.container(kind, table, key)
	if err == nil {
		b.put(table, key, node.Node)
		b.origins[node.Node] = by
	}
	return node, err
}

func redefined(key *Node) error {
	return &Error{Span: key.Span, Message: "invalid TOML: this key is defined twice"}
}

// descend follows a dotted key up to its last part.
func (b *tomlBuilder) descend(by origin, table holder, expression *unstable.Node) (parent holder, last *Node, err error) {
	for parts := expression.Key(); parts.Next() && err == nil; {
		if last = b.scalar(String, parts.Node()); !parts.IsLast() {
			table, err = b.child(by, table, last)
		}
	}
	return table, last, err
}

// open returns the table that a [header] or [[header]] starts.
func (b *tomlBuilder) open(root holder, header *unstable.Node) (holder, error) {
	parent, key, err := b.descend(headerPrefix, root, header)
	if err != nil {
		return holder{}, err
	}
	if header.Kind == unstable.Table {
		return b.child(tableHeader, parent, key)
	}
	list, err := b.child(listHeader, parent, key)
	if err != nil {
		return holder{}, err
	}
	table, err := b.container(Object, list, key)
	list.Items = append(list.Items, table.Node)
	return table, err
}

func (b *tomlBuilder) assign(table holder, pair *unstable.Node) error {
	table, key, err := b.descend(dottedKey, table, pair)
	if err != nil {
		return err
	}
	if b.get(table, key) != nil {
		return redefined(key)
	}
	value, err := b.value(table, key, pair.Value())
	b.put(table, key, value)
	return err
}

func (b *tomlBuilder) value(parent holder, key *Node, value *unstable.Node) (*Node, error) {
	switch value.Kind {
	case unstable.Array:
		list, err := b.container(Array, parent, key)
		for items := value.Children(); err == nil && items.Next(); {
			var item *Node
			item, err = b.value(list, key, items.Node())
			list.Items = append(list.Items, item)
		}
		return list.Node, err
	case unstable.InlineTable:
		table, err := b.container(Object, parent, key)
		for pairs := value.Children(); err == nil && pairs.Next(); {
			err = b.assign(table, pairs.Node())
		}
		return table.Node, err
	case unstable.Bool:
		return b.scalar(Bool, value), b.count(key)
	case unstable.Integer, unstable.Float:
		return b.scalar(Number, value), b.count(key)
	}
	return b.scalar(String, value), b.count(key)
}
