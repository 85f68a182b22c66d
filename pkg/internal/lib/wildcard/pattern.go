// Package wildcard matches text against anchored wildcard patterns and answers
// questions about sets of them with a concrete example.
package wildcard

import (
	"strings"
	"unicode/utf8"
)

// Wildcards are stored as bytes that UTF-8 never uses, so that a pattern can
// hold a literal * or ?, and stays a comparable value.
const (
	anyRun  = "\xff"
	anyOne  = "\xfe"
	invalid = "\uFFFD"
)

// Pattern matches whole strings. It is comparable; the zero value matches only "".
type Pattern struct{ text string }

// Any matches every string.
var Any = Pattern{anyRun}

// Literal returns the pattern that matches only text.
func Literal(text string) Pattern { return Pattern{strings.ToValidUTF8(text, invalid)} }

// Stars reads text in which * stands for any run of characters.
func Stars(text string) Pattern {
	return collapse(strings.ReplaceAll(Literal(text).text, "*", anyRun))
}

// StarsAndMarks reads text in which ? also stands for any one character.
func StarsAndMarks(text string) Pattern {
	return Pattern{strings.ReplaceAll(Stars(text).text, "?", anyOne)}
}

// Join returns the pattern that matches each of parts in turn.
func Join(parts ...Pattern) Pattern {
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.text)
	}
	return collapse(text.String())
}

func collapse(text string) Pattern {
	for strings.Contains(text, anyRun+anyRun) {
		text = strings.ReplaceAll(text, anyRun+anyRun, anyRun)
	}
	return Pattern{text}
}

// String spells wildcards as * and ?, which literal ones then look like too.
func (p Pattern) String() string { return p.fill("*", "?") }

// Fill returns a string that p matches: word for each *, and its first byte for each ?.
func (p Pattern) Fill(word string) string { return p.fill(word, (word + "x")[:1]) }

func (p Pattern) fill(run, one string) string {
	return strings.ReplaceAll(strings.ReplaceAll(p.text, anyRun, run), anyOne, one)
}

// Prefix returns the text before the first wildcard.
func (p Pattern) Prefix() string {
	for i := range len(p.text) {
		if p.text[i] >= anyOne[0] {
			return p.text[:i]
		}
	}
	return p.text
}

// suffix returns the text after the last wildcard.
func (p Pattern) suffix() string {
	return p.text[max(strings.LastIndex(p.text, anyRun), strings.LastIndex(p.text, anyOne))+1:]
}

// IsLiteral reports whether p has no wildcard.
func (p Pattern) IsLiteral() bool { return len(p.Prefix()) == len(p.text) }

// Match reports whether p matches all of text.
func (p Pattern) Match(text string) bool {
	if strings.Contains(p.text, anyOne) {
		return p.matchStepwise(text)
	}
	// Finding each piece at its first place takes linear time, however long the pieces are.
	piece, rest, wild := strings.Cut(p.text, anyRun)
	text, started := strings.CutPrefix(text, piece)
	if !started || !wild {
		return started && text == ""
	}
	for {
		if piece, rest, wild = strings.Cut(rest, anyRun); !wild {
			return strings.HasSuffix(text, piece)
		}
		var found bool
		if _, text, found = strings.Cut(text, piece); !found {
			return false
		}
	}
}

func (p Pattern) matchStepwise(text string) bool {
	// Only the latest * is ever retried, which keeps many wildcards from costing exponential time.
	at, in, retryAt, retryIn := 0, 0, -1, 0
	for in < len(text) {
		switch {
		case at < len(p.text) && p.text[at] == anyRun[0]:
			if at++; at == len(p.text) {
				return true
			}
			retryAt, retryIn = at, in
		case at < len(p.text) && p.text[at] == anyOne[0]:
			_, size := utf8.DecodeRuneInString(text[in:])
			at, in = at+1, in+size
		case at < len(p.text) && p.text[at] == text[in]:
			at, in = at+1, in+1
		case retryAt >= 0:
			_, size := utf8.DecodeRuneInString(text[retryIn:])
			retryIn += size
			at, in = retryAt, retryIn
		default:
			return false
		}
	}
	return p.text[at:] == "" || p.text[at:] == anyRun
}

// mayOverlap is a quick test that is false only where a and b share no string.
func mayOverlap(a, b Pattern) bool {
	switch {
	case a.IsLiteral():
		return b.Match(a.text)
	case b.IsLiteral():
		return a.Match(b.text)
	}
	aPrefix, bPrefix, aSuffix, bSuffix := a.Prefix(), b.Prefix(), a.suffix(), b.suffix()
	return (strings.HasPrefix(aPrefix, bPrefix) || strings.HasPrefix(bPrefix, aPrefix)) &&
		(strings.HasSuffix(aSuffix, bSuffix) || strings.HasSuffix(bSuffix, aSuffix))
}
