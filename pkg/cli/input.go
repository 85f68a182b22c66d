package cli

import (
	"fmt"
	"path/filepath"

	"github.com/permgate/permgate/pkg/internal/files/snapshot"
)

// inputPath resolves an argument. As with git, a relative path starts from -C.
func (a *app) inputPath(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(a.dir, name)
}

// readInput reads a file, or standard input for -, and returns its name for messages.
func (a *app) readInput(arg string) (name string, data []byte, err error) {
	name, content := "stdin", a.stdin
	if arg != "-" {
		file, err := snapshot.OpenNamed(a.inputPath(arg))
		if err != nil {
			return "", nil, err
		}
		defer func() { _ = file.Close() }()
		name, content = filepath.ToSlash(arg), file
	}
	if data, err = snapshot.ReadLimited(content, snapshot.MaxFileSize); err != nil {
		return "", nil, fmt.Errorf("%s: %w", name, err)
	}
	return name, data, nil
}
