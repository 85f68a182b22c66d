package review

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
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
	if !f.loosened(subjects) {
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
func (r *recorder) setRules(file *File, rules []agent.OrderedRule) {
	r.approveRules(file, rules, nil, Request{})
}

// approveRules is setRules, where the entries of the approved subjects get the request's review.
func (r *recorder) approveRules(file *File, rules []agent.OrderedRule, approved map[string]bool, q Request) {
	old := file.entriesIn(manifest.Rules)
	from, kept := prove.Align(orderedRules(old), rules)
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
		entry := &manifest.Entry{File: file.Key(), Section: manifest.Rules, Ordered: rule}
		if from[i] >= 0 {
			entry.Review = old[from[i]].Review
		}
		if approved[entry.Subject()] {
			entry.Review = q.merge(entry.Review)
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
