package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
)

// openBase reads the revision that the request names as the base, and where the change left it. Finish the result.
//
// A change is measured from that merge base. To be judged by the base's manifest it must
// meet the base as it is today, so it is then brought up to date instead: see catchUp.
func openBase(ctx context.Context, head *repo.Checkout, terms review.Terms, request CheckRequest) (_ *baseRevision, err error) {
	at := request.Target
	at.Tree = request.Base
	at.Dir = cmp.Or(at.Dir, head.Root)
	files, err := repo.OpenFiles(ctx, at)
	if err != nil {
		return nil, fmt.Errorf("cannot read the base: %w", err)
	}
	tip := readBase(files, terms)
	var fork repo.Fork
	// A bad manifest in the base must not block the change that mends it.
	if tip.unreadable != nil && request.ManifestFromBase {
		err = fmt.Errorf("cannot judge by the base's manifest:\n%w", tip.unreadable)
	} else if !request.Direct {
		fork, err = head.ForkFrom(ctx, files)
	}
	if err != nil {
		files.Finish(&err)
		return nil, err
	}
	base := tip
	if fork.Files != nil && (!request.ManifestFromBase || tip.adopting) {
		// To branch off from before the manifest does not make a change its first adoption.
		if older := readBase(fork.Files, terms); !older.adopting || tip.adopting {
			base = older
		}
	}
	base.tip, base.fork = tip.Repository, fork
	return &base, nil
}

// readBase reads a revision's terms. One without a manifest takes the change's.
func readBase(files *repo.Checkout, terms review.Terms) baseRevision {
	own, unreadable := files.Terms(terms.Policy())
	base := baseRevision{Repository: &repo.Repository{Checkout: files, Terms: own}, adopting: own.Manifest == nil, unreadable: unreadable}
	if base.adopting {
		base.Terms = terms
	}
	return base
}

// finish closes the base as Checkout.Finish does.
func (b *baseRevision) finish(err *error) {
	b.tip.Finish(err)
	if b.fork.Files != nil {
		b.fork.Files.Finish(err)
	}
}

// catchUp gives a change what the base has gained since the fork, in the files that the change has not touched.
func (b *baseRevision) catchUp(files *repo.Checkout, terms review.Terms) (*repo.Checkout, review.Terms, error) {
	if b.fork.Files == nil {
		return files, terms, nil
	}
	merged := files.MergedInto(b.tip.Checkout, b.fork.Files)
	terms, err := merged.Terms(terms.Policy())
	if err != nil {
		err = fmt.Errorf("cannot bring the change up to date; merge the base into it:\n%w", err)
	}
	return merged, terms, err
}

// remarks explains a result that may hold the base's own doing against the change.
func (b *baseRevision) remarks(result *Result) []string {
	if b.fork.Files != nil && b.Checkout == b.tip.Checkout && !result.Passed {
		return []string{"the base has moved on, and a file that both have edited is judged as this change has it; if a finding is not this change's doing, merge the base into it"}
	}
	return b.fork.Remarks
}
