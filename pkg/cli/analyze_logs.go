package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/usage"
)

// logSource is the choice of logs that analyze and sample share.
type logSource struct {
	since                 string
	transcripts, thisRepo bool
	reader                usage.Reader
	// names are the logs that were read.
	names []string
}

func logFlags(command *cobra.Command) *logSource {
	source := &logSource{}
	flags := command.Flags()
	flags.StringVar(&source.since, "since", "", "leave out calls before this `date`: YYYY-MM-DD in UTC, or an RFC 3339 time")
	flags.BoolVar(&source.transcripts, "transcripts", false, "read Claude Code's transcripts of this repository")
	flags.BoolVar(&source.thisRepo, "this-repo", false, "leave out calls that were made outside this repository")
	return source
}

// read streams the calls of the logs that args name, or of the default log.
func (s *logSource) read(a *app, r *repo.Repository, args []string, visit func(*usage.Call)) error {
	if s.since != "" {
		var err error
		if s.reader.Since, err = time.Parse(time.DateOnly, s.since); err != nil {
			if s.reader.Since, err = time.Parse(time.RFC3339, s.since); err != nil {
				return fmt.Errorf("--since %s is not a date: write it as YYYY-MM-DD", s.since)
			}
		}
	}
	if isTerminal(os.Stderr) {
		defer s.showProgress(a)()
	}
	if len(args) == 0 && !s.transcripts {
		path, err := usage.DefaultLog()
		if err != nil {
			return err
		}
		args = []string{path}
	}
	if s.thisRepo {
		s.reader.Under = r.Root
	}
	for _, name := range args {
		if err := s.readOne(a, r, name, visit); errors.Is(err, fs.ErrNotExist) || errors.Is(err, usage.ErrEmpty) {
			return noLogError{err}
		} else if err != nil {
			return err
		}
	}
	if !s.transcripts {
		return nil
	}
	folders, err := usage.Transcripts(r.Root)
	if err != nil {
		return err
	}
	s.reader.Under, s.names = r.Root, append(s.names, "this repository's transcripts")
	return s.reader.ReadAll(strings.Join(folders, ", "), folders, visit)
}

func (s *logSource) readOne(a *app, r *repo.Repository, name string, visit func(*usage.Call)) error {
	if name == "-" {
		s.names = append(s.names, "standard input")
		return s.reader.Read("standard input", a.stdin, visit)
	}
	s.names = append(s.names, name)
	if _, err := os.Stat(name); err != nil {
		// Like check --log, take a path from the root too.
		fromRoot := r.OnDisk(r.Locate(name))
		if _, err := os.Stat(fromRoot); err == nil {
			name = fromRoot
		}
	}
	return s.reader.ReadPath(name, visit)
}

// showProgress counts lines on standard error once a run has taken a while. It returns what clears the count.
func (s *logSource) showProgress(a *app) (done func()) {
	next, shown := time.Now().Add(time.Second), false
	s.reader.Progress = func(lines int) {
		if now := time.Now(); now.After(next) {
			next, shown = now.Add(time.Second/5), true
			fmt.Fprintf(a.stderr, "\rread %d lines", lines)
		}
	}
	return func() {
		if shown {
			fmt.Fprint(a.stderr, "\r\x1b[K")
		}
	}
}

type noLogError struct{ cause error }

func (e noLogError) Error() string {
	return "No tool-use log found (" + e.cause.Error() + ").\n" +
		"To start one, add this PreToolUse hook to ~/.claude/settings.json:\n" + recordHook + "\n" +
		"Or pass --transcripts to read the sessions that Claude Code has already saved."
}
