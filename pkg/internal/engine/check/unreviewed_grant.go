package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

func unreviewedGrant(facts *Facts) []hit {
	return eachRow(facts, func(file *review.File, row *review.Row) (hit, bool) {
		if !row.Pending() || row.Weakens {
			return hit{}, false
		}
		found := aboutRow(file, row)
		found.since, found.remedy = row.PendingSince, facts.approve(file, row.Subject, nil)
		found.cause = because(Unreviewed, row.Key, strings.Join(row.Unlisted, "\n"))
		if guard, replaces := replacedGuard(file, row); replaces {
			found.cause = because(file.Key(), row.Key)
			found.Notes = append(found.Notes, "It takes the place of the guard "+guardName(guard)+".")
			found.remedy = found.remedy.offer(" && ", facts.approve(file, guard.Subject(), []string{"--drop"}))
		}
		if len(row.ChangedScripts) > 0 {
			found.cause, found.origin = scriptCause(Unreviewed, row)
			found.remedy = facts.approve(file, row.ChangedScripts[0], nil)
		}
		found.Notes = append(found.Notes, facts.editedKeys(file, row)...)
		if found.since > facts.Version() {
			found.remedy = facts.command("upgrade").say(" records it, which the manifest's version cannot")
		}
		switch {
		case len(row.Unlisted) > 0:
			found.Message = fmt.Sprintf("%s runs code that its entry does not list under unfollowed: %s", row.Subject, strings.Join(row.Unlisted, "; "))
			return found, true
		case row.State == review.Changed && len(row.ChangedScripts) > 0:
			found.Message = fmt.Sprintf("%s runs %s, whose content or run bit is not as approved", row.Subject, strings.Join(row.ChangedScripts, ", "))
		case row.Reopened():
			found.Message = row.Subject + " was approved with an exception after it, which is gone, weaker or now before it"
			found.Example = row.Loosens.Example.Example()
		case row.State == review.Changed:
			found.Message = fmt.Sprintf("%s has changed since it was approved; it %s", row.Subject, Effect(row))
			found.Notes = append(approvedAs(row), found.Notes...)
		default:
			found.Message = fmt.Sprintf("%s is not reviewed; it %s", row.Subject, Effect(row))
		}
		if row.Item != nil && len(row.Item.Unfollowed) > 0 {
			found.Notes = append(found.Notes, "An approval pins the command, but not the code behind it: "+strings.Join(row.Item.Unfollowed, "; "))
		}
		return found, true
	})
}

// replacedGuard returns the manifest's guard that is missing because the row stands in its place.
func replacedGuard(file *review.File, row *review.Row) (*manifest.Entry, bool) {
	if !row.Pending() || len(file.Missing) == 0 {
		return nil, false
	}
	return collect.First(file.Retirable(), func(guard *manifest.Entry) bool {
		return !guard.Implied && (guard == row.Replaces || row.Rule != nil && row.Rule.Allows() && guard.Subject() == row.Subject)
	})
}

// scriptCause returns the cause of a row's changed scripts, and the start of the first that is still there.
func scriptCause(check string, row *review.Row) (cause string, origin finding.Span) {
	if row.Item != nil {
		isThere := func(script agent.Script) bool {
			return script.Digest != digest.Absent && slices.Contains(row.ChangedScripts, script.Path)
		}
		if script, found := collect.First(row.Item.Scripts, isThere); found {
			origin = document.Start(script.Path)
		}
	}
	return because(check, "scripts", because(row.ChangedScripts...)), origin
}

// editedKeys returns a note for each key of a server or hook that differs from the base.
func (f *Facts) editedKeys(file *review.File, row *review.Row) []string {
	if f.Base == nil || row.Item == nil {
		return nil
	}
	change, _ := collect.First(f.Base.Changes, func(change diff.Change) bool {
		return len(change.Keys) > 0 && change.Key == file.Key() && change.Span == row.Span
	})
	return collect.Map(change.Keys, diff.KeyChange.String)
}

func approvedAs(row *review.Row) []string {
	switch old := row.Entries[0]; {
	case old.Kind == agent.Setting:
		return []string{"The manifest approves " + old.Subject()}
	case old.Run != row.Item.Run:
		return []string{"The manifest says that it runs: " + old.Run}
	default:
		return nil
	}
}

// Effect completes a sentence that starts with a grant.
func Effect(row *review.Row) string {
	switch {
	case row.Excepts:
		return "reopens what the rules before it close"
	case row.Loosens != nil && (!row.Loosens.Assumed || row.Assessment == nil):
		return loosens(*row.Loosens)
	case row.Item != nil && row.Item.Effect != "":
		return row.Item.Effect
	case row.Assessment != nil && row.Assessment.Effect != "":
		return row.Assessment.Effect
	default:
		return "lets an agent act without asking"
	}
}

func loosens(change agent.Change) string {
	if change.Assumed {
		return "may loosen a verdict, as these rules are compared by their text and order"
	}
	return fmt.Sprintf("turns %s into %s", change.Before, change.After)
}
