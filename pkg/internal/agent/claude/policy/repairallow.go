package policy

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// These are the steps of a repair that concern allow rules.

// removeClutter deletes what the client saved by mistake. To mend its spelling would make it a grant.
func (r *repairer) removeClutter() error {
	return r.removeAllows(func(allow *listed) bool {
		isClutter := allow.Kind == rule.Command && allow.isClutter() && !r.wishes.Leaves(allow.Text, agent.DeadRule)
		if isClutter {
			r.done("removed %s from allow, which %s", allow.Text, allow.Dead.Reason)
		}
		return isClutter
	})
}

func (r *repairer) removeAllows(unwanted func(*listed) bool) (err error) {
	gone := map[*document.Node]bool{}
	for i, own := range r.ownRules() {
		gone[r.nodes[i]] = own.isAllow() && unwanted(own)
	}
	list := r.doc.Root.Get("permissions", agent.Allow.String())
	r.draft, err = r.edited(document.RemoveItems(list, func(item *document.Node) bool { return gone[item] }))
	return err
}

// closeRules takes each tier-4 rule below that tier, or says why it cannot.
func (r *repairer) closeRules() error {
	assessments, err := r.Assess()
	if err != nil {
		return err
	}
	destructive := collect.Where(assessments, func(a agent.Assessment) bool {
		return a.Tier == tier.Destructive && !r.wishes.Leaves(a.Rule.Text, agent.Tier4Allowed)
	})
	if r.wishes.Ask {
		return r.moveToAsk(collect.Set(destructive, func(a agent.Assessment) string { return a.Rule.Text }))
	}
	var deny, ask []string
	cause := map[string]string{}
	for _, a := range destructive {
		if deny, ask = append(deny, a.Deny...), append(ask, a.Ask...); !a.Closable() {
			r.left("%s %s, and %s", a.Rule.Text, a.Effect, a.Advice)
		}
		for _, text := range slices.Concat(a.Deny, a.Ask) {
			cause[text] = a.Rule.Text
		}
	}
	s := r.newSearch()
	denies, asks := s.neededDenies(collect.Unique(deny)), r.parse(agent.Ask, collect.Unique(ask)...)
	if !s.Lasts() {
		return wildcard.ErrBudget
	}
	for _, guard := range denies {
		r.done("added %s to deny, for %s", guard.Text, cause[guard.Text])
	}
	for _, guard := range asks {
		r.done("added %s to ask, for %s, as a destructive flag can hide behind others in one word", guard.Text, cause[guard.Text])
	}
	r.draft, err = r.with(slices.Concat(denies, asks))
	return err
}

// moveToAsk takes rules out of allow. One goes into ask unless it would override a milder allow rule there.
func (r *repairer) moveToAsk(wanted map[string]bool) error {
	var moved []string
	err := r.removeAllows(func(allow *listed) bool {
		if wanted[allow.Text] {
			moved = append(moved, allow.Text)
		}
		return wanted[allow.Text]
	})
	if err != nil {
		return err
	}
	s := r.newSearch()
	var asks ruleList
	for _, ask := range r.parse(agent.Ask, collect.Unique(moved)...) {
		alone := newRuleSet(ruleList{ask}).atLeast(agent.Ask)
		overrides := func(other *listed) bool {
			return other.isAllow() && len(other.regions) > 0 && s.overridingGuards(other, alone) != nil
		}
		// Outside the project the client asks anyway, and inside it such a rule would prompt for every file.
		if isFileTool := ask.Kind == rule.WholeTool && rule.PathTool(ask.Tool) != ""; isFileTool || slices.ContainsFunc(r.rules().all(), overrides) {
			r.done("removed %s from allow; the client asks by itself, and an ask rule would hold back milder calls too", ask.Text)
			continue
		}
		r.done("moved %s from allow to ask", ask.Text)
		asks = append(asks, ask)
	}
	if !s.Lasts() {
		return wildcard.ErrBudget
	}
	r.draft, err = r.with(asks)
	return err
}
