package mcp

import (
	"cmp"
	"path"
	"slices"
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
	above, _, _ := agent.Below(folder, ".claude")
	return path.Clean(cmp.Or(above, folder))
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

// enabledElsewhere reports whether another layer may switch a disabled server back on. OpenCode,
// Codex and Zed merge a server's keys across files, so the disabled definition would then be what runs.
func (r *reading) enabledElsewhere(name string) bool {
	layers := r.layers()
	// The search is by text, so anything that could spell the name counts, and so does too much to search.
	const mostSearched = 64 << 20
	r.searched += len(layers)
	if r.searched > mostSearched {
		return true
	}
	return slices.ContainsFunc([]string{name, `\u`, `\U`, `\x`, `\/`, "{file:"}, func(text string) bool {
		return layers != "" && strings.Contains(layers, text)
	})
}

// otherLayers returns the text of the client's other files that could enable a server.
func (r *reading) otherLayers() string {
	wanted, key := r.dialect.MergedFiles, r.dialect.MergedKey
	if len(wanted) == 0 {
		return ""
	}
	var layers strings.Builder
	for _, name := range r.source.Files.Paths() {
		if !slices.ContainsFunc(wanted, func(base string) bool { return strings.EqualFold(base, path.Base(name)) }) {
			continue
		}
		data, _ := r.source.Files.Read(name) // one that cannot be read fails by itself
		text := string(data)
		count := strings.Count(text, key) + strings.Count(strings.ToLower(text), `\u00`)
		if name == r.file.Path && (!r.dialect.MergesItself || count < 2) {
			continue
		}
		if count > 0 && (strings.Contains(text, "true") || strings.Contains(text, "{file:") || strings.Contains(text, "{env:")) {
			layers.WriteString(text)
		}
	}
	return layers.String()
}
