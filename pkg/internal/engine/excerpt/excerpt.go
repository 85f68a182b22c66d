// Package excerpt shows parts of a repository's files with their secrets masked.
package excerpt

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Line is one line, cut where a span starts and ends.
type Line struct{ Before, Marked, After string }

// Source shows lines of the files that were parsed, and so can be masked by their structure.
type Source struct {
	repository *repo.Repository
	documents  map[string]*document.Kept
	broken     map[string]bool
	masks      map[string]*maskedText
}

// NewSource serves a revision that has a manifest.
func NewSource(r *repo.Repository) *Source {
	s := &Source{repository: r, documents: map[string]*document.Kept{}, broken: map[string]bool{}, masks: map[string]*maskedText{}}
	for _, file := range slices.Concat(r.Inventory, r.Hidden) {
		s.documents[file.Path] = cmp.Or(s.documents[file.Path], file.Document)
		for _, doc := range file.Includes {
			s.documents[doc.Path] = cmp.Or(s.documents[doc.Path], doc)
		}
		s.broken[file.Path] = s.broken[file.Path] || file.Broken
	}
	for _, demands := range r.Demands {
		s.documents[demands.Name] = demands.Document.Keep()
	}
	s.documents[r.Manifest.Document.Path] = r.Manifest.Document.Keep()
	return s
}

// Excerpt returns a span's first line, if it is safe to show.
func (s *Source) Excerpt(span finding.Span) (Line, bool) {
	if s.documents[span.File] == nil && s.broken[span.File] {
		s.documents[span.File], s.broken[span.File] = s.unparsed(span.File), false
	}
	doc := s.documents[span.File]
	if doc == nil {
		return Line{}, false
	}
	if s.masks[span.File] == nil {
		s.masks[span.File] = newMaskedText(doc)
	}
	// Minified files have one very long line.
	const context, longestMark = 100, 200
	lineStart, lineEnd := doc.Line(span.Line)
	start, end := doc.Offset(span.Line, span.Column), lineEnd
	if span.EndLine == span.Line {
		end = max(doc.Offset(span.Line, span.EndColumn), start)
	}
	boundary := func(offset int) int {
		for offset > lineStart && offset < lineEnd && !utf8.RuneStart(doc.Data[offset]) {
			offset--
		}
		return offset
	}
	// In text that is not UTF-8, a boundary can lie far back.
	end = max(start, boundary(min(end, start+longestMark)))
	from, to := boundary(max(lineStart, start-context)), max(end, boundary(min(lineEnd, end+context)))
	masked := s.masks[span.File]
	excerpt := Line{Before: masked.slice(from, start), Marked: masked.slice(start, end), After: masked.slice(end, to)}
	if from > lineStart {
		excerpt.Before = "..." + excerpt.Before
	}
	if to < lineEnd {
		excerpt.After += "..."
	}
	return excerpt, strings.TrimSpace(excerpt.Before+excerpt.Marked+excerpt.After) != ""
}

// unparsed returns a broken file's text, unless anything hints at a secret,
// which could not be found reliably without the file's structure.
func (s *Source) unparsed(path string) *document.Kept {
	data, err := s.repository.Files.Read(path)
	if err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 || len(secret.Find(string(data))) > 0 {
		return nil
	}
	lower := bytes.ToLower(data)
	hints := strings.Fields(`key token secret pass pwd auth cred "env" args command header \u`)
	if slices.ContainsFunc(hints, func(hint string) bool { return bytes.Contains(lower, []byte(hint)) }) {
		return nil
	}
	return (&document.Document{Text: document.NewText(path, data)}).Keep()
}
