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

// lineRange runs from a child's first line to just past its last, leaving out the comments that follow it.
type lineRange struct{ start, end int }

// collection writes a changed block collection that ends before the line limit.
func (s *splicer) collection(node *yaml.Node, limit int) error {
	step := 1
	if node.Kind == yaml.MappingNode {
		step = 2
	}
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
		s.out.WriteString(indent + strings.TrimSuffix(line, "\n") + s.newline)
	}
	return err
}

func clearLastComments(node *yaml.Node) {
	node.FootComment = ""
	for _, last := range node.Content[max(len(node.Content)-2, 0):] {
		clearLastComments(last)
	}
}
