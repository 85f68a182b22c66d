package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/skill"
	"github.com/permgate/permgate/pkg/internal/skill/sandbox"
	"github.com/permgate/permgate/pkg/internal/usage"
)

type skillVerifyOptions struct {
	policy, skillID string
	logs            []string
}

func skillVerifyCommand(a *app) *cobra.Command {
	var options skillVerifyOptions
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
	command.Flags().StringVar(&options.policy, "policy", "", "a `file` with the policy, such as the JSON output of skill sandbox")
	command.Flags().StringVar(&options.skillID, "skill", "", "the `id` of the skill, where the policy file holds several")
	command.Flags().StringArrayVar(&options.logs, "log", nil, "a tool-use log or transcript `file`, or a folder of them; may be repeated")
	format := formatFlag(command, "text", "json")
	command.RunE = func(_ *cobra.Command, args []string) error {
		result, err := a.verifySkill(args, options)
		if err != nil {
			return err
		}
		if *format == "text" {
			result.WriteText(a.stdout)
		} else {
			err = escape.WriteJSON(a.stdout, struct {
				Version int `json:"version"`
				sandbox.Result
			}{1, result})
		}
		if err == nil && len(result.Violations) > 0 {
			return errFindings
		}
		return err
	}
	return command
}

func (a *app) verifySkill(args []string, options skillVerifyOptions) (sandbox.Result, error) {
	run, err := a.skillRun(args, options)
	if err != nil {
		return sandbox.Result{}, err
	}
	policy, err := skill.DecodePolicy(run.Policy, cmp.Or(options.skillID, run.SkillID))
	if err != nil {
		return sandbox.Result{}, err
	}
	verifier := sandbox.NewVerifier(policy)
	for _, action := range run.Actions {
		verifier.Add(action)
	}
	var reader usage.Reader
	visit := func(call *usage.Call) { verifier.AddCall(call, tier.Builtin()) }
	for _, log := range options.logs {
		if log == "-" {
			err = reader.Read("stdin", a.stdin, visit)
		} else {
			err = reader.ReadPath(a.inputPath(log), visit)
		}
		if err != nil {
			return sandbox.Result{}, err
		}
	}
	if reader.Skipped > 0 {
		a.complain(fmt.Errorf("warning: log lines that could not be read, and were not checked: %d", reader.Skipped))
	}
	return verifier.Result(run.Seconds), nil
}

// skillRun reads the request and the policy file, and requires both a policy and some source of actions.
func (a *app) skillRun(args []string, options skillVerifyOptions) (run skill.Request, err error) {
	inputs := slices.Concat(args, []string{options.policy}, options.logs)
	if first := slices.Index(inputs, "-"); first >= 0 && slices.Contains(inputs[first+1:], "-") {
		return run, errors.New("only one input can be standard input")
	}
	var root *document.Node
	if len(args) > 0 {
		if root, err = a.readSkillJSON(args[0]); err != nil {
			return run, err
		}
		if run, err = skill.DecodeRequest(root); err != nil {
			return run, err
		}
	}
	if options.policy != "" {
		if run.Policy, err = a.readSkillJSON(options.policy); err != nil {
			return run, err
		}
	}
	var lack string
	switch {
	case run.Policy == nil:
		lack = "there is no policy: give a request with one, or --policy"
	case run.Actions == nil && len(options.logs) == 0:
		lack = "there is nothing to check: give a request with actions_taken, or --log"
	default:
		return run, nil
	}
	if root != nil {
		return run, skill.Invalid(root, "%s", lack)
	}
	return run, errors.New(lack)
}

func (a *app) readSkillJSON(arg string) (*document.Node, error) {
	name, data, err := a.readInput(arg)
	if err != nil {
		return nil, err
	}
	return skill.Parse(name, data)
}
