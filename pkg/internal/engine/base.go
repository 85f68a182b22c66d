package engine

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

// baseRevision is the revision that a change is compared with.
type baseRevision struct {
	*repo.Repository
	// adopting is true where it has no manifest of its own, and unreadable says why if it has a bad one.
	adopting   bool
	unreadable error
	// tip is the base as it was named, which may have moved on from fork. Repository is one of the two.
	tip  *repo.Repository
	fork repo.Fork
}

// judge reads both revisions, and runs the checks on the change by terms.
func (b baseRevision) judge(ctx context.Context, files *repo.Checkout, terms review.Terms, request CheckRequest) (*Result, error) {
	var head *repo.Repository
	head, b.Repository = files.ReadWith(terms, b.Checkout, b.Terms)
	if head.Manifest != nil {
		head = head.WithManifest(b.implied(ctx, head.Manifest))
		b.Repository = b.WithManifest(b.implied(ctx, b.Manifest))
	}
	return judge(ctx, head, &b, request)
}

// implied returns a manifest as if it had been upgraded at the base. Under an older
// version, what the base already grants then passes, and what the change widens fails.
func (b *baseRevision) implied(ctx context.Context, m *manifest.Manifest) *manifest.Manifest {
	if m.Version == format.Latest {
		return m
	}
	return review.Compare(ctx, b.Inventory, review.Terms{Manifest: m, Catalogue: b.Catalogue}, b.ScriptDigest).Implied()
}

func (b *baseRevision) facts(ctx context.Context, head *repo.Repository, request CheckRequest) (*check.Base, error) {
	facts := &check.Base{Unreadable: b.unreadable, Demands: b.Demands, Ledger: b.Ledger(ctx), TouchesAgentFiles: b.differs(head)}
	facts.Had, facts.TouchedUnread = b.findings(ctx, facts.Ledger, request), b.touchedUnread(head)
	if !b.adopting {
		facts.Manifest, facts.Today = b.Manifest, b.tip.Terms
		facts.Unapproved = review.Compare(ctx, head.Inventory, review.Terms{Manifest: b.Manifest, Catalogue: head.Catalogue}, head.ScriptDigest)
	}
	var err error
	if facts.Changes, err = diff.Between(ctx, b.Inventory, head.Inventory, head.Catalogue); err != nil {
		return nil, fmt.Errorf("cannot compare with the base: %w", err)
	}
	facts.Changes = append(facts.Changes, diff.Scripts(b.Source(), head.Source(), head.Inventory)...)
	if !request.pushing && !b.adopting && head.ManifestAt.Outside == "" {
		facts.Owners, facts.Unowned, err = unowned(ctx, b.tip.Checkout, manifestPaths(head))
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
		return old.Key() == file.Key() && b.sameContent(head, file.Path) &&
			!slices.ContainsFunc(file.Includes, func(doc *document.Kept) bool { return !b.sameContent(head, doc.Path) }) &&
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

// findings counts what the gate reports or defers on the base.
func (b *baseRevision) findings(ctx context.Context, ledger *review.Ledger, request CheckRequest) map[check.Identity]int {
	facts := factsOf(b.Repository, ledger, request.Now)
	_, _ = gather(ctx, facts, b.Repository, request) // what the base cannot answer is not inherited
	result := check.Run(ctx, facts, check.All())
	had := map[check.Identity]int{}
	for _, found := range slices.Concat(result.Findings, result.Deferred) {
		had[check.Identify(found.Finding)]++
	}
	return had
}

// markInherited marks the warnings and notices that the base has too.
func (r *Result) markInherited(had map[check.Identity]int) {
	// Who owns the manifest matters to a change that approves something.
	approves := slices.ContainsFunc(r.Findings, isManifestChange)
	touchesPermissions := slices.ContainsFunc(r.Changes, func(change diff.Change) bool { return change.Direction != diff.Edited })
	for i, found := range r.Findings {
		switch key := check.Identify(found.Finding); {
		case found.Severity == finding.Error:
		case found.Check == check.UnownedManifest:
			r.Findings[i].Inherited = !approves && !touchesPermissions
		case had[key] > 0:
			r.Findings[i].Inherited = true
			had[key]--
		}
	}
}
