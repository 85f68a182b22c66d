package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/engine/excerpt"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// FixRequest says what to repair.
type FixRequest struct {
	Target
	// File limits the repair to one agent file.
	File string
	// Ask makes the tier-4 allow rules ask, in place of adding guards for them.
	Ask bool
	// DryRun writes nothing, and so works on any Tree.
	DryRun bool
}

// Repairs is what fix did, or would do.
type Repairs struct {
	Edits []Repair
	// Left lists what only a person can decide, each with its file.
	Left []string
}

// Repair is the edit to one file.
type Repair struct {
	Path string
	// Done describes each change.
	Done []string
	// Before and After are the file's text, in a dry run.
	Before, After string `secret:"masked"`
}

// Fix adds the suggested and required guards, and mends dead ones. It approves nothing and
// never widens access. Where a write fails, the edits before it come with the error.
func Fix(ctx context.Context, request FixRequest) (Repairs, error) {
	work := func(r *repo.Repository) (Repairs, error) { return fix(ctx, r, request) }
	if request.DryRun {
		return reading(ctx, request.Target, nil, work)
	}
	return writing(ctx, request.Target, work)
}

func fix(ctx context.Context, r *repo.Repository, request FixRequest) (Repairs, error) {
	edits, left, err := planRepairs(ctx, r, r.PathOf(request.File), request.Ask)
	if err != nil {
		return Repairs{}, err
	}
	repairs := Repairs{Left: left}
	for _, edit := range edits {
		repair := Repair{Path: edit.At.Path, Done: edit.Done}
		if request.DryRun {
			repair.Before, repair.After = excerpt.Whole(edit.Before), excerpt.Whole(edit.After)
		} else if err := r.Write(ctx, edit.At, edit.After.Data); err != nil {
			return repairs, err
		}
		repairs.Edits = append(repairs.Edits, repair)
		if edit.Before == nil && !request.DryRun {
			if ignored, err := isUnlisted(ctx, request.Target, edit.At.Path); err != nil {
				return repairs, err
			} else if ignored {
				repairs.Left = append(repairs.Left, fmt.Sprintf("%[1]s: git ignores this new file, so the gate fails until you run git add -f %[1]s", edit.At.Path))
			}
		}
	}
	return repairs, nil
}

// fileEdit is one file's new content.
type fileEdit struct {
	key string
	At  repo.Location
	// Before is nil for a new file.
	Before, After *document.Kept
	Done          []string
}

// planRepairs plans the repairs to a repository, or only to one of its files.
// It refuses any edit that would widen access or add an error.
func planRepairs(ctx context.Context, r *repo.Repository, only string, ask bool) (edits []fileEdit, left []string, err error) {
	current, ledger := r, r.Ledger(ctx)
	facts := factsOf(r, ledger, time.Now())
	if r.Manifest != nil {
		_, _ = readLogs(ctx, facts, r, CheckRequest{}) // check reports a bad sample; here it only gives advice
	}
	contents := map[string]string{}
	edited := map[string]bool{} // the configurations whose policies are out of date
	keys := agent.Keys(r.Inventory)
	if only != "" {
		if !slices.Contains(keys, only) {
			return nil, nil, fmt.Errorf("%s is not an agent file here; see permgate list", only)
		}
		keys = []string{only}
	}
	for _, key := range keys {
		if edited[ledger.File(key).Dir] {
			current = r.WithFiles(contents)
			ledger, edited = current.Ledger(ctx), map[string]bool{}
		}
		file := ledger.File(key)
		repair, err := repairFile(current, file, ask)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", key, err)
		}
		for _, task := range repair.Left {
			if rated, found := collect.First(file.Assessments, func(a agent.Assessment) bool {
				return a.Tier == tier.Destructive && strings.HasPrefix(task, a.Rule.Text+" "+a.Effect)
			}); found {
				task = strings.TrimSuffix(task+". "+facts.Narrower(file, rated), ". ")
			}
			left = append(left, key+": "+task)
		}
		if repair.Data != nil {
			contents[file.Path], edited[file.Dir] = string(repair.Data), true
			edits = append(edits, fileEdit{key: key, At: repo.Location{Path: file.Path}, Before: file.Document, Done: repair.Done})
		}
	}
	if len(edits) > 0 {
		edits, err = finishEdits(ctx, edits, r, r.WithFiles(contents))
	}
	return edits, left, err
}

func repairFile(r *repo.Repository, file *review.File, ask bool) (agent.Repair, error) {
	if file.Broken {
		return agent.Repair{Left: []string{"the file is invalid and was left alone; permgate check says why"}}, nil
	}
	wishes := wishesFor(file)
	wishes.Ask = ask
	data, err := r.Files.Read(file.Path)
	switch {
	case file.Policy == nil || file.Absent && len(wishes.Required) == 0:
		return agent.Repair{}, nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return agent.Repair{Left: []string{"the file was left alone: " + err.Error()}}, nil
	}
	return repairAsExpected(r, file, data, wishes)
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

// finishEdits verifies the edits, and records the guards that they add. The manifest's edit comes
// last, so that an interrupted run never requires a guard that is not there yet.
func finishEdits(ctx context.Context, edits []fileEdit, before, after *repo.Repository) ([]fileEdit, error) {
	changes, err := diff.Between(ctx, before.Inventory, after.Inventory, after.Catalogue)
	if err != nil {
		return nil, err
	}
	if diff.Widens(changes) {
		return nil, fmt.Errorf("nothing was changed, because the repair of %s in %s would widen access",
			changes[0].Subject, changes[0].File)
	}
	ledger := after.Ledger(ctx)
	for i, edit := range edits {
		file := ledger.File(edit.key)
		edits[i].After = file.Document
		if file.Broken || file.Document == nil {
			return nil, fmt.Errorf("nothing was changed, because the repair would break %s", file.Path)
		}
	}
	if before.Manifest == nil {
		return edits, nil
	}
	pruned, err := ledger.Prune(before.Ledger(ctx)) // the approvals of the rules that were taken out
	if err != nil {
		return nil, err
	}
	recorded, err := after.WithManifest(pruned.Manifest).Ledger(ctx).RequireGuards(nil)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	known := failures(ctx, before, now)
	for _, found := range failures(ctx, after.WithManifest(recorded.Manifest), now) {
		if !slices.ContainsFunc(known, func(old check.Finding) bool {
			// A guard of an absent file is reported in the manifest, and moves once the file is there.
			return old.Check == found.Check && (old.File == found.File || secret.Mask(old.Subject) == secret.Mask(found.Subject))
		}) {
			return nil, fmt.Errorf("nothing was changed, because the repair would fail the gate: %s: %s",
				found.File, found.Message)
		}
	}
	if recorded.Manifest != before.Manifest {
		done := collect.Map(pruned.Steps, func(step review.Step) string { return string(step.Action) + " " + step.Subject })
		if len(recorded.Steps) > 0 {
			done = append(done, fmt.Sprintf("recorded the new guards (%d) as required", len(recorded.Steps)))
		}
		edits = append(edits, fileEdit{At: before.ManifestAt, Before: before.Manifest.Document.Keep(), After: recorded.Manifest.Document.Keep(), Done: done})
	}
	return edits, nil
}

func failures(ctx context.Context, r *repo.Repository, now time.Time) []check.Finding {
	findings := check.Run(ctx, factsOf(r, r.Ledger(ctx), now), check.All()).Findings
	return slices.DeleteFunc(findings, func(found check.Finding) bool { return found.Severity < finding.Error })
}
