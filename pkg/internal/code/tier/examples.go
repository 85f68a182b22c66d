package tier

import (
	"slices"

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
	seen := map[string]bool{}
	add := func(line string) {
		if !seen[line] {
			seen[line], lines = true, append(lines, line)
		}
	}
	for _, tier := range []Tier{Destructive, Unclassified, Write, Workspace, ReadOnly} {
		limit := len(lines) + maxExamples
		for found := range q.ordinaryOf(tier) {
			add(found.line)
			if len(lines) >= limit {
				break
			}
		}
		for _, line := range spelled {
			if c.Command(line).Tier == tier {
				add(line)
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
	var found []string
	switch kind {
	case commandCode, execCode, lineCode, toolCode:
		for _, line := range []string{"rm -rf src", "git push --force", "bash -c 'rm -rf src'", "python3 -c 'print(1)'"} {
			found = append(found, asPayload(kind, line))
		}
	case packageCode, downloadCode:
		found = []string{"rimraf src", "some-package@latest"}
	case moduleCode:
		found = []string{"timeit 'print(1)'"}
	case scriptCode:
		found = []string{"/tmp/script"}
	case sqlCode:
		found = []string{"'DROP TABLE users'", "'delete from users'"}
	case powerShellCode:
		found = []string{"'Remove-Item -Recurse -Force src'"}
	case batchCode:
		found = []string{"'rd /s /q src'"}
	}
	return found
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
