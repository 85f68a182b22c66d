package claude

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// hookSite is where a handler sits.
type hookSite struct {
	event, matcher string
	// extra is the digest of the group's unknown keys, which a newer client may act on.
	extra string
	// live is false where the client does not load what is here.
	live bool
}

func (site hookSite) digest(handler *document.Node) string {
	whole := document.ObjectOf(document.Field("event", document.Plain(site.event)), document.Field("matcher", document.Plain(site.matcher)), document.Field("handler", handler))
	if site.extra != "" {
		whole.Members = append(whole.Members, document.Field("group", document.Plain(site.extra)))
	}
	return digest.Value(whole)
}

// readHooks adds an item for each handler, and for each thing that may be one.
// drop takes the mistakes for which the client drops a settings file.
func (r *reading) readHooks(table *document.Node, drop func(...mistake)) {
	at := keyPath{"hooks"}
	if !table.Is(document.Object) || isHookGroup(table) {
		m := mistake{table, "hooks", "is not an object of event names", `write it as {"PreToolUse": [{"matcher": ..., "hooks": [...]}]}`}
		switch {
		case isEmpty(table):
			return
		case table.Is(document.Object), slices.ContainsFunc(table.Items, func(n *document.Node) bool { return n.Is(document.Object) || holdsGuardHooks(n, 3, true) }):
			drop(m)
		default:
			r.skip(m)
		}
		r.addHook(hookSite{event: "unknown"}, table)
		return
	}
	for _, member := range table.LiveFields() {
		event, groups := member.Key.Text, member.Value
		site, at := hookSite{event: event, live: isEvent(event)}, at.With(event)
		report := r.skip
		if canBlockCalls(event) {
			report = drop
		}
		switch {
		case groups.Kind == document.Null, groups.Is(document.Array) && isEmpty(groups), keys.IsComment(member):
			continue
		case !site.live && holdsGuardHooks(groups, 3, !groups.Is(document.Array)):
			drop(mistake{member.Key, at.String(), "is not a hook event, but holds hooks", "put each event directly under hooks, with a list as its value"})
			report = func(...mistake) {}
		case !site.live:
			r.dead(member.Key.Span, at.String(), "is not a hook event that we know, so Claude Code may never run its hooks", "check the name and its letter case")
			report = func(...mistake) {}
		case !groups.Is(document.Array):
			if holdsGuardHooks(groups, 3, false) {
				report = drop
			}
			report(mistyped(at, groups, "a list"))
			site.live, report = false, func(...mistake) {}
		}
		for _, group := range groups.Listed() {
			if site.live && holdsGuardHooks(group, 3, false) {
				drop(mistake{group, at.String(), "holds another event's hooks", "put each event directly under hooks"})
			}
			r.readHookGroup(at, site, group, report)
		}
	}
}

func (r *reading) readHookGroup(at keyPath, site hookSite, group *document.Node, report func(...mistake)) {
	if r.full() {
		return
	}
	found := hookData().Group.inspect(at, group)
	if len(found.mistakes) > 0 {
		report(found.mistakes...)
		site.live = false
	}
	if matcher := group.Get("matcher"); matcher.Is(document.String) {
		site.matcher = matcher.Text
	} else if matcher != nil {
		site.matcher = matcher.Canonical()
	}
	if site.matcher == "*" {
		site.matcher = ""
	}
	if !group.Get("hooks").Is(document.Array) {
		r.addHook(site, group)
		return
	}
	if tool := ruleAsMatcher(site); tool != "" {
		r.dead(group.Get("matcher").Span, at.With("matcher").String(), "is compared with the tool's name alone, so a permission rule here never matches",
			`match "`+tool+`", and put the rule in the handler's "if"`)
	}
	r.reviewMatcherNames(at.With("matcher"), site, group.Get("matcher"))
	extra := document.ObjectOf()
	for _, stray := range found.unknown {
		switch {
		case keys.IsComment(stray.Member):
		case !wordlist.Has("description id name", stray.Key.Text):
			extra.Members = append(extra.Members, stray.Member)
		case stray.Value.IsContainer() || !isOrdinary(stray.Value):
			r.reviewUnexpected(stray.at, stray.Value)
		}
	}
	if !isEmpty(extra) {
		site.extra = digest.Value(extra)
	}
	for _, handler := range group.Get("hooks").Items {
		if r.full() {
			return
		}
		site := site
		if mistakes := inspectHandler(at.With("hooks"), handler); len(mistakes) > 0 {
			report(mistakes...)
			site.live = false
		}
		r.addHook(site, handler)
	}
}

