package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/usage"
)

func sampleCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "sample [LOG...]",
		Short: "Reduce tool-use logs to a small sample that can be committed",
		Long: `Print a small, sorted log without secrets, home paths, ids or free text, from which "check --log" gives the same
findings as from the full logs. A LOG is a file, a folder or - for standard input (default: ~/.claude/tool-use-log.jsonl).`,
		Example: "  permgate sample --this-repo > .claude/tool-use-sample.jsonl",
	}
	source := logFlags(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		r, err := a.open()
		if err != nil {
			return err
		}
		defer r.Close()
		sample := usage.NewSample(r.Inventory, r.Catalogue)
		if err := source.read(a, r, args, sample.Add); err != nil {
			return err
		}
		if skipped := source.reader.Skipped; skipped > 0 {
			fmt.Fprintln(a.stderr, "permgate: unusable lines skipped:", skipped)
		}
		for _, limit := range slices.Concat(source.reader.Limits(), sample.Limits()) {
			fmt.Fprintln(a.stderr, "permgate:", limit)
		}
		return sample.Write(a.stdout)
	}
	return command
}
