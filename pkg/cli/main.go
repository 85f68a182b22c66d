// Package cli is the permgate command.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Exit statuses.
const (
	exitPassed   = 0
	exitFindings = 1
	exitTrouble  = 2
)

// errFindings ends a command that has printed why it did not pass.
var errFindings = errors.New("findings")

// Main runs the command that os.Args names and returns its exit status: 0 if
// it passed, 1 for findings, and 2 if permgate could not do its job.
func Main() int {
	stdout := bufio.NewWriter(os.Stdout)
	a := &app{ctx: context.Background(), stdin: os.Stdin, stdout: stdout, stderr: os.Stderr}
	root := rootCommand(a)
	err := execute(root)
	if flushed := stdout.Flush(); flushed != nil {
		err = fmt.Errorf("cannot write the results: %w", flushed)
	}
	if err == nil {
		return exitPassed
	}
	if command, _, _ := root.Find(os.Args[1:]); command != nil && command.Annotations["exit"] == "always-zero" {
		return exitPassed
	}
	if errors.Is(err, errFindings) {
		return exitFindings
	}
	a.complain(err)
	return exitTrouble
}

// execute turns a panic into an error, so that the gate fails closed and no stack trace shows a file's content.
func execute(root *cobra.Command) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, please report it: %v", cause)
		}
	}()
	return root.Execute()
}

func (a *app) complain(err error) {
	for line := range strings.Lines(secret.Mask(err.Error())) {
		if line = strings.TrimSpace(line); line != "" {
			fmt.Fprintln(a.stderr, "permgate:", escape.Terminal(line))
		}
	}
}

// paceCollector puts the first garbage collection off until the heap is 16 MB and not 4, which most runs never reach.
// After it the usual pace applies, except for analyze, which makes much garbage and keeps little.
func paceCollector(command string) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	usual := debug.SetGCPercent(400)
	if command == "analyze" {
		debug.SetMemoryLimit(80 << 20)
		return
	}
	// The heap may double between collections, which the largest files allowed cannot afford on a runner with 512 MB.
	debug.SetMemoryLimit(352 << 20)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
