package workflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const claudeAction = "anthropics/claude-code-action"

// claudeStep is a start of Claude Code while it is read.
type claudeStep struct {
	*launch
	session claude.Session
	// What the flags set, as the keys of "permissions" in a settings file would.
	allow, deny, directories []*document.Node
	mode                     *document.Node
}

func (l *launch) readClaude() {
	c := &claudeStep{launch: l, session: claude.Session{LoadsProject: true, Prompt: l.given["prompt"].s}}
	var options []option
	if l.command != nil {
		options = optionsOf(l.command.words, l.client().Flags)
		if prompt, found := collect.First(options, func(o option) bool { return o.name == "" }); found {
			c.session.Prompt = prompt.value()
		}
	} else {
		options = c.readAction()
	}
	c.readLimits(options)
	c.readOwnFlags(l.readFlags(options))

	list := func(key string, nodes []*document.Node) document.Member {
		return document.Field(key, document.ListOf(nodes...))
	}
	permissions := document.ObjectOf(list("allow", c.allow), list("deny", c.deny))
	if len(c.directories) > 0 {
		permissions.Members = append(permissions.Members, list("additionalDirectories", c.directories))
	}
	if c.mode != nil {
		permissions.Members = append(permissions.Members, document.Field("defaultMode", c.mode))
	}
	c.session.Settings = append(c.session.Settings, document.ObjectOf(document.Field("permissions", permissions)))
	l.judged = c.session.Read(l.source, l.file)
	for i, item := range l.file.Items {
		if item.Key == "mode" {
			l.file.Items[i].Parts = []*agent.File{c.session.GivenAlone(l.source, l.file, item.Span)}
		}
	}
	if !c.session.LoadsProject {
		l.runsCheckout = func(string) bool { return false }
	}
}

// readAction reads the inputs of Claude's actions, and returns the flags in them.
func (c *claudeStep) readAction() []option {
	v := c.version()
	isBeta := v.name == "beta" || v.name == "v0" || strings.HasPrefix(v.name, "v0.")
	// Where the version is not sure, the inputs of both generations grant.
	isSure := c.action == claudeAction && !v.claimed && (isBeta || strings.HasPrefix(v.name, "v1"))
	c.addSettings("settings", c.given["settings"])
	if isBeta || !isSure {
		c.readBetaGrants()
	}
	if denied := c.given["disallowed_tools"]; denied.s != "" && isBeta {
		c.addRules(&c.deny, betaList(denied))
	} else if denied.s != "" {
		c.reportLost(rulesIn(betaList(denied)), "this version of the action ignores disallowed_tools")
	}
	if c.action == claudeAction {
		c.readMode(isBeta)
		c.readToken()
		c.runsCheckout = func(event string) bool { return event == "workflow_run" || isBeta || v.isBefore("v1.0.74") }
		c.uncheckedRuns = isBeta || v.isBefore("v1.0.185")
	}
	if c.given["claude_args"].s == "" {
		return nil
	}
	args := c.given["claude_args"].withoutCommentLines()
	words, dropped := splitArguments(args, v.isBefore(quotesFixedIn))
	options, wiped := actionOptions(words)
	if !isBeta {
		c.reportSplitting(words, options, wiped, dropped)
		return options
	}
	c.reportLost(deniesIn(options), "this version of the action ignores claude_args")
	if isSure {
		return nil
	}
	return slices.DeleteFunc(options, func(flag option) bool { return wordlist.Has(denyFlags, flag.name) })
}

// betaList returns the entries of a list as the beta reads it.
func betaList(list text) []text {
	return collect.Flat(list.split(",\n"), func(entry text) []text {
		before, _, _ := strings.Cut(entry.s, "#")
		return entry.slice(0, len(before)).split(",")
	})
}

func (c *claudeStep) readBetaGrants() {
	if allowed := c.given["allowed_tools"]; allowed.s != "" {
		c.addRules(&c.allow, betaList(allowed))
	}
	c.addServers("mcp_config", c.given["mcp_config"])
	if c.given["claude_env"].s == "" {
		return
	}
	for _, line := range c.given["claude_env"].withoutCommentLines().split("\n") {
		if name, _, sets := strings.Cut(line.s, ":"); sets && c.client().Variables.Named(name).Class != keys.Unknown {
			c.record(c.client().Variables, optionOf(name, line.span(), line.from(len(name)+1).trimmed()))
		}
	}
}

// readMode adds what the action gives the agent by itself when it answers a mention.
func (c *claudeStep) readMode(isBeta bool) {
	// A prompt that is all holes may turn out empty, but a workflow that computes one means to have it.
	if !isBeta && c.given["prompt"].s != "" && wordlist.Has("false no", cmp.Or(c.given["track_progress"].s, "false")) {
		return
	}
	given := []string{"Read", "Glob", "Grep", "LS", "mcp__github_comment__update_claude_comment"}
	if c.given["use_commit_signing"].s != "true" {
		given = append(given, "Bash(git add:*)", "Bash(git commit:*)", "Bash(git rm:*)")
	}
	const effect = "gives the agent the action's own tools, which read any file, edit the project, comment and commit"
	item := c.grant("mode", "tag", c.at, effect)
	item.Tier, item.StricterThan = tier.Write, []string{`"beta"`}
	if c.session.GivenMode = "acceptEdits"; isBeta {
		item.Value, item.StricterThan, c.session.GivenMode = `"beta"`, nil, ""
		given = append(given, "Edit", "Write", "Bash(git push:*)")
	}
	c.session.Given = agent.Listed(agent.Allow, given...)
}

