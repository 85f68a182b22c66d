package policy

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/lib/pathset"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// search is one question put to a policy, with its work budget.
type search struct {
	*Policy
	*wildcard.Budget
}

const (
	// callCost weighs one use of the evaluator against a plain step.
	callCost     = 100
	callsPerRule = 50
)

func (p *Policy) newSearch() *search {
	s := &search{p, wildcard.NewBudget()}
	// The budget is there to stop what grows faster than the file, so each rule adds its own share.
	s.Spend(-callsPerRule * callCost * p.ruleCount)
	return s
}

func (s *search) holds(reg *region, input string) bool {
	if reg.kind.isText() {
		return s.Spend(len(input)) && reg.text.Match(input)
	}
	held, err := reg.paths.Contains(input, s.Budget)
	return err == nil && held
}

// filler stands in an input where any text would do. Only a wildcard matches it.
const filler = string(pathset.Filler)

// uncovered returns an input that lies in each of within, which share a space, and
// in none of the excluded rules. Where there is none, cover holds the rules that prove it.
// It takes in one rule at a time, the one that holds the last try, so its cost
// does not grow with the rules that have no bearing.
func (s *search) uncovered(within []*region, excluded ...selection) (input string, cover ruleList, found bool) {
	var outside []*region
	for s.Lasts() {
		input, found = s.witness(within, outside)
		if !found {
			break
		}
		holder := s.regionHolding(within[0].space, input, excluded...)
		if holder == nil {
			return s.readable(input, within, excluded), nil, s.Lasts()
		}
		outside, cover = append(outside, holder), append(cover, holder.owner)
	}
	return "", cover, false
}

// witness returns an input that lies in each of within and in none of outside.
func (s *search) witness(within, outside []*region) (input string, found bool) {
	allTexts, allPaths := setsOf(within)
	noTexts, noPaths := setsOf(outside)
	switch {
	case !within[0].kind.isText():
		input, found, _ = pathset.Witness(allPaths, noPaths, s.Budget) // the budget keeps the error
		return input, found
	case len(within) > 1:
		return s.Witness(allTexts, append(noTexts, straySpaces()...))
	case len(outside) > 0:
		return s.Witness(allTexts, noTexts)
	}
	// Only a wildcard matches the filler, so a rule that holds this input holds the whole region.
	return within[0].text.Fill(filler), true
}

func setsOf(regions []*region) (texts []wildcard.Pattern, paths []*pathset.Set) {
	for _, reg := range regions {
		texts, paths = append(texts, reg.text), append(paths, reg.paths)
	}
	return texts, paths
}

// straySpaces matches the spacing that the client removes before it tries a rule.
func straySpaces() []wildcard.Pattern {
	return []wildcard.Pattern{wildcard.Stars(" *"), wildcard.Stars("* "), wildcard.Stars("*  *")}
}

// cover returns those of the selected rules that together hold all of regions, or nil where they do not.
func (s *search) cover(regions []*region, among ...selection) ruleList {
	var cover ruleList
	for _, reg := range regions {
		tried := among
		if cover != nil {
			// The rules that held the last region often hold this one, which keeps the cover short.
			soFar := among[0].set.where(func(r *listed) bool { return slices.Contains(cover, r) })
			tried = append([]selection{soFar}, among...)
		}
		// Most rules are not covered, and this finds out without making an example.
		if reg.kind.isText() && s.regionHolding(reg.space, reg.text.Fill(filler), tried...) == nil {
			return nil
		}
		_, used, found := s.uncovered([]*region{reg}, tried...)
		if found {
			return nil
		}
		cover = append(cover, used...).inOrder()
	}
	return cover
}

// widestFirst puts a prefix rule's arguments before its bare command, so that one wide rule is found to cover both.
func (r *listed) widestFirst() []*region {
	regions := r.regionsToCover()
	if r.Prefix {
		slices.Reverse(regions)
	}
	return regions
}
