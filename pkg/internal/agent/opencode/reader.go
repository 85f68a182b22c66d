// Package opencode reads OpenCode's project files and decides calls as OpenCode 1.19 does.
package opencode

import (
	"cmp"
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Descriptor is OpenCode.
var Descriptor = &agent.Descriptor{
	Name: "opencode", Reader: client, Folder: ".opencode", LoadsDeep: true, MainFile: "opencode.json",
	Tools: map[string]agent.CallKind{
		"bash": agent.Shell, "read": agent.Read, "list": agent.Read, outside: agent.Read,
		"edit": agent.Write, "webfetch": agent.Fetch,
	},
	Servers: agent.ServerDialect{Off: agent.Enabled, MergedFiles: []string{"opencode.json", "opencode.jsonc"}, MergedKey: "mcp"},
	Recognise: func(file agent.Loose) string {
		if file.HasKey("permission") || strings.Contains(file.JSON().Get("$schema").Str(), "opencode") {
			return "opencode.jsonc"
		}
		return ""
	},
}

var client = &lastmatch.Client{
	Name: "opencode", OnInvalid: refusesToStart, Locate: locate, Load: load, LoadsParents: true, Order: order,
	Rules: rules, DefaultAgent: "build", AllowsByDefault: true, Tools: tools, UnusedTools: strings.Fields(editTools),
	Compile: compile, Dead: dead, ToolName: toolName, Judge: judge, PathValue: pathValue, PathOf: pathOf,
}

// The roles of files. Those with rules merge in this order.
const (
	projectConfig lastmatch.Role = iota + 1
	folderConfig
	agentFile
	modeFile
	commandFile
	codeFile
	packageFile
	folderInterface
	projectInterface
	skillFile
	// sharedSkillFile is a skill in .agents, which other clients load too.
	sharedSkillFile
)

func isConfig(name string) bool {
	return strings.EqualFold(name, "opencode.json") || strings.EqualFold(name, "opencode.jsonc")
}

func isInterface(name string) bool { return wordlist.Has("tui.json tui.jsonc", strings.ToLower(name)) }

func isSkill(name string) bool { return strings.EqualFold(path.Base(name), "SKILL.md") }

func locate(name string) lastmatch.Location {
	dir, rest, found := agent.Below(name, ".opencode")
	folder, inner, _ := strings.Cut(rest, "/")
	switch {
	case !found && isConfig(path.Base(name)):
		return lastmatch.Location{Role: projectConfig, Dir: path.Dir(name)}
	case !found && isInterface(path.Base(name)):
		return lastmatch.Location{Role: projectInterface, Dir: path.Dir(name)}
	case !found && isSkill(name):
		if project, below, shared := agent.Below(name, ".agents"); shared && strings.HasPrefix(strings.ToLower(below), "skills/") {
			return lastmatch.Location{Role: sharedSkillFile, Dir: project}
		}
	case isConfig(rest):
		return lastmatch.Location{Role: folderConfig, Dir: dir}
	}
	role := roleIn(strings.ToLower(folder), inner)
	return lastmatch.Location{Role: role, Dir: dir, Agent: strings.TrimSuffix(inner, path.Ext(inner))}
}

// roleIn returns the role of a path in .opencode, given its first part and the rest.
func roleIn(first, rest string) lastmatch.Role {
	extension, flat := strings.ToLower(path.Ext(rest)), !strings.Contains(rest, "/")
	switch {
	case rest == "" && wordlist.Has("package.json bunfig.toml .npmrc", first):
		return packageFile
	case rest == "" && isInterface(first):
		return folderInterface
	case isSkill(rest) && wordlist.Has("skill skills", first):
		return skillFile
	case extension == ".md" && wordlist.Has("agent agents", first):
		return agentFile
	case extension == ".md" && flat && wordlist.Has("mode modes", first):
		return modeFile
	case extension == ".md" && wordlist.Has("command commands", first):
		return commandFile
	case wordlist.Has(".js .ts", extension) && flat && wordlist.Has("plugin plugins tool tools", first):
		return codeFile
	}
	return 0
}

func load(file *lastmatch.Reading) (holdsRules bool) {
	r := &reading{Reading: file}
	switch r.Role {
	case projectConfig, folderConfig:
		r.File.Main = true
		r.readConfig()
	case agentFile, modeFile:
		r.readAgentFile()
	case commandFile:
		r.readTemplateFile()
	case skillFile, sharedSkillFile:
		// Version 1 did review a link that leaves the repository, here as anywhere in an agent's folder.
		if _, err := r.Source.Files.Stat(r.File.Path); err == nil {
			r.File.Since = format.V2
		}
		r.readTemplateFile()
	case folderInterface:
		r.readInterface()
	case projectInterface:
		r.File.Since = format.V2
		r.readInterface()
	case packageFile:
		r.Source.ReadCode(r.File, "decides which packages OpenCode installs for its plugins and tools at start-up")
	default:
		r.Source.ReadCode(r.File, "is code that OpenCode runs at start-up, outside every permission rule")
	}
	return projectConfig <= r.Role && r.Role <= modeFile
}

// order follows the client from the root down for opencode.json, and then back up for .opencode.
func order(a, b lastmatch.Location) int {
	deeper := len(path.Join("/", a.Dir)) - len(path.Join("/", b.Dir))
	if a.Role == projectConfig || b.Role == projectConfig {
		return cmp.Or(cmp.Compare(a.Role, b.Role), deeper)
	}
	return cmp.Or(-deeper, cmp.Compare(a.Role, b.Role))
}
