package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/usage"
)

func recordCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "record",
		Short: "Append a tool call to the tool-use log, as a PreToolUse hook",
		Long: `Read one PreToolUse payload from standard input and append it to the tool-use log, with its secrets masked.
It prints nothing and always exits 0, so that it cannot block the agent. To start a log, add this to ~/.claude/settings.json:

  ` + recordHook,
		Args:        cobra.NoArgs,
		Annotations: map[string]string{"exit": "always-zero"},
	}
	log := command.Flags().String("log", "", "the log to append to (default: ~/.claude/tool-use-log.jsonl)")
	command.RunE = func(*cobra.Command, []string) (err error) {
		if *log == "" {
			if *log, err = usage.DefaultLog(); err != nil {
				return err
			}
		}
		return usage.Record(*log, a.stdin, time.Now())
	}
	return command
}

const recordHook = `"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "permgate record"}]}]}`
