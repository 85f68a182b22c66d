package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/timestamp"
)

func (d *decoder) block(file string, block *document.Node) []*Entry {
	var entries []*Entry
	for _, section := range listSections {
		for i, node := range block.Get(string(section)).Elements() {
			entries = append(entries, d.entry(file, section, i, node))
		}
	}
	if digest := block.Get("digest"); digest != nil || block.Get("reason") != nil {
		entry := d.entry(file, Whole, 0, block)
		entry.Span = cmp.Or(digest, block.Get("reason")).Span
		entries = append(entries, entry)
	}
	return entries
}

func (d *decoder) entry(file string, section Section, index int, node *document.Node) *Entry {
	entry := &Entry{File: file, Section: section, Span: node.Span, index: index}
	text := func(key string) string { return node.Get(key).Str() }
	switch section {
	case Allow, Ask, Deny:
		rule := cmp.Or(node.Get("rule"), node)
		entry.Rule, entry.Span = rule.Text, rule.Span
	case Rules:
		entry.Ordered = agent.OrderedRule{Agent: text("agent"), Tool: text("tool"), Pattern: text("pattern"), Options: text("options")}
		_ = entry.Ordered.Action.UnmarshalText([]byte(text("action"))) // the schema has checked it
	case Settings:
		entry.Identity = agent.Identity{Kind: agent.Setting, Key: text("key"), Value: agent.StoredValue(text("key"), node.Get("value"))}
	case Hooks:
		entry.Identity = agent.Identity{Kind: agent.Hook, Event: text("event"), Matcher: text("matcher"), Run: text("run"), Digest: text("digest")}
	case Servers:
		entry.Identity = agent.Identity{Kind: agent.Server, Name: text("name"), Run: text("run"), Digest: text("digest")}
	case Whole:
		entry.Identity = agent.Identity{Kind: agent.Content, Digest: text("digest")}
	}
	entry.Guard, entry.Reason = node.Get("guard").IsTrue(), text("reason")
	entry.Destructive, entry.Inherited = node.Get("tier") != nil, node.Get("inherited").IsTrue()
	entry.Accept = collect.Map(node.Get("accept").Elements(), func(check *document.Node) string { return check.Text })
	entry.Unfollowed = collect.Map(node.Get("unfollowed").Elements(), (*document.Node).Str)
	entry.Expires = d.date(node, "expires")
	for _, script := range node.Get("scripts").Fields() {
		entry.Scripts = append(entry.Scripts, agent.Script{Path: d.path(script.Key), Digest: script.Value.Str()})
	}
	slices.SortFunc(entry.Scripts, agent.Script.Compare)
	return entry
}

// ParseDate reads the spellings of a day that cannot be misread, and returns its midnight in UTC.
func ParseDate(text string) (time.Time, error) {
	if day, _, ok := timestamp.Parse(text); ok && day.Year() > 1 {
		return time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, time.UTC), nil
	}
	return time.Time{}, fmt.Errorf("%q is not a date; write it as YYYY-MM-DD", text)
}
