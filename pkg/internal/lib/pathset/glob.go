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
	anyOne
	star
	// A **/ is two tokens: between its segments, and within one.
	betweenDirs
	withinDir
)

type token struct {
	kind tokenKind
	char rune
	// ranges holds a class's bounds in pairs.
	ranges []rune
}

// Parse reads a glob in lower case. As in the client, no class is negated.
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
	for i := 0; i < len(segment); i++ {
		next := token{char: segment[i]}
		switch segment[i] {
		case '*':
			if n := len(tokens); n > 0 && tokens[n-1].kind == star {
				continue
			}
			next = token{kind: star}
		case '?':
			next = token{kind: anyOne}
		case '[':
			next, i = parseClass(segment, i+1)
		default:
			next.char, i = unescape(segment, i)
		}
		tokens = append(tokens, next)
	}
	return tokens
}

// unescape returns the character at a place, and where it ends.
func unescape(segment []rune, at int) (char rune, end int) {
	if segment[at] == '\\' && at+1 < len(segment) {
		at++
	}
	return segment[at], at
}

// parseClass reads from after a [, and returns the place of the ].
func parseClass(segment []rune, at int) (parsed token, end int) {
	parsed.kind = class
	for ; at < len(segment) && segment[at] != ']'; at++ {
		var low, high rune
		low, at = unescape(segment, at)
		if high = low; at+2 < len(segment) && segment[at+1] == '-' {
			high, at = unescape(segment, at+2)
		}
		parsed.ranges = append(parsed.ranges, low, high)
	}
	return parsed, at
}

func (t token) inClass(char rune) bool {
	char = unicode.ToLower(char)
	for i := 0; i < len(t.ranges); i += 2 {
		if t.ranges[i] <= char && char <= t.ranges[i+1] {
			return true
		}
	}
	return false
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
		case len(t.ranges) > 0:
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
		case t.kind == betweenDirs || t.kind == anyOne || t.inClass(char):
			next = g.reach(next, at+1)
		}
	}
	slices.Sort(next)
	return next
}
