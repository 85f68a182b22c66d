package claude

import (
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Where the client's parser refuses frontmatter, the skill still loads, without its guards.
// So a guard counts only where the client is sure to read it.

const (
	denyKeys  = "disallowed-tools disallowedTools"
	manualKey = "disable-model-invocation"
)

// doubt is a reason why the client may not read a file's guards.
type doubt struct {
	line int
	// what names the cause, as in "the unusual YAML".
	what string
}

func (d *doubt) String() string { return fmt.Sprintf("%s on line %d", d.what, d.line) }

// guardMembers returns the keys that are meant to hold something back.
func (m markdown) guardMembers() []document.Member {
	return collect.Where(m.root.Fields(), func(member document.Member) bool {
		key := member.Key.Text
		if plainKey(key) == "hooks" {
			return slices.ContainsFunc(member.Value.Members, isGuardEvent)
		}
		return m.kind == skillFile && (wordlist.Has(denyKeys, key) && !isEmpty(member.Value) || key == manualKey && isOn(member.Value))
	})
}

func isOn(value *document.Node) bool {
	return wordlist.Has("true yes on 1", strings.ToLower(value.Text))
}

func (m markdown) findDoubt(inHooks []mistake) *doubt {
	members := m.guardMembers()
	if len(members) == 0 {
		return nil
	}
	if line := m.matter.FirstDoubt(); line > 0 {
		return &doubt{line, "the unusual YAML"}
	}
	if len(inHooks) > 0 && slices.ContainsFunc(m.file.Items, func(item agent.Item) bool { return item.Guards }) {
		return &doubt{inHooks[0].node.Span.Line, "the mistake in hooks"}
	}
	for _, member := range members {
		if found := m.doubtAbout(member); found != nil {
			return found
		}
	}
	return nil
}

func (m markdown) doubtAbout(guard document.Member) *doubt {
	key, name := guard.Key, plainKey(guard.Key.Text)
	twin := slices.IndexFunc(m.root.Members, func(other document.Member) bool { return other.Key != key && plainKey(other.Key.Text) == name })
	_, lineEnd := m.matter.Document.Line(key.Span.Line)
	rest := strings.TrimLeft(string(m.matter.Document.Data[min(key.End, lineEnd):lineEnd]), ": ")
	switch {
	case twin >= 0:
		return &doubt{m.root.Members[twin].Key.Span.Line, "the other " + key.Text}
	case !m.matter.Strict && (strings.Contains(rest, "#") || strings.IndexAny(rest, "{!&") == 0):
		// The client rereads invalid frontmatter with the rest of this line as text.
		return &doubt{key.Span.Line, "the comment or the YAML syntax"}
	case name == "hooks" && key.Text != name:
		return &doubt{key.Span.Line, "the spelling of " + key.Text}
	case name != "hooks" && slices.ContainsFunc(guard.Value.Listed(), (*document.Node).IsContainer):
		return &doubt{key.Span.Line, "the nested value"}
	}
	return nil
}

// readGuards reads what holds back the file's grants. The hooks are among its items already.
func (m markdown) readGuards() {
	members := m.guardMembers()
	for _, member := range members {
		switch {
		case member.Key.Text == manualKey:
			m.add(agent.Item{
				Identity: agent.Identity{Kind: agent.Setting, Key: manualKey, Value: "true"},
				Span:     member.Value.Span, Guards: true, Effect: "keeps the agent from starting the skill by itself",
			})
		case plainKey(member.Key.Text) != "hooks":
			m.readDisallowedTools(member)
		}
	}
	context := m.root.Get("context")
	if context.Str() == "fork" && slices.ContainsFunc(members, func(member document.Member) bool { return member.Key.Text != manualKey }) {
		item := setting(keyPath{"context"}, context, "runs the skill in a subagent, so that its guards no longer bind the session")
		item.Since = format.V2
		m.add(item)
	}
	if m.doubt != nil {
		m.discountGuards(members)
	}
}

func (m markdown) readDisallowedTools(member document.Member) {
	m.file.Lists[agent.Deny] = member.Key.Span
	for _, value := range member.Value.Listed() {
		var exact []string
		if m.doubt == nil {
			exact = exactPieces(value.Str())
		}
		m.addRules(value, agent.Deny, exact)
		isExact := collect.SetOf(exact)
		m.file.Doubted = append(m.file.Doubted, collect.Where(loosePieces(value.Str()), func(piece string) bool { return !isExact[piece] })...)
	}
}

// discountGuards keeps doubtful guards from meeting any requirement. They may work all the same,
// so they must stay as they are written, and an edit that could tip the balance needs review.
func (m markdown) discountGuards(members []document.Member) {
	for i := range m.file.Items {
		if item := &m.file.Items[i]; item.Guards {
			item.OffBy, item.Guards, item.Covers = m.doubt.String(), false, nil
			m.file.Doubted = append(m.file.Doubted, item.Subject(m.file.Key()))
		}
	}
	for _, member := range members {
		item := setting(keyPath{member.Key.Text}, member.Value, "holds the file's grants back, if the client reads it")
		item.Grants, item.Guards, item.Since = false, true, format.V2
		m.add(item)
	}
	at := m.lineSpan(m.doubt.line)
	m.reviewWhole(at, "has guards that the client may not read, because of "+m.doubt.String(), format.V2)
	m.file.Problems = append(m.file.Problems, agent.Problem{
		Kind: agent.DeadRule, Span: at, Subject: members[0].Key.Text, Since: format.V2,
		Message: members[0].Key.Text + " counts as no guard: the client may not read it, because of " + m.doubt.String(),
		Fix:     "write the frontmatter as plain, valid YAML, with each text on one line in quotes",
	})
}

func (m markdown) lineSpan(line int) finding.Span {
	return m.matter.Document.Span(m.matter.Document.Line(line))
}

var guardKeyText = lazy.Regexp(`(?i)disallowed[-_]?tools|PreToolUse|PermissionRequest|PreSkillShellCommand`)

// hidesGuards reports whether a file that seems to grant nothing still spells out a guard that the client does not surely read.
// Such a guard was not retired with its grant: both were lost to a mistake.
func (m markdown) hidesGuards(data []byte) bool {
	if !m.file.GuardsMoot() {
		return false
	}
	return m.doubt != nil || len(m.guardMembers()) == 0 && (len(m.root.Fields()) == 0 || !m.matter.Plain) && guardKeyText().Match(data)
}
