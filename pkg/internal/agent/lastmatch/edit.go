package lastmatch

import (
	"bytes"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// memberText is the text of one member, with the space and comments before it (lead) and on its last line (tail).
type memberText struct{ lead, member, tail string }

// objectText is an object cut into its members, which can be reordered and put together again.
type objectText struct {
	doc        *document.Document
	start, end int
	members    []memberText
	// rest follows the last member.
	rest                  string
	braces, trailingComma bool
}

func inBraces(doc *document.Document, object *document.Node) bool {
	return doc.Data[object.Start] == '{'
}

// moveAfter returns the file with rule, or else its whole tool, right after
// a later rule. It returns nil where the two are not in one permission object.
func moveAfter(doc *document.Document, rule, later *Rule) []byte {
	from, to := rule.at, later.at
	if from.object != to.object {
		from, to = rule.toolAt, later.toolAt
	}
	o := cut(doc, from.object)
	i, j := from.index(), to.index()
	if o == nil || from.object != to.object || i >= j {
		return nil
	}
	members := slices.Clone(o.members)
	members = slices.Insert(slices.Delete(members, i, i+1), j, o.members[i])
	if o.braces {
		// The first member of a line has no space before it, whichever that is.
		for n := range members {
			if !strings.Contains(members[n].lead+o.members[n].lead, "/") {
				members[n].lead = o.members[n].lead
			}
		}
	}
	return o.join(members)
}

// addAfter returns the file with a deny for each pattern right after a rule, laid out like it.
func addAfter(doc *document.Document, at place, verdict agent.Verdict, patterns []string) []byte {
	o := cut(doc, at.object)
	if o == nil {
		return nil
	}
	lead, colon, action := o.members[at.index()].lead, ": ", verdict.String()
	if o.braces {
		action = document.Quote(action)
		if doc.Data[at.Value.Start-1] == ':' {
			colon = ":"
		}
	}
	if start := strings.LastIndexByte(lead, '\n'); start >= 0 {
		indent := lead[start+1:]
		lead = o.newline() + indent[:len(indent)-len(strings.TrimLeft(indent, " \t"))]
	} else {
		lead = colon[1:]
	}
	added := collect.Map(patterns, func(pattern string) memberText {
		return memberText{lead: lead, member: document.Quote(pattern) + colon + action}
	})
	return o.join(slices.Insert(slices.Clone(o.members), at.index()+1, added...))
}

func (p place) index() int { return slices.Index(p.object.Fields(), p.Member) }

// cut returns nil for an object that is not written out where it stands, such as a YAML alias.
func cut(doc *document.Document, object *document.Node) *objectText {
	if len(object.Fields()) == 0 {
		return nil
	}
	o := &objectText{doc: doc, braces: inBraces(doc, object), start: object.Start + 1, end: object.End - 1}
	if !o.braces {
		// Start at the end of the last line above the first member that is no comment.
		line := object.Members[0].Key.Span.Line - 1
		for line > 1 && isComment(doc, line) {
			line--
		}
		_, o.start = doc.Line(line)
		_, o.end = doc.Line(object.Span.EndLine)
	}
	done, lead := o.start, ""
	for i, member := range object.Members {
		next := o.end
		if i+1 < len(object.Members) {
			next = object.Members[i+1].Key.Start
		}
		if member.Key.Start < done || member.Value.End < member.Key.End || next < member.Value.End {
			return nil
		}
		p := memberText{lead: lead + string(doc.Data[done:member.Key.Start])}
		p.member = string(doc.Data[member.Key.Start:member.Value.End])
		p.tail, lead, o.trailingComma = o.splitGap(string(doc.Data[member.Value.End:next]))
		o.members, done = append(o.members, p), next
	}
	o.rest = lead
	return o
}

func isComment(doc *document.Document, line int) bool {
	start, end := doc.Line(line)
	return bytes.HasPrefix(bytes.TrimSpace(doc.Data[start:end]), []byte("#"))
}

// splitGap divides what lies between two members at the first line break, and takes out the comma.
func (o *objectText) splitGap(gap string) (tail, lead string, comma bool) {
	lineEnd, commaAt := -1, 0
	for i := 0; i < len(gap); i++ {
		switch rest := gap[i:]; {
		case lineEnd < 0 && (rest[0] == '\n' || rest[0] == '\r'):
			lineEnd = i
		case !o.braces:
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
	case !o.braces:
		return gap, "", false
	}
	return gap[:commaAt], gap[commaAt:], comma
}

func (o *objectText) newline() string {
	if bytes.Contains(o.doc.Data, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

func (o *objectText) join(members []memberText) []byte {
	var text strings.Builder
	for i, p := range members {
		text.WriteString(p.lead + p.member)
		next, last := o.rest, i == len(members)-1
		if !last {
			next = members[i+1].lead
		}
		if o.braces && (!last || o.trailingComma) {
			text.WriteByte(',')
		}
		text.WriteString(p.tail)
		if o.braces && strings.Contains(p.tail, "//") && !strings.HasPrefix(strings.TrimPrefix(next, "\r"), "\n") {
			text.WriteString(o.newline())
		}
	}
	return o.doc.Apply(document.Edit{Start: o.start, End: o.end, Text: text.String() + o.rest})
}
