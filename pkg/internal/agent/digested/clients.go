package digested

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Descriptors are the clients whose verdicts are not modelled. The first stands for this package's Reader.
var Descriptors = agent.Registry{
	{Name: "digested", Reader: Reader{}, Recognise: recognise},
	{
		Name: "zed", Folder: ".zed",
		// One file has a layer for each platform.
		Servers: agent.ServerDialect{Off: agent.Enabled, MergedFiles: []string{"settings.json"}, MergedKey: "context_servers", MergesItself: true},
	},
	// Several agents load skills from this folder.
	{Name: "agents", Folder: ".agents", LoadsDeep: true},

	// Of these, only the MCP servers are read.
	{Name: "claude-desktop", Servers: agent.ServerDialect{Strict: true}},
	{Name: "cline", Folder: ".cline", Servers: agent.ServerDialect{Strict: true, Off: agent.Disabled}},
	{Name: "roo", Folder: ".roo", Servers: agent.ServerDialect{Strict: true, Off: agent.Disabled}},
	{Name: "windsurf", Folder: ".windsurf", Servers: agent.ServerDialect{Off: agent.Disabled}},
	{Name: "kilocode", Servers: agent.ServerDialect{Off: agent.Disabled}},
	{Name: "kiro", Servers: agent.ServerDialect{Off: agent.Disabled}},
	{Name: "amazonq", Servers: agent.ServerDialect{Off: agent.Disabled}},
}

// recognise knows Codex by its TOML, and an editor by its agent settings other than servers.
func recognise(file agent.Loose) string {
	root := file.JSON()
	isTOML := root == nil && strings.EqualFold(path.Ext(file.Name), ".toml")
	if isTOML || file.HasLine("[mcp_servers", "[features", "[permissions", "[profiles", "[sandbox", "approval_policy", "model ", "model=", "sandbox_mode") {
		return ".codex/config.toml"
	}
	// Claude Code's own files may list servers too.
	if root == nil || file.HasKey("hooks", "projects", "env", "statusLine", "apiKeyHelper", "enabledPlugins", "enableAllProjectMcpServers") {
		return ""
	}
	if file.HasKey("mcpServers", "servers") {
		return anyClientsServers
	}
	for _, client := range []string{"vscode", "zed"} {
		found := selection{editor: editorOf(client, editorSettings), relevant: map[*document.Node]bool{}}
		found.walk(root, "")
		if slices.ContainsFunc(found.members, func(m document.Member) bool { return m.Key.Text != found.servers && m.Key.Text != inputsKey }) {
			return "." + client + "/settings.json"
		}
	}
	if file.HasKey("mcp", "context_servers", "mcp_servers") || root.Get("mcp.servers") != nil {
		return anyClientsServers
	}
	return ""
}

// anyClientsServers is a path at which servers are read in every client's shape.
const anyClientsServers = "mcp.json"
