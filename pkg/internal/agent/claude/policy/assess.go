package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/tier"
)

const (
	noDenyCloses = `no deny rule can close it: narrow it, remove it, or move it to "ask"`
	denyCancels  = `no deny rule can close it and leave it any use: remove it, or move it to "ask"`
)

// assessor rates allow rules, and keeps what their guards have in common.
type assessor struct {
	*analysis
	guards cover
	// neighbours holds the command guards by program.
	neighbours map[string][]*neighbour
}

func (p *policy) Assess() ([]agent.Assessment, error) {
	a := &assessor{analysis: p.analyse(), guards: cover{p.rules(), (*entry).isGuard}}
	var assessments []agent.Assessment
	for _, e := range p.own().where((*entry).isAllow) {
		if a.err != nil {
			break
		}
		assessment := a.assess(e)
		assessment.Rule = e.source
		if assessment.Tier == tier.Destructive && len(assessment.Deny) == 0 {
			assessment.Advice = cmp.Or(assessment.Advice, noDenyCloses)
		}
		assessments = append(assessments, assessment)
	}
	return finish(a.analysis, assessments)
}

func (a *assessor) assess(e *entry) agent.Assessment {
	switch {
	case len(e.regions) == 0 || isClutter(&e.Rule):
		return a.idle(e)
	case e.regions[0].realm == commands:
		return a.command(e)
	case e.regions[0].realm.isFiles():
		return a.files(e)
	}
	call, found := a.first(a.approver(e), a.made(e.regions, a.guards))
	if !found {
		return a.idle(e)
	}
	return rated(a.rateWhole(e), call)
}

func rated(rating tier.Rating, example agent.Call) agent.Assessment {
	reason := cmp.Or(rating.Reason, "runs calls that are not classified")
	return agent.Assessment{Tier: rating.Tier, Effect: reason + " without asking", Example: example}
}

// idle rates a rule under which no call was found to run.
func (a *assessor) idle(e *entry) agent.Assessment {
	switch {
	case e.isNegation():
		return agent.Assessment{Tier: tier.ReadOnly, Effect: "only takes back part of an earlier rule"}
	case a.overriders(e, a.guards) != nil:
		return agent.Assessment{Tier: tier.ReadOnly, Effect: "approves nothing while the guards beside it stay"}
	}
	return agent.Assessment{Effect: "approves no call that we know of in today's client"}
}

// worst returns the call on a file of the highest tier that passes test. The earliest wins a tie.
func (a *analysis) worst(test func(agent.Call) bool, calls []agent.Call) (worst tier.Rating, example agent.Call, found bool) {
	for _, call := range calls {
		if found && worst.Tier == tier.Destructive || !a.spend(callCost) {
			break
		}
		rating := a.catalogue.Path(call.Tool != "Read", call.Input)
		if (!found || rating.Tier.Rank() > worst.Tier.Rank()) && test(call) {
			worst, example, found = rating, call, true
		}
	}
	return worst, example, found
}

// rateWhole rates a rule for hosts, tools, skills or subagents by its own pattern.
func (p *policy) rateWhole(e *entry) tier.Rating {
	switch {
	case e.Kind == rule.Domain:
		return p.catalogue.Host(e.Host.String())
	case strings.HasPrefix(e.Tool, "mcp__"):
		server, tool, _ := strings.Cut(strings.TrimPrefix(e.Tool, "mcp__"), "__")
		return p.catalogue.MCPTool(server, tool)
	}
	return p.catalogue.Tool(e.Tool)
}

func (a *assessor) command(e *entry) agent.Assessment {
	approves := a.approver(e)
	call := func(command string) agent.Call { return agent.Call{Tool: e.Tool, Input: command} }
	runs := func(command string) bool { return a.spend(callCost) && approves(call(command)) }
	reach := a.catalogueFor(e.Tool).Admits(commandPatterns(e), runs)
	if reach.Example == "" {
		made, found := a.first(approves, a.made(e.regions, a.guards))
		if !found {
			idle := a.idle(e)
			if reach.Tier != tier.Unclassified {
				idle.Tier = reach.Tier
			}
			return idle
		}
		reach.Rating, reach.Example = a.catalogueFor(e.Tool).Command(made.Input), made.Input
	}
	assessment := rated(reach.Rating, call(reach.Example))
	for _, escape := range reach.Escapes {
		deny := a.missing(a.spell(e.Tool, escape.Deny))
		assessment.Escapes = append(assessment.Escapes, agent.Escape{Example: call(escape.Example), Effect: escape.Reason + " without asking", Deny: deny})
	}
	if reach.Tier == tier.Destructive {
		assessment.Notes = a.misses(e.Tool, reach)
		assessment.Deny, assessment.Advice = a.closeCommand(e, reach, runs)
	}
	return assessment
}

func (a *assessor) files(e *entry) agent.Assessment {
	approves := a.approver(e)
	// Any rule for much of the project takes in a .env, so its secrets count only against a rule that names them.
	namesSecret := e.Kind == rule.File && a.catalogue.Path(e.Tool == "Edit", strings.TrimPrefix(e.Specifier, "/")).Tier == tier.Destructive
	sensitive := slices.DeleteFunc(slices.Collect(a.known(e)), func(call agent.Call) bool {
		in, _ := locate(call.Input)
		return in == projectFiles && !namesSecret
	})
	ordinary := slices.Collect(a.made(e.demanded(), a.guards))
	worst, call, found := a.worst(approves, slices.Concat(sensitive, ordinary))
	if !found {
		return a.idle(e)
	}
	assessment := rated(worst, call)
	if worst.Tier == tier.Destructive {
		assessment.Deny = a.closeReads(approves, sensitive, ordinary)
	}
	return assessment
}
