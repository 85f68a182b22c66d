package claude

import (
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
)

// guardedKey is a guard that is one value, which a file of higher precedence can replace.
type guardedKey struct {
	at    keyPath
	value string
}

// readValues adds an item for a known setting, or for each element or entry of it.
func (r *reading) readValues(k *key, at keyPath, name, value *document.Node) {
	ignored := !r.file.Session && !r.source.Personal && (k.Ignored || k.Local && !r.isLocal())
	if ignored && k.restricts() {
		if found, _ := k.roleOf(value.Text); found.Class != harmless {
			r.dead(name.Span, at.String(), "restricts nothing here: Claude Code does not take it from a project's settings", "move it to managed or user settings")
		}
		return
	}
	if k.Class == limits && value.Is(document.Array) {
		r.add(agent.Item{
			Identity: agent.Identity{Kind: agent.Setting, Key: at.String(), Value: "[]"},
			Span:     name.Span, Guards: true, Effect: "refuses what the list does not name",
		})
	}
	v := valueReader{reading: r, key: k, ignored: ignored}
	if k.Worst != "" {
		v.worst = regexp.MustCompile(k.Worst)
	}
	if k.Type.each == nil || !value.Is(document.Object) {
		v.read(at, value, &k.Type)
		return
	}
	for _, entry := range value.LiveFields() {
		v.read(at.With(entry.Key.Text), entry.Value, k.Type.each)
	}
}

type valueReader struct {
	*reading
	key     *key
	ignored bool
	worst   *regexp.Regexp
}

func (v valueReader) read(at keyPath, value *document.Node, want *shape) {
	// A list that stands for a choice, like a plugin's versions, is one value.
	if !value.Is(document.Array) || want.anyOf != nil && v.key.Type.each != nil {
		if item, added := v.readOne(at, value, want); added && item.Guards && want.element == nil && !slices.Contains(want.scalars, "any") {
			v.guards = append(v.guards, guardedKey{at, item.Value})
		}
		return
	}
	if want.element != nil {
		want = want.element
	}
	for _, element := range value.Items {
		if !v.full() {
			v.readOne(at, element, want)
		}
	}
}

func (v valueReader) readOne(at keyPath, value *document.Node, want *shape) (item agent.Item, added bool) {
	found, looser := v.key.roleOf(value.Text)
	if mistakes := want.inspect(at, value).mistakes; len(mistakes) > 0 {
		// A guard that is ignored guards nothing. A grant stays under review, for clients that accept it.
		if v.key.restricts() {
			v.skip(mistakes[0])
			return item, false
		}
		found, looser = role{Class: grants, Effect: "has a value that permgate does not know, so it may grant anything"}, nil
	}
	item = setting(at, value, found.Effect)
	item.Tier = found.Tier
	switch found.Class {
	case harmless:
		return item, false
	case guards:
		item.Grants, item.Guards = false, true
	case runsCode:
		v.runs(&item, value.Text, false)
	}
	if v.key.Holds == "credentials" && value.Get("mode").Str() != "deny" {
		v.dead(value.Span, item.Key, "masks a credential, which Claude Code does not do for a project's settings", `use "mode": "deny"`)
		return item, false
	}
	if v.ignored {
		item.Effect += ", in clients that honour it here"
	}
	for _, other := range looser {
		if other != "true" && other != "false" {
			other = document.Quote(other)
		}
		item.StricterThan = append(item.StricterThan, other)
	}
	if item.Guards && v.key.Holds != "version" {
		item.Covers = v.covers(item.Key, value.Str())
	} else {
		v.rate(&item, value)
	}
	v.add(item)
	return item, true
}

// covers returns the Item.Covers of a guard that closes a path or hosts, or nil.
func (v valueReader) covers(key, closed string) func(agent.Identity) bool {
	var enclosing func(string) []string
	switch {
	case v.key.Holds == "hosts" && strings.Count(closed, ".") >= 2: // the sandbox takes no broader pattern
		enclosing = enclosingHosts
	case v.key.Holds != "paths" || strings.ContainsAny(closed, "*?[{"):
		return nil
	case strings.HasSuffix(key, "Read") && v.file.Document.Root().Get("sandbox", "filesystem", "allowRead") != nil:
		return nil // it could reopen the folder, where it did not reopen the path inside
	default:
		enclosing = enclosingFolders
	}
	shared := strings.Trim(document.Quote(closed), `"*/`)
	return func(other agent.Identity) bool {
		var value string
		return other.Key == key && strings.Contains(other.Value, shared) &&
			json.Unmarshal([]byte(other.Value), &value) == nil && slices.Contains(enclosing(value), closed)
	}
}

