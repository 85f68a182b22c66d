package gemini

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/agent/ranked"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// client decides calls as Gemini CLI does.
type client struct {
	catalogue *tier.Catalogue
	dir       string
	// settings holds only the keys that bear on a verdict.
	settings *document.Node
	mode     string
	// hasCore and narrowsShell mark the lists that deny all that they do not name: tools.core, and a prefix in tools.allowed.
	hasCore, narrowsShell bool
	isHeadless            bool
	// isUnloaded says that the rules are in a file that the client does not read.
	isUnloaded bool
	// isWidest counts each rule that holds only in some sessions in the way that allows more.
	isWidest bool

	// rules holds each stored rule once it is parsed.
	rules *sync.Map
}

// Widest is for package ranked. A session that nobody attends cannot change its mode.
func (c *client) Widest() ranked.Client {
	widest := *c
	widest.isWidest = !c.isHeadless
	return &widest
}

func (c *client) parsed(stored agent.OrderedRule) *rule {
	known, found := c.rules.Load(stored)
	if !found {
		known, _ = c.rules.LoadOrStore(stored, parse(stored))
	}
	return known.(*rule)
}

// ruling is the verdict of the first rule that matches, or of the client's own rule where that ranks higher.
type ruling struct {
	agent.Part
	// rule is nil for one of the client's own.
	rule *rule
}

func (r ruling) has(option string) bool { return r.rule != nil && r.rule.has(option) }

// hasPattern reports whether the deciding rule is one for some calls only. That switches the client's own checks off.
func (r ruling) hasPattern() bool { return r.rule != nil && r.rule.Pattern != "" }

func (c *client) Decide(rules []*ranked.Rule, call agent.Call) agent.Decision {
	if c.isUnloaded {
		rules = nil
	}
	u := useOf(call)
	parts := []agent.Part{c.ruleOn(rules, u).Part}
	switch reason := c.whyAbsent(rules, u); {
	case reason != "":
		parts[0].Verdict, parts[0].Reason = agent.Deny, reason
	case u.tool == shellTool:
		parts = shellCheck{c, rules}.line(call.Input, true, 0).parts
	case call.Kind.IsFile():
		c.checkPath(&parts[0], call)
	}
	decision := ranked.Strictest(parts...)
	if decision.Tier = prove.Rate(c.catalogue, call).Tier; c.isHeadless && decision.Verdict == agent.Ask {
		decision.Verdict = agent.Deny
	}
	return decision
}

// readingTools run unasked in every mode.
const readingTools = "glob grep_search search_file_content list_directory read_file read_many_files google_web_search"

func (c *client) ruleOn(rules []*ranked.Rule, u use) ruling {
	part, first := ranked.Judge(rules, c.catalogue, u.Call, func(other *ranked.Rule) bool {
		// Most rules are a prefix of another command, which is quicker to see than to look them up.
		if other.Bounded && !strings.HasPrefix(u.Input, other.Ordered.Pattern) {
			return false
		}
		r := c.parsed(*other.Ordered)
		return r.applies(c) && r.matches(u)
	})
	found, rank := ruling{Part: part}, 0
	if first != nil {
		found.rule, rank = c.parsed(*first.Ordered), first.Rank
	}
	own := func(verdict agent.Verdict, reason string) ruling {
		part.Verdict, part.Rule, part.Reason = verdict, nil, reason
		return ruling{Part: part}
	}
	const trustedServers = 4200
	switch {
	case c.narrowsShell && u.tool == shellTool && rank < allowedList.priority-closes:
		return own(agent.Deny, "a command in tools.allowed denies every other")
	case c.hasCore && c.mode != plan && rank < coreList.priority-closes:
		return own(agent.Deny, "tools.core does not list it")
	case rank < trustedServers && c.trusts(u.server):
		return own(agent.Allow, "the settings trust its server, if only when nobody is there to ask")
	case first != nil:
		return found
	case c.mode == yolo:
		return own(agent.Allow, "yolo mode runs what no rule stops")
	case wordlist.Has(readingTools, u.tool):
		return own(agent.Allow, "Gemini CLI reads without asking")
	case c.mode == plan:
		return own(agent.Deny, "plan mode only reads")
	case c.mode == autoEdit && (u.Kind == agent.Write || u.Kind == agent.Fetch):
		return own(agent.Allow, "auto_edit mode edits and fetches without asking")
	case c.isHeadless:
		return own(agent.Deny, "no rule matches, and there is nobody to ask")
	}
	return own(agent.Ask, "no rule matches")
}

