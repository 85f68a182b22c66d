package cli

import (
	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

func upgradeCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "upgrade",
		Short: "Raise the manifest to the latest version",
		Long: `Raise the manifest to the latest version, and record what its own version did not cover, as init would.
Comments, reasons, accepts, expiries and guards stay. What fails today still fails afterwards.
Update permgate wherever the gate runs first: an earlier release refuses a later manifest.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.upgrade() },
	}
	a.manifestFlag(command)
	return command
}

func (a *app) upgrade() error {
	upgraded, err := engine.Upgrade(a.ctx, a.target)
	if err != nil {
		return err
	}
	if upgraded.Result == nil {
		a.say("%s is already version %d.", upgraded.Manifest, upgraded.Version)
		return nil
	}
	a.say("Upgraded %s to version %d: %s approved and %s required.", upgraded.Manifest, upgraded.Version,
		phrase.Plural(upgraded.Approved, "grant"), phrase.Plural(upgraded.Required, "guard"))
	a.showWorst(upgraded.Grants)
	return a.showFailures(upgraded)
}