// rate adds what follows from the path, host or version that a value holds.
func (v valueReader) rate(item *agent.Item, value *document.Node) {
	targets := slices.Concat([]*document.Node{value}, value.Get("path").Listed(), value.Get("domain").Listed())
	for _, target := range targets {
		if v.worst != nil && v.worst.MatchString(target.Str()) {
			item.Tier = tier.Destructive
		}
		if reach := v.reachOf(target.Str()); reach != "" {
			item.Tier, item.Effect = tier.Destructive, item.Effect+", and that "+reach
			break
		}
	}
	var looser []string
	switch v.key.Holds {
	case "paths":
		var opaque *snapshot.OpaqueError
		if _, err := v.source.Files.Stat(path.Join(v.dir, value.Str())); !errors.As(err, &opaque) {
			looser = enclosingFolders(value.Str())
		}
	case "hosts":
		looser = enclosingHosts(value.Str())
	case "version":
		looser = earlierPatches(value.Str())
	}
	item.StricterThan = append(item.StricterThan, collect.Map(looser, document.Quote)...)
}

// reachOf says why a path is among the worst, or returns "".
func (v valueReader) reachOf(name string) string {
	if name == "" || v.key.Holds != "paths" && v.key.Holds != "exceptions" {
		return ""
	}
	name = paths.WithoutDrive(paths.Normal(strings.TrimRight(name, "*")))
	switch fromRoot := path.Join(v.dir, name); {
	case name == "/":
		return "is the whole file system"
	case name == "~" || paths.HoldsHomes(name):
		return "is a home directory, with its keys and shell profiles"
	case strings.IndexAny(name, "/~") == 0:
		if v.source.Catalogue.Path(false, name+"/**").Tier == tier.Destructive {
			return "holds credentials"
		}
	case strings.HasPrefix(fromRoot, "../..") && strings.Trim(fromRoot, "./") == "":
		return "is far enough above the repository to hold a home directory"
	}
	return ""
}

// enclosingFolders returns the other spellings of a folder, and those of the folders above it.
func enclosingFolders(name string) []string {
	var folders []string
	lead := ""
	if strings.HasPrefix(name, "./") {
		lead = "./"
	}
	clean := strings.TrimSuffix(name, "/")
	if name == "" || lead+path.Clean(clean) != clean || strings.Contains(name, `\`) || strings.Count(clean, "/") > document.MaxDepth {
		return nil
	}
	for {
		folders = append(folders, clean, clean+"/")
		slash := strings.LastIndexByte(clean, '/')
		if slash < 0 || clean[slash+1:] == ".." {
			break
		}
		clean = clean[:slash]
	}
	return slices.DeleteFunc(folders, func(other string) bool { return other == name || other == "" })
}

// enclosingHosts returns the patterns that match all that a host or pattern does.
func enclosingHosts(host string) []string {
	const longestHost = 253
	if host == "" || host == "*" || len(host) > longestHost {
		return nil
	}
	var patterns []string
	for i, char := range host {
		if char == '.' && "*"+host[i:] != host {
			patterns = append(patterns, "*"+host[i:])
		}
	}
	return append(patterns, "*")
}

// earlierPatches returns the versions below one that differ from it only in their last number.
func earlierPatches(version string) []string {
	const mostPatches = 2000
	dot := strings.LastIndexByte(version, '.') + 1
	patch, err := strconv.Atoi(version[dot:])
	if err != nil || patch > mostPatches || dot > len("000.000.") {
		return nil
	}
	var earlier []string
	for n := range patch {
		earlier = append(earlier, version[:dot]+strconv.Itoa(n))
	}
	return earlier
}

// reviewOverrides makes a grant of each local value that replaces a guard of the shared file with less.
func (r *reading) reviewOverrides(shared *reading) {
	if r.file.Broken || r.file.Document == nil {
		return
	}
	for _, guard := range shared.guards {
		value := r.file.Document.Root().Get(guard.at...)
		if value == nil || value.Kind == document.Null {
			continue
		}
		item := setting(guard.at, value, "overrides a guard in "+shared.file.Path)
		i := slices.IndexFunc(r.file.Items, func(own agent.Item) bool { return own.Identity == item.Identity })
		switch {
		case item.Value == guard.value:
		case i < 0:
			r.add(item)
		case !r.file.Items[i].Grants && !slices.Contains(r.file.Items[i].StricterThan, guard.value):
			r.file.Items[i] = item
		}
	}
}
