package check

import (
	"path"
	"slices"
	"strconv"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

func unreadFile(facts *Facts) []hit {
	var touched []string
	if facts.Base != nil {
		touched = facts.Base.TouchedUnread
	}
	isTouched := collect.SetOf(touched)
	_, isChosen := facts.Manifest.Checks[unread]
	return collect.Map(collect.Unique(slices.Concat(facts.Unread, touched)), func(name string) hit {
		found := hit{Finding: finding.Finding{
			Span: document.Start(name), Subject: name,
			Message: name + " configures an agent, and permgate does not read it",
			Fix:     "review changes to it by hand; to have the gate pin it, list it under an entry's scripts",
		}}
		found.cause = because(unread, path.Dir(name), strconv.FormatBool(isTouched[name]))
		if isTouched[name] {
			found.Message = "this change touches " + name + ", which configures an agent and which permgate does not read"
			found.Fix = "review what it allows by hand"
			if !isChosen {
				found.atLeast = warning
			}
		}
		return found
	})
}
