package shared

import (
	"cmp"
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

// Plugins stands for the plugins and marketplaces that a repository publishes.
var Plugins = &agent.Descriptor{Name: pluginAgent, Reader: pluginReader{}, Finds: findParts, MayFind: mayBePart}

const pluginAgent = "plugin"

// manifestFolders hold a plugin.json or a marketplace.json, below the root that it describes.
var manifestFolders = []string{".claude-plugin", ".codex-plugin", ".cursor-plugin", ".github/plugin", ".agents/plugins"}

// rootOf returns the folder that a manifest or a marketplace describes.
func rootOf(name string) (root string, found bool) {
	dir, base := path.Split(name)
	if strings.EqualFold(base, "gemini-extension.json") {
		return path.Clean(dir), true
	}
	if !strings.EqualFold(base, "plugin.json") && !isMarketplace(base) {
		return "", false
	}
	for _, folder := range manifestFolders {
		if start := len(dir) - len(folder) - 1; start >= 0 && strings.EqualFold(dir[start:], folder+"/") && (start == 0 || dir[start-1] == '/') {
			return path.Clean(dir[:start]), !strings.Contains("/"+dir, "/node_modules/")
		}
	}
	return "", false
}

func isMarketplace(name string) bool { return strings.EqualFold(path.Base(name), "marketplace.json") }

type pluginReader struct{}

func (pluginReader) Owns(name string) bool {
	_, found := rootOf(name)
	return found
}

// roots returns the folder of each plugin, and whether Claude Code is among its clients.
func roots(source agent.Source) map[string]bool {
	found := map[string]bool{}
	for _, name := range source.Files.Paths() {
		root, isManifest := rootOf(name)
		if !isManifest || source.Agents.Owner(name).Name != pluginAgent {
			continue
		}
		isClaudes := strings.Contains(strings.ToLower(name), manifestFolders[0])
		if !isMarketplace(name) {
			found[root] = found[root] || isClaudes
			continue
		}
		// A marketplace can offer a folder that has no manifest.
		data, _ := source.Files.Read(name) // one that cannot be read fails by itself
		list := agent.Loose{Data: data}.JSON()
		for _, entry := range list.Get("plugins").Elements() {
			if plugin, isLocal := claude.LocalPlugin(list, entry, root); isLocal {
				found[plugin] = found[plugin] || isClaudes
			}
		}
	}
	return found
}

// partOf returns the innermost of the folders above a file that is wanted, and of which the file would be a part.
func partOf(name string, wanted func(root string) bool) (root string, found bool) {
	for root = name; root != "."; {
		if root = path.Dir(root); wanted(root) && claude.IsPluginPart(strings.TrimPrefix(name, root+"/")) {
			return root, true
		}
		if root == "/" {
			break
		}
	}
	return "", false
}

func mayBePart(name string) bool {
	_, found := partOf(name, func(string) bool { return true })
	return found
}

func isIn(plugins map[string]bool) func(string) bool {
	return func(root string) bool {
		_, found := plugins[root]
		return found
	}
}

func findParts(source agent.Source) []string {
	plugins := roots(source)
	if len(plugins) == 0 {
		return nil
	}
	var names []string
	for _, entry := range source.Files.Paths() {
		candidates := []string{entry}
		// A folder of parts may be a link.
		if isIn(plugins)(path.Dir(entry)) || isIn(plugins)(path.Dir(path.Dir(entry))) {
			candidates = source.Files.Under(entry)
		}
		names = append(names, collect.Where(candidates, func(name string) bool {
			_, found := partOf(name, isIn(plugins))
			return found
		})...)
	}
	return names
}

func (pluginReader) Read(source agent.Source, paths []string) []*agent.File {
	plugins := roots(source)
	return collect.Map(paths, func(name string) *agent.File {
		file := readPluginFile(source, name, plugins)
		file.Agent, file.Since = pluginAgent, format.V2
		return file
	})
}

func readPluginFile(source agent.Source, name string, plugins map[string]bool) *agent.File {
	if root, isManifest := rootOf(name); isManifest && isMarketplace(name) {
		return claude.ReadMarketplace(source, name, root)
	} else if isManifest {
		return claude.ReadPluginManifest(source, name, root)
	}
	root, found := partOf(name, isIn(plugins))
	switch {
	case !found: // its plugin is gone
		return &agent.File{Path: name, Dir: path.Dir(name), Absent: true}
	case plugins[root] || !strings.EqualFold(path.Base(name), "hooks.json"):
		return claude.ReadPluginPart(source, name, root)
	}
	// Other clients have events of their own.
	file := &agent.File{Path: name, Dir: root}
	r := &keys.Reading{Source: source, File: file}
	if table := source.LoadJSON(file, document.JSONC, "what it runs cannot be checked"); table != nil {
		file.ReportSecrets(table)
		r.ReadHooks(cmp.Or(table.Get("hooks"), table), nil)
	}
	return file
}
