package claude

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/frontmatter"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// grantingKeys are the frontmatter keys that can grant by themselves, as plainKey spells them.
const grantingKeys = "allowedtools hooks permissionmode mcpservers"

// plainKey reduces allowed-tools, allowedTools and allowed_tools to one spelling.
// Which of them a client accepts varies by key and by release.
func plainKey(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "-", ""), "_", ""))
}

// markdown is a skill, a command or a subagent.
type markdown struct {
	*reading
	matter frontmatter.File
	root   *document.Node
	// doubt keeps every guard of the file from counting, or is nil.
	doubt *doubt
}

func (r *reading) readMarkdown() {
	start := document.Start(r.file.Path)
	r.file.Lists = map[agent.Verdict]finding.Span{agent.Allow: start, agent.Ask: start, agent.Deny: start}
	data, ok := r.source.Load(r.file)
	if !ok {
		return
	}
	matter, err := frontmatter.Parse(r.file.Path, data)
	if err != nil {
		r.file.Reject(err, "")
		return
	}
	m := markdown{reading: r, matter: matter}
	if r.file.Document = matter.Document.Keep(); matter.Document != nil {
		m.root = matter.Document.Root
	}
	r.modes = collect.Where(m.root.Fields(), func(member document.Member) bool { return plainKey(member.Key.Text) == "permissionmode" })
	own := path.Dir(r.file.Path)
	r.follower.Folders["CLAUDE_SKILL_DIR"], r.follower.Folders["CLAUDE_PLUGIN_ROOT"] = own, cmp.Or(r.plugin, own)

	m.doubt = m.findDoubt(m.readGrants())
	m.reviewUnread(data)
	if r.kind == skillFile && len(r.file.Rules)+len(r.file.Items) == 0 {
		if r.plainSkill = strings.TrimSuffix(path.Base(r.file.Path), ".md"); strings.EqualFold(r.plainSkill, "skill") {
			r.plainSkill = path.Base(own)
		}
	}
	if r.kind == skillFile {
		m.readInlineCommands(data)
	}
	if len(r.file.Rules)+len(r.file.Items) > 0 {
		m.readLimits()
		m.readGuards()
	}
	m.file.HidesGuards = m.hidesGuards(data)
	m.reportRepeatedKeys()
}

// readGrants returns the mistakes in hooks for which the client would drop a settings file.
func (m markdown) readGrants() (grave []mistake) {
	for _, member := range m.root.Fields() {
		name, value := plainKey(member.Key.Text), member.Value
		at := keyPath{member.Key.Text}
		switch {
		case name == "allowedtools":
			m.file.Lists[agent.Allow] = member.Key.Span
			m.readAllowedTools(member)
			m.file.ReportSecrets(value)
		case isEmpty(value) || value.Is(document.String) && value.Text == "":
		case name == "hooks":
			m.readHooks(value, func(mistakes ...mistake) {
				grave = append(grave, mistakes...)
				m.skip(mistakes...)
			})
			m.file.ReportSecrets(value)
		case name == "mcpservers" && m.plugin != "":
			mcp.AddPluginServers(m.source, m.file, value, m.plugin)
		case name == "mcpservers":
			mcp.AddServers(m.source, m.file, value)
		case name == "permissionmode":
			m.readMode(at, value)
		case m.kind != subagentFile:
		case name == "initialprompt":
			m.add(setting(at, value, "starts a session that runs as this subagent with that prompt, before anyone types"))
			m.file.ReportSecretsSince(format.V2, value)
		case name == "memory" && value.Str() == "user":
			item := setting(at, value, "lets the subagent write notes in the home directory, which every project then loads")
			item.Tier = tier.Write
			m.add(item)
		}
	}
	return grave
}

