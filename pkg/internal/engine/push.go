package engine

import (
	"context"
	"errors"
	"strings"

	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/files/git"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Push is one ref that is being pushed.
type Push struct {
	Ref string
	// Local is the revision that is pushed, and Remote the commit that it replaces, if any.
	Local, Remote string
}

// CheckPush checks a pushed commit against what the remote has, and returns that commit's id.
// There is no result for a tag of a blob or tree, which nobody checks out.
func CheckPush(ctx context.Context, request CheckRequest, push Push) (commit string, _ *Result, err error) {
	if request.Dir, err = repo.Root(request.Dir); err != nil {
		return "", nil, secret.MaskError(err)
	}
	history := git.In(ctx, request.Dir)
	commit, err = history.Commit(push.Local)
	if errors.Is(err, git.ErrNoCommit) && history.Exists(push.Local) {
		return "", nil, nil
	} else if err != nil {
		return "", nil, secret.MaskError(err)
	}
	var base string
	if strings.Trim(push.Remote, "0") != "" { // zeros stand for a new ref
		base, _ = history.Commit(push.Remote) // not fetched yet, if the push is forced
	}
	if base == "" {
		if base, err = history.ForkPoint(commit); err != nil {
			return "", nil, secret.MaskError(err)
		}
	}
	request.Revision, request.Base, request.pushing = commit, Tree{Revision: base}, true
	request.Direct = true // a forced push also undoes what it replaces
	result, err := Check(ctx, request)
	return commit, result, err
}
