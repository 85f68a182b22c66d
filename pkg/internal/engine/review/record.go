package review

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Outcome is an edited manifest and what was done to it.
type Outcome struct {
	Manifest *manifest.Manifest
	Steps    []Step
}

// Step is one change to the manifest.
type Step struct {
	Action        Action
	File, Subject string
	// Unfollowed lists what an approved grant runs that its approval cannot cover.
	Unfollowed []string
}

// Approves reports whether the step approves a grant.
func (s Step) Approves() bool { return s.Action == Approved }

// Action says what a Step did.
type Action string

// The actions.
const (
	Approved Action = "approved"
	Required Action = "required"
	Dropped  Action = "dropped"
	Pruned   Action = "pruned"
	Moved    Action = "moved"
)

// recorder applies one command's changes.
type recorder struct {
	*Ledger
	edit *manifest.Editor
	// version is that of the manifest once it is written.
	version format.Version
	steps   []Step
	// written keeps respellings of one rule from getting an entry each.
	written map[[2]string]bool
	// inheriting says that grants are recorded as they were found, without a review.
	inheriting bool
}

func (l *Ledger) recorder() *recorder {
	r := &recorder{Ledger: l, edit: l.Manifest.Edit(), version: l.Version(), written: map[[2]string]bool{}}
	r.recordMoves()
	return r
}

func (r *recorder) outcome() (Outcome, error) {
	result, err := r.edit.Result()
	return Outcome{Manifest: result, Steps: r.steps}, err
}

func (r *recorder) note(action Action, file *File, subject string) {
	r.steps = append(r.steps, Step{Action: action, File: file.Key(), Subject: subject})
}

// noteRow notes that a row was recorded as it stands.
func (r *recorder) noteRow(file *File, row *Row) {
	if row.Grants {
		r.note(Approved, file, row.Subject)
	} else {
		r.note(Required, file, row.Subject)
	}
}

// write gives a row an entry with that review, or brings its entry up to date.
func (r *recorder) write(file *File, row *Row, review manifest.Review) {
	if r.written[[2]string{file.Key(), row.Key}] || file.isRepeated(row) {
		return
	}
	r.written[[2]string{file.Key(), row.Key}] = true

	entry := &manifest.Entry{File: file.Key(), Review: review}
	step := Step{Action: Required, File: file.Key(), Subject: row.Subject}
	if row.Item != nil {
		entry.Section, entry.Identity, entry.Guard = manifest.SectionOf(row.Item.Kind), row.Item.Identity, row.Guards
		entry.Scripts, entry.Unfollowed, step.Unfollowed = row.Item.Scripts, row.Item.Unfollowed, row.Item.Unfollowed
	} else {
		entry.Section, entry.Rule = manifest.ListOf(row.Rule.Verdict), row.Subject
	}
	if r.mark(entry, row); row.Grants {
		step.Action = Approved
	}
	r.steps = append(r.steps, step)

	old := row.ownEntry()
	if old == nil && entry.Section == manifest.Whole {
		if old = file.Whole(); old != nil && review.Reason == "" {
			entry.Reason, entry.Accept = old.Reason, old.Accept // they concern the file, not its digest
		}
	}
	if old == nil {
		r.add(file, row, r.storable(entry))
		return
	}
	entry.Rule, entry.Guard = old.Rule, old.Guard || entry.Guard && row.State != Recorded
	asToday := func(script agent.Script) agent.Script {
		return agent.Script{Path: script.Path, Digest: r.digests(script.Path)}
	}
	entry.Scripts = withOthers(entry.Scripts, collect.Map(agent.AsRunning(old.Scripts, entry.Scripts), asToday)) // a person may have added paths
	if row.Reopened() {
		r.edit.Remove(old)
		r.edit.Add(r.storable(entry), file.successor(row))
		return
	}
	r.edit.Replace(old, r.storable(entry))
}

