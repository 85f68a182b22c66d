package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

const skillPathHelp = `A PATH is a skill's folder or SKILL.md, a folder of skills, a JSON request, or -
for a request on standard input. The default is every skill in the repository
that the manifest does not exclude.`

func skillCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "skill",
		Short: "Hold what skills declare against what their code does",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("use skill audit, skill sandbox or skill verify")
		},
	}
	command.AddCommand(skillAuditCommand(a), skillSandboxCommand(a), skillVerifyCommand(a))
	return command
}

// skillFlags adds the flags that audit and sandbox share, and returns the function that makes their request.
func skillFlags(a *app, command *cobra.Command) func(paths []string) engine.SkillsRequest {
	flags := command.Flags()
	age := flags.Float64("skill-age-days", 0, "the skill's age in `days` (default: no effect on the score)")
	trust := flags.Float64("author-trust", 0, "trust in its author, a `number` from 0 to 1 (default: no effect on the score)")
	return func(paths []string) engine.SkillsRequest {
		request := engine.SkillsRequest{Target: a.target, Inputs: collect.Map(paths, a.input)}
		if flags.Changed("skill-age-days") {
			request.AgeDays = age
		}
		if flags.Changed("author-trust") {
			request.Trust = trust
		}
		return request
	}
}

// printSkills prints one result for each skill, as JSON or else with text.
func printSkills[T any](a *app, format string, results []T, text func(T)) error {
	if format == "json" {
		return escape.WriteJSON(a.stdout, struct {
			Version int `json:"version"`
			Skills  []T `json:"skills"`
		}{1, results})
	}
	if len(results) == 0 {
		a.say("no skills found")
	}
	for i, result := range results {
		if i > 0 {
			a.say("")
		}
		text(result)
	}
	return nil
}
