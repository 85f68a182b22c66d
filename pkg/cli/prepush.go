package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

func prePushCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "pre-push [REMOTE [URL]]",
		Short: "Check the commits being pushed; git's pre-push hook runs this",
		Args:  cobra.MaximumNArgs(2),
		RunE: func(*cobra.Command, []string) error {
			pushes, err := a.pushes()
			if err != nil {
				return err
			}
			a.warn(engine.HookDefects(a.ctx, a.target.Dir))
			var verdict, trouble error
			// An id of zeros deletes the ref.
			pushes = slices.DeleteFunc(pushes, func(p engine.Push) bool { return strings.Trim(p.Local, "0") == "" })
			for _, p := range collect.UniqueBy(pushes, func(p engine.Push) string { return p.Local }) {
				if err := a.checkPush(p); errors.Is(err, errFindings) {
					verdict = err
				} else if err != nil {
					trouble = errors.Join(trouble, fmt.Errorf("%s: %w", p.Ref, err))
				}
			}
			return cmp.Or(trouble, verdict)
		},
	}
	a.manifestFlag(command)
	a.policyFlag(command)
	return command
}

// pushes reads git's list of refs. The pre-commit framework takes that list itself and passes on only its first.
func (a *app) pushes() ([]engine.Push, error) {
	if to := os.Getenv("PRE_COMMIT_TO_REF"); to != "" || os.Getenv("PRE_COMMIT") != "" || isTerminal(os.Stdin) {
		local := cmp.Or(to, os.Getenv("PRE_COMMIT_LOCAL_BRANCH"), "HEAD")
		return []engine.Push{{Ref: cmp.Or(os.Getenv("PRE_COMMIT_REMOTE_BRANCH"), local), Local: local, Remote: os.Getenv("PRE_COMMIT_FROM_REF")}}, nil
	}
	var pushes []engine.Push
	lines := bufio.NewScanner(a.stdin)
	for number := 1; lines.Scan(); number++ {
		// The local ref comes as it was typed, and may hold spaces.
		switch fields := strings.Fields(lines.Text()); {
		case len(fields) >= 4:
			last := fields[len(fields)-3:]
			pushes = append(pushes, engine.Push{Local: last[0], Ref: last[1], Remote: last[2]})
		case len(fields) > 0:
			return nil, fmt.Errorf("line %d of standard input is not git's LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID", number)
		}
	}
	return pushes, lines.Err()
}

// checkPush prints nothing unless the push brings an error or a new warning.
func (a *app) checkPush(p engine.Push) error {
	request := engine.CheckRequest{Target: a.target, FailOn: finding.Error, Lines: finding.Warning}
	commit, result, err := engine.CheckPush(a.ctx, request, p)
	if err != nil || result == nil || !slices.ContainsFunc(result.Findings, result.Prominent) {
		return err
	}
	a.say("permgate: %s at %.12s", secret.Mask(p.Ref), commit)
	report.Text(a.stdout, result, report.Options{Color: useColor()})
	if !result.Passed {
		return errFindings
	}
	return nil
}
