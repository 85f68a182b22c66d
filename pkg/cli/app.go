package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

// app is what every command works with.
type app struct {
	ctx   context.Context
	stdin io.Reader
	// stdout is buffered, and Main reports a failed write.
	stdout io.Writer
	stderr io.Writer
	// target holds the values of -C, --manifest, --policy and --rev.
	target engine.Target
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// useColor follows no-color.org.
func useColor() bool { return os.Getenv("NO_COLOR") == "" && isTerminal(os.Stdout) }

// say prints a line that may hold text from the repository.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stdout, escape.Terminal(fmt.Sprintf(format, args...)))
}

// warn names the invalid files behind a result that might otherwise look complete.
func (a *app) warn(defects []string) {
	for _, defect := range defects {
		a.complain(errors.New("warning: " + defect))
	}
}

// sayRecorded prints what was done to the manifest, or otherwise if nothing was.
func (a *app) sayRecorded(recorded engine.Recorded, otherwise string) {
	a.warn(recorded.Defects)
	if len(recorded.Steps) == 0 {
		fmt.Fprintln(a.stdout, otherwise)
	}
	for _, step := range recorded.Steps {
		a.say("%s %s in %s", step.Action, step.Subject, step.File)
		if len(step.Unfollowed) > 0 {
			a.say("  the code behind this can change without review: %s", strings.Join(step.Unfollowed, "; "))
		}
	}
	if recorded.Outdated {
		a.say("The manifest's version has no place for all that permgate now records; permgate upgrade raises it.")
	}
}

// input takes an argument for a path, or for standard input if it is -.
func (a *app) input(arg string) engine.Input {
	if arg == "-" {
		return engine.Input{Name: "stdin", Content: a.stdin}
	}
	return engine.Input{Name: arg}
}
