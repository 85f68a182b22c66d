// Package graph draws what a configuration lets an agent reach: the agent, its
// servers and rules, and what each of those can get at.
package graph

import (
	"slices"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

// Graph is a forest three levels deep.
type Graph struct {
	agents   []*Node
	findings []finding.Finding
}

// kind says what a node is. A server's capabilities have the kinds of agent.CapabilityKind, and a rule its verdict.
type kind string

const (
	agentNode  kind = "agent"
	serverNode kind = "server"
	groupNode  kind = "group"
	scriptNode kind = "script"
	askNode    kind = "ask"
	denyNode   kind = "deny"
	moreNode   kind = "more"
)

// facts is what every format says of a node.
type facts struct {
	ID    string `json:"id"`
	Kind  kind   `json:"kind"`
	Label string `json:"label"`
	// Detail says what the node runs or permits.
	Detail string     `json:"detail,omitempty"`
	File   string     `json:"file,omitempty"`
	Line   int        `json:"line,omitempty"`
	Tier   *tier.Tier `json:"tier,omitempty"`
	// Disabled marks a server that is switched off.
	Disabled bool `json:"disabled,omitempty"`
	// Risk is the worst severity among Findings, which index the graph's and include those of the nodes below.
	Risk     finding.Severity `json:"risk,omitempty"`
	Findings []int            `json:"findings,omitempty"`
}

// Node is an agent, or something that it can reach.
type Node struct {
	facts
	Children []*Node `json:"children,omitempty"`
	// rank orders the children of an agent.
	rank int
}

func newNode(kind kind, label, detail string, at finding.Span, findings ...int) *Node {
	findings = slices.Clone(findings) // finish sorts them
	return &Node{facts: facts{Kind: kind, Label: label, Detail: detail, File: at.File, Line: at.Line, Findings: findings}}
}

func (n *Node) add(child *Node) *Node {
	n.Children = append(n.Children, child)
	return child
}

// finish numbers the nodes, and passes findings and risk up to the agents.
func (g *Graph) finish() {
	count := 0
	var visit func(n *Node)
	visit = func(n *Node) {
		count++
		n.ID = "n" + strconv.Itoa(count)
		slices.SortStableFunc(n.Children, func(a, b *Node) int { return a.rank - b.rank })
		for _, child := range n.Children {
			visit(child)
			n.Findings = append(n.Findings, child.Findings...)
		}
		slices.Sort(n.Findings)
		n.Findings = slices.Compact(n.Findings)
		for _, i := range n.Findings {
			n.Risk = max(n.Risk, g.findings[i].Severity)
		}
	}
	for _, n := range g.agents {
		visit(n)
	}
}

// summary counts the servers and findings.
func (g *Graph) summary() string {
	children := collect.Flat(g.agents, func(n *Node) []*Node { return n.Children })
	servers := collect.Where(children, func(n *Node) bool { return n.Kind == serverNode })
	disabled := collect.Where(servers, func(n *Node) bool { return n.Disabled })
	parts := []string{phrase.Plural(len(g.agents), "agent"), phrase.Plural(len(servers)-len(disabled), "server")}
	if len(disabled) > 0 {
		parts = append(parts, phrase.Plural(len(disabled), "disabled server"))
	}
	bySeverity := collect.Groups(g.findings, func(found finding.Finding) finding.Severity { return found.Severity })
	for severity := finding.Error; severity >= finding.Notice; severity-- {
		if count := len(bySeverity[severity]); count > 0 {
			parts = append(parts, phrase.Plural(count, severity.String()))
		}
	}
	if len(g.findings) == 0 {
		parts = append(parts, "no findings")
	}
	return strings.Join(parts, ", ")
}

// checks returns the names of the checks that a node itself fails, unlike the nodes below it.
func (g *Graph) checks(n *Node) []string {
	below := map[int]bool{}
	for _, child := range n.Children {
		for _, i := range child.Findings {
			below[i] = true
		}
	}
	own := collect.Where(n.Findings, func(i int) bool { return !below[i] })
	names := collect.Map(own, func(i int) string { return g.findings[i].Check })
	return collect.Unique(names)
}

func place(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// kindWords says what a node is.
func (f facts) kindWords() string {
	if f.Disabled {
		return "disabled " + string(f.Kind)
	}
	return string(f.Kind)
}
