package repo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

// Terms reads the manifest, if there is one, and adds the demands of a policy.
func (c *Checkout) Terms(policy []manifest.Demands) (review.Terms, error) {
	var data []byte
	var err error
	switch {
	case c.noManifest:
		data = fmt.Appendf(nil, "version: %d\n", format.Latest)
	case c.ManifestAt.Outside != "":
		data, err = ReadFile(c.ManifestAt.Outside, manifest.MaxSize)
	default:
		data, err = c.readYAML(c.ManifestAt.Path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		terms := review.Terms{Demands: policy}
		terms.Catalogue, err = catalogueWith(terms.Tiers())
		return terms, err
	} else if err != nil {
		return review.Terms{}, fmt.Errorf("cannot read %s: %w", c.ManifestAt.Path, err)
	}
	m, err := manifest.Parse(c.ManifestAt.Path, data)
	if err != nil {
		return review.Terms{}, err
	}
	extended, err := m.Extended(c.readYAML)
	if err != nil {
		return review.Terms{}, err
	}
	terms := review.Terms{Manifest: m, Demands: slices.Concat(extended, policy)}
	terms.Catalogue, err = catalogueWith(terms.Tiers())
	return terms, err
}

func (c *Checkout) readYAML(path string) ([]byte, error) {
	return c.Files.ReadUpTo(path, manifest.MaxSize)
}

// policy returns the demands of an organisation's policy, if one is given, after those of its presets.
func (c *Checkout) policy(options Options) ([]manifest.Demands, error) {
	given, text := options.Policy, options.PolicyText
	if options.Repository != "" && !strings.Contains(options.Repository, "/") {
		return nil, fmt.Errorf("%q is not a repository; write it as OWNER/NAME", options.Repository)
	}
	name, data := cmp.Or(given, "the policy"), []byte(text)
	if given == "" && text == "" {
		return nil, nil
	}
	if text == "" {
		var err error
		if name, data, err = c.readPolicy(given); err != nil {
			return nil, fmt.Errorf("cannot read the policy %s: %w", given, err)
		}
	}
	policy, err := manifest.ParsePolicy(name, data)
	if err != nil {
		return nil, err
	}
	demands, err := policy.Extended(func(string) ([]byte, error) { return nil, errors.New("a policy extends only presets") })
	if err != nil {
		return nil, err
	}
	demands = append(demands, manifest.Demands{Manifest: policy, Name: name})
	for i := range demands {
		demands[i].Binding, demands[i].Repository, demands[i].Via = true, options.Repository, finding.Span{}
	}
	return demands, nil
}

// readPolicy reads from the disk, whatever the revision, and from the current
// directory first, so that a repository cannot stand in a file of its own.
func (c *Checkout) readPolicy(given string) (name string, data []byte, err error) {
	at := c.Locate(given)
	if here, err := filepath.Abs(given); err == nil && (exists(here) || c.Root == "") {
		at = c.place(here, given)
	}
	data, err = ReadFile(c.OnDisk(at), manifest.MaxSize)
	return at.Path, data, err
}

func catalogueWith(custom []manifest.TierEntry) (*tier.Catalogue, error) {
	if len(custom) == 0 {
		return tier.Builtin(), nil
	}
	catalogue, err := tier.Builtin().With(collect.Map(custom, func(entry manifest.TierEntry) tier.Entry { return entry.Entry }))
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

// NeedManifest returns an error that says how to get a manifest, if there is none.
func (r *Repository) NeedManifest() error {
	switch {
	case r.Manifest != nil:
		return nil
	case r.ManifestAt.Outside == "" && r.ManifestOnDisk():
		return fmt.Errorf("there is no manifest in this revision: %s is git-ignored or not committed; commit the one that permgate init wrote", r.ManifestAt.Path)
	default:
		return fmt.Errorf(`there is no manifest at %s; run "permgate init" to record today's grants and guards`, r.ManifestAt.Path)
	}
}

// ManifestOnDisk reports whether anything stands at the manifest's path in the work tree.
func (c *Checkout) ManifestOnDisk() bool { return c.Root != "" && exists(c.OnDisk(c.ManifestAt)) }

// ReadPolicy returns the demands of the options' policy, apart from any repository.
func ReadPolicy(options Options) ([]manifest.Demands, error) { return (&Checkout{}).policy(options) }
