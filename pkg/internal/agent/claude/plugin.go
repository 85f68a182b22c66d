package claude

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/code/script"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// pluginMetadata are the keys of a plugin's manifest or marketplace entry that only describe it.
const pluginMetadata = "$schema displayName description version author homepage repository license keywords category tags"

// maxIncluded bounds the files that one manifest or settings file may bring in.
const maxIncluded = 2000

func isMetadata(member document.Member) bool {
	return wordlist.Has(pluginMetadata, member.Key.Text) || keys.IsComment(member)
}

func (r *reading) readManifest() {
	root := r.source.LoadJSON(r.file, document.JSON, "")
	if root == nil {
		return
	}
	item := agent.Item{Span: root.Span, Grants: true, Effect: "makes its folder a plugin, which loads with no install step"}
	rest := document.ObjectOf()
	for _, member := range root.LiveFields() {
		switch name, inline := member.Key.Text, member.Value.Is(document.Object); {
		case name == "mcpServers" && inline:
			mcp.AddPluginServers(r.source, r.file, member.Value, r.plugin)
			continue
		case name == "hooks" && inline:
			r.readHookTable(member.Value)
		case !isMetadata(member):
			rest.Members = append(rest.Members, member)
		}
		r.file.ReportSecrets(document.ObjectOf(member))
	}
	item.Identity = agent.Identity{Kind: agent.Content, Digest: digest.Value(rest)}
	r.includeComponents(&item, rest, r.plugin)
	if r.isPublished {
		item.Effect = "decides what the plugin loads and runs for everyone who installs it"
	}
	if !r.isPublished || len(item.Scripts) > 0 || addsToPlugin(rest) {
		r.add(item)
	}
}

// includeComponents covers what a manifest or a marketplace entry runs, or loads from paths of its own choice.
func (r *reading) includeComponents(item *agent.Item, manifest *document.Node, plugin string) {
	r.follower.Folders = map[string]string{"CLAUDE_PLUGIN_ROOT": plugin}
	r.followCommands(item, manifest)
	kinds := map[string]kind{"commands": skillFile, "skills": skillFile, "agents": subagentFile, "hooks": hooksFile, "workflows": programFile,
		"mcpServers": launcherFile, "lspServers": launcherFile, "monitors": launcherFile}
	for _, member := range manifest.Fields() {
		as, values := kinds[member.Key.Text], member.Value.Listed()
		for _, named := range member.Value.Fields() {
			values = append(values, named.Value.Get("source"))
		}
		for _, value := range values {
			target := path.Join(plugin, strings.TrimPrefix(value.Str(), "${CLAUDE_PLUGIN_ROOT}"))
			if as == unowned || value.Str() == "" || !fs.ValidPath(target) {
				continue
			}
			for _, name := range r.source.Files.Under(r.source.Files.Spelling(target)) {
				if as != skillFile && as != subagentFile || strings.EqualFold(path.Ext(name), ".md") {
					r.include(item, name, as, plugin)
				}
			}
		}
	}
}

// include adds a file that grants something, and has no entry of its own, to an item's scripts.
func (r *reading) include(item *agent.Item, name string, as kind, plugin string) {
	own, _ := locate(name).inPlugin(r.source.Files, name)
	if inside, isInside := strings.CutPrefix(name, strings.TrimPrefix(plugin+"/", "./")); r.isPublished && isInside {
		own = publishedPart(inside)
	}
	if own == as || strings.EqualFold(path.Base(name), ".mcp.json") {
		r.file.Loads = append(r.file.Loads, name)
		return
	}
	if *r.included++; *r.included > maxIncluded {
		r.file.Untraceable(item.Span, fmt.Errorf("its plugins exceed the limit of %d files", maxIncluded))
		return
	}
	part := newReading(r.source, name, place{kind: as, dir: r.dir})
	part.plugin, part.follower, part.included = plugin, r.follower, r.included
	folders := r.follower.Folders
	part.read()
	r.follower.Folders = folders

	r.file.Loads = append(r.file.Loads, part.file.Loads...)
	for _, inner := range append(part.parts, part) {
		r.parts, item.Parts = append(r.parts, inner), append(item.Parts, inner.file)
	}
	grants := len(part.file.Rules) > 0 || slices.ContainsFunc(part.file.Problems, func(p agent.Problem) bool { return p.Kind == agent.Invalid })
	for _, inner := range part.file.Items {
		r.file.Attach(item)(script.Result{Scripts: inner.Scripts, Unfollowed: inner.Unfollowed}, nil)
		grants = grants || inner.Kind != agent.Content || as != manifestFile || !onlyDescribes(part.file.Document)
	}
	if grants {
		r.file.Attach(item)(r.follower.Content(name))
	}
}

// onlyDescribes reports whether a manifest holds nothing but its name and metadata, so that a new version number is free.
func onlyDescribes(manifest *document.Kept) bool {
	return manifest != nil && !slices.ContainsFunc(manifest.Root().Members, func(member document.Member) bool { return member.Key.Text != "name" && !isMetadata(member) })
}

