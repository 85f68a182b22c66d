package engine

import (
	"context"
	"time"

	"github.com/permgate/permgate/pkg/internal/engine/excerpt"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
)

// FixRequest says what to repair.
type FixRequest struct {
	Target
	// File limits the repair to one agent file.
	File string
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
	plan, err := planRepairs(ctx, r, r.PathOf(request.File), time.Now())
	if err != nil {
		return Repairs{}, err
	}
	repairs := Repairs{Left: plan.Left}
	for _, edit := range plan.Edits {
		repair := Repair{Path: edit.At.Path, Done: edit.Done}
		if request.DryRun {
			repair.Before, repair.After = excerpt.Whole(edit.Before), excerpt.Whole(edit.After)
		} else if err := r.Write(ctx, edit.At, edit.After.Data); err != nil {
			return repairs, err
		}
		repairs.Edits = append(repairs.Edits, repair)
	}
	return repairs, nil
}
