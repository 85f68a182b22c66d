// Package pathset answers questions about sets of paths, as gitignore patterns
// describe them, exactly and with a concrete example. Case is ignored.
package pathset

import (
	"slices"
	"strings"
	"unicode"
)

// Glob matches whole relative paths. * ? and [a-z] stay within a segment, a
// segment ** stands for any number of them, and a backslash escapes.
type Glob struct {
	tokens []token
	// DirOnly limits the glob to folders, as a final slash does.
	DirOnly bool
}

type tokenKind uint8

const (
	literal tokenKind = iota
	class
	star
	// A **/ is two tokens: between its segments, and within one.
	betweenDirs
	withinDir
)

type token struct {
	kind tokenKind
	char rune
	// ranges holds a class's bounds in pairs. A negated class without any is ?.
	ranges  []rune
	negated bool
}

// Parse reads a glob. An unclosed bracket is literal.
func Parse(text string) Glob {
	var glob Glob
	segments := strings.Split(text, "/")
	for i, segment := range segments {
		last := i == len(segments)-1
		if segment == "**" {
			if n := len(glob.tokens); n == 0 || glob.tokens[n-1].kind != withinDir {
				glob.tokens = append(glob.tokens, token{kind: betweenDirs}, token{kind: withinDir})
			}
			if !last {
				continue
			}
		}
		glob.tokens = appendSegment(glob.tokens, []rune(segment))
		if !last {
			glob.tokens = append(glob.tokens, token{char: '/'})
		}
	}
	return glob
}

func appendSegment(tokens []token, segment []rune) []token {
	closable := slices.Contains(segment, ']')
	for i := 0; i < len(segment); i++ {
		next := token{char: segment[i]}
		switch {
		case next.char == '*':
			if n := len(tokens); n > 0 && tokens[n-1].kind == star {
				continue
			}
			next = token{kind: star}
		case next.char == '?':
			next = token{kind: class, negated: true}
		case next.char == '\\' && i+1 < len(segment):
			i++
			next.char = segment[i]
		case next.char == '[' && closable:
			length := slices.Index(segment[i:], ']')
			if closable = length >= 0; length > 1 {
				next = parseClass(segment[i+1 : i+length])
				i += length
			}
		}
		tokens = append(tokens, next)
	}
	return tokens
}

func parseClass(body []rune) token {
	parsed := token{kind: class}
	if len(body) > 1 && (body[0] == '!' || body[0] == '^') {
		parsed.negated, body = true, body[1:]
	}
	for i := 0; i < len(body); i++ {
		low, high := body[i], body[i]
		if i+2 < len(body) && body[i+1] == '-' {
			high = body[i+2]
			i += 2
		}
		parsed.ranges = append(parsed.ranges, low, high)
	}
	return parsed
}

func (t token) inClass(char rune) bool {
	for i := 0; i < len(t.ranges); i += 2 {
		for _, r := range [...]rune{unicode.ToLower(char), unicode.ToUpper(char)} {
			if t.ranges[i] <= r && r <= t.ranges[i+1] {
				return !t.negated
			}
		}
	}
	return t.negated
}

// Literals returns, in lower case, pieces of text that every match holds. The
// first one starts every match, and may be empty.
func (g Glob) Literals() []string {
	var pieces []string
	var piece strings.Builder
	for _, t := range g.tokens {
		if t.kind == literal {
			piece.WriteRune(unicode.ToLower(t.char))
		} else if piece.Len() > 0 || pieces == nil {
			pieces = append(pieces, piece.String())
			piece.Reset()
		}
	}
	return append(pieces, piece.String())
}

// fill returns a path with Filler for each wildcard and dirs for each **/. It may not match, where there is a class.
func (g Glob) fill(dirs string) string {
	var path strings.Builder
	for _, t := range g.tokens {
		switch {
		case t.kind == literal:
			path.WriteRune(t.char)
		case t.kind == class && !t.negated:
			path.WriteRune(t.ranges[0])
		case t.kind == betweenDirs:
			path.WriteString(dirs)
		case t.kind != withinDir:
			path.WriteRune(Filler)
		}
	}
	return path.String()
}

// reach adds a place in g to places, with those that follow from it without reading anything.
func (g Glob) reach(places []int, at int) []int {
	for !slices.Contains(places, at) {
		places = append(places, at)
		switch {
		case at == len(g.tokens):
		case g.tokens[at].kind == star:
			at++
		case g.tokens[at].kind == betweenDirs:
			at += 2
		}
	}
	return places
}

// step returns the places that reading char leads to.
func (g Glob) step(places []int, char rune) []int {
	var next []int
	for _, at := range places {
		if at == len(g.tokens) {
			continue
		}
		switch t := g.tokens[at]; {
		case t.kind == literal:
			if unicode.ToLower(t.char) == unicode.ToLower(char) {
				next = g.reach(next, at+1)
			}
		case char == '/':
			if t.kind == withinDir {
				next = g.reach(next, at-1)
			}
		case t.kind == star || t.kind == withinDir:
			next = g.reach(next, at)
		case t.kind == betweenDirs || t.inClass(char):
			next = g.reach(next, at+1)
		}
	}
	slices.Sort(next)
	return next
}
