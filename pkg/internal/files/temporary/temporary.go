// Package temporary makes temporary files and folders, and removes those that a killed run left.
//
// The name shows that permgate made one. A lock, which the system drops when its process ends, shows that it is in use.
package temporary

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
)

const (
	prefix, suffix = ".permgate-", ".tmp"
	// The random part of a name has this many of the letters that rand.Text uses.
	randomLength  = 26
	randomLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
)

// File makes an empty file in a folder of root. No sweep takes it until remove is called.
func File(root *os.Root, folder string) (name string, remove func(), err error) {
	return create(root, folder, func(name string) error {
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err != nil {
			return err
		}
		return file.Close()
	})
}

// Folder is File for a folder that only this user can open.
func Folder(root *os.Root, folder string) (name string, remove func(), err error) {
	return create(root, folder, func(name string) error { return root.Mkdir(name, 0o700) })
}

func create(root *os.Root, folder string, makeNew func(name string) error) (string, func(), error) {
	for {
		name := path.Join(folder, prefix+rand.Text()[:randomLength]+suffix)
		if err := makeNew(name); err != nil {
			return "", nil, err
		}
		release, err := hold(root, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue // another run swept it before it was held
		} else if err != nil {
			_ = root.Remove(name)
			return "", nil, err
		}
		return name, func() {
			_ = root.RemoveAll(name)
			release()
		}, nil
	}
}

// Sweep removes what killed runs left in a folder of root. What it cannot remove stays for a later run.
func Sweep(root *os.Root, folder string) {
	listing, err := open(root, folder)
	if err != nil {
		return
	}
	names, _ := listing.Readdirnames(0)
	_ = listing.Close()
	for _, name := range names {
		if !isOurs(name) {
			continue
		}
		name = path.Join(folder, name)
		if info, err := root.Lstat(name); err == nil && (info.Mode().IsRegular() || info.IsDir()) {
			removeIfAbandoned(root, name)
		}
	}
}

func isOurs(name string) bool {
	random, hasPrefix := strings.CutPrefix(name, prefix)
	random, hasSuffix := strings.CutSuffix(random, suffix)
	return hasPrefix && hasSuffix && len(random) == randomLength && strings.Trim(random, randomLetters) == ""
}

// open does not wait for a pipe that has taken a file's place.
func open(root *os.Root, name string) (*os.File, error) {
	return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
