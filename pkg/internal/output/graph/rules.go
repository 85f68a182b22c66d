package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/policy"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

func listRule(text string, verdict agent.Verdict, at finding.Span) agent.Rule {
	return agent.Rule{Text: text, Tool: rule.Parse(text, verdict).Tool, Verdict: verdict, Span: at}
}

// givenRules returns the options' rules in Claude Code's syntax.
func (b *builder) givenRules() []agent.Rule {
	known := map[string]bool{}
	for _, c := range b.configurations {
		for name := range c.servers {
			known[name] = true
		}
	}
	var rules []agent.Rule
	add := func(texts []string, verdict agent.Verdict) {
		for _, text := range texts {
			for _, spelling := range respell(strings.TrimSpace(text), known) {
				rules = append(rules, listRule(spelling, verdict, finding.Span{File: commandLine}))
			}
		}
	}
	add(b.options.Allow, agent.Allow)
	add(b.options.Deny, agent.Deny)
	return rules
}

// respell turns server.tool, server/tool and a server's bare name into Claude Code's rules. A * for the server means each one.
func respell(text string, servers map[string]bool) []string {
	server, tool := text, "*"
	switch i := strings.LastIndexAny(text, "./:"); {
	case mcpname.Is(text) || strings.Contains(text, "("):
		return []string{text}
	case text == "*" || servers[mcpname.Plain(text)]:
	case i > 0 && i < len(text)-1:
		server, tool = text[:i], text[i+1:]
	default:
		return []string{text}
	}
	names := []string{mcpname.Plain(server)}
	if server == "*" {
		names = slices.Sorted(maps.Keys(servers))
	}
	for i, name := range names {
		names[i] = mcpname.Name{Server: name, Tool: tool}.String()
	}
	return names
}

// addRules draws the rules of one configuration's files.
func (b *builder) addRules(c *configuration, files []*agent.File, given []agent.Rule) error {
	// The options' rules act together with the lists that every session loads.
	shared := slices.Clone(given)
	for _, file := range c.files {
		if _, ordered := file.Policy.(agent.OrderedPolicy); file.Main && !ordered {
			shared = append(shared, file.Rules...)
		}
	}
	for _, file := range files {
		if _, ordered := file.Policy.(agent.OrderedPolicy); !ordered && len(file.Rules) > 0 && (file.Policy == nil || len(given) > 0) {
			config := eval.Config{Rules: shared}
			if !file.Main {
				config.Rules = slices.Concat(shared, file.Rules)
			}
			judged := *file
			judged.Policy = policy.New(config, &judged, b.options.Catalogue)
			file = &judged
		}
		if file.Policy == nil || file.Broken {
			continue
		}
		if err := b.addAllows(c, file); err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
		b.addGuards(c, file)
	}
	return nil
}

func (b *builder) addAllows(c *configuration, file *agent.File) error {
	assessments, err := prove.Assess(file, b.options.Catalogue)
	if err != nil {
		return err
	}
	whole := map[string]int{}
	for _, problem := range mcp.RuleProblems(file) {
		whole[problem.Subject] = b.noteProblem(problem)
	}
	for _, assessed := range assessments {
		allow := assessed.Rule
		allow.Span.File = file.Path // Read may have renamed the file since its policy was made
		n := newNode(allowNode, allow.Text, assessed.Effect, allow.Span)
		if i, found := whole[allow.Text]; found {
			n.Tier, n.Findings = &assessed.Tier, []int{i}
		} else {
			fix := assessed.Advice
			if len(assessed.Deny) > 0 {
				fix = cmp.Or(fix, "deny "+phrase.Enumerate(assessed.Deny)+", or narrow the rule")
			}
			b.rate(n, assessed.Tier, finding.Finding{
				Span: allow.Span, Subject: allow.Text, Message: allow.Text + " " + assessed.Effect, Example: assessed.Example.Example(), Fix: fix,
			})
		}
		if !b.attach(c, allow, n) {
			name, order := categoryOf(allow)
			label := fmt.Sprintf("%s, tier %d", name, assessed.Tier)
			if assessed.Tier == tier.Unclassified {
				label = name + ", unclassified"
			}
			group := c.group(label, ruleRank+10*order+tier.Destructive.Rank()-assessed.Tier.Rank())
			group.Tier = &assessed.Tier
			group.add(n)
		}
	}
	return nil
}

func (b *builder) addGuards(c *configuration, file *agent.File) {
	lists, _ := file.Policy.(agent.ListPolicy)
	for _, guard := range file.Rules {
		if guard.Verdict == agent.Allow || lists != nil && lists.Role(guard.Text, guard.Verdict) == agent.Inert {
			continue
		}
		n := newNode(denyNode, guard.Text, "", guard.Span)
		if guard.Verdict == agent.Ask {
			n.Kind = askNode
		}
		if !b.attach(c, guard, n) {
			c.group("guards", guardRank).add(n)
		}
	}
}

// attach puts a rule's node under each server that the rule names, and reports whether there is one.
func (b *builder) attach(c *configuration, named agent.Rule, n *node) bool {
	name, ok := mcpname.ParseRule(named.Text)
	if !ok {
		return false
	}
	scope := []*configuration{c}
	if named.Span.File == commandLine {
		scope = b.configurations
	}
	attached := false
	for _, c := range scope {
		for _, server := range c.servers[name.Server] {
			server.add(new(*n))
			attached = true
		}
	}
	return attached
}

// categoryOf groups the tools of every agent, and orders the groups.
func categoryOf(allow agent.Rule) (name string, order int) {
	switch tool := strings.ToLower(allow.Tool); tool {
	case "bash", "shell", "powershell", "monitor":
		return "shell", 0
	case "read", "edit", "write", "multiedit", "notebookedit", "glob", "grep", "find", "ls", "list", "path", "external_directory":
		return "files", 1
	case "webfetch", "websearch":
		return "web", 2
	default:
		if strings.HasPrefix(tool, "mcp") {
			return "MCP tools", 3
		}
		return "other tools", 4
	}
}
