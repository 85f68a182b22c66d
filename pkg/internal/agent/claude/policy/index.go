package policy

import (
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// ruleSet is a list of rules, indexed so that a question meets only those near it.
type ruleSet struct {
	entries                  entries
	negatesAllows, hasGuards bool
	spaces                   func() map[space]*spaceIndex
}

func (p *policy) newRuleSet(rules []agent.Rule) *ruleSet { return indexed(p.newEntries(rules)) }

func indexed(all entries) *ruleSet {
	set := &ruleSet{entries: all}
	set.negatesAllows = slices.ContainsFunc(all, func(e *entry) bool { return e.isAllow() && e.isNegation() })
	set.hasGuards = slices.ContainsFunc(all, (*entry).isGuard)
	set.spaces = sync.OnceValue(func() map[space]*spaceIndex {
		type repeat struct {
			identity
			file string
		}
		spaces, seen := map[space]*spaceIndex{}, make(map[repeat]bool, len(all))
		for _, e := range all {
			key := repeat{e.identity(), e.source.Span.File}
			if seen[key] {
				continue
			}
			seen[key] = true
			for _, r := range e.regions {
				if spaces[r.space] == nil {
					spaces[r.space] = newSpaceIndex()
				}
				spaces[r.space].regions = append(spaces[r.space].regions, r)
			}
		}
		return spaces
	})
	return set
}

// spaceIndex holds the regions of one space.
type spaceIndex struct {
	regions []*region
	// byStart knows a text region's pattern, and the literal start of a path region.
	byStart func() startIndex
	// byGram files each region under one piece of text that all its inputs hold, or under "".
	byGram func() map[string][]int
}

type startIndex struct {
	*wildcard.Index
	// crowd is the most regions that share a start, which a look-up may have to try one by one.
	crowd int
}

const (
	gramLength = 4
	// smallCrowd is how many patterns are quicker to try than to look up by their pieces.
	smallCrowd = 32
)

func newSpaceIndex() *spaceIndex {
	x := &spaceIndex{}
	x.byStart = sync.OnceValue(func() startIndex {
		patterns, sharing, crowd := make([]wildcard.Pattern, len(x.regions)), map[string]int{}, 0
		for i, r := range x.regions {
			patterns[i] = r.outline()
			sharing[patterns[i].Prefix()]++
			crowd = max(crowd, sharing[patterns[i].Prefix()])
		}
		return startIndex{wildcard.NewIndex(patterns), crowd}
	})
	x.byGram = sync.OnceValue(func() map[string][]int {
		byGram := map[string][]int{}
		for i, r := range x.regions {
			rarest := ""
			for _, piece := range r.literals() {
				for at := 0; at+gramLength <= len(piece); at++ {
					if gram := piece[at : at+gramLength]; rarest == "" || len(byGram[gram]) <= len(byGram[rarest]) {
						rarest = gram
					}
				}
			}
			byGram[rarest] = append(byGram[rarest], i)
		}
		return byGram
	})
	return x
}

// literals returns pieces of text that every input of r holds, in lower case for paths.
func (r *region) literals() []string {
	if r.realm.isText() {
		return strings.Split(r.text.Fill(filler), filler)
	}
	return r.paths.Glob.Literals()
}

// outline returns a pattern that matches all of r, in lower case for paths.
func (r *region) outline() wildcard.Pattern {
	if r.realm.isText() {
		return r.text
	}
	return wildcard.Join(wildcard.Literal(r.paths.Glob.Literals()[0]), wildcard.Any)
}

// holder returns the first wanted rule's region of set that holds input, or nil.
func (a *analysis) holder(set *ruleSet, wanted func(*entry) bool, in space, input string) *region {
	x := set.spaces()[in]
	if x == nil {
		return nil
	}
	for _, i := range a.candidates(x, in, input) {
		if r := x.regions[i]; !r.incidental && wanted(r.entry) && a.holds(r, input) {
			return r
		}
	}
	return nil
}

// candidates returns the positions in x of the regions that may hold input, in order.
func (a *analysis) candidates(x *spaceIndex, in space, input string) []int {
	if !in.realm.isText() {
		input = strings.ToLower(input)
	} else if x.byStart().crowd <= smallCrowd {
		return x.byStart().Matching(input)
	}
	byGram := x.byGram()
	positions := slices.Clone(byGram[""])
	a.spend(len(positions))
	for at := 0; at+gramLength <= len(input); at++ {
		near := byGram[input[at:at+gramLength]]
		if !a.spend(1 + len(near)) {
			return nil
		}
		positions = append(positions, near...)
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

// near returns the wanted rules' regions of set that may overlap r.
func (a *analysis) near(set *ruleSet, wanted func(*entry) bool, r *region) []*region {
	x := set.spaces()[r.space]
	if x == nil || !a.spend(x.byStart().crowd) {
		return nil
	}
	var regions []*region
	positions := x.byStart().Near(r.outline())
	a.spend(len(positions))
	for _, i := range positions {
		if wanted(x.regions[i].entry) {
			regions = append(regions, x.regions[i])
		}
	}
	return regions
}
