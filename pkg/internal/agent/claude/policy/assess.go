package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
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
	approves, rating := a.approver(e), a.rateWhole(e)
	call, found := a.first(approves, a.made(e.regions, a.guards))
	if !found {
		return a.idle(e)
	}
	if server, tool, isMCP := splitMCP(e.Tool); isMCP && rating.Tier == tier.Destructive && strings.Trim(tool, "*") == "" {
		worst, runs := a.first(approves, slices.Values(destructiveTools(server)))
		if !runs {
			return rated(tier.Rating{Reason: "calls the server's other tools"}, call)
		}
		call = worst
	}
	return rated(rating, call)
}

func splitMCP(name string) (server, tool string, isMCP bool) {
	rest, isMCP := strings.CutPrefix(name, "mcp__")
	server, tool, _ = strings.Cut(rest, "__")
	return server, tool, isMCP
}

// destructiveTools returns the tier-4 tools of a server that is known for them.
// A repository does not list a server's tools, so for most the names are typical ones.
func destructiveTools(server string) []agent.Call {
	tools := "delete_resource execute_command"
	switch name := strings.ToLower(server); {
	case strings.HasSuffix(name, "github"):
		tools = "delete_repository delete_file"
	case strings.HasSuffix(name, "playwright"):
		tools = "browser_run_code"
	case strings.HasSuffix(name, "supabase"):
		tools = "execute_sql apply_migration delete_branch"
	case name == "ide":
		tools = "executeCode"
	}
	var calls []agent.Call
	for tool := range strings.FieldsSeq(tools) {
		calls = append(calls, agent.Call{Tool: "mcp__" + server + "__" + tool})
	}
	return calls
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
	if e.Kind == rule.Domain {
		return p.catalogue.Host(e.Host.String())
	}
	return p.catalogue.Tool(e.Tool)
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
	call := func(command string) agent.Call { return agent.Call{Tool: e.Tool, Input: command} }
	// The search for deny rules asks about the same commands again.
	answers := map[string]bool{}
	runs := func(command string) bool {
		answer, known := answers[command]
		if !known {
			answer = a.spend(callCost) && approves(call(command))
			answers[command] = answer
		}
		return answer
	}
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
	if worst.Tier != tier.Destructive {
		return assessment
	}
	// Nearly every skill lists the bare file tools, for one turn and for the project's files.
	if e.Kind == rule.WholeTool && !a.isSettings() {
		call.Input = "notes.txt"
		usual := rated(a.catalogue.Path(call.Tool != "Read", call.Input), call)
		if a.client.Verdict(call) != agent.Allow {
			usual.Example = agent.Call{}
		}
		usual.Escapes = []agent.Escape{{Example: assessment.Example, Effect: assessment.Effect}}
		return usual
	}
	assessment.Deny = a.closeReads(approves, sensitive, ordinary)
	return assessment
}
