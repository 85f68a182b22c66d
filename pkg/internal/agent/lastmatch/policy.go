package lastmatch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Policy is what a Client gives each file that can hold rules.
type Policy interface {
	agent.Policy
	agent.OrderedPolicy
	agent.Solver
	agent.Linter
	agent.Repairer
}

var _ Policy = (*policy)(nil)

// policy is one file's part in its revision.
type policy struct {
	*revision
	own *Layer
}

// analysis is a policy at work on one question.
type analysis struct {
	*policy
	*search
}

// analyse starts a question.
func (p *policy) analyse() analysis {
	p.trimTables()
	return analysis{p, newSearch()}
}

// ownTable returns the rules in force for an agent in this file's folder.
func (p *policy) ownTable(agentName string) *Table {
	return p.table(session{p.own.File.Dir, agentName})
}

// Patterns returns the calls of the client's own tools that a rule matches.
func (p *policy) Patterns(rule agent.Rule) []agent.Pattern {
	return collect.Map(toolsMatching(rule.Ordered.Tool, p.client.toolNames()), func(tool string) agent.Pattern {
		inputs := p.client.Compile(tool, &Rule{OrderedRule: *rule.Ordered})
		return agent.Pattern{Kind: p.client.tool(tool).Kind, Tool: tool, Inputs: inputs}
	})
}

// Decide returns the verdict for the agent that the file defines, or else for the one that a session starts with.
func (p *policy) Decide(call agent.Call) agent.Decision {
	call.Tool = p.client.ToolName(cmp.Or(call.Tool, Shell))
	stack := p.stack(p.own.File.Dir)
	name := cmp.Or(p.own.Agent, chosenAgent(stack), p.client.DefaultAgent)
	table, whyBuiltin := p.ownTable(name), ""
	isDiscarded := func(layer *Layer) bool { return layer.Discarded }
	if at := slices.IndexFunc(stack, isDiscarded); at >= 0 {
		whyBuiltin = ", because the client discards " + stack[at].File.Path
		table = newTable(p.client, slices.DeleteFunc(slices.Clone(stack), isDiscarded), name)
	}
	decision := agent.Decision{Verdict: agent.Allow, Tier: p.rate(call).Tier}
	for _, lookup := range p.client.Judge(table, call) {
		part := agent.Part{Text: lookup.Text, Verdict: lookup.Verdict, Reason: lookup.Reason}
		part.Tier = p.rate(agent.Call{Tool: lookup.Tool, Input: lookup.Text}).Tier
		for _, rule := range lookup.Matches {
			if !rule.IsBuiltin() {
				part.Matches = append(part.Matches, rule.forGate())
			}
		}
		switch winner := lookup.Winner(); {
		case part.Reason != "":
		case winner.Action != lookup.Verdict:
			part.Reason = "yoloMode turns every ask into allow"
		case winner.IsBuiltin():
			part.Reason = "the built-in rule " + winner.String() + " decides" + whyBuiltin
		default:
			part.Rule = &part.Matches[len(part.Matches)-1]
		}
		decision.Verdict, decision.Parts = max(decision.Verdict, part.Verdict), append(decision.Parts, part)
	}
	return decision
}

// rate returns the tier of a call.
func (p *policy) rate(call agent.Call) tier.Rating {
	switch tool := p.client.tool(call.Tool); {
	case tool.Kind.IsFile():
		return p.catalogue.Path(tool.Kind == agent.Write, agent.Display(agent.Absolute(agent.Root, call.Input)))
	case tool.Kind != agent.Other:
		return prove.Rate(p.catalogue, agent.Call{Kind: tool.Kind, Input: call.Input})
	case tool.DemandName != "":
		return p.catalogue.Tool(tool.DemandName)
	case tool.servesMCP():
		server, name, _ := strings.Cut(strings.Replace(call.Input, ":", "_", 1), "_")
		return p.catalogue.MCPTool(server, name)
	}
	if server, name, found := strings.Cut(call.Tool, "_"); found && !slices.Contains(p.client.toolNames(), call.Tool) {
		return p.catalogue.MCPTool(server, name)
	}
	return tier.Rating{}
}

// defaultOwner returns the file that answers for what the built-in rules allow
// in this file's folder: the one that turns asks off, or else its last configuration file.
func (p *policy) defaultOwner() *Layer {
	for _, layer := range slices.Backward(p.stack(p.own.File.Dir)) {
		file := layer.File
		configuresFolder := (file.Main || file.Session) && !file.Absent && !file.Broken && file.Dir == p.own.File.Dir
		if layer.SkipAsks != nil || p.client.AllowsByDefault && configuresFolder {
			return layer
		}
	}
	return nil
}

// defaultRule is the made-up rule under which the built-in ones are reported.
func (p *policy) defaultRule() agent.Rule { return prove.DefaultRule(Shell, p.own.anchor()) }
