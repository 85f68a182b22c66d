package snapshot

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// OpenNamed opens a file that the user named, which may be anywhere. A pipe
// with no writer would block for ever, so only a shell's own are taken, as from <(command).
func OpenNamed(path string) (*os.File, error) {
	fromShell := path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 && !fromShell {
		return nil, fmt.Errorf("%s is not a regular file; give a pipe's content on standard input", path)
	}
	return os.Open(path)
}
