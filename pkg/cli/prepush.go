package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/files/git"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

// push is one ref that is being pushed. remote is the commit that it replaces, if any.
type push struct{ ref, local, remote string }

func prePushCommand(a *app) *cobra.Command {
	options := engine.Options{FailOn: finding.Error, Pushing: true}
	command := &cobra.Command{
		Use:   "pre-push [REMOTE [URL]]",
		Short: "Check the commits being pushed; git's pre-push hook runs this",
		Args:  cobra.MaximumNArgs(2),
		RunE: func(*cobra.Command, []string) error {
			pushes, err := a.pushes()
			if err != nil {
				return err
			}
			if options.Dir, err = a.root(); err != nil {
				return err
			}
			options.Now = time.Now()
			var verdict, trouble error
			checked := map[string]bool{}
			for _, p := range pushes {
				if isZeroID(p.local) || checked[p.local] {
					continue
				}
				checked[p.local] = true
				if err := a.checkPush(p, options); errors.Is(err, errFindings) {
					verdict = err
				} else if err != nil {
					trouble = errors.Join(trouble, fmt.Errorf("%s: %w", p.ref, err))
				}
			}
			return cmp.Or(trouble, verdict)
		},
	}
	manifestFlag(command, &options.Manifest)
	policyFlag(command, &options.Policy)
	return command
}

func isZeroID(id string) bool { return strings.Trim(id, "0") == "" }

// pushes reads git's list of refs. The pre-commit framework takes that list itself and passes on only its first.
func (a *app) pushes() ([]push, error) {
	if to := os.Getenv("PRE_COMMIT_TO_REF"); to != "" || os.Getenv("PRE_COMMIT") != "" || isTerminal(os.Stdin) {
		local := cmp.Or(to, os.Getenv("PRE_COMMIT_LOCAL_BRANCH"), "HEAD")
		return []push{{ref: cmp.Or(os.Getenv("PRE_COMMIT_REMOTE_BRANCH"), local), local: local, remote: os.Getenv("PRE_COMMIT_FROM_REF")}}, nil
	}
	var pushes []push
	lines := bufio.NewScanner(a.stdin)
	for number := 1; lines.Scan(); number++ {
		// The local ref comes as it was typed, and may hold spaces.
		switch fields := strings.Fields(lines.Text()); {
		case len(fields) >= 4:
			last := fields[len(fields)-3:]
			pushes = append(pushes, push{local: last[0], ref: last[1], remote: last[2]})
		case len(fields) > 0:
			return nil, fmt.Errorf("line %d of standard input is not git's LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID", number)
		}
	}
	return pushes, lines.Err()
}

// checkPush prints nothing unless the push brings an error or a new warning.
func (a *app) checkPush(p push, options engine.Options) error {
	repository := git.Repo{Dir: options.Dir}
	var err error
	if options.Revision, err = repository.Commit(p.local); errors.Is(err, git.ErrNoCommit) && repository.Exists(p.local) {
		return nil // a tag of a blob or tree, which nobody checks out
	} else if err != nil {
		return err
	}
	if !isZeroID(p.remote) {
		options.Base, _ = repository.Commit(p.remote) // not fetched yet, if the push is forced
	}
	if options.Base == "" {
		if options.Base, err = repository.ForkPoint(options.Revision); err != nil {
			return err
		}
	}
	outcome, err := engine.Run(options)
	if err != nil {
		return err
	}
	defer outcome.Close()
	if !slices.ContainsFunc(outcome.Findings, outcome.Prominent) {
		return nil
	}
	a.say("permgate: %s at %.12s", p.ref, options.Revision)
	report.Text(a.stdout, outcome.Report, report.Options{Color: useColor()})
	if !outcome.Passed {
		return errFindings
	}
	return nil
}
