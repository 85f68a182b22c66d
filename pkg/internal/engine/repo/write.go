package repo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// Write replaces a file in one step, so that a failed or killed run leaves the old one whole.
func (c *Checkout) Write(ctx context.Context, at Location, data []byte) error {
	if err := ctx.Err(); err != nil {
		return err // data may rest on files that were not read
	}
	dir, name := c.Root, at.Path
	if at.Outside != "" {
		target, err := filepath.EvalSymlinks(at.Outside)
		if err != nil {
			target = at.Outside
		}
		dir, name = filepath.Dir(target), filepath.Base(target)
	} else if file, err := c.Files.Stat(name); err == nil {
		name = file.Path // write through a link, not over it
	} else if exists(c.OnDisk(at)) {
		return fmt.Errorf("will not overwrite %s, which is git-ignored or leads out of the repository", at.Path)
	}
	if err := replace(dir, name, data); err != nil {
		return fmt.Errorf("cannot write %s: %w", at.Path, err)
	}
	return nil
}

func replace(dir, name string, data []byte) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	temporary := name + "." + rand.Text()[:8] + ".tmp"
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(temporary) }() // gone already, unless a step failed

	var kept error
	if info, err := root.Stat(name); err == nil {
		kept = file.Chmod(info.Mode().Perm())
	} else if !errors.Is(err, fs.ErrNotExist) {
		kept = err
	}
	_, written := file.Write(data)
	if err := errors.Join(kept, written, file.Sync(), file.Close()); err != nil {
		return err
	}
	return root.Rename(temporary, name)
}
