package policy

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/lib/pathset"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// analysis is one question put to a policy, with its work budget. Once err is
// set, every answer is empty and the result must be thrown away.
type analysis struct {
	*policy
	budget *wildcard.Budget
	err    error
	// sensitive keeps the catalogue's tier-4 paths, by whether they are written.
	sensitive map[bool][]string
}

func (p *policy) analyse() *analysis {
	a := &analysis{policy: p, budget: wildcard.NewBudget(), sensitive: map[bool][]string{}}
	// The budget is there to stop what grows faster than the file, so each rule brings its own share.
	a.spend(-callsPerRule * callCost * len(p.config.Rules))
	return a
}

const (
	// callCost weighs one use of the evaluator against a plain step.
	callCost     = 100
	callsPerRule = 50
)

func (a *analysis) spend(steps int) bool { return a.check(a.budget.Spend(steps)) }

func (a *analysis) check(err error) bool {
	if a.err == nil {
		a.err = err
	}
	return a.err == nil
}

// finish returns result, unless the budget ran out on the way to it.
func finish[T any](a *analysis, result []T) ([]T, error) {
	if a.err != nil {
		return nil, a.err
	}
	return result, nil
}

func (a *analysis) holds(r *region, input string) bool {
	if r.realm.isText() {
		return a.spend(len(input)) && r.text.Match(input)
	}
	held, err := r.paths.Contains(input, a.budget)
	return a.check(err) && held
}

// cover is some of the rules of a set.
type cover struct {
	set    *ruleSet
	wanted func(*entry) bool
}

func everyRule(*entry) bool { return true }

func (a *analysis) coveredBy(covers []cover, in space, input string) *region {
	for _, c := range covers {
		if r := a.holder(c.set, c.wanted, in, input); r != nil {
			return r
		}
	}
	return nil
}

const filler = string(pathset.Filler)

// outside returns an input that lies in each of within, which share a space,
// and in no cover. Where there is none, used holds the rules that prove it.
// It takes in one rule at a time, the one that holds the last try, so its cost
// does not grow with the rules that have no bearing.
func (a *analysis) outside(within []*region, covers ...cover) (input string, used entries, found bool) {
	in := within[0].space
	var excluded []*region
	for a.err == nil {
		if input, found = a.witness(within, excluded); !found {
			break
		}
		holder := a.coveredBy(covers, in, input)
		if holder == nil {
			return a.readable(input, within, covers), nil, a.err == nil
		}
		excluded, used = append(excluded, holder), append(used, holder.entry)
	}
	return "", used, false
}

func (a *analysis) witness(within, excluded []*region) (input string, found bool) {
	var err error
	switch in := within[0].realm; {
	case !in.isText():
		input, found, err = pathset.Witness(pathsOf(within), pathsOf(excluded), a.budget)
	case len(within) == 1 && len(excluded) == 0:
		// Only a wildcard matches the filler, so the rule that holds this holds all.
		return within[0].text.Fill(filler), true
	case len(within) == 1:
		input, found, err = wildcard.Witness(textsOf(within), textsOf(excluded), a.budget)
	default:
		input, found, err = wildcard.Witness(textsOf(within), slices.Concat(textsOf(excluded), untidy()), a.budget)
	}
	return input, a.check(err) && found
}

// untidy matches the spacing that the client removes before it tries a rule.
func untidy() []wildcard.Pattern {
	return []wildcard.Pattern{wildcard.Stars(" *"), wildcard.Stars("* "), wildcard.Stars("*  *")}
}

func textsOf(regions []*region) []wildcard.Pattern {
	patterns := make([]wildcard.Pattern, len(regions))
	for i, r := range regions {
		patterns[i] = r.text
	}
	return patterns
}

func pathsOf(regions []*region) []*pathset.Set {
	sets := make([]*pathset.Set, len(regions))
	for i, r := range regions {
		sets[i] = r.paths
	}
	return sets
}

// proof returns the rules of covers that together hold all of regions, or nil where they do not.
func (a *analysis) proof(regions []*region, covers ...cover) entries {
	var proof entries
	for _, r := range regions {
		// The rules that held the last region often hold this one, which keeps the proof short.
		known := cover{covers[0].set, func(e *entry) bool { return slices.Contains(proof, e) }}
		tried := covers
		if proof != nil {
			tried = append([]cover{known}, covers...)
		}
		if r.realm.isText() && a.coveredBy(tried, r.space, r.text.Fill(filler)) == nil {
			return nil
		}
		_, used, found := a.outside([]*region{r}, tried...)
		if found {
			return nil
		}
		proof = append(proof, used...).inOrder()
	}
	return proof
}

// widestFirst puts a prefix rule's arguments before its bare command.
func widestFirst(e *entry, regions []*region) []*region {
	if e.Prefix {
		regions = slices.Clone(regions)
		slices.Reverse(regions)
	}
	return regions
}
