package mcp

import (
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// AnyClient is the Agent of a configuration that is read by its shape alone. Its capitals keep any folder from claiming it.
const AnyClient = "MCP client"

// fileNames maps the names that mean MCP wherever they stand to their client.
var fileNames = [...]struct{ name, client string }{
	{".mcp.json", "claude"},
	{"claude_desktop_config.json", "claude-desktop"},
	{"mcp_config.json", "windsurf"},
	{"cline_mcp_settings.json", "cline"},
	{"mcp_settings.json", "roo"},
}

// Locate returns the client that loads a pure MCP file and the folder that it
// starts in. It allocates nothing for other paths.
func Locate(name string) (client, dir string, ok bool) {
	folder, base := path.Split(name)
	for _, known := range fileNames {
		if strings.EqualFold(base, known.name) {
			return known.client, projectOf(folder), true
		}
	}
	if !strings.EqualFold(base, "mcp.json") && !strings.EqualFold(base, "mcp-config.json") {
		return "", "", false
	}
	if folder == "" {
		return "mcp", ".", true
	}
	// Clients keep the file in their own dot folder, or one below it: .kiro/settings/mcp.json.
	for range 2 {
		var last string
		folder, last = path.Split(strings.TrimSuffix(folder, "/"))
		if len(last) > 1 && last[0] == '.' && last != ".." {
			return strings.ToLower(last[1:]), path.Clean(folder), true
		}
	}
	return "", "", false
}

// projectOf returns the project of a file in folder. A plugin's servers run in the project that holds the plugin.
func projectOf(folder string) string {
	parts := strings.Split(folder, "/")
	for i, part := range parts {
		if strings.EqualFold(part, ".claude") {
			return path.Clean(strings.Join(parts[:i], "/"))
		}
	}
	return path.Clean(folder)
}

// switchedOff reports whether a server says that it is off, and whether this
// client is known to obey. A flag that the client ignores must not hide a server.
func (r *reading) switchedOff(server *document.Node) (claimed, obeyed bool) {
	enabled := server.Get(string(agent.Enabled))
	says := map[agent.OffKey]bool{
		agent.Disabled: server.Get(string(agent.Disabled)).IsTrue(),
		agent.Enabled:  enabled.Is(document.Bool) && !enabled.IsTrue(),
	}
	claimed = says[agent.Disabled] || says[agent.Enabled]
	return claimed, says[r.dialect.Off] || claimed && r.file.Agent == AnyClient
}
