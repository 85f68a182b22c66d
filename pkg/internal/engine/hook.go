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

// InstallHook writes git's pre-push hook, which runs program, and says what it did.
func InstallHook(ctx context.Context, dir, program string) (string, error) {
	return seal(ctx, func() (string, error) { return installHook(ctx, dir, program) })
}

func installHook(ctx context.Context, given, program string) (string, error) {
	root, err := repo.Root(given)
	if err != nil {
		return "", err
	}
	top := git.TopLevel(root)
	if top == "" {
		return "", errors.New("this is not a git repository, so there is no hook to install")
	}
	dir, err := git.In(ctx, top).HooksDir()
	if err != nil {
		return "", err
	}
	arguments := "pre-push"
	if below, _ := repo.Below(top, root); below != "." {
		arguments += " -C " + shell.Quote(below)
	}
	hook := filepath.Join(dir, "pre-push")
	shown := filepath.ToSlash(hook)
	if below, inside := repo.Below(top, hook); inside {
		shown = below
	}

	if _, err := os.Lstat(hook); err == nil {
		return keepHook(hook, shown, arguments)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if err := createHook(hook, fmt.Sprintf(hookScript, shell.Quote(filepath.ToSlash(program)), arguments)); err != nil {
		return "", fmt.Errorf("cannot write %s: %w", shown, err)
	}
	return "Installed " + shown + ". It checks each pushed commit, and is silent when all is well.", nil
}

// keepHook leaves an existing hook as it is, and says whether it does the job.
func keepHook(hook, shown, arguments string) (string, error) {
	content, _ := repo.ReadFile(hook, snapshot.MaxFileSize) // one that cannot be read is someone else's
	for line := range strings.Lines(string(content)) {
		runs := strings.Contains(line, "permgate "+arguments+` "$@"`) || strings.Contains(line, `permgate" `+arguments+` "$@"`)
		if runs && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			return shown + " already runs permgate.", os.Chmod(hook, 0o755) // git skips a hook without its run bit
		}
	}
	return "", fmt.Errorf("%s is another hook and was left alone; add this line to it, before anything reads standard input:\npermgate %s \"$@\" || exit", shown, arguments)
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
