package repo

import (
	"context"
	"errors"
	"fmt"

	"github.com/permgate/permgate/pkg/internal/files/git"
)

// Fork is where a change left its base.
type Fork struct {
	// Files is the merge base, or nil where the base itself is to be compared with.
	Files *Checkout
	// Remarks say why, if the merge base could not be found.
	Remarks []string
}

// ForkFrom opens the merge base of a change and its base. Close the result's Files, if it has any.
func (c *Checkout) ForkFrom(ctx context.Context, base *Checkout) (Fork, error) {
	if c.Root == "" || base.Root != c.Root || base.revision == "" {
		return Fork{}, nil
	}
	history := git.In(ctx, c.Root)
	heads := []string{c.revision}
	if c.IsWorkTree() {
		heads = history.Heads()
	}
	if len(heads) == 0 {
		return Fork{}, nil
	}
	const consequence = "so all that differs from the base counts as this change"
	switch commit, err := history.MergeBase(base.revision, heads...); {
	case errors.Is(err, git.ErrShallow):
		return Fork{Remarks: []string{fmt.Sprintf("%v, %s; run git fetch --unshallow", err, consequence)}}, nil
	case errors.Is(err, git.ErrUnrelated), errors.Is(err, git.ErrCrossed):
		return Fork{Remarks: []string{fmt.Sprintf("%v, %s; merge the base into it", err, consequence)}}, nil
	case err != nil:
		return Fork{}, err
	case commit == base.revision, commit == c.revision: // the latter is a step back in history
		return Fork{}, nil
	default:
		files, err := OpenFiles(ctx, Options{Tree: Tree{Dir: c.Root, Revision: commit}, Agents: c.Agents})
		if err != nil {
			return Fork{}, fmt.Errorf("cannot read the merge base: %w", err)
		}
		files.ManifestAt = base.ManifestAt
		return Fork{Files: files}, nil
	}
}

// MergedInto returns the change with the base's version of each file that it has not touched. It is valid while all three are open.
func (c *Checkout) MergedInto(base, fork *Checkout) *Checkout {
	merged := *c
	merged.Files, merged.digests = c.Files.MergedInto(base.Files, fork.Files), map[string]string{}
	return &merged
}
