package document

import (
	"bytes"
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Aliases may expand to this many values, or bytes of text, in one document.
const (
	maxAliasedValues = 100_000
	maxAliasedBytes  = 8 << 20
)

// ParseYAML reads one YAML document, expanding aliases and merge keys. Dates
// stay strings, and an empty document has a Null root. Its error is an *Error.
func ParseYAML(path string, data []byte) (_ *Document, err error) {
	text := NewText(path, data)
	defer text.blameConflict(&err)
	doc, err := ParseYAMLRange(text, 0, len(data))
	if err != nil {
		return nil, err
	}
	return doc.ParsedBy(ParseYAML), nil
}

// ParseYAMLRange reads the YAML between two line starts of text, such as frontmatter.
func ParseYAMLRange(text *Text, start, end int) (*Document, error) {
	if err := text.CheckEncoding(); err != nil {
		return nil, err
	}
	firstLine, _ := text.position(start)
	reader := yamlReader{doc: &Document{Text: text}, lineShift: firstLine - 1}
	if err := checkYAMLCharacters(text, start, end); err != nil {
		return nil, err
	}

	decoder := yaml.NewDecoder(bytes.NewReader(text.Data[start:end]))
	var first yaml.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		reader.doc.Root = &Node{Text: "null", Span: text.Span(start, start), Start: start, End: start}
		return reader.doc, nil
	} else if err != nil {
		return nil, reader.syntaxError(err)
	}
	for {
		var next yaml.Node
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, reader.syntaxError(err)
		}
		if value := next.Content[0]; value.Tag != "!!null" {
			return nil, text.errorAt(reader.offset(value), "a second YAML document would be ignored")
		}
	}
	root, err := reader.convert(first.Content[0], 1, false)
	if err != nil {
		return nil, err
	}
	reader.doc.Root = root
	return reader.doc, nil
}

// checkYAMLCharacters locates what the parser would refuse without a line, and
// the line breaks that it honours but a reviewer's diff does not show.
func checkYAMLCharacters(text *Text, start, end int) error {
	for i, separators := start, 0; i < end; {
		r, size := utf8.DecodeRune(text.Data[i:end])
		if r == ',' || r == '[' || r == '{' || r == '\n' || r == ' ' && i > start && (text.Data[i-1] == '-' || text.Data[i-1] == '?') {
			separators++
		}
		switch {
		case separators > MaxValues:
			return text.tooManyValues(i)
		case r == utf8.RuneError && size == 1:
			return text.errorAt(i, "the file is not saved as UTF-8")
		case r == '\r' && i+1 < end && text.Data[i+1] != '\n', r == '\u0085', r == '\u2028', r == '\u2029':
			return text.errorAt(i, "line ending %U is neither LF nor CRLF", r)
		case r < ' ' && r != '\t' && r != '\n' && r != '\r':
			return text.errorAt(i, "YAML does not allow the control character %U", r)
		}
		i += size
	}
	return nil
}

type yamlReader struct {
	doc                         *Document
	lineShift                   int
	aliasedValues, aliasedBytes int
	// anchors counts the anchors around the value that is being converted.
	anchors int
}

func (r *yamlReader) offset(node *yaml.Node) int {
	return r.doc.Offset(node.Line+r.lineShift, node.Column)
}

func (r *yamlReader) syntaxError(err error) error {
	line, cause := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if parts := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(cause); parts != nil {
		line, _ = strconv.Atoi(parts[1])
		cause = parts[2]
	}
	start, end := r.doc.Line(line + r.lineShift)
	content := r.doc.Data[start:end]
	blank := regexp.MustCompile(`(?m)(?:^ *-?|:)\x{a0}`).FindIndex(r.doc.Data[:end]) // as text pasted from a web page has
	switch {
	case strings.HasPrefix(cause, "unknown anchor"):
		name, _, _ := strings.Cut(strings.TrimPrefix(cause, "unknown anchor '"), "'")
		start = max(start, bytes.Index(r.doc.Data, []byte("*"+name)))
		cause = "an alias names no anchor; quote text that starts with *"
	case blank != nil:
		start, cause = blank[1]-len("\u00a0"), noBreakSpace
	case strings.Contains(cause, "max depth"):
		return r.doc.tooDeep(start)
	case bytes.HasPrefix(bytes.TrimLeft(content, " "), []byte("\t")):
		cause = "a tab is used for indentation; use spaces"
	}
	return r.doc.SyntaxError(start, "invalid YAML", cause)
}

