package git

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// ErrNoCommit means that a revision names no commit here.
var ErrNoCommit = errors.New("is not a commit in this repository; fetch it first")

// Commit resolves a revision to a commit's id.
func (r Repo) Commit(revision string) (string, error) {
	id, err := r.output("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if answeredNo(err) {
		return "", fmt.Errorf("%s %w", revision, ErrNoCommit)
	}
	return strings.TrimSpace(id), err
}

// Exists reports whether the repository holds an object.
func (r Repo) Exists(id string) bool {
	_, err := r.output("cat-file", "-e", "--end-of-options", id)
	return err == nil
}

// Parents returns a commit's parents, also where a shallow clone lacks them.
func (r Repo) Parents(commit string) ([]string, error) {
	object, err := r.output("cat-file", "commit", commit)
	header, _, _ := strings.Cut(object, "\n\n")
	var parents []string
	for line := range strings.Lines(header) {
		if parent, found := strings.CutPrefix(line, "parent "); found {
			parents = append(parents, strings.TrimSpace(parent))
		}
	}
	return parents, err
}

// Fetch gets one commit or branch from origin, and returns the commit's id. It never makes a full clone shallow.
func (r Repo) Fetch(name string) (string, error) {
	args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	if shallow, _ := r.output("rev-parse", "--is-shallow-repository"); strings.TrimSpace(shallow) == "true" {
		args = append(args, "--depth=1")
	}
	if _, err := r.output(append(args, "--end-of-options", "origin", name)...); err != nil {
		return "", err
	}
	return r.Commit("FETCH_HEAD")
}

// ForkPoint returns the newest ancestor of a commit that some remote is known to have, or "".
func (r Repo) ForkPoint(commit string) (string, error) {
	output, err := r.output("rev-list", "--boundary", "--topo-order", commit, "--not", "--remotes")
	if output == "" && err == nil {
		return commit, nil
	}
	for line := range strings.Lines(output) {
		if boundary, found := strings.CutPrefix(line, "-"); found {
			return strings.TrimSpace(boundary), nil
		}
	}
	return "", err
}

// HooksDir returns where git looks for hooks, honouring core.hooksPath and worktrees.
func (r Repo) HooksDir() (string, error) {
	output, err := r.output("rev-parse", "--git-path", "hooks")
	dir := filepath.FromSlash(strings.TrimSuffix(output, "\n"))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(r.dir, dir)
	}
	return dir, err
}
