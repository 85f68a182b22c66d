package git

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/files/temporary"
)

// scratch is an empty repository in which git answers from the files that it is given
// alone: no configuration of this machine or of the real repository applies.
type scratch struct {
	repo   Repo
	remove func()
}

// swept keeps a run that makes many scratch repositories from listing the temporary folder each time.
var swept sync.Once

func newScratch(ctx context.Context) (scratch, error) {
	root, err := os.OpenRoot(os.TempDir())
	if err != nil {
		return scratch{}, err
	}
	swept.Do(func() { temporary.Sweep(root, ".") })
	name, remove, err := temporary.Folder(root, ".")
	if err != nil {
		_ = root.Close()
		return scratch{}, err
	}
	s := scratch{repo: In(ctx, filepath.Join(root.Name(), name)), remove: func() {
		remove()
		_ = root.Close()
	}}
	if _, err := s.output("", "init", "--quiet", "--template="); err != nil {
		s.remove()
		return scratch{}, err
	}
	return s, nil
}

func (s scratch) command(args ...string) *exec.Cmd {
	cmd := s.repo.command(append([]string{"--git-dir=.git", "--work-tree=.", "-c", "core.ignoreCase=false", "-c", "core.eol=lf"}, args...)...)
	cmd.Env = without(cmd.Env, "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ATTR_SOURCE",
		"GIT_CONFIG_GLOBAL", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS", "XDG_CONFIG_HOME")
	cmd.Env = append(cmd.Env, "HOME="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "GIT_FLUSH=1")
	return cmd
}

func (s scratch) output(input string, args ...string) (string, error) {
	cmd := s.command(args...)
	cmd.Stdin = strings.NewReader(input)
	return run(cmd, args[0])
}

func (s scratch) write(files map[string][]byte) error {
	root, err := os.OpenRoot(s.repo.dir)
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
