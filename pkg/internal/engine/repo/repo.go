// Package repo loads one revision of a repository: its files, its manifest and
// the inventory of its agent files.
package repo

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/files/git"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
)

// Options says what to load.
type Options struct {
	// Dir is the repository root. By default it is git's top level, or else the current directory.
	Dir string
	// Revision is a commit to read in place of the work tree.
	Revision string
	// Manifest is the manifest's path, if not the default. Policy is an organisation's policy file.
	Manifest, Policy string
	// Also names agent files to include even where they are absent.
	Also []string
}

// Repository is one revision, loaded.
type Repository struct {
	// Root is absolute.
	Root  string
	Files *snapshot.Snapshot

	// ManifestAt is where the manifest is or would be, and Manifest is nil where there is none.
	ManifestAt Location
	Manifest   *manifest.Manifest
	// Demands holds what the manifest extends, then the policy.
	Demands   []manifest.Demands
	Catalogue *tier.Catalogue

	// Inventory is sorted by path. It always holds the root's Claude Code settings, if only as absent.
	Inventory []*agent.File
	// Excluded counts the agent files that the manifest hides. Hidden holds them, where a policy needs them.
	Excluded int
	Hidden   []*agent.File

	found   []string
	digests map[string]string
}

// Open loads a revision. A manifest is optional, but a bad one is an error.
func Open(options Options) (*Repository, error) {
	r, err := OpenFiles(options)
	if err != nil {
		return nil, err
	}
	if err := r.LoadManifest(options.Policy); err != nil {
		r.Close()
		return nil, err
	}
	r.ReadInventory(options.Also)
	return r, nil
}

// OpenFiles is the first step of Open: it only lists the files.
func OpenFiles(options Options) (*Repository, error) {
	root, err := Root(options.Dir)
	if err != nil {
		return nil, err
	}
	// Both are ready by the time that git has listed the files.
	go manifest.Warm()
	go tier.Warm()

	r := &Repository{Root: root, Catalogue: tier.Builtin(), ManifestAt: Location{Path: manifest.DefaultPath}}
	if options.Manifest != "" {
		r.ManifestAt = r.Locate(options.Manifest)
	}
	if r.Files, err = openSnapshot(root, options.Revision); err != nil {
		return nil, err
	}
	return r, nil
}

// Close releases the files.
func (r *Repository) Close() { r.Files.Close() }

// Root returns the absolute repository root for the -C value dir, which may be empty.
func Root(dir string) (string, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if errors.Is(err, os.ErrNotExist) {
		return "", fmt.Errorf("the folder %s does not exist", dir)
	} else if err != nil {
		return "", err
	}
	if top := git.TopLevel(root); dir == "" && top != "" {
		return top, nil
	}
	return root, nil
}

// With returns the repository as it would be with some files rewritten. It is valid while r is open.
func (r *Repository) With(files map[string]string) *Repository {
	changed := *r
	changed.Files, changed.found, changed.digests = r.Files.With(files), nil, nil
	changed.ReadInventory(r.Paths())
	return &changed
}

// Paths returns the inventory's paths.
func (r *Repository) Paths() []string {
	paths := make([]string, len(r.Inventory))
	for i, file := range r.Inventory {
		paths[i] = file.Key()
	}
	return paths
}

// ScriptDigest returns a file's current digest. One that cannot be read gets
// a new value each time, so that no approval can match it.
func (r *Repository) ScriptDigest(path string) string {
	if sum, known := r.digests[path]; known {
		return sum
	}
	sum, err := digest.Script(r.Files, path)
	if err != nil {
		return "unreadable:" + rand.Text()
	}
	if r.digests == nil {
		r.digests = map[string]string{}
	}
	r.digests[path] = sum
	return sum
}

// WholeTree returns the files from git's top level, which may lie above the
// root, and the way from there to the root. revision is the one that r holds.
func (r *Repository) WholeTree(revision string) (files *snapshot.Snapshot, prefix string, release func(), err error) {
	top := git.TopLevel(r.Root)
	if top == "" || top == r.Root {
		return r.Files, ".", func() {}, nil
	}
	if files, err = openSnapshot(top, revision); err != nil {
		return nil, "", nil, err
	}
	prefix, _ = Below(top, r.Root)
	return files, prefix, files.Close, nil
}

func openSnapshot(dir, revision string) (*snapshot.Snapshot, error) {
	if revision != "" {
		return snapshot.Commit(dir, revision)
	}
	return snapshot.WorkTree(dir)
}
