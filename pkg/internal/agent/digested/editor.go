package digested

import (
	"bytes"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	versions "github.com/permgate/permgate/pkg/internal/lib/format"
)

const inputsKey = "mcp.inputs"

// editor says which keys of an editor's settings concern its agents.
type editor struct {
	// servers is the key of the MCP servers.
	servers string
	// prefixes are the starts of the dotted keys that are ours.
	prefixes []string
	// scopes are keys whose content is a settings object again.
	scopes []string
}

func editorOf(client string, kind format) editor {
	if client == "zed" {
		return editor{
			servers: "context_servers",
			prefixes: []string{
				"context_servers", "agent.tool_permissions", "agent.always_allow_tool_actions", "assistant.always_allow_tool_actions",
				"agent_servers", "session.trust_all_worktrees",
			},
			scopes: []string{"stable", "preview", "nightly", "dev", "macos", "linux", "windows"},
		}
	}
	return editor{
		servers: "mcp.servers",
		prefixes: []string{
			"mcp.servers", inputsKey, "mcp.sandbox",
			"chat.tools.", "chat.agent.terminal.", "chat.agent.sandbox", "chat.permissions.", "chat.hookFilesLocations",
			"github.copilot.chat.agent.terminal.",
			"roo-cline.allowedCommands", "roo-cline.deniedCommands", "roo-cline.alwaysAllow", "roo-cline.autoApprov", "roo-cline.autoImportSettingsPath",
			"claudeCode.allowDangerouslySkipPermissions", "claudeCode.initialPermissionMode", "claudeCode.environmentVariables", "claudeCode.claudeProcessWrapper",
		},
		scopes: map[format][]string{workspace: {"settings"}, devContainer: {"customizations", "vscode", "settings"}}[kind],
	}
}

// readEditor reads a file that is mostly not ours. It says nothing about the rest, broken or not.
func readEditor(source agent.Source, file *agent.File, kind format, more []string) *document.Node {
	data, ok := source.Load(file)
	if !ok {
		return nil
	}
	covered := editorOf(file.Agent, kind)
	e := covered
	e.prefixes = slices.Concat(e.prefixes, more)
	doc, err := document.ParseJSON(file.Path, data, document.JSONC)
	if err != nil {
		// Editors use what they can of a broken file.
		if e.mayHold(data) && !mcp.Blank(data) {
			file.Reject(err, unchecked)
		}
		if file.Broken && !covered.mayHold(data) {
			file.Since = versions.V2
		}
		return nil
	}
	found := selection{editor: e, relevant: map[*document.Node]bool{}}
	found.walk(doc.Root, "")
	doc.Repeated = slices.DeleteFunc(doc.Repeated, func(key *document.Node) bool { return !found.relevant[key] })
	file.Adopt(doc)

	isServers := func(m document.Member) bool { return m.Key.Text == e.servers }
	for _, member := range collect.Where(found.members, isServers) {
		mcp.AddServers(source, file, member.Value)
	}
	settings := slices.DeleteFunc(found.members, isServers)
	// A server's own digest covers the inputs that it uses.
	addContent(source, file, collect.Where(settings, func(m document.Member) bool { return m.Key.Text != inputsKey && covered.holds(m.Key.Text) }))
	return document.ObjectOf(settings...)
}

func (e editor) holds(key string) bool {
	return slices.ContainsFunc(e.prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// mayHold reports whether text that does not parse could spell one of our keys.
func (e editor) mayHold(data []byte) bool {
	data = bytes.ReplaceAll(data, []byte{0}, nil) // UTF-16
	// Any ASCII letter can be written as an escape.
	return bytes.Contains(data, []byte(`\u00`)) || slices.ContainsFunc(e.prefixes, func(prefix string) bool {
		return !slices.ContainsFunc(strings.Split(prefix, "."), func(part string) bool { return !bytes.Contains(data, []byte(part)) })
	})
}

// selection collects an editor's agent settings.
type selection struct {
	editor
	// members have their whole dotted path as their key, since editors take {"a": {"b": 1}} for "a.b".
	members []document.Member
	// relevant marks the keys at, above and below those members, and the strings below them.
	relevant map[*document.Node]bool
}

func (s *selection) walk(object *document.Node, parent string) {
	holding := map[string]bool{}
	for _, member := range object.Members {
		key, before := *member.Key, len(s.members)
		key.Text = parent + key.Text
		switch {
		case s.holds(key.Text):
			s.members = append(s.members, document.Member{Key: &key, Value: member.Value})
			member.Value.EachString(true, func(below *document.Node) { s.relevant[below] = true })
		case slices.ContainsFunc(s.prefixes, func(prefix string) bool { return strings.HasPrefix(prefix, key.Text+".") }):
			s.walk(member.Value, key.Text+".")
		case parent == "" && (slices.Contains(s.scopes, key.Text) || strings.HasPrefix(key.Text, "[")): // "[go]" is a language's scope
			s.walk(member.Value, "")
		}
		if len(s.members) > before {
			holding[member.Key.Text] = true
		}
	}
	for _, member := range object.Members {
		if holding[member.Key.Text] {
			s.relevant[member.Key] = true
		}
	}
}
