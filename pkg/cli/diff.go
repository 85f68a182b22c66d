package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

func diffCommand(a *app) *cobra.Command {
	var exitCode bool
	command := &cobra.Command{
		Use:   "diff BASE [HEAD]",
		Short: "Show what is newly allowed and newly stopped, each with an example",
		Long:  "Show what is newly allowed and newly stopped. BASE and HEAD are git revisions or settings files; HEAD defaults to the work tree.",
		Args:  cobra.RangeArgs(1, 2),
	}
	command.Flags().BoolVar(&exitCode, "exit-code", false, "exit with 1 if anything is newly allowed")
	format := formatFlag(command, "text", "json", "markdown")
	command.RunE = func(_ *cobra.Command, args []string) error {
		changes, err := a.compare(args[0], append(args, "")[1])
		if err != nil {
			return err
		}
		switch *format {
		case "json":
			err = report.ChangesJSON(a.stdout, changes)
		case "markdown":
			report.ChangesMarkdown(a.stdout, changes)
		default:
			report.ChangesText(a.stdout, changes, report.Options{Color: useColor()})
		}
		if err == nil && exitCode && diff.Widens(changes) {
			return errFindings
		}
		return err
	}
	return command
}

func (a *app) compare(base, head string) ([]diff.Change, error) {
	if baseFile := a.fileNamed(base); baseFile != "" {
		return a.compareFiles(baseFile, head)
	}
	after, err := repo.Open(repo.Options{Dir: a.dir, Revision: head})
	if err != nil {
		return nil, err
	}
	defer after.Close()
	before, err := repo.OpenFiles(repo.Options{Dir: a.dir, Revision: base})
	if err != nil {
		return nil, fmt.Errorf("%s is neither a file nor a readable revision: %w", base, err)
	}
	defer before.Close()
	before.Catalogue = after.Catalogue
	repo.ReadTogether(before, after)
	a.warnOfDefects(before.Inventory)
	for _, file := range after.Inventory {
		if file.Broken { // its grants would seem to be gone
			return nil, file.Defect()
		}
	}
	return diff.Between(before.Inventory, after.Inventory)
}

// fileNamed returns the path of the file that an argument names, or "" for a revision.
func (a *app) fileNamed(argument string) string {
	for _, candidate := range []string{filepath.Join(a.dir, argument), argument} {
		if info, err := os.Stat(candidate); err == nil && !info.IsDir() && argument != "" {
			return candidate
		}
	}
	return ""
}

func (a *app) compareFiles(base, head string) ([]diff.Change, error) {
	root, err := a.root()
	if err != nil {
		return nil, err
	}
	headFile := cmp.Or(a.fileNamed(head), head)
	before, after, err := repo.ReadLoose(root, base, headFile)
	if err != nil {
		return nil, err
	}
	changes, err := diff.Between([]*agent.File{before}, []*agent.File{after})
	for i := range changes {
		changes[i].File = cmp.Or(filepath.ToSlash(head), after.Path)
	}
	return changes, err
}
