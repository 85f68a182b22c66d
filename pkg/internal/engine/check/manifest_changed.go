package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

func manifestChanged(facts *Facts) []hit {
	base := facts.Base
	if base == nil {
		return nil
	}
	if base.Manifest == nil {
		return []hit{adoption(facts)}
	}
	hits := loosenedOptions(facts)
	wider := map[[2]string]diff.Change{}
	for _, change := range base.Changes {
		if change.Direction == diff.Wider {
			wider[[2]string{change.Key, secret.Mask(change.Subject)}] = change
		}
	}
	compared := map[string]bool{}
	for _, file := range facts.Ledger.Files {
		then, unapproved := base.Ledger.File(file.Key()), base.Unapproved.File(file.Key())
		if then != nil && unapproved != nil && !file.Broken {
			change := fileChange{facts: facts, now: file, then: then, unapproved: unapproved, wider: wider, told: map[string]*hit{}}
			told := change.hits(facts.Manifest)
			hits = append(append(hits, told...), loosenedOrder(facts, file, told)...)
			compared[file.Key()] = true
		}
	}
	return append(hits, editsOfUnreadFiles(facts, compared)...)
}

func loosening(span finding.Span, subject, message string) hit {
	return hit{Finding: finding.Finding{Span: span, Subject: subject, Message: message, Fix: "an owner of the manifest should confirm this, or ask for it to be undone"}}
}

// adoption is the one line for a change that brings the manifest.
func adoption(facts *Facts) hit {
	path := facts.Manifest.Document.Path
	cause := "this change adds the manifest"
	if facts.Base.Unreadable != nil {
		cause = "the base's manifest cannot be read"
	}
	return loosening(document.Start(path), path, fmt.Sprintf("%s, so its entries (%d) are all new; permgate list shows their tiers", cause, len(facts.Manifest.Entries)))
}

// fileChange compares one agent file's review across a change.
type fileChange struct {
	facts *Facts
	// now and then are each revision by its own manifest; unapproved is the change's file by the base's manifest.
	now, then, unapproved *review.File
	wider                 map[[2]string]diff.Change
	found                 []*hit
	// told holds the finding for each key that has one; nil where another check reports it.
	// Subjects would not do: they are shortened, and an allow and a deny can share one.
	told map[string]*hit
}

func (c *fileChange) hits(m *manifest.Manifest) []hit {
	for _, missing := range c.now.Missing {
		c.told[c.now.KeyOf(missing.Entry)] = nil
	}
	c.approvals()
	c.entries()
	c.droppedGuards(m)
	c.unrecordedGuards()
	return collect.Map(c.found, func(found *hit) hit { return *found })
}

func (c *fileChange) isTold(key string) bool {
	_, told := c.told[key]
	return told
}

// explains reports whether the exception that opens a guard, if any, has a finding of its own.
func (c *fileChange) explains(exception *agent.Rule) bool {
	return exception != nil && c.isTold(c.now.KeyOf(&manifest.Entry{Section: manifest.ListOf(exception.Verdict), Rule: exception.Text}))
}

func (c *fileChange) tell(key string, found hit) {
	if !c.isTold(key) {
		c.told[key], c.found = &found, append(c.found, &found)
	}
}

func (c *fileChange) tellRow(span finding.Span, row *review.Row, message string) {
	c.tell(row.Key, c.aboutRow(span, row, message))
}

func (c *fileChange) aboutRow(span finding.Span, row *review.Row, message string) hit {
	found, about := loosening(span, row.Subject, message), aboutRow(c.now, row)
	found.Tier, found.Example = about.Tier, about.Example
	return found
}

func rowsByKey(file *review.File) map[string]*review.Row {
	rows := make(map[string]*review.Row, len(file.Rows))
	for _, row := range file.Rows {
		rows[row.Key] = row
	}
	return rows
}

