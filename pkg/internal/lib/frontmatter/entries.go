package frontmatter

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

const (
	maxEntries = 1000
	// maxValues bounds what aliases add up to when each entry is parsed alone.
	maxValues = 200_000
)

// addEntries parses alone each entry that the whole did not yield, so that one
// bad line hides nothing, and no key can hide inside another's quotes.
func (f *File) addEntries() error {
	doc, root := f.Document, f.Document.Root
	entries := split(doc.Data, root.Start, root.End)
	if len(entries) > maxEntries {
		return limitError(doc, entries[maxEntries], "%d keys", maxEntries)
	}
	known := collect.Set(root.Members, func(member document.Member) int { return member.Key.Start })
	mended := document.NewText(doc.Path, mend(doc.Data[:root.End], root.Start))
	values := 0
	for _, entry := range entries {
		if known[skipBlanks(doc.Data, entry.Start, entry.End)] {
			continue
		}
		alone, err := document.ParseYAMLRange(mended, entry.Start, entry.End)
		switch {
		case exceedsLimit(err):
			return err
		case err != nil:
			f.addAsText(entry)
			continue
		}
		if values += place(alone.Root, doc.Text); values > maxValues {
			return limitError(doc, entry, "%d values", maxValues)
		}
		added := collect.Where(alone.Root.Members, func(member document.Member) bool { return !known[member.Key.Start] })
		root.Members = append(root.Members, added...)
		doc.Repeated = append(doc.Repeated, alone.Repeated...)
	}

	slices.SortStableFunc(root.Members, func(a, b document.Member) int { return a.Key.Start - b.Key.Start })
	doc.Repeated = append(doc.Repeated, document.RepeatedKeys(root.Members)...)
	slices.SortStableFunc(doc.Repeated, func(a, b *document.Node) int { return a.Start - b.Start })
	doc.Repeated = slices.CompactFunc(doc.Repeated, func(a, b *document.Node) bool { return a.Start == b.Start })
	return nil
}

// addAsText records an entry that is not YAML, with the rest of it as its value.
func (f *File) addAsText(entry Entry) {
	doc := f.Document
	start := skipBlanks(doc.Data, entry.Start, entry.End)
	source := bytes.TrimRightFunc(doc.Data[start:entry.End], IsSpace)
	end := start + len(source)
	key, _, hasColon := bytes.Cut(source, []byte(":"))
	if len(source) == 0 || !hasColon || bytes.ContainsAny(key, "\r\n") || bytes.ContainsAny(source[:1], `{?&!*"'`) || bytes.HasPrefix(key, []byte("<<")) {
		f.Unread = append(f.Unread, entry)
		return
	}
	entry.Key = string(bytes.TrimSpace(key))
	value := bytes.TrimLeftFunc(source[len(key)+1:], IsSpace)
	if bytes.ContainsAny(source, "\r\n") || len(value) > 1 && bytes.ContainsAny(value[:1], `"'[{&!*|>`) {
		f.Unread = append(f.Unread, entry)
	}
	text := func(content string, start, end int) *document.Node {
		return &document.Node{Kind: document.String, Text: content, Start: start, End: end, Span: doc.Span(start, end)}
	}
	doc.Root.Members = append(doc.Root.Members, document.Member{
		Key:   text(entry.Key, start, start+len(entry.Key)),
		Value: text(strings.ReplaceAll(string(value), "\r\n", "\n"), end-len(value), end),
	})
}

// split cuts the range at each line that is indented no more than the entry before it.
func split(data []byte, start, end int) []Entry {
	var entries []Entry
	level := 0
	for at := start; at < end; {
		next := end
		if length := bytes.IndexAny(data[at:end], "\r\n"); length >= 0 {
			next = at + length + 1
		}
		first := skipBlanks(data, at, next)
		indent := first - at + bytes.Count(data[at:first], []byte("\t")) // the client takes a tab for two spaces
		if first < next && !continues(data[first:next]) && (entries == nil || indent <= level) {
			if entries != nil {
				entries[len(entries)-1].End = at
			}
			entries, level = append(entries, Entry{Start: at, End: end}), indent
		}
		at = next
	}
	return entries
}

// continues reports whether a line belongs to the entry above it, however it is indented.
func continues(line []byte) bool {
	if line[0] == '-' || line[0] == ':' {
		return len(line) == 1 || line[1] <= ' '
	}
	return bytes.ContainsAny(line[:1], "#]}\r\n")
}

func skipBlanks(data []byte, start, end int) int {
	return end - len(bytes.TrimLeft(data[start:end], " \t"))
}

// mend rewrites, byte for byte, what the client accepts and YAML does not:
// tabs as indentation, and a carriage return as a line ending.
func mend(data []byte, start int) []byte {
	mended := bytes.Clone(data)
	indenting := true
	for i := start; i < len(mended); i++ {
		switch b := mended[i]; {
		case b == '\n', b == '\r' && (i+1 == len(mended) || mended[i+1] != '\n'):
			mended[i], indenting = '\n', true
		case b == '\t' && indenting:
			mended[i] = ' '
		case b != ' ':
			indenting = false
		}
	}
	return mended
}

// place gives nodes their positions in the file as it was read, and counts them.
func place(node *document.Node, text *document.Text) int {
	node.Span = text.Span(node.Start, node.Start) // in file order, which keeps one long line linear
	count := 1
	for _, item := range node.Items {
		count += place(item, text)
	}
	for _, member := range node.Members {
		count += place(member.Key, text) + place(member.Value, text)
	}
	end := text.Span(node.End, node.End)
	node.Span.EndLine, node.Span.EndColumn = end.Line, end.Column
	return count
}

func exceedsLimit(err error) bool {
	var located *document.Error
	return errors.As(err, &located) && located.Limit
}

func limitError(doc *document.Document, entry Entry, format string, limit int) error {
	return &document.Error{Span: doc.Span(entry.Start, entry.Start+1), Message: fmt.Sprintf("the frontmatter exceeds the limit of "+format, limit)}
}
