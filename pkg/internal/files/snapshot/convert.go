package snapshot

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"

	"github.com/permgate/permgate/pkg/internal/files/git"
)

const (
	attributesFile = ".gitattributes"
	// maxConverted is the most that is held in memory for a conversion. Git ignores a .gitattributes of that size.
	maxConverted = 100 << 20
)

// outerAttributes holds the .gitattributes files above a snapshot's root, by their path from git's top level.
type outerAttributes struct {
	// prefix is the way from the top level to the root.
	prefix string
	files  map[string][]byte
}

// above returns the paths at which files above dir would be.
func above(dir string) (outer outerAttributes, names []string) {
	top := git.TopLevel(dir)
	prefix, err := filepath.Rel(top, dir)
	if top == "" || err != nil {
		return outer, nil
	}
	outer = outerAttributes{prefix: filepath.ToSlash(prefix), files: map[string][]byte{}}
	for folder := outer.prefix; folder != "."; {
		folder = path.Dir(folder)
		names = append(names, path.Join(folder, attributesFile))
	}
	return outer, names
}

func (o outerAttributes) read(entries store, names []string) (err error) {
	for _, name := range names {
		if o.files[name], err = readAttributes(entries, name); err != nil {
			return err
		}
	}
	return nil
}

// readAttributes returns nothing for a missing file or a link, which git does not follow.
func readAttributes(entries store, name string) ([]byte, error) {
	found, err := entries.kind(name)
	if err != nil || !found.isFile() {
		return nil, err
	}
	return readEntry(entries, name)
}

// attributes applies the .gitattributes files of a store. It starts git only where one of them may convert a file.
type attributes struct {
	ctx   context.Context
	store store
	// lists leaves out the files that git ignores.
	lists func(path string) bool
	outer outerAttributes

	// pending holds the files that git has not been given yet.
	pending map[string][]byte
	// mayConvert says, for each folder read so far, whether its file or one above names a conversion.
	mayConvert map[string]bool
	git        *git.Attributes
}

func newAttributes(ctx context.Context, entries store, lists func(string) bool, outer outerAttributes) *attributes {
	a := &attributes{ctx: ctx, store: entries, lists: lists, outer: outer, pending: map[string][]byte{}, mayConvert: map[string]bool{}}
	maps.Copy(a.pending, outer.files)
	return a
}

func (a *attributes) close() {
	if a.git != nil {
		a.git.Close()
		a.git = nil
	}
}

func (a *attributes) of(name string) (git.Conversion, error) {
	may, err := a.load(path.Dir(name))
	if err != nil || !may || a.git == nil && !git.Installed() {
		return git.Conversion{}, err
	}
	if a.git == nil {
		if a.git, err = git.NewAttributes(a.ctx); err != nil {
			return git.Conversion{}, err
		}
	}
	if err := a.git.Add(a.pending); err != nil {
		return git.Conversion{}, err
	}
	clear(a.pending)
	return a.git.Of(path.Join(a.outer.prefix, name))
}

// load reads the files that bear on a folder, and reports whether they may convert anything.
func (a *attributes) load(dir string) (may bool, err error) {
	if may, known := a.mayConvert[dir]; known {
		return may, nil
	}
	if dir == "." {
		for _, content := range a.outer.files {
			may = may || git.MayConvert(content)
		}
	} else if may, err = a.load(path.Dir(dir)); err != nil {
		return false, err
	}
	if name := path.Join(dir, attributesFile); a.lists(name) {
		content, err := readAttributes(a.store, name)
		if err != nil {
			return false, fmt.Errorf("cannot read %s: %w", name, err)
		}
		a.pending[path.Join(a.outer.prefix, name)], may = content, may || git.MayConvert(content)
	}
	a.mayConvert[dir] = may
	return may, nil
}

// checkOut returns a blob's content as a checkout writes it.
func (a *attributes) checkOut(name string, content []byte, conversion git.Conversion) ([]byte, error) {
	if conversion.Rewrites {
		return a.git.CheckOut(path.Join(a.outer.prefix, name), content)
	}
	return withEndings(content, conversion), nil
}

func withEndings(content []byte, conversion git.Conversion) []byte {
	if !conversion.CRLF || conversion.OnlyPlainText && bytes.ContainsAny(content, "\r\x00") {
		return content
	}
	return bytes.ReplaceAll(withLF(content), []byte("\n"), []byte("\r\n"))
}

func withLF(content []byte) []byte { return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) }

func readEntry(entries store, name string) ([]byte, error) {
	content, err := entries.open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	return ReadLimited(content, maxConverted)
}

// conversion returns what the attributes do to a file. Without that answer there is no verdict.
func (s *Snapshot) conversion(name string) (git.Conversion, error) {
	conversion, err := s.attributes.of(name)
	return conversion, s.Fail(err)
}

// openCheckedOut opens a file as a checkout holds it.
func (s *Snapshot) openCheckedOut(name string) (io.ReadCloser, error) {
	isBlob := s.store.isBlob(name)
	if !isBlob && s.disk == nil {
		return s.store.open(name)
	}
	conversion, err := s.conversion(name)
	if err != nil {
		return nil, err
	}
	if converts := conversion.Rewrites || conversion.CRLF && isBlob; !converts {
		return s.store.open(name)
	}
	content, err := readEntry(s.store, name)
	if err != nil {
		return nil, err
	}
	// A file on the disk is converted already, unless it was there before the attribute.
	if !isBlob && !s.disk.isAsStaged(name, content) {
		return io.NopCloser(bytes.NewReader(content)), nil
	}
	content, err = s.attributes.checkOut(name, content, conversion)
	return io.NopCloser(bytes.NewReader(content)), s.Fail(err)
}

// ReadAsCloned is Read with the line ends that the repository gives a file: those that
// are committed or that its attributes force, and not those of one machine's checkout.
func (s *Snapshot) ReadAsCloned(file File) ([]byte, error) {
	content, err := s.ReadUpTo(file.Path, maxConverted)
	if err != nil || s.store.isBlob(file.Path) {
		return content, err
	}
	conversion, err := s.conversion(file.Path)
	if err != nil || conversion.CRLF {
		return withEndings(content, conversion), err
	}
	if s.disk == nil || !bytes.Contains(content, []byte("\r\n")) {
		return content, nil
	}
	local, err := s.disk.hasLocalEndings(s.ctx, file.Path, s.attributes.outer)
	if local {
		content = withLF(content)
	}
	return content, s.Fail(err)
}
