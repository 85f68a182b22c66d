package workflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/codex"
	"github.com/permgate/permgate/pkg/internal/agent/copilot"
	"github.com/permgate/permgate/pkg/internal/agent/gemini"
	"github.com/permgate/permgate/pkg/internal/agent/opencode"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

func (l *launch) readOpenCode() {
	l.commandFlags()
	var permission *document.Node
	if variable, found := l.variable("OPENCODE_PERMISSION"); found {
		permission = l.readJSON("OPENCODE_PERMISSION", variable.expand(), document.JSON)
	}
	if l.command != nil {
		for _, assigned := range collect.Where(l.command.assignments, func(o option) bool { return o.name == "OPENCODE_PERMISSION" }) {
			permission = l.readJSON(assigned.name, assigned.values[0], document.JSON)
		}
	}
	_, ignoresProject := l.variable("OPENCODE_DISABLE_PROJECT_CONFIG")
	opencode.ReadSession(l.source, l.file, !ignoresProject, permission)
	l.judged = l.file
}

func (l *launch) readCodex() {
	l.runsCheckout = func(string) bool { return false } // it loads a folder's files only once a user trusts it
	overrides := l.commandFlags()
	if args := l.given["codex-args"]; args.s != "" {
		overrides = l.readFlags(optionsOf(l.codexArguments(args), l.client().Flags))
	}
	settings := document.ObjectOf()
	for _, override := range collect.Flat(overrides, func(flag option) []text { return flag.values }) {
		l.addOverride(settings, override)
	}
	codex.Session(l.source, l.file, settings, l.lifted)
	l.judged = l.file
	if wordlist.Has("unsafe read-only", l.given["safety-strategy"].s) && l.lifted == nil {
		l.danger = proof{"keeps sudo, with which it can read the API key from memory", "sudo cat /proc/$(pgrep -f codex-responses-api-proxy)/mem"}
	}
}

// addOverride adds the setting of a --config KEY=VALUE. The value is TOML, or else plain text.
func (l *launch) addOverride(settings *document.Node, override text) {
	key, written, _ := strings.Cut(override.s, "=")
	l.reviewHoles("--config", override, len(l.holesIn(key)) > 0)
	value := override.node(strings.Trim(l.shown(written), ` "'`))
	if doc, err := document.ParseTOML("", []byte("value = "+l.shown(written))); err == nil {
		value = doc.Root.Get("value")
		placeAt(value, override.span())
	}
	at := strings.Split(strings.TrimSpace(l.shown(key)), ".")
	for _, part := range at[:len(at)-1] {
		if !settings.Get(part).Is(document.Object) {
			settings.Members = append(settings.Members, document.Field(part, &document.Node{Kind: document.Object, Span: value.Span}))
		}
		settings = settings.Get(part)
	}
	settings.Members = append(settings.Members, document.Field(at[len(at)-1], value))
}

func placeAt(node *document.Node, at finding.Span) {
	node.Span = at
	for _, item := range node.Items {
		placeAt(item, at)
	}
	for _, member := range node.Members {
		placeAt(member.Key, at)
		placeAt(member.Value, at)
	}
}

// codexArguments reads codex-args, which is a JSON list or else words.
func (l *launch) codexArguments(args text) []text {
	if list, err := document.ParseJSON("", []byte(args.s), document.JSON); err == nil && list.Root.Is(document.Array) {
		return collect.Map(list.Root.Items, func(word *document.Node) text { return args.slice(word.Start, word.End).spelling(word.Text) })
	}
	return collect.Map(argumentWord().FindAllStringIndex(args.s, -1), func(at []int) text {
		word := args.slice(at[0], at[1])
		return word.spelling(strings.NewReplacer(`"`, "", "'", "").Replace(word.s))
	})
}

// rulesOf returns the rules that a flag lists.
func (l *launch) rulesOf(flags []option, name string) []*document.Node {
	var rules []*document.Node
	for _, flag := range collect.Where(flags, func(flag option) bool { return flag.name == name }) {
		for _, rule := range collect.Flat(flag.values, entriesOf) {
			l.reviewHoles(l.argumentsKey(), rule, true)
			rules = append(rules, rule.node(l.opaque(rule.s)))
		}
	}
	return rules
}

func (l *launch) readCopilot() {
	flags := l.commandFlags()
	copilot.Session{Allow: l.rulesOf(flags, "--allow-tool"), Deny: l.rulesOf(flags, "--deny-tool"), AllowAll: l.lifted}.Read(l.source, l.file)
	l.judged = l.file
}

func (l *launch) readGemini() {
	flags := l.commandFlags()
	session := gemini.Session{
		Allowed:     document.ListOf(l.rulesOf(flags, "--allowed-tools")...),
		IgnoresCore: version{name: "v" + strings.TrimPrefix(l.given["gemini_cli_version"].s, "v")}.isBefore("v0.39.1"),
		// The action always passes --yolo.
		Yolo: l.command == nil || slices.ContainsFunc(flags, func(flag option) bool { return flag.name != "--allowed-tools" }),
	}
	for _, key := range []string{"settings_json", "settings"} {
		if l.given[key].s != "" {
			session.Settings = cmp.Or(l.readJSON(key, l.given[key], document.JSONC), document.ObjectOf())
		}
	}
	session.Unlimited = func() *agent.Item {
		l.lift(l.grant("--yolo", "true", l.at, "runs every tool without asking, as no tools.core limits it"))
		return l.lifted
	}
	l.judged = session.Read(l.source, l.file)
	// Unlike Claude Code, it lets an allowed command expand a variable.
	posts := func(command string) bool {
		return l.judged.Policy.Decide(agent.Call{Kind: agent.Shell, Input: command}).Verdict == agent.Allow
	}
	if post, found := collect.First(posting, posts); found && l.lifted == nil {
		l.danger = proof{"posts what its shell expands", post}
	}
}
