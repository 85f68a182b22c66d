package claude

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// readMarketplaces adds an item for each marketplace. The client skips a malformed one, unless its kind of source is unknown.
func (r *reading) readMarketplaces(k *key, at keyPath, declared *document.Node) {
	if !declared.Is(document.Object) {
		r.add(setting(at, declared, "has a value that permgate does not know, so it may grant anything"))
		return
	}
	sources := shape{scalars: strings.Fields("github git url npm file directory settings skills-dir hostPattern pathPattern")}
	for _, entry := range declared.LiveFields() {
		at, source := at.with(entry.Key.Text), entry.Value.Get("source")
		if kind := source.Get("source"); kind.Is(document.String) {
			r.drop(sources.inspect(at.with("source").with("source"), kind).mistakes...)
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
		if !strings.HasPrefix(source, "./") {
			source = path.Join(doc.Root.Get("metadata", "pluginRoot").Str(), source)
		}
		plugin := path.Join(root, source)
		if *r.included++; entry.Get("source").Str() == "" || !fs.ValidPath(plugin) {
			continue
		}
		if *r.included > maxIncluded {
			r.file.Untraceable(item.Span, fmt.Errorf("its plugins exceed the limit of %d files", maxIncluded))
			return
		}
		r.includeComponents(item, entry, plugin)
		for _, file := range r.source.Files.Under(plugin) {
			if as := pluginPart(strings.Split(fold(strings.TrimPrefix(file, plugin+"/")), "/")); as != unowned {
				r.include(item, file, as, plugin)
			}
		}
	}
	if loads {
		r.file.Attach(item)(r.follower.Content(name))
	}
}