func (c *claudeStep) readToken() {
	token := c.given["github_token"]
	holes := c.holesIn(token.s)
	isJobs := func(reference string) bool { return secretIn(reference) == jobToken }
	switch {
	case token.s == "":
		c.grant("github_token", "unset", c.at, "makes the action use its app's token, which writes contents, issues and pull requests whatever permissions says").Tier = tier.Write
	case len(holes) != 1 || len(holes[0].references) != 1 || !isJobs(holes[0].references[0]):
		c.grant("github_token", c.pinned(token.s), token.span(), "gives the agent a token that permissions does not limit").Tier = tier.Write
	}
}

// coreTools are those that --tools can take away.
const coreTools = "Bash Read Edit Write Glob Grep WebFetch WebSearch"

// readLimits applies the flags that take tools or settings away. The table has made items of them.
func (c *claudeStep) readLimits(options []option) {
	for _, flag := range options {
		listed := strings.ReplaceAll(flag.value(), ",", " ")
		switch {
		case len(c.holesIn(listed)) > 0:
		case flag.name == "--setting-sources" && (len(flag.values) > 0 || c.command != nil):
			c.session.LoadsProject = wordlist.Has(listed, "project")
		case flag.name == "--tools" && !wordlist.Has(listed, "default"):
			absent := collect.Where(strings.Fields(coreTools), func(tool string) bool { return !wordlist.Has(listed, tool) })
			c.session.Given = append(c.session.Given, agent.Listed(agent.Deny, absent...)...)
		}
	}
}

func (c *claudeStep) readOwnFlags(options []option) {
	var servers []text
	for _, flag := range options {
		switch {
		case wordlist.Has(allowFlags, flag.name):
			c.addRules(&c.allow, flag.values)
		case wordlist.Has(denyFlags, flag.name):
			c.addRules(&c.deny, flag.values)
			c.file.Lists[agent.Deny] = flag.at
		case flag.name == "--mcp-config":
			servers = append(servers, flag.values...)
		case flag.name == "--dangerously-skip-permissions":
		default:
			for _, value := range flag.values {
				c.readFlagValue(flag.name, value)
			}
		}
	}
	// This one outranks --permission-mode, wherever it stands.
	if flag, lifts := collect.First(options, func(o option) bool { return o.name == "--dangerously-skip-permissions" }); lifts {
		c.mode = &document.Node{Kind: document.String, Text: "bypassPermissions", Span: flag.at}
	}
	isInline := func(config text) bool { return strings.HasPrefix(config.trimmed().s, "{") }
	configs, before := collect.Groups(servers, isInline), len(c.file.Items)
	for _, config := range configs[true] {
		c.addServers("--mcp-config", config)
	}
	// The action drops the files once it has a server to merge.
	if c.command != nil || !slices.ContainsFunc(c.file.Items[before:], func(item agent.Item) bool { return item.Kind == agent.Server }) {
		for _, config := range configs[false] {
			c.addServers("--mcp-config", config)
		}
	}
}

func (c *claudeStep) readFlagValue(name string, value text) {
	if name == "--settings" {
		c.addSettings(name, value)
		return
	}
	c.reviewHoles(name, value, true)
	switch {
	case name == "--add-dir":
		c.directories = append(c.directories, value.node(c.opaque(value.s)))
	case len(c.holesIn(value.s)) == 0:
		c.mode = value.node(value.s)
	}
}

func (c *claudeStep) addSettings(key string, value text) {
	if value.s == "" {
		return
	}
	if root := c.readJSON(key, value, document.JSON); root != nil {
		c.session.Settings = append(c.session.Settings, root)
	}
}

func (c *claudeStep) addServers(key string, config text) {
	if config.s != "" {
		mcp.AddServers(c.source, c.file, c.readJSON(key, config, document.JSON).Get("mcpServers"))
	}
}

// addRules reads words as the client reads a list of tools.
func (c *claudeStep) addRules(list *[]*document.Node, words []text) {
	if c.command == nil {
		words = collect.Flat(words, func(word text) []text { return word.split(",") })
		if len(words) > 0 {
			words = []text{join(words, ",")}
		}
	}
	for _, piece := range collect.Flat(words, piecesOf) {
		c.reviewHoles(c.argumentsKey(), piece, true)
		tool, _, _ := strings.Cut(piece.s, "(")
		spelled := c.opaque(piece.s)
		if list == &c.allow && piece.s == tool+"()" {
			spelled = tool // unlike a settings file, a flag takes that for the whole tool
		}
		if len(c.holesIn(tool)) == 0 && claude.IsRuleText(piece.s) {
			*list = append(*list, piece.node(spelled))
		}
	}
}

func piecesOf(list text) []text {
	return collect.Map(rule.SplitExact(list.s), func(piece rule.Piece) text { return list.slice(piece.Offset, piece.Offset+len(piece.Text)).trimmed() })
}
