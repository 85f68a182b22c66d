package snapshot

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"github.com/permgate/permgate/pkg/internal/files/git"
)

// WorkTree returns the files below dir: in git the tracked and the not-ignored
// ones, so that a private file changes nothing; otherwise all of them.
func WorkTree(ctx context.Context, dir string) (*Snapshot, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	disk := &diskStore{root: root, kinds: map[string]kind{}, repo: git.In(ctx, dir)}
	disk.trustsRunBits = sync.OnceValue(disk.repo.TrustsRunBits)
	top := git.TopLevel(dir)
	if top != "" && git.Installed() {
		disk.listing, err = disk.repo.List()
		disk.inGit = top == dir || len(disk.listing.Paths) > 0 // a folder that git ignores whole is not part of that repository
	}
	if err == nil && !disk.inGit {
		disk.index = &objectStore{} // nothing is staged
		disk.listing, err = walk(root.FS())
	}
	var outer outerAttributes
	if err == nil && disk.inGit {
		outer, err = outerOnDisk(top, dir)
	}
	if err != nil {
		disk.close()
		return nil, err
	}
	files := newSnapshot(ctx, disk.listing.Paths, disk, outer)
	files.untracked, files.disk = disk.listing.Untracked, disk
	return files, nil
}

func outerOnDisk(top, dir string) (outerAttributes, error) {
	outer, names := above(dir)
	return outer, outer.read(fsStore{os.DirFS(top)}, names)
}

func walk(root fs.FS) (git.Listing, error) {
	listing := git.Listing{Untracked: map[string]bool{}}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !entry.IsDir():
			listing.Paths = append(listing.Paths, name)
			listing.Untracked[name] = true
		}
		return nil
	})
	return listing, err
}

type diskStore struct {
	root    *os.Root
	repo    git.Repo
	inGit   bool
	listing git.Listing
	kinds   map[string]kind
	index   *objectStore
	// stagedAttributes are those of the index.
	stagedAttributes *attributes

	trustsRunBits func() bool

	// near is the folder of the last file, kept open because a root opens every folder on a path again.
	near     *os.Root
	nearName string
}

// within returns the innermost open folder for a file, and the file's name from there.
func (d *diskStore) within(name string) (*os.Root, string) {
	folder, base := path.Split(name)
	if folder != "" && folder != d.nearName {
		opened, err := d.root.OpenRoot(folder)
		if err != nil {
			return d.root, name
		}
		d.closeNear()
		d.near, d.nearName = opened, folder
	}
	if folder == "" {
		return d.root, name
	}
	return d.near, base
}

func (d *diskStore) closeNear() {
	if d.near != nil {
		_ = d.near.Close()
	}
}

// staged returns the index, which knows what the disk may not: sparse files,
// a submodule's commit, and on Windows run bits and links.
func (d *diskStore) staged() (*objectStore, error) {
	if d.index == nil {
		objects, err := d.repo.Index()
		if err != nil {
			return nil, err
		}
		d.index = newObjectStore(d.repo, objects)
	}
	return d.index, nil
}

func (d *diskStore) kind(name string) (kind, error) {
	found, known := d.kinds[name]
	if known {
		return found, nil
	}
	folder, base := d.within(name)
	info, err := folder.Lstat(base)
	switch gone := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR); {
	case gone && !d.listing.Sparse[name]:
		found = missing
	case !gone && err != nil:
		return missing, withoutPath(err)
	case gone || info.IsDir() || runtime.GOOS == "windows" && info.Mode().IsRegular():
		if found, err = d.stagedKind(name, info); err != nil {
			return missing, err
		}
	default:
		found = kindOfMode(info.Mode())
	}
	d.kinds[name] = found
	return found, nil
}

func (d *diskStore) stagedKind(name string, onDisk fs.FileInfo) (kind, error) {
	index, err := d.staged()
	if err != nil {
		return missing, err
	}
	found, err := index.kind(name)
	switch {
	case onDisk == nil:
	case onDisk.IsDir() && d.listing.Untracked[name]:
		found = submodule // a repository inside this one
	case onDisk.IsDir() && found != submodule:
		found = missing
	case !onDisk.IsDir() && found == missing:
		found = plain
	}
	return found, err
}

func (d *diskStore) open(name string) (io.ReadCloser, error) {
	if d.kinds[name] == symlink {
		if target, err := d.root.Readlink(name); err == nil {
			return io.NopCloser(strings.NewReader(filepath.ToSlash(target))), nil
		}
	}
	folder, base := d.within(name)
	file, err := folder.OpenFile(base, os.O_RDONLY|syscall.O_NONBLOCK, 0) // the flag spares Go from setting it
	if errors.Is(err, fs.ErrNotExist) && d.listing.Sparse[name] {
		return d.index.open(name)
	}
	if err != nil {
		return nil, withoutPath(err)
	}
	return file, nil
}

// executable believes the disk only where git does: some mounts show every file as executable, or none.
func (d *diskStore) executable(name string) bool {
	if !d.inGit || d.trustsRunBits() {
		return d.kinds[name] == executable
	}
	index, err := d.staged()
	return err == nil && index.executable(name)
}

func (d *diskStore) revision(name string) string { return d.index.revision(name) }

func (d *diskStore) isBlob(name string) bool {
	if !d.listing.Sparse[name] {
		return false
	}
	_, err := d.root.Lstat(name)
	return errors.Is(err, fs.ErrNotExist)
}

// isAsStaged reports whether content is, byte for byte, the file's blob in the index.
func (d *diskStore) isAsStaged(name string, content []byte) bool {
	index, err := d.staged()
	if err != nil || !index.lists(name) {
		return false
	}
	blob, err := readEntry(index, name)
	return err == nil && bytes.Equal(blob, content)
}

// hasLocalEndings reports whether a file has CRLF only on this machine, as with core.autocrlf.
func (d *diskStore) hasLocalEndings(ctx context.Context, name string, outer outerAttributes) (bool, error) {
	if !d.inGit {
		return false, nil
	}
	// A checkout goes by the index, and an attribute can make the .gitattributes on the disk unreadable.
	index, err := d.staged()
	if err != nil {
		return false, err
	}
	if d.stagedAttributes == nil {
		d.stagedAttributes = newAttributes(ctx, index, index.lists, outer)
	}
	if conversion, err := d.stagedAttributes.of(name); err != nil || conversion.CRLF {
		return false, err
	}
	return d.repo.CommitsAsLF(name)
}

func (d *diskStore) err() error {
	if d.index == nil {
		return nil
	}
	return d.index.err()
}

func (d *diskStore) close() {
	d.closeNear()
	_ = d.root.Close()
	if d.stagedAttributes != nil {
		d.stagedAttributes.close()
	}
	if d.index != nil {
		d.index.close()
	}
}

// withoutPath drops the system call and path, as the caller names the file.
func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
