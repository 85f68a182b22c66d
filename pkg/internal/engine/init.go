package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

// Adoption is a new or upgraded manifest, and how the gate stands with it.
type Adoption struct {
	// Manifest is its path.
	Manifest           string
	Version            format.Version
	Approved, Required int
	// Grants are the approved ones that have a tier, the worst first.
	Grants []Grant
	// Result is nil where nothing was written.
	Result *Result
	// Incomplete says that a file was broken, so that what it holds is not recorded.
	Incomplete bool
	// Ignored says that git ignores the manifest, so that the gate cannot find it.
	Ignored bool
}

// Grant is a rated rule or item.
type Grant struct {
	Subject string
	// Effect completes a sentence that starts with the subject.
	Effect string
	Span   finding.Span
	Tier   tier.Tier
	// Example is a call that a rule allows.
	Example string
}

// Init writes a manifest that approves today's grants and requires today's guards.
func Init(ctx context.Context, target Target) (Adoption, error) {
	return adopting(ctx, target, func(r *repo.Repository) (Adoption, error) {
		if r.ManifestOnDisk() {
			return Adoption{}, fmt.Errorf("%s already exists, and init never overwrites; permgate approve --all records new grants", r.ManifestAt.Path)
		}
		empty, err := manifest.New(r.ManifestAt.Path)
		if err != nil {
			return Adoption{}, err
		}
		adoption, err := adopt(ctx, r, r.WithManifest(empty).Ledger(ctx).Adopt)
		if err == nil && r.ManifestAt.Outside == "" {
			adoption.Ignored, err = isUnlisted(ctx, target, r.ManifestAt.Path)
		}
		return adoption, err
	})
}

// isUnlisted reports whether a new listing of the files lacks one.
func isUnlisted(ctx context.Context, target Target, name string) (bool, error) {
	files, err := repo.OpenFiles(ctx, target)
	if err != nil {
		return false, err
	}
	defer files.Close()
	_, err = files.Files.Stat(name)
	return err != nil, nil
}

// Upgrade raises the manifest to the latest version, and records what its own did not cover, as Init would.
func Upgrade(ctx context.Context, target Target) (Adoption, error) {
	return adopting(ctx, target, func(r *repo.Repository) (Adoption, error) {
		if err := r.NeedManifest(); err != nil {
			return Adoption{}, err
		}
		if r.Version() == format.Latest {
			return Adoption{Manifest: r.ManifestAt.Path, Version: r.Version()}, nil
		}
		return adopt(ctx, r, r.Ledger(ctx).Upgrade)
	})
}

func adopting(ctx context.Context, target Target, work func(*repo.Repository) (Adoption, error)) (Adoption, error) {
	adoption, err := writing(ctx, target, work)
	if adoption.Result != nil {
		adoption.Result.spellRemedies()
	}
	return adoption, err
}

// adopt saves what record makes of the manifest, and runs the gate with it.
func adopt(ctx context.Context, r *repo.Repository, record func() (review.Outcome, error)) (Adoption, error) {
	outcome, err := record()
	if err != nil {
		return Adoption{}, err
	}
	if _, err := save(ctx, r, outcome); err != nil {
		return Adoption{}, err
	}
	adopted := r.WithManifest(outcome.Manifest)
	facts := factsOf(adopted, adopted.Ledger(ctx), time.Now())
	approved := collect.Where(outcome.Steps, review.Step.Approves)
	return Adoption{
		Manifest: r.ManifestAt.Path, Version: adopted.Version(),
		Approved: len(approved), Required: len(outcome.Steps) - len(approved),
		Grants:     worstFirst(facts.Ledger, approved),
		Result:     resultOf(ctx, adopted, facts, CheckRequest{FailOn: finding.Error, Lines: finding.Error}),
		Incomplete: slices.ContainsFunc(r.Inventory, func(file *agent.File) bool { return file.Broken }),
	}, nil
}

// worstFirst returns the grants that those steps approved.
func worstFirst(ledger *review.Ledger, steps []review.Step) []Grant {
	approved := collect.Set(steps, func(step review.Step) [2]string { return [2]string{step.File, step.Subject} })
	var grants []Grant
	for _, file := range ledger.Files {
		for _, row := range file.Rows {
			rated, has := row.Tier()
			if !row.Grants || !has || !approved[[2]string{file.Key(), row.Subject}] {
				continue
			}
			grant := Grant{Subject: row.Subject, Effect: check.Effect(row), Span: row.Span, Tier: rated}
			if row.Assessment != nil {
				grant.Example = row.Assessment.Example.Example()
			}
			grants = append(grants, grant)
		}
	}
	slices.SortStableFunc(grants, func(a, b Grant) int { return b.Tier.Rank() - a.Tier.Rank() })
	return grants
}
