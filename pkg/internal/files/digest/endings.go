package digest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// takeCRLF lists the extensions of the languages that read CRLF as a line end.
const takeCRLF = ".js .mjs .cjs .jsx .ts .mts .cts .tsx .py .json .ps1 .bat .cmd"

// endingsNote returns " crlf" for a file with CRLF line ends, which a shell and a #! line
// take for part of a word. For mixed ones it adds a hash, since it matters which lines have them.
func endingsNote(files *snapshot.Snapshot, name string) (string, error) {
	file, err := files.Stat(name)
	if err != nil {
		return "", nil //nolint:nilerr // what is absent or opaque has no lines, and Content reports the rest
	}
	if matter, err := endingsMatter(files, name); err != nil || !matter {
		return "", err
	}
	content, err := files.ReadAsCloned(file)
	switch count := bytes.Count(content, []byte("\r\n")); {
	case err != nil || count == 0:
		return "", err
	case count == bytes.Count(content, []byte("\n")):
		return " crlf", nil
	default:
		sum := sha256.Sum256(content)
		return fmt.Sprintf(" crlf:%x", sum[:16]), nil
	}
}

func endingsMatter(files *snapshot.Snapshot, name string) (bool, error) {
	content, err := files.Open(name)
	if err != nil {
		return false, err
	}
	defer func() { _ = content.Close() }()
	start, err := io.ReadAll(io.LimitReader(content, 80)) // what a shell looks at to refuse a binary file
	firstLine, _, _ := bytes.Cut(start, []byte("\n"))
	if bytes.HasPrefix(firstLine, []byte("#!")) {
		return true, err
	}
	return !bytes.Contains(firstLine, []byte{0}) && !wordlist.Has(takeCRLF, strings.ToLower(path.Ext(name))), err
}
