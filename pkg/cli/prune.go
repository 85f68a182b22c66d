package cli

import (
	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
)

func pruneCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "prune",
		Short: "Remove approvals whose grant is gone",
		Long:  "Remove approvals whose grant is gone. Narrower rules that they covered get entries of their own. Guards always stay.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			recorded, err := engine.Prune(a.ctx, a.target)
			if err == nil {
				a.sayRecorded(recorded, "Nothing to prune.")
			}
			return err
		},
	}
	a.manifestFlag(command)
	return command
}
