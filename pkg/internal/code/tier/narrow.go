package tier

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Narrower returns mild patterns for a few of the commands that the catalogue knows under a rule.
func (c *Catalogue) Narrower(alternatives []wildcard.Pattern) []string {
	const mostTried, mostShown = 12, 3
	if slices.ContainsFunc(alternatives, func(pattern wildcard.Pattern) bool { return pattern.Prefix() == "" }) {
		return nil // any example would be a guess
	}
	var patterns []string
	tried := 0
	for _, tier := range []Tier{Workspace, ReadOnly} {
		for found := range c.newSearch(alternatives, nil).ordinaryOf(tier) {
			if strings.Contains(found.line, " -") || strings.Contains(found.line, "/") { // a flag or a file would be made up
				continue
			}
			if tried++; tried > mostTried || len(patterns) == mostShown {
				return patterns
			}
			patterns = collect.Unique(append(patterns, c.narrowTo(alternatives, []string{found.line}, Workspace)...))
		}
	}
	return patterns
}

// NarrowTo returns patterns below tier 4 for those commands of lines that a rule matches.
func (c *Catalogue) NarrowTo(alternatives []wildcard.Pattern, lines []string) []string {
	return c.narrowTo(alternatives, lines, Write)
}

func (c *Catalogue) narrowTo(alternatives []wildcard.Pattern, lines []string, worst Tier) []string {
	isUnderRule := func(command string) bool {
		return slices.ContainsFunc(alternatives, func(pattern wildcard.Pattern) bool { return pattern.Match(command) })
	}
	var heads []string
	for _, line := range lines {
		commands, _ := c.commands(line) // what does not parse suggests nothing
		for _, command := range commands {
			if head := c.Head(command) + " *"; isUnderRule(command.Text) && isUnderRule(head) {
				heads = append(heads, head)
			}
		}
	}
	return collect.Where(collect.Unique(heads), func(head string) bool {
		return c.Worst([]wildcard.Pattern{wildcard.Stars(head)}, func(string) bool { return true }).Tier <= worst
	})
}
