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

// plainGrants gives the effect of each key that needs no closer look.
var plainGrants = map[string]string{
	"server":     "sets who can reach the OpenCode server, and so run commands through it",
	"enterprise": "sends shared sessions to this address",
	"references": "opens other folders or repositories to the agent",
	"reference":  "opens other folders or repositories to the agent",
}

// readSetting reviews a top-level key that holds no rules.
func (r *reading) readSetting(member document.Member) {
	switch key := member.Key.Text; {
	case key == "mcp":
		r.readServers(member.Value)
	case key == "plugin":
		r.readPlugins(member)
	case key == "formatter":
		r.readRunners(member, "runs a formatter after each edit, without asking")
	case key == "lsp":
		r.readRunners(member, "starts a language server when a file is opened, without asking")
	case key == "provider":
		r.readProviders(member)
	case key == "command":
		r.readCommands(member)
	case key == "skills":
		r.readSkillFolders(member)
	case key == "instructions":
		r.readInstructions(member)
	case key == "default_agent":
		r.readDefaultAgent(member)
	case key == "permissions":
		r.AddGuard(agent.Grant(key, member, secondFormat))
	case key == "experimental":
		r.readExperiments(member)
	case key == "share" || key == "autoshare":
		if !wordlist.Has("manual disabled false", member.Value.Text) {
			r.Add(agent.Grant(key, member, "publishes every session at a public address"))
		}
	case key == "shell":
		item := agent.Grant(key, member, "runs every command through this program")
		r.Source.Runs(r.File, &item, member.Value.Str())
		r.Add(item)
	case plainGrants[key] != "":
		r.Add(agent.Grant(key, member, plainGrants[key]))
	case wordlist.Has(harmlessKeys, key):
		r.readInclusions(key, member)
	default:
		r.Add(agent.Unknown(key, member))
	}
}

func (r *reading) readExperiments(experiments document.Member) {
	for _, experiment := range r.members("experimental", experiments) {
		if !wordlist.Has(harmlessExperiments, experiment.Key.Text) {
			r.Add(agent.Unknown("experimental."+experiment.Key.Text, experiment))
		}
	}
}

// readServers also takes the newer layout, in which the servers are one level down.
func (r *reading) readServers(servers *document.Node) {
	nested := servers.Get("servers")
	if !nested.Is(document.Object) || nested.Get("type").Is(document.String) || nested.Get("enabled").Is(document.Bool) {
		mcp.AddServers(r.Source, r.File, servers)
		return
	}
	mcp.AddServers(r.Source, r.File, servers.Without(func(m document.Member) bool {
		return m.Key.Text == "servers" || m.Key.Text == "timeout" && m.Value.Get("type") == nil
	}))
	mcp.AddServers(r.Source, r.File, nested)
}

func (r *reading) readPlugins(plugins document.Member) {
	items, values := agent.Grants("plugin", plugins, "runs a plugin's code at start-up, outside every permission rule")
	for i, value := range values {
		if withOptions := value.Elements(); len(withOptions) > 0 {
			value = withOptions[0]
		}
		spec := strings.TrimPrefix(strings.TrimPrefix(value.Str(), "file://"), "file:")
		if module, inside := r.Beside(spec); inside && strings.HasPrefix(spec, ".") {
			r.Source.Loads(r.File, &items[i], module)
		}
		r.pinInclusions(&items[i], r.referencesIn(value))
	}
	r.Add(items...)
}

// readRunners reviews formatters or language servers. Any value but false also turns the built-in ones on.
func (r *reading) readRunners(runners document.Member, effect string) {
	key := runners.Key.Text
	if runners.Value.Is(document.Bool) && !runners.Value.IsTrue() {
		return
	}
	if !runners.Value.Is(document.Object) {
		r.Add(agent.Grant(key, runners, effect))
		return
	}
	for _, member := range lastmatch.Members(runners.Value) {
		if member.Value.Get("disabled").IsTrue() && len(member.Value.Members) == 1 {
			continue
		}
		item := agent.Grant(key+"."+member.Key.Text, member, effect)
		r.Runs(&item, member.Value.Get("command"))
		r.pinInclusions(&item, r.referencesIn(member.Value))
		r.Add(item)
	}
}

// readProviders leaves out names, prices and limits, so that listing a model needs no review.
func (r *reading) readProviders(providers document.Member) {
	const harmlessModelKeys = "id name family release_date attachment reasoning temperature tool_call tools interleaved " +
		"cost limit modalities experimental status variants"
	for _, provider := range r.members("provider", providers) {
		prefix := "provider." + provider.Key.Text
		r.readProviderKeys(prefix, provider.Value, "name models whitelist blacklist")
		for _, model := range lastmatch.Members(provider.Value.Get("models")) {
			r.readProviderKeys(prefix+".models."+model.Key.Text, model.Value, harmlessModelKeys)
		}
	}
}

// onlyTunes reports whether some options set nothing but how a model thinks and how long it may take.
func onlyTunes(options *document.Node) bool {
	const tuning = "reasoningEffort reasoningSummary textVerbosity thinking thinkingConfig reasoning effort include temperature topP topK " +
		"maxTokens maxOutputTokens num_ctx timeout chunkTimeout setCacheKey serviceTier"
	return options.Is(document.Object) && !slices.ContainsFunc(options.Members, func(option document.Member) bool {
		value := option.Value.Canonical()
		return !wordlist.Has(tuning, option.Key.Text) || strings.Contains(value, "{env:") || strings.Contains(value, "{file:")
	})
}

func (r *reading) readProviderKeys(prefix string, object *document.Node, harmless string) {
	for _, member := range lastmatch.Members(object) {
		if wordlist.Has(harmless, member.Key.Text) || member.Key.Text == "options" && onlyTunes(member.Value) {
			continue
		}
		item := agent.Grant(prefix+"."+member.Key.Text, member, "decides where prompts, code and credentials are sent")
		if member.Key.Text == "npm" {
			item.Effect = "runs a package's code to reach the model"
			if module, local := strings.CutPrefix(member.Value.Str(), "file://./"); local {
				r.Source.Loads(r.File, &item, path.Join(r.File.Dir, module))
			}
		}
		r.pinInclusions(&item, r.referencesIn(member.Value.Get("baseURL")))
		r.Add(item)
	}
}

func (r *reading) readInstructions(instructions document.Member) {
	items, values := agent.Grants("instructions", instructions, "puts text from outside the repository, or a private file, into every prompt")
	for i, value := range values {
		name := value.Str()
		remote := strings.Contains(name, "://")
		outside := strings.HasPrefix(name, "~") || path.IsAbs(name) || strings.HasPrefix(path.Join(r.File.Dir, name), "../")
		if remote || outside || r.holdsReference(name) || r.Source.Catalogue.Path(false, name).Tier == tier.Destructive {
			r.Add(items[i])
		}
	}
}

func (r *reading) readDefaultAgent(member document.Member) {
	item := agent.Grant("default_agent", member, "starts each session under this agent's rules")
	r.DefaultAgent = member.Value.Str()
	switch r.DefaultAgent {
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
	r.Add(item)
}

// followsAnotherConfig reports whether another configuration file may be loaded before this one.
func (r *reading) followsAnotherConfig() bool {
	isAnother := func(name string) bool { return name != r.File.Path && isConfig(path.Base(name)) }
	return r.File.Path != "opencode.json" && slices.ContainsFunc(r.Source.Files.Paths(), isAnother)
}
