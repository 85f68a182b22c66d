package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/timestamp"
)

// logFlags adds the flags that analyze and sample share, and returns the function that runs read on the named logs.
func logFlags[T any](a *app, command *cobra.Command, read func(engine.LogRequest) (T, error)) func(logs []string) (T, error) {
	var request engine.LogRequest
	flags := command.Flags()
	since := flags.String("since", "", "leave out calls before this `date`: YYYY-MM-DD in UTC, or an RFC 3339 time")
	flags.BoolVar(&request.Transcripts, "transcripts", false, "read Claude Code's transcripts of this repository")
	flags.BoolVar(&request.ThisRepo, "this-repo", false, "leave out calls that were made outside this repository")
	return func(logs []string) (result T, err error) {
		request.Since, err = parseSince(*since)
		if err != nil {
			return result, err
		}
		show, done := a.progress()
		defer done()
		request.Target, request.Logs, request.Stdin, request.Progress = a.target, logs, a.stdin, show
		result, err = read(request)
		return result, withLogAdvice(err)
	}
}

func parseSince(text string) (time.Time, error) {
	if since, _, ok := timestamp.Parse(text); ok || text == "" {
		return since, nil
	}
	return time.Time{}, fmt.Errorf("--since %s is not a date: write it as YYYY-MM-DD", text)
}

// progress counts lines on a terminal once a run has taken a while, until done clears the count.
func (a *app) progress() (show func(lines int), done func()) {
	if !isTerminal(os.Stderr) {
		return nil, func() {}
	}
	next, shown := time.Now().Add(time.Second), false
	show = func(lines int) {
		if now := time.Now(); now.After(next) {
			next, shown = now.Add(time.Second/5), true
			fmt.Fprintf(a.stderr, "\rread %d lines", lines)
		}
	}
	return show, func() {
		if shown {
			fmt.Fprint(a.stderr, "\r\x1b[K")
		}
	}
}

// withLogAdvice says how to get a log, where err is that there is none.
func withLogAdvice(err error) error {
	if !errors.As(err, new(engine.NoLogError)) {
		return err
	}
	return errors.New("No tool-use log found (" + err.Error() + ").\n" +
		"To start one, add this PreToolUse hook to ~/.claude/settings.json:\n" + recordHook + "\n" +
		"Or pass --transcripts to read the sessions that Claude Code has already saved.")
}
