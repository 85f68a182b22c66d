// Package git is the only code that runs git.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Repo runs git in one folder, which may lie below the top level. Paths are relative to that folder.
type Repo struct {
	ctx context.Context
	dir string
	// top is the top level, or "" if there is none.
	top string
}

// In returns the Repo for a folder. Its processes are killed when ctx ends.
func In(ctx context.Context, dir string) Repo { return Repo{ctx, dir, TopLevel(dir)} }

// TopLevel returns the nearest folder at or above dir that holds .git, or "".
// Asking git would add a process to every run.
func TopLevel(dir string) string {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// Installed reports whether git is on the path.
func Installed() bool {
	_, err := exec.LookPath("git")
	return err == nil
}

func (r Repo) command(args ...string) *exec.Cmd {
	// A repository's configuration must not make git run a program.
	options := []string{"-c", "core.fsmonitor=false", "--no-replace-objects"}
	environment := append(os.Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	if r.top != "" {
		// Hooks export these, and git would then take Dir for the top level.
		environment = without(environment, "GIT_DIR", "GIT_WORK_TREE")
		// A committed folder can pass for a bare repository, with a configuration of its own.
		options = append(options, "-c", "safe.bareRepository=explicit")
	}
	if r.isForeign() {
		options, environment = append(options, r.foreignOptions()...), append(environment, foreignEnvironment...)
	}
	cmd := exec.CommandContext(r.ctx, "git", append(options, args...)...)
	cmd.Dir, cmd.Env = r.dir, environment
	return cmd
}

func without(environment []string, names ...string) []string {
	return slices.DeleteFunc(environment, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(names, name)
	})
}

func (r Repo) output(args ...string) (string, error) { return run(r.command(args...), args[0]) }

func run(cmd *exec.Cmd, name string) (string, error) {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		if detail, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n"); detail != "" {
			return "", fmt.Errorf("git %s: %s (%w)", name, strings.TrimPrefix(detail, "fatal: "), err)
		}
		return "", fmt.Errorf("git %s: %w", name, err)
	}
	return stdout.String(), nil
}

// answeredNo reports whether git exited with 1, which its queries use for "no".
func answeredNo(err error) bool {
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.ExitCode() == 1
}

func records(output string) []string {
	if output == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00")
}
