package snapshot

import (
	"bytes"
	"io"
	"slices"
)

// MergedInto returns the files of a change as merging it into tip leaves them: a file that
// the change has not touched since fork is tip's, and any other is the change's own.
// Both fork and tip are commits. The result is valid while all three are open.
func (s *Snapshot) MergedInto(tip, fork *Snapshot) *Snapshot {
	merged := &mergeStore{change: s, tip: tip, fork: fork, sides: map[string]*Snapshot{}}
	isGone := func(name string) bool { return s.lists(name) != tip.lists(name) && !merged.side(name).lists(name) }
	return s.derive(slices.DeleteFunc(slices.Concat(s.paths, tip.paths), isGone), merged)
}

type mergeStore struct {
	change, tip, fork *Snapshot
	sides             map[string]*Snapshot
}

// side returns the snapshot whose version of an entry the merge takes.
func (m *mergeStore) side(name string) *Snapshot {
	if m.sides[name] == nil {
		m.sides[name] = m.change
		if !sameEntry(m.tip, m.fork, name) && sameEntry(m.change, m.fork, name) {
			m.sides[name] = m.tip
		}
	}
	return m.sides[name]
}

// sameEntry compares an entry of any snapshot with that of a commit. One that cannot be read differs.
func sameEntry(s, commit *Snapshot, name string) bool {
	if !s.lists(name) || !commit.lists(name) {
		return s.lists(name) == commit.lists(name)
	}
	found, err := s.store.kind(name)
	wanted, _ := commit.store.kind(name) // a commit's listing has it
	switch {
	case err != nil:
		return false
	case found == wanted && (found == submodule || s.store.isBlob(name)):
		return s.store.revision(name) == commit.store.revision(name)
	case found == symlink && wanted == symlink:
		target, err := s.linkTarget(name)
		old, oldErr := commit.linkTarget(name)
		return err == nil && oldErr == nil && target == old
	case found.isFile() && wanted.isFile() && s.store.executable(name) == commit.store.executable(name):
		content, err := s.ReadAsCloned(File{Path: name})
		old, oldErr := commit.ReadAsCloned(File{Path: name})
		return err == nil && oldErr == nil && bytes.Equal(content, old)
	default:
		return false
	}
}

func (m *mergeStore) kind(name string) (kind, error) { return m.side(name).store.kind(name) }

func (m *mergeStore) open(name string) (io.ReadCloser, error) { return m.side(name).store.open(name) }

func (m *mergeStore) isBlob(name string) bool { return m.side(name).store.isBlob(name) }

func (m *mergeStore) executable(name string) bool { return m.side(name).store.executable(name) }

func (m *mergeStore) revision(name string) string { return m.side(name).store.revision(name) }

// err is nil because whoever opened the three snapshots asks them.
func (*mergeStore) err() error { return nil }

func (*mergeStore) close() {}