func (r *reading) readPluginHooks() {
	if root := r.source.LoadJSON(r.file, document.JSON, ""); root != nil {
		r.file.ReportSecrets(root)
		r.readHookTable(root)
	}
}

// readHookTable reads a plugin's hooks, with or without the object that wraps the events.
func (r *reading) readHookTable(root *document.Node) {
	events := document.ObjectOf()
	for _, member := range root.LiveFields() {
		switch name := member.Key.Text; {
		case name == "hooks":
			r.readHooks(member.Value, r.skip)
		case name == "modules":
			r.readModules(member.Value)
		case isEvent(name):
			events.Members = append(events.Members, member)
		case !isMetadata(member):
			r.readUnknown(strayKey{keyPath{name}, member})
		}
	}
	r.readHooks(events, r.skip)
}

func (r *reading) readModules(modules *document.Node) {
	for _, module := range modules.Listed() {
		item := setting(keyPath{"modules"}, module, "runs code inside the client, which can approve calls that a deny rule stops")
		item.Tier = tier.Destructive
		name := strings.TrimPrefix(module.Str(), "${CLAUDE_PLUGIN_ROOT}/")
		if name == module.Str() {
			r.file.Attach(&item)(r.follower.Module(path.Join(path.Dir(r.file.Path), name)))
		}
		if _, err := r.source.Files.Stat(path.Join(r.plugin, name)); err == nil || name != module.Str() {
			r.file.Attach(&item)(r.follower.Module(path.Join(r.plugin, name)))
		}
		if r.add(item); r.full() {
			return
		}
	}
}

// readMarketplaces adds an item for each marketplace. The client skips a malformed one, unless its kind of source is unknown.
func (r *reading) readMarketplaces(k *key, at keyPath, declared *document.Node) {
	if !declared.Is(document.Object) {
		r.add(setting(at, declared, "has a value that permgate does not know, so it may grant anything"))
		return
	}
	sources := shape{scalars: strings.Fields("github git url npm file directory settings skills-dir hostPattern pathPattern")}
	for _, entry := range declared.LiveFields() {
		at, source := at.With(entry.Key.Text), entry.Value.Get("source")
		if kind := source.Get("source"); kind.Is(document.String) {
			r.drop(sources.inspect(at.With("source").With("source"), kind).mistakes...)
		}
		item := setting(at, entry.Value, k.Effect)
		item.Span = entry.Key.Span
		r.followCommands(&item, entry.Value)
		switch local := path.Join(r.dir, source.Get("path").Str()); {
		case path.IsAbs(source.Get("path").Str()) || !fs.ValidPath(local):
		case source.Get("source").Str() == "directory":
			r.includeMarketplace(&item, path.Join(local, ".claude-plugin/marketplace.json"), local)
		case source.Get("source").Str() == "file":
			r.includeMarketplace(&item, local, strings.TrimSuffix(path.Dir("./"+local), ".claude-plugin"))
		}
		if r.add(item); r.full() {
			return
		}
	}
}

// includeMarketplace covers the plugins of a marketplace that is in the repository.
func (r *reading) includeMarketplace(item *agent.Item, name, root string) {
	name = r.source.Files.Spelling(name)
	data, err := r.source.Files.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	doc, err := document.ParseJSON(name, data, document.JSON)
	if *r.included += 1 + len(data)>>12; err != nil || *r.included > maxIncluded {
		r.file.Attach(item)(r.follower.Content(name))
		r.file.Untraceable(item.Span, fmt.Errorf("the marketplace %s is not readable JSON, or its plugins exceed the limit of %d files", name, maxIncluded))
		return
	}
	defer func(folders map[string]string) { r.follower.Folders = folders }(r.follower.Folders)
	loads := false
	for _, entry := range doc.Root.Get("plugins").Elements() {
		source := entry.Get("source").Str()
		loads = loads || source == "" || slices.ContainsFunc(entry.Members, func(member document.Member) bool {
			return !isMetadata(member) && !wordlist.Has("name source", member.Key.Text)
		})
		plugin, isLocal := LocalPlugin(doc.Root, entry, root)
		if *r.included++; source == "" || !isLocal {
			continue
		}
		if *r.included > maxIncluded {
			r.file.Untraceable(item.Span, fmt.Errorf("its plugins exceed the limit of %d files", maxIncluded))
			return
		}
		r.includeComponents(item, entry, plugin)
		for _, file := range r.source.Files.Under(plugin) {
			inside := fold(strings.TrimPrefix(file, plugin+"/"))
			if as := pluginPart(strings.Split(inside, "/")); as != unowned || inside == ".mcp.json" {
				r.include(item, file, as, plugin)
			}
		}
	}
	if loads {
		r.file.Attach(item)(r.follower.Content(name))
	}
}
