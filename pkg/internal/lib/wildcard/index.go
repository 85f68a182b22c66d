package wildcard

import (
	"slices"
	"sort"
	"strings"
)

// Index finds, among many patterns, those that concern a string or another
// pattern, without trying each one. Results are ascending positions in the
// slice that it was built from.
type Index struct {
	// Crowd is the most patterns that share one prefix, and so about how many a look-up may have to try.
	Crowd int

	patterns []Pattern
	byPrefix map[string][]int
	prefixes []string // sorted
	lengths  []int    // of prefixes, sorted
}

// NewIndex indexes patterns by their literal prefix.
func NewIndex(patterns []Pattern) *Index {
	index := &Index{patterns: patterns, byPrefix: make(map[string][]int, len(patterns))}
	for i, pattern := range patterns {
		prefix := pattern.Prefix()
		if index.byPrefix[prefix] == nil {
			index.prefixes = append(index.prefixes, prefix)
			index.lengths = append(index.lengths, len(prefix))
		}
		index.byPrefix[prefix] = append(index.byPrefix[prefix], i)
		index.Crowd = max(index.Crowd, len(index.byPrefix[prefix]))
	}
	slices.Sort(index.prefixes)
	slices.Sort(index.lengths)
	index.lengths = slices.Compact(index.lengths)
	return index
}

// Matching returns the patterns that match text.
func (x *Index) Matching(text string) []int {
	return x.keep(x.startingWithin(text), func(p Pattern) bool { return p.Match(text) })
}

// Near returns the patterns that may share a string with p. It misses none, and may hold extra ones.
func (x *Index) Near(p Pattern) []int {
	prefix := p.Prefix()
	found := x.startingWithin(prefix)
	if !p.IsLiteral() {
		for _, longer := range x.prefixes[sort.SearchStrings(x.prefixes, prefix+"\x00"):] {
			if !strings.HasPrefix(longer, prefix) {
				break
			}
			found = append(found, x.byPrefix[longer]...)
		}
	}
	return x.keep(found, func(other Pattern) bool { return mayOverlap(p, other) })
}

// startingWithin returns the patterns whose prefix starts text.
func (x *Index) startingWithin(text string) []int {
	var found []int
	for _, length := range x.lengths {
		if length > len(text) {
			break
		}
		found = append(found, x.byPrefix[text[:length]]...)
	}
	return found
}

func (x *Index) keep(positions []int, wanted func(Pattern) bool) []int {
	positions = slices.DeleteFunc(positions, func(i int) bool { return !wanted(x.patterns[i]) })
	slices.Sort(positions)
	return positions
}

// PieceIndex files numbered patterns, each under one short piece of text that all its matches hold.
type PieceIndex map[string][]int

const pieceLength = 4

// Add files a pattern under the rarest piece of its literal parts. One with none long enough is always a candidate.
func (x PieceIndex) Add(number int, literals []string) {
	rarest := ""
	for _, text := range literals {
		for end := pieceLength; end <= len(text); end++ {
			if piece := text[end-pieceLength : end]; rarest == "" || len(x[piece]) <= len(x[rarest]) {
				rarest = piece
			}
		}
	}
	x[rarest] = append(x[rarest], number)
}

// Candidates returns the numbers of the patterns that may match text, in order.
func (x PieceIndex) Candidates(text string) []int {
	var pieces []string
	for end := pieceLength; end <= len(text) && len(x) > 0; end++ {
		if piece := text[end-pieceLength : end]; x[piece] != nil {
			pieces = append(pieces, piece)
		}
	}
	slices.Sort(pieces)
	numbers := slices.Clone(x[""])
	for _, piece := range slices.Compact(pieces) {
		numbers = append(numbers, x[piece]...)
	}
	slices.Sort(numbers)
	return numbers
}
