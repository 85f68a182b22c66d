package review

import (
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// An exception, such as Read(!x), reaches only the rules before it in its list.
// So wherever a list has one, its order counts, in the manifest as in the file.

func (r *Row) isException() bool { return r.Excepts || r.narrows }

// weighExceptions frees the unrecorded exceptions if they reopen nothing, and
// marks those that a missing guard already reports.
func (f *File) weighExceptions(policy agent.ListPolicy) error {
	var unrecorded []*Row
	var others []agent.Rule
	for _, row := range f.Rows {
		switch {
		case row.Excepts && row.State == Unrecorded:
			unrecorded = append(unrecorded, row)
		case row.Guards || row.Excepts:
			others = append(others, agent.Rule{Text: row.Subject, Verdict: row.Rule.Verdict, Span: row.Span})
		}
	}
	if len(unrecorded) == 0 {
		return nil
	}
	gaps, err := policy.Gaps(others)
	if err != nil {
		return err
	}
	for _, row := range unrecorded {
		row.Grants = len(gaps) > 0
		isRow := func(exception *agent.Rule) bool { return exception != nil && exception.Span == row.Span }
		row.Weakens = slices.ContainsFunc(f.Missing, func(m Missing) bool { return isRow(m.Exception) })
		for _, gap := range gaps {
			if isRow(gap.Exception) {
				row.Loosens = &agent.Change{Example: gap.Example, Before: others[gap.Required].Verdict, After: gap.Now}
			}
		}
	}
	return nil
}

// findReopened sends an approved allow rule back to review where it has lost an exception that it was approved with.
func (f *File) findReopened(policy agent.ListPolicy) error {
	changes, err := policy.Reopened(collect.Map(f.EntriesIn(manifest.Allow), (*manifest.Entry).Subject))
	if len(changes) == 0 {
		return err
	}
	bySpan := collect.Groups(changes, func(change agent.Change) finding.Span { return change.Span })
	for _, row := range f.Rows {
		for _, change := range bySpan[row.Span] {
			if row.State == Recorded && row.Rule.Text == change.Subject {
				row.State, row.Loosens = Changed, &change
			}
		}
	}
	return err
}

// Reopened reports whether the row is an approved allow rule that has lost an exception.
func (r *Row) Reopened() bool {
	return r.State == Changed && r.Loosens != nil && r.Rule != nil && r.Rule.Ordered == nil && r.Rule.Allows()
}

// rulesAfter returns the rows that follow a rule in its list, where their order counts.
func (f *File) rulesAfter(row *Row) []*Row {
	if row.Rule == nil || !f.hasExceptions {
		return nil
	}
	return collect.Where(f.Rows[slices.Index(f.Rows, row)+1:], func(later *Row) bool {
		return later.Rule != nil && later.Rule.Verdict == row.Rule.Verdict
	})
}

// isRepeated reports whether a rule comes again past an exception, or an exception among guards comes again.
// The last one decides, so that is the one to record.
func (f *File) isRepeated(row *Row) bool {
	crossed := row.Excepts
	return slices.ContainsFunc(f.rulesAfter(row), func(later *Row) bool {
		crossed = crossed || later.isException()
		return crossed && later.Key == row.Key && !row.narrows
	})
}

// successor returns the entry that a rule's new entry must precede, or nil for the end of the list.
func (f *File) successor(row *Row) *manifest.Entry {
	later := f.rulesAfter(row)
	if !row.isException() {
		first := slices.IndexFunc(later, (*Row).isException)
		if first < 0 {
			return nil
		}
		later = later[first:]
	}
	follows := collect.Set(collect.Where(later, func(other *Row) bool { return other.isException() || !f.isNarrowing(other.ownEntry()) }), (*Row).ownEntry)
	entries := f.EntriesIn(manifest.ListOf(row.Rule.Verdict))
	if row.Reopened() {
		// Its entry moves past each exception that no longer reaches it.
		for i, entry := range slices.Backward(entries) {
			if !follows[entry] && f.isNarrowing(entry) {
				entries = entries[i+1:]
				break
			}
		}
	}
	next, _ := collect.First(entries, func(entry *manifest.Entry) bool { return follows[entry] && entry != row.ownEntry() })
	return next
}

func (f *File) isNarrowing(entry *manifest.Entry) bool {
	return entry != nil && f.ListPolicy().Role(entry.Rule, entry.List()) == agent.Narrowing
}

// exceptionsIn reports whether a list has an exception in the file, and whether it has one in the manifest.
func (f *File) exceptionsIn(list manifest.Section) (isLive, isRecorded bool) {
	if f.exceptions == nil {
		f.exceptions = map[manifest.Section][2]bool{}
	}
	known, found := f.exceptions[list]
	if !found {
		known[0] = slices.ContainsFunc(f.Rows, func(row *Row) bool { return row.isException() && manifest.ListOf(row.Rule.Verdict) == list })
		known[1] = slices.ContainsFunc(f.EntriesIn(list), func(entry *manifest.Entry) bool {
			return f.isNarrowing(entry) || f.ListPolicy().Role(entry.Rule, entry.List()) == agent.Excepting
		})
		f.exceptions[list] = known
	}
	return known[0], known[1]
}

// takeFileOrder prepares a sorted list for its first exception.
func (r *recorder) takeFileOrder(file *File, list manifest.Section) {
	if r.written[[2]string{file.Key(), string(list)}] {
		return
	}
	r.written[[2]string{file.Key(), string(list)}] = true
	place := map[*manifest.Entry]int{}
	for i, row := range file.Rows {
		if row.Rule != nil && manifest.ListOf(row.Rule.Verdict) == list {
			place[row.ownEntry()] = i + 1
		}
	}
	inFileOrder := func(a, b *manifest.Entry) int { return place[a] - place[b] }
	r.edit.Sort(file.Key(), list, inFileOrder)
	isListed := collect.Groups(file.Entries, func(entry *manifest.Entry) bool { return entry.Section == list })
	slices.SortStableFunc(isListed[true], inFileOrder)
	file.Entries = slices.Concat(isListed[true], isListed[false])
}
