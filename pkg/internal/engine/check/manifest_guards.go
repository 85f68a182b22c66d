package check

import (
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// This file is the part of manifest-changed that concerns guards.

// droppedGuards finds the guards that the base's manifest required and this one does not.
func (c *fileChange) droppedGuards(m *manifest.Manifest) {
	anchor := func(entry *manifest.Entry) finding.Span { return m.SectionSpan(entry.File, entry.Section) }
	for _, missing := range c.unapproved.Missing {
		switch key := c.now.KeyOf(missing.Entry); {
		case c.isTold(key):
		case c.explains(missing.Exception):
			c.told[key] = nil
		default:
			found := loosening(anchor(missing.Entry), missing.Entry.Subject(), fmt.Sprintf("this change drops the guard %s from %s", guardName(missing.Entry), c.now.Key()))
			if found.Example = missing.Example.Example(); c.now.Absent {
				found.cause = because(ManifestChanged, "deleted", c.now.Key())
			}
			if change, widens := c.wider[[2]string{c.now.Key(), found.Subject}]; widens && change.Tier != nil {
				found.Tier = new(int(*change.Tier))
			}
			c.tell(key, found)
		}
	}
	if c.now.GuardsMoot() {
		return
	}
	stops := func(entry *manifest.Entry, example agent.Call) {
		found := loosening(anchor(entry), entry.Subject(), fmt.Sprintf("this change stops requiring %s, so it can later be removed unnoticed", guardName(entry)))
		found.Example = example.Example()
		c.tell(c.now.KeyOf(entry), found)
	}
	required, held := c.unapproved.EntriesIn(manifest.Ask, manifest.Deny), c.now.EntriesIn(manifest.Ask, manifest.Deny)
	for _, gap := range unmet(review.AsRules(required), review.AsRules(held)) {
		if !c.explains(gap.Exception) {
			stops(required[gap.Required], gap.Example)
		}
	}
	keeps := c.keepsGuard()
	for _, entry := range c.unapproved.Entries {
		if entry.List() == 0 && review.IsGuard(entry) && !keeps(entry) {
			stops(entry, agent.Call{})
		}
	}
}

// keepsGuard returns a test of whether the manifest surely still requires a setting, hook or ordered rule that the base's did.
func (c *fileChange) keepsGuard() func(old *manifest.Entry) bool {
	kept := collect.Set(collect.Where(c.now.Entries, review.IsGuard), c.now.KeyOf)
	required := collect.Where(c.now.Rows, func(row *review.Row) bool { return row.Item != nil && kept[row.Key] })
	// A guard that was edited or widened lives on in its new entry.
	succeeded := map[*manifest.Entry]bool{}
	for _, row := range c.unapproved.Rows {
		if row.State == review.Changed && (kept[row.Key] || c.isTold(row.Key) && c.told[row.Key] == nil) {
			succeeded[row.Entries[0]] = true
		}
	}
	allRecorded := !slices.ContainsFunc(c.now.Rows, func(row *review.Row) bool {
		return row.Rule != nil && row.Guards && !slices.ContainsFunc(row.Entries, review.IsGuard)
	})
	return func(old *manifest.Entry) bool {
		if old.Section == manifest.Rules {
			return kept[c.now.KeyOf(old)] || allRecorded // loosenedOrder compares the rest by effect
		}
		return kept[c.now.KeyOf(old)] || succeeded[old] || slices.ContainsFunc(required, func(row *review.Row) bool {
			item := row.Item
			return item.Key == old.Key && slices.Contains(item.StricterThan, old.Value) || item.Covers != nil && item.Covers(old.Identity)
		})
	}
}

// unrecordedGuards finds the removed guards that neither manifest knew of.
func (c *fileChange) unrecordedGuards() {
	for _, row := range c.then.Rows {
		change, widens := c.wider[[2]string{c.now.Key(), row.Subject}]
		recorded := slices.ContainsFunc(row.Entries, review.IsGuard)
		if row.Guards && !recorded && widens {
			found := loosening(change.Span, row.Subject, fmt.Sprintf("this change removes or weakens the guard %s, which the manifest never recorded", row.Subject))
			if found.Example = change.Call(); change.Tier != nil {
				found.Tier = new(int(*change.Tier))
			}
			if c.now.Absent {
				found.Span = document.Start(c.now.Path)
			}
			c.tell(row.Key, found)
		}
	}
}

// loosenedOrder is the part of manifest-changed that compares a file's reviewed
// rules where the last match wins, since moving one adds no entry and drops none.
func loosenedOrder(facts *Facts, file *review.File, told []hit) []hit {
	changes, err := facts.Ledger.ReviewChanges(file, facts.Base.Unapproved)
	span := facts.Manifest.SectionSpan(file.Key(), manifest.Rules)
	if err != nil {
		return []hit{loosening(span, file.Key(), fmt.Sprintf("this change edits the reviewed rules of %s, and they cannot be compared: %v", file.Key(), err))}
	}
	var hits []hit
	for _, change := range changes {
		subject := secret.Mask(change.Subject)
		if change.Wider() && !slices.ContainsFunc(told, func(found hit) bool { return found.Subject == subject }) {
			found := loosening(span, subject, fmt.Sprintf("this change moves or edits %s among the reviewed rules of %s, which %s", subject, file.Key(), loosens(change)))
			found.Tier, found.Example = new(int(change.Tier)), change.Example.Example()
			hits = append(hits, found)
		}
	}
	return hits
}
