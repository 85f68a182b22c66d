package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// itemKey holds the readable fields too, so that they cannot mislead a reviewer.
func itemKey(id agent.Identity) string {
	return strings.Join([]string{string(id.Kind), id.Key, id.Value, id.Event, id.Matcher, id.Name, id.Run, id.Digest}, "\x00")
}

// keyAmong returns an item's key, or that of another spelling of it where an entry has that.
func keyAmong(entries map[string][]*manifest.Entry, item *agent.Item) string {
	for _, run := range collect.Unique([]string{cmp.Or(item.FormerRun, item.Run), item.Run}) {
		for _, sum := range append([]string{item.Digest}, item.SameDigests...) {
			spelling := item.Identity
			if spelling.Run, spelling.Digest = run, sum; len(entries[itemKey(spelling)]) > 0 {
				return itemKey(spelling)
			}
		}
	}
	return itemKey(item.Identity)
}

func (f *File) compareItems(digests ScriptDigest) {
	entries := f.EntriesIn(manifest.Settings, manifest.Hooks, manifest.Servers, manifest.Whole)
	byKey := collect.Groups(entries, f.KeyOf)
	met := map[*manifest.Entry]bool{}
	var rows []*Row
	for i := range f.Items {
		item := &f.Items[i]
		row := &Row{
			Item: item, Subject: secret.Mask(item.Subject(f.Key())), Key: keyAmong(byKey, item),
			Span: item.Span, Grants: item.Grants, Guards: item.Guards,
		}
		f.settle(row, byKey[row.Key], item.Scripts, digests)
		for _, entry := range byKey[row.Key] {
			met[entry] = true
			if entry.Guard && item.OffBy != "" {
				f.Missing = append(f.Missing, Missing{Entry: entry, Span: item.Span, OffBy: item.OffBy})
			}
		}
		row.meetLooser(byKey, met)
		rows = append(rows, row)
	}
	f.Rows, f.bySubject = append(f.Rows, rows...), nil

	values := map[string]map[string]bool{}
	left := slices.DeleteFunc(entries, func(entry *manifest.Entry) bool {
		if !met[entry] && f.holdsWithoutItem(entry, values) {
			f.markInUse(entry)
		}
		return met[entry] || f.InUse(entry)
	})
	f.addUnmatched(f.meetWidened(rows, pairEdited(rows, left)))
}

// meetLooser lets a setting stand in for the entries of its looser values.
func (r *Row) meetLooser(byKey map[string][]*manifest.Entry, met map[*manifest.Entry]bool) {
	for _, value := range r.Item.StricterThan {
		looser := r.Item.Identity
		looser.Value = value
		for _, entry := range byKey[itemKey(looser)] {
			met[entry] = met[entry] || entry.Guard
			if r.Grants && r.State == Unrecorded && r.Item.Tier != tier.Destructive {
				r.State, r.Entries = Covered, []*manifest.Entry{entry}
			}
		}
	}
}

// holdsWithoutItem is true for a note on a whole file, and for a setting that
// needs no entry but has one, perhaps because a team wants it to stay.
// values remembers the file's values by key.
func (f *File) holdsWithoutItem(entry *manifest.Entry, values map[string]map[string]bool) bool {
	if entry.Section == manifest.Whole {
		return entry.Digest == "" && !f.Absent
	}
	if entry.Section != manifest.Settings || f.Document == nil {
		return false
	}
	if values[entry.Key] == nil {
		values[entry.Key] = map[string]bool{}
		if value := f.Document.Root().Get(keys.ParsePath(entry.Key)...); value != nil {
			values[entry.Key] = collect.Set(append([]*document.Node{value}, value.Elements()...), (*document.Node).Canonical)
		}
	}
	return values[entry.Key][entry.Value]
}

// pairEdited marks an unrecorded grant as Changed where an entry describes its
// earlier form, so that an edit is one finding. It returns the entries left over.
func pairEdited(rows []*Row, entries []*manifest.Entry) []*manifest.Entry {
	rows = collect.Where(rows, func(row *Row) bool { return row.Grants && row.State == Unrecorded })
	earlier := agent.PairEdits(
		collect.Map(entries, func(entry *manifest.Entry) agent.Identity { return entry.Identity }),
		collect.Map(rows, func(row *Row) agent.Identity { return row.Item.Identity }))
	paired := map[*manifest.Entry]bool{}
	for i, row := range rows {
		if earlier[i] < 0 {
			continue
		}
		entry := entries[earlier[i]]
		staysGuard := row.Guards && entry.Kind != agent.Setting && entry.Stable() == row.Item.Stable()
		if entry.Guard && !staysGuard {
			row.Replaces = entry // an approval must not retire a guard
			continue
		}
		row.State, row.Entries, paired[entry] = Changed, []*manifest.Entry{entry}, true
	}
	return slices.DeleteFunc(entries, func(entry *manifest.Entry) bool { return paired[entry] })
}

// meetWidened returns the entries without the guards that a broader live one covers.
// A widened hook runs more often, so it needs approval, which replaces its old entry.
func (f *File) meetWidened(rows []*Row, entries []*manifest.Entry) []*manifest.Entry {
	cover := agent.CoverIn(f.Items) // rows has one for each item, in order
	return slices.DeleteFunc(entries, func(entry *manifest.Entry) bool {
		if !entry.Guard {
			return false
		}
		i := cover(entry.Identity)
		switch {
		case i < 0:
			return false
		case !rows[i].Grants:
		case rows[i].State == Unrecorded:
			rows[i].State, rows[i].Entries = Changed, []*manifest.Entry{entry}
		case rows[i].State == Recorded && slices.ContainsFunc(rows[i].Entries, IsGuard):
			f.Stale = append(f.Stale, entry)
		}
		return true
	})
}
