package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
)

func installHookCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "install-hook",
		Short: "Install git's pre-push hook",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			program, err := os.Executable()
			if err != nil {
				return err
			}
			done, err := engine.InstallHook(a.ctx, a.target.Dir, program)
			if err == nil {
				a.say("%s", done)
			}
			return err
		},
	}
}
