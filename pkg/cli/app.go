package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
)

// app is what every command works with.
type app struct {
	stdin io.Reader
	// stdout is buffered, and Main reports a failed write.
	stdout io.Writer
	stderr io.Writer
	// dir is the value of -C.
	dir string
}

// root returns the absolute repository root.
func (a *app) root() (string, error) { return repo.Root(a.dir) }

// open loads the work tree, with its manifest if it has one. Close the result.
func (a *app) open() (*repo.Repository, error) { return repo.Open(repo.Options{Dir: a.dir}) }

func isTerminal(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Mode()&os.ModeCharDevice == 0 || os.Getenv("TERM") == "dumb" {
		return false
	}
	null, err := os.Stat(os.DevNull)
	return err != nil || !os.SameFile(info, null)
}

// useColor follows no-color.org.
func useColor() bool { return os.Getenv("NO_COLOR") == "" && isTerminal(os.Stdout) }

// warnOfDefects names the invalid files behind a result that might otherwise look complete.
func (a *app) warnOfDefects(files []*agent.File) {
	for _, file := range files {
		if err := file.Defect(); err != nil {
			a.complain(fmt.Errorf("warning: %w", err))
		}
	}
}
