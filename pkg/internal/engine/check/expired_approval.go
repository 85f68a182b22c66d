package check

import (
	"fmt"
	"time"

	"github.com/permgate/permgate/pkg/internal/engine/review"
)

const noticeDays = 14

func expiredApproval(facts *Facts) []hit {
	return eachRow(facts, func(file *review.File, row *review.Row) (hit, bool) {
		entry := row.Expiry()
		if !row.Grants || row.Pending() || entry == nil || facts.Now.Before(entry.Expires.AddDate(0, 0, -noticeDays)) {
			return hit{}, false
		}
		found, verb := aboutRow(file, row), "expired"
		switch {
		case !review.Expired(entry, facts.Now):
			found.atMost, verb = notice, "expires"
		case facts.Base != nil && !facts.Base.TouchesAgentFiles:
			found.atMost = warning // the calendar must not block unrelated work
		}
		found.Message = fmt.Sprintf("%s is in use, and its approval (%s:%d) %s on %s",
			row.Subject, entry.Span.File, entry.Span.Line, verb, entry.Expires.Format(time.DateOnly))
		found.cause = because(verb, row.Key, entry.Expires.String())
		renewal := entry.Expires
		for renewal.Before(facts.Now.AddDate(0, 1, 0)) {
			renewal = renewal.AddDate(0, 6, 0)
		}
		found.remedy = say("remove it").offer("; or, to renew it: ", facts.approve(file, row.Subject, nil, "--expires", facts.permittedExpiry(renewal)))
		return found, true
	})
}
