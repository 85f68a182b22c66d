package check

import (
	"fmt"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/review"
)

func unreviewedGrant(facts *Facts) []hit {
	return eachRow(facts, func(file *review.File, row *review.Row) (hit, bool) {
		if !row.Pending() || row.Weakens {
			return hit{}, false
		}
		found := aboutRow(file, row)
		found.since, found.remedy = row.PendingSince, facts.approve(file, row.Subject, nil)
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
			found.Notes = approvedAs(row)
		default:
			found.Message = fmt.Sprintf("%s is not reviewed; it %s", row.Subject, Effect(row))
		}
		if row.Item != nil && len(row.Item.Unfollowed) > 0 {
			found.Notes = append(found.Notes, "An approval pins the command, but not the code behind it: "+strings.Join(row.Item.Unfollowed, "; "))
		}
		return found, true
	})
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
