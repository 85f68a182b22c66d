package review

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// markVersions notes which manifest version first reviews each row, and first misses each guard.
func (f *File) markVersions() {
	for _, row := range f.Rows {
		row.Since = f.Since
		if row.Item != nil {
			row.Since = max(row.Since, row.Item.Since)
		} else if row.Rule != nil {
			row.Since = max(row.Since, row.Rule.Since)
		}
		row.PendingSince = max(row.PendingSince, row.Since)
	}
	for i, missing := range f.Missing {
		f.Missing[i].Since = max(f.Since, missing.Since)
		isDoubted := func(subject string) bool { return secret.Mask(subject) == missing.Entry.Subject() }
		if missing.Entry.Implied || slices.ContainsFunc(f.Doubted, isDoubted) {
			f.Missing[i].Since = max(f.Since, format.V2)
		}
	}
	// An implied entry is not in the file, so nobody could prune it.
	f.Stale = slices.DeleteFunc(f.Stale, func(entry *manifest.Entry) bool { return entry.Implied })
}

// Outdated reports whether an upgrade would record something for the row.
func (l *Ledger) Outdated(row *Row) bool {
	isLater := func(script agent.Script) bool {
		return script.Since > l.Version() || l.Version() < format.V2 && script.Digest != digest.Plain(script.Digest)
	}
	restsOnBase := func(entry *manifest.Entry) bool { return entry.Implied || slices.ContainsFunc(entry.Scripts, isLater) }
	return l.isNew(row) || row.underDigest || len(row.Unwatched) > 0 || slices.ContainsFunc(row.Entries, restsOnBase)
}

// isNew reports whether a row needs an entry that the manifest's version has no place for.
func (l *Ledger) isNew(row *Row) bool {
	return row.Since > l.Version() && (row.Pending() || row.unrecordedGuard())
}

// Upgrade raises the manifest to the latest version, and records what its own did not cover.
// It approves nothing that fails under the manifest as it is.
func (l *Ledger) Upgrade() (Outcome, error) {
	r := l.upgrade()
	for _, file := range l.Files {
		if file.digestRow() != nil {
			r.retireDigest(file)
		}
	}
	return r.outcome()
}

// Implied returns the manifest with the entries that Upgrade would write. Made from a base
// revision, it lets a change be judged as under the latest version.
func (l *Ledger) Implied() *manifest.Manifest {
	implied := l.upgrade().edit.Implied()
	for _, entry := range implied.Entries {
		if file := l.File(entry.File); file != nil && entry.Section == manifest.Whole {
			entry.Expanded = file.digestRow() != nil && file.digestRow().State == Recorded
		}
	}
	return implied
}

func (l *Ledger) upgrade() *recorder {
	r := l.recorder()
	r.version, r.inheriting = format.Latest, true
	r.edit.Upgrade()
	for _, file := range l.Files {
		r.completeEntries(file)
		if digest := file.digestRow(); digest != nil {
			r.expandDigest(file, digest)
		}
		ordered := map[string]bool{}
		for _, row := range collect.Where(file.Rows, l.isNew) {
			if file.isOrdered(row) {
				ordered[row.Subject] = true
				r.noteRow(file, row)
			} else {
				r.write(file, row, row.startingReview())
			}
		}
		if len(ordered) > 0 {
			r.setRules(file, file.rulesWith(ordered))
		}
	}
	return r
}

// completeEntries adds to each entry what only a later version watches. The digests that it has stay as they are.
func (r *recorder) completeEntries(file *File) {
	rows := collect.Groups(file.Rows, func(row *Row) string { return row.Key })
	for _, entry := range file.Entries {
		if entry.List() != 0 && len(entry.Scripts) == 0 {
			continue
		}
		complete := *entry
		complete.Scripts = collect.Map(entry.Scripts, func(script agent.Script) agent.Script {
			if today := r.digests(script.Path); script.Digest == digest.Plain(script.Digest) {
				script.Digest += strings.TrimPrefix(today, digest.Plain(today))
			}
			return script
		})
		if live := rows[file.KeyOf(entry)]; len(live) > 0 && live[0].Item != nil {
			isLater := func(script agent.Script) bool { return script.Since > entry.Watches }
			complete.Scripts = withOthers(complete.Scripts, collect.Where(live[0].Item.Scripts, isLater))
			complete.Unfollowed = live[0].Item.Unfollowed
			if len(live[0].Unwatched) > 0 {
				r.noteRow(file, live[0])
			}
		}
		r.edit.Replace(entry, &complete)
	}
}
