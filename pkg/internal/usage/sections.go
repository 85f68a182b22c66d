package usage

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

// section is one table of a report.
type section struct {
	title string
	// extra heads the column after pattern, count and example, if there is one, and cell fills it.
	extra    string
	cell     func(Pattern) string
	code     bool
	patterns []Pattern
}

// sections returns the tables that have rows.
func (r Report) sections() []section {
	newIn := func(t tier.Tier) []Pattern {
		return collect.Where(r.Patterns, func(p Pattern) bool { return p.Tier == t && p.Status == New })
	}
	isDestructive := func(p Pattern) bool {
		return p.Tier == tier.Destructive && (p.Status == New || p.Status == Covered && !p.Partial)
	}
	destructive := collect.Where(r.Patterns, isDestructive)
	covered := collect.Where(r.Patterns, func(p Pattern) bool { return p.Status == Covered && !isDestructive(p) })
	denied := collect.Where(r.Patterns, func(p Pattern) bool { return p.Status == Denied })
	reason := func(p Pattern) string { return p.Reason }
	rule := func(p Pattern) string { return p.Rule }
	sections := []section{
		{title: "Tier 1: read only", patterns: newIn(tier.ReadOnly)},
		{title: "Tier 2: the workspace's scripts, builds and tests", patterns: newIn(tier.Workspace)},
		{title: "Tier 3: writes, to review before allowing", patterns: newIn(tier.Write)},
		{title: "Tier 4: destructive, for the deny list", extra: "Why", cell: reason, patterns: destructive},
		{title: "Unclassified: to review by hand", patterns: newIn(tier.Unclassified)},
		{title: "Compound commands: to review by hand", extra: "Tier", cell: func(p Pattern) string { return tierName(p.Tier) }, patterns: r.Compound},
		{title: "Refused: never proposed", patterns: r.Refused},
		{title: "Already covered", extra: "Allow rule", cell: rule, code: true, patterns: covered},
		{title: "Denied", extra: "Deny rule", cell: rule, code: true, patterns: denied},
	}
	return slices.DeleteFunc(sections, func(s section) bool { return len(s.patterns) == 0 })
}

func tierName(t tier.Tier) string {
	if t == tier.Unclassified {
		return "unclassified"
	}
	return "tier " + strconv.Itoa(int(t))
}

// header returns labels and their values.
func (r Report) header() [][2]string {
	entries := fmt.Sprintf("%d in all, %s", r.Entries, phrase.Plural(r.BashCommands, "Bash command"))
	if r.SkippedLines > 0 {
		entries += "; " + phrase.Plural(r.SkippedLines, "line") + " skipped"
	}
	header := [][2]string{{"Log", strings.Join(r.Logs, ", ")}, {"Entries", entries}}
	if r.FirstDate != "" {
		header = append(header, [2]string{"Dates", r.FirstDate + " to " + r.LastDate})
	}
	return append(header, [2]string{"Settings", phrase.Plural(r.AllowRules, "allow rule") + ", " + phrase.Plural(r.DenyRules, "deny rule")})
}

// remarks returns what there is to say about a pattern. text and code escape their kind of content.
func (p Pattern) remarks(text, code func(string) string) []string {
	var remarks []string
	if p.Partial && p.Note == "" {
		remarks = append(remarks, "partial")
	} else if p.Partial {
		return []string{"partial: " + text(p.Note)}
	}
	if p.Admits != nil {
		remarks = append(remarks, fmt.Sprintf("admits %s, as %s %s", tierName(p.Admits.Tier), code(p.Admits.Example), text(p.Admits.Reason)))
	}
	for _, escape := range p.Escapes {
		remarks = append(remarks, fmt.Sprintf("has a tier-4 escape, as %s %s", code(escape.Example), text(escape.Reason)))
	}
	if p.Note != "" {
		remarks = append(remarks, text(p.Note))
	}
	if len(p.Deny) > 0 {
		remarks = append(remarks, "deny: "+strings.Join(collect.Map(p.Deny, code), ", "))
	}
	if len(p.Ask) > 0 {
		remarks = append(remarks, "ask: "+strings.Join(collect.Map(p.Ask, code), ", "))
	}
	return remarks
}

// summary returns the closing sentences.
func (r Report) summary() []string {
	fresh := collect.Where(r.Patterns, func(p Pattern) bool { return p.Status == New })
	patterns := collect.Set(fresh, func(p Pattern) string { return p.Pattern })
	tiers := collect.Set(fresh, func(p Pattern) tier.Tier { return p.Tier })
	delete(tiers, tier.Unclassified)
	found := phrase.Plural(len(patterns), "new pattern")
	if len(tiers) > 0 {
		found += " in " + phrase.Plural(len(tiers), "tier")
	}
	if r.RarePatterns > 0 {
		found += fmt.Sprintf("; %d more under --min-count", r.RarePatterns)
	}
	lines := []string{phrase.Plural(r.CoveredPatterns, "pattern") + " already covered by allow rules.", found + "."}
	if len(r.Allow) > 0 && r.Prompts > 0 {
		lines = append(lines, fmt.Sprintf("The tier 1 and 2 proposals would remove %d of the log's %s (%d%%).",
			r.PromptsRemoved, phrase.Plural(r.Prompts, "prompt"), 100*r.PromptsRemoved/r.Prompts))
	}
	var additions []string
	if len(r.Allow) > 0 {
		additions = append(additions, phrase.Plural(len(r.Allow), "allow rule"))
	}
	if len(r.Ask) > 0 {
		additions = append(additions, phrase.Plural(len(r.Ask), "ask rule"))
	}
	if len(r.Deny) > 0 {
		additions = append(additions, phrase.Plural(len(r.Deny), "deny rule"))
	}
	switch {
	case len(additions) == 0:
		lines = append(lines, "Recommendation: there is nothing to add to the shared settings.")
	case r.Applied != "":
		lines = append(lines, "Added the "+strings.Join(additions, " and ")+" below to "+r.Applied+". None is approved: review them, then run permgate approve.")
	default:
		lines = append(lines, "Recommendation: add the "+strings.Join(additions, " and ")+" below.")
	}
	lines = append(lines, "Tiers 1 and 2 belong in .claude/settings.json, which is committed and shared.",
		"Tier 3 may sit better in each developer's git-ignored .claude/settings.local.json.")
	for _, note := range r.Notes {
		lines = append(lines, "Note: "+note+".")
	}
	return lines
}

// snippet is lines to paste into a file.
type snippet struct {
	where, language string
	lines           []string
}

func (r Report) snippets() []snippet {
	var members, manifest []string
	add := func(name string, rules []string) {
		if len(rules) > 0 {
			quoted := collect.Map(rules, document.Quote)
			members = append(members, fmt.Sprintf("%q: [\n  %s\n]", name, strings.Join(quoted, ",\n  ")))
			manifest = slices.Concat(manifest, []string{name + ":"}, collect.Map(rules, yamlItem))
		}
	}
	add("allow", r.Allow)
	add("ask", r.Ask)
	add("deny", r.Deny)
	if members == nil {
		return nil
	}
	settings := strings.Split(strings.Join(members, ",\n"), "\n") // a quoted rule holds no line break
	return []snippet{{`"permissions" in .claude/settings.json`, "json", settings}, {".permgate.yml", "yaml", manifest}}
}

func yamlItem(text string) string {
	if strings.ContainsAny(text, "#'\"\\") || strings.Contains(text, ": ") {
		text = document.Quote(text)
	}
	return "  - " + text
}
