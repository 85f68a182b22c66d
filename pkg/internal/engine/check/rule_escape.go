package check

import (
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/review"
)

func ruleEscape(facts *Facts) []hit {
	return eachRow(facts, func(file *review.File, row *review.Row) (hit, bool) {
		if row.Assessment == nil || len(row.Assessment.Escapes) == 0 || row.Assessment.Tier == tier.Destructive {
			return hit{}, false
		}
		found := aboutRow(file, row)
		for i, escape := range row.Assessment.Escapes {
			if i == 0 {
				found.Message, found.Example = row.Subject+" has an escape that "+escape.Effect, escape.Example.Example()
			} else {
				found.Notes = append(found.Notes, "Another one "+escape.Effect+": "+escape.Example.Example())
			}
			found.cause = because(found.cause, "escape", escape.Effect)
			found.Deny = append(found.Deny, escape.Deny...)
		}
		if found.Fix = "narrow the rule to the forms that you use"; len(found.Deny) > 0 {
			found.Fix = "add the deny rules, or " + found.Fix
		}
		return found, true
	})
}
