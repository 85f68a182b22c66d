package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

func explainCommand(a *app) *cobra.Command {
	var question engine.Question
	command := &cobra.Command{
		Use:   "explain [flags] -- INPUT",
		Short: "Show the verdict on a call, part by part",
		Example: `  permgate explain -- 'git status && git push origin main -f'
  permgate explain --tool Read -- .env
  permgate explain --agent opencode -- git push`,
	}
	name := choiceFlag(command, "agent", "the agent whose client decides", engine.Agents()...)
	flags := command.Flags()
	flags.StringVar(&question.Tool, "tool", "", "the tool that is called (default: the shell)")
	flags.StringVar(&question.File, "file", "", "judge with this agent file in force, such as a skill or nested settings")
	flags.StringArrayVar(&question.With, "with", nil, "add a user's, local or managed settings file, told apart by its name (repeatable)")
	format := formatFlag(command, "text", "json")
	command.RunE = func(_ *cobra.Command, input []string) error {
		question.Agent, question.Input = *name, strings.Join(input, " ")
		if question.Tool == "" && strings.TrimSpace(question.Input) == "" {
			return fmt.Errorf("give the call to explain, as in: permgate explain -- git push")
		}
		explained, err := engine.Explain(a.ctx, a.target, question)
		if err != nil {
			return err
		}
		a.warn(explained.Defects)
		if *format == "json" {
			return escape.WriteJSON(a.stdout, report.DecisionOf(explained))
		}
		report.DecisionText(a.stdout, explained.Decision, report.Options{Color: useColor()})
		return nil
	}
	return command
}
