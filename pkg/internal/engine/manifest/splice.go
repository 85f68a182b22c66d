package manifest

import (
	"bytes"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// splicer writes a changed tree by copying the lines of whatever did not
// change, because encoding it all again would lose blank lines and spacing.
type splicer struct {
	*tree
	lines   []string
	newline string
	out     strings.Builder
	// next is the first line that is neither copied nor dropped yet.
	next int
	// dashes starts the next line, where that is the first of a list's item.
	dashes string
}

func (t *tree) splice(data []byte) ([]byte, error) {
	s := &splicer{tree: t, newline: "\n"}
	if bytes.Contains(data, []byte("\r\n")) {
		s.newline = "\r\n"
	}
	source := string(data)
	if rest, marked := strings.CutPrefix(source, "\uFEFF"); marked {
		s.out.WriteString("\uFEFF")
		source = rest
	}
	if !strings.HasSuffix(source, "\n") {
		source += s.newline
	}
	s.lines = slices.Collect(strings.Lines(source))
	if !s.inBlockStyle(t.root) {
		return encode(t.root)
	}
	if err := s.collection(t.root, len(s.lines)); err != nil {
		return nil, err
	}
	s.copyUpTo(len(s.lines))
	return []byte(s.out.String()), nil
}

// inBlockStyle reports whether a collection's children had, and will have, lines of their own.
func (s *splicer) inBlockStyle(node *yaml.Node) bool {
	return node.Style&yaml.FlowStyle == 0 && len(s.original[node]) > 0 && len(node.Content) > 0
}

func (s *splicer) copyUpTo(line int) {
	for ; s.next < line; s.next++ {
		s.out.WriteString(s.lines[s.next])
	}
}

// nodesPerChild is 2 for a mapping, whose children are each a key and a value, and 1 for a list.
func nodesPerChild(node *yaml.Node) int {
	if node.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

// lineRange runs from a child's first line to just past its last, leaving out the comments that follow it.
type lineRange struct{ start, end int }

// collection writes a changed block collection that ends before the line limit.
func (s *splicer) collection(node *yaml.Node, limit int) error {
	step := nodesPerChild(node)
	old := s.original[node]
	ranges := make(map[*yaml.Node]lineRange, len(old))
	for i := 0; i < len(old); i += step {
		span := lineRange{old[i].Line - 1, limit}
		if i+step < len(old) {
			span.end = old[i+step].Line - 1
		}
		for span.end > span.start+1 && holdsNoValue(s.lines[span.end-1]) {
			span.end--
		}
		ranges[old[i]] = span
	}
	first := s.lines[old[0].Line-1]
	indent := first[:len(first)-len(strings.TrimLeft(first, " "))]
	s.copyUpTo(old[0].Line - 1)

	dropUpTo := func(kept *yaml.Node) {
		for ; len(old) > 0 && old[0] != kept; old = old[step:] {
			for s.copyUpTo(ranges[old[0]].start); s.next < ranges[old[0]].end; s.next++ {
				if step == 2 && strings.HasPrefix(strings.TrimSpace(s.lines[s.next]), "#") {
					s.out.WriteString(s.lines[s.next]) // a comment outlives its emptied section
				}
			}
		}
	}
	for child := range slices.Chunk(node.Content, step) {
		span, existed := ranges[child[0]]
		value := child[step-1]
		if existed {
			dropUpTo(child[0])
			old = old[min(step, len(old)):]
			s.copyUpTo(span.start)
		}
		var err error
		switch {
		case existed && !s.dirty[value]:
			s.copyUpTo(span.end)
		case existed && step == 2 && s.inBlockStyle(value):
			err = s.collection(value, span.end)
		default:
			s.next = max(s.next, span.end)
			err = s.encodeChild(node.Kind, child, indent)
		}
		if err != nil {
			return err
		}
	}
	dropUpTo(nil)
	return nil
}

func holdsNoValue(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#' || line == "..." || line == "---"
}

func (s *splicer) encodeChild(kind yaml.Kind, child []*yaml.Node, indent string) error {
	if s.openLargeBlock(child, indent) {
		block := child[len(child)-1]
		for inner := range slices.Chunk(block.Content, nodesPerChild(block)) {
			if err := s.encodeChild(block.Kind, inner, indent+"  "); err != nil {
				return err
			}
		}
		return nil
	}
	// The comments above and below the child are copied with the lines around it.
	for node := child[0]; ; node = node.Content[0] {
		if node.HeadComment = ""; len(node.Content) == 0 {
			break
		}
	}
	for _, node := range child {
		clearLastComments(node)
	}
	data, err := encode(&yaml.Node{Kind: kind, Content: child})
	for line := range strings.Lines(string(data)) {
		s.writeLine(indent, strings.TrimSuffix(line, "\n"))
	}
	return err
}

// openLargeBlock starts a child that is new and large, and reports whether it is one. The encoder
// holds on to a hundred times what it writes, so it gets such a child piece by piece.
func (s *splicer) openLargeBlock(child []*yaml.Node, indent string) bool {
	const large = 1000
	block := child[len(child)-1]
	if child[0].Line != 0 || block.Style&yaml.FlowStyle != 0 || countValues(block) < large {
		return false
	}
	if len(child) == 1 {
		s.dashes = s.startOfLine(indent) + "- "
		return true
	}
	line, err := encode(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{child[0], text("x")}})
	key := strings.TrimSuffix(string(line), " x\n")
	if err != nil || strings.Contains(key, "\n") { // a long key takes lines of its own
		return false
	}
	s.writeLine(indent, key)
	return true
}

// startOfLine returns indent, with the dashes that are due in it.
func (s *splicer) startOfLine(indent string) string { return s.dashes + indent[len(s.dashes):] }

func (s *splicer) writeLine(indent, line string) {
	s.out.WriteString(s.startOfLine(indent) + line + s.newline)
	s.dashes = ""
}

func clearLastComments(node *yaml.Node) {
	node.FootComment = ""
	for _, last := range node.Content[max(len(node.Content)-2, 0):] {
		clearLastComments(last)
	}
}
