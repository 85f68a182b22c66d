package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine/excerpt"
	"github.com/permgate/permgate/pkg/internal/engine/repair"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

func fixCommand(a *app) *cobra.Command {
	var options repo.Options
	var file string
	var dryRun bool
	command := &cobra.Command{
		Use:   "fix",
		Short: "Add the suggested and required guards, and mend dead ones",
		Long: `Add the suggested and the required deny rules, mend dead guards and move shadowed ones, keeping each file's layout.
The new guards are recorded as required. It approves nothing and never widens access.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.withLock(options, func(r *repo.Repository) error { return a.fix(r, file, dryRun) })
		},
	}
	manifestFlag(command, &options.Manifest)
	policyFlag(command, &options.Policy)
	command.Flags().StringVar(&file, "file", "", "repair only this agent file")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "print a diff and write nothing")
	return command
}

func (a *app) fix(r *repo.Repository, file string, dryRun bool) error {
	if file != "" {
		file = r.Locate(file).Path
	}
	plan, err := repair.For(r, file, time.Now())
	if err != nil {
		return err
	}
	for _, edit := range plan.Edits {
		if dryRun {
			a.printPatch(edit)
			continue
		}
		if err := r.Write(edit.At, edit.After.Data); err != nil {
			return err
		}
		for _, done := range edit.Done {
			a.say("%s: %s", edit.At.Path, done)
		}
	}
	if len(plan.Edits) == 0 {
		fmt.Fprintln(a.stdout, "Nothing to fix automatically.")
	}
	if len(plan.Left) > 0 {
		fmt.Fprintln(a.stdout, "\nLeft for you:")
	}
	for _, left := range plan.Left {
		a.say("  %s", left)
	}
	return nil
}

// printPatch prints an edit for reading; it does not apply where a secret is masked in its context.
func (a *app) printPatch(edit repair.Edit) {
	var before string
	if edit.Before != nil {
		before = excerpt.Whole(edit.Before)
	}
	name := escape.Terminal(edit.At.Path)
	for line := range strings.Lines(string(diff.Diff("a/"+name, []byte(before), "b/"+name, []byte(excerpt.Whole(edit.After))))) {
		cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		for i, cell := range cells {
			cells[i] = escape.Terminal(cell)
		}
		fmt.Fprintln(a.stdout, strings.Join(cells, "\t"))
	}
}
