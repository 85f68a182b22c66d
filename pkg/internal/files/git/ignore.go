package git

import (
	"context"
	"os"
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Ignored asks git which of paths some .gitignore files, given by path and
// content, ignore. It asks in a scratch repository, so that the answer is the
// same for any revision and for contributors who lack this user's own excludes.
func Ignored(ctx context.Context, ignoreFiles map[string][]byte, paths []string) (map[string]bool, error) {
	dir, err := os.MkdirTemp("", "permgate-ignore")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := writeFiles(dir, ignoreFiles); err != nil {
		return nil, err
	}
	scratch := In(ctx, dir)
	inScratch := func(args ...string) (string, error) {
		cmd := scratch.command(append([]string{"--git-dir=.git", "--work-tree=.", "-c", "core.excludesFile=" + os.DevNull, "-c", "core.ignoreCase=false"}, args...)...)
		cmd.Env = without(cmd.Env, "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
		cmd.Stdin = strings.NewReader("./" + strings.Join(paths, "\x00./"))
		return run(cmd, args[0])
	}
	if _, err := inScratch("init", "--quiet", "--template="); err != nil {
		return nil, err
	}
	output, err := inScratch("check-ignore", "--no-index", "-z", "--stdin")
	if err != nil && !answeredNo(err) {
		return nil, err
	}
	return collect.Set(records(output), func(name string) string { return strings.TrimPrefix(name, "./") }), nil
}

func writeFiles(dir string, files map[string][]byte) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for name, data := range files {
		if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
			return err
		}
		if err := root.WriteFile(name, data, 0o600); err != nil {
			return err
		}
	}
	return nil
}
