package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sethvargo/go-githubactions"
	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/files/git"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/output/ci"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

// actionCommand is what action.yml runs. It is hidden because the Action's inputs are its interface.
func actionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    "action",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			run, err := a.actionRun(githubactions.New())
			if err != nil {
				a.tellRunner(err)
				return err
			}
			return a.check(run)
		},
	}
}

// actionRun reads the inputs, which action.yml passes with underscores because a shell may drop other names.
func (a *app) actionRun(action *githubactions.Action) (checkRun, error) {
	a.target.Dir, a.target.Revision = action.GetInput("directory"), action.GetInput("rev")
	a.target.Manifest, a.target.Policy = action.GetInput("manifest"), action.GetInput("policy")
	a.target.Repository = action.Getenv("GITHUB_REPOSITORY") // the runner's word, which no file of the checkout can change
	run := checkRun{format: "github", sarifFile: action.GetInput("sarif_file")}
	for log := range strings.Lines(action.GetInput("log")) {
		if log = strings.TrimSpace(log); log != "" {
			run.Logs = append(run.Logs, log)
		}
	}
	threshold := cmp.Or(action.GetInput("fail_on"), failOnChoices[0])
	if !slices.Contains(failOnChoices, threshold) {
		return run, fmt.Errorf("the input fail-on must be one of %s", strings.Join(failOnChoices, ", "))
	}
	run.FailOn = failOn[threshold]

	var err error
	if run.verbose, err = booleanInput(action, "verbose"); err != nil {
		return run, err
	}
	if run.audit, err = booleanInput(action, "audit"); err != nil {
		return run, err
	}
	if run.ManifestFromBase, err = booleanInput(action, "manifest_from_base"); err != nil {
		return run, err
	}
	if run.sarifFile == "" {
		file, err := os.CreateTemp(action.Getenv("RUNNER_TEMP"), "permgate-*.sarif")
		if err != nil {
			return run, err
		}
		run.sarifFile = file.Name()
		_ = file.Close()
	}
	return run, a.findBase(&run, action.GetInput("base"))
}

func booleanInput(action *githubactions.Action, name string) (bool, error) {
	value, err := strconv.ParseBool(cmp.Or(action.GetInput(name), "false"))
	if err != nil {
		return false, fmt.Errorf("the input %s must be true or false", strings.ReplaceAll(name, "_", "-"))
	}
	return value, nil
}

// findBase fails for a base that was asked for, and goes on without one that is only a guess.
func (a *app) findBase(run *checkRun, input string) error {
	root, err := engine.Root(a.target.Dir)
	if err != nil {
		return err
	}
	a.ctx = ci.AdmitWorkspace(a.ctx, root)
	change := ci.Change{Repo: git.In(a.ctx, root), Revision: cmp.Or(a.target.Revision, "HEAD")}
	if err := change.CheckHead(input != "none"); err != nil || input == "none" {
		return err
	}
	if input != "" {
		run.Base.Revision, err = change.NamedBase(input)
		return err
	}
	switch run.Base.Revision, run.Direct, err = change.EventBase(); {
	case err != nil && run.ManifestFromBase:
		return fmt.Errorf("manifest-from-base needs a base: %w", err)
	case err != nil && !errors.Is(err, ci.ErrNoBase):
		run.Base.Revision, run.remarks = "", []string{"the change is not compared with its base: " + secret.Mask(err.Error())}
	}
	return nil
}

// tellRunner shows why there is no verdict where a pull request's author looks.
func (a *app) tellRunner(failure error) {
	message := secret.Mask(failure.Error())
	var at finding.Span
	var located *document.Error
	if root, err := engine.Root(a.target.Dir); err == nil && errors.As(failure, &located) {
		at = located.Span
		at.File = path.Join(ci.Prefix(root), at.File)
	}
	report.GitHubFailure(a.stdout, message, at)
	// The failure itself is what gets reported.
	_ = ci.AddSummary(func() string {
		return "## permgate could not run\n\n" + escape.Markdown(strings.ReplaceAll(message, "\n", "; ")) + "\n"
	})
	_ = ci.SetOutputs(ci.Output{Name: "passed", Value: "false"})
}
