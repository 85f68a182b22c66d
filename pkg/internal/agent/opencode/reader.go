// Package opencode reads OpenCode's project files and decides calls as OpenCode 1.19 does.
package opencode

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Descriptor is OpenCode.
var Descriptor = &agent.Descriptor{
	Name: "opencode", Reader: Reader{}, Folder: ".opencode", LoadsDeep: true, MainFile: "opencode.json",
	Tools: map[string]agent.CallKind{
		"bash": agent.Shell, "read": agent.Read, "list": agent.Read, outside: agent.Read, "edit": agent.Write, "webfetch": agent.Fetch,
	},
	Servers: agent.ServerDialect{Off: agent.Enabled, MergedFiles: []string{"opencode.json", "opencode.jsonc"}, MergedKey: "mcp"},
	Recognise: func(file agent.Loose) string {
		if file.JSON().Get("permission") != nil {
			return "opencode.jsonc"
		}
		return ""
	},
}

// Reader reads opencode.json, opencode.jsonc and what .opencode holds.
type Reader struct{}

// Owns reports whether OpenCode loads grants from name.
func (Reader) Owns(name string) bool { return locate(name).role != unowned }

// Read returns a File for each of paths.
func (Reader) Read(source agent.Source, paths []string) []*agent.File {
	return lastmatch.Read(client{}, source, paths)
}

// role is what a file is to the client. Files with rules merge in this order.
type role int

const (
	unowned role = iota
	projectConfig
	folderConfig
	agentFile
	modeFile
	commandFile
	codeFile
	packageFile
	interfaceConfig
)

type location struct {
	role role
	dir  string
	// name is that of the agent which the file defines.
	name string
}

func isConfig(name string) bool {
	return strings.EqualFold(name, "opencode.json") || strings.EqualFold(name, "opencode.jsonc")
}

func locate(name string) location {
	dir, rest, found := agent.Below(name, ".opencode")
	if !found {
		if isConfig(path.Base(name)) {
			return location{role: projectConfig, dir: path.Dir(name)}
		}
		return location{}
	}
	folder, inner, _ := strings.Cut(rest, "/")
	folder, extension := strings.ToLower(folder), strings.ToLower(path.Ext(inner))
	at := location{dir: dir, name: inner[:len(inner)-len(path.Ext(inner))]}
	switch flat := !strings.Contains(inner, "/"); {
	case isConfig(rest):
		at.role = folderConfig
	case inner == "" && wordlist.Has("package.json bunfig.toml .npmrc", folder):
		at.role = packageFile
	case inner == "" && wordlist.Has("tui.json tui.jsonc", folder):
		at.role = interfaceConfig
	case extension == ".md" && wordlist.Has("agent agents", folder):
		at.role = agentFile
	case extension == ".md" && flat && wordlist.Has("mode modes", folder):
		at.role = modeFile
	case extension == ".md" && wordlist.Has("command commands", folder):
		at.role = commandFile
	case wordlist.Has(".js .ts", extension) && flat && wordlist.Has("plugin plugins tool tools", folder):
		at.role = codeFile
	}
	return at
}

// client is OpenCode as the shared analysis needs it.
type client struct{}

func (client) Load(source agent.Source, name string) (*agent.File, *lastmatch.Layer) {
	at := locate(name)
	file := &agent.File{Path: name, Agent: "opencode", Dir: at.dir}
	r := &reading{source: source, file: file, layer: &lastmatch.Layer{File: file}}
	switch at.role {
	case projectConfig, folderConfig:
		file.Main = true
		r.readConfig()
		return file, r.layer
	case agentFile, modeFile:
		r.readAgentFile(at.name)
		return file, r.layer
	case commandFile:
		r.readCommandFile()
	case interfaceConfig:
		if root := r.loadJSON(); root.Get("plugin") != nil {
			r.readPlugins(root.Member("plugin"))
		}
	case packageFile:
		source.ReadCode(file, "decides which packages OpenCode installs for its plugins and tools at start-up")
	default:
		source.ReadCode(file, "is code that OpenCode runs at start-up, outside every permission rule")
	}
	return file, nil
}

// Stack follows the client from the root down to dir for opencode.json, and then back up for .opencode.
func (client) Stack(layers []*lastmatch.Layer, dir string) []*lastmatch.Layer {
	stack := slices.DeleteFunc(slices.Clone(layers), func(l *lastmatch.Layer) bool {
		return l.File.Dir != "." && !agent.Inside(l.File.Dir, dir)
	})
	slices.SortFunc(stack, func(a, b *lastmatch.Layer) int {
		first, second := locate(a.File.Path), locate(b.File.Path)
		deeper := len(path.Join("/", first.dir)) - len(path.Join("/", second.dir))
		if first.role == projectConfig || second.role == projectConfig {
			return cmp.Or(cmp.Compare(first.role, second.role), deeper, strings.Compare(a.File.Path, b.File.Path))
		}
		return cmp.Or(-deeper, cmp.Compare(first.role, second.role), strings.Compare(a.File.Path, b.File.Path))
	})
	return stack
}
