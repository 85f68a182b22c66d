package cli

import (
	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
)

func pruneCommand(a *app) *cobra.Command {
	var options repo.Options
	command := &cobra.Command{
		Use:   "prune",
		Short: "Remove approvals whose grant is gone",
		Long:  "Remove approvals whose grant is gone. Narrower rules that they covered get entries of their own. Guards always stay.",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.withLock(options, a.prune) },
	}
	manifestFlag(command, &options.Manifest)
	return command
}

func (a *app) prune(r *repo.Repository) error {
	if err := r.NeedManifest(); err != nil {
		return err
	}
	outcome, err := engine.Ledger(r).Prune()
	if err != nil {
		return err
	}
	a.warnOfDefects(r.Inventory)
	return a.save(r, r.Manifest.Document.Data, outcome, "Nothing to prune.")
}
