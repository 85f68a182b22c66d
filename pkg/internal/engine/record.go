package engine

import (
	"bytes"
	"context"
	"slices"

	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

// Recorded is what a command did to the manifest.
type Recorded struct {
	// Steps is empty where the manifest stayed as it was.
	Steps []review.Step
	// Defects describes the invalid files, whose entries were left alone.
	Defects []string
	// Outdated says that the manifest's version has no place for something that there is to record.
	Outdated bool
}

// Approve records the requested grants, and any guards that the manifest does not list yet.
func Approve(ctx context.Context, target Target, request review.Request) (Recorded, error) {
	return record(ctx, target, request, func(ledger *review.Ledger, request review.Request) (review.Outcome, []review.Step, error) {
		if request.All {
			if err := ledger.NeedReadable(request.File); err != nil {
				return review.Outcome{}, nil, err
			}
		}
		outcome, err := ledger.Approve(request)
		return outcome, nil, err
	})
}

// Drop retires the requested guards, and records any others that the manifest does not list yet.
func Drop(ctx context.Context, target Target, request review.Request) (Recorded, error) {
	return record(ctx, target, request, (*review.Ledger).Drop)
}

// ledgerEdit changes a manifest. It also returns the live guards that must not be recorded after it.
type ledgerEdit func(*review.Ledger, review.Request) (review.Outcome, []review.Step, error)

func record(ctx context.Context, target Target, request review.Request, edit ledgerEdit) (Recorded, error) {
	return writing(ctx, target, func(r *repo.Repository) (Recorded, error) {
		if err := r.NeedManifest(); err != nil {
			return Recorded{}, err
		}
		request.File = r.PathOf(request.File)
		edited, unwanted, err := edit(r.Ledger(ctx), request)
		if err != nil {
			return Recorded{}, err
		}
		ledger := r.WithManifest(edited.Manifest).Ledger(ctx)
		guarded, err := ledger.RequireGuards(unwanted)
		if err != nil {
			return Recorded{}, err
		}
		guarded.Steps = append(edited.Steps, guarded.Steps...)
		recorded, err := save(ctx, r, guarded)
		hidesUnfollowed := func(step review.Step) bool { return len(step.Unfollowed) > 0 && r.Version() < format.V2 }
		hasOutdatedRow := func(file *review.File) bool { return slices.ContainsFunc(file.Rows, ledger.Outdated) }
		recorded.Outdated = slices.ContainsFunc(recorded.Steps, hidesUnfollowed) || slices.ContainsFunc(ledger.Files, hasOutdatedRow)
		return recorded, err
	})
}

// Prune removes the approvals whose grant is gone.
func Prune(ctx context.Context, target Target) (Recorded, error) {
	return writing(ctx, target, func(r *repo.Repository) (Recorded, error) {
		if err := r.NeedManifest(); err != nil {
			return Recorded{}, err
		}
		outcome, err := r.Ledger(ctx).Prune(nil)
		if err != nil {
			return Recorded{}, err
		}
		recorded, err := save(ctx, r, outcome)
		recorded.Defects = defects(r.Inventory)
		return recorded, err
	})
}

// save writes the manifest if it changed.
func save(ctx context.Context, r *repo.Repository, outcome review.Outcome) (Recorded, error) {
	data := outcome.Manifest.Document.Data
	if r.Manifest != nil && bytes.Equal(data, r.Manifest.Document.Data) {
		return Recorded{}, nil
	}
	if err := r.Write(ctx, r.ManifestAt, data); err != nil {
		return Recorded{}, err
	}
	return Recorded{Steps: outcome.Steps}, nil
}
