package workflow

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// text is a string that knows where each of its bytes was written. It may be made of pieces from several files.
type text struct {
	s string
	// at has one place more than s has bytes, so that an empty text has a place too.
	at []place
}

type place struct {
	file   *document.Text
	offset int
}

// textOf locates a scalar of a document.
func textOf(doc *document.Document, node *document.Node) text {
	value, from := node.Text, node.Start
	if node.Is(document.Null) {
		value = ""
	}
	if from < len(doc.Data) && (doc.Data[from] == '|' || doc.Data[from] == '>') {
		from += max(bytes.IndexByte(doc.Data[from:], '\n'), 0)
	}
	located := text{s: value}
	for _, offset := range align(value, doc.Data, from) {
		located.at = append(located.at, place{doc.Text, offset})
	}
	return located
}

// align finds the bytes of value in source, which spells it with other quotes, escapes and indentation.
// It returns their offsets, and then that of the end.
func align(value string, source []byte, from int) []int {
	const slack = 200
	offsets := make([]int, 0, len(value)+1)
	from = min(from, len(source))
	for i := range len(value) {
		skipped := bytes.IndexByte(source[from:min(from+slack, len(source))], value[i])
		if skipped < 0 || value[i] <= ' ' {
			offsets = append(offsets, from)
			continue
		}
		offsets = append(offsets, from+skipped)
		from += skipped + 1
	}
	return append(offsets, from)
}

// spelling returns a value that t spells in some way, as a word does with its quotes.
func (t text) spelling(value string) text {
	spelled := text{s: value}
	for _, offset := range align(value, []byte(t.s), 0) {
		spelled.at = append(spelled.at, t.at[offset])
	}
	return spelled
}

// standingFor returns another string in the place of t.
func (t text) standingFor(value string) text {
	other := text{value, slices.Repeat(t.at[:1], len(value)+1)}
	if len(value) > 0 {
		other.at[len(value)-1] = t.at[max(len(t.s)-1, 0)]
	}
	return other
}

func (t text) slice(from, to int) text { return text{t.s[from:to], t.at[from : to+1]} }

func (t text) from(offset int) text { return t.slice(offset, len(t.s)) }

func (t text) trimmed() text {
	rest := t.from(len(t.s) - len(strings.TrimLeftFunc(t.s, unicode.IsSpace)))
	return rest.slice(0, len(strings.TrimRightFunc(rest.s, unicode.IsSpace)))
}

// split cuts at each of some characters. The pieces are trimmed, and none is empty.
func (t text) split(separators string) []text {
	var pieces []text
	for start := 0; start < len(t.s); {
		end := len(t.s)
		if at := strings.IndexAny(t.s[start:], separators); at >= 0 {
			end = start + at
		}
		if piece := t.slice(start, end).trimmed(); piece.s != "" {
			pieces = append(pieces, piece)
		}
		start = end + 1
	}
	return pieces
}

// join needs at least one piece.
func join(pieces []text, separator string) text {
	var joined text
	var all strings.Builder
	for i, piece := range pieces {
		all.WriteString(piece.s)
		joined.at = append(joined.at, piece.at[:len(piece.s)]...)
		end := piece.at[len(piece.s):]
		if i == len(pieces)-1 {
			joined.at = append(joined.at, end...)
			break
		}
		all.WriteString(separator)
		joined.at = append(joined.at, slices.Repeat(end, len(separator))...)
	}
	joined.s = all.String()
	return joined
}

// withoutCommentLines drops the lines that start with #.
func (t text) withoutCommentLines() text {
	kept, start := []text{t.slice(0, 0)}, 0
	for line := range strings.Lines(t.s) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			kept = append(kept, t.slice(start, start+len(line)))
		}
		start += len(line)
	}
	return join(kept, "")
}

func (t text) span() finding.Span {
	first, last := t.at[0], t.at[max(len(t.s)-1, 0)]
	if last.file != first.file || last.offset < first.offset {
		last = first
	}
	return first.file.Span(first.offset, last.offset+1)
}

// node returns a string of a document that stands where t does.
func (t text) node(value string) *document.Node {
	return &document.Node{Kind: document.String, Text: value, Span: t.span()}
}
