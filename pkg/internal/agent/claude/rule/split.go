package rule

import (
	"math"
	"strings"
)

// Piece is one rule of a list written as a single string.
type Piece struct {
	Text string
	// Offset is where Text starts, in bytes.
	Offset int
}

// Split cuts an allowed-tools string on spaces and commas outside parentheses.
func Split(allowedTools string) []Piece { return split(allowedTools, math.MaxInt, anySeparator) }

// SplitFlat is Split as the client does it in frontmatter, where parentheses
// do not nest: "Bash(a (b) Read c)" grants Read.
func SplitFlat(allowedTools string) []Piece { return split(allowedTools, 1, anySeparator) }

// SplitExact is SplitFlat for a guard. Today's client cuts at no tab or line end.
func SplitExact(disallowedTools string) []Piece { return split(disallowedTools, 1, ", ") }

const anySeparator = ", \t\r\n"

func split(allowedTools string, deepest int, separators string) []Piece {
	var pieces []Piece
	start, depth := 0, 0
	cut := func(end int) {
		if end > start {
			pieces = append(pieces, Piece{allowedTools[start:end], start})
		}
		start = end + 1
	}
	for i := range len(allowedTools) {
		switch char := allowedTools[i]; {
		case char == '(':
			depth = min(depth+1, deepest)
		case char == ')':
			depth = max(depth-1, 0)
		case depth == 0 && strings.IndexByte(separators, char) >= 0:
			cut(i)
		}
	}
	cut(len(allowedTools))
	return pieces
}
