package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func rootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "permgate",
		Short: "The CI gate for what coding agents may do in a repository",
		Long: `permgate holds a repository's agent files against a reviewed manifest, .permgate.yml.
Start with "permgate init", then run "permgate check".

Exit status: 0 passed, 1 findings, 2 permgate could not do its job.`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf(`%w; see "%s --help"`, err, command.CommandPath())
	})
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", "", "the repository root (default: git's top level, or else the current directory)")
	_ = root.MarkPersistentFlagDirname("directory")

	root.AddCommand(graphCommand(a), analyzeCommand(a), sampleCommand(a), recordCommand(a), skillCommand(a))
	return root
}
