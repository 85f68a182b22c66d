package review

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

// Version 1 of the manifest approves some files by a digest, where later versions review each rule and setting.

// view returns a file as the manifest's version reviews it: under version 1, with its former digest as its last item.
func (t Terms) view(file *agent.File) *agent.File {
	if file.Former == nil || t.Version() > format.V1 {
		return file
	}
	withDigest := *file
	withDigest.Items = append(slices.Clip(file.Items), *file.Former)
	return &withDigest
}

// digestRow returns the row of the file's former digest, or nil.
func (f *File) digestRow() *Row {
	if n := len(f.Rows); n > 0 && f.Former != nil && f.Rows[n-1].Item != nil && f.Rows[n-1].Item.Identity == f.Former.Identity {
		return f.Rows[n-1]
	}
	return nil
}

// deferToDigest lets the digest answer for the file's rules and settings, so that an edit is one finding and one approval.
// Where the base has the same digest and has given them entries of their own, they answer for themselves.
func (f *File) deferToDigest() {
	digest := f.digestRow()
	if digest == nil || digest.State == Recorded && digest.Entries[0].Expanded {
		return
	}
	for _, row := range f.Rows {
		if row != digest && !row.isServer() {
			row.State, row.Entries, row.Loosens, row.underDigest = Recorded, nil, nil, true
			if digest.State == Recorded {
				row.Entries = digest.Entries
			}
		}
	}
	f.Missing = slices.DeleteFunc(f.Missing, func(missing Missing) bool { return missing.Entry.Implied })
}

// isServer reports whether the row is an MCP server, which always had an entry of its own.
func (r *Row) isServer() bool { return r.Item != nil && r.Item.Kind == agent.Server }

// expandDigest gives each rule and setting that an approved digest covers an entry, with the digest's review.
func (r *recorder) expandDigest(file *File, digest *Row) {
	if digest.State != Recorded {
		return // what fails now must not pass afterwards
	}
	review := digest.Entries[0].Review
	for _, row := range collect.Where(file.Rows, func(row *Row) bool { return row.underDigest }) {
		if row.Item != nil {
			own := *row
			own.State, own.Entries = Unrecorded, nil
			r.write(file, &own, reviewFor(row, review))
			continue
		}
		r.noteRow(file, row)
		entry := &manifest.Entry{File: file.Key(), Section: manifest.Rules, Ordered: row.Rule.Ordered.Masked(), Review: reviewFor(row, review)}
		r.mark(entry, row)
		r.edit.Add(entry, nil)
	}
}

// reviewFor leaves a guard without the expiry and accepts, which concern grants.
func reviewFor(row *Row, review manifest.Review) manifest.Review {
	if row.Grants {
		return review
	}
	return manifest.Review{}
}

// retireDigest removes a former digest. Its reason and accepts stay, as a note on the file.
func (r *recorder) retireDigest(file *File) {
	for _, entry := range collect.Where(file.EntriesIn(manifest.Whole), func(entry *manifest.Entry) bool { return entry.Digest != "" }) {
		if entry.Reason == "" {
			r.edit.Remove(entry)
		} else {
			note := &manifest.Entry{File: entry.File, Section: manifest.Whole, Identity: agent.Identity{Kind: agent.Content}}
			note.Reason, note.Accept = entry.Reason, entry.Accept
			r.edit.Replace(entry, note)
		}
	}
}
