// Package pi reads the project files of pi and of its extension
// pi-permission-system, and decides calls as version 20 of that extension does.
package pi

import (
	"cmp"
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Descriptor is pi.
var Descriptor = &agent.Descriptor{
	Name: "pi", Reader: client, Folder: ".pi", LoadsDeep: true, MainFile: projectFile,
	Tools: map[string]agent.CallKind{
		"bash": agent.Shell, "read": agent.Read, "grep": agent.Read, "find": agent.Read, "ls": agent.Read,
		pathGate: agent.Read, outside: agent.Read, "write": agent.Write, "edit": agent.Write, "mcp": agent.MCP,
	},
	// A user's own rules have the form of a project's.
	Aliases: map[string]string{"pi-permission-system/*.json*": projectFile},
	Recognise: func(file agent.Loose) string {
		if file.HasKey("yoloMode") || strings.Contains(file.JSON().Get("$schema").Str(), "pi-permission") {
			return projectFile
		}
		return ""
	},
}

var client = &lastmatch.Client{
	Name: "pi", OnInvalid: discards, Locate: locate, Load: load,
	Order: func(a, b lastmatch.Location) int { return cmp.Compare(a.Role, b.Role) },
	Rules: rules, Tools: tools, Compile: compile, Dead: dead, ToolName: toolName, Judge: judge,
	PathValue: func(_, name string) string { return agent.Absolute(agent.Root, name) },
	PathOf:    func(_, value string) string { return agent.Display(value) },
}

// The roles of files. Those with rules or switches merge in this order.
const (
	legacyConfig lastmatch.Role = iota + 1
	projectConfig
	agentFile
	// userConfig is loaded only where the repository is someone's home folder.
	userConfig
	settingsFile
	codeFile
)

const configPath = "extensions/pi-permission-system/config.json"

// projectFile holds the rules of a project, from its root.
const projectFile = ".pi/" + configPath

func locate(name string) lastmatch.Location {
	dir, rest, _ := agent.Below(name, ".pi")
	at, lower := lastmatch.Location{Dir: dir}, strings.ToLower(rest)
	folder, base := path.Split(lower)
	switch {
	case lower == configPath:
		at.Role = projectConfig
	case lower == "agent/pi-permissions.jsonc":
		at.Role = legacyConfig
	case lower == "agent/"+configPath:
		at.Role = userConfig
	case lower == "settings.json" || lower == "agent/settings.json":
		at.Role = settingsFile
	case folder == "agents/" && path.Ext(base) == ".md":
		at.Role, at.Agent = agentFile, cmp.Or(strings.TrimSuffix(path.Base(rest), path.Ext(rest)), ".md")
	case folder == "extensions/" && wordlist.Has(".js .ts", path.Ext(base)),
		path.Dir(path.Dir(lower)) == "extensions" && wordlist.Has("index.js index.ts package.json", base):
		at.Role = codeFile
	}
	return at
}

// reading is one file being read.
type reading struct{ *lastmatch.Reading }

func load(file *lastmatch.Reading) (holdsRules bool) {
	r := reading{file}
	switch r.Role {
	case projectConfig:
		r.File.Main = true
		r.readConfig()
	case legacyConfig:
		r.readUnmodelled("is a policy in an older format or of a fork, whose effect depends on the version of the extension")
	case agentFile:
		r.readAgentFile()
	case userConfig:
		r.readUnmodelled("is the policy of every project, for whoever installs this folder as their ~/.pi")
	case settingsFile:
		r.readSettings()
	default:
		r.readExtension()
	}
	return legacyConfig <= r.Role && r.Role <= agentFile
}
