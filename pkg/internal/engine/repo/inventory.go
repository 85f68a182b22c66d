package repo

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

// Repository is one revision, with the terms that it is judged by and its inventory.
type Repository struct {
	*Checkout
	review.Terms
	// Inventory is sorted by key. It always holds the manifest's MainFile, if only as absent.
	Inventory []*agent.File
	// Excluded counts the agent files that the manifest hides. Hidden holds them, where a policy needs them.
	Excluded int
	Hidden   []*agent.File

	// loaded marks the files under an exclude that a file of the inventory makes its client load.
	loaded map[string]bool
}

// Source is what the readers work from.
func (r *Repository) Source() agent.Source {
	return agent.Source{Files: r.Files, Catalogue: r.Catalogue, Agents: r.Agents, Personal: r.personal}
}

// Read takes the inventory of the agent files, those that the manifest names, and also.
func (c *Checkout) Read(terms review.Terms, also ...string) *Repository {
	r := &Repository{Checkout: c, Terms: terms, loaded: map[string]bool{}}
	found := r.Source().Find()
	wanted := slices.Concat(found, r.named(), also)
	if len(terms.Policy()) > 0 {
		wanted = append(wanted, r.mainFilesBeside(found)...)
	}
	for more := true; more; {
		r.take(wanted)
		more = false
		for _, name := range collect.Where(loadedBy(r.Inventory), r.Excludes) {
			r.loaded[name], more = true, true
		}
	}
	r.markLoaded(r.Inventory)
	r.Excluded = len(collect.Where(found, r.Excludes))
	return r
}

// take reads the wanted files. Those that the manifest excludes matter only to a policy.
func (r *Repository) take(wanted []string) {
	if len(r.Policy()) == 0 {
		wanted = slices.DeleteFunc(slices.Clone(wanted), r.Excludes)
	}
	excluded := collect.Groups(r.read(wanted), func(file *agent.File) bool { return r.Excludes(file.Path) })
	r.Inventory, r.Hidden = excluded[false], excluded[true]
}

func loadedBy(files []*agent.File) []string {
	return collect.Flat(files, func(file *agent.File) []string { return file.Loads })
}

// markLoaded notes that version 1 let an exclude hide a file even where it was loaded.
func (r *Repository) markLoaded(files []*agent.File) {
	for _, file := range files {
		if r.loaded[file.Path] {
			file.Since = max(file.Since, format.V2)
		}
	}
}

// named returns the keys of the files that the manifest describes.
func (r *Repository) named() []string {
	keys := []string{manifest.MainFile}
	if r.Manifest != nil {
		keys = slices.AppendSeq(keys, maps.Keys(r.Manifest.ByFile()))
	}
	return keys
}

// mainFilesBeside returns the files that must hold a policy's guards for the projects among paths.
func (c *Checkout) mainFilesBeside(paths []string) []string {
	var files []string
	for _, name := range paths {
		if folder, found := c.Agents.FolderOf(name); found && folder.NeedsMainFile {
			files = append(files, path.Join(folder.Project, folder.MainFile))
		}
	}
	return files
}

// ReadWith reads two revisions for comparing: each with the other's agent files
// too, as absent ones. What head excludes is left out of both.
func (c *Checkout) ReadWith(terms review.Terms, other *Checkout, otherTerms review.Terms) (head, base *Repository) {
	base = &Repository{Checkout: other, Terms: otherTerms}
	inBase := slices.Concat(base.Source().Find(), base.named())
	head = c.Read(terms, inBase...)
	// A workflow whose agent is gone has no key in head.
	base.Inventory = base.read(slices.Concat(agent.Keys(head.Inventory), slices.DeleteFunc(inBase, head.Excludes)))
	if len(head.loaded) > 0 {
		// An excluded file that the base did not load granted nothing there.
		loaded := loadedBy(base.Inventory)
		isIdle := func(file *agent.File) bool { return head.loaded[file.Path] && !slices.Contains(loaded, file.Path) }
		base.Inventory = c.Agents.Pad(slices.DeleteFunc(base.Inventory, isIdle), agent.Keys(head.Inventory))
		head.markLoaded(base.Inventory)
	}
	base.Inventory = c.Agents.Pad(base.Inventory, agent.Keys(head.Inventory))
	head.Inventory = c.Agents.Pad(head.Inventory, agent.Keys(base.Inventory))
	return head, base
}

// WithFiles returns the repository as it would be with some files rewritten. It is valid while r is open.
func (r *Repository) WithFiles(files map[string]string) *Repository {
	return r.Checkout.WithFiles(files).Read(r.Terms, agent.Keys(r.Inventory)...)
}

// WithFiles returns the checkout with some files added or rewritten. It is valid while c is open.
func (c *Checkout) WithFiles(files map[string]string) *Checkout {
	changed := *c
	changed.Files, changed.digests = c.Files.With(files), map[string]string{}
	return &changed
}

// WithManifest returns the repository with a manifest whose entries alone differ.
func (r *Repository) WithManifest(m *manifest.Manifest) *Repository {
	changed := *r
	changed.Manifest = m
	return &changed
}

// Ledger holds the inventory against the terms.
func (r *Repository) Ledger(ctx context.Context) *review.Ledger {
	return review.Compare(ctx, slices.Concat(r.Inventory, r.Hidden), r.Terms, r.ScriptDigest)
}

// Excludes reports whether the manifest hides a path. It cannot hide what an agent started at the root loads.
func (r *Repository) Excludes(name string) bool {
	if r.Manifest == nil || len(r.Manifest.Exclude) == 0 || r.loaded[name] {
		return false
	}
	first, _, nested := strings.Cut(name, "/")
	if _, isAgentFolder := r.Agents.FolderOf(first); !nested || isAgentFolder {
		return false
	}
	return slices.ContainsFunc(r.Manifest.Exclude, func(glob manifest.Text) bool {
		pattern := strings.Trim(strings.TrimPrefix(glob.Value, "./"), "/")
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	})
}
