package claude

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
)

// readToolList adds a rule for each piece of allowed-tools or disallowed-tools.
func (m markdown) readToolList(member document.Member, verdict agent.Verdict) {
	doc := m.matter.Document
	first := len(m.file.Rules)
	for _, value := range listOf(member.Value) {
		if value.Kind == document.Array || value.Kind == document.Object {
			if verdict == agent.Allow && !isEmpty(value) {
				m.add(setting(keyPath{member.Key.Text}, value, "is not a rule that permgate understands, so it may grant anything"))
			}
			continue
		}
		cursor := value.Start
		for _, piece := range collect.Map(rule.SplitFlat(value.Str()), unwrapped) {
			// YAML may have folded or unescaped it; then the value's own place must do.
			const slack = 200
			span := value.Span
			if at := bytes.Index(doc.Data[cursor:max(cursor, min(cursor+len(piece)+slack, m.root.End))], []byte(piece)); at >= 0 {
				cursor += at + len(piece)
				span = doc.Span(cursor-len(piece), cursor)
			}
			if piece != "" && isRuleText(piece) {
				m.addRule(piece, verdict, span)
			}
		}
	}
	if verdict == agent.Allow && !m.matter.Plain {
		m.readAsText(member.Key, m.file.Rules[first:])
	}
}

// unwrapped returns a piece without quotes, or the brackets of a list that YAML could not read.
func unwrapped(piece rule.Piece) string {
	return strings.TrimFunc(piece.Text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("[]\"'\uFEFF", r) })
}

// isRuleText passes over the words and marks of a comment or a YAML indicator. No tool is named like them.
func isRuleText(piece string) bool {
	return piece == "*" || 'A' <= piece[0] && piece[0] <= 'Z' || mcpname.Is(piece) || strings.Index(piece, "(") > 0
}

// readAsText adds the rules that the client finds on the key's line when its parser refuses
// the frontmatter and it takes the rest of each line as text, a comment included.
func (m markdown) readAsText(key *document.Node, known []agent.Rule) {
	doc := m.matter.Document
	_, end := doc.Line(key.Span.Line)
	start := min(key.End+len(":"), end)
	line := string(doc.Data[start:end])
	if trimmed := strings.TrimSpace(line); trimmed == "" || !strings.Contains(line, "#") && !strings.ContainsAny(trimmed[:1], "&!") {
		return
	}
	seen := collect.Set(known, func(r agent.Rule) string { return r.Text })
	for _, piece := range rule.SplitFlat(line) {
		text := strings.TrimSpace(piece.Text)
		if parsed := rule.Parse(text, agent.Allow); !seen[text] && parsed.Kind != rule.Ignored && (parsed.Dead == nil || parsed.Specifier != "") {
			m.addRule(text, agent.Allow, doc.Span(start+piece.Offset, start+piece.Offset+len(piece.Text)))
		}
	}
}
