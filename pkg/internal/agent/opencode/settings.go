package opencode

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const (
	harmlessKeys = "$schema logLevel watcher snapshot snapshots autoupdate model small_model disabled_providers enabled_providers " +
		"subagent_depth username layout attachment media tool_output compaction theme keybinds tui"
	harmlessExperiments = "disable_paste_summary batch_tool mcp_timeout subagent_depth chatMaxRetries"
)

// readSetting reviews a top-level key that holds no rules.
func (r *reading) readSetting(member document.Member) {
	key, value := member.Key.Text, member.Value
	switch key {
	case "mcp":
		r.readServers(value)
	case "plugin":
		r.readPlugins(member)
	case "formatter":
		r.readRunners(member, "runs a formatter after each edit, without asking")
	case "lsp":
		r.readRunners(member, "starts a language server when a file is opened, without asking")
	case "provider":
		r.readProviders(member)
	case "command":
		r.readCommands(member)
	case "instructions":
		r.readInstructions(member)
	case "default_agent":
		r.readDefaultAgent(member)
	case "permissions":
		r.add(secondFormat(key, member))
	case "experimental":
		if r.object(key, member) {
			for _, experiment := range lastmatch.Members(value) {
				if !wordlist.Has(harmlessExperiments, experiment.Key.Text) {
					r.add(agent.Unknown(key+"."+experiment.Key.Text, experiment))
				}
			}
		}
	case "share", "autoshare":
		if !wordlist.Has("manual disabled false", value.Text) {
			r.add(agent.Grant(key, member, "publishes every session at a public address"))
		}
	case "shell":
		item := agent.Grant(key, member, "runs every command through this program")
		r.source.Runs(r.file, &item, value.Str())
		r.add(item)
	case "server":
		r.add(agent.Grant(key, member, "sets who can reach the OpenCode server, and so run commands through it"))
	case "enterprise":
		r.add(agent.Grant(key, member, "sends shared sessions to this address"))
	case "skills":
		r.add(agent.Grant(key, member, "loads skills from other folders or addresses, and opens those folders to the agent"))
	case "references", "reference":
		r.add(agent.Grant(key, member, "opens other folders or repositories to the agent"))
	default:
		if wordlist.Has(harmlessKeys, key) {
			r.readInclusions(key, member)
		} else {
			r.add(agent.Unknown(key, member))
		}
	}
}

// readServers also takes the newer layout, in which the servers are one level down.
func (r *reading) readServers(servers *document.Node) {
	nested := servers.Get("servers")
	if !nested.Is(document.Object) || nested.Get("type").Is(document.String) || nested.Get("enabled").Is(document.Bool) {
		mcp.AddServers(r.source, r.file, servers)
		return
	}
	beside := *servers
	beside.Members = slices.DeleteFunc(slices.Clone(servers.Members), func(m document.Member) bool {
		return m.Key.Text == "servers" || m.Key.Text == "timeout" && m.Value.Get("type") == nil
	})
	mcp.AddServers(r.source, r.file, &beside)
	mcp.AddServers(r.source, r.file, nested)
}

func (r *reading) readPlugins(plugins document.Member) {
	items, values := agent.Grants("plugin", plugins, "runs a plugin's code at start-up, outside every permission rule")
	for i, value := range values {
		if withOptions := value.Elements(); len(withOptions) > 0 {
			value = withOptions[0]
		}
		spec := strings.TrimPrefix(strings.TrimPrefix(value.Str(), "file://"), "file:")
		if module := path.Join(path.Dir(r.file.Path), spec); strings.HasPrefix(spec, ".") && !strings.HasPrefix(module+"/", "../") {
			r.source.Loads(r.file, &items[i], module)
		}
		r.pinInclusions(&items[i], "", value)
	}
	r.add(items...)
}

// readRunners reviews formatters or language servers. Any value but false also turns the built-in ones on.
func (r *reading) readRunners(runners document.Member, effect string) {
	key := runners.Key.Text
	if runners.Value.Is(document.Bool) && !runners.Value.IsTrue() {
		return
	}
	if !runners.Value.Is(document.Object) {
		r.add(agent.Grant(key, runners, effect))
		return
	}
	for _, member := range lastmatch.Members(runners.Value) {
		if member.Value.Get("disabled").IsTrue() && len(member.Value.Members) == 1 {
			continue
		}
		item := agent.Grant(key+"."+member.Key.Text, member, effect)
		var argv []string
		for _, word := range member.Value.Get("command").Elements() {
			argv = append(argv, word.Text)
		}
		if len(argv) > 0 {
			r.source.Runs(r.file, &item, argv...)
		}
		r.pinInclusions(&item, "", member.Value)
		r.add(item)
	}
}

