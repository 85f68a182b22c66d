package snapshot

import (
	"context"
	"io"

	"github.com/permgate/permgate/pkg/internal/files/git"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Commit returns the files below dir as they are in a revision.
func Commit(ctx context.Context, dir, revision string) (*Snapshot, error) {
	repo := git.In(ctx, dir)
	commit, err := repo.Commit(revision)
	if err != nil {
		return nil, err
	}
	objects, err := repo.Tree(commit)
	if err != nil {
		return nil, err
	}
	paths := collect.Map(objects, func(object git.Object) string { return object.Path })
	return newSnapshot(ctx, paths, newObjectStore(repo, objects)), nil
}

type objectStore struct {
	objects map[string]git.Object
	blobs   git.Blobs
}

func newObjectStore(repo git.Repo, objects []git.Object) *objectStore {
	byPath := make(map[string]git.Object, len(objects))
	for _, object := range objects {
		byPath[object.Path] = object
	}
	return &objectStore{objects: byPath, blobs: git.Blobs{Repo: repo}}
}

var kindsByMode = map[git.Mode]kind{"": missing, git.Executable: executable, git.Symlink: symlink, git.Submodule: submodule}

func (o *objectStore) kind(name string) (kind, error) {
	if found, listed := kindsByMode[o.objects[name].Mode]; listed {
		return found, nil
	}
	return plain, nil
}

func (o *objectStore) open(name string) (io.ReadCloser, error) {
	return o.blobs.Open(o.objects[name].ID)
}

func (o *objectStore) executable(name string) bool { return o.objects[name].Mode == git.Executable }

func (o *objectStore) revision(name string) string { return o.objects[name].ID }

func (o *objectStore) close() { o.blobs.Close() }
