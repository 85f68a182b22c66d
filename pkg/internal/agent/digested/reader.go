// Package digested reads permission files by digest, apart from their MCP servers. That is how Zed's
// settings are approved, and how version 1 of the manifest approves those of Codex, Gemini CLI, Cursor and VS Code.
// Stored approvals depend on which keys a digest covers, so those lists must not change.
package digested

import (
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Reader reads the files that no earlier reader has taken.
type Reader struct{}

type format int

const (
	strictJSON format = iota
	commentedJSON
	lenientJSON
	toml
	starlark
	editorSettings
	workspace
	devContainer
)

// location is where a client keeps one kind of file.
type location struct {
	// folder is the path from the project, with * for any one name, and name the file's, with a leading * for any start.
	folder, name string
	agent        string
	format       format
}

var locations = [...]location{
	{".codex", "config.toml", "codex", toml},
	{".codex/agents", "*.toml", "codex", toml},
	{".codex", "hooks.json", "codex", strictJSON},
	{".codex/rules", "*.rules", "codex", starlark},
	{".gemini", "settings.json", "gemini", commentedJSON},
	{".gemini/policies", "*.toml", "gemini", toml},
	{".cursor", "cli.json", "cursor", lenientJSON},
	{".cursor", "cli-config.json", "cursor", lenientJSON},
	{".config/cursor", "cli-config.json", "cursor", lenientJSON},
	{".cursor", "permissions.json", "cursor", lenientJSON},
	{".cursor", "hooks.json", "cursor", lenientJSON},
	{".cursor", "sandbox.json", "cursor", lenientJSON},
	{".vscode", "settings.json", "vscode", editorSettings},
	{"", "*.code-workspace", "vscode", workspace},
	{".devcontainer", "devcontainer.json", "vscode", devContainer},
	{".devcontainer/*", "devcontainer.json", "vscode", devContainer},
	{"", ".devcontainer.json", "vscode", devContainer},
	{".zed", "settings.json", "zed", editorSettings},
	{".config/zed", "settings.json", "zed", editorSettings},
}

// Owns implements agent.Reader.
func (Reader) Owns(name string) bool {
	at, _ := locate(name)
	return at != nil
}

// locate returns a file's location and the project folder, not yet cleaned. It allocates nothing.
func locate(name string) (*location, string) {
	folder, base := path.Split(name)
	// Most paths end here: all of ours but two are below a dot folder.
	hidden := strings.HasPrefix(folder, ".") || strings.Contains(folder, "/.")
	for i := range locations {
		at := &locations[i]
		if (hidden || at.folder == "") && matches(at.name, base) {
			if project, ok := cutFolder(folder, at.folder); ok {
				return at, project
			}
		}
	}
	return nil, ""
}

// matches compares as a file system that ignores case does. Only the extension is compared after a *.
func matches(pattern, name string) bool {
	if extension, wild := strings.CutPrefix(pattern, "*"); wild {
		return extension == "" || strings.EqualFold(path.Ext(name), extension)
	}
	return strings.EqualFold(pattern, name)
}

func cutFolder(folder, suffix string) (project string, ok bool) {
	for suffix != "" {
		var want, got string
		suffix, want = path.Split(strings.TrimSuffix(suffix, "/"))
		folder, got = path.Split(strings.TrimSuffix(folder, "/"))
		if got == "" || !matches(want, got) {
			return "", false
		}
	}
	return folder, true
}

// Read implements agent.Reader.
func (Reader) Read(source agent.Source, paths []string) []*agent.File {
	return collect.Map(paths, func(name string) *agent.File {
		file, settings := load(source, name, nil)
		file.ReportSecrets(settings)
		return file
	})
}

// ClientOf returns the client of a file that version 1 approved by digest, or "".
func ClientOf(name string) string {
	if at, _ := locate(name); at != nil {
		return at.agent
	}
	return ""
}

// Open starts the reading of such a file for the agent that now models it. The file has its servers, and its digest as
// Former. settings holds the other keys; an editor's are only those that concern agents or start with one of more.
func Open(source agent.Source, name string, more ...string) (file *agent.File, settings *document.Node) {
	file, settings = load(source, name, more)
	// A link out of the repository stays approved by where it points.
	if _, err := source.Files.Stat(name); err != nil {
		return file, settings
	}
	if last := len(file.Items) - 1; last >= 0 && file.Items[last].Kind == agent.Content {
		file.Former, file.Items = new(file.Items[last]), file.Items[:last]
	}
	return file, settings
}

func load(source agent.Source, name string, more []string) (file *agent.File, settings *document.Node) {
	at, project := locate(name)
	file = &agent.File{Path: name, Agent: at.agent, Dir: path.Clean(project), Main: true}
	switch at.format {
	case editorSettings, workspace, devContainer:
		return file, readEditor(source, file, at.format, more)
	case starlark:
		readStarlark(source, file)
		return file, nil
	case toml:
		return file, readSettings(source, file, source.LoadWith(file, document.ParseTOML, unchecked))
	}
	dialect := document.Dialect{Comments: at.format != strictJSON, TrailingCommas: at.format == lenientJSON}
	return file, readSettings(source, file, source.LoadJSON(file, dialect, unchecked))
}

const unchecked = "what it grants cannot be checked"