// mark tells a reader of the manifest whether a grant is tier 4, and whether anyone has reviewed it.
func (r *recorder) mark(entry *manifest.Entry, row *Row) {
	isRoot := entry.Section == manifest.Whole && entry.File == manifest.MainFile // the top level has no place for marks
	if !row.Grants || isRoot || r.version < format.V2 {
		return
	}
	rated, _ := row.Tier()
	entry.Destructive = rated == tier.Destructive && !row.Excepts
	entry.Inherited = entry.Inherited || r.inheriting && entry.Reason == ""
}

// add gives a row its first entry: in the file's order where exceptions make that count, and otherwise in sorted order.
func (r *recorder) add(file *File, row *Row, entry *manifest.Entry) {
	if row.Rule == nil {
		r.edit.AddSorted(entry)
		return
	}
	switch isLive, isRecorded := file.exceptionsIn(entry.Section); {
	case isLive && !isRecorded:
		r.takeFileOrder(file, entry.Section)
		fallthrough
	case isRecorded:
		r.edit.Add(entry, file.successor(row))
	default:
		r.edit.AddSorted(entry)
	}
}

// storable returns an entry without what the manifest's version has no place for.
func (r *recorder) storable(entry *manifest.Entry) *manifest.Entry {
	if r.version < format.V2 {
		entry.Unfollowed = nil
		entry.Scripts = collect.Map(entry.Scripts, func(script agent.Script) agent.Script {
			return agent.Script{Path: script.Path, Digest: digest.Plain(script.Digest)}
		})
	}
	return entry
}

// ownEntry returns the entry that stands for this row, if only in an earlier form.
func (r *Row) ownEntry() *manifest.Entry {
	if len(r.Entries) == 0 || r.State == Covered {
		return nil
	}
	return r.Entries[0]
}

// startingReview returns the review that a row's next entry starts from. A covered
// row keeps the reason and the expiry of what covered it.
func (r *Row) startingReview() manifest.Review {
	var review manifest.Review
	if entry := r.ownEntry(); entry != nil {
		review = entry.Review
		if r.Item != nil && r.Item.Value != entry.Value {
			review.Accept = nil // the risk that was accepted was another value's
		}
		return review
	}
	if len(r.Entries) > 0 {
		review.Reason, review.Inherited = r.Entries[0].Reason, r.Inherited()
	}
	if expiry := r.Expiry(); expiry != nil {
		review.Expires = expiry.Expires
	}
	return review
}

// isOrdered reports whether a row is recorded as part of the file's ordered rules.
func (f *File) isOrdered(row *Row) bool {
	return f.ListPolicy() == nil && row.Item == nil
}

// unrecordedGuard reports whether a row can be recorded as required without approving anything.
func (r *Row) unrecordedGuard() bool {
	return (r.Guards || r.Excepts) && !r.Grants && r.State == Unrecorded
}

// RequireGuards records the live guards that have no entry, but for the subjects in except.
func (l *Ledger) RequireGuards(except []Step) (Outcome, error) {
	r := l.recorder()
	for _, file := range l.Files {
		if file.Broken {
			continue
		}
		var ordered bool
		for _, row := range file.Rows {
			namesRow := func(s Step) bool { return s.File == file.Key() && s.Subject == row.Subject }
			switch {
			case !row.unrecordedGuard() || row.Since > r.version || slices.ContainsFunc(except, namesRow):
			case !file.isOrdered(row):
				r.write(file, row, manifest.Review{})
			case !file.loosened(nil):
				ordered = true
				r.note(Required, file, row.Subject)
			}
		}
		if ordered {
			r.setRules(file, file.liveRules())
		}
	}
	return r.outcome()
}

// Adopt records every grant and guard, in the order of the files.
func (l *Ledger) Adopt() (Outcome, error) {
	r := l.recorder()
	r.inheriting = true
	for _, file := range l.Files {
		for _, row := range file.Rows {
			switch {
			case !row.Grants && !row.Guards && !row.Excepts, row.underDigest:
			case !file.isOrdered(row):
				r.write(file, row, manifest.Review{})
			default:
				r.noteRow(file, row)
			}
		}
		if file.digestRow() == nil {
			r.setRules(file, file.liveRules())
		}
	}
	return r.outcome()
}

