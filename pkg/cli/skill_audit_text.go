package cli

import (
	"cmp"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/skill"
)

const (
	// mostDetailed is how many skills get their details, besides those that fail the audit.
	mostDetailed = 10
	// mostIdle is how many skills with nothing to report get a row. More are only counted.
	mostIdle = 10
	// mostAccesses is how many accesses, and recommendations, are shown of each skill in a ranking.
	mostAccesses = 10
	// widestName keeps one long name from widening every row.
	widestName = 40
)

// printRanking prints a table of skills, worst first, and then the details of the worst, or of all.
func (a *app) printRanking(reports []skill.Report, all bool) error {
	ranked := slices.SortedStableFunc(slices.Values(reports), func(x, y skill.Report) int { return cmp.Compare(y.RiskScore, x.RiskScore) })
	rows := ranked
	if !all && len(collect.Where(ranked, isIdle)) > mostIdle {
		rows = slices.DeleteFunc(slices.Clone(ranked), isIdle)
	}
	if err := a.printSkillTable(rows); err != nil {
		return err
	}
	if idle := len(ranked) - len(rows); idle > 0 {
		a.say("Each of %s declares nothing, and has no code that reaches anything.", phrase.Plural(idle, "skill"))
	}
	shortened := len(rows) < len(ranked)
	for i, r := range rows {
		switch {
		case all:
			a.say("")
			a.printAudit(r)
		case isIdle(r):
		case i < mostDetailed || r.Fails():
			a.say("")
			shortened = a.printLines(auditLines(r), mostAccesses) || shortened
		default:
			shortened = true
		}
	}
	if shortened {
		a.say("")
		a.say("Name a skill's folder, or add --all, to see the rest.")
	}
	return nil
}

// isIdle reports whether there is nothing to say of a skill.
func isIdle(r skill.Report) bool {
	return r.Analysis != nil && r.Riskiest == nil && len(r.ParseErrors) == 0
}

func (a *app) printSkillTable(reports []skill.Report) error {
	if len(reports) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RISK\tLEVEL\tSKILL\tGRADE\tWHY")
	for _, r := range reports {
		name, cause := escape.Terminal(phrase.Clip(r.SkillID, widestName)), escape.Terminal(cmp.Or(r.Cause, "-"))
		fmt.Fprintf(table, "%.2f\t%s\t%s\t%s\t%s\n", r.RiskScore, r.RiskLevel, name, standingOf(r, ""), cause)
	}
	return table.Flush()
}

// standingOf returns a request's decision, or a skill's grade after a prefix. A skill that declares nothing has not earned one.
func standingOf(r skill.Report, prefix string) string {
	switch {
	case r.Decision != nil && r.Allowed:
		return "allowed"
	case r.Decision != nil:
		return "refused"
	case len(r.Declared) == 0:
		return "declares nothing"
	}
	return prefix + r.Grade
}

func (a *app) printAudit(r skill.Report) {
	for _, line := range slices.Concat(auditLines(r)...) {
		a.say("%s", line)
	}
}

// printLines prints the first lines of each group, and reports whether it left any out.
func (a *app) printLines(groups [][]string, most int) (shortened bool) {
	for _, lines := range groups {
		for _, line := range lines[:min(len(lines), most)] {
			a.say("%s", line)
		}
		if len(lines) > most {
			a.say("  and %d more", len(lines)-most)
			shortened = true
		}
	}
	return shortened
}

// auditLines returns the details of one skill in groups. The accesses that set
// the score or fail the audit have a group of their own, so that they are shown.
func auditLines(r skill.Report) [][]string {
	var head, grave, accesses, unreadable, advice []string
	if r.Decision != nil {
		head = append(head, fmt.Sprintf("%s: %s: %s", r.SkillID, standingOf(r, ""), r.Reason))
	} else {
		head = append(head, fmt.Sprintf("%s (%s): %s, risk %.2f (%s)", r.SkillID, r.File, standingOf(r, "grade "), r.RiskScore, r.RiskLevel))
	}
	if r.Riskiest != nil {
		head = append(head, fmt.Sprintf("  risk of %s: %s", r.Cause, r.Shares))
	}
	if r.Analysis == nil {
		return [][]string{head}
	}
	undeclared := collect.SetOf(r.Undeclared)
	for _, access := range r.Accesses {
		label := "declared"
		if undeclared[access] {
			label = "undeclared"
		}
		line := fmt.Sprintf("  %-10s %s:%d: %s", label, access.File, access.Line, access.Permission)
		if undeclared[access] && access.Resource.IsSensitive() || r.Riskiest != nil && *r.Riskiest == access.Permission {
			grave = append(grave, line)
		} else {
			accesses = append(accesses, line)
		}
	}
	for _, defect := range r.ParseErrors {
		unreadable = append(unreadable, fmt.Sprintf("  unreadable %s:%d: %s", defect.File, defect.Line, defect.Message))
	}
	for _, recommendation := range r.Recommendations {
		advice = append(advice, "  - "+recommendation)
	}
	return [][]string{head, grave, accesses, unreadable, advice}
}
