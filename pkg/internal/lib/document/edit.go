package document

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Edit replaces the bytes of a JSON document from Start up to End.
type Edit struct {
	Start, End int
	Text       string
}

// Apply returns the file with edits made, which must not overlap. Every other byte stays as it was.
func (d *Document) Apply(edits ...Edit) []byte {
	edits = slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
	var out bytes.Buffer
	done := 0
	for _, edit := range edits {
		out.Write(d.Data[done:edit.Start])
		out.WriteString(edit.Text)
		done = edit.End
	}
	out.Write(d.Data[done:])
	return out.Bytes()
}

// Replace returns the edit that puts a string in node's place.
func Replace(node *Node, text string) Edit {
	return Edit{Start: node.Start, End: node.End, Text: Quote(text)}
}

// RemoveItems returns the edits that take elements out of a list in strict JSON.
func RemoveItems(list *Node, unwanted func(*Node) bool) []Edit {
	items := list.Elements()
	end := len(items) // of those that stay
	for end > 0 && unwanted(items[end-1]) {
		end--
	}
	var edits []Edit
	for i, item := range items[:end] {
		if unwanted(item) {
			edits = append(edits, Edit{Start: item.Start, End: items[i+1].Start})
		}
	}
	switch {
	case end == len(items):
		return edits
	case end == 0:
		return []Edit{{Start: list.Start + 1, End: list.End - 1}}
	}
	return append(edits, Edit{Start: items[end-1].End, End: items[len(items)-1].End})
}

// Append returns the edits that add texts to the end of the list that keys
// lead to, laid out like their neighbours. It creates the list, and the objects
// above it, where they are missing. Its error is an *Error.
func (d *Document) Append(keys, texts []string) ([]Edit, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	node, depth := d.Root, 0
	style := layout{unit: "  ", newline: "\n", space: " "}
	if bytes.Contains(d.Data, []byte("\r\n")) {
		style.newline = "\r\n"
	}
	for ; ; depth++ {
		want := Object
		if depth == len(keys) {
			want = Array
		}
		if !node.Is(want) {
			name := cmp.Or(strings.Join(keys[:depth], "."), "the file")
			return nil, &Error{Span: node.Span, Message: fmt.Sprintf("%s is %s, not %s", name, node.Kind, want)}
		}
		style = d.layoutIn(node, style)
		if depth == len(keys) {
			return d.insert(node, style, collect.Map(texts, Quote)), nil
		}
		if node.Get(keys[depth]) == nil {
			return d.insert(node, style, []string{style.member(keys[depth:], texts)}), nil
		}
		node = node.Get(keys[depth])
	}
}

// layout is how the entries of one list or object are set out.
type layout struct {
	// inline is set where entries share a line.
	inline bool
	// indent starts an entry's line, and unit is one level of it.
	indent, unit string
	newline      string
	// space follows a colon, and a comma within a line.
	space string
}

// layoutIn reads a container's layout from its last entry. An empty one follows outer, its parent's.
func (d *Document) layoutIn(container *Node, outer layout) layout {
	style, own := outer, d.indentAt(container.Start)
	start, _, found := lastEntry(container)
	if !found {
		style.indent = own + style.unit
		return style
	}
	if members := container.Members; len(members) > 0 && d.Data[members[0].Value.Start-1] == ':' {
		style.space = ""
	}
	if len(container.Items) > 1 && d.Data[start-1] == ',' {
		style.space = ""
	}
	style.indent = d.indentAt(start)
	style.inline = !bytes.Contains(d.Data[container.Start:start], []byte("\n"))
	if unit, deeper := strings.CutPrefix(style.indent, own); deeper && unit != "" {
		style.unit = unit
	}
	return style
}

func lastEntry(container *Node) (start, end int, found bool) {
	if n := len(container.Items); n > 0 {
		return container.Items[n-1].Start, container.Items[n-1].End, true
	}
	if n := len(container.Members); n > 0 {
		return container.Members[n-1].Key.Start, container.Members[n-1].Value.End, true
	}
	return 0, 0, false
}

// indentAt returns the white space that starts the line holding offset.
func (d *Document) indentAt(offset int) string {
	line := d.Data[bytes.LastIndexByte(d.Data[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// insert adds entries after a container's last one.
func (d *Document) insert(container *Node, style layout, entries []string) []Edit {
	text, closer := style.join(entries), container.End-1
	at := len(bytes.TrimRight(d.Data[:closer], " \t\r\n"))
	_, end, found := lastEntry(container)
	switch {
	case !found && style.inline:
		return []Edit{{Start: container.Start + 1, End: container.Start + 1, Text: text}}
	case !found:
		return []Edit{{Start: at, End: closer, Text: text + style.newline + d.indentAt(container.Start)}}
	case style.inline:
		return []Edit{{Start: end, End: end, Text: "," + style.space + text}}
	// A comment after the last entry stays with it, and a trailing comma stays the custom.
	case hasComma(d.Data[end:closer]):
		return []Edit{{Start: at, End: at, Text: text + ","}}
	}
	return []Edit{{Start: end, End: end, Text: ","}, {Start: at, End: at, Text: text}}
}

// hasComma reports whether data holds a comma outside its comments.
func hasComma(data []byte) bool {
	for at := 0; at < len(data); at += max(commentLength(data[at:]), 1) {
		if data[at] == ',' {
			return true
		}
	}
	return false
}

func (l layout) join(entries []string) string {
	if l.inline {
		return strings.Join(entries, ","+l.space)
	}
	return l.newline + l.indent + strings.Join(entries, ","+l.newline+l.indent)
}

// member spells keys as nested objects around a list of texts.
func (l layout) member(keys, texts []string) string {
	inner := l
	inner.indent += l.unit
	opener, entries, closer := "[", collect.Map(texts, Quote), "]"
	if len(keys) > 1 {
		opener, entries, closer = "{", []string{inner.member(keys[1:], texts)}, "}"
	}
	if !l.inline {
		closer = l.newline + l.indent + closer
	}
	return Quote(keys[0]) + ":" + l.space + opener + inner.join(entries) + closer
}
