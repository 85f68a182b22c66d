package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const dropsFile = "Claude Code drops the whole file, deny rules included"

// readSettings reads a settings file's root, which is nil if there is none.
func (r *reading) readSettings(root *document.Node) {
	r.file.Lists = map[agent.Verdict]finding.Span{}
	permissions := root.Member("permissions")
	for list := agent.Allow; list <= agent.Deny; list++ {
		r.file.Lists[list] = document.Start(r.file.Path)
		if nearest := cmp.Or(permissions.Value.Member(list.String()).Key, permissions.Key); nearest != nil {
			r.file.Lists[list] = nearest.Span
		}
	}
	if root == nil {
		return
	}
	r.file.ReportSecrets(root)
	r.drop(strayGuardHooks(root)...)
	r.readSection(nil, root)
	r.enforceLimit()
	if r.file.Broken {
		r.file.Rules, r.file.Items, r.guards = nil, nil, nil
		r.file.Problems = slices.DeleteFunc(r.file.Problems, func(p agent.Problem) bool { return p.Kind == agent.DeadRule })
	}
}

// drop reports mistakes for which the client drops the whole file.
func (r *reading) drop(mistakes ...mistake) {
	for _, m := range mistakes {
		r.file.Broken = true
		if r.dropped++; r.dropped > maxMistakes {
			return
		}
		r.file.Problems = append(r.file.Problems, agent.Problem{
			Kind: agent.Invalid, Span: m.node.Span, Subject: m.subject, Message: m.subject + " " + m.problem + "; " + dropsFile, Fix: m.fix,
			Cause: fmt.Sprint(m.node.Span), // one value can be wrong in several ways
		})
	}
}

// skip reports mistakes that drop only themselves.
func (r *reading) skip(mistakes ...mistake) {
	for _, m := range mistakes {
		r.dead(m.node.Span, m.subject, m.problem+", so Claude Code ignores it", m.fix)
	}
}

func (r *reading) readSection(at keyPath, section *document.Node) {
	for _, member := range section.LiveFields() {
		at := at.With(member.Key.Text)
		var list agent.Verdict
		switch {
		case r.full():
			return
		// Most files hold only rules, and need not load the table of keys.
		case len(at) == 1 && at[0] == "permissions" && member.Value.Is(document.Object):
			r.readSection(at, member.Value)
		case len(at) == 2 && at[0] == "permissions" && member.Value.Is(document.Array) && list.UnmarshalText([]byte(at[1])) == nil:
			r.readRules(at, member.Value, list)
		default:
			r.readKey(at, member)
		}
	}
}

func (r *reading) readRules(at keyPath, list *document.Node, verdict agent.Verdict) {
	r.file.Rules = slices.Grow(r.file.Rules, len(list.Items))
	for _, entry := range list.Items {
		if entry.Kind != document.String {
			r.dead(entry.Span, at.String(), "holds "+entry.Kind.String()+", which Claude Code skips", `write each rule as a string, such as "Bash(git push *)"`)
			continue
		}
		r.addRule(entry.Text, verdict, entry.Span)
	}
}

func (r *reading) addRule(text string, verdict agent.Verdict, span finding.Span) {
	if r.full() {
		return
	}
	added := agent.Rule{Text: text, Tool: "Bash", Verdict: verdict, Span: span}
	// Most rules allow a command, and the policy parses their patterns later.
	if verdict != agent.Allow || !strings.HasPrefix(text, "Bash(") {
		parsed := rule.Parse(text, verdict)
		if added.Tool = parsed.Tool; parsed.GuardsLiterally() {
			added.Since = format.V2
		}
	}
	r.file.Rules = append(r.file.Rules, added)
}

func (r *reading) readKey(at keyPath, member document.Member) {
	k, value := lookUp(at), member.Value
	if k == nil {
		r.readUnknown(strayKey{at, member})
		return
	}
	if k.Nullable && value.Kind == document.Null {
		return
	}
	if k.Holds == "names" && rule.IsWord(value.Str(), "_-") {
		value = &document.Node{Kind: document.Array, Items: []*document.Node{value}, Span: value.Span}
	}
	found := k.Type.inspect(at, value)
	for _, name := range k.Requires {
		if value.Is(document.Object) && value.Get(name) == nil {
			found.mistakes = append(found.mistakes, lacking(at, value, name))
		}
	}
	if len(found.mistakes) > 0 && !k.Lenient && (len(at) == 1 || !lookUp(at[:1]).Lenient) {
		if r.drop(found.mistakes...); k.Type.isSection() {
			r.readSection(at, value) // for its other mistakes
		}
		return
	}
	switch {
	case value.Kind == document.Null:
	case k.Type.isSection() && value.Is(document.Object):
		r.readSection(at, value)
	case k.Class == harmless:
		for _, stray := range found.unknown {
			r.readUnknown(stray)
		}
		if len(found.mistakes) > 0 || k.Expect != nil && len(k.Expect.inspect(at, value).mistakes) > 0 || !isOrdinary(value) {
			r.reviewUnexpected(at, value)
		}
	case k.Class == hookTable:
		r.readHooks(value, r.drop)
	case k.Class == environment:
		r.readEnv(at, value)
	case k.Class == marketplaces:
		r.readMarketplaces(k, at, value)
	default:
		r.readValues(k, at, member.Key, value)
	}
}

// readUnknown sends a key to review, since a newer client may act on it.
func (r *reading) readUnknown(stray strayKey) {
	if keys.IsComment(stray.Member) {
		return
	}
	item := setting(stray.at, stray.Value, "is a setting that permgate does not know, so it may grant anything")
	item.Span = stray.Key.Span
	if meant := meantKey(stray.at); meant != "" && r.kind == settingsFile {
		item.Effect += " (did you mean " + meant + "?)"
		k := settingKeys().entries[meant]()
		// To advise the right spelling of a value that grants would widen access.
		found, _ := k.roleOf(stray.Value.Text)
		if k.restricts() && found.Class != grants || wordlist.Has("permissions permissions.deny permissions.ask hooks sandbox", meant) {
			r.dead(item.Span, item.Key, "is not a setting of Claude Code, so it restricts nothing", "write it as "+meant)
		}
	}
	r.add(item)
}
