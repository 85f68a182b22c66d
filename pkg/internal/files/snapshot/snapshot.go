// Package snapshot presents a work tree, a commit or files in memory alike, and
// never reads outside it. A Snapshot is not safe for concurrent use.
package snapshot

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sort"
	"strings"
	"sync"
)

// MaxFileSize is the most that Read returns.
const MaxFileSize = 2 << 20

// Snapshot is a set of files. Paths are relative to its root and use forward slashes.
type Snapshot struct {
	// ctx is that of the run. Once it ends, no file opens.
	ctx   context.Context
	paths []string // sorted
	store store
	// untracked marks the paths that git lists but does not track.
	untracked map[string]bool
	folded    map[string]string

	attributes *attributes
	// disk is the work tree that the files come from, if any.
	disk *diskStore
	// derived holds the snapshots that are made from this one, and closed with it.
	derived []*Snapshot
	failure error
}

type kind int

const (
	missing kind = iota
	plain
	executable
	symlink
	submodule
	special
)

func (k kind) isFile() bool { return k == plain || k == executable }

// store holds the entries. It follows no link: opening one gives its target.
type store interface {
	kind(path string) (kind, error)
	open(path string) (io.ReadCloser, error)
	// isBlob reports whether open gives what git stores, which a checkout may still convert.
	isBlob(path string) bool
	executable(path string) bool
	// revision returns a blob's id, or the commit that a submodule is pinned to.
	revision(path string) string
	// err returns git's failure to deliver an entry, if there was one.
	err() error
	close()
}

// File is an open file's description.
type File struct {
	// Path is where the content is, once links are followed.
	Path string
}

// OpaqueError reports a link or submodule whose content the snapshot does not hold.
type OpaqueError struct {
	// Path is the link or submodule, and Target the link's text or the submodule's commit.
	Path, Target string
	Submodule    bool
}

func (e *OpaqueError) Error() string {
	if e.Submodule {
		return e.Path + " is a submodule"
	}
	return e.Path + " is a link to " + e.Target + ", which is not in the repository"
}

func newSnapshot(ctx context.Context, paths []string, entries store, outer outerAttributes) *Snapshot {
	slices.Sort(paths)
	s := &Snapshot{ctx: ctx, paths: slices.Compact(paths), store: entries, folded: map[string]string{}}
	s.attributes = newAttributes(ctx, entries, s.lists, outer)
	return s
}

// derive returns a snapshot of other entries that has the work tree of s, and is closed with it.
func (s *Snapshot) derive(paths []string, entries store) *Snapshot {
	derived := newSnapshot(s.ctx, paths, entries, s.attributes.outer)
	derived.untracked, derived.disk = s.untracked, s.disk
	s.derived = append(s.derived, derived)
	return derived
}

// Close releases the snapshot's processes and folders.
func (s *Snapshot) Close() {
	for _, derived := range s.derived {
		derived.Close()
	}
	s.attributes.close()
	s.store.close()
}

// Err returns the first failure that is git's and not a file's, such as an object that a
// partial clone cannot fetch. Whatever was concluded from the snapshot is then void.
func (s *Snapshot) Err() error {
	err := cmp.Or(s.store.err(), s.failure)
	for _, derived := range s.derived {
		err = cmp.Or(err, derived.Err())
	}
	return err
}

// Fail notes such a failure, unless it is nil, and returns it.
func (s *Snapshot) Fail(err error) error {
	s.failure = cmp.Or(s.failure, err)
	return err
}

// Paths returns every entry, sorted, without following links. Do not modify it.
func (s *Snapshot) Paths() []string { return s.paths }

// Tracked reports whether an entry is committed or staged.
func (s *Snapshot) Tracked(path string) bool { return s.lists(path) && !s.untracked[path] }

func (s *Snapshot) lists(path string) bool {
	_, found := slices.BinarySearch(s.paths, path)
	return found
}

// inside returns the entries below a folder, following no link.
func (s *Snapshot) inside(dir string) []string {
	if dir == "." {
		return s.paths
	}
	return s.paths[sort.SearchStrings(s.paths, dir+"/"):sort.SearchStrings(s.paths, dir+"0")] // 0 follows / in ASCII
}

// Stat describes the file at path, following links. The error is
// fs.ErrNotExist for a missing file or a folder, and may be an *OpaqueError.
func (s *Snapshot) Stat(path string) (File, error) {
	resolved, found, err := s.resolve(path)
	switch {
	case err != nil:
		return File{}, err
	case found == missing:
		return File{}, fs.ErrNotExist
	case found == special:
		return File{}, errors.New("it is not a regular file")
	}
	return File{Path: resolved}, nil
}

// Executable reports whether a file that Stat returned has its run bit, as git would commit it.
func (s *Snapshot) Executable(file File) bool { return s.store.executable(file.Path) }

// Open streams a file of any size, with Stat's errors. Close it before opening another.
func (s *Snapshot) Open(path string) (io.ReadCloser, error) {
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	file, err := s.Stat(path)
	if err != nil {
		return nil, err
	}
	return s.openCheckedOut(file.Path)
}

// Read returns an agent file's content, with Stat's errors.
func (s *Snapshot) Read(path string) ([]byte, error) { return s.ReadUpTo(path, MaxFileSize) }

// ReadUpTo is Read with another limit.
func (s *Snapshot) ReadUpTo(path string, limit int) ([]byte, error) {
	content, err := s.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	return ReadLimited(content, limit)
}

// readBuffers let a small file be read in one piece.
var readBuffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 32<<10) }}

// ReadLimited reads all of content, or refuses it for exceeding limit bytes.
func ReadLimited(content io.Reader, limit int) ([]byte, error) {
	buffered := readBuffers.Get().(*bufio.Reader)
	defer readBuffers.Put(buffered)
	buffered.Reset(content)
	// Most files fit in the buffer, and then take one allocation of their own size.
	if whole, err := buffered.Peek(buffered.Size()); errors.Is(err, io.EOF) && len(whole) <= limit {
		return append([]byte{}, whole...), nil
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(buffered, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("the file exceeds the limit of %d MiB", limit>>20)
	}
	return data, err
}

// Spelling returns the entry that path names on a file system that ignores letter case, or path itself.
func (s *Snapshot) Spelling(path string) string {
	if s.lists(path) {
		return path
	}
	if spelled, known := s.folded[path]; known {
		return spelled
	}
	spelled := path
	if i := slices.IndexFunc(s.paths, func(entry string) bool { return strings.EqualFold(entry, path) }); i >= 0 {
		spelled = s.paths[i]
	}
	s.folded[path] = spelled
	return spelled
}