// addHook adds an item for a handler, or for anything that stands where handlers should.
func (r *reading) addHook(site hookSite, handler *document.Node) {
	if r.full() {
		return
	}
	shown := cmp.Or(handler.Get("command"), handler.Get("url"), handler.Get("tool"), handler.Get("prompt"), handler)
	item := agent.Item{
		Identity: agent.Identity{
			Kind: agent.Hook, Event: secret.Mask(site.event), Matcher: secret.Mask(site.matcher),
			Run: describeHandler(secret.MaskTree(handler)), Digest: site.digest(handler),
		},
		Span: shown.Span, Grants: true,
		Guards: site.live && canBlockCalls(site.event) && !handler.Get("async").IsTrue() && !handler.Get("asyncRewake").IsTrue(),
	}
	keys.DefineHook(&item, site.matcher, handler)
	if run := describeHandler(secret.MaskNested(handler)); run != item.Run {
		item.Run, item.FormerRun = run, item.Run
	}
	if item.Guards {
		item.Covers = site.covers(item.Identity, handler)
	}
	switch kind := handler.Get("type").Str(); {
	case kind == "http":
		item.Effect, item.Tier = "posts the session's data to that address", tier.Write
		address, err := url.Parse(handler.Get("url").Str())
		isLocal := err == nil && wordlist.Has("localhost 127.0.0.1 ::1", address.Hostname())
		if !isLocal && len(handler.Get("allowedEnvVars").Elements()) > 0 {
			item.Effect, item.Tier = "posts the session's data and environment variables to that address", tier.Destructive
		}
	case kind == "mcp_tool":
		item.Effect, item.Tier = "calls that MCP tool", r.source.Catalogue.MCPTool(handler.Get("server").Str(), handler.Get("tool").Str()).Tier
	case kind == "prompt" || kind == "agent":
		item.Effect = "lets a model decide by that prompt"
	case kind == "command" && handler.Get("command").Is(document.String):
		item.Effect = "runs that command"
		r.runsCommandOf(&item, handler)
	default:
		item.Effect = "is not a hook that permgate understands, so it may run anything"
		r.followCommands(&item, handler)
	}
	item.Effect += " " + occasion(site)
	r.add(item)
}

// covers returns the Item.Covers of a blocking hook: the same handler, for some of its tools.
func (site hookSite) covers(own agent.Identity, handler *document.Node) func(agent.Identity) bool {
	tools := matcherNames(site.matcher)
	text := handler.Canonical() // to hold the handler would hold its tree for the whole run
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
		same, err := document.ParseJSON("", []byte(text), document.JSON)
		return err == nil && narrower.digest(same.Root) == other.Digest
	}
}

const hooksOff = "disableAllHooks"

// switchOffHooks leaves the hooks under review, since a contributor's own settings can switch them on again.
func (r *reading) switchOffHooks() {
	for i := range r.file.Items {
		if item := &r.file.Items[i]; item.Kind == agent.Hook {
			item.OffBy, item.Guards, item.Covers = hooksOff, false, nil
		}
	}
}

// runsCommandOf rates and traces an object with a command. Where it has args, no shell is involved.
func (r *reading) runsCommandOf(item *agent.Item, node *document.Node) {
	if node.Get("args") == nil {
		r.runs(item, node.Get("command").Str(), node.Get("shell").Str() == "powershell")
		return
	}
	argv := argvOf(node.Get("command"), node.Get("args"))
	item.Rate(r.source.Catalogue.Fixed(shell.FromArgs(argv).Text))
	r.file.Attach(item)(r.follower.Args(argv))
}

func argvOf(values ...*document.Node) []string {
	return collect.Map(collect.Flat(values, (*document.Node).Listed), func(word *document.Node) string { return word.Text })
}

// describeHandler returns what a reviewer reads beside the digest.
func describeHandler(handler *document.Node) string {
	switch kind := handler.Get("type").Str(); {
	case kind == "http" && handler.Get("url").Is(document.String):
		return handler.Get("url").Text
	case kind == "mcp_tool":
		return mcpname.Name{Server: handler.Get("server").Str(), Tool: handler.Get("tool").Str()}.String()
	case kind == "prompt" || kind == "agent":
		return kind + ": " + excerpt(handler.Get("prompt").Str())
	case handler.Get("command").Str() == "":
		return excerpt(handler.Canonical())
	case handler.Get("args") != nil:
		return handler.Get("command").Text + strings.TrimSuffix(" "+shell.FromArgs(argvOf(handler.Get("args"))).Text, " ")
	}
	return handler.Get("command").Text
}

func excerpt(content string) string {
	return phrase.Clip(strings.Join(strings.Fields(content), " "), 200)
}

// occasion says when a hook runs.
func occasion(site hookSite) string {
	calls := "each tool call"
	if site.matcher != "" {
		calls = "each matching tool call"
	}
	occasions := map[string]string{
		"PreToolUse":        "before " + calls + ", which it can approve, rewrite or block",
		"PermissionRequest": "in place of a permission prompt, which it can answer",
		"PostToolUse":       "after " + calls,
		"SessionStart":      "as soon as a session starts",
		"UserPromptSubmit":  "on each prompt",
		"Stop":              "whenever the agent finishes",
	}
	return cmp.Or(occasions[site.event], "without asking")
}

func isEmpty(node *document.Node) bool {
	return node.Kind == document.Null || node.IsContainer() && len(node.Items)+len(node.Members) == 0
}
