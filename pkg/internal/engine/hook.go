package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/files/git"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// hookScript takes the program's path and its arguments. Desktop git clients
// often have a shorter PATH than a terminal, hence the fallback.
const hookScript = `#!/bin/sh
# Written by "permgate install-hook". Delete this file to remove the check.
permgate=$(command -v permgate) || permgate=%s
command -v "$permgate" >/dev/null || { echo "pre-push: permgate is not installed" >&2; exit 2; }
exec "$permgate" %s "$@"
`

// sharedLine runs permgate from another hook. Git gives the list of refs once, on standard
// input, so the line saves the list and makes the copy the input of the rest of the hook.
const sharedLine = `permgate_refs=$(mktemp) && cat >"$permgate_refs" && permgate %s "$@" <"$permgate_refs" && ` +
	`exec <"$permgate_refs" && rm -f "$permgate_refs" || { rm -f "$permgate_refs"; exit 1; }`

// readsInput finds the usual commands that take the list of refs.
var readsInput = lazy.Regexp(`(?m)^[^#\n]*\b(lfs|read|cat|xargs)\b`)

// pushHook is a repository's pre-push hook, which need not exist.
type pushHook struct {
	path, shown string
	// arguments are those that permgate needs in it.
	arguments string
}

// InstallHook writes git's pre-push hook, which runs program, and says what it did.
func InstallHook(ctx context.Context, dir, program string) (string, error) {
	return seal(ctx, func() (string, error) {
		hook, err := findHook(ctx, dir)
		if err != nil {
			return "", err
		}
		return hook.install(program)
	})
}

// HookDefects describes the harm that the way in which the pre-push hook runs permgate does, if any.
func HookDefects(ctx context.Context, dir string) []string {
	defects, _ := seal(ctx, func() (defects []string, _ error) { // the check of the push reports any error
		hook, err := findHook(ctx, dir)
		if err != nil {
			return nil, err
		}
		if _, defect := hook.inspect(); defect != nil {
			defects = append(defects, defect.Error())
		}
		return defects, nil
	})
	return defects
}

func findHook(ctx context.Context, given string) (pushHook, error) {
	root, err := repo.Root(given)
	if err != nil {
		return pushHook{}, err
	}
	top := git.TopLevel(root)
	if top == "" {
		return pushHook{}, errors.New("this is not a git repository, so there is no hook to install")
	}
	dir, err := git.In(ctx, top).HooksDir()
	if err != nil {
		return pushHook{}, err
	}
	hook := pushHook{path: filepath.Join(dir, "pre-push"), arguments: "pre-push"}
	if below, _ := repo.Below(top, root); below != "." {
		hook.arguments += " -C " + shell.Quote(below)
	}
	hook.shown = filepath.ToSlash(hook.path)
	if below, inside := repo.Below(top, hook.path); inside {
		hook.shown = below
	}
	return hook, nil
}

func (h pushHook) install(program string) (string, error) {
	if _, err := os.Lstat(h.path); err == nil {
		return h.keep()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if err := createHook(h.path, fmt.Sprintf(hookScript, shell.Quote(filepath.ToSlash(program)), h.arguments)); err != nil {
		return "", fmt.Errorf("cannot write %s: %w", h.shown, err)
	}
	return "Installed " + h.shown + ". It checks each pushed commit, and is silent when all is well.", nil
}

// keep leaves an existing hook as it is, and says whether it does the job.
func (h pushHook) keep() (string, error) {
	runs, defect := h.inspect()
	switch {
	case defect != nil:
		return "", defect
	case !runs:
		return "", fmt.Errorf("%s is another hook and was left alone; add this line to it, before anything reads standard input:\n"+sharedLine, h.shown, h.arguments)
	}
	return h.shown + " already runs permgate.", os.Chmod(h.path, 0o755) // git skips a hook without its run bit
}

// inspect reports whether the hook runs permgate, and whether that leaves a later command without its input.
func (h pushHook) inspect() (runs bool, defect error) {
	content, _ := repo.ReadFile(h.path, snapshot.MaxFileSize) // one that cannot be read is someone else's
	lines := strings.Split(string(content), "\n")
	for i, line := range lines {
		calls := strings.Contains(line, "permgate "+h.arguments+` "$@"`) || strings.Contains(line, `permgate" `+h.arguments+` "$@"`)
		if !calls || strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		hasOwnInput := strings.ContainsAny(strings.ReplaceAll(line, "||", ""), "<|")
		if hasOwnInput || !readsInput().MatchString(strings.Join(lines[i+1:], "\n")) {
			return true, nil
		}
		return true, fmt.Errorf("line %d of %s uses up the list of refs, so a later command such as Git LFS gets none; replace it with:\n"+sharedLine, i+1, h.shown, h.arguments)
	}
	return false, nil
}

func createHook(hook, script string) error {
	if err := os.MkdirAll(filepath.Dir(hook), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(hook, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = file.WriteString(script)
	return errors.Join(err, file.Close())
}
