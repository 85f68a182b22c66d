package review

import (
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

func orderedKey(rule agent.OrderedRule) string {
	return rule.Action.String() + " " + rule.Agent + "\x00" + rule.Tool + "\x00" + secret.Mask(rule.Pattern)
}

// reviewed returns the rules that the manifest stores in order for a file.
func (l *Ledger) reviewed(key string) []agent.OrderedRule {
	var rules []agent.OrderedRule
	for _, entry := range l.entries[key] {
		if entry.Section == manifest.Rules {
			rules = append(rules, entry.Ordered)
		}
	}
	return rules
}

// ReviewChanges returns the calls that the ledger's reviewed rules for a file
// judge otherwise than an earlier ledger's, whatever the file itself holds.
func (l *Ledger) ReviewChanges(file *File, earlier *Ledger) ([]agent.Change, error) {
	if file.ListPolicy() != nil || slices.Equal(l.reviewed(file.Key()), earlier.reviewed(file.Key())) {
		return nil, nil
	}
	policy := prove.Ordered(file.File)
	return policy.WithReviewed(l.reviewed).Changes(policy.WithReviewed(earlier.reviewed))
}

// compareOrdered judges by effect: a row is pending where some call is, or may be, looser than under the reviewed rules.
func (f *File) compareOrdered(reviewed func(key string) []agent.OrderedRule) error {
	entries := f.entriesIn(manifest.Rules)
	byKey := make(map[string][]*manifest.Entry, len(entries))
	for _, entry := range entries {
		key := orderedKey(entry.Ordered)
		byKey[key] = append(byKey[key], entry)
	}
	live := map[string]bool{}
	for _, row := range f.Rows {
		if row.Rule.Ordered == nil {
			return fmt.Errorf("%s has no form that the manifest can store", row.Subject)
		}
		row.Key = orderedKey(*row.Rule.Ordered)
		row.Grants, row.Guards = row.Rule.Verdict == agent.Allow, row.Rule.Verdict != agent.Allow
		row.Entries, live[row.Key] = byKey[row.Key], true
		// An allow needs no entry of its own unless it loosens a verdict, which is found below.
		if row.Grants || len(row.Entries) > 0 {
			row.State = Recorded
		}
	}
	if f.Broken {
		return nil
	}
	policy := prove.Ordered(f.File)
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
func (f *File) addBreaches(guards []*manifest.Entry, catalogue *tier.Catalogue) error {
	for _, entry := range guards {
		breaches, err := prove.Breaches(f.File, *entry.Demand, catalogue)
		if err != nil {
			return err
		}
		if len(breaches) > 0 {
			f.Missing = append(f.Missing, Missing{Entry: entry, Span: breaches[0].Rule.Span, Example: breaches[0].Example, Now: agent.Allow})
		}
	}
	return nil
}
