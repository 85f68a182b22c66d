package claude

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/policy"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Other clients have taken over Claude Code's formats for skills and plugins, and a repository may publish plugins.
// This file reads them outside .claude, where no settings of the repository stand behind them.

// IsPluginPart reports whether a plugin loads the file at a path below its root.
func IsPluginPart(inside string) bool { return publishedPart(inside) != unowned }

func publishedPart(inside string) kind {
	if strings.EqualFold(inside, "SKILL.md") {
		return skillFile
	}
	return pluginPart(strings.Split(fold(inside), "/"))
}

// ReadSkill reads a skill that a client loads in dir.
func ReadSkill(source agent.Source, name, dir string) *agent.File {
	return readElsewhere(source, name, place{kind: skillFile, dir: dir}, "", (*reading).read)
}

// ReadPluginPart reads a file of the plugin at root.
func ReadPluginPart(source agent.Source, name, root string) *agent.File {
	inside := strings.TrimPrefix(name, strings.TrimPrefix(root+"/", "./"))
	return readElsewhere(source, name, place{kind: publishedPart(inside), dir: root}, root, (*reading).read)
}

// ReadPluginManifest reads the manifest of the plugin at root, whichever client it is for.
func ReadPluginManifest(source agent.Source, name, root string) *agent.File {
	return readElsewhere(source, name, place{kind: manifestFile, dir: root}, root, (*reading).read)
}

// ReadMarketplace reads a list of plugins. An entry needs approval if it takes its plugin from elsewhere, or adds to it.
func ReadMarketplace(source agent.Source, name, root string) *agent.File {
	return readElsewhere(source, name, place{kind: launcherFile, dir: root}, root, func(r *reading) {
		list := source.LoadJSON(r.file, document.JSON, "")
		for _, entry := range list.Get("plugins").Elements() {
			rest := entry.Without(func(member document.Member) bool {
				return isMetadata(member) || wordlist.Has("name strict policy", member.Key.Text)
			})
			r.file.ReportSecrets(rest)
			item := setting(keyPath{"plugins", entry.Get("name").Str()}, rest, "offers a plugin whose content is not in its own files here")
			plugin, isLocal := LocalPlugin(list, entry, root)
			if item.Span = entry.Span; isLocal {
				r.includeComponents(&item, entry, plugin)
			}
			if !isLocal || len(item.Scripts) > 0 || addsToPlugin(rest) {
				r.add(item)
			}
		}
		r.enforceLimit()
	})
}

// LocalPlugin returns the folder of a marketplace's entry, if the plugin is in the repository.
func LocalPlugin(list, entry *document.Node, root string) (plugin string, isLocal bool) {
	source := entry.Get("source").Str()
	if entry.Get("source", "source").Str() == "local" {
		source = entry.Get("source", "path").Str()
	}
	plugin = path.Join(root, source)
	if !strings.HasPrefix(source, "./") {
		plugin = path.Join(root, list.Get("metadata", "pluginRoot").Str(), source)
	}
	return plugin, source != "" && fs.ValidPath(plugin)
}

// addsToPlugin reports whether a manifest or an entry does more than describe a plugin and say where its Markdown is.
func addsToPlugin(manifest *document.Node) bool {
	return slices.ContainsFunc(manifest.Members, func(member document.Member) bool {
		isPaths := !slices.ContainsFunc(member.Value.Listed(), (*document.Node).IsContainer)
		return !wordlist.Has("name source interface logo contextFileName rules", member.Key.Text) && (!isPaths || !wordlist.Has("skills commands agents", member.Key.Text))
	})
}

func readElsewhere(source agent.Source, name string, at place, plugin string, read func(*reading)) *agent.File {
	r := newReading(source, name, at)
	r.plugin, r.isPublished, r.file.Since = plugin, plugin != "", format.V2
	read(r)
	noSettings := policy.New(eval.Config{}, &agent.File{}, source.Catalogue)
	for _, each := range append(r.parts, r) {
		each.judgeMarkdown(noSettings)
	}
	return r.file
}
