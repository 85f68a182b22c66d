package engine

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
)

// baseRevision is the revision that a change is compared with.
type baseRevision struct {
	*repo.Repository
	// adopting is true where it has no manifest of its own, and unreadable says why if it has a bad one.
	adopting   bool
	unreadable error
	own        *check.Facts
}

func openBase(head *repo.Repository, options Options) (*baseRevision, error) {
	at := options.Options
	at.Dir, at.Revision = head.Root, options.Base
	files, err := repo.OpenFiles(at)
	if err != nil {
		return nil, fmt.Errorf("cannot read the base: %w", err)
	}
	base := &baseRevision{Repository: files}
	// A bad manifest in the base must not block the change that mends it.
	base.unreadable = base.LoadManifest(options.Policy)
	switch base.adopting = base.Manifest == nil; {
	case base.unreadable != nil && options.ManifestFromBase:
		base.Close()
		return nil, fmt.Errorf("cannot judge by the base's manifest:\n%w", base.unreadable)
	case base.adopting:
		base.JudgeBy(head)
	case options.ManifestFromBase:
		head.JudgeBy(base.Repository)
	}
	return base, nil
}

func (b *baseRevision) facts(head *repo.Repository, options Options) (*check.Base, error) {
	b.own = Facts(b.Repository, options.Now)
	facts := &check.Base{Unreadable: b.unreadable, Demands: b.Demands, Ledger: b.own.Ledger, TouchesAgentFiles: b.differs(head)}
	if !b.adopting {
		facts.Manifest = b.Manifest
		facts.Unapproved = review.Compare(head.Inventory, review.Terms{Manifest: b.Manifest, Catalogue: head.Catalogue}, head.ScriptDigest)
	}
	var err error
	if facts.Changes, err = diff.Between(b.Inventory, head.Inventory); err != nil {
		return nil, fmt.Errorf("cannot compare with the base: %w", err)
	}
	if !options.Pushing && !b.adopting && head.ManifestAt.Outside == "" {
		facts.Owners, facts.Unowned, err = unowned(b.Repository, options.Base, manifestPaths(head))
	}
	return facts, err
}

// manifestPaths lists the files that count as the manifest, and those that they link to.
func manifestPaths(r *repo.Repository) []string {
	paths := []string{r.ManifestAt.Path}
	for _, demands := range r.Demands {
		if !demands.Preset && !demands.Binding {
			paths = append(paths, demands.Name)
		}
	}
	for _, name := range paths {
		if file, err := r.Files.Stat(name); err == nil && file.Path != name {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// differs reports whether an agent file, or a script that one runs, is not the same in head.
func (b *baseRevision) differs(head *repo.Repository) bool {
	return !slices.EqualFunc(b.Inventory, head.Inventory, func(old, file *agent.File) bool {
		return old.Path == file.Path && b.sameContent(head, file.Path) &&
			slices.EqualFunc(old.Items, file.Items, func(a, b agent.Item) bool { return a.Identity == b.Identity && slices.Equal(a.Scripts, b.Scripts) })
	})
}

// sameContent overlooks line endings, which git may have converted in the work tree.
func (b *baseRevision) sameContent(head *repo.Repository, path string) bool {
	read := func(r *repo.Repository) ([]byte, bool) {
		data, err := r.Files.ReadUpTo(path, manifest.MaxSize)
		return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), err == nil
	}
	old, existed := read(b.Repository)
	data, exists := read(head)
	return existed == exists && bytes.Equal(old, data)
}

// markInherited marks the warnings and notices that the base has too.
func (b *baseRevision) markInherited(findings []finding.Finding, head *check.Facts, options Options) {
	type identity struct {
		check, file, subject string
		severity             finding.Severity
	}
	options.Revision = options.Base
	_, _ = gather(b.own, b.Repository, options) // what the base cannot answer is not inherited
	had := map[identity]int{}
	for _, found := range check.Run(b.own).Findings {
		had[identity{found.Check, found.File, found.Subject, found.Severity}]++
	}
	// Who owns the manifest matters to a change that approves something.
	approves := slices.ContainsFunc(findings, func(found finding.Finding) bool { return found.Check == check.ManifestChanged })
	for i, found := range findings {
		switch key := (identity{found.Check, found.File, found.Subject, found.Severity}); {
		case found.Severity == finding.Error:
		case found.Check == check.UnownedManifest:
			findings[i].Inherited = !approves && len(head.Base.Changes) == 0
		case had[key] > 0:
			findings[i].Inherited = true
			had[key]--
		}
	}
}
