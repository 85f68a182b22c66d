package lastmatch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Breaches returns a call for each grant of this file that auto-approves what the demand forbids.
func (p *policy) Breaches(demand agent.Demand) ([]agent.Breach, error) {
	a := p.analyse()
	var breaches []agent.Breach
	reported := map[string]bool{}
	for _, name := range agentsOf(p.own) {
		table := p.ownTable(name)
		for _, forbidden := range a.forbiddenValues(demand, table) {
			for _, grant := range table.rulesFor(forbidden.Tool).rules {
				blamed := p.blamedFor(grant.Rule)
				if !a.Lasts() || grant.verdict != agent.Allow || grant.ignored || reported[blamed.Text] {
					continue
				}
				if call, found := a.ownBreach(name, grant, forbidden); found {
					breaches, reported[blamed.Text] = append(breaches, agent.Breach{Rule: blamed, Example: call}), true
				}
			}
		}
		if !a.Lasts() {
			return nil, wildcard.ErrBudget
		}
	}
	return breaches, nil
}

// blamedFor returns a grant as this file reports it.
func (p *policy) blamedFor(grant *Rule) agent.Rule {
	if grant.IsBuiltin() {
		return p.defaultRule()
	}
	blamed := grant.forGate()
	if blamed.Span.File != p.own.File.Path {
		blamed.Span = p.own.anchor()
	}
	return blamed
}

// ownBreach returns a forbidden call that a grant approves for an agent, if this file answers for that.
func (a analysis) ownBreach(agentName string, grant *toolRule, forbidden agent.Pattern) (agent.Call, bool) {
	own := grant.Span.File == a.own.File.Path && grant.Agent == agentName
	byDefault := agentName == "" && grant.IsBuiltin() && a.defaultOwner() == a.own
	if agentName == "" && !own && !byDefault {
		return agent.Call{}, false
	}
	call, found := a.breach(a.ownTable(agentName), grant, forbidden)
	if own || byDefault || !found {
		return call, found
	}
	// An agent's block can uncover a common rule by replacing the guards after it.
	isCommon := grant.Agent == "" && !grant.IsBuiltin()
	return call, isCommon && a.ownTable("").decide(call).Verdict != agent.Allow
}

// breach returns a forbidden call that a grant approves.
func (a analysis) breach(table *Table, grant *toolRule, forbidden agent.Pattern) (agent.Call, bool) {
	var values, plain []string
	for _, pattern := range forbidden.Inputs {
		plain = append(plain, pattern.Fill("x"))
		if value, found := a.find(unasked(grant, pattern)); found {
			values = append(values, value)
		}
	}
	tool := grant.list.tool
	switch {
	case tool.Name == Shell:
		if len(values) > 0 {
			values = slices.Concat(a.catalogue.Examples(forbidden.Inputs), values)
		}
		for _, command := range plain {
			values = append(values, a.disguises(table, grant, command)...)
		}
	case forbidden.Only != nil:
		values = append(values, grant.patterns[0].Fill("x"))
	case tool.servesMCP():
		values = append(values, plain...)
	}
	for _, value := range values {
		for _, call := range a.client.calls(tool, value) {
			if table.allowsThrough(grant.Rule, call) && (forbidden.Only == nil || forbidden.Only(call.Input)) {
				return call, true
			}
		}
	}
	return agent.Call{}, false
}

// disguises returns other spellings of a command that a grant does not approve as it is.
// Rules see the text as typed, so these may get past a guard that stops the plain one.
func (p *policy) disguises(table *Table, grant *toolRule, command string) []string {
	if table.allowsThrough(grant.Rule, agent.Call{Tool: Shell, Input: command}) {
		return nil
	}
	spellings := prove.Disguises(p.catalogue, grant.patterns, command)
	if grant.patterns[0].Prefix() == "" {
		program, rest, _ := strings.Cut(command, " ")
		spellings = append(spellings, "command "+command, strings.TrimSpace("'"+program+"' "+rest))
	}
	return spellings
}

// forbiddenValues respells a demand for this client: each pattern has one of its tools, and that tool's values as Inputs.
func (a analysis) forbiddenValues(demand agent.Demand, table *Table) []agent.Pattern {
	for _, pattern := range demand.Patterns {
		if name, isMCP := mcpname.Parse(pattern.Tool); isMCP {
			return a.forbiddenMCP(name.Server, cmp.Or(name.Tool, mcpname.Every), table)
		}
	}
	var forbidden []agent.Pattern
	for _, tool := range a.client.Tools {
		for _, pattern := range demand.Patterns {
			if pattern.Tool != tool.DemandName {
				continue
			}
			values := slices.Clone(pattern.Inputs)
			if isGlob := pattern.Only != nil; isGlob {
				for i, glob := range values {
					values[i] = wildcard.StarsAndMarks(a.client.PathValue(tool.Name, glob.String()))
				}
			}
			forbidden = append(forbidden, agent.Pattern{Tool: tool.Name, Inputs: values, Only: pattern.Only})
		}
	}
	return forbidden
}

// forbiddenMCP is forbiddenValues for a server's tool. Either name may hold *.
func (a analysis) forbiddenMCP(server, tool string, table *Table) []agent.Pattern {
	if a.client.tool(MCP).servesMCP() {
		return []agent.Pattern{{Tool: MCP, Inputs: Patterns(server + ":" + tool)}}
	}
	// Here each of a server's tools is one of the client's.
	key := server + "_" + tool
	if !strings.Contains(key, "*") {
		return []agent.Pattern{{Tool: key, Inputs: Patterns("*")}}
	}
	var forbidden []agent.Pattern
	for _, name := range toolsMatching(key, a.distinctTools(a.client, slices.Concat(table.toolKeys.patterns, Patterns(key)))) {
		if !slices.Contains(a.client.toolNames(), name) {
			forbidden = append(forbidden, agent.Pattern{Tool: name, Inputs: []wildcard.Pattern{wildcard.Literal("*")}})
		}
	}
	return forbidden
}
