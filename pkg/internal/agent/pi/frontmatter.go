package pi

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/frontmatter"
)

// parseFrontmatter reads frontmatter as the extension does, which is not as
// YAML: a line is split at its first colon, a line with nothing after the colon
// opens a map, and every value is a string. It returns nil where there is none.
func parseFrontmatter(path string, data []byte) (*document.Document, error) {
	if !bytes.HasPrefix(data, []byte("---\n")) && !bytes.HasPrefix(data, []byte("---\r\n")) {
		return nil, nil
	}
	start := bytes.IndexByte(data, '\n') + 1
	length := bytes.Index(data[start:], []byte("\n---"))
	if length < 0 {
		return nil, nil
	}
	doc := &document.Document{Text: document.NewText(path, data)}
	node := func(kind document.Kind, text string, from, to int) *document.Node {
		return &document.Node{Kind: kind, Text: text, Start: from, End: to, Span: doc.Span(from, to)}
	}
	type level struct {
		indent int
		object *document.Node
		keys   map[string]bool
	}
	doc.Root = node(document.Object, "", start, start)
	stack := []level{{-1, doc.Root, map[string]bool{}}}
	for raw := range strings.SplitSeq(string(data[start:start+length]), "\n") {
		text := strings.TrimLeftFunc(raw, frontmatter.IsSpace)
		indent, at := len([]rune(raw[:len(raw)-len(text)])), start+len(raw)-len(text)
		start += len(raw) + 1
		text = strings.TrimRightFunc(text, frontmatter.IsSpace)
		name, rest, found := strings.Cut(text, ":")
		if !found || name == "" || text[0] == '#' {
			continue
		}
		for len(stack) > 1 && indent <= stack[len(stack)-1].indent {
			stack = stack[:len(stack)-1]
		}
		name, rest = strings.TrimRightFunc(name, frontmatter.IsSpace), strings.TrimLeftFunc(rest, frontmatter.IsSpace)
		key, end := node(document.String, withoutKeyQuotes(name), at, at+len(name)), at+len(text)
		value := node(document.String, lastmatch.Unquote(rest), end-len(rest), end)
		parent := stack[len(stack)-1]
		if parent.keys[key.Text] {
			doc.Repeated = append(doc.Repeated, key)
		}
		parent.keys[key.Text] = true
		parent.object.Members = append(parent.object.Members, document.Member{Key: key, Value: value})
		for _, open := range stack {
			open.object.End, open.object.Span.EndLine, open.object.Span.EndColumn = end, value.Span.EndLine, value.Span.EndColumn
		}
		if rest == "" {
			if len(stack) > document.MaxDepth {
				message := fmt.Sprintf("nesting exceeds the limit of %d levels", document.MaxDepth)
				return nil, &document.Error{Span: key.Span, Message: message}
			}
			value.Kind = document.Object
			stack = append(stack, level{indent, value, map[string]bool{}})
		}
	}
	return doc.ParsedBy(parseFrontmatter), nil
}

// withoutKeyQuotes strips a quote from either end, whether or not the other end has one.
func withoutKeyQuotes(key string) string {
	if key != "" && (key[0] == '"' || key[0] == '\'') {
		key = key[1:]
	}
	if strings.HasSuffix(key, `"`) || strings.HasSuffix(key, "'") {
		key = key[:len(key)-1]
	}
	return key
}

func (r reading) readAgentFile() {
	data, ok := r.Source.Load(r.File)
	if !ok {
		return
	}
	doc, err := parseFrontmatter(r.File.Path, data)
	if err != nil {
		r.File.Reject(err, "")
		return
	}
	if doc == nil {
		opens := bytes.HasPrefix(bytes.TrimLeftFunc(data, frontmatter.IsSpace), []byte("---"))
		if opens && bytes.Contains(data, []byte("\npermission:")) {
			r.Skip(document.Start(r.File.Path), "permission",
				"is ignored: pi reads frontmatter only between a first line of exactly --- and another such line",
				"remove any byte order mark or space around the dashes")
		}
		return
	}
	permission := doc.Root.Member("permission")
	// Other keys belong to other extensions, which read real YAML, and a dropped line has its own finding.
	doc.Repeated = slices.DeleteFunc(doc.Repeated, func(key *document.Node) bool {
		_, end := doc.Line(key.Span.Line)
		inPermission := permission.Key != nil && permission.Key.Start <= key.Start && key.Start <= permission.Value.End
		isDropped := key != permission.Key && bytes.Count(doc.Data[key.Start:end], []byte(":")) > 1
		return !inPermission || isDropped
	})
	r.File.Adopt(doc)
	r.RulesAt(permission.Key)
	if permission.Value.Is(document.String) {
		r.skipLine("permission", permission)
		return
	}
	block := lastmatch.ReadBlock(r.Agent, permission.Value, r.readLineAction)
	r.setRules(slices.DeleteFunc(block, func(group lastmatch.Group) bool { return len(group.Rules) == 0 }))
}

// readLineAction is the lastmatch.ActionReader of frontmatter.
func (r reading) readLineAction(tool string, member document.Member, bare bool) (agent.Verdict, bool) {
	if !bare && isDenyWithReason(member.Value) {
		return agent.Deny, true
	}
	if action, ok := lastmatch.Action(member.Value); ok {
		return action, true
	}
	rule := agent.OrderedRule{Agent: r.Agent, Tool: tool, Pattern: member.Key.Text}
	if bare {
		rule.Pattern = "*"
	} else if doc := r.File.Document; cutAtColon(doc, member) {
		written := string(doc.Data[member.Key.Start:member.Value.End])
		rule.Pattern = withoutKeyQuotes(written[:strings.LastIndex(written, ":")])
	}
	r.skipLine(rule.String(), member)
	return 0, false
}

// cutAtColon reports whether a line was split inside its key.
func cutAtColon(doc *document.Kept, member document.Member) bool {
	value, _, _ := strings.Cut(string(doc.Data[member.Value.Start:member.Value.End]), " #")
	return member.Value.Is(document.String) && strings.Contains(value, ":") && value[0] != '{'
}

// skipLine explains a line whose value the extension takes for no action.
func (r reading) skipLine(subject string, member document.Member) {
	doc := r.File.Document
	var mend *document.Edit
	written := string(doc.Data[member.Value.Start:member.Value.End])
	value, comment, commented := strings.Cut(written, "#")
	value = strings.TrimSpace(value)
	reason, fix := "its value is not allow, ask or deny", "write one of those three"
	switch action := lastmatch.Unquote(value); {
	case member.Value.Is(document.Object):
	case commented:
		reason, fix = "a comment at the end of a line becomes part of the value", "put the comment on a line of its own"
		if action == "deny" || action == "ask" {
			start, end := doc.Line(member.Key.Span.Line)
			indent, newline := string(doc.Data[start:member.Key.Start]), "\n"
			if doc.Data[end] == '\r' {
				newline = "\r\n"
			}
			text := "#" + comment + newline + indent + string(doc.Data[member.Key.Start:member.Value.Start]) + value
			mend = &document.Edit{Start: member.Key.Start, End: member.Value.End, Text: text}
		}
	case strings.HasPrefix(written, "{") || subject == "permission":
		reason, fix = "it takes a map only as indented lines", "write each rule on a line of its own"
	case cutAtColon(doc, member):
		reason, fix = "the line is split at its first colon, even inside quotes", "write ? for the colon, or move the rule to config.json"
	}
	r.Skip(agent.SpanOf(member), subject, "is silently dropped by pi: "+reason, fix).Mend = mend
}
