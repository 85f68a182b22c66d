package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// repairPlan is a set of edits that has been checked but not written.
type repairPlan struct {
	// Edits end with the manifest's, so that an interrupted run never requires a guard that is not there yet.
	Edits []fileEdit
	// Left lists what only a person can decide, each with its file.
	Left []string
}

// fileEdit is one file's new content.
type fileEdit struct {
	key string
	At  repo.Location
	// Before is nil for a new file.
	Before, After *document.Document
	Done          []string
}

// planRepairs plans the repairs to a repository, or only to one of its files.
// It refuses any edit that would widen access or add an error.
func planRepairs(ctx context.Context, r *repo.Repository, only string, now time.Time) (repairPlan, error) {
	var plan repairPlan
	current, ledger := r, r.Ledger(ctx)
	contents := map[string]string{}
	edited := map[string]bool{} // the configurations whose policies are out of date
	keys := agent.Keys(r.Inventory)
	if only != "" {
		if !slices.Contains(keys, only) {
			return repairPlan{}, fmt.Errorf("%s is not an agent file here; see permgate list", only)
		}
		keys = []string{only}
	}
	for _, key := range keys {
		if edited[ledger.File(key).Dir] {
			current = r.WithFiles(contents)
			ledger, edited = current.Ledger(ctx), map[string]bool{}
		}
		file := ledger.File(key)
		repair, err := repairFile(current, file)
		if err != nil {
			return repairPlan{}, fmt.Errorf("%s: %w", key, err)
		}
		for _, left := range repair.Left {
			plan.Left = append(plan.Left, key+": "+left)
		}
		if repair.Data != nil {
			contents[file.Path], edited[file.Dir] = string(repair.Data), true
			plan.Edits = append(plan.Edits, fileEdit{key: key, At: repo.Location{Path: file.Path}, Before: file.Document, Done: repair.Done})
		}
	}
	if len(plan.Edits) == 0 {
		return plan, nil
	}
	return plan, plan.finish(ctx, r, r.WithFiles(contents), now)
}

func repairFile(r *repo.Repository, file *review.File) (agent.Repair, error) {
	if file.Broken {
		return agent.Repair{Left: []string{"the file is invalid and was left alone; permgate check says why"}}, nil
	}
	wishes := wishesFor(file)
	data, err := r.Files.Read(file.Path)
	switch {
	case file.Policy == nil || file.Absent && len(wishes.Required) == 0:
		return agent.Repair{}, nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return agent.Repair{Left: []string{"the file was left alone: " + err.Error()}}, nil
	}
	return prove.Repair(file.File, data, wishes)
}

func wishesFor(file *review.File) agent.Wishes {
	wishes := agent.Wishes{Accepted: map[string][]string{}}
	for _, row := range file.Rows {
		if row.State == review.Recorded && len(row.Entries) > 0 {
			wishes.Accepted[row.Subject] = row.Entries[0].Accept
		}
	}
	if file.ListPolicy() == nil || len(file.Missing) == 0 {
		return wishes
	}
	// The manifest's guards go whole, so that their approved exceptions return with them.
	guards := slices.Clone(file.Entries)
	for _, missing := range file.Missing {
		if missing.Demands != nil {
			guards = append(guards, missing.Entry)
		}
	}
	wishes.Required = review.AsRules(slices.DeleteFunc(guards, func(entry *manifest.Entry) bool { return entry.List() <= agent.Allow }))
	return wishes
}

// finish verifies the edits, and records the guards that they add.
func (p *repairPlan) finish(ctx context.Context, before, after *repo.Repository, now time.Time) error {
	changes, err := diff.Between(ctx, before.Inventory, after.Inventory)
	if err != nil {
		return err
	}
	if diff.Widens(changes) {
		return fmt.Errorf("nothing was changed, because the repair of %s in %s would widen access", changes[0].Subject, changes[0].File)
	}
	ledger := after.Ledger(ctx)
	for i, edit := range p.Edits {
		file := ledger.File(edit.key)
		p.Edits[i].After = file.Document
		if file.Broken || file.Document == nil {
			return fmt.Errorf("nothing was changed, because the repair would break %s", file.Path)
		}
	}
	if before.Manifest == nil {
		return nil
	}
	recorded, err := ledger.RequireGuards(nil)
	if err != nil {
		return err
	}
	known := failures(ctx, before, now)
	for _, found := range failures(ctx, after.WithManifest(recorded.Manifest), now) {
		if !slices.ContainsFunc(known, func(old check.Finding) bool {
			// A guard of an absent file is reported in the manifest, and moves once the file is there.
			return old.Check == found.Check && (old.File == found.File || secret.Mask(old.Subject) == secret.Mask(found.Subject))
		}) {
			return fmt.Errorf("nothing was changed, because the repair would fail the gate: %s: %s", found.File, found.Message)
		}
	}
	if recorded.Manifest != before.Manifest {
		done := fmt.Sprintf("recorded the new guards (%d) as required", len(recorded.Steps))
		p.Edits = append(p.Edits, fileEdit{At: before.ManifestAt, Before: before.Manifest.Document, After: recorded.Manifest.Document, Done: []string{done}})
	}
	return nil
}

func failures(ctx context.Context, r *repo.Repository, now time.Time) []check.Finding {
	findings := check.Run(ctx, factsOf(ctx, r, now), check.All()).Findings
	return slices.DeleteFunc(findings, func(found check.Finding) bool { return found.Severity < finding.Error })
}