func (r *yamlReader) convert(source *yaml.Node, depth int, aliased bool) (*Node, error) {
	start := r.offset(source)
	if depth > MaxDepth+1 || depth > MaxDepth && source.Kind != yaml.ScalarNode {
		return nil, r.doc.tooDeep(start)
	}
	if aliased {
		r.aliasedValues++
		r.aliasedBytes += len(source.Value)
		if r.aliasedValues > maxAliasedValues || r.aliasedBytes > maxAliasedBytes {
			return nil, r.doc.pastLimit(start, "YAML aliases exceed the limit of %d values or %d MiB", maxAliasedValues, maxAliasedBytes>>20)
		}
	}
	if source.Kind == yaml.AliasNode {
		return r.convert(source.Alias, depth, true)
	}

	node := &Node{Start: start, End: start + 1}
	node.Span = r.doc.Span(start, start)
	if source.Kind == yaml.ScalarNode {
		node.Kind, node.Text = yamlScalar(source)
		node.End = r.scalarEnd(source, start)
	}
	if source.Anchor != "" {
		r.anchors++
		defer func() { r.anchors-- }()
	}
	children := make([]*Node, len(source.Content))
	for i, content := range source.Content {
		child, err := r.convert(content, depth+1, aliased)
		if err != nil {
			return nil, err
		}
		children[i], node.End = child, max(node.End, child.End)
		// The two trees need not be in memory together. An alias comes back to its anchor, and fillMembers to the keys.
		if isKey := source.Kind == yaml.MappingNode && i%2 == 0; r.anchors == 0 && !isKey {
			source.Content[i] = nil
		}
	}
	switch source.Kind {
	case yaml.SequenceNode:
		node.Kind, node.Items = Array, children
	case yaml.MappingNode:
		node.Kind = Object
		if err := r.fillMembers(node, source, children); err != nil {
			return nil, err
		}
	}
	node.Span.EndLine, node.Span.EndColumn = r.doc.position(node.End)
	return node, nil
}

func (r *yamlReader) fillMembers(node *Node, source *yaml.Node, children []*Node) error {
	var merged []*Node
	for i := 0; i+1 < len(children); i += 2 {
		key, value := children[i], children[i+1]
		switch {
		case source.Content[i].Tag == "!!merge" && value.Kind == Array:
			merged = append(merged, value.Items...)
		case source.Content[i].Tag == "!!merge":
			merged = append(merged, value)
		case key.Kind == Array || key.Kind == Object:
			return r.doc.errorAt(key.Start, "a key must be text")
		default:
			key.Kind = String
			node.Members = append(node.Members, Member{key, value})
		}
	}
	r.doc.Repeated = append(r.doc.Repeated, RepeatedKeys(node.Members)...)
	if len(merged) == 0 {
		return nil
	}
	taken := collect.Set(node.Members, func(member Member) string { return member.Key.Text })
	for _, from := range merged {
		if from.Kind != Object {
			return r.doc.errorAt(from.Start, "<< merges only mappings")
		}
		for _, member := range from.Members {
			if !taken[member.Key.Text] {
				taken[member.Key.Text] = true
				node.Members = append(node.Members, member)
			}
		}
	}
	return nil
}

func yamlScalar(source *yaml.Node) (Kind, string) {
	switch source.Tag {
	case "!!null":
		return Null, "null"
	case "!!bool":
		var value bool
		if source.Decode(&value) == nil {
			return Bool, strconv.FormatBool(value)
		}
	case "!!int", "!!float":
		var value float64
		if source.Decode(&value) == nil && !math.IsNaN(value) && !math.IsInf(value, 0) {
			return Number, strconv.FormatFloat(value, 'f', -1, 64)
		}
	}
	return String, source.Value
}

// scalarEnd finds where a scalar ends, which the parser does not say. One that
// spans lines is taken to end with its first.
func (r *yamlReader) scalarEnd(source *yaml.Node, start int) int {
	_, lineEnd := r.doc.Line(source.Line + r.lineShift)
	rest := r.doc.Data[min(start, lineEnd):lineEnd]
	if len(rest) > 0 && (rest[0] == '"' || rest[0] == '\'') {
		quote := rest[0]
		for i := 1; i < len(rest); i++ {
			switch {
			case quote == '"' && rest[i] == '\\', quote == '\'' && bytes.HasPrefix(rest[i:], []byte("''")):
				i++
			case rest[i] == quote:
				return start + i + 1
			}
		}
	} else if bytes.HasPrefix(rest, []byte(source.Value)) {
		return start + len(source.Value)
	}
	return max(start, lineEnd)
}
