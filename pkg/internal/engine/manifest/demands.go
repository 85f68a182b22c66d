package manifest

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/policies"
)

// Demands is a preset or a policy file. It approves nothing.
type Demands struct {
	*Manifest
	// Name is the preset's name or the file's path.
	Name string
	// Preset marks one that is built in, whose spans name no file of the repository.
	Preset bool
	// Binding marks an organisation's policy: it applies to every
	// configuration, whatever the manifest excludes, accepts or lowers.
	Binding bool
	// Repository is the OWNER/NAME whose exceptions apply, or empty.
	Repository string
	// Via is the manifest's line that brings it in, or zero for a policy.
	Via finding.Span
}

const ownException = "a repository cannot excuse itself; exceptions belong in the file given to --policy"

// Extended returns the demands that m extends. read is given paths from the repository root.
func (m *Manifest) Extended(read func(path string) ([]byte, error)) ([]Demands, error) {
	var all []Demands
	seen := map[string]bool{}
	var visit func(from *Manifest, via finding.Span) error
	visit = func(from *Manifest, via finding.Span) error {
		for _, ref := range from.Extends {
			demands, err := resolve(ref, read)
			if err != nil {
				return err
			}
			if seen[demands.Name] {
				continue
			}
			seen[demands.Name] = true
			demands.Via = cmp.Or(via, ref.Span)
			all = append(all, demands)
			if err := visit(demands.Manifest, demands.Via); err != nil {
				return err
			}
		}
		return nil
	}
	err := visit(m, finding.Span{})
	return all, err
}

func resolve(ref Text, read func(path string) ([]byte, error)) (Demands, error) {
	demands := Demands{Name: path.Clean(ref.Value), Preset: !strings.ContainsAny(ref.Value, "/.")}
	var data []byte
	var err error
	if demands.Preset {
		if data, err = policies.Files.ReadFile("presets/" + ref.Value + ".yml"); err != nil {
			return demands, &document.Error{Span: ref.Span, Message: fmt.Sprintf(
				"unknown preset %q; use %s or a path, or upgrade permgate", ref.Value, strings.Join(presetNames(), ", "))}
		}
	} else if data, err = read(demands.Name); err != nil {
		return demands, &document.Error{Span: ref.Span, Message: fmt.Sprintf("cannot extend %s: %v", ref.Value, err)}
	}
	if demands.Manifest, err = ParsePolicy(demands.Name, data); err == nil && len(demands.Exceptions) > 0 {
		err = &document.Error{Span: demands.Document.KeySpan("exceptions"), Message: ownException}
	}
	return demands, err
}

func presetNames() []string {
	files, _ := policies.Files.ReadDir("presets") // embedded
	return collect.Map(files, func(file fs.DirEntry) string { return strings.TrimSuffix(file.Name(), ".yml") })
}
