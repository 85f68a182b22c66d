package engine

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/engine/excerpt"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Result is the gate's verdict.
type Result struct {
	Passed bool
	// FailOn is the lowest severity that fails, or 0 for none.
	FailOn finding.Severity
	// Findings are sorted by severity, then by place.
	Findings []Finding
	// Files counts the agent files read, Excluded those hidden, and Accepted the findings silenced.
	Files, Excluded, Accepted int
	// Changes is the difference from the base. It is nil without one.
	Changes []diff.Change
	// Remarks concern the run, not a file.
	Remarks []string
	// Approval says how to record the unreviewed grants by hand, if that was asked for and there are any.
	Approval *Approval
	// Reach is what the agents can reach, if that was asked for and they have a server.
	Reach *Survey
}

// Finding is a finding with what a renderer needs from its file.
type Finding struct {
	finding.Finding
	check.Context `json:"-"`
	// Target is where the file's content is, once links are followed. Outside says that this is not in the repository.
	Target  string `json:"-"`
	Outside bool   `json:"-"`
	// Source is the span's first line, if that was asked for and is safe to show.
	Source *excerpt.Line `json:"-" secret:"masked"`
}

// Count returns how many findings have a severity.
func (r *Result) Count(severity finding.Severity) int {
	return len(collect.Where(r.Findings, func(found Finding) bool { return found.Severity == severity }))
}

// Prominent reports whether a finding is shown without being asked for.
func (r *Result) Prominent(found Finding) bool {
	return found.Severity > finding.Notice && (!found.Inherited || found.Severity == r.FailOn)
}

// decide sorts the findings and sets Passed by them.
func (r *Result) decide() {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return check.Order(a.Finding, b.Finding) })
	r.Passed = r.FailOn == 0 || len(r.Findings) == 0 || r.Findings[0].Severity < r.FailOn
}

// excuses returns a remark for each exception that is in use.
func (r *Result) excuses() []string {
	excused := collect.Where(r.Findings, func(found Finding) bool { return found.Excuse != nil })
	return collect.Unique(collect.Map(excused, func(found Finding) string {
		return fmt.Sprintf("the policy excuses %s until %s: %s", found.Subject, found.Excuse.Expires, found.Excuse.Reason)
	}))
}

// spellRemedies follows seal, which has masked each word of a command before it is quoted here.
func (r *Result) spellRemedies() {
	for i, found := range r.Findings {
		r.Findings[i].Fix = cmp.Or(found.Remedy.String(), found.Fix)
	}
}

// locate adds what only the open files can tell: where a link leads, and the line of each finding from lines up.
func locate(r *repo.Repository, findings []check.Finding, lines finding.Severity) []Finding {
	source := excerpt.NewSource(r)
	targets := map[string]string{}
	located := make([]Finding, len(findings))
	for i, found := range findings {
		if _, known := targets[found.File]; !known {
			file, _ := r.Files.Stat(found.File) // one that is not there stays as it is named
			targets[found.File] = file.Path
		}
		target := cmp.Or(targets[found.File], found.File)
		located[i] = Finding{Finding: found.Finding, Context: found.Context, Target: target, Outside: !filepath.IsLocal(target)}
		if lines == 0 || found.Severity < lines {
			continue
		}
		if line, safe := source.Excerpt(found.Span); safe {
			located[i].Source = &line
		}
	}
	return located
}
