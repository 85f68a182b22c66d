package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/parallel"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

const (
	noDenyCloses = `no deny rule can close it: narrow it, remove it, or move it to "ask"`
	denyCancels  = `no deny rule can close it and leave it any use: remove it, or move it to "ask"`
	inPlanMode   = "Sessions start in plan mode, where the client may hold this call back until it leaves that mode."
)

// assessor rates allow rules.
type assessor struct {
	*search
	// guardsByProgram holds the live command guards, and purposes what each was written to stop. Both are for notes.
	guardsByProgram map[string]ruleList
	purposes        map[*listed]string
}

// A long list is rated in shares, side by side. Their number follows the list, because
// each has a work budget and the outcome must not depend on the machine.
const (
	mostShares    = 4
	smallestShare = 16
)

// Assess implements agent.Solver.
func (p *Policy) Assess() ([]agent.Assessment, error) {
	allows := p.ownRules().where((*listed).isAllow)
	assessments := make([]agent.Assessment, len(allows))
	errs := make([]error, min(mostShares, len(allows)/smallestShare+1))
	parallel.Each(len(errs), func(share int) {
		a := &assessor{search: p.newSearch()}
		known := map[identity]agent.Assessment{}
		// The rules are dealt out in turn, because costly ones tend to stand together.
		for i := share; i < len(allows) && a.Lasts(); i += len(errs) {
			assessment, repeated := known[allows[i].identity()]
			if !repeated {
				assessment = a.assess(allows[i])
				known[allows[i].identity()] = assessment
			}
			assessment.Rule = allows[i].Source
			assessments[i] = assessment
		}
		_, errs[share] = wildcard.Answer(a.Budget, assessments)
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return assessments, nil
}

func (a *assessor) assess(allow *listed) agent.Assessment {
	if len(allow.regions) == 0 || allow.isClutter() {
		return a.rateUnused(allow)
	}
	assessment := a.rateByCalls(allow)
	// Where only the client's own caution holds a rule back, as with Bash(eval *), another version may honour it.
	if written := a.rateByText(allow, assessment.Tier); written.Tier == tier.Destructive {
		assessment = agent.Assessment{
			Tier:   tier.Destructive,
			Effect: "names a call that " + written.Reason + ", although today's client still asks",
			Advice: "remove it, since another version of the client may honour it",
		}
	}
	if assessment.Tier == tier.Destructive && !assessment.Closable() {
		assessment.Advice = cmp.Or(assessment.Advice, noDenyCloses)
	}
	if assessment.Tier == tier.Destructive && a.config.Mode == "plan" {
		assessment.Notes = append(assessment.Notes, inPlanMode)
	}
	return assessment
}

// rateByCalls rates a rule by the calls that run under it.
func (a *assessor) rateByCalls(allow *listed) agent.Assessment {
	switch kind := allow.regions[0].kind; {
	case kind == commands:
		return a.rateCommands(allow)
	case kind.isFiles():
		return a.rateFiles(allow)
	}
	grant := a.grant(a.approvedBy(allow))
	call, found := a.firstCall(grant.Approves, a.madeUp(allow.regions, a.guards()))
	switch {
	case !found:
		return a.rateUnused(allow)
	case allow.Kind == rule.Domain:
		return prove.Rated(a.catalogue.Host(allow.Host.String()), call)
	default:
		return grant.Tool(allow.Tool, call)
	}
}

// rateByText rates what a rule names and no guard stops, if its tier by calls shows that little of that runs.
func (a *assessor) rateByText(allow *listed, byCalls tier.Tier) tier.Rating {
	switch {
	case allow.Kind == rule.Command && byCalls == tier.Unclassified:
		unguarded := func(command string) bool { return a.Spend(callCost) && a.isUnguarded(rule.Call(allow.Tool, command)) }
		return a.catalogueFor(allow.Tool).Worst(allow.Patterns, unguarded).Rating
	case allow.isEditPath() && byCalls <= tier.ReadOnly && a.overridingGuards(allow, a.guards()) == nil:
		return a.rateNamedPath(allow)
	}
	return tier.Rating{}
}

func (a *assessor) rateNamedPath(r *listed) tier.Rating {
	return a.catalogue.Path(r.Tool == "Edit", strings.TrimPrefix(r.Specifier, "/"))
}

// rateUnused rates a rule under which no call was found to run.
func (a *assessor) rateUnused(allow *listed) agent.Assessment {
	switch {
	case allow.isNegation():
		return agent.Assessment{Tier: tier.ReadOnly, Effect: "only takes back part of an earlier rule"}
	case a.overridingGuards(allow, a.guards()) != nil:
		return agent.Assessment{Tier: tier.ReadOnly, Effect: "approves nothing while the guards beside it stay"}
	}
	return agent.Assessment{Effect: "approves no call that we know of in today's client"}
}

// grant returns what rates a rule under which the client runs the calls that approves picks.
func (a *assessor) grant(approves callTest) prove.Grant {
	// The search for deny rules asks about the same calls again.
	answers := map[agent.Call]bool{}
	return prove.Grant{Catalogue: a.catalogue, Approves: func(call agent.Call) bool {
		answer, known := answers[call]
		if !known {
			answer = a.Spend(callCost) && approves(call)
			answers[call] = answer
		}
		return answer
	}}
}

// othersMayApprove reports whether the mode or another rule may approve a command of allow that allow itself does not.
func (a *assessor) othersMayApprove(allow *listed) bool {
	if a.config.Mode == "acceptEdits" || a.rules().crowd(allow.regions[0].space) > eval.SmallCrowd {
		return true // in a crowd, it is quicker to assume so than to look
	}
	others := a.rules().where(func(r *listed) bool {
		// The client approves no more under one plain prefix than under another that matches too.
		bothPlain := r.isPlainPrefix() && allow.isPlainPrefix()
		return r != allow && r.isAllow() && !bothPlain
	})
	return slices.ContainsFunc(allow.regions, func(reg *region) bool { return len(a.regionsNear(reg, others)) > 0 })
}

func (a *assessor) rateCommands(allow *listed) agent.Assessment {
	approves := a.client.Allows
	if a.othersMayApprove(allow) {
		approves = a.approvedBy(allow)
	}
	grant := a.grant(approves)
	grant.Fallback = func() (agent.Call, bool) { return a.firstCall(approves, a.madeUp(allow.regions, a.guards())) }
	grant.Deny = func(patterns []string) []string { return a.neededDenies(a.spellDenies(allow.Tool, patterns)).texts() }
	pattern := agent.Pattern{Kind: rule.KindOf(allow.Tool), Tool: allow.Tool, Inputs: allow.commandPatterns()}
	assessment, reach := grant.Commands(pattern)
	switch {
	case reach.Example == "":
		assessment = a.rateUnused(allow)
		assessment.Tier = cmp.Or(reach.Tier, assessment.Tier)
	case reach.Tier == tier.Destructive:
		assessment.Notes = a.nearMiss(allow.Tool, reach)
		a.closeCommands(&assessment, allow, reach, grant.Approves)
	}
	return assessment
}

func (a *assessor) rateFiles(allow *listed) agent.Assessment {
	grant := a.grant(a.approvedBy(allow))
	// Any rule for much of the project takes in a .env, so its secrets count only against a rule that names them.
	namesSecret := allow.Kind == rule.File && a.rateNamedPath(allow).Tier == tier.Destructive
	sensitive := slices.DeleteFunc(slices.Collect(a.realistic(allow)), func(call agent.Call) bool {
		kind, _ := splitAnchor(call.Input)
		return kind == projectFiles && !namesSecret
	})
	ordinary := slices.Collect(a.madeUp(allow.regionsToCover(), a.guards()))
	worst, found := grant.Worst(slices.Concat(sensitive, ordinary))
	switch {
	case !found:
		return a.rateUnused(allow)
	case worst.Tier != tier.Destructive:
		return worst
	case allow.Kind != rule.WholeTool || a.isSettings():
		worst.Deny = a.denyReads(grant, sensitive, ordinary)
		return worst
	}
	// Nearly every skill lists the bare file tools, for one turn and for the project's files. So the worst is only an escape.
	call := rule.Call(worst.Example.Tool, "notes.txt")
	usual := prove.Rated(prove.Rate(a.catalogue, call), call)
	if !a.client.Allows(call) {
		usual.Example = agent.Call{}
	}
	usual.Escapes = []agent.Escape{{Example: worst.Example, Effect: worst.Effect}}
	return usual
}
