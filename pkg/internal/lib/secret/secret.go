// Package secret finds credentials in text and in documents, and masks them.
//
// Approvals compare and hash masked text, which binds this package twice. A
// mask replaces only inert characters, so it cannot hide a wildcard, an
// expansion, an operator, a flag or a host. And what it replaces is part of
// digest scheme v1: testdata/vectors.tsv pins it.
package secret

import (
	"slices"
	"strings"
)

// Placeholder stands for a secret wherever one would be printed, stored or
// hashed. It is a plain word, so that it means nothing to a shell or a pattern.
const Placeholder = "REDACTED"

// Match is a secret's place in a string. A secret that holds characters which
// a shell or a pattern would act on has one Match for each piece between them.
type Match struct {
	Start, End int
	// Name says what it is without giving it away: a variable, flag or header name, or a token format.
	Name string
}

// Find returns the secrets in text, in order.
func Find(text string) []Match {
	s := scanner{text: text}
	s.scan()
	return Merge(s.matches)
}

// FindTokens is Find for prose, where a name beside a value means nothing. It finds only the formats of tokens and keys.
func FindTokens(text string) []Match {
	s := scanner{text: text}
	for i := 0; i < len(text); i++ {
		end := skip(text, i, isNameByte)
		if end-i >= shortestToken {
			s.tokens(i, end)
		}
		if text[i:end] == "-----BEGIN" {
			s.privateKey(end)
		}
		i = end
	}
	return Merge(s.matches)
}

// Mask returns text with each secret replaced by Placeholder. Masking it again changes nothing.
func Mask(text string) string {
	// A replacement can change how its neighbours read, so go on until none is left.
	for range 8 {
		matches := Find(text)
		if len(matches) == 0 {
			break
		}
		text = replace(text, matches)
	}
	return text
}

func replace(text string, matches []Match) string {
	var out strings.Builder
	done := 0
	for _, match := range matches {
		out.WriteString(text[done:match.Start])
		out.WriteString(Placeholder)
		done = match.End
	}
	out.WriteString(text[done:])
	return out.String()
}

// Merge orders matches and joins those that overlap, in place.
func Merge(matches []Match) []Match {
	slices.SortStableFunc(matches, func(a, b Match) int { return a.Start - b.Start })
	merged := matches[:0]
	for _, match := range matches {
		if last := len(merged) - 1; last >= 0 && match.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, match.End)
		} else {
			merged = append(merged, match)
		}
	}
	return merged
}
