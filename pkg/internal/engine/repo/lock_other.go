//go:build !unix

package repo

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Lock keeps other writers out of a repository until unlock is called. Windows
// cannot lock a folder, so the lock is a temporary file named after it.
func Lock(root string) (unlock func(), err error) {
	name := fmt.Sprintf("permgate-%x.lock", sha256.Sum256([]byte(strings.ToLower(root))))
	return lockedfile.MutexAt(filepath.Join(os.TempDir(), name)).Lock()
}
