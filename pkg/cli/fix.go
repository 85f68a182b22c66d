package cli

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

func fixCommand(a *app) *cobra.Command {
	var request engine.FixRequest
	command := &cobra.Command{
		Use:   "fix",
		Short: "Add the suggested and required guards, and mend dead ones",
		Long: `Add the suggested and the required guards, mend dead and shadowed ones and remove saved clutter, keeping each file's layout.
The new guards are recorded as required. It approves nothing and never widens access.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			request.Target = a.target
			return a.fix(request)
		},
	}
	a.manifestFlag(command)
	a.policyFlag(command)
	command.Flags().StringVar(&request.File, "file", "", "repair only this agent file")
	command.Flags().BoolVar(&request.Ask, "ask", false, "move tier-4 allow rules to ask, in place of adding guards for them")
	command.Flags().BoolVar(&request.DryRun, "dry-run", false, "print a diff and write nothing")
	return command
}

func (a *app) fix(request engine.FixRequest) error {
	repairs, err := engine.Fix(a.ctx, request)
	for _, edit := range repairs.Edits {
		if request.DryRun {
			a.printPatch(edit)
			continue
		}
		for _, done := range edit.Done {
			a.say("%s: %s", edit.Path, done)
		}
	}
	if err != nil {
		return err
	}
	if len(repairs.Edits) == 0 {
		fmt.Fprintln(a.stdout, "Nothing to fix automatically.")
	}
	if len(repairs.Left) > 0 {
		fmt.Fprintln(a.stdout, "\nLeft for you:")
	}
	for _, left := range repairs.Left {
		a.say("  %s", left)
	}
	return nil
}

// printPatch prints an edit for reading; it does not apply where a secret is masked in its context.
func (a *app) printPatch(edit engine.Repair) {
	name := escape.Terminal(edit.Path)
	for line := range strings.Lines(string(diff.Diff("a/"+name, []byte(edit.Before), "b/"+name, []byte(edit.After)))) {
		cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		fmt.Fprintln(a.stdout, strings.Join(collect.Map(cells, escape.Terminal), "\t"))
	}
}
