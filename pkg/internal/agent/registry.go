package agent

import (
	"cmp"
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
)

// Registry is the agents that a run knows. The first reader that owns a path reads it.
type Registry []*Descriptor

// Named returns an agent's descriptor. That of an unknown client is empty.
func (r Registry) Named(name string) *Descriptor {
	if d, found := collect.First(r, func(d *Descriptor) bool { return d.Name == name }); found {
		return d
	}
	return &Descriptor{Name: name}
}

// Modelled returns the agents that have a Policy. The first is the default one.
func (r Registry) Modelled() Registry {
	return collect.Where(r, func(d *Descriptor) bool { return d.MainFile != "" })
}

// Owner returns the agent whose reader takes a path, or nil.
func (r Registry) Owner(name string) *Descriptor {
	owner, _ := collect.First(r, func(d *Descriptor) bool { return d.Reader != nil && d.Reader.Owns(name) })
	return owner
}

// readerOf is Owner for a path that was found.
func (r Registry) readerOf(name string) *Descriptor {
	finder, _ := collect.First(r, func(d *Descriptor) bool { return d.MayFind != nil && d.MayFind(name) })
	return cmp.Or(r.Owner(name), finder)
}

// KindOf classes a tool's name. Another agent's name for a tool counts too, as people mix them up.
func (r Registry) KindOf(agentName, tool string) CallKind {
	tool = strings.ToLower(tool)
	if tool == "" {
		return Shell
	}
	for _, d := range append(Registry{r.Named(agentName)}, r...) {
		if kind, known := d.Tools[tool]; known {
			return kind
		}
	}
	if mcpname.Is(tool) {
		return MCP
	}
	return Other
}

// Folder is an agent's folder on a path.
type Folder struct {
	*Descriptor
	// Project is the folder above it, and Rest the path below it.
	Project, Rest string
}

// FolderOf finds the outermost agent folder on a path, in any letter case.
func (r Registry) FolderOf(name string) (Folder, bool) {
	for rest := name; rest != ""; {
		project := name[:len(name)-len(rest)]
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		if !strings.HasPrefix(part, ".") {
			continue
		}
		for _, d := range r {
			if strings.EqualFold(part, d.Folder) {
				return Folder{Descriptor: d, Project: path.Clean(project), Rest: rest}, true
			}
		}
	}
	return Folder{}, false
}

// pathOf returns the path in a File's Key.
func (r Registry) pathOf(key string) string {
	if !strings.Contains(key, nameMark) || r.Owner(key) != nil {
		return key
	}
	for i := range len(key) {
		if strings.HasPrefix(key[i:], nameMark) && r.Owner(key[:i]) != nil {
			return key[:i]
		}
	}
	return key
}