// Prune removes the stale approvals, and gives what they covered entries of its own. It never removes a guard.
// It leaves those that were stale in earlier too, if that is not nil.
func (l *Ledger) Prune(earlier *Ledger) (Outcome, error) {
	r := l.recorder()
	for _, file := range l.Files {
		stale := make(map[*manifest.Entry]bool, len(file.Stale))
		var reordered bool
		for _, entry := range file.Stale {
			if isKept := slices.Contains(entry.Accept, "stale-approval"); isKept || earlier != nil && earlier.IsStale(entry) {
				continue
			}
			stale[entry] = true
			r.note(Pruned, file, entry.Subject())
			if file.ListPolicy() == nil && entry.Section == manifest.Rules {
				reordered = true
			} else {
				r.edit.Remove(entry)
			}
		}
		if reordered {
			// The live rules are at least as strict as the reviewed ones, or nothing would be stale.
			r.setRules(file, file.liveRules())
		}
		for _, row := range file.Rows {
			if row.State == Covered && slices.ContainsFunc(row.Entries, func(entry *manifest.Entry) bool { return stale[entry] }) {
				r.write(file, row, row.startingReview())
			}
		}
	}
	return r.outcome()
}

func (f *File) liveRules() []agent.OrderedRule {
	var rules []agent.OrderedRule
	for _, rule := range f.Rules {
		if rule.Ordered != nil {
			rules = append(rules, rule.Ordered.Masked())
		}
	}
	return rules
}

// rulesWith returns the reviewed rules with those named in subjects as they are
// live: added, moved or gone. Where that leaves no other loosening, it is all the live rules.
func (f *File) rulesWith(subjects map[string]bool) []agent.OrderedRule {
	live := f.liveRules()
	if !f.loosened(subjects) {
		return live
	}
	merged := orderedRules(collect.Where(f.Entries, func(entry *manifest.Entry) bool { return !subjects[entry.Subject()] }))
	at := 0
	for _, rule := range live {
		if subjects[secret.Mask(rule.String())] {
			merged = slices.Insert(merged, at, rule)
		}
		at = max(at, slices.Index(merged, rule)+1)
	}
	return merged
}

// setRules makes a file's reviewed rules equal rules with the fewest edits.
func (r *recorder) setRules(file *File, rules []agent.OrderedRule) {
	r.approveRules(file, rules, nil, Request{})
}

// approveRules is setRules, where the entries of the approved subjects get the request's review.
func (r *recorder) approveRules(file *File, rules []agent.OrderedRule, approved map[string]bool, q Request) {
	old := file.EntriesIn(manifest.Rules)
	from, kept := prove.Align(orderedRules(old), rules)
	next := 0 // the first old entry that is not dealt with
	var waiting []*manifest.Entry
	flush := func(before *manifest.Entry, upTo int) {
		for _, entry := range waiting {
			r.edit.Add(entry, before)
		}
		for _, entry := range old[next:upTo] {
			r.edit.Remove(entry)
		}
		waiting, next = nil, upTo+1
	}
	for i, rule := range rules {
		entry := &manifest.Entry{File: file.Key(), Section: manifest.Rules, Ordered: rule}
		if from[i] >= 0 {
			entry.Review, entry.Destructive = old[from[i]].Review, old[from[i]].Destructive
		}
		if approved[entry.Subject()] {
			entry.Review = q.merge(entry.Review)
		}
		if rows := file.RowsNamed(entry.Subject()); len(rows) > 0 && rule.Action == agent.Allow && (from[i] < 0 || approved[entry.Subject()]) {
			r.mark(entry, rows[len(rows)-1])
		}
		if kept[i] {
			flush(old[from[i]], from[i])
			r.edit.Replace(old[from[i]], entry)
		} else {
			waiting = append(waiting, entry)
		}
	}
	flush(nil, len(old))
}
