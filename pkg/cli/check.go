package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/output/ci"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

// checkRun is one run of the gate and how to show it.
type checkRun struct {
	engine.CheckRequest
	format, sarifFile string
	verbose           bool
	remarks           []string
	// audit needs no manifest, and may take loose files.
	audit bool
	files []string
}

var failOnChoices = []string{"error", "warning", "never"}

var failOn = map[string]finding.Severity{"error": finding.Error, "warning": finding.Warning}

func checkCommand(a *app) *cobra.Command {
	var run checkRun
	command := &cobra.Command{Use: "check", Short: "Hold the agent files against the manifest", Args: cobra.NoArgs}
	a.manifestFlag(command)
	command.Flags().BoolVar(&run.ManifestFromBase, "manifest-from-base", false, "judge by the base's manifest, so that approvals must be merged first")
	return a.gateCommand(command, &run)
}

func auditCommand(a *app) *cobra.Command {
	return a.gateCommand(&cobra.Command{
		Use:     "audit [FILE...]",
		Short:   "Run every check that needs no manifest, on the repository or on loose files",
		Example: "  permgate audit --policy ../policy.yml\n  permgate audit ~/.claude/settings.json ~/.codex/config.toml",
	}, &checkRun{audit: true})
}

// gateCommand gives a command the flags and the work that check and audit share.
func (a *app) gateCommand(command *cobra.Command, run *checkRun) *cobra.Command {
	flags := command.Flags()
	a.policyFlag(command)
	a.repositoryFlag(command)
	flags.StringArrayVar(&run.Logs, "log", nil, "a tool-use log, in place of the manifest's sample (repeatable)")
	flags.StringVar(&run.Base.Revision, "base", "", "a git revision to compare with, from where the change left it")
	flags.BoolVar(&run.Direct, "direct", false, "compare with the base itself, as for a push that replaces it")
	flags.StringVar(&a.target.Revision, "rev", "", "a git revision to check, in place of the work tree")
	flags.StringVar(&run.sarifFile, "sarif-file", "", "also write SARIF to this file")
	flags.BoolVarP(&run.verbose, "verbose", "v", false, "also show notices, and warnings that the base had too")
	threshold := choiceFlag(command, "fail-on", "the lowest severity that fails", failOnChoices...)
	format := formatFlag(command, "text", "github", "json", "sarif", "markdown", "gitlab")
	command.RunE = func(_ *cobra.Command, files []string) error {
		run.FailOn, run.format, run.files = failOn[*threshold], *format, files
		return a.check(*run)
	}
	return command
}

func (a *app) check(run checkRun) error {
	run.Target, run.Stdin, run.Summary = a.target, a.stdin, run.format == "markdown" || run.format == "github"
	if run.format == "text" {
		run.Lines = finding.Warning
		if run.verbose {
			run.Lines = finding.Notice
		}
	}
	var result *engine.Result
	var err error
	if run.audit {
		result, err = engine.Audit(a.ctx, run.CheckRequest, run.files...)
	} else {
		result, err = engine.Check(a.ctx, run.CheckRequest)
	}
	if err != nil {
		if run.format == "github" {
			a.tellRunner(err)
		}
		return err
	}
	result.Remarks = append(run.remarks, result.Remarks...)
	if err := a.render(result, run); err != nil {
		return err
	}
	if !result.Passed {
		return errFindings
	}
	return nil
}

func (a *app) render(result *engine.Result, run checkRun) error {
	root, err := engine.Root(a.target.Dir)
	if err != nil {
		return err
	}
	options := report.Options{Verbose: run.verbose, Color: useColor(), Prefix: ci.Prefix(root), Version: currentVersion()}
	if run.sarifFile != "" {
		var sarif bytes.Buffer
		if err := errors.Join(report.SARIF(&sarif, result, options), os.WriteFile(run.sarifFile, sarif.Bytes(), 0o644)); err != nil {
			return fmt.Errorf("cannot write SARIF: %w", err)
		}
	}
	switch run.format {
	case "json":
		return report.JSON(a.stdout, result)
	case "sarif":
		return report.SARIF(a.stdout, result, options)
	case "gitlab":
		return report.GitLab(a.stdout, result, options)
	case "markdown":
		report.Markdown(a.stdout, result, options)
	case "github":
		report.GitHub(a.stdout, result, options)
		return publish(result, options, run.sarifFile)
	default:
		report.Text(a.stdout, result, options)
	}
	return nil
}

// publish writes a step's summary and outputs.
func publish(r *engine.Result, options report.Options, sarifFile string) error {
	summary := func() string {
		var markdown strings.Builder
		report.Markdown(&markdown, r, options)
		return markdown.String()
	}
	return errors.Join(ci.AddSummary(summary), ci.SetOutputs(
		ci.Output{Name: "passed", Value: strconv.FormatBool(r.Passed)},
		ci.Output{Name: "errors", Value: strconv.Itoa(r.Count(finding.Error))},
		ci.Output{Name: "warnings", Value: strconv.Itoa(r.Count(finding.Warning))},
		ci.Output{Name: "notices", Value: strconv.Itoa(r.Count(finding.Notice))},
		ci.Output{Name: "sarif-file", Value: sarifFile},
	))
}
