package repo

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/permgate/permgate/pkg/internal/files/snapshot"
)

// Location is a file that the user named.
type Location struct {
	// Path is from the root, or as it was given for a file outside the repository.
	Path string
	// Outside is the absolute path of a file outside the repository.
	Outside string
}

// Locate resolves a path from the command line. A relative one is taken from
// the root, unless it exists only from the current directory.
func (c *Checkout) Locate(given string) Location {
	if c.Root == "" {
		return Location{Path: path.Clean(filepath.ToSlash(given))}
	}
	absolute := given
	if !filepath.IsAbs(given) {
		absolute = filepath.Join(c.Root, given)
		if here, err := filepath.Abs(given); err == nil && !exists(absolute) && exists(here) {
			absolute = here
		}
	}
	return c.place(absolute, given)
}

// PathOf is the Path of Locate, or "" where none is given.
func (c *Checkout) PathOf(given string) string {
	if given == "" {
		return ""
	}
	return c.Locate(given).Path
}

func (c *Checkout) place(absolute, given string) Location {
	if inside, ok := Below(c.Root, absolute); ok {
		return Location{Path: inside}
	}
	// The root has its links resolved, and the path may have been spelt through one.
	if folder, err := filepath.EvalSymlinks(filepath.Dir(absolute)); err == nil {
		if inside, ok := Below(c.Root, filepath.Join(folder, filepath.Base(absolute))); ok {
			return Location{Path: inside}
		}
	}
	return Location{Path: filepath.ToSlash(given), Outside: absolute}
}

// Below returns an absolute path from dir, with forward slashes, if it lies in dir.
func Below(dir, absolute string) (string, bool) {
	relative, err := filepath.Rel(dir, absolute)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// OnDisk returns the absolute path of a location in the work tree.
func (c *Checkout) OnDisk(at Location) string {
	return cmp.Or(at.Outside, filepath.Join(c.Root, filepath.FromSlash(at.Path)))
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// ReadFile reads a regular file that the user named, up to a limit.
func ReadFile(path string, limit int) ([]byte, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return snapshot.ReadLimited(file, limit)
}
