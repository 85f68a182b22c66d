package git

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
)

// ErrNoCommit means that a revision names no commit here.
var ErrNoCommit = errors.New("is not a commit in this repository; fetch it first")

// ErrAmbiguous means that a name could stand for more than one commit.
var ErrAmbiguous = errors.New("is ambiguous")

const (
	branches       = "refs/heads/"
	tags           = "refs/tags/"
	originBranches = "refs/remotes/origin/"
)

var (
	fullID = lazy.Regexp(`^([0-9a-fA-F]{40}|[0-9a-fA-F]{64})$`)
	// shortID also finds the id in what git describe prints.
	shortID = lazy.Regexp(`(?:^|-g)([0-9a-fA-F]{7,})$`)
	// ownName matches the names that git keeps outside refs/ and looks up first.
	ownName = lazy.Regexp(`^(@?|[A-Z_]*HEAD)$`)
)

// meaning is a ref or an object that a name may stand for.
type meaning struct{ name, id string }

// Commit resolves a revision to a commit's id. Git would let a tag take the place of a
// branch, or a branch that of a remote's, and an author can push either. Here a name
// has one fixed meaning, or else all that it could mean must agree.
func (r Repo) Commit(revision string) (string, error) {
	name, steps := splitRevision(revision)
	if !needsLookup(name) || strings.HasPrefix(steps, "@{") { // a tag has no reflog and no upstream
		return r.parse(revision, revision)
	}
	found, err := r.meanings(name)
	if err != nil {
		return "", err
	}
	if len(found) == 0 {
		return r.parseUnlisted(name, revision)
	}
	if err := agree(name, found); err != nil {
		return "", err
	}
	return r.parse(found[0].id+steps, revision)
}

// splitRevision parts a name from what follows it, as in main~2.
func splitRevision(revision string) (name, steps string) {
	name, _, _ = strings.Cut(revision, "@{")
	if end := strings.IndexAny(name, "~^:"); end >= 0 {
		name = name[:end]
	}
	return name, revision[len(name):]
}

func needsLookup(name string) bool {
	return !fullID().MatchString(name) && !ownName().MatchString(name)
}

// fixedRef returns the only ref that a name can mean, or "" if that depends on the refs that exist.
func fixedRef(name string) string {
	switch {
	case strings.HasPrefix(name, "refs/"):
		return name
	case strings.HasPrefix(name, "origin/"):
		return "refs/remotes/" + name
	case name == "main" || name == "master":
		return branches + name
	default:
		return ""
	}
}

// meanings lists what a name could stand for in this repository.
func (r Repo) meanings(name string) ([]meaning, error) {
	if ref := fixedRef(name); ref != "" {
		return r.refs(ref)
	}
	found, err := r.refs("refs/"+name, tags+name, branches+name, "refs/remotes/"+name, "refs/remotes/"+name+"/HEAD", originBranches+name)
	if err != nil {
		return nil, err
	}
	// Origin's branch is no meaning of the name. It only shows that a tag may be posing as a branch.
	isOrigins := func(m meaning) bool { return m.name == originBranches+name }
	isLocal := func(m meaning) bool { return m.name == branches+name }
	if len(found) == 1 || slices.ContainsFunc(found, isLocal) {
		found = slices.DeleteFunc(found, isOrigins)
	}
	if match := shortID().FindStringSubmatch(name); match != nil && len(found) > 0 {
		ids, err := r.output("rev-parse", "--disambiguate="+match[1])
		return append(found, collect.Map(strings.Fields(ids), func(id string) meaning { return meaning{id, id} })...), err
	}
	return found, nil
}

// refs returns those of some full names that exist.
func (r Repo) refs(names ...string) ([]meaning, error) {
	output, err := r.output(append([]string{"for-each-ref", "--format=%(objectname) %(refname)%0a%(*objectname) %(refname)^{}"}, names...)...)
	return listedRefs(output, names), err
}

// listedRefs picks names from a listing in the form of ls-remote, where an
// annotated tag is followed by its commit. Git's own patterns match more than the name.
func listedRefs(listing string, names []string) []meaning {
	var found []meaning
	for line := range strings.Lines(listing) {
		fields := strings.Fields(line)
		if len(fields) != 2 {
			continue
		}
		if last := len(found) - 1; last >= 0 && fields[1] == found[last].name+"^{}" {
			found[last].id = fields[0]
		} else if slices.Contains(names, fields[1]) {
			found = append(found, meaning{fields[1], fields[0]})
		}
	}
	return found
}

func agree(name string, found []meaning) error {
	if !slices.ContainsFunc(found, func(m meaning) bool { return m.id != found[0].id }) {
		return nil
	}
	return fmt.Errorf("%s %w; write %s", name, ErrAmbiguous, strings.Join(collect.Map(found, func(m meaning) string { return m.name }), " or "))
}

// parseUnlisted resolves a name that is no ref, such as a short id.
func (r Repo) parseUnlisted(name, revision string) (string, error) {
	if fixedRef(name) != "" {
		return "", fmt.Errorf("%s %w", revision, ErrNoCommit)
	}
	return r.parse(revision, revision)
}

func (r Repo) parse(revision, shown string) (string, error) {
	id, err := r.output("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if answeredNo(err) {
		return "", fmt.Errorf("%s %w", shown, ErrNoCommit)
	}
	return strings.TrimSpace(id), err
}
