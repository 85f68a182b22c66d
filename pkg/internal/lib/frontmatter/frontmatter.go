// Package frontmatter reads the YAML at the top of a Markdown file, and the
// commands in its body, at least as leniently as Claude Code does.
package frontmatter

import (
	"bytes"
	"unicode"

	"github.com/permgate/permgate/pkg/internal/lib/document"
)

const fence = "---"

// File is a Markdown file's frontmatter.
type File struct {
	// Document is nil where there is no frontmatter. Its root is an object that
	// holds every key that a client may see, in file order.
	Document *document.Document
	// Body is the offset at which the client takes the body to start.
	Body int
	// Strict reports that the frontmatter is valid YAML.
	Strict bool
	// Plain reports that it is so simple that no YAML parser refuses it. The client
	// rereads what its parser refuses with each value as text, comment included.
	Plain bool
	// Unread lists the entries that a client may read differently. Those with a
	// key are in Document too, with their text as the value.
	Unread []Entry
}

// Entry is one top-level key with its value, as a range of the file.
type Entry struct {
	// Key is empty where even that is unknown.
	Key        string
	Start, End int
}

// Parse reads the frontmatter of data. Bad YAML is no error: it is read entry
// by entry. The error is a *document.Error, for UTF-16 or an exceeded limit.
func Parse(path string, data []byte) (File, error) {
	text := document.NewText(path, data)
	if err := text.CheckEncoding(); err != nil {
		return File{}, err
	}
	first, _ := text.Line(1)
	start, end, found := locate(data, first)
	if !found {
		return File{Body: first}, nil
	}
	file := File{Body: end + len(fence)}
	root := &document.Node{Kind: document.Object, Start: start, End: end}
	file.Document = &document.Document{Text: text, Root: root}

	whole, err := document.ParseYAMLRange(text, start, end)
	if exceedsLimit(err) {
		return File{}, err
	}
	if err == nil {
		file.Strict, file.Document.Repeated, root.Members = true, whole.Repeated, whole.Root.Members
	}
	// The client stops at any three dashes, even inside a value. Its author meant the next line of them.
	if data[end-1] != '\n' {
		if next := bytes.Index(data[end:], []byte("\n"+fence)); next >= 0 {
			root.End = end + next + 1
		}
	}
	file.Plain = file.Strict && root.End == end && isPlain(data[start:end])
	if !file.Plain {
		if err := file.addEntries(); err != nil {
			return File{}, err
		}
	}
	root.Span = text.Span(root.Start, root.End)
	file.Document.ParsedBy(parseDocument)
	return file, nil
}

func parseDocument(path string, data []byte) (*document.Document, error) {
	file, err := Parse(path, data)
	return file.Document, err
}

// locate returns the range that the client takes for YAML.
func locate(data []byte, first int) (start, end int, found bool) {
	rest, opened := bytes.CutPrefix(data[first:], []byte(fence))
	if !opened {
		return 0, 0, false
	}
	blank := rest[:len(rest)-len(bytes.TrimLeftFunc(rest, IsSpace))]
	lastBreak := bytes.LastIndexByte(blank, '\n')
	if lastBreak < 0 {
		return 0, 0, false
	}
	start = first + len(fence) + lastBreak + 1
	length := bytes.Index(data[start:], []byte(fence))
	return start, start + length, length >= 0
}

// IsSpace is JavaScript's \s.
func IsSpace(r rune) bool { return r == '\uFEFF' || r != '\u0085' && unicode.IsSpace(r) }

// isPlain reports whether each line of valid YAML is a key, a list item or a
// comment whose value ends on that line and uses none of YAML's rarer features.
func isPlain(yaml []byte) bool {
	for line := range bytes.Lines(yaml) {
		if bytes.ContainsAny(line, "\t\\") {
			return false
		}
		value := bytes.TrimSpace(line)
		if len(value) == 0 || value[0] == '#' {
			continue
		}
		value, isItem := bytes.CutPrefix(value, []byte("- "))
		if key := keyLength(value); key > 0 {
			value = value[key+1:]
		} else if !isItem {
			return false
		}
		if value = bytes.TrimSpace(value); len(value) == 0 {
			continue
		}
		first := value[0]
		quoted := (first == '"' || first == '\'') && bytes.Count(value, value[:1]) == 2 && value[len(value)-1] == first
		word := isWordRune(rune(first)) && first != '-'
		if !quoted && !word {
			return false
		}
	}
	return true
}

// keyLength returns the length of the unquoted key that line starts with, or 0.
func keyLength(line []byte) int {
	n := len(line) - len(bytes.TrimLeftFunc(line, isWordRune))
	if n == len(line) || line[n] != ':' || n+1 < len(line) && line[n+1] > ' ' {
		return 0
	}
	return n
}

func isWordRune(r rune) bool {
	return r == '-' || r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
}
