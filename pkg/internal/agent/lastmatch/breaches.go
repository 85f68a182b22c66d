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

// target is what a demand forbids on one surface.
type target struct {
	surface  string
	patterns []wildcard.Pattern
	// forbids confirms a call, where patterns match more than the rule does.
	forbids func(agent.Call) bool
}

// Breaches returns a call for each grant of this file that auto-approves what the demand forbids.
func (p *policy) Breaches(demand agent.Demand) ([]agent.Breach, error) {
	budget := wildcard.NewBudget()
	common := p.ownTable("")
	var breaches []agent.Breach
	reported := map[string]bool{}
	for _, name := range agentsOf(p.own) {
		table := p.ownTable(name)
		targets, err := p.targets(demand, table, budget)
		if err != nil {
			return nil, err
		}
		for _, t := range targets {
			v := table.view(t.surface)
			for at, grant := range v.rules {
				own := grant.Span.File == p.own.File.Path && grant.Agent == name
				byDefault := name == "" && grant.IsBuiltin() && p.defaultOwner() == p.own
				blamed := grant.rule()
				if grant.IsBuiltin() {
					blamed = p.defaultRule()
				}
				if grant.verdict != agent.Allow || grant.moot || reported[blamed.Text] || name == "" && !own && !byDefault {
					continue
				}
				call, found, err := p.breach(table, v, at, t, budget)
				if err != nil {
					return nil, err
				}
				// An agent's block can uncover a common rule by replacing the guards after it.
				if found && (own || byDefault || grant.Agent == "" && !grant.IsBuiltin() && common.verdict(call).Verdict != agent.Allow) {
					if blamed.Span.File != p.own.File.Path {
						blamed.Span = p.own.anchor()
					}
					breaches, reported[blamed.Text] = append(breaches, agent.Breach{Rule: blamed, Example: call}), true
				}
			}
		}
	}
	return breaches, nil
}

// breach returns a call of the target that the rule at a place approves.
func (p *policy) breach(table *Table, v *view, at int, t target, budget *wildcard.Budget) (agent.Call, bool, error) {
	grant := v.rules[at]
	r := v.decides(at)
	r.none = v.Floored
	var values, inner []string
	for _, pattern := range t.patterns {
		value, found, err := r.within(pattern).witness(budget)
		if err != nil {
			return agent.Call{}, false, err
		}
		if inner = append(inner, pattern.Fill("x")); found {
			values = append(values, value)
		}
	}
	switch {
	case v.Kind == Commands:
		if len(values) > 0 {
			values = append(slices.Clone(p.catalogue.Examples(t.patterns)), values...)
		}
		// Rules see the text as typed, so other spellings get past a guard that stops the plain one.
		for _, command := range inner {
			if !table.allowsThrough(grant.Entry, agent.Call{Tool: t.surface, Input: command}) {
				values = append(values, prove.Disguises(p.catalogue, grant.patterns, command)...)
				if program, rest, _ := strings.Cut(command, " "); grant.patterns[0].Prefix() == "" {
					values = append(values, "command "+command, strings.TrimSpace("'"+program+"' "+rest))
				}
			}
		}
	case t.forbids != nil:
		values = append(values, grant.patterns[0].Fill("x"))
	case v.Probed:
		values = append(values, inner...)
	}
	for _, value := range values {
		for _, call := range p.calls(t.surface, value) {
			if table.allowsThrough(grant.Entry, call) && (t.forbids == nil || t.forbids(call)) {
				return call, true, nil
			}
		}
	}
	return agent.Call{}, false, nil
}

// targets maps a demand to this client's surfaces.
func (p *policy) targets(demand agent.Demand, table *Table, budget *wildcard.Budget) ([]target, error) {
	for _, forbidden := range demand.Patterns {
		if name, isMCP := mcpname.Parse(forbidden.Tool); isMCP {
			return p.mcpTargets(name, table, budget)
		}
	}
	var targets []target
	for _, surface := range p.client.Surfaces() {
		for _, forbidden := range demand.Patterns {
			if forbidden.Tool == p.client.Surface(surface).Demanded {
				targets = append(targets, p.target(surface, forbidden))
			}
		}
	}
	return targets, nil
}

func (p *policy) target(surface string, forbidden agent.Pattern) target {
	if forbidden.Only == nil {
		return target{surface: surface, patterns: forbidden.Inputs}
	}
	paths := target{surface: surface, forbids: func(call agent.Call) bool { return forbidden.Only(call.Input) }}
	for _, glob := range forbidden.Inputs {
		paths.patterns = append(paths.patterns, wildcard.StarsAndMarks(p.client.PathValue(surface, glob.String())))
	}
	return paths
}

func (p *policy) mcpTargets(name mcpname.Name, table *Table, budget *wildcard.Budget) ([]target, error) {
	surface, value := p.client.MCPTool(name.Server, cmp.Or(name.Tool, "*"))
	if !strings.Contains(surface, "*") {
		return []target{{surface: surface, patterns: Patterns(value)}}, nil
	}
	// One more tool key makes the surfaces inside it and outside it separate classes.
	marker := &Table{client: p.client}
	marker.tools.add(0, Patterns(surface))
	names, err := surfaceNames(budget, table, marker)
	var targets []target
	for _, name := range names {
		if matchesAny(marker.tools.patterns, name) && !slices.Contains(p.client.Surfaces(), name) {
			targets = append(targets, target{surface: name, patterns: []wildcard.Pattern{wildcard.Literal(value)}})
		}
	}
	return targets, err
}
