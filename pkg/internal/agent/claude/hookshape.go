package claude

import (
	"slices"
	"sync"

	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// hookTypes is policies/claude-hooks.yml.
type hookTypes struct {
	Events         []string
	Group, Handler *shape
	Types          map[string]*shape
}

var hookData = sync.OnceValue(func() *hookTypes { return document.Embedded[hookTypes]("claude-hooks.yml") })

func isEvent(name string) bool {
	return canBlockCalls(name) || slices.Contains(hookData().Events, name)
}

// canBlockCalls names the events whose hooks are guards. Every object of a
// settings file is searched for them, so they are not in the embedded data.
func canBlockCalls(event string) bool {
	return event == "PreToolUse" || event == "PermissionRequest" || event == "PreSkillShellCommand"
}

func inspectHandler(at keyPath, handler *document.Node) []mistake {
	mistakes := hookData().Handler.inspect(at, handler).mistakes
	if own := hookData().Types[handler.Get("type").Str()]; own != nil {
		mistakes = append(mistakes, own.inspect(at, handler).mistakes...)
	}
	return mistakes
}

// isHookGroup reports whether a value looks like a matcher with its handlers.
func isHookGroup(node *document.Node) bool {
	handlers, hasMatcher := node.Get("hooks"), node.Get("matcher") != nil
	if handlers == nil || !hasMatcher && slices.ContainsFunc(node.Members, func(m document.Member) bool { return isEvent(m.Key.Text) }) {
		return false
	}
	return len(handlers.Items) > 0 || handlers.Is(document.Object) && (hasMatcher || handlers.Get("type").Is(document.String))
}

// holdsGuardHooks reports whether the client suspects a misplaced guard within
// depth levels of node: a blocking event, or, if groups count, any group of handlers.
func holdsGuardHooks(node *document.Node, depth int, groups bool) bool {
	if slices.ContainsFunc(node.Members, isGuardEvent) || groups && isHookGroup(node) {
		return true
	}
	if depth == 0 {
		return false
	}
	return slices.ContainsFunc(node.Items, func(item *document.Node) bool { return holdsGuardHooks(item, depth-1, groups) }) ||
		slices.ContainsFunc(node.Members, func(member document.Member) bool {
			if member.Key.Text != "hooks" || !member.Value.Is(document.Array) {
				return holdsBelow(member, depth-1, groups)
			}
			// A handler's own fields, such as a tool's input, are not searched.
			return depth > 1 && slices.ContainsFunc(member.Value.Items, func(handler *document.Node) bool {
				if handler.Get("type").Is(document.String) {
					return holdsGuardHooks(handler, 0, groups)
				}
				return holdsGuardHooks(handler, depth-2, groups)
			})
		})
}

// holdsBelow is holdsGuardHooks for a member's value. Groups do not count under another event.
func holdsBelow(member document.Member, depth int, groups bool) bool {
	return holdsGuardHooks(member.Value, depth, groups) && (!groups || !isEvent(member.Key.Text) || holdsGuardHooks(member.Value, depth, false))
}

func isGuardEvent(member document.Member) bool {
	return canBlockCalls(member.Key.Text) && member.Value.Kind != document.Null && (member.Value.Kind != document.Array || len(member.Value.Items) > 0)
}

// strayGuardHooks finds hooks outside the hooks key, for which the client drops a settings file rather than run unguarded.
func strayGuardHooks(root *document.Node) []mistake {
	const freeForm = "hooks mcpServers managedMcpServers lspServers pluginConfigs enabledPlugins extraKnownMarketplaces additionalMarketplaces env skillOverrides modelSettings"
	var mistakes []mistake
	for _, member := range root.LiveFields() {
		if isGuardEvent(member) || !wordlist.Has(freeForm, member.Key.Text) && holdsBelow(member, 3, true) {
			mistakes = append(mistakes, mistake{member.Key, keyPath{member.Key.Text}.String(), `holds hooks outside "hooks"`, `move them under the top-level key "hooks", or remove them`})
		}
	}
	return mistakes
}
