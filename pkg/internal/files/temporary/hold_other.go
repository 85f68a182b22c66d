//go:build !unix

package temporary

import (
	"os"
	"time"
)

// abandonedAfter is far longer than any run. Windows cannot lock a folder, so there the age decides.
const abandonedAfter = 24 * time.Hour

func hold(*os.Root, string) (release func(), err error) { return func() {}, nil }

func removeIfAbandoned(root *os.Root, name string) {
	if info, err := root.Lstat(name); err == nil && time.Since(info.ModTime()) > abandonedAfter {
		_ = root.RemoveAll(name)
	}
}
