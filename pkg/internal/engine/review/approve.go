package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Request says what to approve or drop.
type Request struct {
	Subjects []string
	// All takes every grant that has no entry of its own.
	All bool
	// File limits the request to one agent file.
	File string
	// Everywhere takes a subject in each file that holds it.
	Everywhere bool
	// Review is merged into each entry's. NoExpiry removes an expiry.
	Review   manifest.Review
	NoExpiry bool
	Now      time.Time
}

func (q Request) merge(old manifest.Review) manifest.Review {
	old.Reason, old.Inherited = cmp.Or(secret.Mask(q.Review.Reason), old.Reason), false
	if q.setsExpiry() {
		old.Expires = q.Review.Expires
	}
	for _, check := range q.Review.Accept {
		if !slices.Contains(old.Accept, check) {
			old.Accept = append(slices.Clip(old.Accept), check)
		}
	}
	return old
}

func (q Request) setsExpiry() bool { return q.NoExpiry || !q.Review.Expires.IsZero() }

func (l *Ledger) filesFor(q Request) ([]*File, error) {
	if q.File == "" {
		return l.Files, nil
	}
	if files := collect.Where(l.Files, func(file *File) bool { return file.Key() == q.File || file.Path == q.File }); len(files) > 0 {
		return files, nil
	}
	return nil, fmt.Errorf("%s is not an agent file here; see permgate list", q.File)
}

// Approve records the requested grants. It retires no guard.
func (l *Ledger) Approve(q Request) (Outcome, error) {
	files, err := l.filesFor(q)
	if err != nil {
		return Outcome{}, err
	}
	r := l.recorder()
	chosen := map[*Row]bool{}
	for _, subject := range q.Subjects {
		file, rows, err := findRows(files, secret.Mask(subject), q.Everywhere)
		if err != nil {
			return Outcome{}, err
		}
		if len(rows) == 0 {
			if err := r.annotate(file, q); err != nil {
				return Outcome{}, err
			}
		}
		for _, row := range rows {
			if row.Since > l.Version() {
				return Outcome{}, fmt.Errorf("%s needs version %d of the manifest; run permgate upgrade, which records it", row.Subject, row.Since)
			}
			if entry := row.Expiry(); Expired(entry, q.Now) && !q.setsExpiry() {
				return Outcome{}, fmt.Errorf("the approval of %s expired on %s; add --expires with a new date, or never",
					row.Subject, entry.Expires.Format(time.DateOnly))
			}
			chosen[row] = true
		}
	}
	for _, file := range files {
		if file.Err != nil {
			return Outcome{}, fmt.Errorf("%s: %w", file.Key(), file.Err)
		}
		r.approveRows(file, chosen, q)
	}
	return r.outcome()
}

// approveRows records a file's chosen rows and, for a request for all, every grant that is due.
func (r *recorder) approveRows(file *File, chosen map[*Row]bool, q Request) {
	ordered := map[string]bool{}
	for _, row := range file.Rows {
		unapproved := (row.State != Recorded || len(row.Unwatched) > 0) && !row.Weakens
		renewed := q.setsExpiry() && Expired(row.Expiry(), q.Now)
		switch due := q.All && row.Grants && (unapproved || renewed); {
		case !chosen[row] && !due, row.Since > r.version:
		case file.isOrdered(row):
			ordered[row.Subject] = true
			r.note(Approved, file, row.Subject)
		default:
			r.write(file, row, q.merge(row.startingReview()))
		}
	}
	if len(ordered) > 0 {
		r.approveRules(file, file.rulesWith(ordered), ordered, q)
	}
}

// annotate records a review for a file that has no digest, to accept findings that belong to no entry.
func (r *recorder) annotate(file *File, q Request) error {
	if q.Review.Reason == "" || q.setsExpiry() || file.Key() == manifest.MainFile {
		return fmt.Errorf("%s is a file, not a grant; to approve its grants use --all --file %[1]s", file.Key())
	}
	entry := &manifest.Entry{File: file.Key(), Identity: agent.Identity{Kind: agent.Content}, Review: q.merge(manifest.Review{})}
	if old := file.Whole(); old != nil {
		entry.Review = q.merge(manifest.Review{Accept: old.Accept})
		r.edit.Replace(old, entry)
	} else {
		r.edit.Add(entry, nil)
	}
	r.note(Approved, file, file.Key())
	return nil
}

// findRows returns the rows that a subject names, or else the file whose path it is.
// The path of a changed script names all that run it.
func findRows(files []*File, subject string, everywhere bool) (*File, []*Row, error) {
	runsScript := func(row *Row) bool { return slices.Contains(row.ChangedScripts, subject) }
	if users := collect.Flat(files, func(file *File) []*Row { return collect.Where(file.Rows, runsScript) }); len(users) > 0 {
		return nil, users, nil
	}
	found := map[*File][]*Row{}
	for _, file := range files {
		found[file] = file.rowsMeaning(subject)
		if grants := collect.Where(found[file], func(row *Row) bool { return row.Grants }); len(grants) > 0 {
			found[file] = grants
		}
	}
	holding := collect.Where(files, func(file *File) bool { return len(found[file]) > 0 || file.Key() == subject && !file.Absent })
	pending := collect.Where(files, func(file *File) bool { return slices.ContainsFunc(found[file], (*Row).Pending) })
	if len(pending) == 1 && !everywhere {
		holding = pending
	}
	if len(holding) == 0 {
		return nil, nil, fmt.Errorf("no agent file grants %s; permgate list shows the subjects, and --drop retires a guard", subject)
	}
	return holding[0], collect.Flat(holding, func(file *File) []*Row { return found[file] }), unambiguous(holding, subject, everywhere)
}

