package review

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

func orderedKey(rule agent.OrderedRule) string {
	return rule.Action.String() + " " + rule.Agent + "\x00" + rule.Tool + "\x00" + secret.Mask(rule.Pattern)
}

// orderedIn returns a function that gives a file's reviewed rules.
func orderedIn(entries map[string][]*manifest.Entry) func(path string) []agent.OrderedRule {
	return func(path string) (rules []agent.OrderedRule) {
		for _, entry := range entries[path] {
			if entry.Section == manifest.Rules {
				rules = append(rules, entry.Ordered)
			}
		}
		return rules
	}
}

// ReviewChanges returns the calls that the ledger's reviewed rules for a file
// judge otherwise than an earlier ledger's, whatever the file itself holds.
func (l *Ledger) ReviewChanges(file *File, earlier *Ledger) ([]agent.Change, error) {
	policy, ordered := file.Policy.(agent.OrderedPolicy)
	if !ordered || slices.Equal(l.reviewed(file.Path), earlier.reviewed(file.Path)) {
		return nil, nil
	}
	return policy.WithReviewed(l.reviewed).Changes(policy.WithReviewed(earlier.reviewed))
}

// compareOrdered judges by effect: a row is pending exactly where some call is looser than under the reviewed rules.
func (f *File) compareOrdered(policy agent.OrderedPolicy, reviewed func(path string) []agent.OrderedRule) error {
	entries := f.entriesIn(manifest.Rules)
	byKey := make(map[string][]*manifest.Entry, len(entries))
	for _, entry := range entries {
		key := orderedKey(entry.Ordered)
		byKey[key] = append(byKey[key], entry)
	}
	live := map[string]bool{}
	for _, row := range f.Rows {
		if row.State = Recorded; row.Rule.Ordered == nil {
			continue
		}
		row.Key = orderedKey(*row.Rule.Ordered)
		row.Grants, row.Guards = row.Rule.Verdict == agent.Allow, row.Rule.Verdict != agent.Allow
		row.Entries, live[row.Key] = byKey[row.Key], true
		if len(row.Entries) == 0 && row.Guards {
			row.State = Unrecorded
		}
	}
	if f.Broken {
		return nil
	}
	changes, err := policy.Changes(policy.WithReviewed(reviewed))
	if err != nil {
		return err
	}
	for i, change := range changes {
		if change.Wider() {
			f.addLoosening(&changes[i], entries)
		}
	}
	if !f.loosened() {
		for _, entry := range entries {
			if !live[orderedKey(entry.Ordered)] && !IsGuard(entry) {
				f.Stale = append(f.Stale, entry)
			}
		}
	}
	return nil
}

func (f *File) addLoosening(change *agent.Change, entries []*manifest.Entry) {
	subject := secret.Mask(change.Subject)
	if rows := f.RowsNamed(subject); len(rows) > 0 {
		row := rows[len(rows)-1]
		row.Grants, row.State, row.Loosens = true, Unrecorded, change
		return
	}
	if i := slices.IndexFunc(entries, func(entry *manifest.Entry) bool { return IsGuard(entry) && entry.Subject() == subject }); i >= 0 {
		missing := Missing{Entry: entries[i], Span: change.Span, Example: change.Example, Now: change.After}
		if f.Absent {
			missing.Span = entries[i].Span
		}
		f.Missing = append(f.Missing, missing)
		return
	}
	row := &Row{Subject: subject, Key: subject, Span: change.Span, Grants: true, Loosens: change}
	f.Rows, f.bySubject[subject] = append(f.Rows, row), []*Row{row}
}

// loosened reports whether some call is looser than under the reviewed rules.
func (f *File) loosened() bool {
	return slices.ContainsFunc(f.Rows, func(row *Row) bool { return row.Loosens != nil }) ||
		slices.ContainsFunc(f.Missing, func(m Missing) bool { return m.Entry.Section == manifest.Rules })
}

// addBreaches reads a policy's guards, which are in another syntax, as calls that must not run unasked.
func (f *File) addBreaches(policy agent.OrderedPolicy, guards []*manifest.Entry) error {
	for _, entry := range guards {
		breaches, err := policy.Breaches(entry.Rule)
		if err != nil {
			return err
		}
		if len(breaches) > 0 {
			f.Missing = append(f.Missing, Missing{Entry: entry, Span: breaches[0].Rule.Span, Example: breaches[0].Example, Now: agent.Allow})
		}
	}
	return nil
}
