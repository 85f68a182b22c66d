package eval

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// patternIndex finds the rules whose patterns match a text. Most are found by their literal
// start. Where a crowd shares one, as "git * a" and "git * b" do, each is filed under a rare piece of its text.
type patternIndex struct {
	all     []ownedPattern
	byStart *wildcard.Index
	// started holds the owners of byStart's patterns.
	started []*entry
	byPiece map[string][]ownedPattern
}

type ownedPattern struct {
	wildcard.Pattern
	owner *entry
}

const (
	// few patterns are quicker to try than to index. Most evaluators are made to judge one rule.
	few         = 8
	crowd       = 32
	pieceLength = 4
)

func (x *patternIndex) add(r *entry, patterns ...wildcard.Pattern) {
	for _, pattern := range patterns {
		x.all = append(x.all, ownedPattern{pattern, r})
	}
}

func (x *patternIndex) seal() {
	if len(x.all) <= few {
		return
	}
	sharing := make(map[string]int, len(x.all))
	for _, p := range x.all {
		sharing[p.Prefix()]++
	}
	x.byPiece = map[string][]ownedPattern{}
	var patterns []wildcard.Pattern
	for _, p := range x.all {
		if sharing[p.Prefix()] <= crowd || !x.fileByPiece(p) {
			patterns, x.started = append(patterns, p.Pattern), append(x.started, p.owner)
		}
	}
	x.byStart = wildcard.NewIndex(patterns)
}

func (x *patternIndex) fileByPiece(p ownedPattern) bool {
	rarest := ""
	for text := range strings.SplitSeq(p.String(), "*") {
		for end := pieceLength; end <= len(text); end++ {
			if piece := text[end-pieceLength : end]; rarest == "" || len(x.byPiece[piece]) <= len(x.byPiece[rarest]) {
				rarest = piece
			}
		}
	}
	if rarest != "" {
		x.byPiece[rarest] = append(x.byPiece[rarest], p)
	}
	return rarest != ""
}

func (x *patternIndex) isEmpty() bool { return x == nil || len(x.all) == 0 }

func (x *patternIndex) matching(text string) matches {
	if x.isEmpty() {
		return nil
	}
	var found matches
	if len(x.all) <= few {
		for _, p := range x.all {
			if p.Match(text) {
				found = append(found, p.owner)
			}
		}
		return found
	}
	for _, i := range x.byStart.Matching(text) {
		found = append(found, x.started[i])
	}
	var pieces []string
	for end := pieceLength; end <= len(text) && len(x.byPiece) > 0; end++ {
		if piece := text[end-pieceLength : end]; x.byPiece[piece] != nil {
			pieces = append(pieces, piece)
		}
	}
	slices.Sort(pieces)
	for _, piece := range slices.Compact(pieces) {
		for _, p := range x.byPiece[piece] {
			if p.Match(text) {
				found = append(found, p.owner)
			}
		}
	}
	return found
}