// approvals finds the grants that pass only because of this change, or because of an approval that had lapsed.
func (c *fileChange) approvals() {
	now, then := rowsByKey(c.now), rowsByKey(c.then)
	wasStale := func(entry *manifest.Entry) bool { return c.facts.Base.Ledger.IsStale(cmp.Or(entry.MovedFrom, entry)) }
	for _, row := range c.unapproved.Rows {
		current := now[row.Key]
		_, widens := c.wider[[2]string{c.now.Key(), row.Subject}]
		switch {
		case !row.Grants:
		case current != nil && current.Pending():
			c.told[row.Key] = nil
		case row.Pending():
			span := row.Span
			if current != nil && len(current.Entries) > 0 {
				span = current.Entries[0].Span
			}
			what := Effect(row)
			if len(row.ChangedScripts) > 0 {
				what = "runs the changed " + strings.Join(row.ChangedScripts, ", ")
			}
			found := c.aboutRow(span, row, fmt.Sprintf("this change approves %s in %s, which %s", row.Subject, c.now.Key(), what))
			found.cause, found.Notes = because(ManifestChanged, "approves", row.Key), c.facts.editedKeys(c.now, row)
			if len(row.ChangedScripts) > 0 {
				found.cause, found.origin = scriptCause(ManifestChanged, row)
			}
			c.tell(row.Key, found)
		case !widens || c.then.Broken:
		case slices.ContainsFunc(row.Entries, wasStale):
			c.tellRow(row.Span, row, fmt.Sprintf("%s returns under an approval that had gone stale; it %s", row.Subject, Effect(row)))
		case row.MovedFrom() != nil && !c.facts.Base.Ledger.File(row.MovedFrom().File).Absent:
		case row.State == review.Recorded && len(row.Entries) > 0 && (then[row.Key] == nil || row.Excepts):
			c.tellRow(row.Span, row, fmt.Sprintf("%s takes effect under an approval that was not in use; it %s", row.Subject, Effect(row)))
		}
	}
}

// entries finds approvals given ahead of their grant, and entries whose review is looser.
func (c *fileChange) entries() {
	before := collect.Groups(c.unapproved.Entries, c.now.KeyOf)
	stale := collect.SetOf(c.now.Stale)
	unapproved := rowsByKey(c.unapproved)
	for _, entry := range c.now.Entries {
		key := c.now.KeyOf(entry)
		row, earlier := unapproved[key], before[key]
		if len(earlier) == 0 && row != nil {
			earlier = row.Entries // those that covered it, or its earlier form
		}
		isOld := slices.ContainsFunc(before[key], func(old *manifest.Entry) bool { return slices.EqualFunc(old.Scripts, entry.Scripts, agent.Script.Same) })
		// An item's entry approves what it describes, even as a guard that something stricter meets today.
		isIdle := stale[entry] || entry.Kind != "" && !c.now.InUse(entry)
		switch how := looserReview(entry, earlier); {
		case isIdle && !isOld:
			c.tell(key, loosening(entry.Span, entry.Subject(), fmt.Sprintf("this change approves %s before %s grants it, so it can arrive later unreviewed", entry.Subject(), c.now.Key())))
		case how == "":
		case c.told[key] != nil:
			c.told[key].Notes = append(c.told[key].Notes, "It also "+how+".")
			c.told[key].cause = because(c.told[key].cause, key, how) // another finding must not stand for this one
		case row != nil:
			c.tellRow(entry.Span, row, fmt.Sprintf("this change %s for %s", how, entry.Subject()))
		default:
			c.tell(key, loosening(entry.Span, entry.Subject(), fmt.Sprintf("this change %s for %s", how, entry.Subject())))
		}
	}
}

// looserReview says how an entry is looser than all its earlier forms, or returns "".
func looserReview(entry *manifest.Entry, earlier []*manifest.Entry) string {
	var ways []string
	for _, check := range entry.Accept {
		if !slices.ContainsFunc(earlier, func(old *manifest.Entry) bool { return slices.Contains(old.Accept, check) }) {
			ways = append(ways, "accepts "+check)
		}
	}
	lastsAsLong := func(old *manifest.Entry) bool {
		return old.Expires.IsZero() || !entry.Expires.IsZero() && !entry.Expires.After(old.Expires)
	}
	if len(earlier) > 0 && !slices.ContainsFunc(earlier, lastsAsLong) {
		ways = append(ways, "extends the approval")
	}
	watched := collect.Set(entry.Scripts, func(script agent.Script) string { return script.Path })
	dropped := func(script agent.Script) bool { return !watched[script.Path] }
	keepsScripts := func(old *manifest.Entry) bool { return !slices.ContainsFunc(old.Scripts, dropped) }
	if len(earlier) > 0 && !slices.ContainsFunc(earlier, keepsScripts) {
		ways = append(ways, "stops watching a script")
	}
	listsAsMuch := func(old *manifest.Entry) bool {
		return !slices.ContainsFunc(entry.Unfollowed, func(command string) bool { return !slices.Contains(old.Unfollowed, command) })
	}
	if len(earlier) > 0 && !slices.ContainsFunc(earlier, listsAsMuch) {
		ways = append(ways, "leaves more code unpinned")
	}
	return strings.Join(ways, " and ")
}
