package snapshot

import (
	"context"
	"io"

	"github.com/permgate/permgate/pkg/internal/files/git"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Commit returns the files below dir as a checkout of a commit holds them. Resolve a user's name for it with git.Repo.Commit first.
func Commit(ctx context.Context, dir, commit string) (*Snapshot, error) {
	repo := git.In(ctx, dir)
	objects, err := repo.Tree(commit)
	if err != nil {
		return nil, err
	}
	paths := collect.Map(objects, func(object git.Object) string { return object.Path })
	outer, err := outerInCommit(repo, dir, commit)
	if err != nil {
		return nil, err
	}
	return newSnapshot(ctx, paths, newObjectStore(repo, objects), outer), nil
}

func outerInCommit(repo git.Repo, dir, commit string) (outerAttributes, error) {
	outer, names := above(dir)
	if len(names) == 0 {
		return outer, nil
	}
	objects, err := repo.TreeEntries(commit, names)
	if err != nil {
		return outer, err
	}
	entries := newObjectStore(repo, objects)
	defer entries.close()
	return outer, outer.read(entries, names)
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

var kindsByMode = map[git.Mode]kind{"": missing, git.Executable: executable, git.Symlink: symlink, git.Submodule: submodule, git.Folder: missing}

func (o *objectStore) lists(name string) bool { return o.objects[name].ID != "" }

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

func (*objectStore) isBlob(string) bool { return true }

func (o *objectStore) err() error { return o.blobs.Err() }

func (o *objectStore) close() { o.blobs.Close() }
