package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/files/temporary"
)

// Write replaces a file in one step, so that a failed or killed run leaves the old one whole.
func (c *Checkout) Write(ctx context.Context, at Location, data []byte) error {
	if err := ctx.Err(); err != nil {
		return err // data may rest on files that were not read
	}
	dir, name, err := c.destination(at)
	if err != nil {
		return err
	}
	if err := replace(dir, name, data); err != nil {
		return fmt.Errorf("cannot write %s: %w", at.Path, err)
	}
	return nil
}

// Sweep removes the temporary files that killed runs left beside the manifest and the agent files.
func (r *Repository) Sweep() {
	places := []Location{r.ManifestAt, {Path: manifest.MainFile}}
	for _, file := range r.Inventory {
		places = append(places, Location{Path: file.Path})
	}
	for _, at := range places {
		dir, name, err := r.destination(at)
		if err != nil {
			continue
		}
		if root, err := os.OpenRoot(dir); err == nil {
			temporary.Sweep(root, path.Dir(name))
			_ = root.Close()
		}
	}
}

// destination returns the folder that a write must stay in, and the file's name below it.
func (c *Checkout) destination(at Location) (dir, name string, err error) {
	if at.Outside != "" {
		target, err := filepath.EvalSymlinks(at.Outside)
		if err != nil {
			target = at.Outside
		}
		return filepath.Dir(target), filepath.Base(target), nil
	}
	if file, err := c.Files.Stat(at.Path); err == nil {
		return c.Root, file.Path, nil // write through a link, not over it
	}
	if exists(c.OnDisk(at)) {
		return "", "", fmt.Errorf("will not overwrite %s, which is git-ignored or leads out of the repository", at.Path)
	}
	return c.Root, at.Path, nil
}

func replace(dir, name string, data []byte) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	folder := path.Dir(name)
	if err := root.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	temporary.Sweep(root, folder) // Repository.Sweep does not know the folder of a file that is new
	draft, remove, err := temporary.File(root, folder)
	if err != nil {
		return err
	}
	defer remove() // gone already, unless a step failed
	file, err := root.OpenFile(draft, os.O_WRONLY, 0)
	if err != nil {
		return err
	}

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
	return root.Rename(draft, name)
}
