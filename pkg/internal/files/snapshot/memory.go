package snapshot

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
)

// FromFiles returns a snapshot of plain files, given as path and content.
func FromFiles(files map[string]string) *Snapshot {
	return newSnapshot(context.Background(), slices.Collect(maps.Keys(files)), overlayStore{files, &objectStore{}}, outerAttributes{})
}

// With returns s with some files added or replaced. It is valid while s is open.
func (s *Snapshot) With(files map[string]string) *Snapshot {
	return s.derive(slices.AppendSeq(slices.Clone(s.paths), maps.Keys(files)), overlayStore{files, s.store})
}

type overlayStore struct {
	files map[string]string
	below store
}

func (o overlayStore) kind(name string) (kind, error) {
	if _, found := o.files[name]; found {
		return plain, nil
	}
	return o.below.kind(name)
}

func (o overlayStore) open(name string) (io.ReadCloser, error) {
	if content, found := o.files[name]; found {
		return io.NopCloser(strings.NewReader(content)), nil
	}
	return o.below.open(name)
}

func (o overlayStore) executable(name string) bool {
	_, replaced := o.files[name]
	return !replaced && o.below.executable(name)
}

func (o overlayStore) revision(name string) string { return o.below.revision(name) }

func (o overlayStore) isBlob(name string) bool {
	_, replaced := o.files[name]
	return !replaced && o.below.isBlob(name)
}

func (o overlayStore) err() error { return o.below.err() }

func (overlayStore) close() {}
