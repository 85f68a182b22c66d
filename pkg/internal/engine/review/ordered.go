package review

import (
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

func orderedKey(rule agent.OrderedRule) string {
	rule = rule.Masked()
	return rule.Action.String() + " " + rule.Agent + "\x00" + rule.Tool + "\x00" + rule.Pattern + "\x00" + rule.Options
}

// reviewed returns the rules that the manifest stores in order for a file.
func (l *Ledger) reviewed(key string) []agent.OrderedRule {
	rules, known := l.ordered[key]
	if !known {
		rules = orderedRules(l.entries[key])
		l.ordered[key] = rules
	}
	return rules
}

func orderedRules(entries []*manifest.Entry) []agent.OrderedRule {
	stored := collect.Where(entries, func(entry *manifest.Entry) bool { return entry.Section == manifest.Rules })
	return collect.Map(stored, func(entry *manifest.Entry) agent.OrderedRule { return entry.Ordered })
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
	entries := f.EntriesIn(manifest.Rules)
	byKey := collect.Groups(entries, f.KeyOf)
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
	if !f.loosened(nil) {
		gone := func(entry *manifest.Entry) bool { return !live[orderedKey(entry.Ordered)] && !IsGuard(entry) }
		f.Stale = append(f.Stale, collect.Where(entries, gone)...)
	}
	return nil
}

// addLoosening makes a change fail the gate: through its live rule, or else the guard that is gone, or else a row of its own.
func (f *File) addLoosening(change *agent.Change, entries []*manifest.Entry) {
	subject := secret.Mask(change.Subject)
	if rows := f.RowsNamed(subject); len(rows) > 0 {
		row := rows[len(rows)-1]
		row.Grants, row.State, row.Loosens = true, Unrecorded, change
		return
	}
	isItsGuard := func(entry *manifest.Entry) bool { return IsGuard(entry) && entry.Subject() == subject }
	if guard, found := collect.First(entries, isItsGuard); found {
		missing := Missing{Entry: guard, Span: change.Span, Example: change.Example, Now: change.After}
		if f.Absent {
			missing.Span = guard.Span
		}
		f.Missing = append(f.Missing, missing)
		return
	}
	row := &Row{Subject: subject, Key: subject, Span: change.Span, Grants: true, Loosens: change}
	f.Rows, f.bySubject[subject] = append(f.Rows, row), []*Row{row}
}

// loosened reports whether some call is looser than under the reviewed rules, through a subject that is not in except.
func (f *File) loosened(except map[string]bool) bool {
	loosens := func(row *Row) bool { return row.Loosens != nil && !except[row.Subject] }
	isOrderedGuard := func(m Missing) bool { return m.Entry.Section == manifest.Rules && !except[m.Entry.Subject()] }
	return slices.ContainsFunc(f.Rows, loosens) || slices.ContainsFunc(f.Missing, isOrderedGuard)
}

// addBreaches reads a policy's guards, which are in another syntax, as calls that must not run unasked.
func (f *File) addBreaches(guards []*manifest.Entry, catalogue *tier.Catalogue) error {
	for _, entry := range guards {
		breaches, err := prove.Breaches(f.File, *entry.Demand, catalogue)
		if err != nil {
			return err
		}
		if len(breaches) > 0 {
			first := breaches[0]
			f.Missing = append(f.Missing, Missing{Entry: entry, Span: first.Rule.Span, Example: first.Example, Now: agent.Allow})
		}
	}
	return nil
}
