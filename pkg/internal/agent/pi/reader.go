// Package pi reads the project files of pi and of its extension
// pi-permission-system, and decides calls as version 20 of that extension does.
package pi

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Descriptor is pi.
var Descriptor = &agent.Descriptor{
	Name: "pi", Reader: Reader{}, Folder: ".pi", LoadsDeep: true, MainFile: projectFile,
	Tools: map[string]agent.CallKind{
		"bash": agent.Shell, "read": agent.Read, "grep": agent.Read, "find": agent.Read, "ls": agent.Read,
		pathGate: agent.Read, outside: agent.Read, "write": agent.Write, "edit": agent.Write, "mcp": agent.MCP,
	},
	// A user's own rules have the form of a project's.
	Aliases: map[string]string{"pi-permission-system/*.json*": projectFile},
	Recognise: func(file agent.Loose) string {
		if file.JSON().Get("yoloMode") != nil {
			return projectFile
		}
		return ""
	},
}

// Reader reads what .pi holds.
type Reader struct{}

// Owns reports whether pi loads grants from name.
func (Reader) Owns(name string) bool { return locate(name).role != unowned }

// Read returns a File for each of paths.
func (Reader) Read(source agent.Source, paths []string) []*agent.File {
	return lastmatch.Read(client{}, source, paths)
}

// role is what a file is to the client. Files with rules or switches merge in this order.
type role int

const (
	unowned role = iota
	legacyConfig
	projectConfig
	agentFile
	// userConfig is loaded only where the repository is someone's home folder.
	userConfig
	settingsFile
	codeFile
)

type location struct {
	role role
	dir  string
	// name is that of the agent which the file defines.
	name string
}

const configPath = "extensions/pi-permission-system/config.json"

// projectFile holds the rules of a project, from its root.
const projectFile = ".pi/" + configPath

func locate(name string) location {
	dir, rest, found := agent.Below(name, ".pi")
	if !found {
		return location{}
	}
	at, lower := location{dir: dir}, strings.ToLower(rest)
	folder, base := path.Split(lower)
	switch {
	case lower == configPath:
		at.role = projectConfig
	case lower == "agent/pi-permissions.jsonc":
		at.role = legacyConfig
	case lower == "agent/"+configPath:
		at.role = userConfig
	case lower == "settings.json" || lower == "agent/settings.json":
		at.role = settingsFile
	case folder == "agents/" && path.Ext(base) == ".md":
		at.role, at.name = agentFile, cmp.Or(strings.TrimSuffix(path.Base(rest), path.Ext(rest)), ".md")
	case folder == "extensions/" && wordlist.Has(".js .ts", path.Ext(base)),
		path.Dir(path.Dir(lower)) == "extensions" && wordlist.Has("index.js index.ts package.json", base):
		at.role = codeFile
	}
	return at
}

// client is pi with pi-permission-system, as the shared analysis needs it.
type client struct{}

func (client) Load(source agent.Source, name string) (*agent.File, *lastmatch.Layer) {
	at := locate(name)
	file := &agent.File{Path: name, Agent: "pi", Dir: at.dir, Main: at.role == projectConfig}
	layer := &lastmatch.Layer{File: file, Agent: at.name}
	switch at.role {
	case projectConfig:
		readConfig(source, layer)
	case legacyConfig:
		readUnmodelled(source, layer, "is a policy in an older format or of a fork, whose effect depends on the version of the extension")
	case agentFile:
		readAgentFile(source, layer)
	case userConfig:
		readUnmodelled(source, layer, "is the policy of every project, for whoever installs this folder as their ~/.pi")
		return file, nil
	case settingsFile:
		readSettings(source, file)
		return file, nil
	default:
		readExtension(source, file)
		return file, nil
	}
	return file, layer
}

// Stack returns the files of dir alone: pi does not look in the folders above.
func (client) Stack(layers []*lastmatch.Layer, dir string) []*lastmatch.Layer {
	stack := slices.DeleteFunc(slices.Clone(layers), func(l *lastmatch.Layer) bool { return l.File.Dir != dir })
	slices.SortFunc(stack, func(a, b *lastmatch.Layer) int {
		return cmp.Or(cmp.Compare(locate(a.File.Path).role, locate(b.File.Path).role), strings.Compare(a.File.Path, b.File.Path))
	})
	return stack
}
