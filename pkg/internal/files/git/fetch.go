package git

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Obtain is Commit for a CI clone, and fetches from origin what that lacks. A bare name is
// looked up at origin first, since the clone's own branch or tag may have come with the change.
func (r Repo) Obtain(revision string) (string, error) {
	name, steps := splitRevision(revision)
	if steps != "" || ownName().MatchString(name) {
		return r.Commit(revision)
	}
	if needsLookup(name) && !strings.HasPrefix(name, "refs/") && !strings.HasPrefix(name, "origin/") {
		if found, _ := r.atOrigin(name); len(found) > 0 { // if origin is out of reach, the clone may still do
			return r.fetchAgreed(name, found)
		}
	}
	commit, err := r.Commit(name)
	if !errors.Is(err, ErrNoCommit) {
		return commit, err
	}
	found := []meaning{{name, name}}
	if !fullID().MatchString(name) {
		if found, err = r.atOrigin(name); err != nil {
			return "", unobtainable(name, err)
		} else if len(found) == 0 {
			return "", fmt.Errorf("%s is neither in the clone nor at origin", name)
		}
	}
	return r.fetchAgreed(name, found)
}

// atOrigin lists what a name could stand for at origin.
func (r Repo) atOrigin(name string) ([]meaning, error) {
	names := []string{branches + name, tags + name}
	if branch, remote := strings.CutPrefix(fixedRef(name), originBranches); remote {
		names = []string{branches + branch}
	} else if ref := fixedRef(name); ref != "" {
		names = []string{ref}
	}
	output, err := r.askOrigin([]string{"ls-remote"}, append(names, tags+strings.TrimPrefix(name, tags)+"^{}")...)
	return listedRefs(output, names), err
}

func (r Repo) fetchAgreed(name string, found []meaning) (string, error) {
	if err := agree(name, found); err != nil {
		return "", err
	}
	if commit, err := r.parse(found[0].id, name); err == nil {
		return commit, nil
	}
	var depth []string
	if r.isShallow() { // a full clone must stay so
		depth = []string{"--depth=1"}
	}
	if err := r.fetch(depth, found[0].name); err != nil {
		return "", unobtainable(name, err)
	}
	return r.parse("FETCH_HEAD", name)
}

func unobtainable(name string, cause error) error {
	return fmt.Errorf("%s is not in the clone and cannot be fetched; check out with fetch-depth: 0 (%w)", name, cause)
}

// Deepen fetches more of some commits' history into a shallow clone, until it is enough or origin has no more to give.
func (r Repo) Deepen(enough func() bool, commits ...string) {
	for _, step := range []string{"--deepen=64", "--deepen=1024", "--unshallow"} {
		if !r.isShallow() || enough() || r.fetch([]string{step}, commits...) != nil {
			return
		}
	}
}

func (r Repo) fetch(options []string, names ...string) error {
	// The empty refmap leaves the clone's refs as they are.
	_, err := r.askOrigin(append([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--refmap="}, options...), names...)
	return err
}

func (r Repo) askOrigin(command []string, names ...string) (string, error) {
	if !r.isForeign() {
		return r.output(slices.Concat(command, []string{"--end-of-options", "origin"}, names)...)
	}
	// A local origin is safe once the program that serves it is fixed, which it is not for a fetch that git starts itself.
	cmd := r.command(slices.Concat(command, []string{"--upload-pack=git-upload-pack", "--end-of-options", "origin"}, names)...)
	cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL=https:http:file", "GIT_NO_LAZY_FETCH=1")
	return run(cmd, command[0])
}
