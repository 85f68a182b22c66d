package git

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/lazy"
)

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

// Contains reports whether a commit is known to be in the history of another.
func (r Repo) Contains(commit, ancestor string) bool {
	if commit == ancestor {
		return true
	}
	if parents, _ := r.Parents(commit); slices.Contains(parents, ancestor) {
		return true
	}
	_, err := r.output("merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

// The reasons for which MergeBase has no answer.
var (
	ErrShallow   = errors.New("this shallow clone shows no merge base")
	ErrUnrelated = errors.New("there is no merge base")
	ErrCrossed   = errors.New("there are several merge bases")
)

// MergeBase returns the commit at which a change left a base. heads is the
// change's commit, or the parents of a merge that is under way.
func (r Repo) MergeBase(base string, heads ...string) (string, error) {
	if slices.ContainsFunc(heads, func(head string) bool { return r.Contains(head, base) }) {
		return base, nil
	}
	output, err := r.output(append([]string{"merge-base", "--all", base}, heads...)...)
	if err != nil && !answeredNo(err) {
		return "", err
	}
	found := strings.Fields(output)
	if r.isShallow() {
		// A later merge base may lie behind a commit at which the history is cut off.
		cutOff, err := r.output(slices.Concat([]string{"rev-list", "--max-parents=0", base}, heads, []string{"--not"}, found, []string{"--"})...)
		if cutOff != "" || err != nil {
			return "", cmp.Or(err, ErrShallow)
		}
	}
	switch len(found) {
	case 0:
		return "", ErrUnrelated
	case 1:
		return found[0], nil
	default:
		return "", ErrCrossed
	}
}

// Heads returns the commits that the work tree builds on: none before the first, and two during a merge.
func (r Repo) Heads() []string {
	var heads []string
	if head, err := r.Commit("HEAD"); err == nil {
		heads = append(heads, head)
	}
	// Without a merge, git would take a tag of this name.
	if name, _ := r.output("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "MERGE_HEAD"); name == "MERGE_HEAD\n" {
		if merging, err := r.Commit("MERGE_HEAD"); err == nil {
			heads = append(heads, merging)
		}
	}
	return heads
}

func (r Repo) isShallow() bool {
	answer, _ := r.output("rev-parse", "--is-shallow-repository")
	return answer == "true\n"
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

var hostedRepository = lazy.Regexp(`^(?:[a-z+]+://[^/]+/|[^/:]+:)(?:.*/)?([^/]+/[^/]+?)(?:\.git)?/?$`)

// Origin returns the OWNER/NAME of the remote that the folder was cloned from, or "" if it is not the top of a hosted clone.
func (r Repo) Origin() string {
	if _, err := os.Lstat(filepath.Join(r.dir, ".git")); err != nil {
		return ""
	}
	address, _ := r.output("config", "--get", "remote.origin.url") // without one there is no name
	if parts := hostedRepository().FindStringSubmatch(strings.TrimSpace(address)); parts != nil && !strings.HasPrefix(address, "file:") {
		return parts[1]
	}
	return ""
}
