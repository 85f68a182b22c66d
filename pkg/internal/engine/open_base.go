package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
)

// openBase reads the base's terms. One without a manifest takes the change's.
func openBase(ctx context.Context, head *repo.Checkout, terms review.Terms, request CheckRequest) (*baseRevision, error) {
	at := request.Target
	at.Tree = request.Base
	at.Dir = cmp.Or(at.Dir, head.Root)
	files, err := repo.OpenFiles(ctx, at)
	if err != nil {
		return nil, fmt.Errorf("cannot read the base: %w", err)
	}
	// A bad manifest in the base must not block the change that mends it.
	own, unreadable := files.Terms(terms.Policy())
	if unreadable != nil && request.ManifestFromBase {
		files.Close()
		return nil, fmt.Errorf("cannot judge by the base's manifest:\n%w", unreadable)
	}
	base := &baseRevision{Repository: &repo.Repository{Checkout: files, Terms: own}, adopting: own.Manifest == nil, unreadable: unreadable}
	if base.adopting {
		base.Terms = terms
	}
	return base, nil
}
