package git

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
)

// Mode is a git file mode.
type Mode string

// The modes other than a plain file's.
const (
	Executable Mode = "100755"
	Symlink    Mode = "120000"
	Submodule  Mode = "160000"
)

// Object is a file in a commit or in the index.
type Object struct {
	Path string
	Mode Mode
	ID   string
}

// Listing is the files of a work tree.
type Listing struct {
	// Paths holds the tracked files and the untracked ones that are not ignored.
	Paths []string
	// Untracked and Sparse mark some of them; a sparse one is tracked but not checked out.
	Untracked, Sparse map[string]bool
}

// List returns the work tree's files.
func (r Repo) List() (Listing, error) {
	output, err := r.output("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
	listing := Listing{Paths: records(output), Untracked: map[string]bool{}, Sparse: map[string]bool{}}
	for i, record := range listing.Paths {
		path := strings.TrimSuffix(record[len("H "):], "/") // a nested repository ends in a slash
		listing.Paths[i] = path
		switch record[0] {
		case '?':
			listing.Untracked[path] = true
		case 'S':
			listing.Sparse[path] = true
		}
	}
	return listing, err
}

// TrustsRunBits reports whether git takes run bits from the disk, which core.fileMode says.
func (r Repo) TrustsRunBits() bool {
	value, _ := r.output("config", "--type=bool", "core.fileMode") // it does by default
	return strings.TrimSpace(value) != "false"
}

// Index returns the tracked files as they are staged.
func (r Repo) Index() ([]Object, error) {
	output, err := r.output("ls-files", "-z", "--stage")
	return objects(output, 1), err
}

// Tree returns a commit's files.
func (r Repo) Tree(commit string) ([]Object, error) {
	output, err := r.output("ls-tree", "-r", "-z", commit)
	return objects(output, 2), err
}

func objects(output string, idField int) []Object {
	lines := records(output)
	found := make([]Object, 0, len(lines))
	for _, line := range lines {
		head, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(head); len(fields) == 3 {
			found = append(found, Object{Path: path, Mode: Mode(fields[0]), ID: fields[idField]})
		}
	}
	return found
}

// Blobs reads file contents through one git process, started on first use.
type Blobs struct {
	Repo Repo

	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
	unread   *io.LimitedReader
}

// Open returns a blob's content, which stays readable until the next call.
func (b *Blobs) Open(id string) (io.ReadCloser, error) {
	if b.cmd == nil {
		if err := b.start(); err != nil {
			return nil, err
		}
	}
	if b.unread != nil {
		b.unread.N++ // the newline after the content
		if _, err := io.Copy(io.Discard, b.unread); err != nil {
			return nil, err
		}
		b.unread = nil
	}
	if _, err := io.WriteString(b.requests, id+"\n"); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	header, err := b.replies.ReadString('\n')
	fields := strings.Fields(header)
	if err != nil || len(fields) != 3 {
		return nil, fmt.Errorf("git cannot read object %s", id)
	}
	size, err := strconv.ParseInt(fields[2], 10, 64)
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	b.unread = &io.LimitedReader{R: b.replies, N: size}
	return io.NopCloser(b.unread), nil
}

func (b *Blobs) start() error {
	cmd := b.Repo.command("cat-file", "--batch")
	requests, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("git cat-file: %w", err)
	}
	b.cmd, b.requests, b.replies = cmd, requests, bufio.NewReader(replies)
	return nil
}

// Close stops the process.
func (b *Blobs) Close() {
	if b.cmd != nil {
		_ = b.cmd.Process.Kill() // it may be blocked on a blob that nobody finished reading
		_ = b.cmd.Wait()
		b.cmd, b.unread = nil, nil
	}
}
