package repo

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/registry"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
)

// ReadInventory reads the agent files, those that the manifest names, and also.
func (r *Repository) ReadInventory(also []string) {
	wanted := slices.Concat(r.known(), also)
	bound := slices.ContainsFunc(r.Demands, func(d manifest.Demands) bool { return d.Binding })
	if bound {
		wanted = append(wanted, settingsBeside(r.Found())...)
	}
	slices.Sort(wanted)
	wanted = slices.Compact(wanted)

	r.Excluded = 0
	for _, path := range r.Found() {
		if r.Excludes(path) {
			r.Excluded++
		}
	}
	if !bound {
		wanted = slices.DeleteFunc(wanted, r.Excludes)
	}
	r.Inventory, r.Hidden = nil, nil
	for _, file := range r.Source().Read(wanted) {
		if r.Excludes(file.Path) {
			r.Hidden = append(r.Hidden, file)
		} else {
			r.Inventory = append(r.Inventory, file)
		}
	}
}

// known returns the agent files that the revision holds or its manifest names.
func (r *Repository) known() []string {
	paths := slices.Concat(r.Found(), []string{manifest.MainFile})
	if r.Manifest != nil {
		paths = slices.AppendSeq(paths, maps.Keys(r.Manifest.ByFile()))
	}
	return paths
}

// ReadTogether reads two revisions for comparing: each with the other's agent
// files too, as absent ones. What head excludes is left out of both.
func ReadTogether(base, head *Repository) {
	head.ReadInventory(base.known())
	base.Inventory, base.Hidden = base.Source().Read(head.Paths()), nil
	head.Inventory = registry.All().Pad(head.Inventory, base.Paths())
}

// settingsBeside returns the settings file of each Claude Code configuration among paths.
func settingsBeside(paths []string) []string {
	var settings []string
	for _, name := range paths {
		if folder, found := registry.All().FolderOf(name); found && folder.NeedsMainFile {
			settings = append(settings, path.Join(folder.Project, folder.MainFile))
		}
	}
	return settings
}

// Excludes reports whether the manifest hides a path. It cannot hide what an agent started at the root loads.
func (r *Repository) Excludes(name string) bool {
	if r.Manifest == nil || len(r.Manifest.Exclude) == 0 {
		return false
	}
	first, _, nested := strings.Cut(name, "/")
	if _, isAgentFolder := registry.All().FolderOf(first); !nested || isAgentFolder {
		return false
	}
	return slices.ContainsFunc(r.Manifest.Exclude, func(glob manifest.Text) bool {
		pattern := strings.Trim(strings.TrimPrefix(glob.Value, "./"), "/")
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	})
}

// Source is what the readers work from.
func (r *Repository) Source() agent.Source {
	return agent.Source{Files: r.Files, Catalogue: r.Catalogue, Agents: registry.All()}
}

// Found returns the paths of the agent files.
func (r *Repository) Found() []string {
	if r.found == nil {
		r.found = r.Source().Find()
	}
	return r.found
}
