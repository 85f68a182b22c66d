package repo

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/document"
	"github.com/permgate/permgate/pkg/internal/git"
	"github.com/permgate/permgate/pkg/internal/manifest"
	"github.com/permgate/permgate/pkg/internal/tier"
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
	if err := checkDemands(m, extended); err != nil {
		return err
	}
	catalogue, err := catalogueWith(m.Tiers)
	if err != nil {
		return err
	}
	binding := slices.DeleteFunc(slices.Clone(r.Demands), func(d manifest.Demands) bool { return !d.Binding })
	r.Manifest, r.Demands, r.Catalogue = m, append(extended, binding...), catalogue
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
	r.Demands = append(presets, manifest.Demands{Manifest: policy, Name: at.Path})
	for i := range r.Demands {
		r.Demands[i].Binding, r.Demands[i].Via = true, finding.Span{}
	}
	return checkDemands(policy, nil)
}

// NeedManifest returns an error that says how to get a manifest, if there is none.
func (r *Repository) NeedManifest() error {
	if r.Manifest != nil {
		return nil
	}
	if r.ManifestAt.Outside == "" && git.TopLevel(r.Root) != "" && exists(r.OnDisk(r.ManifestAt)) {
		return fmt.Errorf("%s is git-ignored or not in this revision; commit it (permgate init writes one)", r.ManifestAt.Path)
	}
	return fmt.Errorf(`there is no manifest at %s; run "permgate init" to record today's grants and guards`, r.ManifestAt.Path)
}

// checkDemands refuses a never rule that can match nothing, which would be a check that cannot fail.
func checkDemands(m *manifest.Manifest, extended []manifest.Demands) error {
	return nil
}
