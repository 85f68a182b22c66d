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
)

// Adoption is a new manifest, and how the gate stands with it.
type Adoption struct {
	// Manifest is its path.
	Manifest           string
	Approved, Required int
	// Grants are the approved ones that have a tier, the worst first.
	Grants []Grant
	Result *Result
	// Incomplete says that a file was broken, so that what it holds is not recorded.
	Incomplete bool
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
	adoption, err := writing(ctx, target, func(r *repo.Repository) (Adoption, error) { return adopt(ctx, r) })
	if err == nil {
		adoption.Result.spellRemedies()
	}
	return adoption, err
}

func adopt(ctx context.Context, r *repo.Repository) (Adoption, error) {
	if r.ManifestOnDisk() {
		return Adoption{}, fmt.Errorf("%s already exists, and init never overwrites; permgate approve --all records new grants", r.ManifestAt.Path)
	}
	empty, err := manifest.New(r.ManifestAt.Path)
	if err != nil {
		return Adoption{}, err
	}
	outcome, err := r.WithManifest(empty).Ledger(ctx).Adopt()
	if err != nil {
		return Adoption{}, err
	}
	if _, err := save(ctx, r, outcome); err != nil {
		return Adoption{}, err
	}
	adopted := r.WithManifest(outcome.Manifest)
	facts := factsOf(adopted, adopted.Ledger(ctx), time.Now())
	adoption := Adoption{
		Manifest:   r.ManifestAt.Path,
		Grants:     worstFirst(facts.Ledger),
		Result:     resultOf(ctx, adopted, facts, CheckRequest{FailOn: finding.Error, Lines: finding.Error}),
		Incomplete: slices.ContainsFunc(r.Inventory, func(file *agent.File) bool { return file.Broken }),
	}
	adoption.Approved = len(collect.Where(outcome.Steps, func(step review.Step) bool { return step.Action == review.Approved }))
	adoption.Required = len(outcome.Steps) - adoption.Approved
	return adoption, nil
}

func worstFirst(ledger *review.Ledger) []Grant {
	var grants []Grant
	for _, file := range ledger.Files {
		for _, row := range file.Rows {
			rated, has := row.Tier()
			if !row.Grants || !has {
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
