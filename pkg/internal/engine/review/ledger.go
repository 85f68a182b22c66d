// Package review holds an inventory against a manifest. The checks report what
// it finds, and init, approve and prune record it.
package review

import (
	"slices"
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

// Ledger is the outcome for every agent file, in the inventory's order.
type Ledger struct {
	Terms
	Files []*File

	digests ScriptDigest
	entries map[string][]*manifest.Entry
	byKey   map[string]*File
	// ordered remembers the answers of reviewed, which each file asks for about all of its configuration.
	ordered map[string][]agent.OrderedRule
	// moved holds the entries that have followed their grant to another file.
	moved []*manifest.Entry
}

// ScriptDigest returns the current digest of a repository file.
type ScriptDigest func(path string) string

// File is the outcome for one agent file.
type File struct {
	*agent.File
	// Entries are the manifest's for this file.
	Entries []*manifest.Entry
	Rows    []*Row
	// Stale holds the approvals whose grant is gone.
	Stale   []*manifest.Entry
	Missing []Missing
	// Assessments rate the allow rules, and any default that allows.
	Assessments []agent.Assessment
	// Err says why the analysis is incomplete.
	Err error

	hasExceptions bool
	// exceptions remembers the answers of exceptionsIn.
	exceptions map[manifest.Section][2]bool
	// inUse marks the entries that describe the file as it is.
	inUse map[*manifest.Entry]bool
	// These indexes of Rows are built when they are first needed.
	bySubject map[string][]*Row
	byStart   map[position][]*Row
}

// State says how a row stands with the manifest.
type State int

// The states.
const (
	// Unrecorded has no entry.
	Unrecorded State = iota
	// Changed has an entry for an earlier form.
	Changed
	// Covered has no entry, but allows nothing that broader entries do not.
	Covered
	// Recorded has an entry, or needs none.
	Recorded
)

// Row is a live rule or item.
type Row struct {
	// One of Rule and Item is set, except for a loosening that no live rule causes.
	Rule *agent.Rule
	Item *agent.Item
	// Subject is masked. Key is the same for respellings, and across revisions.
	Subject, Key string
	Span         finding.Span

	// Grants marks what needs approval, Guards what is recorded as required, and Excepts an exception among guards.
	Grants, Guards, Excepts bool
	State                   State
	// Entries record the row, cover it, or describe its earlier form, as State says.
	Entries []*manifest.Entry
	// Replaces is the guard in whose place the row stands, or nil.
	Replaces *manifest.Entry
	// ChangedScripts lists the scripts that differ from their approval.
	ChangedScripts []string
	// Unlisted holds what the item runs unpinned that its entry does not own up to.
	Unlisted []string
	// Since is the manifest version that first reviews the row, and PendingSince the first that finds its entry wanting.
	Since, PendingSince format.Version
	// Unwatched lists the scripts that only a later manifest would hold the row to.
	Unwatched []string
	// Weakens marks an exception that is reported through the guard that it opens.
	Weakens bool

	// Assessment rates an allow rule. Loosens shows a call that an ordered rule newly lets through.
	Assessment *agent.Assessment
	Loosens    *agent.Change

	// narrows marks an exception among allow rules.
	narrows bool
	// underDigest marks a row for which the file's former digest answers.
	underDigest bool
}

// MovedFrom returns the entry of another file that approves the row, or nil.
func (r *Row) MovedFrom() *manifest.Entry {
	if r.State != Recorded || len(r.Entries) == 0 {
		return nil
	}
	return r.Entries[0].MovedFrom
}

// Inherited reports whether the row passes only on entries that nobody has reviewed.
func (r *Row) Inherited() bool {
	return r.Grants && r.State >= Covered && slices.ContainsFunc(r.Entries, func(entry *manifest.Entry) bool { return entry.Inherited })
}

// Pending reports whether the row fails the gate for want of an approval.
func (r *Row) Pending() bool { return r.Grants && r.State <= Changed }

// Tier returns the row's tier, and whether it has one.
func (r *Row) Tier() (tier.Tier, bool) {
	switch {
	case r.Assessment != nil:
		return r.Assessment.Tier, true
	case r.Loosens != nil && !r.Loosens.Assumed:
		return r.Loosens.Tier, true
	case r.Item != nil && r.Item.Grants:
		return r.Item.Tier, true
	default:
		return tier.Unclassified, false
	}
}

// Expiry returns the entry whose date ends the row's approval, or nil. Of
// the row's own entries the latest counts. Of those that cover it the earliest does, as it needs them all.
func (r *Row) Expiry() *manifest.Entry {
	var decisive *manifest.Entry
	for _, entry := range r.Entries {
		switch {
		case entry.Expires.IsZero() && r.State == Recorded:
			return nil
		case entry.Expires.IsZero():
		case decisive == nil,
			r.State == Recorded && entry.Expires.After(decisive.Expires),
			r.State != Recorded && !entry.Expires.After(decisive.Expires):
			decisive = entry
		}
	}
	return decisive
}

// Expired reports whether an entry's last day, in UTC, is over.
func Expired(entry *manifest.Entry, now time.Time) bool {
	return entry != nil && !entry.Expires.IsZero() && !now.Before(entry.Expires.AddDate(0, 0, 1))
}

// Missing is a required guard that is gone or weaker.
type Missing struct {
	Entry *manifest.Entry
	// Demands is the preset or policy that requires it, or nil for the manifest.
	Demands *manifest.Demands
	// Span is the list that it left, or what weakens it.
	Span finding.Span
	// Example is a call that it stopped, where there is one, and Now that call's verdict.
	Example agent.Call
	Now     agent.Verdict
	// Exception is the rule that opens it, or nil.
	Exception *agent.Rule
	// OffBy is the setting that switches it off, if one does.
	OffBy string
	// Since is the manifest version that first misses it.
	Since format.Version
}

// File returns the outcome for a file's Key, or nil.
func (l *Ledger) File(key string) *File { return l.byKey[key] }

// IsStale reports whether an entry of the manifest has lost its grant.
func (l *Ledger) IsStale(entry *manifest.Entry) bool {
	file := l.File(entry.File)
	return file != nil && slices.Contains(file.Stale, entry)
}

// RowsNamed returns the rows with a subject.
func (f *File) RowsNamed(subject string) []*Row {
	if f.bySubject == nil {
		f.bySubject = collect.Groups(f.Rows, func(row *Row) string { return row.Subject })
	}
	return f.bySubject[subject]
}

// Whole returns the entry for the file as a whole, or nil.
func (f *File) Whole() *manifest.Entry {
	if n := len(f.Entries); n > 0 && f.Entries[n-1].Section == manifest.Whole {
		return f.Entries[n-1]
	}
	return nil
}

// InUse reports whether an entry describes something that the file holds, scripts and all.
func (f *File) InUse(entry *manifest.Entry) bool { return f.inUse[entry] }

func (f *File) markInUse(entries ...*manifest.Entry) {
	if f.inUse == nil {
		f.inUse = map[*manifest.Entry]bool{}
	}
	for _, entry := range entries {
		f.inUse[entry] = true
	}
}
