package engine

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/pasted"
	"github.com/permgate/permgate/pkg/internal/agent/registry"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Difference is what one revision newly allows and stops.
type Difference struct {
	Changes []diff.Change
	// Defects describes the invalid files of the base, and a merge base that is not known.
	Defects []string
}

// Diff compares a revision with a base, or a work tree with the commit at which it left the base.
func Diff(ctx context.Context, target Target, base Tree) (Difference, error) {
	return seal(ctx, func() (_ Difference, err error) {
		files, terms, err := repo.OpenTerms(ctx, target)
		if err != nil {
			return Difference{}, err
		}
		defer files.Finish(&err)
		baseFiles, err := repo.OpenFiles(ctx, Target{Tree: base, Agents: target.Agents})
		if err != nil {
			return Difference{}, fmt.Errorf("%s is neither a file nor a readable revision: %w", base.Revision, err)
		}
		defer baseFiles.Finish(&err)
		var fork repo.Fork
		if files.IsWorkTree() {
			if fork, err = files.ForkFrom(ctx, baseFiles); err != nil {
				return Difference{}, err
			}
		}
		if fork.Files != nil {
			baseFiles = fork.Files
			defer baseFiles.Finish(&err)
		}
		after, before := files.ReadWith(terms, baseFiles, review.Terms{Catalogue: terms.Catalogue})
		difference := Difference{Defects: append(fork.Remarks, defects(before.Inventory)...)}
		for _, file := range after.Inventory {
			if file.Broken { // its grants would seem to be gone
				return difference, file.Defect()
			}
		}
		difference.Changes, err = diff.Between(ctx, before.Inventory, after.Inventory, after.Catalogue)
		difference.Changes = append(difference.Changes, diff.Scripts(before.Source(), after.Source(), after.Inventory)...)
		return difference, err
	})
}

// DiffFiles compares two versions of one agent file on the disk, under any names, each
// as if it stood alone in a repository. An empty head means the version in the target's work tree.
func DiffFiles(ctx context.Context, target Target, base, head string) (Difference, error) {
	return seal(ctx, func() (Difference, error) {
		agents := target.Registry()
		old, err := readLoose(base)
		if err != nil {
			return Difference{}, err
		}
		if head == "" {
			root, err := repo.Root(target.Dir)
			if err != nil {
				return Difference{}, err
			}
			head = filepath.Join(root, agents.Recognise(old))
		}
		current, err := readLoose(head)
		if err != nil {
			return Difference{}, err
		}
		return compareLoose(ctx, agents, old, current)
	})
}

// DiffLoose is DiffFiles for two versions that are at hand.
func DiffLoose(ctx context.Context, old, current agent.Loose) (Difference, error) {
	return seal(ctx, func() (Difference, error) { return compareLoose(ctx, registry.All(), old, current) })
}

func compareLoose(ctx context.Context, agents agent.Registry, old, current agent.Loose) (Difference, error) {
	at := agents.Recognise(old)
	// A version is the default agent's also where it says nothing of its client.
	if at == agents.Modelled()[0].MainFile && !old.RulesName("Bash") && !old.HasKey("hooks") {
		at = agents.Recognise(current)
	}
	before, beforeErr := agents.ReadAlone(old, at, tier.Builtin())
	after, afterErr := agents.ReadAlone(current, at, tier.Builtin())
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return Difference{}, err
	}
	changes, err := diff.Between(ctx, before, agents.Pad(after, agent.Keys(before)), tier.Builtin())
	return Difference{Changes: slices.Insert(changes, 0, switchedOn(agents, old, current, changes)...)}, err
}

// switchedOn returns the servers that have lost the flag which disabled them, unless they are among the changes already.
// The client that a file is read for may ignore that flag, while the one that it is meant for obeys it.
func switchedOn(agents agent.Registry, old, current agent.Loose, known []diff.Change) []diff.Change {
	before, _ := pasted.Read(agents, old, tier.Builtin()) // the caller has reported what cannot be read
	disabled := collect.Flat(before, func(file *agent.File) []agent.Item { return file.Disabled })
	if len(disabled) == 0 {
		return nil
	}
	wasOff := collect.Set(disabled, func(server agent.Item) string { return server.Subject("") })
	for _, change := range known {
		wasOff[change.Subject] = wasOff[change.Subject] && change.Direction != diff.Wider
	}
	after, _ := pasted.Read(agents, current, tier.Builtin())
	var changes []diff.Change
	for _, item := range collect.Flat(after, func(file *agent.File) []agent.Item { return file.Items }) {
		if subject := item.Subject(""); wasOff[subject] {
			changes = append(changes, diff.Change{Direction: diff.Wider, File: current.Name, Subject: subject, Detail: "is no longer disabled, and " + item.Effect, Tier: &item.Tier})
		}
	}
	return changes
}

func readLoose(name string) (agent.Loose, error) {
	data, err := repo.ReadFile(name, snapshot.MaxFileSize)
	if err != nil {
		return agent.Loose{}, fmt.Errorf("cannot read %s: %w", name, err)
	}
	return agent.Loose{Name: filepath.ToSlash(name), Data: data}, nil
}
