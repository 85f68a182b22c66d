package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/files/git"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

func diffCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "diff BASE [HEAD]",
		Short: "Show what is newly allowed and newly stopped, each with an example",
		Long:  "Show what is newly allowed and newly stopped. BASE and HEAD are git revisions or settings files; without HEAD, the work tree is compared with the commit at which it left BASE.",
		Args:  cobra.RangeArgs(1, 2),
	}
	exitCode := command.Flags().Bool("exit-code", false, "exit with 1 if anything is newly allowed")
	format := formatFlag(command, "text", "json", "markdown")
	command.RunE = func(_ *cobra.Command, args []string) error {
		changes, err := a.compare(args[0], append(args, "")[1])
		if err != nil {
			return err
		}
		switch *format {
		case "json":
			err = escape.WriteJSON(a.stdout, report.ChangesOf(changes))
		case "markdown":
			report.ChangesMarkdown(a.stdout, changes)
		default:
			report.ChangesText(a.stdout, changes, report.Options{Color: useColor()})
		}
		if err == nil && *exitCode && diff.Widens(changes) {
			return errFindings
		}
		return err
	}
	return command
}

func (a *app) compare(base, head string) ([]diff.Change, error) {
	target := a.target
	if baseFile := a.fileNamed(base); baseFile != "" {
		// A change can add a file of any name, so one must not stand in for the base.
		if root, err := engine.Root(target.Dir); err == nil && a.fileNamed(head) == "" && isRevision(git.In(a.ctx, root), base) {
			return nil, fmt.Errorf("%s is both a file and a revision; write ./%[1]s or %[1]s^0", base)
		}
		difference, err := engine.DiffFiles(a.ctx, target, baseFile, cmp.Or(a.fileNamed(head), head))
		for i, change := range difference.Changes {
			difference.Changes[i].File = cmp.Or(filepath.ToSlash(head), change.File)
		}
		return difference.Changes, err
	}
	target.Revision = head
	difference, err := engine.Diff(a.ctx, target, engine.Tree{Dir: a.target.Dir, Revision: base})
	a.warn(difference.Defects)
	return difference.Changes, err
}

// fileNamed returns the path of the file that an argument names, or "" for a revision.
func (a *app) fileNamed(argument string) string {
	for _, candidate := range []string{filepath.Join(a.target.Dir, argument), argument} {
		if info, err := os.Stat(candidate); err == nil && !info.IsDir() && argument != "" {
			return candidate
		}
	}
	return ""
}

func isRevision(history git.Repo, name string) bool {
	_, err := history.Commit(name)
	return err == nil || errors.Is(err, git.ErrAmbiguous)
}
