// Package repo loads one revision of a repository, in three steps: a Checkout
// lists its files, Terms reads its manifest, and Read takes the inventory.
// No step changes what an earlier one returned. One run uses them, on one goroutine.
package repo

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/registry"
	"github.com/permgate/permgate/pkg/internal/code/script"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/files/git"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
)

// Tree says where a repository's files are.
type Tree struct {
	// Dir is the repository root. By default it is git's top level, or else the current directory.
	Dir string
	// Revision is a commit to read in place of the work tree.
	Revision string
	// Files replaces both: the repository is then not on the disk.
	Files fs.FS
	// Texts is Files as contents by path.
	Texts map[string]string
}

// Options says what to load.
type Options struct {
	Tree
	// Manifest is the manifest's path, if not the default.
	Manifest string
	// Policy is the path of an organisation's policy file. PolicyText, if it is set, is that file's content.
	Policy, PolicyText string
	// Repository is the OWNER/NAME whose exceptions in the policy apply.
	Repository string
	// NoManifest reads the repository as if its manifest were empty.
	NoManifest bool
	// Personal is that of agent.Source.
	Personal bool
	// Agents replaces the registry's.
	Agents agent.Registry
}

// Registry returns the agents to read for.
func (o Options) Registry() agent.Registry {
	if o.Agents != nil {
		return o.Agents
	}
	return registry.All()
}

// Checkout is the open files of one revision.
type Checkout struct {
	// Root is absolute, or empty for files that are not on the disk.
	Root   string
	Files  *snapshot.Snapshot
	Agents agent.Registry
	// ManifestAt is where the manifest is or would be.
	ManifestAt Location

	// revision is the commit's id, or empty.
	revision string
	digests  map[string]string
	// These are those of Options.
	noManifest, personal bool
}

// Open loads a revision. A manifest is optional, but a bad one is an error. Close the result.
func Open(ctx context.Context, options Options, also ...string) (*Repository, error) {
	checkout, terms, err := OpenTerms(ctx, options)
	if err != nil {
		return nil, err
	}
	return checkout.Read(terms, also...), nil
}

// OpenTerms is Open without the inventory.
func OpenTerms(ctx context.Context, options Options) (*Checkout, review.Terms, error) {
	checkout, err := OpenFiles(ctx, options)
	if err != nil {
		return nil, review.Terms{}, err
	}
	policy, err := checkout.policy(options)
	var terms review.Terms
	if err == nil {
		terms, err = checkout.Terms(policy)
	}
	if err != nil {
		checkout.Finish(&err)
		return nil, review.Terms{}, err
	}
	return checkout, terms, nil
}

// OpenFiles only lists the files.
func OpenFiles(ctx context.Context, options Options) (*Checkout, error) {
	c := &Checkout{Agents: options.Registry(), ManifestAt: Location{Path: manifest.DefaultPath}, digests: map[string]string{}}
	c.noManifest, c.personal = options.NoManifest, options.Personal
	var err error
	if options.Texts != nil {
		c.Files = snapshot.FromFiles(options.Texts)
	} else if options.Files != nil {
		c.Files, err = snapshot.FromFS(ctx, options.Files)
	} else if c.Root, err = Root(options.Dir); err == nil {
		err = c.open(ctx, options.Revision)
	}
	if err != nil {
		return nil, err
	}
	if options.Manifest != "" {
		c.ManifestAt = c.Locate(options.Manifest)
	}
	return c, nil
}

func (c *Checkout) open(ctx context.Context, revision string) (err error) {
	if revision != "" {
		if c.revision, err = git.In(ctx, c.Root).Commit(revision); err != nil {
			return err
		}
	}
	c.Files, err = openSnapshot(ctx, c.Root, c.revision)
	return err
}

func openSnapshot(ctx context.Context, dir, revision string) (*snapshot.Snapshot, error) {
	if revision != "" {
		return snapshot.Commit(ctx, dir, revision)
	}
	return snapshot.WorkTree(ctx, dir)
}

// Close releases the files.
func (c *Checkout) Close() { c.Files.Close() }

// Finish is Close for a run with a result. If git failed to deliver a file, which
// a reader takes for a bad one, that failure becomes the run's error.
func (c *Checkout) Finish(err *error) {
	*err = cmp.Or(c.Files.Err(), *err)
	c.Close()
}

// IsWorkTree reports whether the files are those on the disk.
func (c *Checkout) IsWorkTree() bool { return c.Root != "" && c.revision == "" }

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

// TopLevel returns git's top level, which may lie above the root, and the way from there to the root.
// Outside git it is the root itself.
func (c *Checkout) TopLevel() (top, prefix string) {
	if c.Root != "" {
		top = git.TopLevel(c.Root)
	}
	if top == "" {
		return c.Root, "."
	}
	prefix, _ = Below(top, c.Root)
	return top, prefix
}

// WholeTree returns the files from git's top level, and the way from there to the root.
func (c *Checkout) WholeTree(ctx context.Context) (files *snapshot.Snapshot, prefix string, release func(), err error) {
	top, prefix := c.TopLevel()
	if prefix == "." {
		return c.Files, prefix, func() {}, nil
	}
	if files, err = openSnapshot(ctx, top, c.revision); err != nil {
		return nil, "", nil, err
	}
	return files, prefix, func() {
		_ = c.Files.Fail(files.Err()) // Finish reports it
		files.Close()
	}, nil
}

// ScriptDigest returns a file's current digest. One that cannot be read gets
// a new value each time, so that no approval can match it.
func (c *Checkout) ScriptDigest(path string) string {
	if sum, known := c.digests[path]; known {
		return sum
	}
	sum, err := script.Digest(c.Files, path)
	if err != nil {
		return "unreadable:" + rand.Text()
	}
	c.digests[path] = sum
	return sum
}
