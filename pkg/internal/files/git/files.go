package git

import (
	"cmp"
	"fmt"
	"io"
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
	Folder     Mode = "040000"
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

// TreeEntries returns those of some paths, given from the top level, that a commit has.
func (r Repo) TreeEntries(commit string, paths []string) ([]Object, error) {
	output, err := r.output(append([]string{"ls-tree", "-z", "--full-tree", commit, "--"}, paths...)...)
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

	session *session
	// unread counts what is left of the last reply, with the newline after its content.
	unread int64
	err    error
}

// Err returns the first failure. It says nothing about a file, so a run that meets one has no verdict.
func (b *Blobs) Err() error { return b.err }

// Open returns a blob's content, which stays readable until the next call.
func (b *Blobs) Open(id string) (io.ReadCloser, error) {
	if b.err == nil && !b.request(id) {
		b.fail(id)
	}
	if b.err != nil {
		return nil, b.err
	}
	return io.NopCloser(blob{b, id}), nil
}

func (b *Blobs) request(id string) (answered bool) {
	if b.session == nil {
		if b.session, b.err = start(b.Repo.command("cat-file", "--batch")); b.err != nil {
			return false
		}
	}
	if _, err := io.CopyN(io.Discard, b.session.replies, b.unread); err != nil {
		return false
	}
	if _, err := io.WriteString(b.session.requests, id+"\n"); err != nil {
		return false
	}
	header, err := b.session.replies.ReadString('\n')
	fields := strings.Fields(header)
	if err != nil || len(fields) != 3 {
		return false
	}
	size, err := strconv.ParseInt(fields[2], 10, 64)
	b.unread = size + 1
	return err == nil
}

func (b *Blobs) fail(id string) {
	b.err = cmp.Or(b.err, fmt.Errorf("git cannot read object %s; a partial clone must be able to reach its remote", id))
}

// blob reads the current reply, and does not take git's end for the content's.
type blob struct {
	from *Blobs
	id   string
}

func (b blob) Read(buffer []byte) (int, error) {
	if b.from.unread <= 1 {
		return 0, io.EOF
	}
	n, err := io.LimitReader(b.from.session.replies, b.from.unread-1).Read(buffer)
	if b.from.unread -= int64(n); err != nil {
		b.from.fail(b.id)
	}
	return n, b.from.err
}

// Close stops the process.
func (b *Blobs) Close() {
	if b.session != nil {
		b.session.stop()
		b.session, b.unread = nil, 0
	}
}
