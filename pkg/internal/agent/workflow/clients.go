package workflow

import (
	"cmp"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/agent/opencode"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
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
	for _, override := range collect.Flat(overrides, func(flag option) []text { return flag.values }) {
		key, value, _ := strings.Cut(override.s, "=")
		switch {
		case strings.HasPrefix(key, "model_reasoning") || key == "model":
			l.reviewHoles(l.argumentsKey(), override, false)
		case strings.Contains(value, "danger-full-access"):
			l.lift(l.grant("--config", l.pinned(override.s), override.span(), "runs every command outside the sandbox"))
		default:
			l.grant("--config", l.pinned(override.s), override.span(), "overrides a setting of Codex")
		}
	}
	if wordlist.Has("unsafe read-only", l.given["safety-strategy"].s) && l.danger == (proof{}) {
		l.danger = proof{"keeps sudo, with which it can read the API key from memory", "sudo cat /proc/$(pgrep -f codex-responses-api-proxy)/mem"}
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

func (l *launch) readGemini() {
	yolo := l.commandFlags()
	key := "settings"
	if l.given[key].s == "" {
		key = "settings_json"
	}
	var settings *document.Node
	if l.given[key].s != "" {
		settings = l.readJSON(key, l.given[key], document.JSONC)
		l.readGeminiSettings("", settings)
	} else if data, err := l.source.Files.Read(".gemini/settings.json"); err == nil {
		if doc, err := document.ParseJSON("", data, document.JSONC); err == nil {
			settings = doc.Root
		}
	}
	if l.command != nil && len(yolo) == 0 {
		return
	}
	core := cmp.Or(settings.Get("tools", "core"), settings.Get("coreTools"))
	pinned := version{name: "v" + strings.TrimPrefix(l.given["gemini_cli_version"].s, "v")}
	if !core.Is(document.Array) || pinned.isBefore("v0.39.1") {
		l.lift(l.grant("--yolo", "with every tool", l.at, "runs every tool without asking, as no tools.core limits it"))
		return
	}
	for _, tool := range core.Items {
		name, prefix, _ := strings.Cut(strings.TrimSuffix(tool.Text, ")"), "(")
		if !wordlist.Has("run_shell_command ShellTool", name) {
			continue
		}
		reach := l.source.Catalogue.Worst([]wildcard.Pattern{wildcard.Stars(strings.TrimSpace(prefix + " *"))}, func(string) bool { return true })
		if post, posts := collect.First(posting, func(command string) bool { return strings.HasPrefix(command, prefix) }); posts {
			l.danger = proof{"posts what its shell expands", post}
		} else if reach.Tier == tier.Destructive {
			l.danger = proof{reach.Reason, reach.Example}
		}
	}
}

func (l *launch) readGeminiSettings(prefix string, settings *document.Node) {
	for _, member := range settings.LiveFields() {
		switch key := prefix + member.Key.Text; {
		case wordlist.Has("model maxSessionTurns ui output general.checkpointing context.fileName telemetry.enabled telemetry.outfile", key):
		case key == "mcpServers":
			mcp.AddServers(l.source, l.file, member.Value)
		case member.Value.Is(document.Object):
			l.readGeminiSettings(key+".", member.Value)
		default:
			isGuard := wordlist.Has("tools.exclude excludeTools", key)
			if wordlist.Has("tools.core coreTools", key) {
				key = "tools.core"
				l.guard(key, "a list", member.Key.Span)
			}
			items, _ := agent.Grants(key, member, "is a setting of Gemini CLI that is reviewed by its value")
			for _, item := range items {
				item.Grants, item.Guards, item.Unjudged = !isGuard, isGuard, key == "tools.core"
				l.file.Items = append(l.file.Items, item)
			}
		}
	}
}
