package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/skill/sandbox"
)

func skillSandboxCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "sandbox [PATH...]",
		Short: "Write a policy that allows a skill only what it declares and needs",
		Long: "Write a policy that allows a skill only what it declares and needs.\n\n" + skillPathHelp + `

The formats srt and claude are settings for sandbox-runtime and Claude Code. They
take one skill, and list on standard error what they cannot enforce.

A path that a script takes from its command line is shown as {argument}. --input
and --output put the paths of one run in its place.`,
		Example: `  permgate skill sandbox .claude/skills/notes --format srt > srt.json
  permgate skill sandbox .claude/skills/pdf --input report.pdf --output out --format srt
  permgate skill sandbox request.json --format json > policy.json`,
	}
	request, format := skillFlags(a, command), formatFlag(command, "text", "json", "srt", "claude")
	undeclared := command.Flags().Bool("allow-undeclared", false, "also allow what the code does without declaring it, except to credentials and memory files")
	var given sandbox.CallerPaths
	command.Flags().StringArrayVar(&given.Inputs, "input", nil, "a `path` that the skill is given to read; may be repeated")
	command.Flags().StringArrayVar(&given.Outputs, "output", nil, "a `path` that the skill is given to write; may be repeated")
	command.RunE = func(_ *cobra.Command, paths []string) error {
		policies, err := engine.SandboxSkills(a.ctx, request(paths), *undeclared)
		for i := 0; i < len(policies) && err == nil; i++ {
			policies[i], err = policies[i].For(given)
		}
		switch {
		case err != nil:
			return err
		case *format == "srt":
			return exportSandbox(a, policies, sandbox.Policy.Runtime)
		case *format == "claude":
			return exportSandbox(a, policies, sandbox.Policy.Claude)
		}
		return printSkills(a, *format, policies, a.printSandbox)
	}
	return command
}

func (a *app) printSandbox(p sandbox.Policy) {
	a.say("%s: risk %.2f (%s)", p.SkillID, p.RiskScore, p.RiskLevel)
	for _, allowed := range p.Allowed {
		a.say("  allow %s", allowed)
	}
	a.say("  deny everything else")
	a.say("  at most %s", p.Limits())
	for _, note := range p.Notes {
		a.say("  - %s", note)
	}
	if slices.ContainsFunc(p.Allowed, permission.Permission.FromCaller) {
		a.say("  - %s is a path that the caller passes: name it with --input or --output", permission.Argument)
	}
}

func exportSandbox[Settings any](a *app, policies []sandbox.Policy, export func(sandbox.Policy) (Settings, []string)) error {
	if len(policies) != 1 {
		return fmt.Errorf("a sandbox is for one skill, and %d were found: name its folder", len(policies))
	}
	settings, gaps := export(policies[0])
	for _, note := range policies[0].Notes {
		fmt.Fprintln(a.stderr, "note:", escape.Terminal(note))
	}
	for _, gap := range gaps {
		fmt.Fprintln(a.stderr, escape.Terminal(gap))
	}
	return escape.WriteJSON(a.stdout, settings)
}
