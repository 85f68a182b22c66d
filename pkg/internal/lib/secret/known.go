package secret

import (
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Known masks the secrets of some texts in what is made from them. An example is cleaned as a
// path, lowered as a host or joined to other letters, and Find may then no longer know its secret.
type Known struct{ byStart map[string][]clue }

// clue is a text in lower case in which text[start:end] is a secret.
type clue struct {
	text       string
	start, end int
}

const (
	// shortestAlone is the shortest value that is known without its neighbours.
	shortestAlone = 8
	// indexed is how many of a clue's first bytes look it up.
	indexed = 2
)

// KnownIn collects the secrets of texts, and those that were found in a document.
func KnownIn(texts []string, leaks ...Leak) Known {
	clues := collect.Flat(texts, func(text string) []clue { return cluesIn(text, Find(text)...) })
	for _, leak := range leaks {
		clues = append(clues, cluesIn(leak.Node.Text, leak.Match)...)
	}
	clues = collect.Where(collect.Unique(clues), func(c clue) bool { return len(c.text) >= indexed })
	return Known{collect.Groups(clues, func(c clue) string { return c.text[:indexed] })}
}

func cluesIn(text string, matches ...Match) []clue {
	var clues []clue
	for _, match := range matches {
		value := text[match.Start:match.End]
		if len(value) < shortestAlone || isWordy(value) {
			// A password such as postgres is also an ordinary word of the command.
			from, to := max(match.Start-1, 0), min(match.End+1, len(text))
			clues = append(clues, clue{lowerASCII(text[from:to]), match.Start - from, match.End - from})
			continue
		}
		// Cleaning a path leaves the parts between its slashes.
		for _, part := range append(strings.Split(value, "/"), value) {
			if len(part) >= shortestAlone {
				clues = append(clues, clue{lowerASCII(part), 0, len(part)})
			}
		}
	}
	return clues
}

// Mask returns text without the known secrets.
func (k Known) Mask(text string) string {
	if len(k.byStart) == 0 {
		return text
	}
	var matches []Match
	folded := lowerASCII(text)
	for i := range len(folded) - indexed + 1 {
		for _, c := range k.byStart[folded[i:i+indexed]] {
			if strings.HasPrefix(folded[i:], c.text) {
				matches = append(matches, Match{Start: i + c.start, End: i + c.end})
			}
		}
	}
	return replace(text, Merge(matches))
}

// lowerASCII keeps every offset, as strings.ToLower does not.
func lowerASCII(text string) string {
	folded := []byte(text)
	for i, c := range folded {
		if isUpper(c) {
			folded[i] = c | 0x20
		}
	}
	return string(folded)
}
