package ci

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/files/git"
)

// Output is one of a step's outputs.
type Output struct{ Name, Value string }

// SetOutputs writes outputs, if the runner takes any. go-githubactions would
// end a value at a fixed delimiter, and panic outside a runner.
func SetOutputs(outputs ...Output) error {
	var text strings.Builder
	for _, output := range outputs {
		if strings.ContainsAny(output.Value, "\r\n") {
			fmt.Fprintf(&text, "%s<<%s\n%s\n%[2]s\n", output.Name, rand.Text(), output.Value)
		} else {
			fmt.Fprintf(&text, "%s=%s\n", output.Name, output.Value)
		}
	}
	return appendTo("GITHUB_OUTPUT", text.String)
}

// AddSummary adds to the step summary, if the runner has one.
func AddSummary(markdown func() string) error { return appendTo("GITHUB_STEP_SUMMARY", markdown) }

func appendTo(variable string, text func() string) error {
	path := os.Getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err == nil {
		_, err = file.WriteString(text())
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", variable, err)
	}
	return nil
}

// Prefix returns the way from the workspace to a repository root. Outside a
// runner, the workspace is git's top level or else the current directory.
func Prefix(root string) string {
	current, _ := os.Getwd()
	for _, workspace := range []string{os.Getenv("GITHUB_WORKSPACE"), git.TopLevel(root), current} {
		resolved, err := filepath.EvalSymlinks(workspace)
		if prefix, inside := repo.Below(resolved, root); workspace != "" && err == nil && inside {
			return prefix
		}
	}
	return "."
}

// AdmitWorkspace returns a context in which git reads the repository at root, if that
// lies in the runner's workspace. In a container job another user owns the workspace.
func AdmitWorkspace(ctx context.Context, root string) context.Context {
	workspace, top := os.Getenv("GITHUB_WORKSPACE"), git.TopLevel(root)
	resolved, err := filepath.EvalSymlinks(workspace)
	if _, inside := repo.Below(resolved, top); workspace == "" || err != nil || !inside {
		return ctx
	}
	return git.Admit(ctx, top)
}
