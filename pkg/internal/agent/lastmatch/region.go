package lastmatch

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

const (
	// searchCost is charged for each search, so that many cheap ones use the budget up too.
	searchCost = 50
	// matchCost is charged for trying one pattern on one value.
	matchCost = 4
)

// claim says that a rule of a view decides a value: it matches, and no later rule does.
type claim struct {
	view *view
	at   int
	// absent marks rules to leave out of account, if it is set.
	absent func(at int) bool
}

// region is the values of a surface for which some claims hold.
type region struct {
	surface   Surface
	claims    []claim
	all, none []wildcard.Pattern
}

// witness returns a value in the region. The answer is exact.
func (r region) witness(budget *wildcard.Budget) (value string, found bool, err error) {
	return r.choose(0, r.all, budget)
}

// choose tries each alternative of the claims from the nth on.
func (r region) choose(n int, all []wildcard.Pattern, budget *wildcard.Budget) (string, bool, error) {
	if n == len(r.claims) {
		return r.search(all, budget)
	}
	for _, pattern := range r.claims[n].view.rules[r.claims[n].at].patterns {
		if value, found, err := r.choose(n+1, append(slices.Clip(all), pattern), budget); found || err != nil {
			return value, found, err
		}
	}
	return "", false, nil
}

func (r region) search(all []wildcard.Pattern, budget *wildcard.Budget) (string, bool, error) {
	// The longest prefix finds the fewest neighbours, and gives the most telling witness.
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b wildcard.Pattern) int { return len(b.Prefix()) - len(a.Prefix()) })
	none := slices.Concat(r.surface.Never, r.none)
	for _, c := range r.claims {
		// Where one search for each rule is already too much, there is no use in starting.
		if err := wildcard.NewBudget().Spend(len(c.view.rules) * c.view.set.crowd); err != nil {
			return "", false, err
		}
		near := c.view.set.index().Near(all[0])
		if err := budget.Spend(searchCost + len(near) + c.view.set.crowd); err != nil {
			return "", false, err
		}
		for _, i := range near {
			if at := c.view.set.owners[i]; at > c.at && !c.view.rules[at].moot && (c.absent == nil || !c.absent(at)) {
				none = append(none, c.view.set.patterns[i])
			}
		}
	}
	typed := slices.ContainsFunc(r.surface.Spellings, func(start string) bool {
		return slices.ContainsFunc(all, func(p wildcard.Pattern) bool { return strings.HasPrefix(p.Prefix(), start) })
	})
	if !typed {
		all = append(all, r.surface.Within...)
	}
	return witnessLazily(all, none, budget)
}

// witnessLazily is wildcard.Witness, taking in a pattern of none only once it
// has spoilt a witness. Few ever do, and a search costs more with each one.
func witnessLazily(all, none []wildcard.Pattern, budget *wildcard.Budget) (string, bool, error) {
	const mostRounds = 16
	var active []wildcard.Pattern
	for range mostRounds {
		value, found, err := wildcard.Witness(all, active, budget)
		if !found {
			return "", false, err
		}
		known := len(active)
		for _, pattern := range none {
			if pattern.Match(value) {
				active = append(active, pattern)
			}
		}
		if len(active) == known {
			return value, true, nil
		}
	}
	return wildcard.Witness(all, none, budget)
}

// near returns the places of the rules that may share a value with patterns, in order.
func (v *view) near(patterns []wildcard.Pattern, budget *wildcard.Budget) ([]int, error) {
	var places []int
	for _, pattern := range patterns {
		for _, i := range v.set.index().Near(pattern) {
			if at := v.set.owners[i]; !v.rules[at].moot {
				places = append(places, at)
			}
		}
	}
	slices.Sort(places)
	return slices.Compact(places), budget.Spend(len(places) + v.set.crowd)
}

// decides returns the region that the rule at a place decides.
func (v *view) decides(at int) region {
	return region{surface: v.Surface, claims: []claim{{view: v, at: at}}}
}

// within returns the part of the region that pattern matches.
func (r region) within(pattern wildcard.Pattern) region {
	r.all = append(slices.Clip(r.all), pattern)
	return r
}

// and returns the part of the region in which c holds too.
func (r region) and(c claim) region {
	r.claims = append(slices.Clip(r.claims), c)
	return r
}
