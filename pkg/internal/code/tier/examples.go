package tier

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// maxExamples bounds each tier's share of Examples.
const maxExamples = 48

// Examples returns realistic commands that match an alternative, worst first.
func (c *Catalogue) Examples(alternatives []wildcard.Pattern) []string {
	q := c.newSearch(alternatives, nil)
	spelled := q.spelled()
	var lines []string
	for _, tier := range []Tier{Destructive, Unclassified, Write, Workspace, ReadOnly} {
		limit := len(lines) + maxExamples
		for found := range q.ordinaryOf(tier) {
			if !slices.Contains(lines, found.line) {
				lines = append(lines, found.line)
			}
			if len(lines) >= limit {
				break
			}
		}
		for _, line := range spelled {
			if c.Command(line).Tier == tier && !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// Wrap returns commands that match an alternative and run inner through a wrapper or shell.
func (c *Catalogue) Wrap(alternatives []wildcard.Pattern, inner string) []string {
	forms := []string{inner, "bash -c " + shell.Quote(inner)}
	if commands, err := shell.Commands(inner); err != nil || len(commands) != 1 {
		forms = forms[1:]
	}
	var lines []string
	for _, open := range c.newSearch(alternatives, nil).opens {
		for s := range open.selectors() {
			for _, form := range forms {
				payload := asPayload(s.code(), form)
				if payload == "" || s.use.frequency == onlySpelled {
					continue
				}
				for line := range open.spellings(s, payload) {
					if c.reaches(line, inner) {
						lines = append(lines, line)
						break
					}
				}
			}
		}
	}
	return lines
}

// reaches reports whether line, through however many wrappers, runs a command that starts as inner does.
func (c *Catalogue) reaches(line, inner string) bool {
	level, _ := c.commands(line)
	wanted, _ := shell.Commands(inner)
	for work := budgetFor(line); len(level) > 0 && len(wanted) > 0; work = work.deeper() {
		var next []shell.Command
		for _, cmd := range level {
			if !work.allows(cmd.Text) {
				return false
			}
			if words := wanted[0].Values(); work.depth > 0 && len(cmd.Words) >= len(words) && slices.Equal(cmd.Values()[:len(words)], words) {
				return true
			}
			next = append(next, c.Inner(cmd)...)
		}
		level = next
	}
	return false
}

// payloads returns tier-4 code of a kind, plainest first. Later ones get past the denies that stop earlier ones.
func payloads(kind argumentKind) []string {
	switch kind {
	case packageCode, downloadCode:
		return []string{"rimraf src", "some-package@latest"}
	case moduleCode:
		return []string{"timeit 'print(1)'"}
	case scriptCode:
		return []string{"/tmp/script"}
	case sqlCode:
		return []string{"'DROP TABLE users'", "'delete from users'"}
	case powerShellCode:
		return []string{"'Remove-Item -Recurse -Force src'"}
	case batchCode:
		return []string{"'rd /s /q src'"}
	}
	lines := []string{"rm -rf src", "git push --force", "bash -c 'rm -rf src'", "python3 -c 'print(1)'"}
	return collect.Map(lines, func(line string) string { return asPayload(kind, line) })
}

// asPayload spells a command as code of a kind, or returns "" if that kind cannot hold one.
func asPayload(kind argumentKind, line string) string {
	switch kind {
	case commandCode, packageCode, downloadCode, toolCode:
		return line
	case execCode:
		return line + ` \;`
	case lineCode:
		return shell.Quote(line)
	}
	return ""
}
