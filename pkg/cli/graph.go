package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/output/graph"
)

func graphCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "graph [FILE | -]",
		Short: "Draw what the agents can reach: servers, commands, files, hosts and secrets",
		Long: `Draw each agent, its MCP servers and rules, and what those can reach, with the risks marked.

Without FILE, graph draws the whole repository. FILE, or - for standard input, is one
configuration of any client, known by its name or its shape. Secrets are shown by name only.`,
		Example: `  permgate graph
  permgate graph --format html > graph.html
  permgate graph mcp.json --allow 'github.*' --deny mcp__github__delete_file --file-root ~/src`,
		Args: cobra.MaximumNArgs(1),
	}
	var request engine.SurveyRequest
	command.Flags().StringArrayVar(&request.Allow, "allow", nil, "add an allow `RULE`: mcp__github__create_issue, github.* or filesystem/*")
	command.Flags().StringArrayVar(&request.Deny, "deny", nil, "add a deny `RULE`, spelled like --allow")
	command.Flags().StringArrayVar(&request.Roots, "file-root", nil, "add a `DIR` that the client exposes to its servers")
	format := formatFlag(command, "text", "mermaid", "dot", "json", "html")
	command.RunE = func(_ *cobra.Command, args []string) error {
		request.Target = a.target
		if len(args) > 0 {
			name, data, err := a.input(args[0]).Read(a.target.Dir)
			if err != nil {
				return err
			}
			request.Loose = &agent.Loose{Name: name, Data: data}
		}
		survey, err := engine.Reach(a.ctx, request)
		if err != nil {
			return err
		}
		g := graph.Build(survey)
		if *format == "json" {
			return g.WriteJSON(a.stdout)
		}
		writers := map[string]func(io.Writer){"text": g.WriteText, "mermaid": g.WriteMermaid, "dot": g.WriteDOT, "html": g.WriteHTML}
		writers[*format](a.stdout)
		return nil
	}
	return command
}
