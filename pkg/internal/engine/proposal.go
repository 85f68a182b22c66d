package engine

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
)

// CheckProposal is Check for the repository as it would be if some files, given by path, had a new text.
// The repository as it is serves as the base. Nothing is written, and a proposal cannot approve itself.
func CheckProposal(ctx context.Context, request CheckRequest, proposed map[string]string) (*Result, error) {
	return checkWith(ctx, request, func(ctx context.Context, request CheckRequest) (_ *Result, err error) {
		files, terms, err := repo.OpenTerms(ctx, request.Target)
		if err != nil {
			return nil, err
		}
		defer files.Finish(&err)
		today := &repo.Repository{Checkout: files, Terms: terms}
		if err := today.NeedManifest(); err != nil {
			return nil, err
		}
		edited, err := withProposal(today, proposed)
		if err != nil {
			return nil, err
		}
		return baseRevision{Repository: today, tip: today}.judge(ctx, edited, terms, request)
	})
}

func withProposal(r *repo.Repository, proposed map[string]string) (*repo.Checkout, error) {
	texts := map[string]string{}
	for _, given := range slices.Sorted(maps.Keys(proposed)) {
		at := r.Locate(given)
		if at.Outside != "" || !fs.ValidPath(at.Path) || at.Path == "." {
			return nil, fmt.Errorf("%s is not a file of the repository", given)
		}
		if file, err := r.Files.Stat(at.Path); err == nil {
			at.Path = file.Path // an edit goes to where a link leads
		}
		if slices.ContainsFunc(manifestPaths(r), func(name string) bool { return strings.EqualFold(name, at.Path) }) {
			return nil, fmt.Errorf("%s holds the approvals, which only a person's review may change; leave it out of the proposal", given)
		}
		if _, repeated := texts[at.Path]; repeated {
			return nil, fmt.Errorf("%s is proposed twice", at.Path)
		}
		texts[at.Path] = proposed[given]
	}
	edited := r.Checkout.WithFiles(texts)
	for name, text := range texts {
		// A text that the readers would not see must not pass for one that they found harmless.
		if data, err := edited.Files.ReadUpTo(name, manifest.MaxSize); err != nil || string(data) != text {
			return nil, fmt.Errorf("%s cannot be proposed under that path; give its path without links", name)
		}
	}
	return edited, nil
}
