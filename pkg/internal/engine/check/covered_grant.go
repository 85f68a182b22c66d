package check

import (
	"fmt"
	"strings"

	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

func coveredGrant(facts *Facts) []hit {
	return eachRow(facts, func(file *review.File, row *review.Row) (hit, bool) {
		if old := row.MovedFrom(); old != nil && row.Grants {
			found := aboutRow(file, row)
			found.Message = fmt.Sprintf("%s has moved, and passes under its entry for %s", row.Subject, old.File)
			found.cause, found.remedy = because("moved", old.File, file.Key()), facts.command("prune").say(" moves the entry")
			return found, true
		}
		if row.State != review.Covered {
			return hit{}, false
		}
		broader := collect.Map(row.Entries, (*manifest.Entry).Subject)
		found := aboutRow(file, row)
		found.Message = fmt.Sprintf("%s has no entry, but allows nothing beyond the approved %s", row.Subject, strings.Join(broader, " and "))
		found.remedy = facts.approve(file, row.Subject, nil)
		return found, true
	})
}
