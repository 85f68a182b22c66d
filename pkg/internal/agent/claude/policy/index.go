package policy

import (
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// ruleSet is a list of rules, indexed so that a search meets only those near it.
type ruleSet struct {
	// below holds earlier rules that many sets share, or is nil. added holds the rest, which alone the maps file.
	below                    *ruleSet
	added                    ruleList
	negatesAllows, hasGuards bool
	byText                   map[string]*listed
	bySpace                  map[space]*spaceIndex
}

func newRuleSet(rules ruleList) *ruleSet {
	set := &ruleSet{added: rules, byText: make(map[string]*listed, len(rules)), bySpace: map[space]*spaceIndex{}}
	type inFile struct {
		identity
		file string
	}
	seen := make(map[inFile]bool, len(rules))
	for _, r := range rules {
		set.negatesAllows = set.negatesAllows || r.isAllow() && r.isNegation()
		set.hasGuards = set.hasGuards || r.isGuard()
		set.byText[r.Text] = r
		key := inFile{r.identity(), r.Source.Span.File}
		if seen[key] {
			continue
		}
		seen[key] = true
		for _, reg := range r.regions {
			if set.bySpace[reg.space] == nil {
				set.bySpace[reg.space] = &spaceIndex{}
			}
			set.bySpace[reg.space].regions = append(set.bySpace[reg.space].regions, reg)
		}
	}
	return set
}

// over puts the rules of below, which are of other files, before those of s.
func (s *ruleSet) over(below *ruleSet) *ruleSet {
	s.below = below
	s.negatesAllows = s.negatesAllows || below.negatesAllows
	s.hasGuards = s.hasGuards || below.hasGuards
	return s
}

// all returns the rules in order.
func (s *ruleSet) all() ruleList {
	if s.below == nil {
		return s.added
	}
	return slices.Concat(s.below.all(), s.added)
}

// named returns the last rule with a text, or nil.
func (s *ruleSet) named(text string) *listed {
	if r := s.byText[text]; r != nil || s.below == nil {
		return r
	}
	return s.below.named(text)
}

// selection is some of the rules of a set.
type selection struct {
	set *ruleSet
	has func(*listed) bool
}

func (s *ruleSet) where(wanted func(*listed) bool) selection { return selection{s, wanted} }

// atLeast selects the rules of list and of stricter ones.
func (s *ruleSet) atLeast(list agent.Verdict) selection {
	return s.where(func(r *listed) bool { return r.List >= list })
}

// spaceIndex finds the regions of one space by their positions in regions.
type spaceIndex struct {
	regions []*region

	// Most spaces are never searched, and the shares of Assess search the others side by side.
	build sync.Once
	// byStart has a text region's pattern, and the literal start of a path region.
	byStart *wildcard.Index
	// byPiece serves paths and large crowds.
	byPiece wildcard.PieceIndex
}

// indexes returns the indexes that hold the regions of a space, those of the earlier rules first.
func (s *ruleSet) indexes(in space) []*spaceIndex {
	var found []*spaceIndex
	if s.below != nil {
		found = s.below.indexes(in)
	}
	if x := s.bySpace[in]; x != nil {
		x.build.Do(x.fileAll)
		found = append(found, x)
	}
	return found
}

// crowd returns about how many regions of a space a look-up may have to try.
func (s *ruleSet) crowd(in space) (count int) {
	for _, x := range s.indexes(in) {
		count += x.byStart.Crowd
	}
	return count
}

func (x *spaceIndex) fileAll() {
	x.byStart = wildcard.NewIndex(collect.Map(x.regions, (*region).outline))
	if x.regions[0].kind.isText() && x.byStart.Crowd <= eval.SmallCrowd {
		return
	}
	x.byPiece = wildcard.PieceIndex{}
	for i, reg := range x.regions {
		x.byPiece.Add(i, reg.literals())
	}
}

// literals returns pieces of text that every input of the region holds, in lower case for paths.
func (reg *region) literals() []string {
	if reg.kind.isText() {
		return strings.Split(reg.text.Fill(filler), filler)
	}
	return reg.paths.Glob.Literals()
}

// outline returns a pattern that matches all of the region, in lower case for paths.
func (reg *region) outline() wildcard.Pattern {
	if reg.kind.isText() {
		return reg.text
	}
	return wildcard.Join(wildcard.Literal(reg.literals()[0]), wildcard.Any)
}

// regionHolding returns the first region of the selected rules that holds input, or nil.
func (s *search) regionHolding(in space, input string, among ...selection) *region {
	for _, rules := range among {
		for _, x := range rules.set.indexes(in) {
			for _, i := range s.candidates(x, in, input) {
				if reg := x.regions[i]; !reg.uncertain && rules.has(reg.owner) && s.holds(reg, input) {
					return reg
				}
			}
		}
	}
	return nil
}

// candidates returns the positions of the regions that may hold input, in order.
func (s *search) candidates(x *spaceIndex, in space, input string) []int {
	if x.byPiece == nil {
		return x.byStart.Matching(input)
	}
	if !in.kind.isText() {
		input = strings.ToLower(input)
	}
	positions := x.byPiece.Candidates(input)
	if !s.Spend(len(input) + len(positions)) {
		return nil
	}
	return positions
}

// regionsNear returns the regions of the selected rules that may overlap reg.
func (s *search) regionsNear(reg *region, among selection) []*region {
	var regions []*region
	for _, x := range among.set.indexes(reg.space) {
		if !s.Spend(x.byStart.Crowd) {
			return nil
		}
		positions := x.byStart.Near(reg.outline())
		s.Spend(len(positions))
		for _, i := range positions {
			if among.has(x.regions[i].owner) {
				regions = append(regions, x.regions[i])
			}
		}
	}
	return regions
}
