package lastmatch

import (
	"bytes"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// piece is the text of one member, with the comments before it and on its last line.
type piece struct{ lead, member, tail string }

// listing is an object cut into pieces, which can be reordered and put together again.
type listing struct {
	doc        *document.Document
	start, end int
	pieces     []piece
	// rest follows the last piece.
	rest                  string
	braces, trailingComma bool
}

func inBraces(doc *document.Document, object *document.Node) bool {
	return doc.Data[object.Start] == '{'
}

// moveAfter returns the file with entry, or else its whole tool, right after
// the rule over. It returns nil where the two are not in one permission object.
func moveAfter(doc *document.Document, entry, over *Entry) []byte {
	from, to := entry.at, over.at
	if from.object != to.object {
		from, to = entry.toolAt, over.toolAt
	}
	l := cut(doc, from.object)
	i, j := from.index(), to.index()
	if l == nil || from.object != to.object || i >= j {
		return nil
	}
	pieces := slices.Clone(l.pieces)
	pieces = slices.Insert(slices.Delete(pieces, i, i+1), j, l.pieces[i])
	if l.braces {
		// The first member of a line has no space before it, whichever that is.
		for n := range pieces {
			if !strings.Contains(pieces[n].lead+l.pieces[n].lead, "/") {
				pieces[n].lead = l.pieces[n].lead
			}
		}
	}
	return l.join(pieces)
}

// denyAfter returns the file with a deny for each pattern right after a rule, laid out like it.
func denyAfter(doc *document.Document, at place, patterns []string) []byte {
	l := cut(doc, at.object)
	if l == nil {
		return nil
	}
	lead, colon, action := l.pieces[at.index()].lead, ": ", "deny"
	if l.braces {
		action = document.Quote(action)
		if doc.Data[at.Value.Start-1] == ':' {
			colon = ":"
		}
	}
	if start := strings.LastIndexByte(lead, '\n'); start >= 0 {
		indent := lead[start+1:]
		lead = l.newline() + indent[:len(indent)-len(strings.TrimLeft(indent, " \t"))]
	} else {
		lead = colon[1:]
	}
	var added []piece
	for _, pattern := range patterns {
		added = append(added, piece{lead: lead, member: document.Quote(pattern) + colon + action})
	}
	return l.join(slices.Insert(slices.Clone(l.pieces), at.index()+1, added...))
}

func (p place) index() int { return slices.Index(p.object.Fields(), p.Member) }

// cut returns nil for an object that is not written out where it stands, such as a YAML alias.
func cut(doc *document.Document, object *document.Node) *listing {
	if len(object.Fields()) == 0 {
		return nil
	}
	l := &listing{doc: doc, braces: inBraces(doc, object), start: object.Start + 1, end: object.End - 1}
	if !l.braces {
		// Start at the end of the last line above the first member that is no comment.
		for line := object.Members[0].Key.Span.Line - 1; ; line-- {
			var start int
			if start, l.start = doc.Line(line); line <= 1 || !bytes.HasPrefix(bytes.TrimSpace(doc.Data[start:l.start]), []byte("#")) {
				break
			}
		}
		_, l.end = doc.Line(object.Span.EndLine)
	}
	done, lead := l.start, ""
	for i, member := range object.Members {
		next := l.end
		if i+1 < len(object.Members) {
			next = object.Members[i+1].Key.Start
		}
		if member.Key.Start < done || member.Value.End < member.Key.End || next < member.Value.End {
			return nil
		}
		p := piece{lead: lead + string(doc.Data[done:member.Key.Start]), member: string(doc.Data[member.Key.Start:member.Value.End])}
		p.tail, lead, l.trailingComma = l.splitGap(string(doc.Data[member.Value.End:next]))
		l.pieces, done = append(l.pieces, p), next
	}
	l.rest = lead
	return l
}

// splitGap divides what lies between two members at the first line break, and takes out the comma.
func (l *listing) splitGap(gap string) (tail, lead string, comma bool) {
	lineEnd, commaAt := -1, 0
	for i := 0; i < len(gap); i++ {
		switch rest := gap[i:]; {
		case lineEnd < 0 && (rest[0] == '\n' || rest[0] == '\r'):
			lineEnd = i
		case !l.braces:
		case strings.HasPrefix(rest, "//"):
			i += strings.IndexAny(rest+"\n", "\r\n") - 1
		case strings.HasPrefix(rest, "/*"):
			i += strings.Index(rest[2:], "*/") + 3
		case rest[0] == ',':
			gap, comma, commaAt = gap[:i]+rest[1:], true, i
			i--
		}
	}
	switch {
	case lineEnd >= 0:
		return gap[:lineEnd], gap[lineEnd:], comma
	case !l.braces:
		return gap, "", false
	}
	return gap[:commaAt], gap[commaAt:], comma
}

func (l *listing) newline() string {
	if bytes.Contains(l.doc.Data, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

func (l *listing) join(pieces []piece) []byte {
	var text strings.Builder
	for i, p := range pieces {
		text.WriteString(p.lead + p.member)
		next, last := l.rest, i == len(pieces)-1
		if !last {
			next = pieces[i+1].lead
		}
		if l.braces && (!last || l.trailingComma) {
			text.WriteByte(',')
		}
		text.WriteString(p.tail)
		if l.braces && strings.Contains(p.tail, "//") && !strings.HasPrefix(strings.TrimPrefix(next, "\r"), "\n") {
			text.WriteString(l.newline())
		}
	}
	return l.doc.Apply(document.Edit{Start: l.start, End: l.end, Text: text.String() + l.rest})
}
