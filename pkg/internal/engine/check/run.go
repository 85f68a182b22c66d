package check

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// hit is a finding before the manifest's checks and accept have had their say.
type hit struct {
	finding.Finding
	// remedy replaces Fix where it holds a command.
	remedy Remedy
	// file is the agent file that it concerns, if any.
	file *review.File
	// row or entry is what it concerns, where the check knows it.
	row   *review.Row
	entry *manifest.Entry
	// atMost lowers the severity and atLeast raises it, where they are not zero.
	atMost, atLeast finding.Severity
	// binding marks a policy's demand, which the manifest cannot silence.
	binding bool
	// since is the manifest version that first reports it, where its file and row do not say so.
	since format.Version
	// from is the day until which its demand only warns. isNew marks a kind of demand that version 1 lacked.
	from  time.Time
	isNew bool
	// cause, rank and origin say how it is shown together with others; see cause.go.
	cause  string
	rank   int
	origin finding.Span
}

// Finding is a finding with its Context.
type Finding struct {
	finding.Finding
	Context `json:"-"`
}

// Context is what is known of a finding beyond its public fields.
type Context struct {
	// Remedy is Fix in its parts, where that holds a command and is still to be spelled.
	Remedy Remedy
	// Rank picks the finding that stands for its cause. Origin is where that cause is, if not at the finding.
	Rank   int
	Origin finding.Span
	// ByPolicy marks a finding that an organisation's policy makes or raises. Excuse is the exception that takes that back, or nil.
	ByPolicy bool
	Excuse   *manifest.Exception
}

// Result is what the checks found. Nothing in it is masked yet.
type Result struct {
	// Findings are sorted by severity, then by place.
	Findings []Finding
	// Accepted holds those that an entry's accept silenced.
	Accepted []Finding
	// Deferred holds those that only a later version of the manifest reports.
	Deferred []Finding
}

// Run applies checks, which are some or all of All. If ctx ends meanwhile, the result is incomplete.
func Run(ctx context.Context, facts *Facts, checks []Check) Result {
	var result Result
	problems := problemHits(ctx, facts)
	for _, check := range checks {
		if ctx.Err() != nil {
			break
		}
		hits := problems[agent.ProblemKind(check.Name)]
		if check.run != nil {
			hits = check.run(facts)
		}
		result.add(facts, check, hits)
	}
	// This one sums up the others, so it comes last.
	if last, wanted := collect.First(checks, func(check Check) bool { return check.Name == OutdatedManifest }); wanted {
		result.add(facts, last, outdatedManifest(facts, result.Deferred))
	}
	slices.SortStableFunc(result.Findings, func(a, b Finding) int { return Order(a.Finding, b.Finding) })
	return result
}

// add gives each hit its severity, and files it.
func (r *Result) add(facts *Facts, check Check, hits []hit) {
	floor := levelOf(check, nil, facts.Demands, true)
	level := levelOf(check, facts.Manifest, facts.Demands, false)
	if base := facts.Base; base != nil && (check.Name == ManifestChanged || check.Name == UnownedManifest) {
		level = max(level, levelOf(check, base.Manifest, base.Demands, false))
		if base.Today.Manifest != nil {
			level = max(level, levelOf(check, base.Today.Manifest, base.Today.Demands, false))
		}
	}
	unbound := levelOf(check, facts.Manifest, collect.Where(facts.Demands, func(demands manifest.Demands) bool { return !demands.Binding }), false)
	for _, found := range hits {
		found.Check = check.Name
		level, floor := level, floor
		known := Context{ByPolicy: found.binding && check.Name != string(agent.Invalid) || floor > unbound || floor != manifest.Off && found.accepted()}
		if known.ByPolicy {
			known.Excuse = facts.excuse(&found)
		}
		if known.Excuse != nil && !found.binding {
			level, floor = max(notice, unbound), manifest.Off
		}
		list := &r.Findings
		if found.weigh(facts, check, level, floor) {
			list = &r.Accepted
		} else if facts.defers(found) {
			list = &r.Deferred
		}
		if known.Remedy, known.Rank, known.Origin = found.remedy, found.rank, found.origin; found.file != nil && !found.file.Main {
			known.Rank += inSideFile
		}
		if found.Cause = causeID(found); found.Severity != manifest.Off {
			*list = append(*list, Finding{found.Finding, known})
		}
	}
}

