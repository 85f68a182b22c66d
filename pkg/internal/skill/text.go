package skill

import (
	"fmt"
	"io"

	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

// WriteText writes the report for a terminal.
func (r Report) WriteText(w io.Writer) {
	line := func(indent, format string, args ...any) {
		fmt.Fprintln(w, indent+escape.Terminal(fmt.Sprintf(format, args...)))
	}
	switch {
	case r.Decision == nil:
		line("", "%s (%s): grade %s, risk %.2f (%s)", r.SkillID, r.File, r.Grade, r.RiskScore, r.RiskLevel)
	case r.Allowed:
		line("", "%s: allowed: %s", r.SkillID, r.Reason)
	default:
		line("", "%s: refused: %s", r.SkillID, r.Reason)
	}
	if r.Riskiest != nil {
		line("  ", "risk of %s: %s", r.Riskiest, r.Shares)
	}
	if r.Analysis == nil {
		return
	}
	undeclared := r.Undeclared
	for _, access := range r.Accesses {
		label := "declared  "
		if len(undeclared) > 0 && undeclared[0] == access {
			label, undeclared = "undeclared", undeclared[1:]
		}
		line("  ", "%s %s:%d: %s", label, access.File, access.Line, access.Permission)
	}
	for _, defect := range r.ParseErrors {
		line("  ", "unreadable %s:%d: %s", defect.File, defect.Line, defect.Message)
	}
	for _, advice := range r.Recommendations {
		line("  - ", "%s", advice)
	}
}
