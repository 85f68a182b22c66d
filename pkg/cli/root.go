package cli

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
)

func rootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "permgate",
		Short: "The CI gate for what coding agents may do in a repository",
		Long: `permgate holds a repository's agent files against a reviewed manifest, .permgate.yml.
Start with "permgate init", then run "permgate check".

Exit status: 0 passed, 1 findings, 2 permgate could not do its job.`,
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRun: func(command *cobra.Command, _ []string) {
			paceCollector(command.Name())
			if command.Name() != "record" { // it runs before each tool call, and needs none of that
				engine.Warm()
			}
		},
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf(`%w; see "%s --help"`, err, command.CommandPath())
	})
	root.PersistentFlags().StringVarP(&a.target.Dir, "directory", "C", "", "the repository root (default: git's top level, or else the current directory)")
	_ = root.MarkPersistentFlagDirname("directory")

	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"The gate:", []*cobra.Command{checkCommand(a), initCommand(a), approveCommand(a), pruneCommand(a), fixCommand(a), upgradeCommand(a), installHookCommand(a), prePushCommand(a)}},
		{"Looking:", []*cobra.Command{auditCommand(a), fleetCommand(a), listCommand(a), explainCommand(a), diffCommand(a), graphCommand(a), skillCommand(a)}},
		{"Tool-use logs:", []*cobra.Command{analyzeCommand(a), sampleCommand(a), recordCommand(a)}},
		{"The service:", serviceCommands(a)},
	} {
		if len(group.commands) > 0 {
			root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		}
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(actionCommand(a))
	return root
}

// version is set by the release build.
var version string

func currentVersion() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(build.Main.Version, "v") {
		return build.Main.Version[1:]
	}
	return "0.0.0-dev"
}