// weigh sets a hit's severity, given its check's level and the floor that a policy sets. It reports whether the manifest accepts the hit.
func (h *hit) weigh(facts *Facts, check Check, level, floor finding.Severity) (isAccepted bool) {
	h.Severity = level
	switch {
	case h.binding:
		h.Severity = max(level, check.Severity)
	case h.file != nil && facts.Hidden[h.file.Key()]:
		h.Severity = floor
	case level == manifest.Off || !h.accepted():
	case floor == manifest.Off:
		isAccepted = true
	default:
		h.Severity = floor
	}
	if facts.Now.Before(h.from) {
		h.lowerTo(warning)
		h.Notes = append(slices.Clip(h.Notes), "This demand is enforced from "+h.from.Format(time.DateOnly)+".")
	}
	if h.Severity = max(h.Severity, h.atLeast); h.atMost != 0 {
		h.Severity = min(h.Severity, h.atMost)
	}
	if h.binding || floor != manifest.Off || facts.NoCommands {
		h.remedy = h.remedy.withoutAccept()
	}
	return isAccepted
}

func (h *hit) lowerTo(severity finding.Severity) {
	h.atMost = min(cmp.Or(h.atMost, severity), severity)
}

// Identity is what a finding has in common with its twin in another revision.
type Identity struct {
	check, file, subject string
	severity             finding.Severity
}

// Identify takes the subject as the manifest stores it, so that a new secret in it is no new finding.
func Identify(found finding.Finding) Identity {
	return Identity{found.Check, found.File, secret.Mask(found.Subject), found.Severity}
}

// Order compares findings by severity, then by place.
func Order(a, b finding.Finding) int {
	return cmp.Or(int(b.Severity-a.Severity), strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
}

// levelOf returns a check's severity. Presets and policies only raise it; with
// onlyBinding it is the floor that a policy sets, or Off.
func levelOf(check Check, m *manifest.Manifest, demands []manifest.Demands, onlyBinding bool) finding.Severity {
	level := check.Severity
	if onlyBinding {
		level = manifest.Off
	} else if m != nil {
		if set, found := m.Checks[check.Name]; found {
			level = set
		}
	}
	for _, demand := range demands {
		if demand.Binding || !onlyBinding {
			level = max(level, demand.Checks[check.Name])
		}
	}
	return level
}

// accepted reports whether the entry for the hit's subject, or else for its whole file, accepts the check.
func (h hit) accepted() bool {
	if h.file == nil {
		return false
	}
	if h.entry != nil {
		return slices.Contains(h.entry.Accept, h.Check)
	}
	rows := []*review.Row{h.row}
	if h.row == nil {
		rows = h.file.RowsNamed(secret.Mask(h.Subject))
	}
	if len(rows) == 0 {
		rows = h.file.RowsAround(h.Span)
	}
	if whole := h.file.Whole(); len(rows) == 0 && whole != nil {
		return slices.Contains(whole.Accept, h.Check)
	}
	return slices.ContainsFunc(rows, func(row *review.Row) bool {
		applies := row.State == review.Recorded || row.State == review.Covered && h.Check == "covered-grant"
		return applies && slices.ContainsFunc(row.Entries, func(entry *manifest.Entry) bool { return slices.Contains(entry.Accept, h.Check) })
	})
}

// aboutRow starts a hit on a live rule or item, with its tier and an example where it has them.
func aboutRow(file *review.File, row *review.Row) hit {
	found := hit{file: file, row: row, Finding: finding.Finding{Span: row.Span, Subject: row.Subject}}
	if rated, has := row.Tier(); has && !row.Excepts {
		found.Tier = new(int(rated))
	}
	switch {
	case row.Loosens != nil && !row.Loosens.Assumed:
		found.Example = row.Loosens.Example.Example()
	case row.Assessment != nil && row.Assessment.Example.Input != "":
		found.Example = row.Assessment.Example.Example()
	case row.Item != nil:
		found.Example = row.Item.Example
	}
	return found
}

// eachRow collects the hits that judge returns for the rows of every file.
func eachRow(facts *Facts, judge func(file *review.File, row *review.Row) (hit, bool)) []hit {
	var hits []hit
	for _, file := range facts.Ledger.Files {
		for _, row := range file.Rows {
			if found, ok := judge(file, row); ok {
				hits = append(hits, found)
			}
		}
	}
	return hits
}
