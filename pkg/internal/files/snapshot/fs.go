package snapshot

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
	"syscall"
)

// FromFS returns the files of a file system, with their run bits and links. All count as committed.
func FromFS(ctx context.Context, files fs.FS) (*Snapshot, error) {
	listing, err := walk(files)
	if err != nil {
		return nil, err
	}
	return newSnapshot(ctx, listing.Paths, fsStore{files}, outerAttributes{}), nil
}

type fsStore struct{ files fs.FS }

func (s fsStore) kind(name string) (kind, error) {
	info, err := fs.Lstat(s.files, name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), err == nil && info.IsDir():
		return missing, nil
	case err != nil:
		return missing, withoutPath(err)
	default:
		return kindOfMode(info.Mode()), nil
	}
}

func (s fsStore) open(name string) (io.ReadCloser, error) {
	if found, _ := s.kind(name); found == symlink {
		target, err := fs.ReadLink(s.files, name)
		return io.NopCloser(strings.NewReader(target)), withoutPath(err)
	}
	file, err := s.files.Open(name)
	return file, withoutPath(err)
}

func (s fsStore) executable(name string) bool {
	found, _ := s.kind(name)
	return found == executable
}

func (fsStore) revision(string) string { return "" }

func (fsStore) isBlob(string) bool { return false }

func (fsStore) err() error { return nil }

func (fsStore) close() {}

func kindOfMode(mode fs.FileMode) kind {
	switch {
	case mode&fs.ModeSymlink != 0:
		return symlink
	case !mode.IsRegular():
		return special
	case mode&0o100 != 0:
		return executable
	default:
		return plain
	}
}
