package git

import (
	"context"
	"os"
	"path/filepath"
)

type foreignKey struct{}

// Admit returns a context in which git reads the repository at top even if another user owns
// it. Git refuses those because their configuration can name programs, so none of these runs.
// Nothing is written to any configuration, and a repository that git accepts is left as it is.
func Admit(ctx context.Context, top string) context.Context {
	if _, err := In(ctx, top).output("rev-parse", "--git-dir"); err == nil {
		return ctx
	}
	return context.WithValue(ctx, foreignKey{}, top)
}

func (r Repo) isForeign() bool { return r.top != "" && r.ctx.Value(foreignKey{}) == r.top }

// foreignOptions names the repository, which skips the check of its owner. Git before
// 2.38 would not take safe.directory from the command line.
func (r Repo) foreignOptions() []string {
	return []string{
		"--git-dir=" + filepath.Join(r.top, ".git"), "--work-tree=" + r.top,
		"-c", "core.hooksPath=" + os.DevNull,
		"-c", "credential.helper=",
		"-c", "core.alternateRefsCommand=true",
		"-c", "gc.auto=0",
		"-c", "maintenance.auto=false",
	}
}

// foreignEnvironment rules out a password prompt, and the transports that start a configured program.
var foreignEnvironment = []string{"GIT_ASKPASS=", "GIT_ALLOW_PROTOCOL=https:http"}
