// Package engine runs the gate: it loads the revisions, gathers the facts that
// need I/O, and hands them to the checks.
package engine

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/registry"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/excerpt"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/files/git"
	"github.com/permgate/permgate/pkg/internal/output/graph"
	"github.com/permgate/permgate/pkg/internal/output/report"
	"github.com/permgate/permgate/pkg/internal/skill"
)

// Options says what to check.
type Options struct {
	repo.Options
	// Logs replace the manifest's log sample.
	Logs []string
	// Base is a revision to compare with. ManifestFromBase judges by its manifest.
	Base             string
	ManifestFromBase bool
	// FailOn is the lowest severity that fails, or 0 for none.
	FailOn finding.Severity
	// Pushing leaves out code owners, which concern pull requests, and passes a
	// revision that has neither a manifest nor anything to review.
	Pushing bool
	Now     time.Time
}

// Outcome is a report and the open revisions that its Source reads from.
type Outcome struct {
	*report.Report
	// Root is the absolute repository root.
	Root string
	open []*repo.Repository
}

// Close releases the revisions.
func (o *Outcome) Close() {
	for _, revision := range o.open {
		revision.Close()
	}
}

// Run checks a repository. An error means that it could not.
func Run(options Options) (*Outcome, error) {
	outcome := &Outcome{}
	if err := outcome.run(options); err != nil {
		outcome.Close()
		return nil, err
	}
	return outcome, nil
}

func (o *Outcome) run(options Options) error {
	if options.ManifestFromBase && options.Base == "" {
		return errors.New("--manifest-from-base needs a base revision; give one with --base")
	}
	head, err := repo.OpenFiles(options.Options)
	if err != nil {
		return err
	}
	o.Root, o.open = head.Root, append(o.open, head)
	if err := head.LoadManifest(options.Policy); err != nil {
		return err
	}
	var base *baseRevision
	if options.Base != "" {
		if base, err = openBase(head, options); err != nil {
			return err
		}
		o.open = append(o.open, base.Repository)
		repo.ReadTogether(base.Repository, head)
	} else {
		head.ReadInventory(nil)
	}
	if head.Manifest == nil && options.Pushing && !slices.ContainsFunc(head.Inventory, hasContent) {
		o.Report = &report.Report{Passed: true}
		return nil
	}
	if err := head.NeedManifest(); err != nil {
		return err
	}

	facts := Facts(head, options.Now)
	remarks, err := gather(facts, head, options)
	if err != nil {
		return err
	}
	if base != nil {
		if facts.Base, err = base.facts(head, options); err != nil {
			return err
		}
	}
	o.Report = Report(head, facts, options.FailOn)
	o.Remarks = remarks
	if base != nil {
		o.Base, o.Changes = options.Base, facts.Base.Changes
		base.markInherited(o.Findings, facts, options)
		if options.ManifestFromBase && !base.adopting {
			return o.addProposals(options)
		}
	}
	return nil
}

func hasContent(file *agent.File) bool {
	return len(file.Rules) > 0 || len(file.Items) > 0 || file.Broken
}

// Ledger holds a revision against its manifest.
func Ledger(r *repo.Repository) *review.Ledger {
	return review.Compare(slices.Concat(r.Inventory, r.Hidden), review.Terms{Manifest: r.Manifest, Demands: r.Demands, Catalogue: r.Catalogue}, r.ScriptDigest)
}

// Facts returns what a revision's own files say, without log, base or git's answers.
func Facts(r *repo.Repository, now time.Time) *check.Facts {
	ledger := Ledger(r)
	facts := &check.Facts{Terms: ledger.Terms, Ledger: ledger, Hidden: map[string]bool{}, More: map[string][]agent.Problem{}, Now: now}
	for _, file := range r.Hidden {
		facts.Hidden[file.Key()] = true
	}
	if below, _ := repo.Below(git.TopLevel(r.Root), r.Root); below != "." && below != "" {
		facts.Flags = append(facts.Flags, "-C", below)
	}
	if r.ManifestAt.Path != manifest.DefaultPath {
		facts.Flags = append(facts.Flags, "--manifest", r.ManifestAt.Path)
	}
	return facts
}

// gather adds the facts that take further reading, and returns remarks on it.
func gather(facts *check.Facts, r *repo.Repository, options Options) (remarks []string, err error) {
	for _, file := range slices.Concat(r.Inventory, r.Hidden) {
		if registry.All().Named(file.Agent).RunsSkills && !file.Absent && !file.Broken {
			facts.More[file.Key()] = skill.Review(r.Source(), file)
		}
	}
	if facts.Exposed, err = exposures(r, options.Revision); err != nil {
		return nil, err
	}
	return readLogs(facts, r, options)
}

// Report runs the checks on facts about r.
func Report(r *repo.Repository, facts *check.Facts, failOn finding.Severity) *report.Report {
	result := check.Run(facts)
	out := &report.Report{
		Passed: passes(result.Findings, failOn), FailOn: failOn, Findings: result.Findings, Accepted: result.Accepted, Excluded: r.Excluded,
		Source: excerpt.NewSource(r), Graph: func() string { return mermaid(r) },
	}
	for _, file := range r.Inventory {
		if !file.Absent {
			out.Files++
		}
	}
	for _, known := range check.All() {
		out.Checks = append(out.Checks, report.CheckInfo{Name: known.Name, Summary: known.Summary, Remedy: known.Remedy, Severity: known.Severity})
	}
	return out
}

func passes(findings []finding.Finding, failOn finding.Severity) bool {
	return failOn == 0 || !slices.ContainsFunc(findings, func(found finding.Finding) bool { return found.Severity >= failOn })
}

// mermaid draws the repository's servers. A picture that cannot be drawn is left out, as the findings say why.
func mermaid(r *repo.Repository) string {
	if !graph.HasServers(r.Inventory) {
		return ""
	}
	var text strings.Builder
	if drawn, err := graph.Build(r.Inventory, graph.Options{Catalogue: r.Catalogue}); err == nil {
		_ = drawn.WriteMermaid(&text) // a Builder cannot fail
	}
	return text.String()
}
