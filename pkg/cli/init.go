package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

const workflowStep = `
Commit the manifest, and add this step to a workflow, after actions/checkout:

      - uses: permgate/permgate@main # pin it to a commit
`

func initCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a manifest that approves today's grants and requires today's guards",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.adopt() },
	}
	a.manifestFlag(command)
	return command
}

func (a *app) adopt() error {
	adoption, err := engine.Init(a.ctx, a.target)
	if err != nil {
		return err
	}
	a.say("Wrote %s: %s approved and %s required, from %s.", adoption.Manifest,
		phrase.Plural(adoption.Approved, "grant"), phrase.Plural(adoption.Required, "guard"), phrase.Plural(adoption.Result.Files, "agent file"))
	a.showWorst(adoption.Grants)
	if adoption.Ignored {
		a.say("")
		a.say("Git ignores %[1]s, so the gate will not find it. Add !%[1]s to .gitignore, or run git add -f %[1]s.", adoption.Manifest)
	}
	fmt.Fprint(a.stdout, workflowStep)
	return a.showFailures(adoption)
}

// showFailures prints the errors that a new or upgraded manifest leaves.
func (a *app) showFailures(adoption engine.Adoption) error {
	result := adoption.Result
	if result.Passed {
		return nil
	}
	fmt.Fprint(a.stdout, "\nThe gate fails until these are mended:\n\n")
	for _, found := range result.Causes(func(found engine.Finding) bool { return found.Severity == finding.Error }) {
		report.TextFinding(a.stdout, found, report.Options{Color: useColor()})
	}
	if adoption.Incomplete {
		fmt.Fprintln(a.stdout, "\nThen run permgate approve --all, to record what those files hold.")
		return errFindings
	}
	return nil
}

// showWorst lists the grants that most need a second look. One that stands in several places takes one line.
func (a *app) showWorst(grants []engine.Grant) {
	const most, longest = 10, 160
	if len(grants) == 0 {
		return
	}
	fmt.Fprint(a.stdout, "\nNobody has reviewed them yet. Start with the worst (tier 4 is destructive, ? is unclassified):\n\n")
	textOf := func(grant engine.Grant) string { return grant.Subject + " " + grant.Effect }
	distinct, alike := collect.UniqueBy(grants, textOf), collect.Groups(grants, textOf)
	left := len(grants)
	for _, worst := range distinct[:min(len(distinct), most)] {
		places := len(alike[textOf(worst)])
		left -= places
		place := fmt.Sprintf("%s:%d", worst.Span.File, worst.Span.Line)
		if places > 1 {
			place += " and " + phrase.Plural(places-1, "more place")
		}
		a.say("  tier %s  %s (%s)", report.TierName(&worst.Tier), phrase.Clip(textOf(worst), longest), place)
		if worst.Tier == tier.Destructive && worst.Example != "" {
			a.say("          example: %s", worst.Example)
		}
	}
	if left > 0 {
		a.say("  and %d more; permgate list shows them all.", left)
	}
}
