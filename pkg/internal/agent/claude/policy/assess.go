package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/parallel"
)

const (
	noDenyCloses = `no deny rule can close it: narrow it, remove it, or move it to "ask"`
	denyCancels  = `no deny rule can close it and leave it any use: remove it, or move it to "ask"`
	inPlanMode   = "Sessions start in plan mode, where the client may hold this call back until it leaves that mode."
)

// assessor rates allow rules, and keeps what their guards have in common.
type assessor struct {
	*analysis
	guards cover
	// neighbours holds the command guards by program.
	neighbours map[string][]*neighbour
}

// A long list is rated in shares, side by side. Their number is fixed, because
// each has a work budget and the outcome must not depend on the machine.
const (
	shares        = 4
	smallestShare = 16
)

func (p *policy) Assess() ([]agent.Assessment, error) {
	allows := p.own().where((*entry).isAllow)
	parts := slices.Collect(slices.Chunk(allows, max(smallestShare, len(allows)/shares+1)))
	results, errs := make([][]agent.Assessment, len(parts)), make([]error, len(parts))
	parallel.Each(len(parts), func(i int) { results[i], errs[i] = p.assessEach(parts[i]) })
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return slices.Concat(results...), nil
}

func (p *policy) assessEach(allows entries) ([]agent.Assessment, error) {
	a := &assessor{analysis: p.analyse(), guards: cover{p.rules(), (*entry).isGuard}}
	assessments := make([]agent.Assessment, 0, len(allows))
	done := make(map[identity]int, len(allows))
	for i, e := range allows {
		if a.err != nil {
			break
		}
		if first, repeated := done[e.identity()]; repeated {
			assessments = append(assessments, assessments[first])
			assessments[i].Rule = e.source
			continue
		}
		done[e.identity()] = i
		assessment := a.assess(e)
		assessment.Rule = e.source
		if assessment.Tier == tier.Destructive && len(assessment.Deny) == 0 {
			assessment.Advice = cmp.Or(assessment.Advice, noDenyCloses)
		}
		if assessment.Tier == tier.Destructive && p.config.Mode == "plan" {
			assessment.Notes = append(slices.Clip(assessment.Notes), inPlanMode)
		}
		assessments = append(assessments, assessment)
	}
	return finish(a.analysis, assessments)
}

func (a *assessor) assess(e *entry) agent.Assessment { return a.dormant(e, a.live(e)) }

// live rates a rule by the calls that run under it.
func (a *assessor) live(e *entry) agent.Assessment {
	switch {
	case len(e.regions) == 0 || isClutter(&e.Rule):
		return a.idle(e)
	case e.regions[0].realm == commands:
		return a.command(e)
	case e.regions[0].realm.isFiles():
		return a.files(e)
	}
	grant := a.grant(a.approver(e))
	call, found := a.first(grant.Approves, a.made(e.regions, a.guards))
	switch {
	case !found:
		return a.idle(e)
	case e.Kind == rule.Domain:
		return prove.Rated(a.catalogue.Host(e.Host.String()), call)
	default:
		return grant.Tool(e.Tool, call)
	}
}

// grant returns what rates a rule under which the client runs the calls that approves picks.
func (a *assessor) grant(approves func(agent.Call) bool) prove.Grant {
	// The search for deny rules asks about the same calls again.
	answers := map[agent.Call]bool{}
	return prove.Grant{Catalogue: a.catalogue, Approves: func(call agent.Call) bool {
		answer, known := answers[call]
		if !known {
			answer = a.spend(callCost) && approves(call)
			answers[call] = answer
		}
		return answer
	}}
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

// hasRival reports whether anything but e may approve one of e's commands.
func (a *assessor) hasRival(e *entry) bool {
	// The client approves no more under one plain prefix than under another that matches too.
	isRival := func(other *entry) bool {
		return other != e && other.isAllow() && (!other.isPlainPrefix() || !e.isPlainPrefix())
	}
	return a.config.Mode == "acceptEdits" || a.rules().spaces()[e.regions[0].space].byStart().crowd > smallCrowd ||
		slices.ContainsFunc(e.regions, func(r *region) bool { return len(a.near(a.rules(), isRival, r)) > 0 })
}

func (a *assessor) command(e *entry) agent.Assessment {
	approves := func(call agent.Call) bool { return a.client.Verdict(call) == agent.Allow }
	if a.hasRival(e) {
		approves = a.approver(e)
	}
	grant := a.grant(approves)
	grant.Fallback = func() (agent.Call, bool) { return a.first(approves, a.made(e.regions, a.guards)) }
	grant.Deny = func(patterns []string) []string { return a.missing(a.spell(e.Tool, patterns)) }
	commands := agent.Pattern{Kind: rule.KindOf(e.Tool), Tool: e.Tool, Inputs: commandPatterns(e)}
	assessment, reach := grant.Commands(commands)
	if reach.Example == "" {
		idle := a.idle(e)
		idle.Tier = cmp.Or(reach.Tier, idle.Tier)
		return idle
	}
	if reach.Tier == tier.Destructive {
		assessment.Notes = a.misses(e.Tool, reach)
		assessment.Deny, assessment.Advice = a.closeCommand(e, reach, func(command string) bool { return grant.Approves(commands.Call(command)) })
	}
	return assessment
}

func (a *assessor) files(e *entry) agent.Assessment {
	grant := a.grant(a.approver(e))
	// Any rule for much of the project takes in a .env, so its secrets count only against a rule that names them.
	namesSecret := e.Kind == rule.File && a.catalogue.Path(e.Tool == "Edit", strings.TrimPrefix(e.Specifier, "/")).Tier == tier.Destructive
	sensitive := slices.DeleteFunc(slices.Collect(a.known(e)), func(call agent.Call) bool {
		in, _ := locate(call.Input)
		return in == projectFiles && !namesSecret
	})
	ordinary := slices.Collect(a.made(e.demanded(), a.guards))
	assessment, found := grant.Worst(slices.Concat(sensitive, ordinary))
	if !found {
		return a.idle(e)
	}
	if assessment.Tier != tier.Destructive {
		return assessment
	}
	// Nearly every skill lists the bare file tools, for one turn and for the project's files.
	if e.Kind == rule.WholeTool && !a.isSettings() {
		call := rule.Call(assessment.Example.Tool, "notes.txt")
		usual := prove.Rated(prove.Rate(a.catalogue, call), call)
		if a.client.Verdict(call) != agent.Allow {
			usual.Example = agent.Call{}
		}
		usual.Escapes = []agent.Escape{{Example: assessment.Example, Effect: assessment.Effect}}
		return usual
	}
	assessment.Deny = a.closeReads(grant, sensitive, ordinary)
	return assessment
}
