//go:build unix

package repo

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// Lock keeps other writers out of a repository until unlock is called. It
// locks the root folder itself, so no lock file is left behind.
func Lock(root string) (unlock func(), err error) {
	folder, err := os.Open(root)
	if err != nil {
		return nil, err
	}
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		err = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX)
	}
	if err != nil {
		_ = folder.Close()
		return nil, fmt.Errorf("cannot lock the repository: %w", err)
	}
	return func() { _ = folder.Close() }, nil
}
