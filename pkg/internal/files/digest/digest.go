// Package digest computes the digests that a manifest stores. The bytes that
// scheme v1 hashes are documented in docs/reference/manifest.md and must never change.
package digest

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Absent stands for the digest of a script that is not in the repository.
const Absent = "absent"

// Value covers a JSON value, whatever its layout, with its secrets masked.
func Value(value *document.Node) string {
	return text("json", secret.MaskTree(value).Canonical())
}

// Text covers text that is not read as a tree, whatever its line endings, with its secrets masked.
func Text(content string) string {
	return text("text", secret.Mask(strings.TrimPrefix(content, "\uFEFF")))
}

// Opaque covers where a link or a submodule points.
func Opaque(entry *snapshot.OpaqueError) string {
	if entry.Submodule {
		return text("submodule", entry.Target)
	}
	return text("link", entry.Target)
}

// Script is Content, followed by a note if the file has CRLF line ends and they can stop it from running.
func Script(files *snapshot.Snapshot, path string) (string, error) {
	sum, err := Content(files, path)
	if err != nil {
		return "", err
	}
	note, err := endingsNote(files, files.Spelling(path))
	return sum + note, err
}

// Content covers a file's content and run bit, whatever its line ends. Nothing is
// masked, because any part of a program may be what it executes.
func Content(files *snapshot.Snapshot, path string) (string, error) {
	path = files.Spelling(path)
	file, err := files.Stat(path)
	var opaque *snapshot.OpaqueError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Absent, nil
	case errors.As(err, &opaque):
		return Opaque(opaque), nil
	case err != nil:
		return "", err
	}
	content, err := files.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = content.Close() }()
	if files.Executable(file) {
		return stream("executable", content)
	}
	return stream("file", content)
}

func text(label, content string) string {
	sum, _ := stream(label, strings.NewReader(content)) // reading a string cannot fail
	return sum
}

// stream hashes the label, a line feed, and content with each CRLF as LF.
func stream(label string, content io.Reader) (string, error) {
	hash := sha256.New()
	hash.Write([]byte(label + "\n"))
	lines := bufio.NewReader(content)
	for {
		line, err := lines.ReadSlice('\n')
		switch n := len(line); {
		case errors.Is(err, bufio.ErrBufferFull):
			if line[n-1] == '\r' { // it may belong to a line ending in the next chunk
				line = line[:n-1]
				_ = lines.UnreadByte()
			}
		case errors.Is(err, io.EOF):
			hash.Write(line)
			return "v1:" + hex.EncodeToString(hash.Sum(nil)), nil
		case err != nil:
			return "", err
		case n > 1 && line[n-2] == '\r':
			hash.Write(line[:n-2])
			line = line[n-1:]
		}
		hash.Write(line)
	}
}

// Plain returns a script's digest as version 1 of the manifest stores it. A later version
// may follow it with a space and a note, such as "crlf", on how a checkout differs from what is hashed.
func Plain(sum string) string {
	plain, _, _ := strings.Cut(sum, " ")
	return plain
}
