package document

import (
	"bytes"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/lazy"
)

var envLine = lazy.Regexp(`(?m)^[ \t\x{feff}]*(?:export[ \t]+)?([\w.-]+)(?:\s*=|:[ \t])[ \t]*` +
	`(?:"((?:\\"|[^"])*)"|'([^']*)'|` + "`([^`]*)`" + `|([^#\r\n]*))`)

// ParseEnv reads a .env file as an object of strings. As in the programs that load one, a line that sets nothing is passed over.
func ParseEnv(path string, data []byte) (*Document, error) {
	text := NewText(path, data)
	located := func(start, end int) *Node {
		return &Node{Kind: String, Text: strings.TrimSpace(string(data[start:end])), Span: text.Span(start, end), Start: start, End: end}
	}
	root := &Node{Kind: Object, Span: Start(path), End: len(data)}
	// A lone CR ends a line too.
	lines := envLine().FindAllSubmatchIndex(bytes.ReplaceAll(data, []byte("\r"), []byte("\n")), MaxValues+1)
	if len(lines) > MaxValues {
		return nil, text.tooManyValues(lines[MaxValues][0])
	}
	for _, at := range lines {
		// Only one of the value's forms has matched; the others are at -1.
		start, end := max(at[4], at[6], at[8], at[10]), max(at[5], at[7], at[9], at[11])
		root.Members = append(root.Members, Member{located(at[2], at[3]), located(start, end)})
	}
	return &Document{Text: text, Root: root}, nil
}
