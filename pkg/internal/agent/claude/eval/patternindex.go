package eval

import (
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// patternIndex finds the rules whose patterns match a text. Most are found by their literal
// start. Where a crowd shares one, as "git * a" and "git * b" do, each is found by a piece of its text.
type patternIndex struct {
	patterns []wildcard.Pattern
	// owners has the rule of each pattern.
	owners []*ListedRule
	// below holds earlier rules that many indexes share, or is nil.
	below *patternIndex

	build   sync.Once
	byPiece wildcard.PieceIndex
	byStart *wildcard.Index
	// startOwners has the rule of each of byStart's patterns.
	startOwners []*ListedRule
}

const (
	// few patterns are quicker to try than to index. Most evaluators are made to judge one rule.
	few = 8
	// SmallCrowd is how many patterns with the same start are quicker to try than to look up by their pieces.
	SmallCrowd = 32
)

func (x *patternIndex) add(r *ListedRule, patterns ...wildcard.Pattern) {
	for _, pattern := range patterns {
		x.patterns, x.owners = append(x.patterns, pattern), append(x.owners, r)
	}
}

func (x *patternIndex) fileAll() {
	sharing := make(map[string]int, len(x.patterns))
	for _, p := range x.patterns {
		sharing[p.Prefix()]++
	}
	x.byPiece = wildcard.PieceIndex{}
	var rest []wildcard.Pattern
	for i, p := range x.patterns {
		if sharing[p.Prefix()] > SmallCrowd {
			x.byPiece.Add(i, strings.Split(p.String(), "*"))
		} else {
			rest, x.startOwners = append(rest, p), append(x.startOwners, x.owners[i])
		}
	}
	x.byStart = wildcard.NewIndex(rest)
}

func (x *patternIndex) isEmpty() bool {
	return len(x.patterns) == 0 && (x.below == nil || x.below.isEmpty())
}

func (x *patternIndex) matching(text string) matches {
	var found matches
	if x.below != nil {
		found = x.below.matching(text)
	}
	if len(x.patterns) <= few {
		for i, p := range x.patterns {
			if p.Match(text) {
				found = append(found, x.owners[i])
			}
		}
		return found
	}
	x.build.Do(x.fileAll)
	for _, i := range x.byStart.Matching(text) {
		found = append(found, x.startOwners[i])
	}
	for _, i := range x.byPiece.Candidates(text) {
		if x.patterns[i].Match(text) {
			found = append(found, x.owners[i])
		}
	}
	return found
}
