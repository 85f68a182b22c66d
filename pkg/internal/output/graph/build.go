package graph

import (
	"fmt"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
)

// configuration is one agent's part of the graph.
type configuration struct {
	node   *Node
	groups map[string]*Node
	// servers is keyed by the name that rules use.
	servers map[string][]*Node
}

// Build lays out the engine's survey.
func Build(survey *engine.Survey) *Graph {
	g := &Graph{findings: survey.Findings}
	var all []*configuration
	// Servers come first, so that a rule finds its server in any configuration.
	for _, surveyed := range survey.Configurations {
		n := newNode(agentNode, labelOf(surveyed.Configuration), "", finding.Span{}, surveyed.Findings...)
		c := &configuration{node: n, groups: map[string]*Node{}, servers: map[string][]*Node{}}
		for _, item := range surveyed.Items {
			g.addItem(c, item)
		}
		all = append(all, c)
	}
	for i, surveyed := range survey.Configurations {
		for _, rule := range surveyed.Rules {
			all[i].addRule(rule, all)
		}
	}
	for _, root := range survey.Roots {
		all[0].group("file roots", rootRank).add(newNode(kind(agent.UsesPath), root.Subject, "", root.Span, root.Findings...))
	}
	for _, c := range all {
		if len(c.node.Children) > 0 || len(c.node.Findings) > 0 {
			g.agents = append(g.agents, c.node)
		}
	}
	g.finish()
	return g
}

func labelOf(c agent.Configuration) string {
	label := strings.TrimSpace(c.Agent + " " + c.Name)
	if c.Dir != "." && c.Dir != "" {
		label += " in " + c.Dir
	}
	return label
}

// The order of an agent's children.
const (
	serverRank = iota * 100
	ruleRank
	grantRank
	rootRank
	guardRank
)

func (c *configuration) group(label string, rank int) *Node {
	if c.groups[label] == nil {
		c.groups[label] = c.node.add(newNode(groupNode, label, "", finding.Span{}))
		c.groups[label].rank = rank
	}
	return c.groups[label]
}

func (g *Graph) addItem(c *configuration, item engine.SurveyedItem) {
	n := newNode(kind(item.Kind), item.Subject, item.Effect, item.Span, item.Findings...)
	n.Tier = &item.Tier
	if item.Kind != agent.Server {
		c.group("settings and hooks", grantRank).add(n)
		return
	}
	server := c.node.add(n)
	server.Kind, server.Label, server.rank = serverNode, item.Name, serverRank
	if item.Disabled { // no rule applies to it
		server.Disabled, server.Tier, server.rank = true, nil, serverRank+1
		return
	}
	name := mcpname.Plain(item.Name)
	c.servers[name] = append(c.servers[name], server)
	for _, capability := range item.Reach {
		n := server.add(newNode(kind(capability.Kind), capability.Name, "", item.Span))
		if capability.Risk != "" {
			n.Findings = g.causedBy(capability, item.Findings)
		}
	}
	for _, script := range item.Scripts {
		server.add(newNode(scriptNode, script, "", item.Span))
	}
}

// causedBy picks, from a server's findings, those that a risky capability raised.
func (g *Graph) causedBy(capability agent.Capability, findings []int) []int {
	const most = 200 // past it, the server alone carries them
	var named, ofKind []int
	for _, i := range findings[:min(len(findings), most)] {
		found := g.findings[i]
		same := found.Check == string(capability.Risk)
		switch {
		case capability.Kind == agent.UsesSecret && strings.Contains(found.Message, "("+capability.Name+")"),
			(same || capability.Kind == agent.UsesEndpoint) && strings.HasPrefix(found.Message, capability.Name+" "):
			named = append(named, i)
		case same:
			ofKind = append(ofKind, i)
		}
	}
	if len(named) > 0 {
		return named
	}
	return ofKind
}

func (c *configuration) addRule(rule engine.SurveyedRule, all []*configuration) {
	n := newNode(kind(rule.Verdict.String()), rule.Subject, rule.Effect, rule.Span, rule.Findings...)
	if rule.Verdict == agent.Allow {
		n.Tier = &rule.Tier
	}
	switch {
	case c.attach(rule, n, all):
	case rule.Verdict != agent.Allow:
		c.group("guards", guardRank).add(n)
	default:
		name, order := categoryOf(rule.Kind)
		label := fmt.Sprintf("%s, tier %d", name, rule.Tier)
		if rule.Tier == tier.Unclassified {
			label = name + ", unclassified"
		}
		group := c.group(label, ruleRank+10*order+tier.Destructive.Rank()-rule.Tier.Rank())
		group.Tier = &rule.Tier
		group.add(n)
	}
}

// attach puts a rule's node under each server that the rule names, and reports whether there is one.
func (c *configuration) attach(rule engine.SurveyedRule, n *Node, all []*configuration) bool {
	name, ok := mcpname.ParseRule(rule.Subject)
	if !ok {
		return false
	}
	scope := []*configuration{c}
	if rule.Typed {
		scope = all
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

// categoryOf names the group of a kind of call, and orders the groups.
func categoryOf(kind agent.CallKind) (name string, order int) {
	switch {
	case kind.IsCommand():
		return "shell", 0
	case kind.IsFile():
		return "files", 1
	case kind == agent.Fetch:
		return "web", 2
	case kind == agent.MCP:
		return "MCP tools", 3
	default:
		return "other tools", 4
	}
}