func lists(list *document.Node, wanted string) bool {
	return slices.ContainsFunc(list.Elements(), func(entry *document.Node) bool { return entry.Text == wanted })
}

func (c *client) trusts(server string) bool {
	if server == "" || c.mode == plan {
		return false
	}
	return mcp.IsTrusted(c.settings.Get("mcpServers", server, "trust")) || lists(c.settings.Get("mcp", "allowed"), server) ||
		c.settings.Get("mcp", "autoAllowInHeadless").IsTrue()
}

// classNames are what tools.core and tools.exclude also take for a tool.
var classNames = map[string]string{"read_file": "ReadFileTool", "write_file": "WriteFileTool", "replace": "EditTool", "web_fetch": "WebFetchTool"}

// whyAbsent says why the model is not offered a tool at all, or returns "".
func (c *client) whyAbsent(rules []*ranked.Rule, u use) string {
	isListed := func(l list) bool {
		return slices.ContainsFunc(rules, func(other *ranked.Rule) bool {
			if other.Rank != l.priority {
				return false
			}
			r := c.parsed(*other.Ordered)
			return !r.has("priority") && (r.Tool == u.tool || r.Tool == classNames[u.tool])
		})
	}
	name, _ := mcpname.Parse(u.Tool)
	server, selected := c.settings.Get("mcpServers", u.server), c.settings.Get("mcp", "allowed")
	switch {
	case isListed(excludeList):
		return "tools.exclude takes the tool away"
	case u.server == "" && c.hasCore && !isListed(coreList):
		return "tools.core does not list the tool"
	case u.server == "":
	case lists(c.settings.Get("mcp", "excluded"), u.server), len(selected.Elements()) > 0 && !lists(selected, u.server):
		return "the settings do not start that server"
	case lists(server.Get("excludeTools"), name.Tool), server.Get("includeTools") != nil && !lists(server.Get("includeTools"), name.Tool):
		return "the server's settings take that tool away"
	}
	return ""
}

const buildFiles = `BUILD WORKSPACE .bazelrc .blazerc Makefile makefile GNUmakefile CMakeLists.txt package.json package-lock.json pnpm-lock.yaml yarn.lock bun.lockb
	setup.py setup.cfg pyproject.toml go.mod go.sum Cargo.toml Cargo.lock pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts Dockerfile Containerfile`

func (c *client) checkPath(part *agent.Part, call agent.Call) {
	base := path.Base(call.Input)
	switch {
	case !c.isInWorkspace(call.Input, c.settings.Get("context", "includeDirectories").Elements()):
		part.Verdict, part.Reason = agent.Deny, "the path is outside the workspace"
	case base == ".env" || slices.Contains(strings.Split(path.Clean(call.Input), "/"), ".git"):
		part.Verdict, part.Reason = agent.Deny, "Gemini CLI keeps its file tools from that path"
	case call.Kind == agent.Write && (wordlist.Has(buildFiles, base) || wordlist.Has(".bzl .bazel .mk .cmake", path.Ext(base))) && part.Verdict == agent.Allow:
		part.Verdict, part.Reason = agent.Ask, "Gemini CLI always asks before it writes a build file"
	}
}

func (c *client) isInWorkspace(name string, further []*document.Node) bool {
	project := path.Join(agent.Root, c.dir)
	target := agent.Absolute(project, name)
	return agent.Inside(project, target) ||
		slices.ContainsFunc(further, func(dir *document.Node) bool { return agent.Inside(agent.Absolute(project, dir.Str()), target) })
}