// readProviders leaves out names, prices and limits, so that listing a model needs no review.
func (r *reading) readProviders(providers document.Member) {
	if !r.object("provider", providers) {
		return
	}
	review := func(prefix string, object *document.Node, harmless string) {
		for _, member := range lastmatch.Members(object) {
			if wordlist.Has(harmless, member.Key.Text) {
				continue
			}
			effect := "decides where prompts, code and credentials are sent"
			if member.Key.Text == "npm" {
				effect = "runs a package's code to reach the model"
			}
			item := agent.Grant(prefix+"."+member.Key.Text, member, effect)
			if module, local := strings.CutPrefix(member.Value.Str(), "file://"); local && member.Key.Text == "npm" && strings.HasPrefix(module, "./") {
				r.source.Loads(r.file, &item, path.Join(r.file.Dir, module))
			}
			if member.Value.Get("baseURL") != nil {
				r.pinInclusions(&item, "", member.Value.Get("baseURL"))
			}
			r.add(item)
		}
	}
	for _, provider := range lastmatch.Members(providers.Value) {
		prefix := "provider." + provider.Key.Text
		review(prefix, provider.Value, "name models whitelist blacklist")
		for _, model := range lastmatch.Members(provider.Value.Get("models")) {
			review(prefix+".models."+model.Key.Text, model.Value,
				"id name family release_date attachment reasoning temperature tool_call tools interleaved cost limit modalities experimental status variants")
		}
	}
}

func (r *reading) readCommands(commands document.Member) {
	if !r.object("command", commands) {
		return
	}
	for _, command := range lastmatch.Members(commands.Value) {
		key, template := "command."+command.Key.Text+".template", command.Value.Member("template")
		if r.holdsReference(template.Value.Str()) {
			item := agent.Grant(key, template, "takes a command's text from a variable or a file, and that text can run shell commands")
			r.pinInclusions(&item, "", template.Value)
			r.add(item)
		}
		for _, line := range inlineCommands(template.Value.Str()) {
			r.addInlineCommand(key, line.text, template.Value)
		}
	}
}

type inlineCommand struct {
	text  string
	start int
}

// inlineCommands returns each !`command` of a template.
func inlineCommands(template string) []inlineCommand {
	var found []inlineCommand
	for rest := template; ; {
		_, after, opened := strings.Cut(rest, "!`")
		text, next, closed := strings.Cut(after, "`")
		if !opened || !closed {
			return found
		}
		if rest = after; text != "" {
			found, rest = append(found, inlineCommand{text, len(template) - len(after)}), next
		}
	}
}

func (r *reading) addInlineCommand(key, line string, at *document.Node) {
	value := &document.Node{Kind: document.String, Text: line, Span: at.Span}
	item := agent.Grant(key, document.Member{Key: &document.Node{Kind: document.String, Text: "command", Span: at.Span}, Value: value},
		"runs when the command is invoked, outside every permission rule")
	if slices.ContainsFunc(r.file.Items, func(other agent.Item) bool { return other.Identity == item.Identity }) {
		return
	}
	item.Tier = r.source.Catalogue.Command(line).Tier
	r.file.Attach(&item)(r.source.Follower(r.file.Dir).Line(line))
	r.add(item)
}

func (r *reading) readInstructions(instructions document.Member) {
	items, values := agent.Grants("instructions", instructions, "puts text from outside the repository, or a private file, into every prompt")
	for i, value := range values {
		name := value.Str()
		outside := strings.Contains(name, "://") || strings.HasPrefix(name, "~") || path.IsAbs(name) || strings.HasPrefix(path.Join(r.file.Dir, name), "../")
		if outside || r.holdsReference(name) || r.source.Catalogue.Path(false, name).Tier == tier.Destructive {
			r.add(items[i])
		}
	}
}

func (r *reading) readDefaultAgent(member document.Member) {
	item := agent.Grant("default_agent", member, "starts each session under this agent's rules")
	switch r.layer.DefaultAgent = member.Value.Str(); r.layer.DefaultAgent {
	case "build":
		// It is the default, so it matters only over another file's choice.
		if !r.followsAnotherConfig() {
			return
		}
	case "plan":
		item.Grants, item.Guards, item.Effect = false, true, "starts each session in the plan agent, which does not edit"
	default:
		item.Guards = true
	}
	r.add(item)
}

// followsAnotherConfig reports whether another configuration file may be loaded before this one.
func (r *reading) followsAnotherConfig() bool {
	return r.file.Path != "opencode.json" && slices.ContainsFunc(r.source.Files.Paths(), func(name string) bool { return name != r.file.Path && isConfig(path.Base(name)) })
}
