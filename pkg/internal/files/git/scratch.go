package git

import (
	"context"
	"os"
	"os/exec"
	"path"
	"strings"
)

// scratch is an empty repository in which git answers from the files that it is given
// alone: no configuration of this machine or of the real repository applies.
type scratch struct{ repo Repo }

func newScratch(ctx context.Context) (scratch, error) {
	dir, err := os.MkdirTemp("", "permgate-scratch")
	if err != nil {
		return scratch{}, err
	}
	s := scratch{In(ctx, dir)}
	if _, err := s.output("", "init", "--quiet", "--template="); err != nil {
		s.remove()
		return scratch{}, err
	}
	return s, nil
}

func (s scratch) remove() { _ = os.RemoveAll(s.repo.dir) }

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
