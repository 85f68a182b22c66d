package repo

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// LoadManifest reads the manifest, if there is one, and the policy, if one is named.
func (r *Repository) LoadManifest(policy string) error {
	if policy != "" {
		if err := r.loadPolicy(policy); err != nil {
			return err
		}
	}
	var data []byte
	var err error
	if r.ManifestAt.Outside != "" {
		data, err = ReadFile(r.ManifestAt.Outside, manifest.MaxSize)
	} else {
		data, err = r.readYAML(r.ManifestAt.Path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot read %s: %w", r.ManifestAt.Path, err)
	}
	m, err := manifest.Parse(r.ManifestAt.Path, data)
	if err != nil {
		return err
	}
	return r.UseManifest(m)
}

func (r *Repository) readYAML(path string) ([]byte, error) {
	return r.Files.ReadUpTo(path, manifest.MaxSize)
}

// UseManifest makes m the manifest. Read the inventory afterwards.
func (r *Repository) UseManifest(m *manifest.Manifest) error {
	extended, err := m.Extended(r.readYAML)
	if err != nil {
		return err
	}
	catalogue, err := catalogueWith(m.Tiers)
	if err != nil {
		return err
	}
	binding := slices.DeleteFunc(slices.Clone(r.Demands), func(d manifest.Demands) bool { return !d.Binding })
	r.Manifest, r.Demands, r.Catalogue = m, slices.Concat(extended, binding), catalogue
	return nil
}

// JudgeBy takes over another revision's manifest. Read the inventory afterwards.
func (r *Repository) JudgeBy(other *Repository) {
	r.Manifest, r.Demands, r.Catalogue = other.Manifest, other.Demands, other.Catalogue
}

func catalogueWith(custom []manifest.TierEntry) (*tier.Catalogue, error) {
	if len(custom) == 0 {
		return tier.Builtin(), nil
	}
	entries := make([]tier.Entry, len(custom))
	for i, entry := range custom {
		entries[i] = entry.Entry
	}
	catalogue, err := tier.Builtin().With(entries)
	if err == nil {
		return catalogue, nil
	}
	for _, entry := range custom {
		if _, alone := tier.Builtin().With([]tier.Entry{entry.Entry}); alone != nil {
			return nil, &document.Error{Span: entry.Span, Message: alone.Error()}
		}
	}
	return nil, &document.Error{Span: custom[0].Span, Message: err.Error()}
}

// loadPolicy reads from the disk, whatever the revision, and from the current
// directory first, so that a repository cannot stand in a file of its own.
func (r *Repository) loadPolicy(given string) error {
	at := r.Locate(given)
	if here, err := filepath.Abs(given); err == nil && exists(here) {
		at = r.place(here, given)
	}
	data, err := ReadFile(r.OnDisk(at), manifest.MaxSize)
	if err != nil {
		return fmt.Errorf("cannot read the policy %s: %w", given, err)
	}
	policy, err := manifest.ParsePolicy(at.Path, data)
	if err != nil {
		return err
	}
	presets, err := policy.Extended(func(string) ([]byte, error) { return nil, errors.New("a policy extends only presets") })
	if err != nil {
		return err
	}
	r.Demands = slices.Concat(presets, []manifest.Demands{{Manifest: policy, Name: at.Path}})
	for i := range r.Demands {
		r.Demands[i].Binding, r.Demands[i].Via = true, finding.Span{}
	}
	return nil
}

// ErrNoManifest means that a command needs a manifest and found none.
var ErrNoManifest = errors.New("there is no manifest")

// NeedManifest returns an error that says how to get a manifest, if there is none.
func (r *Repository) NeedManifest() error {
	switch {
	case r.Manifest != nil:
		return nil
	case r.ManifestAt.Outside == "" && r.ManifestOnDisk():
		return fmt.Errorf("%w in this revision: %s is git-ignored or not committed; commit the one that permgate init wrote", ErrNoManifest, r.ManifestAt.Path)
	default:
		return fmt.Errorf(`%w at %s; run "permgate init" to record today's grants and guards`, ErrNoManifest, r.ManifestAt.Path)
	}
}

// ManifestOnDisk reports whether anything stands at the manifest's path in the work tree.
func (r *Repository) ManifestOnDisk() bool { return exists(r.OnDisk(r.ManifestAt)) }

// SaveManifest writes m as the manifest.
func (r *Repository) SaveManifest(m *manifest.Manifest) error {
	return r.Write(r.ManifestAt, m.Document.Data)
}
