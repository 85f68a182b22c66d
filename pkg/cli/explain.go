package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

func explainCommand(a *app) *cobra.Command {
	var tool, file string
	command := &cobra.Command{
		Use:   "explain [flags] -- INPUT",
		Short: "Show the verdict on a call, part by part",
		Example: `  permgate explain -- 'git status && git push origin main -f'
  permgate explain --tool Read -- .env
  permgate explain --agent opencode -- git push`,
	}
	name := choiceFlag(command, "agent", "the agent whose client decides", engine.Agents()...)
	command.Flags().StringVar(&tool, "tool", "", "the tool that is called (default: the shell)")
	command.Flags().StringVar(&file, "file", "", "judge with this agent file in force, such as a skill or nested settings")
	format := formatFlag(command, "text", "json")
	command.RunE = func(_ *cobra.Command, input []string) error {
		if tool == "" && strings.TrimSpace(strings.Join(input, "")) == "" {
			return fmt.Errorf("give the call to explain, as in: permgate explain -- git push")
		}
		question := engine.Question{Agent: *name, File: file, Tool: tool, Input: strings.Join(input, " ")}
		explained, err := engine.Explain(a.ctx, a.target(engine.Target{}), question)
		if err != nil {
			return err
		}
		a.warn(explained.Defects)
		if *format == "json" {
			return report.DecisionJSON(a.stdout, explained.Decision)
		}
		report.DecisionText(a.stdout, explained.Decision, report.Options{Color: useColor()})
		return nil
	}
	return command
}
