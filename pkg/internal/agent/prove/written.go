package prove

import (
	"cmp"
	"errors"
	"sort"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// asWritten compares rules by their text and order alone. It assumes only that
// to add a deny or to delete an allow loosens nothing; any other edit may.
type asWritten struct {
	file  *agent.File
	rules []agent.Rule
}

func (w asWritten) WithReviewed(reviewed func(key string) []agent.OrderedRule) agent.Comparer {
	asRule := func(stored agent.OrderedRule) agent.Rule { return agent.NewRule(stored, finding.Span{}) }
	return asWritten{w.file, collect.Map(reviewed(w.file.Key()), asRule)}
}

func (w asWritten) Changes(before agent.Comparer) ([]agent.Change, error) {
	old, same := before.(asWritten)
	if !same {
		return nil, errors.New("the policies belong to different agents")
	}
	var changes []agent.Change
	from, kept := Align(collect.Map(old.rules, identity), collect.Map(w.rules, identity))
	stays := make([]bool, len(old.rules))
	for i, rule := range w.rules {
		if kept[i] {
			stays[from[i]] = true
			continue
		}
		// A new ask may outrank a deny.
		was := [...]agent.Verdict{agent.Allow: agent.Ask, agent.Ask: agent.Deny, agent.Deny: agent.Ask}[rule.Verdict]
		changes = append(changes, agent.Change{Subject: rule.Text, Span: rule.Span, Before: was, After: rule.Verdict, Assumed: true})
	}
	for i, rule := range old.rules {
		if stays[i] {
			continue
		}
		now := agent.Allow
		if rule.Verdict == agent.Allow {
			now = agent.Ask
		}
		left := cmp.Or(w.file.Lists[rule.Verdict], document.Start(w.file.Path))
		changes = append(changes, agent.Change{Subject: rule.Text, Span: left, Before: rule.Verdict, After: now, Assumed: true})
	}
	return changes, nil
}

// identity is masked, as the manifest stores a rule.
func identity(rule agent.Rule) string { return rule.Verdict.String() + " " + secret.Mask(rule.Text) }

// Align pairs each element of after with an equal one of before, or with -1.
// kept marks the most pairs that stay in their order.
func Align[T comparable](before, after []T) (from []int, kept []bool) {
	places := map[T][]int{}
	for i, element := range before {
		places[element] = append(places[element], i)
	}
	from = make([]int, len(after))
	for i, element := range after {
		from[i] = -1
		if free := places[element]; len(free) > 0 {
			from[i], places[element] = free[0], free[1:]
		}
	}
	return from, longestRise(from)
}

// longestRise marks a longest rising subsequence of the values that are not negative.
func longestRise(values []int) []bool {
	// tails[n] is where the best rise of n values ends.
	tails := []int{-1}
	previous := make([]int, len(values))
	for i, value := range values {
		if value < 0 {
			continue
		}
		length := 1 + sort.Search(len(tails)-1, func(j int) bool { return values[tails[j+1]] >= value })
		previous[i] = tails[length-1]
		if length == len(tails) {
			tails = append(tails, i)
		}
		tails[length] = i
	}
	marked := make([]bool, len(values))
	for i := tails[len(tails)-1]; i >= 0; i = previous[i] {
		marked[i] = true
	}
	return marked
}
