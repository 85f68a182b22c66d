//go:build unix

package temporary

import (
	"errors"
	"os"
	"syscall"
)

// hold marks a file or folder as in use until release is called or the process ends.
func hold(root *os.Root, name string) (release func(), err error) {
	file, err := open(root, name)
	if err != nil {
		return nil, err
	}
	// Any other error means a file system without locks, where a sweep gets none either and so removes nothing.
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_SH)
	}
	if _, err := root.Lstat(name); err != nil {
		_ = file.Close()
		return nil, err
	}
	return func() { _ = file.Close() }, nil
}

func removeIfAbandoned(root *os.Root, name string) {
	file, err := open(root, name)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	if syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		_ = root.RemoveAll(name)
	}
}
