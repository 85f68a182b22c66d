package claude

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/files/snapshot"
)

const (
	folder         = ".claude"
	sharedSettings = "settings.json"
	localSettings  = "settings.local.json"
	mainFile       = folder + "/" + sharedSettings
	pluginManifest = ".claude-plugin/plugin.json"
)

// kind says how a file is read.
type kind int

const (
	unowned kind = iota
	settingsFile
	// skillFile is a skill or a command.
	skillFile
	subagentFile
	manifestFile
	hooksFile
	packageFile
	// launcherFile is JSON that names commands, and programFile is code. Both are reviewed whole.
	launcherFile
	programFile
)

// place is what a path says about a file.
type place struct {
	kind kind
	// dir holds the agent folder, and base is that folder.
	dir, base string
	// needsPlugin marks a name that means something only inside a plugin.
	needsPlugin bool
}

// locate classes a path by the innermost agent folder that makes something of it.
func locate(name string) place {
	for end := len(name); end > 0; {
		end = strings.LastIndexByte(name[:end], '/')
		start := strings.LastIndexByte(name[:max(end, 0)], '/') + 1
		if end < 0 || name[start] != '.' {
			continue
		}
		isClaude := strings.EqualFold(name[start:end], folder)
		if !isClaude && !strings.EqualFold(name[start:end], ".agents") {
			continue
		}
		found := place{dir: path.Clean(name[:start]), base: name[:end]}
		switch parts := strings.Split(fold(name[end+1:]), "/"); {
		case parts[len(parts)-1] == "package.json" && !slices.Contains(parts, "node_modules"):
			found.kind = packageFile
		case isClaude:
			found.kind, found.needsPlugin = classify(parts)
		}
		if found.kind != unowned {
			return found
		}
	}
	return place{}
}

// fold lowers a name as a file system that ignores case does, for which ſ is s.
func fold(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// classify takes the parts of a path below .claude.
func classify(parts []string) (found kind, needsPlugin bool) {
	switch name := strings.Join(parts, "/"); {
	case name == sharedSettings, name == localSettings:
		return settingsFile, false
	case name == "launch.json":
		return launcherFile, false
	case parts[len(parts)-1] == ".mcp.json":
		return unowned, false
	}
	if found = pluginPart(parts); found != unowned {
		// The folder itself holds skills, commands, subagents and workflows.
		return found, found != manifestFile && !slices.Contains([]string{"skills", "commands", "agents", "workflows"}, parts[0])
	}
	for i := 1; i < len(parts); i++ {
		if found = pluginPart(parts[i:]); found != unowned {
			// A marketplace can load hooks from a folder that has no manifest.
			return found, found != manifestFile && found != hooksFile
		}
	}
	if parts[len(parts)-1] == "skill.md" {
		return skillFile, true
	}
	return unowned, false
}

// pluginPart takes the parts of a path below a plugin's root.
func pluginPart(parts []string) kind {
	base := parts[len(parts)-1]
	if len(parts) <= 2 {
		switch strings.Join(parts, "/") {
		case pluginManifest:
			return manifestFile
		case "hooks/hooks.json":
			return hooksFile
		case ".lsp.json", "monitors/monitors.json", sharedSettings:
			return launcherFile
		}
	}
	switch extension := path.Ext(base); {
	case len(parts) == 1:
	case parts[0] == "skills" && base == "skill.md", parts[0] == "commands" && extension == ".md":
		return skillFile
	case parts[0] == "agents" && extension == ".md":
		return subagentFile
	case parts[0] == "bin", parts[0] == "workflows" && slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".mts"}, extension):
		return programFile
	}
	return unowned
}

// inPlugin returns the kind of a file once it is known which folders above it
// have a plugin manifest, and the root of the plugin that it belongs to, or "".
func (p place) inPlugin(files *snapshot.Snapshot, name string) (found kind, root string) {
	for dir := path.Dir(name); p.base != "" && p.kind != packageFile && len(dir) >= len(p.base); dir = path.Dir(dir) {
		if !hasManifest(files, dir) {
			continue
		}
		parts := strings.Split(fold(name[len(dir)+1:]), "/")
		switch part := pluginPart(parts); {
		case !p.needsPlugin, p.kind == skillFile && parts[len(parts)-1] == "skill.md":
			return p.kind, dir
		case part != unowned:
			return part, dir
		}
	}
	if p.needsPlugin {
		return unowned, ""
	}
	return p.kind, ""
}

// hasManifest goes by the list of files, in any letter case, and looks further only where a link is involved.
func hasManifest(files *snapshot.Snapshot, dir string) bool {
	paths := files.Paths()
	first, _ := slices.BinarySearch(paths, dir+"/")
	linked := first == len(paths) || !strings.HasPrefix(paths[first], dir+"/")
	first, _ = slices.BinarySearch(paths, dir+"/.")
	for _, name := range paths[first:] {
		rest, inside := strings.CutPrefix(name, dir+"/.")
		if !inside {
			break
		}
		if strings.EqualFold("."+rest, pluginManifest) {
			return true
		}
		linked = linked || "."+rest == path.Dir(pluginManifest)
	}
	if !linked {
		return false
	}
	_, err := files.Stat(path.Join(dir, pluginManifest))
	return !errors.Is(err, fs.ErrNotExist)
}
