package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
)

func approveCommand(a *app) *cobra.Command {
	var (
		request review.Request
		expires string
		drop    bool
	)
	command := &cobra.Command{
		Use:   "approve [SUBJECT... | --all]",
		Short: "Record reviewed grants, or retire guards",
		Long: `Record reviewed grants in the manifest, together with any guards that it does not list yet.
A subject is what check and list print, or the path of a changed script. Only --drop retires a guard;
given an agent file's path, it retires all the guards that are missing from that file.`,
		Example: `  permgate approve 'Bash(go test *)'
  permgate approve 'Bash(git push *)' --accept tier4-allowed --reason 'main is protected' --expires 2027-06-30
  permgate approve --drop 'Read(./.env)'`,
		RunE: func(_ *cobra.Command, subjects []string) error {
			request.Subjects, request.Now = subjects, time.Now()
			if err := completeRequest(&request, expires, drop); err != nil {
				return err
			}
			record := engine.Approve
			if drop {
				record = engine.Drop
			}
			recorded, err := record(a.ctx, a.target, request)
			if err == nil {
				a.sayRecorded(recorded, "Nothing to approve.")
			}
			return err
		},
	}
	flags := command.Flags()
	a.manifestFlag(command)
	flags.BoolVar(&request.All, "all", false, "approve every grant that has no entry")
	flags.StringVar(&request.File, "file", "", "the agent file, where several hold the subject")
	flags.BoolVar(&request.Everywhere, "everywhere", false, "take the subjects in every file that holds them")
	flags.StringVar(&request.Review.Reason, "reason", "", "why this is acceptable")
	flags.StringVar(&expires, "expires", "", `the approval's last day, as YYYY-MM-DD, or "never"`)
	flags.StringSliceVar(&request.Review.Accept, "accept", nil, "a check to silence for these entries; needs --reason")
	flags.BoolVar(&drop, "drop", false, "retire the named guards")
	return command
}

func completeRequest(request *review.Request, expires string, drop bool) error {
	given := &request.Review
	given.Reason = strings.TrimSpace(given.Reason)
	switch {
	case drop && (request.All || len(request.Subjects) == 0):
		return errors.New("--drop takes the guards to retire by name")
	case drop && (expires != "" || len(given.Accept) > 0):
		return errors.New("--drop removes an entry, so it takes no --expires or --accept")
	case request.All == (len(request.Subjects) > 0):
		return errors.New("give the subjects to approve, or --all; permgate check prints the command for each")
	case len(given.Accept) > 0 && given.Reason == "":
		return errors.New("--accept needs --reason")
	}
	if err := manifest.CheckAccept(given.Accept); err != nil {
		return fmt.Errorf("--accept: %w", err)
	}
	if request.NoExpiry = expires == "never"; expires == "" || request.NoExpiry {
		return nil
	}
	var err error
	if given.Expires, err = manifest.ParseDate(expires); err != nil {
		return fmt.Errorf("--expires: %w", err)
	}
	if review.Expired(&manifest.Entry{Review: *given}, request.Now) {
		return fmt.Errorf("--expires: %s is in the past", expires)
	}
	return nil
}