func (m markdown) readMode(at keyPath, value *document.Node) {
	found, looser := lookUp(keyPath{"permissions", "defaultMode"}).roleOf(value.Str())
	if found.Class == guards {
		return
	}
	item := setting(at, value, cmp.Or(found.Effect, "is a mode that permgate does not know, so it may grant anything"))
	item.Tier = found.Tier
	item.StricterThan = collect.Map(looser, document.Quote)
	m.add(item)
}

// readLimits reads what only matters beside a grant: who else may use it.
func (m markdown) readLimits() {
	for _, member := range m.root.Fields() {
		at, value := keyPath{member.Key.Text}, member.Value
		switch name := plainKey(member.Key.Text); {
		case name == "agent" && m.root.Get("context").Str() == "fork" && value.Str() != "":
			m.add(setting(at, value, "hands what the skill grants to that subagent"))
		case name == "skills" && m.kind == subagentFile:
			for _, skill := range value.Listed() {
				m.add(setting(at, skill, "loads that skill into the subagent"))
			}
		}
	}
}

func (m markdown) readInlineCommands(data []byte) {
	commands := frontmatter.InlineCommands(data, m.matter.Body)
	if len(commands) == 0 {
		return
	}
	positions := document.NewText(m.file.Path, data)
	powerShell := strings.EqualFold(strings.TrimSpace(m.root.Get("shell").Str()), "powershell")
	if powerShell {
		m.add(setting(keyPath{"shell"}, m.root.Get("shell"), "runs the inline commands in PowerShell, which Bash rules do not cover"))
	}
	for _, command := range commands {
		if m.full() {
			return
		}
		value := document.Plain(command.Text)
		value.Span = positions.Span(command.Start, command.End)
		item := setting(keyPath{"inline-command"}, value, "runs when the skill loads, if the rules allow it")
		m.runs(&item, command.Text, powerShell)
		m.add(item)
		if found := secret.Find(command.Text); len(found) > 0 {
			m.file.Problems = append(m.file.Problems, agent.SecretProblem(found[0].Name, value.Span))
		}
	}
}

// reviewUnread sends the frontmatter to review where a part that cannot be read may grant.
func (m markdown) reviewUnread(data []byte) {
	const effect = "has frontmatter that is not valid YAML and may grant more than it shows"
	if m.root == nil || m.matter.Plain {
		return
	}
	source := data[m.root.Start:m.root.End]
	anywhere, hasAnchor := mentionsGrant(source), bytes.Contains(source, []byte("&"))
	for _, entry := range m.matter.Unread {
		own := bytes.TrimSpace(data[entry.Start:entry.End])
		// A flow mapping, an explicit key, a merge or an alias reaches beyond its own lines.
		reaches := bytes.HasPrefix(own, []byte("{")) || bytes.HasPrefix(own, []byte("?")) ||
			hasAnchor && bytes.Contains(own, []byte("*")) && bytes.Contains(own, []byte(":"))
		mayHideGrant := entry.Key == "" && anywhere && (reaches || mentionsGrant(own))
		if mayHideGrant || wordlist.Has(grantingKeys, plainKey(entry.Key)) {
			m.reviewWhole(m.matter.Document.Span(entry.Start, entry.Start+1), effect, 0)
			return
		}
	}
	// The client takes a list that stands as a key for its text, and merges more than YAML does.
	for _, member := range m.root.Members {
		key := member.Key.Text
		isIndirect := strings.HasPrefix(key, "[") || key == "<<" || key == "__proto__"
		if isIndirect && (mentionsGrant([]byte(key+":"+member.Value.Canonical())) || anywhere && hasAnchor) {
			m.reviewWhole(member.Key.Span, "has frontmatter with a key that is no plain name, and may grant more than it shows", format.V2)
			return
		}
	}
}

// reviewWhole sends the frontmatter to review by its digest, once.
func (m markdown) reviewWhole(at finding.Span, effect string, since format.Version) {
	source := m.matter.Document.Data[m.root.Start:m.root.End]
	m.add(agent.Item{
		Identity: agent.Identity{Kind: agent.Content, Digest: digest.Text(string(source))},
		Span:     at, Grants: true, Effect: effect, Since: since,
	})
}

