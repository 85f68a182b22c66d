// Package repair plans what permgate fix does, and refuses any edit that would
// widen access or add an error.
package repair

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Plan is a set of edits that has been checked but not written.
type Plan struct {
	// Edits end with the manifest's, so that an interrupted run never requires a guard that is not there yet.
	Edits []Edit
	// Left lists what only a person can decide, each with its file.
	Left []string
}

// Edit is one file's new content.
type Edit struct {
	At repo.Location
	// Before is nil for a new file.
	Before, After *document.Document
	Done          []string
}

// For plans the repairs to a work tree, or only to one of its files.
func For(r *repo.Repository, only string, now time.Time) (Plan, error) {
	var plan Plan
	current, ledger := r, engine.Ledger(r)
	contents := map[string]string{}
	edited := map[string]bool{} // the configurations whose policies are out of date
	paths := r.Paths()
	if only != "" {
		if !slices.Contains(paths, only) {
			return Plan{}, fmt.Errorf("%s is not an agent file here; see permgate list", only)
		}
		paths = []string{only}
	}
	for _, path := range paths {
		if edited[ledger.File(path).Dir] {
			current = r.With(contents)
			ledger, edited = engine.Ledger(current), map[string]bool{}
		}
		file := ledger.File(path)
		repair, err := repairFile(current, file)
		if err != nil {
			return Plan{}, fmt.Errorf("%s: %w", path, err)
		}
		for _, left := range repair.Left {
			plan.Left = append(plan.Left, path+": "+left)
		}
		if repair.Data != nil {
			contents[path], edited[file.Dir] = string(repair.Data), true
			plan.Edits = append(plan.Edits, Edit{At: repo.Location{Path: path}, Before: file.Document, Done: repair.Done})
		}
	}
	if len(plan.Edits) == 0 {
		return plan, nil
	}
	return plan, plan.finish(r, r.With(contents), now)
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
func (p *Plan) finish(before, after *repo.Repository, now time.Time) error {
	changes, err := diff.Between(before.Inventory, after.Inventory)
	if err != nil {
		return err
	}
	if diff.Widens(changes) {
		return fmt.Errorf("nothing was changed, because the repair of %s in %s would widen access", changes[0].Subject, changes[0].File)
	}
	ledger := engine.Ledger(after)
	for i, edit := range p.Edits {
		file := ledger.File(edit.At.Path)
		if p.Edits[i].After = file.Document; file.Broken || file.Document == nil {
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
	after.Manifest = recorded.Manifest
	known := failures(before, now)
	for _, found := range failures(after, now) {
		if !slices.ContainsFunc(known, func(old finding.Finding) bool {
			// A guard of an absent file is reported in the manifest, and moves once the file is there.
			return old.Check == found.Check && (old.File == found.File || old.Subject == found.Subject)
		}) {
			return fmt.Errorf("nothing was changed, because the repair would fail the gate: %s: %s", found.File, found.Message)
		}
	}
	if recorded.Manifest != before.Manifest {
		done := fmt.Sprintf("recorded the new guards (%d) as required", len(recorded.Steps))
		p.Edits = append(p.Edits, Edit{At: before.ManifestAt, Before: before.Manifest.Document, After: recorded.Manifest.Document, Done: []string{done}})
	}
	return nil
}

func failures(r *repo.Repository, now time.Time) []finding.Finding {
	return slices.DeleteFunc(check.Run(engine.Facts(r, now)).Findings, func(found finding.Finding) bool { return found.Severity < finding.Error })
}
