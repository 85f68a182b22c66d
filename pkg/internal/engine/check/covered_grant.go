package check

import (
	"fmt"
	"strings"

	"github.com/permgate/permgate/pkg/internal/engine/review"
)

func coveredGrant(facts *Facts) []hit {
	return eachRow(facts, func(file *review.File, row *review.Row) (hit, bool) {
		if row.State != review.Covered {
			return hit{}, false
		}
		var broader []string
		for _, entry := range row.Entries {
			broader = append(broader, entry.Subject())
		}
		found := aboutRow(file, row)
		found.Message = fmt.Sprintf("%s has no entry, but allows nothing beyond the approved %s", row.Subject, strings.Join(broader, " and "))
		found.remedy = facts.approve(file, row.Subject, nil)
		return found, true
	})
}
