package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// Dialect says which extensions of JSON a file's client accepts.
type Dialect struct{ Comments, TrailingCommas bool }

// The common dialects.
var (
	JSON  = Dialect{}
	JSONC = Dialect{Comments: true, TrailingCommas: true}
)

// ParseJSON reads data, skipping a byte order mark. Its error is an *Error.
func ParseJSON(path string, data []byte, dialect Dialect) (_ *Document, err error) {
	text := NewText(path, data)
	defer text.blameConflict(&err)
	if err := text.CheckEncoding(); err != nil {
		return nil, err
	}
	padded := text.parserInput("\n") // the parser wants a last comment to end in a newline
	if len(bytes.TrimSpace(padded)) == 0 {
		return nil, &Error{Span: Start(path), Message: "the file is empty"}
	}
	if err := scanJSON(text, padded, dialect); err != nil {
		return nil, err
	}
	value, err := hujson.Parse(padded)
	if err != nil {
		return nil, syntaxError(text, err)
	}
	doc := &Document{Text: text}
	doc.Root = doc.fromJSON(&value)
	return doc.ParsedBy(func(path string, data []byte) (*Document, error) { return ParseJSON(path, data, dialect) }), nil
}

// scanJSON bounds nesting before the recursive parser runs, and refuses the
// extensions that the parser always accepts.
func scanJSON(text *Text, data []byte, dialect Dialect) error {
	depth, comma, separators := 0, -1, 0
	for i := 0; i < len(data); i++ {
		if data[i] == ',' || data[i] == '[' {
			if separators++; separators > MaxValues {
				return text.tooManyValues(i)
			}
		}
		switch c := data[i]; c {
		case ' ', '\t', '\r', '\n':
			continue
		case ',':
			comma = i
			continue
		case '/':
			length := commentLength(data[i:])
			if length == 0 {
				break
			}
			if !dialect.Comments {
				return text.errorAt(i, "JSON does not allow comments")
			}
			// Clients end a line comment at a lone CR, and the parser would read on.
			if cr := loneCR(data[i : i+length]); cr >= 0 && data[i+1] == '/' {
				return text.errorAt(i+cr, "a comment ends in a carriage return without a line feed")
			}
			i += length - 1
			continue
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			if depth++; depth > MaxDepth {
				return text.tooDeep(i)
			}
		case ']', '}':
			if depth--; comma >= 0 && !dialect.TrailingCommas {
				return text.errorAt(comma, "JSON does not allow a trailing comma")
			}
		}
		comma = -1
	}
	return nil
}

func loneCR(line []byte) int { return bytes.IndexByte(bytes.TrimRight(line, "\r\n"), '\r') }

var commentClosers = map[string]string{"//": "\n", "/*": "*/"}

// commentLength returns the length of the comment that data starts with, or 0.
func commentLength(data []byte) int {
	closer, opened := commentClosers[string(data[:min(len(data), 2)])]
	if !opened {
		return 0
	}
	end := bytes.Index(data[2:], []byte(closer))
	if end < 0 {
		return len(data)
	}
	return 2 + end + len(closer)
}

// syntaxError rewords the parser's error, which quotes the file.
func syntaxError(text *Text, err error) error {
	line, column := 1, 1
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
	offset, _ := text.Line(line)
	if line == 1 {
		offset = 0
	}
	offset += column - 1

	cause := "unexpected text"
	switch detail := err.Error(); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		cause, offset = "the file ends too early", len(bytes.TrimRight(text.Data, " \t\r\n"))-1
	case strings.Contains(detail, `invalid literal: "`):
		cause = "a string holds a line break, a control character or a bad escape"
	case strings.Contains(detail, "invalid literal"):
		cause = "expected a value, with text in double quotes"
	case strings.Contains(detail, "after object name"):
		cause = "expected a colon after the key"
	case strings.Contains(detail, "object name"):
		cause = "expected a key in double quotes"
	case strings.Contains(detail, "after object value"), strings.Contains(detail, "after array value"):
		cause = "expected a comma or a closing bracket"
	case strings.Contains(detail, "start of value"):
		cause = "expected a value, with text in straight double quotes"
	case strings.Contains(detail, "after top-level value"):
		cause = "text follows the closing bracket"
	}
	return text.SyntaxError(offset, "invalid JSON", cause)
}

func (d *Document) fromJSON(value *hujson.Value) *Node {
	node := &Node{Start: value.StartOffset, End: value.EndOffset}
	node.Span.File = d.Path
	node.Span.Line, node.Span.Column = d.position(node.Start)
	switch v := value.Value.(type) {
	case *hujson.Object:
		node.Kind, node.Members = Object, slices.Grow(node.Members, len(v.Members))
		for i := range v.Members {
			node.Members = append(node.Members, Member{d.fromJSON(&v.Members[i].Name), d.fromJSON(&v.Members[i].Value)})
		}
		d.Repeated = append(d.Repeated, RepeatedKeys(node.Members)...)
	case *hujson.Array:
		node.Kind, node.Items = Array, slices.Grow(node.Items, len(v.Elements))
		for i := range v.Elements {
			node.Items = append(node.Items, d.fromJSON(&v.Elements[i]))
		}
	case hujson.Literal:
		node.Kind, node.Text = literalKinds[v.Kind()], v.String()
	}
	node.Span.EndLine, node.Span.EndColumn = d.position(node.End)
	return node
}

var literalKinds = map[hujson.Kind]Kind{'n': Null, 't': Bool, 'f': Bool, '0': Number, '"': String}
