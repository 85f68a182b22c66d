package review

import (
	"slices"
	"sort"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

func (f *File) liveRules() []agent.OrderedRule {
	var rules []agent.OrderedRule
	for _, rule := range f.Rules {
		if rule.Ordered != nil {
			masked := *rule.Ordered
			masked.Pattern = secret.Mask(masked.Pattern)
			rules = append(rules, masked)
		}
	}
	return rules
}

// rulesWith returns the reviewed rules with those named in subjects as they are
// live: added, moved or gone. Where that leaves no other loosening, it is all the live rules.
func (f *File) rulesWith(subjects map[string]bool) []agent.OrderedRule {
	live := f.liveRules()
	if !slices.ContainsFunc(f.Rows, func(row *Row) bool { return row.Loosens != nil && !subjects[row.Subject] }) &&
		!slices.ContainsFunc(f.Missing, func(m Missing) bool { return m.Entry.Section == manifest.Rules && !subjects[m.Entry.Subject()] }) {
		return live
	}
	var merged []agent.OrderedRule
	for _, entry := range f.entriesIn(manifest.Rules) {
		if !subjects[entry.Subject()] {
			merged = append(merged, entry.Ordered)
		}
	}
	at := 0
	for _, rule := range live {
		if subjects[secret.Mask(rule.String())] {
			merged = slices.Insert(merged, at, rule)
		}
		at = max(at, slices.Index(merged, rule)+1)
	}
	return merged
}

// setRules makes a file's reviewed rules equal rules with the fewest edits.
// reviewOf, if not nil, may change the review of a rule's entry.
func (r *recorder) setRules(file *File, rules []agent.OrderedRule, reviewOf func(subject string, old manifest.Review) manifest.Review) {
	old := file.entriesIn(manifest.Rules)
	places := map[agent.OrderedRule][]int{}
	for i, entry := range old {
		places[entry.Ordered] = append(places[entry.Ordered], i)
	}
	from := make([]int, len(rules))
	for i, rule := range rules {
		if from[i] = -1; len(places[rule]) > 0 {
			from[i], places[rule] = places[rule][0], places[rule][1:]
		}
	}
	kept := longestRise(from)

	next := 0 // the first old entry that is not dealt with
	var waiting []*manifest.Entry
	flush := func(before *manifest.Entry, upTo int) {
		for _, entry := range waiting {
			r.edit.Add(entry, before)
		}
		for _, entry := range old[next:upTo] {
			r.edit.Remove(entry)
		}
		waiting, next = nil, upTo+1
	}
	for i, rule := range rules {
		entry := &manifest.Entry{File: file.Path, Section: manifest.Rules, Ordered: rule}
		if from[i] >= 0 {
			entry.Review = old[from[i]].Review
		}
		if reviewOf != nil {
			entry.Review = reviewOf(entry.Subject(), entry.Review)
		}
		if kept[i] {
			flush(old[from[i]], from[i])
			r.edit.Replace(old[from[i]], entry)
		} else {
			waiting = append(waiting, entry)
		}
	}
	flush(nil, len(old))
}

// longestRise marks a longest rising subsequence of the values that are not negative.
func longestRise(values []int) []bool {
	var tails []int
	previous := make([]int, len(values))
	for i, value := range values {
		if value < 0 {
			continue
		}
		length := sort.Search(len(tails), func(j int) bool { return values[tails[j]] >= value })
		if previous[i] = -1; length > 0 {
			previous[i] = tails[length-1]
		}
		if length == len(tails) {
			tails = append(tails, i)
		}
		tails[length] = i
	}
	marked := make([]bool, len(values))
	if len(tails) > 0 {
		for i := tails[len(tails)-1]; i >= 0; i = previous[i] {
			marked[i] = true
		}
	}
	return marked
}
