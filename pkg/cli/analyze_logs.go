package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine"
)

// logSource holds the flags that analyze and sample share.
type logSource struct {
	since                 string
	transcripts, thisRepo bool
}

func logFlags(command *cobra.Command) *logSource {
	source := &logSource{}
	flags := command.Flags()
	flags.StringVar(&source.since, "since", "", "leave out calls before this `date`: YYYY-MM-DD in UTC, or an RFC 3339 time")
	flags.BoolVar(&source.transcripts, "transcripts", false, "read Claude Code's transcripts of this repository")
	flags.BoolVar(&source.thisRepo, "this-repo", false, "leave out calls that were made outside this repository")
	return source
}

// request asks for the logs that args name. Call done before printing anything.
func (s *logSource) request(a *app, args []string) (request engine.LogRequest, done func(), err error) {
	request = engine.LogRequest{Target: a.target(engine.Target{}), Logs: args, Stdin: a.stdin, Transcripts: s.transcripts, ThisRepo: s.thisRepo}
	request.Progress, done = a.progress()
	request.Since, err = parseSince(s.since)
	return request, done, err
}

func parseSince(text string) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if since, err := time.Parse(layout, text); err == nil || text == "" {
			return since, nil
		}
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
