package repo

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/agent/opencode"
	"github.com/permgate/permgate/pkg/internal/agent/pi"
	"github.com/permgate/permgate/pkg/internal/agent/unmodelled"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
)

// readers lists every agent. The first that owns a path reads it.
var readers = []agent.Reader{mcp.Reader{}, claude.Reader{}, opencode.Reader{}, pi.Reader{}, unmodelled.Reader{}}

// owner returns the index of the reader for a path, or -1.
func owner(path string) int {
	return slices.IndexFunc(readers, func(reader agent.Reader) bool { return reader.Owns(path) })
}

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
	for _, file := range Read(agent.Source{Files: r.Files, Catalogue: r.Catalogue}, wanted) {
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
	source := agent.Source{Files: base.Files, Catalogue: base.Catalogue}
	base.Inventory, base.Hidden = Read(source, head.Paths()), nil
}

// Read hands each of paths, which are sorted, to its reader.
func Read(source agent.Source, paths []string) []*agent.File {
	var files []*agent.File
	owned := make([][]string, len(readers))
	for _, name := range paths {
		if i := owner(name); i >= 0 {
			owned[i] = append(owned[i], name)
			continue
		}
		// A link or submodule that may hold agent files, or a stray path in the manifest.
		file := &agent.File{Path: name, Agent: "unknown", Dir: path.Dir(name), Main: true}
		if folder, found := agentFolderOf(name); found {
			file.Agent, file.Dir = folder.agent, folder.parent
		}
		if _, readable := source.Load(file); readable {
			file.Absent = true
		}
		files = append(files, file)
	}
	for i, reader := range readers {
		if len(owned[i]) > 0 {
			files = append(files, reader.Read(source, owned[i])...)
		}
	}
	slices.SortFunc(files, func(a, b *agent.File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// settingsBeside returns the settings file of each Claude Code configuration among paths.
func settingsBeside(paths []string) []string {
	var settings []string
	for _, name := range paths {
		if folder, found := agentFolderOf(name); found && folder.agent == "claude" {
			settings = append(settings, path.Join(folder.parent, manifest.MainFile))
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
	if _, isAgentFolder := agentFolderOf(first); !nested || isAgentFolder {
		return false
	}
	return slices.ContainsFunc(r.Manifest.Exclude, func(glob manifest.Text) bool {
		pattern := strings.Trim(strings.TrimPrefix(glob.Value, "./"), "/")
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	})
}
