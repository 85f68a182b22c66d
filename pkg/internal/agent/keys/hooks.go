package keys

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// commandKeys hold a hook's command line, for one system or for all.
const commandKeys = "command bash linux osx powershell windows commandWindows command_windows"

// ReadHooks adds an item for each handler of a table of events. Handlers may stand in groups with a matcher, or alone.
func (r *Reading) ReadHooks(table *document.Node, blocking []string) {
	if !table.Is(document.Object) {
		r.AddHook("unknown", nil, table, false)
	}
	for _, event := range table.LiveFields() {
		blocks := slices.Contains(blocking, event.Key.Text) && event.Value.Is(document.Array)
		for _, entry := range event.Value.Listed() {
			handlers := entry.Get("hooks")
			if !handlers.Is(document.Array) {
				r.AddHook(event.Key.Text, entry.Get("matcher"), entry, blocks)
				continue
			}
			shared := entry.Without(func(m document.Member) bool { return m.Key.Text == "hooks" })
			for _, handler := range handlers.Items {
				whole := *handler
				whole.Members = slices.Concat(shared.Members, handler.Members)
				r.AddHook(event.Key.Text, entry.Get("matcher"), &whole, blocks)
			}
		}
	}
}

// AddHook adds the item for one handler. Its approval covers all of the handler but its descriptions.
func (r *Reading) AddHook(event string, matcher, handler *document.Node, blocks bool) {
	item := agent.Item{Span: handler.Span, Grants: true, Guards: blocks && !handler.Get("async").IsTrue(), Effect: "runs that command without asking"}
	masked := secret.MaskNested(handler)
	shown := cmp.Or(masked.Get("exec"), masked.Get("url"), masked.Get("prompt"))
	for _, member := range handler.LiveFields() {
		if wordlist.Has(commandKeys, member.Key.Text) && member.Value.Is(document.String) {
			line := strings.TrimSpace(member.Value.Text + " " + shell.FromArgs(Words(handler.Get("args"))).Text)
			r.InFolderOf(handler, func() { r.RunLine(&item, line) })
			shown = cmp.Or(shown, masked.Get(member.Key.Text))
		}
	}
	if program := handler.Get("exec"); program != nil {
		r.InFolderOf(handler, func() { r.RunArgs(&item, slices.Concat(program.Listed(), handler.Get("args").Elements())) })
	}
	switch {
	case handler.Get("url") != nil:
		item.Effect, item.Tier = "posts the session's data to that address", tier.Write
	case shown == nil:
		item.Effect, shown = "is not a hook that permgate understands, so it may run anything", document.Plain(masked.Canonical())
	case handler.Get("prompt") != nil:
		item.Effect = "hands that prompt to a model"
	}
	if shown.Span.Line > 0 {
		item.Span = shown.Span
	}
	run := strings.TrimSpace(shown.Text + " " + shell.FromArgs(Words(masked.Get("args"))).Text)
	isDescription := func(m document.Member) bool { return wordlist.Has("description comment statusMessage", m.Key.Text) }
	item.Identity = agent.Identity{
		Kind: agent.Hook, Event: secret.Mask(event), Matcher: secret.Mask(matcher.Str()),
		Run: phrase.Clip(secret.Mask(run), 2000), Digest: digest.Value(handler.Without(isDescription)),
	}
	DefineHook(&item, matcher.Str(), handler)
	r.Add(item)
}

// DefineHook gives an item its Host, and as its Definition the handler with its matcher.
func DefineHook(item *agent.Item, matcher string, handler *document.Node) {
	if !handler.Is(document.Object) {
		return
	}
	whole := document.ObjectOf(append([]document.Member{document.Field("matcher", document.Plain(matcher))}, handler.Members...)...)
	item.Definition = secret.MaskNested(whole).Canonical()
	if url := handler.Get("url"); url != nil {
		item.Host = cmp.Or(secret.Mask(agent.HostOf(url.Text)), "?")
	}
}

// Words returns the arguments in a list. VS Code may give one as an object with a value.
func Words(list *document.Node) []string {
	return collect.Map(list.Listed(), func(word *document.Node) string { return cmp.Or(word.Get("value"), word).Text })
}

// InFolderOf traces with a handler's own working folder too.
func (r *Reading) InFolderOf(handler *document.Node, trace func()) {
	defer func(dirs []string) { r.Dirs = dirs }(r.Dirs)
	if cwd := strings.TrimPrefix(handler.Get("cwd").Str(), "${workspaceFolder}"); cwd != "" {
		r.Dirs = append(slices.Clip(r.Dirs), path.Join(r.File.Dir, cwd))
	}
	trace()
}
