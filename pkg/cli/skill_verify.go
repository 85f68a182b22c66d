package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/output/report"
	"github.com/permgate/permgate/pkg/internal/skill/sandbox"
)

func skillVerifyCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "verify [REQUEST]",
		Short: "Check what a skill did against its sandbox policy",
		Long: `Check what a skill did against its sandbox policy.

REQUEST is a JSON file, or - for standard input, with a policy and actions_taken.
--policy and --log can give either part. The exit status is 1 on a violation.`,
		Example: `  permgate skill verify run.json
  permgate skill verify --policy policy.json --log tool-use-log.jsonl`,
		Args: cobra.MaximumNArgs(1),
	}
	policy := command.Flags().String("policy", "", "a `file` with the policy, such as the JSON output of skill sandbox")
	skillID := command.Flags().String("skill", "", "the `id` of the skill, where the policy file holds several")
	logs := command.Flags().StringArray("log", nil, "a tool-use log or transcript `file`, or a folder of them; may be repeated")
	format := formatFlag(command, "text", "json")
	command.RunE = func(_ *cobra.Command, args []string) error {
		inputs := slices.Concat(args, []string{*policy}, *logs)
		if first := slices.Index(inputs, "-"); first >= 0 && slices.Contains(inputs[first+1:], "-") {
			return errors.New("only one input can be standard input")
		}
		request := engine.VerifyRequest{Dir: a.target.Dir, SkillID: *skillID, Logs: collect.Map(*logs, a.input)}
		if len(args) > 0 {
			request.Run = new(a.input(args[0]))
		}
		if *policy != "" {
			request.Policy = new(a.input(*policy))
		}
		result, err := engine.VerifySkill(a.ctx, request)
		if err == nil {
			err = a.printVerified(result, *format)
		}
		if err == nil && len(result.Violations) > 0 {
			return errFindings
		}
		return err
	}
	return command
}

func (a *app) printVerified(r *sandbox.Result, format string) error {
	if r.Skipped > 0 {
		a.complain(fmt.Errorf("warning: log lines that could not be read, and were not checked: %d", r.Skipped))
	}
	if format == "json" {
		return escape.WriteJSON(a.stdout, report.VerificationOf(r))
	}
	for _, violation := range r.Violations {
		var place, times string
		if violation.File != "" {
			place = fmt.Sprintf("%s:%d: ", violation.File, violation.Line)
		}
		if violation.Count > 1 {
			times = fmt.Sprintf(" (%d times)", violation.Count)
		}
		a.say("%s%s: %s [%s]%s", place, violation.Severity, violation.Message, violation.Type, times)
	}
	a.say("%s: %s, compliance %.2f (actions: %d)", r.SkillID, r.Verdict, r.Compliance, r.Actions)
	return nil
}
