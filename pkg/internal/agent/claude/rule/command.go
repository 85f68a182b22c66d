package rule

import (
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

func (r *Rule) command() {
	r.Kind = Command
	text := r.Specifier
	if r.Tool == "PowerShell" {
		text = PowerShellText(text)
	}
	stem, colonStar := strings.CutSuffix(text, ":*")
	switch {
	case colonStar:
		r.setPrefix(CollapseBlanks(stem))
	case wildcards(text) == 0:
		r.Exact, r.Patterns = true, []wildcard.Pattern{wildcard.Literal(text)}
	default:
		r.setWildcard(CollapseBlanks(strings.TrimSpace(text)))
	}
	r.reviewCommand()
}

func (r *Rule) setPrefix(command string) {
	r.Prefix = true
	r.Patterns = []wildcard.Pattern{wildcard.Literal(command), wildcard.Join(wildcard.Literal(command+" "), wildcard.Any)}
}

func (r *Rule) setWildcard(text string) {
	if stem, found := strings.CutSuffix(text, " *"); found && wildcards(stem) == 0 {
		r.setPrefix(stars(stem).String())
		return
	}
	// A /**/ also matches a single slash. Past a few of them, the rest keep only their plain reading.
	const mostGlobstars = 4
	pieces := strings.SplitN(text, "/**/", mostGlobstars+1)
	spellings := pieces[:1:1]
	for _, piece := range pieces[1:] {
		spellings = collect.Flat(spellings, func(s string) []string { return []string{s + "/*/" + piece, s + "/" + piece} })
	}
	r.Patterns = collect.Unique(collect.Map(spellings, stars))
}

// wildcards counts the stars that no backslash escapes.
func wildcards(text string) int {
	count := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '*':
			count++
		}
	}
	return count
}

// stars reads a pattern in which \* and \\ are literal.
func stars(text string) wildcard.Pattern {
	var parts []wildcard.Pattern
	for {
		plain, rest, found := strings.Cut(text, `\`)
		parts = append(parts, wildcard.Stars(plain))
		switch {
		case !found:
			return wildcard.Join(parts...)
		case strings.HasPrefix(rest, "*") || strings.HasPrefix(rest, `\`):
			parts, text = append(parts, wildcard.Literal(rest[:1])), rest[1:]
		default:
			parts, text = append(parts, wildcard.Literal(`\`)), rest
		}
	}
}

// CollapseBlanks turns each run of spaces and tabs into one space, as the client
// does to a command before it tries a rule that is not Exact.
func CollapseBlanks(text string) string {
	text = strings.ReplaceAll(text, "\t", " ")
	for strings.Contains(text, "  ") {
		text = strings.ReplaceAll(text, "  ", " ")
	}
	return text
}