// mentionsGrant reports whether YAML has a granting key, or an escape that could spell one.
func mentionsGrant(source []byte) bool {
	plain := plainKey(string(source))
	spellings := append(strings.Fields(grantingKeys), `\x`, `\u`, "\\\n", "\\\r")
	return strings.Contains(plain, ":") && slices.ContainsFunc(spellings, func(spelling string) bool { return strings.Contains(plain, spelling) })
}

// reportRepeatedKeys reports those that bear on a grant. Prose repeats keys such as "user:" freely.
func (m markdown) reportRepeatedKeys() {
	doc := m.matter.Document
	if doc == nil || len(doc.Repeated) == 0 || len(m.file.Rules)+len(m.file.Items) == 0 {
		return
	}
	doc.Repeated = slices.DeleteFunc(doc.Repeated, func(key *document.Node) bool {
		i, found := slices.BinarySearchFunc(m.root.Members, key.Start, func(member document.Member, start int) int { return member.Key.Start - start })
		if !found {
			i = max(i-1, 0)
		}
		return !wordlist.Has(grantingKeys+" disallowedtools disablemodelinvocation shell", plainKey(m.root.Members[i].Key.Text))
	})
	m.file.Adopt(doc)
}

// readAllowedTools adds a rule for each piece that any reading of the list grants.
func (m markdown) readAllowedTools(member document.Member) {
	first := len(m.file.Rules)
	for _, value := range member.Value.Listed() {
		if value.IsContainer() {
			if !isEmpty(value) {
				m.add(setting(keyPath{member.Key.Text}, value, "is not a rule that permgate understands, so it may grant anything"))
			}
			continue
		}
		// An exception narrows a grant, so it counts only as a guard would.
		exact := exactPieces(value.Str())
		m.addRules(value, agent.Allow, collect.Where(loosePieces(value.Str()), func(piece string) bool {
			return !rule.IsNegation(piece) || slices.Contains(exact, piece)
		}))
	}
	if !m.matter.Plain {
		m.readAsText(member.Key, m.file.Rules[first:])
	}
}

// addRules adds the pieces of one value, each at its own place.
func (m markdown) addRules(value *document.Node, verdict agent.Verdict, pieces []string) {
	doc, cursor := m.matter.Document, value.Start
	for _, piece := range pieces {
		// YAML may have folded or unescaped it; then the value's own place must do.
		const slack = 200
		span := value.Span
		if at := bytes.Index(doc.Data[cursor:max(cursor, min(cursor+len(piece)+slack, m.root.End))], []byte(piece)); at >= 0 {
			cursor += at + len(piece)
			span = doc.Span(cursor-len(piece), cursor)
		}
		m.addRule(piece, verdict, span)
	}
}

// loosePieces returns the rules that any client may find in a text.
func loosePieces(list string) []string {
	return collect.Where(collect.Map(rule.SplitFlat(list), unwrapped), IsRuleText)
}

// exactPieces returns the rules that today's client finds in a text. It takes off no quotes or brackets.
func exactPieces(list string) []string {
	trimmed := func(piece rule.Piece) string { return strings.TrimFunc(piece.Text, frontmatter.IsSpace) }
	return collect.Where(collect.Map(rule.SplitExact(list), trimmed), IsRuleText)
}

// unwrapped returns a piece without quotes, or the brackets of a list that YAML could not read.
func unwrapped(piece rule.Piece) string {
	return strings.TrimFunc(piece.Text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("[]\"'\uFEFF", r) })
}

// IsRuleText passes over the words and marks of a comment or a YAML indicator. No tool is named like them.
func IsRuleText(piece string) bool {
	return piece == "*" || piece != "" && 'A' <= piece[0] && piece[0] <= 'Z' || mcpname.Is(piece) || strings.Index(piece, "(") > 0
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
