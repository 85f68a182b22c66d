package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
)

// Options adds what the files do not say.
type Options struct {
	Catalogue *tier.Catalogue
	// Allow and Deny are rules in Claude Code's syntax, or server.tool or server/tool.
	Allow, Deny []string
	// Roots are the folders that the client exposes to its servers.
	Roots []string
}

// commandLine stands for the file of what Options adds.
const commandLine = "command line"

// HasServers reports whether files hold a live MCP server.
func HasServers(files []*agent.File) bool {
	return slices.ContainsFunc(files, func(file *agent.File) bool {
		return slices.ContainsFunc(file.Items, func(item agent.Item) bool { return item.Kind == agent.Server })
	})
}

// configuration is the files that one client loads in one folder, and their part of the graph.
type configuration struct {
	agent, dir string
	files      []*agent.File
	node       *node
	groups     map[string]*node
	// servers is keyed by the name that rules use.
	servers map[string][]*node
}

type builder struct {
	*Graph
	options        Options
	configurations []*configuration
}

// Build returns the graph of files. An error means that rating a rule exceeded the work budget.
func Build(files []*agent.File, options Options) (*Graph, error) {
	b := &builder{Graph: &Graph{}, options: options}
	b.gather(files)
	// Servers come first, so that a rule in another file finds its server.
	for _, c := range b.configurations {
		for _, file := range c.files {
			b.addItems(c, file)
		}
	}
	given := b.givenRules()
	for i, c := range b.configurations {
		files := c.files
		if i == 0 && len(given) > 0 {
			files = append(slices.Clip(files), &agent.File{Path: commandLine, Main: true, Rules: given})
		}
		if err := b.addRules(c, files, given); err != nil {
			return nil, err
		}
	}
	b.addRoots()
	for _, c := range b.configurations {
		if len(c.node.Children) > 0 || len(c.node.Findings) > 0 {
			b.agents = append(b.agents, c.node)
		}
	}
	b.finish()
	return b.Graph, nil
}

// gather sorts files into configurations. The first, which takes the options, is the root's Claude Code where there is one.
func (b *builder) gather(files []*agent.File) {
	type key struct{ agent, dir string }
	known := map[key]*configuration{}
	find := func(client, dir string) *configuration {
		if known[key{client, dir}] == nil {
			label := client
			if dir != "." {
				label += " in " + dir
			}
			c := &configuration{agent: client, dir: dir, node: newNode(agentNode, label, "", finding.Span{}), groups: map[string]*node{}, servers: map[string][]*node{}}
			known[key{client, dir}], b.configurations = c, append(b.configurations, c)
		}
		return known[key{client, dir}]
	}
	for _, file := range files {
		if !file.Absent {
			c := find(file.Agent, cmp.Or(file.Dir, "."))
			c.files = append(c.files, file)
		}
	}
	if len(known) == 0 {
		find(mcp.AnyClient, ".")
	}
	order := func(c *configuration) string {
		dir, client := "/"+c.dir, c.agent
		if c.dir == "." {
			dir = ""
		}
		if client == "claude" {
			client = ""
		}
		return dir + "\x00" + client
	}
	slices.SortFunc(b.configurations, func(x, y *configuration) int { return strings.Compare(order(x), order(y)) })
}

// The order of an agent's children.
const (
	serverRank = iota * 100
	ruleRank
	grantRank
	rootRank
	guardRank
)

func (c *configuration) group(label string, rank int) *node {
	if c.groups[label] == nil {
		c.groups[label] = c.node.add(newNode(groupNode, label, "", finding.Span{}))
		c.groups[label].rank = rank
	}
	return c.groups[label]
}

func (b *builder) addItems(c *configuration, file *agent.File) {
	bySubject := map[string][]int{}
	for _, problem := range file.Problems {
		if _, ofRule := mcpname.ParseRule(problem.Subject); ofRule && problem.Kind == agent.MCPAutoApprove {
			continue // it comes with its rule
		}
		if problem.Kind == agent.Invalid || problem.Kind == agent.PlaintextSecret || strings.HasPrefix(string(problem.Kind), "mcp-") {
			i := b.noteProblem(problem)
			bySubject[problem.Subject] = append(bySubject[problem.Subject], i)
			c.node.Findings = append(c.node.Findings, i)
		}
	}
	for _, item := range file.Items {
		subject := item.Subject(file.Path)
		switch {
		case item.Kind == agent.Server:
			b.addServer(c, item, bySubject[subject])
		case item.Grants:
			n := c.group("settings and hooks", grantRank).add(newNode(kind(item.Kind), subject, item.Effect, item.Span))
			b.rate(n, item.Tier, finding.Finding{Span: item.Span, Subject: subject, Message: subject + " " + item.Effect})
		}
	}
}

func (b *builder) addServer(c *configuration, item agent.Item, findings []int) {
	server := c.node.add(newNode(serverNode, item.Name, item.Effect, item.Span))
	server.Findings, server.Tier, server.rank = slices.Clone(findings), &item.Tier, serverRank
	c.servers[mcpname.Plain(item.Name)] = append(c.servers[mcpname.Plain(item.Name)], server)
	for _, capability := range item.Reach {
		n := server.add(newNode(kind(capability.Kind), capability.Name, "", item.Span))
		if capability.Risk != "" {
			n.Findings = b.causedBy(capability, findings)
		}
	}
	for _, script := range item.Scripts {
		if script.Digest != digest.Absent {
			server.add(newNode(scriptNode, script.Path, "", item.Span))
		}
	}
}

// causedBy picks, from a server's findings, those that a risky capability raised.
func (b *builder) causedBy(capability agent.Capability, findings []int) []int {
	const most = 200 // past it, the server alone carries them
	var named, ofKind []int
	for _, i := range findings[:min(len(findings), most)] {
		found := b.findings[i]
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

// rate sets a grant's tier, and at tier 4 gives it the finding that check would.
func (b *builder) rate(n *node, rating tier.Tier, found finding.Finding) {
	n.Tier = &rating
	if rating == tier.Destructive {
		found.Check, found.Severity, found.Tier = "tier4-allowed", finding.Warning, new(int(rating))
		n.Findings = append(n.Findings, b.note(found))
	}
}

func (b *builder) noteProblem(problem agent.Problem) int {
	severity := finding.Warning
	switch {
	case problem.Quiet || problem.Kind == agent.MCPNoAuth:
		severity = finding.Notice
	case problem.Kind == agent.Invalid || problem.Kind == agent.PlaintextSecret:
		severity = finding.Error
	}
	return b.note(finding.Finding{
		Check: string(problem.Kind), Severity: severity, Span: problem.Span,
		Subject: problem.Subject, Message: problem.Message, Fix: problem.Fix,
	})
}

func (b *builder) addRoots() {
	at := finding.Span{File: commandLine}
	for _, root := range b.options.Roots {
		n := b.configurations[0].group("file roots", rootRank).add(newNode(kind(agent.UsesPath), root, "", at))
		if problem, broad := mcp.PathProblem(root, at); broad {
			n.Findings = []int{b.noteProblem(problem)}
		}
	}
}
