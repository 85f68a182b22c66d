package cli

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

const workflowStep = `
Commit the manifest, and add this step to a workflow, after actions/checkout:

      - uses: permgate/permgate@main # pin it to a commit
`

func initCommand(a *app) *cobra.Command {
	var options repo.Options
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a manifest that approves today's grants and requires today's guards",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.withLock(options, a.adopt) },
	}
	manifestFlag(command, &options.Manifest)
	return command
}

func (a *app) adopt(r *repo.Repository) error {
	if r.ManifestOnDisk() {
		return fmt.Errorf("%s already exists, and init never overwrites; permgate approve --all records new grants", r.ManifestAt.Path)
	}
	var err error
	if r.Manifest, err = manifest.New(r.ManifestAt.Path); err != nil {
		return err
	}
	outcome, err := engine.Ledger(r).Adopt()
	if err != nil {
		return err
	}
	if err := r.SaveManifest(outcome.Manifest); err != nil {
		return err
	}
	r.Manifest = outcome.Manifest
	facts := engine.Facts(r, time.Now())
	result := engine.Report(r, facts, finding.Error)

	approved := len(slices.DeleteFunc(slices.Clone(outcome.Steps), func(step review.Step) bool { return step.Action != review.Approved }))
	a.say("Wrote %s: %s approved and %s required, from %s.", r.ManifestAt.Path,
		phrase.Plural(approved, "grant"), phrase.Plural(len(outcome.Steps)-approved, "guard"), phrase.Plural(result.Files, "agent file"))
	a.showWorst(facts.Ledger)
	fmt.Fprint(a.stdout, workflowStep)
	if result.Passed {
		return nil
	}
	fmt.Fprint(a.stdout, "\nThe gate fails until these are mended:\n\n")
	for _, found := range result.Findings[:result.Count(finding.Error)] {
		report.TextFinding(a.stdout, found, result.Source, report.Options{Color: useColor()})
	}
	if slices.ContainsFunc(r.Inventory, func(file *agent.File) bool { return file.Broken }) {
		fmt.Fprintln(a.stdout, "\nThen run permgate approve --all, to record what those files hold.")
		return errFindings
	}
	return nil
}

// showWorst lists the grants that most need a second look.
func (a *app) showWorst(ledger *review.Ledger) {
	const most = 10
	type grant struct {
		*review.Row
		tier tier.Tier
	}
	var grants []grant
	for _, file := range ledger.Files {
		for _, row := range file.Rows {
			if rated, has := row.Tier(); row.Grants && has {
				grants = append(grants, grant{row, rated})
			}
		}
	}
	if len(grants) == 0 {
		return
	}
	slices.SortStableFunc(grants, func(x, y grant) int { return y.tier.Rank() - x.tier.Rank() })
	fmt.Fprint(a.stdout, "\nNobody has reviewed them yet. Start with the worst (tier 4 is destructive, ? is unclassified):\n\n")
	for _, worst := range grants[:min(len(grants), most)] {
		a.say("  tier %s  %s %s (%s:%d)", report.TierName(&worst.tier), worst.Subject, check.Effect(worst.Row), worst.Span.File, worst.Span.Line)
		if worst.tier == tier.Destructive && worst.Assessment != nil && worst.Assessment.Example != (agent.Call{}) {
			a.say("          example: %s", worst.Assessment.Example.Example())
		}
	}
	if len(grants) > most {
		fmt.Fprintf(a.stdout, "  and %d more; permgate list shows them all.\n", len(grants)-most)
	}
}