func unambiguous(files []*File, subject string, everywhere bool) error {
	if len(files) == 1 || everywhere {
		return nil
	}
	paths := collect.Map(files, (*File).Key)
	return fmt.Errorf("%s is in %s; choose one with --file, or all with --everywhere", subject, strings.Join(paths, " and "))
}

// rowsMeaning returns the rows with that subject, or else with another spelling of it.
func (f *File) rowsMeaning(subject string) []*Row {
	rows := f.RowsNamed(subject)
	if len(rows) == 0 && subject == f.Key() && f.Former != nil {
		// The path approved all of this while the file had a digest, and scripts rely on it.
		return collect.Where(f.Rows, func(row *Row) bool { return row.Grants && row.Pending() && !row.isServer() })
	}
	if policy := f.ListPolicy(); policy != nil && len(rows) == 0 {
		key := listKey(policy, subject, agent.Allow)
		return collect.Where(f.Rows, func(row *Row) bool { return row.Key == key })
	}
	return rows
}

// Drop retires the requested guards. stillLive lists those that the files still
// hold, which must not be recorded again in the same run.
func (l *Ledger) Drop(q Request) (outcome Outcome, stillLive []Step, err error) {
	files, err := l.filesFor(q)
	if err != nil {
		return Outcome{}, nil, err
	}
	r := l.recorder()
	ordered := map[*File][]*manifest.Entry{}
	for _, subject := range q.Subjects {
		entries, err := findGuards(files, secret.Mask(subject), q.Everywhere)
		if err != nil {
			return Outcome{}, nil, err
		}
		for _, entry := range entries {
			file := l.File(entry.File)
			r.note(Dropped, file, entry.Subject())
			switch missing := file.lacks(entry); {
			case missing && file.ListPolicy() == nil && entry.Section == manifest.Rules:
				ordered[file] = append(ordered[file], entry)
			case missing:
				r.retire(file, entry)
			default:
				stillLive = append(stillLive, r.steps[len(r.steps)-1])
				r.retire(file, entry)
			}
		}
	}
	for _, file := range files {
		if ordered[file] != nil {
			r.setRules(file, file.rulesWith(collect.Set(ordered[file], (*manifest.Entry).Subject)))
		}
	}
	outcome, err = r.outcome()
	return outcome, stillLive, err
}

// retire stops requiring a guard. One that is a live grant too keeps its approval.
func (r *recorder) retire(file *File, entry *manifest.Entry) {
	if entry.Guard && slices.ContainsFunc(file.Rows, func(row *Row) bool { return row.Grants && row.ownEntry() == entry }) {
		approval := *entry
		approval.Guard = false
		r.edit.Replace(entry, &approval)
		return
	}
	r.edit.Remove(entry)
}

// Retirable returns the missing guards that the manifest alone requires.
func (f *File) Retirable() []*manifest.Entry {
	own := collect.Where(f.Missing, func(m Missing) bool { return m.Demands == nil })
	return collect.Map(own, func(m Missing) *manifest.Entry { return m.Entry })
}

func (f *File) lacks(entry *manifest.Entry) bool {
	return slices.ContainsFunc(f.Missing, func(m Missing) bool { return m.Entry == entry })
}

// findGuards returns the guard entries that a subject names, preferring those that are
// missing. A file's path names all that are missing from it, and none that is in force.
func findGuards(files []*File, subject string, everywhere bool) ([]*manifest.Entry, error) {
	var lacking []*File
	found := map[*File][]*manifest.Entry{}
	for _, file := range files {
		if file.Key() == subject {
			if missing := file.Retirable(); len(missing) > 0 {
				return missing, nil
			}
			return nil, fmt.Errorf("%s lacks no guard that the manifest lists; name each one to retire", subject)
		}
		found[file] = collect.Where(file.Entries, func(entry *manifest.Entry) bool {
			respelt := manifest.Entry{Section: entry.Section, Rule: subject}
			return IsGuard(entry) && (entry.Subject() == subject || entry.List() != 0 && file.KeyOf(entry) == file.KeyOf(&respelt))
		})
		if missing := collect.Where(found[file], file.lacks); len(missing) > 0 {
			found[file], lacking = missing, append(lacking, file)
		}
	}
	holding := collect.Where(files, func(file *File) bool { return len(found[file]) > 0 })
	if len(lacking) == 1 || len(lacking) > 1 && everywhere {
		holding = lacking
	}
	if len(holding) == 0 {
		return nil, fmt.Errorf("the manifest lists no guard %s; one that a preset or policy requires cannot be dropped", subject)
	}
	return collect.Flat(holding, func(file *File) []*manifest.Entry { return found[file] }), unambiguous(holding, subject, everywhere)
}

// NeedReadable refuses to speak of all grants while a file's are unknown. only may name the one file that matters.
func (l *Ledger) NeedReadable(only string) error {
	for _, file := range l.Files {
		if file.Broken && file.Since <= l.Version() && (only == "" || only == file.Key()) {
			return fmt.Errorf("nothing was approved: %w", file.Defect())
		}
	}
	return nil
}
