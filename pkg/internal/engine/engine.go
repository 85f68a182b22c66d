// Package engine does the work of every command. The command line, the Go API
// and the renderers are thin callers of it.
//
// Each function takes a context and a Target, which says where the repository
// is: on the disk, in git or in memory. It opens what it needs and closes it
// again, and keeps no state, so calls may run side by side. Its result is plain
// data that shares nothing with the run, and has every secret masked.
package engine

import (
	"context"
	"errors"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Target is the repository to work on, with its manifest and policy.
type Target = repo.Options

// Tree says where a repository's files are.
type Tree = repo.Tree

// Warm starts to load the embedded data, so that it is ready by the time that git has listed the files.
func Warm() {
	go manifest.Warm()
	go tier.Warm()
}

// Root returns the absolute repository root for a Tree's Dir.
func Root(dir string) (string, error) { return repo.Root(dir) }

// seal is the boundary that every result crosses, and the one place where output is masked.
// A run that was cancelled may have passed over anything, so it has no result.
func seal[T any](ctx context.Context, run func() (T, error)) (T, error) {
	result, err := run()
	if ctx.Err() != nil {
		var none T
		return none, ctx.Err()
	}
	return secret.MaskAll(result), secret.MaskError(err)
}

// reading runs work on a loaded repository, and seals its result. also names agent files to read even where they are absent.
func reading[T any](ctx context.Context, target Target, also []string, work func(*repo.Repository) (T, error)) (T, error) {
	return seal(ctx, func() (none T, err error) {
		r, err := repo.Open(ctx, target, also...)
		if err != nil {
			return none, err
		}
		defer r.Finish(&err)
		return work(r)
	})
}

// writing is reading for work that changes the work tree, while no other run does.
func writing[T any](ctx context.Context, target Target, work func(*repo.Repository) (T, error)) (none T, _ error) {
	if target.Files != nil || target.Texts != nil || target.Revision != "" {
		return none, errors.New("only a work tree can be written to")
	}
	root, err := repo.Root(target.Dir)
	if err != nil {
		return none, secret.MaskError(err)
	}
	unlock, err := repo.Lock(root)
	if err != nil {
		return none, secret.MaskError(err)
	}
	defer unlock()
	return reading(ctx, target, nil, func(r *repo.Repository) (T, error) {
		defer r.Sweep() // not before the work, which may read any file that was listed
		return work(r)
	})
}

// defects describes the invalid files behind a result that might otherwise look complete.
func defects(files []*agent.File) []string {
	var all []string
	for _, file := range files {
		if err := file.Defect(); err != nil {
			all = append(all, err.Error())
		}
	}
	return all
}
