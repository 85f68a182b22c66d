// Package document reads JSON, JSONC and YAML as trees that keep positions,
// key order and repeated keys, all of which decoding into Go values loses.
package document

import (
	"bytes"
	"fmt"
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
)

// MaxDepth is the deepest nesting that a document may have.
const MaxDepth = 64

// MaxValues bounds a document's values: each takes
// about two hundred times the two bytes that can spell it.
const MaxValues = 300_000

const byteOrderMark = "\xef\xbb\xbf"

// Document is a parsed file.
type Document struct {
	*Text
	Root *Node
	// Repeated holds the second and later occurrences of a key in one object.
	Repeated []*Node

	// parse builds Root anew. It is nil for a tree that was put together by hand.
	parse func() *Node
	kept  *Kept
}

// Error is a defect at a place in a file. Its message never quotes the file,
// which may hold secrets.
type Error struct {
	Span    finding.Span
	Message string
	// Limit marks a file that is valid, but more than permgate reads.
	Limit bool
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.Span.File, e.Span.Line, e.Span.Column, e.Message)
}

// Text maps a file's byte offsets to lines and columns. It is not safe for concurrent use.
type Text struct {
	Path string
	// Data is the file as it was read, with any byte order mark.
	Data []byte

	lineStarts []int
	// The last answer, so that walking one very long line stays linear.
	lastOffset, lastColumn int
}

// NewText indexes data.
func NewText(path string, data []byte) *Text {
	starts := make([]int, 1, bytes.Count(data, []byte("\n"))+1)
	if bytes.HasPrefix(data, []byte(byteOrderMark)) {
		starts[0] = len(byteOrderMark)
	}
	for i, b := range data {
		if b == '\n' {
			starts = append(starts, i+1)
		}
	}
	return &Text{Path: path, Data: data, lineStarts: starts, lastOffset: -1}
}

// parserInput returns a copy of the data with an ending added. A byte order mark becomes spaces, which keeps offsets.
func (t *Text) parserInput(ending string) []byte {
	input := slices.Concat(t.Data, []byte(ending))
	copy(input, "   "[:t.lineStarts[0]])
	return slices.Clip(input)
}

// Span locates the bytes from start up to end.
func (t *Text) Span(start, end int) finding.Span {
	span := finding.Span{File: t.Path}
	span.Line, span.Column = t.position(start)
	span.EndLine, span.EndColumn = t.position(end)
	return span
}

func (t *Text) position(offset int) (line, column int) {
	offset = min(max(offset, t.lineStarts[0]), len(t.Data))
	line = sort.SearchInts(t.lineStarts, offset+1)
	from, column := t.lineStarts[line-1], 1
	if from <= t.lastOffset && t.lastOffset <= offset {
		from, column = t.lastOffset, t.lastColumn
	}
	column += utf8.RuneCount(t.Data[from:offset])
	t.lastOffset, t.lastColumn = offset, column
	return line, column
}

// Line returns the byte range of a line without its line ending; past the last line it is empty.
func (t *Text) Line(line int) (start, end int) {
	if line < 1 || line > len(t.lineStarts) {
		return len(t.Data), len(t.Data)
	}
	start, end = t.lineStarts[line-1], len(t.Data)
	if line < len(t.lineStarts) {
		end = t.lineStarts[line] - 1
	}
	if end > start && t.Data[end-1] == '\r' {
		end--
	}
	return start, end
}

// Offset returns the byte offset of a line and column, clamped to that line.
func (t *Text) Offset(line, column int) int {
	offset, end := t.Line(line)
	at := 1
	if offset <= t.lastOffset && t.lastOffset <= end && t.lastColumn <= column {
		offset, at = t.lastOffset, t.lastColumn
	}
	for ; at < column && offset < end; at++ {
		_, size := utf8.DecodeRune(t.Data[offset:end])
		offset += size
	}
	t.lastOffset, t.lastColumn = offset, at
	return offset
}

func (t *Text) errorAt(offset int, format string, args ...any) *Error {
	return &Error{Span: t.Span(offset, offset+1), Message: fmt.Sprintf(format, args...)}
}

func (t *Text) tooManyValues(offset int) *Error {
	return t.pastLimit(offset, "the file exceeds the limit of %d values", MaxValues)
}

func (t *Text) tooDeep(offset int) *Error {
	return t.pastLimit(offset, "nesting exceeds the limit of %d levels", MaxDepth)
}

func (t *Text) pastLimit(offset int, format string, args ...any) *Error {
	err := t.errorAt(offset, format, args...)
	err.Limit = true
	return err
}

// CheckEncoding refuses UTF-16 by name, because a parser would only report a stray character.
func (t *Text) CheckEncoding() error {
	head := t.Data[:min(len(t.Data), 2)]
	marked := string(head) == "\xff\xfe" || string(head) == "\xfe\xff"
	if marked || len(head) == 2 && (head[0] == 0) != (head[1] == 0) {
		return &Error{Span: Start(t.Path), Message: "the file is saved as UTF-16, not UTF-8"}
	}
	return nil
}

// blameConflict replaces a parser's error, if there is one, where the text still holds the markers of a merge.
func (t *Text) blameConflict(err *error) {
	if *err == nil {
		return
	}
	marker := conflictMarker().FindIndex(t.Data)
	if marker == nil {
		return
	}
	line, _ := t.position(marker[0])
	span := finding.Span{File: t.Path, Line: line, Column: 1, EndLine: line, EndColumn: 8}
	*err = &Error{Span: span, Message: "this line is a conflict marker that git left; finish the merge"}
}

var conflictMarker = lazy.Regexp(`(?m)^(<{7}|>{7}) `)

// Start is the span for what concerns a whole file.
func Start(path string) finding.Span {
	return finding.Span{File: path, Line: 1, Column: 1, EndLine: 1, EndColumn: 2}
}

// KeySpan locates the deepest of some nested keys that exists, or the start of the file.
func (d *Document) KeySpan(keys ...string) finding.Span {
	span, node := Start(d.Path), d.Root
	for _, key := range keys {
		member := node.Member(key)
		if member.Key == nil {
			break
		}
		span, node = member.Key.Span, member.Value
	}
	return span
}
