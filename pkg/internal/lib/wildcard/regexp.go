package wildcard

import (
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Sketch returns patterns that resemble the matches of a regular expression, for finding examples. They may hold
// more than it matches, and less. Where it does not parse there are none.
func Sketch(expression string) []Pattern {
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil
	}
	return sketch(parsed)
}

const (
	mostSketched = 64
	// mostParts bounds a sequence, as each part copies all the sketches so far.
	mostParts = 200
)

func sketch(node *syntax.Regexp) []Pattern {
	nothing := []Pattern{Literal("")}
	switch node.Op {
	case syntax.OpLiteral:
		text := string(node.Rune)
		if node.Flags&syntax.FoldCase != 0 {
			text = strings.ToLower(text)
		}
		return []Pattern{Literal(text)}
	case syntax.OpCharClass:
		return sketchClass(node.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return []Pattern{StarsAndMarks("?")}
	case syntax.OpCapture:
		return sketch(node.Sub[0])
	case syntax.OpQuest:
		return append(sketch(node.Sub[0]), nothing...)
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		once := sketch(node.Sub[0])
		if !slices.ContainsFunc(once, Pattern.IsLiteral) {
			return []Pattern{Any}
		}
		if node.Op == syntax.OpStar {
			return append(once, nothing...)
		}
		return once
	case syntax.OpAlternate:
		all := collect.Flat(node.Sub, sketch)
		return all[:min(len(all), mostSketched)]
	case syntax.OpConcat:
		starts := nothing
		for i, part := range node.Sub {
			if i == mostParts {
				return collect.Map(starts, func(start Pattern) Pattern { return Join(start, Any) })
			}
			ends := sketch(part)
			starts = collect.Flat(starts, func(start Pattern) []Pattern {
				return collect.Map(ends, func(end Pattern) Pattern { return Join(start, end) })
			})
			starts = starts[:min(len(starts), mostSketched)]
		}
		return starts
	}
	return nothing
}

// sketchClass spells out a small class. White space becomes a space.
func sketchClass(ranges []rune) []Pattern {
	const largest = 8
	var members []Pattern
	for i := 0; i < len(ranges); i += 2 {
		for char := max(ranges[i], ' '); char <= ranges[i+1] && len(members) <= largest; char++ {
			members = append(members, Literal(string(char)))
		}
	}
	if len(members) == 0 || len(members) > largest {
		return []Pattern{StarsAndMarks("?")}
	}
	return members
}
