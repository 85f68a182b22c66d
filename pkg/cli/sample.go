package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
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
	reduce := logFlags(a, command, func(q engine.LogRequest) (usage.Sampled, error) { return engine.Sample(a.ctx, q) })
	command.RunE = func(_ *cobra.Command, args []string) error {
		sample, err := reduce(args)
		for _, remark := range sample.Remarks {
			fmt.Fprintln(a.stderr, "permgate:", escape.Terminal(remark))
		}
		fmt.Fprint(a.stdout, sample.Log)
		return err
	}
	return command
}
