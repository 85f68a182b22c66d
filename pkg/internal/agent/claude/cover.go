package claude

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// covers returns the Item.Covers of a guard that closes a path or hosts, or nil.
func (v valueReader) covers(key, closed string) func(agent.Identity) bool {
	var enclosing func(string) []string
	switch {
	case v.key.Holds == "hosts" && strings.Count(closed, ".") >= 2: // the sandbox takes no broader pattern
		enclosing = enclosingHosts
	case v.key.Holds != "paths" || strings.ContainsAny(closed, "*?[{"):
		return nil
	case strings.HasSuffix(key, "Read") && v.file.Document.Root.Get("sandbox", "filesystem", "allowRead") != nil:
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

// covers returns the Item.Covers of a blocking hook: the same handler, for some of its tools.
func (site hookSite) covers(own agent.Identity, handler *document.Node) func(agent.Identity) bool {
	tools := matcherNames(site.matcher)
	return func(other agent.Identity) bool {
		if other.Event != own.Event || other.Run != own.Run {
			return false
		}
		if site.matcher != "" {
			names := matcherNames(other.Matcher)
			if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(tools, name) }) {
				return false
			}
		}
		narrower := site
		narrower.matcher = other.Matcher
		return narrower.digest(handler) == other.Digest
	}
}

// matcherNames returns the tools that a matcher lists, or nil for a regular expression.
func matcherNames(matcher string) []string {
	if !rule.IsWord(matcher, "_- ,|") {
		return nil
	}
	names := strings.FieldsFunc(matcher, func(char rune) bool { return char == '|' || char == ',' })
	return collect.Map(names, strings.TrimSpace)
}
