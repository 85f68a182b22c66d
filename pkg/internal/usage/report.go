package usage

import (
	"fmt"
	"slices"
	"time"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

// mostAssessed bounds how many patterns are searched for what else they admit. Only those are proposed.
const mostAssessed = 500

// Status says how the settings treat a pattern's calls today.
type Status string

// The statuses.
const (
	New     Status = "new"
	Denied  Status = "denied"
	Covered Status = "covered"
)

// Report is what analyze prints. It may hold secrets until the engine has masked it.
type Report struct {
	Version      int      `json:"version"`
	Logs         []string `json:"logs"`
	Entries      int      `json:"entries"`
	BashCommands int      `json:"bash_commands"`
	SkippedLines int      `json:"skipped_lines"`
	FirstDate    string   `json:"first_date,omitempty"`
	LastDate     string   `json:"last_date,omitempty"`
	AllowRules   int      `json:"allow_rules"`
	DenyRules    int      `json:"deny_rules"`

	Patterns []Pattern `json:"patterns"`
	Compound []Pattern `json:"compound"`
	// Refused holds the calls that were not let through. They are in no other count of a pattern.
	Refused []Pattern `json:"refused"`
	// CoveredPatterns counts them whether or not they are listed, and RarePatterns those under the least count.
	CoveredPatterns int `json:"covered_patterns"`
	RarePatterns    int `json:"rare_patterns"`

	// Prompts counts the calls that today's settings would ask about, and PromptsRemoved those that Allow ends.
	Prompts        int `json:"prompts"`
	PromptsRemoved int `json:"prompts_removed"`
	// Allow, Ask and Deny are the rules to add.
	Allow []string `json:"allow"`
	Ask   []string `json:"ask,omitempty"`
	Deny  []string `json:"deny"`
	// Applied is the file that they were written to, if that was asked for.
	Applied string `json:"applied,omitempty"`
	// Notes say what the figures leave out, a sentence each.
	Notes []string `json:"notes"`
}

// Pattern is the calls that one rule would match, or that one chain of commands makes.
type Pattern struct {
	Pattern string    `json:"pattern"`
	Tier    tier.Tier `json:"tier"`
	Count   int       `json:"count"`
	Example string    `json:"example"`
	Status  Status    `json:"status"`
	// Rule is the rule of the settings that decides these calls.
	Rule string `json:"rule,omitempty"`
	// Reason says why the tier is 4.
	Reason string `json:"reason,omitempty"`
	// Partial marks calls that the logger cut off. Their Tier is one up.
	Partial bool `json:"partial,omitempty"`
	// Proposed marks a pattern that is in Report.Allow. Note says why a rule would be needless, useless or unwise.
	Proposed bool   `json:"proposed,omitempty"`
	Note     string `json:"note,omitempty"`
	// Admits is what the pattern lets through beyond the tier of the calls seen.
	Admits *Reach `json:"admits,omitempty"`
	// Deny lists the deny rules for these calls, or for what Admits shows.
	Deny []string `json:"deny,omitempty"`
	// Ask completes Deny, for a flag that hides behind others.
	Ask []string `json:"ask,omitempty"`
	// Escapes are the tier-4 calls that an obscure argument makes of a proposed pattern.
	Escapes []Reach `json:"escapes,omitempty"`
}

// Reach is the worst call that a pattern admits.
type Reach struct {
	Tier    tier.Tier `json:"tier"`
	Reason  string    `json:"reason"`
	Example string    `json:"example"`
}

// ReportOptions chooses what a Report lists.
type ReportOptions struct {
	// MinCount is the least count to list, and MinDestructive the least in tier 4.
	MinCount, MinDestructive int
	ShowCovered              bool
}

// Report sums up the calls that reader gave to Add. It leaves Logs to the caller, which knows their names.
func (a *Analysis) Report(reader *Reader, options ReportOptions) Report {
	a.countBatch()
	report := Report{
		Version: 1, Entries: a.entries, BashCommands: a.bashCommands, SkippedLines: reader.Skipped, Prompts: a.prompts,
		Patterns: []Pattern{}, Compound: []Pattern{}, Refused: []Pattern{}, Allow: []string{}, Deny: []string{}, Notes: a.notes(reader),
	}
	if !a.first.IsZero() {
		report.FirstDate, report.LastDate = a.first.UTC().Format(time.DateOnly), a.last.UTC().Format(time.DateOnly)
	}
	report.AllowRules, report.DenyRules = len(a.listed(agent.Allow)), len(a.listed(agent.Deny))
	a.listPatterns(&report, options)
	for _, r := range a.compounds.sorted() {
		if r.count > 0 && !options.isRare(r) && (options.ShowCovered || r.status != Covered && !r.needless) {
			report.Compound = append(report.Compound, r.shown())
		}
	}
	after := eval.New(eval.Config{Rules: slices.Concat(a.rules, agent.Listed(agent.Allow, report.Allow...), agent.Listed(agent.Ask, report.Ask...), agent.Listed(agent.Deny, report.Deny...))}, a.catalogue)
	for _, kind := range a.promptKinds {
		if len(report.Allow) > 0 && after.Verdict(kind.example) == agent.Allow {
			report.PromptsRemoved += kind.count
		}
	}
	return report
}

func (o ReportOptions) isRare(r *row) bool {
	if r.tier == tier.Destructive && !r.partial {
		return r.count < o.MinDestructive
	}
	return r.count < o.MinCount
}

func (a *Analysis) listPatterns(report *Report, options ReportOptions) {
	rows := a.patterns.sorted()
	advisor := advisor{settings: a.settings, guards: slices.DeleteFunc(slices.Clone(a.rules), agent.Rule.Allows)}
	for _, r := range rows {
		if r.refused > 0 && !r.needless && r.status == New {
			refused := r.shown()
			refused.Count = r.refused
			report.Refused, advisor.refused = append(report.Refused, refused), append(advisor.refused, r)
		}
	}
	covered := map[string]bool{}
	for _, r := range rows {
		switch {
		case r.count == 0:
			continue
		case r.status == Covered:
			covered[r.pattern] = true
			// A destructive command that an allow rule lets through is the last thing to hide.
			if options.isRare(r) || !options.ShowCovered && (r.tier != tier.Destructive || r.partial) {
				continue
			}
		case options.isRare(r):
			report.RarePatterns++
			continue
		}
		pattern := r.shown()
		if r.status != Denied {
			advisor.advise(&pattern, r)
		}
		if pattern.Proposed {
			report.Allow = append(report.Allow, pattern.Pattern)
		}
		if pattern.Proposed || r.tier == tier.Destructive && !r.asks() {
			report.Deny, report.Ask = append(report.Deny, pattern.Deny...), collect.Unique(append(report.Ask, pattern.Ask...))
		}
		report.Patterns = append(report.Patterns, pattern)
	}
	report.CoveredPatterns = len(covered)
	slices.Sort(report.Allow)
	report.Allow, report.Deny = slices.Compact(report.Allow), append([]string{}, collect.Unique(report.Deny)...)
	a.noteCollateral(report, rows)
	if advisor.assessed > mostAssessed {
		report.Notes = append(report.Notes, fmt.Sprintf("only the first %d new patterns were checked for what else they admit, and no others are proposed", mostAssessed))
	}
}

// noteCollateral warns of the proposed deny rules that would also stop everyday calls in the log.
func (a *Analysis) noteCollateral(report *Report, rows []*row) {
	if len(report.Deny) == 0 {
		return
	}
	denying, noted := eval.New(eval.Config{Rules: agent.Listed(agent.Deny, report.Deny...)}, a.catalogue), map[string]bool{}
	for _, r := range rows {
		call := agent.Call{Tool: r.tool, Input: r.example}
		if r.count == 0 || r.status == Denied || r.tier == tier.Destructive || denying.Verdict(call) != agent.Deny {
			continue
		}
		if deny := denial(denying.Decide(call).Parts...); deny != nil && !noted[deny.Text] {
			noted[deny.Text] = true
			report.Notes = append(report.Notes, "the deny rule "+deny.Text+" would also stop "+phrase.Clip(r.example, 80))
		}
	}
}

func (a *Analysis) notes(reader *Reader) []string {
	notes := append([]string{}, reader.Remarks()...)
	for _, path := range a.broken {
		notes = append(notes, path+" cannot be loaded, so its rules are left out: run permgate check")
	}
	if a.undated > 0 && !reader.Since.IsZero() {
		kept := fmt.Sprint(a.undated, " entries")
		if a.undated == 1 {
			kept = "1 entry"
		}
		notes = append(notes, "--since kept "+kept+" without a time")
	}
	if a.patterns.overflow {
		notes = append(notes, fmt.Sprintf("patterns after the first %d are not counted", mostRows))
	}
	if a.compounds.overflow {
		notes = append(notes, fmt.Sprintf("compound commands after the first %d kinds are not listed", mostRows))
	}
	if a.promptBytes >= promptBytes {
		notes = append(notes, "the log has too many kinds of prompt to track, so the proposals may remove more than is shown")
	}
	return notes
}

func (r *row) shown() Pattern {
	return Pattern{
		Pattern: r.pattern, Tier: r.tier, Count: r.count, Example: r.example, Status: r.status,
		Rule: r.rule, Reason: r.reason, Partial: r.partial,
	}
}
