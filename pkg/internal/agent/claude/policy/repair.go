package policy

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// repairer carries a repair through its steps. Each step judges the result of the last.
type repairer struct {
	*draft
	wishes agent.Wishes
	result agent.Repair
}

// Repair implements agent.Repairer.
func (p *Policy) Repair(data []byte, wishes agent.Wishes) (agent.Repair, error) {
	if !p.isSettings() {
		return agent.Repair{}, nil
	}
	if data == nil {
		data = []byte("{}\n")
	}
	first, err := p.draftOf(data)
	if err != nil {
		return agent.Repair{}, err
	}
	r := &repairer{draft: first, wishes: wishes}
	// A required guard may itself need mending.
	for _, step := range []func() error{r.mendDeadGuards, r.addRequired, r.mendDeadGuards, r.removeClutter, r.closeRules} {
		if err := step(); err != nil {
			return agent.Repair{}, err
		}
	}
	r.result.Left = collect.Unique(r.result.Left)
	if !bytes.Equal(r.file.Document.Data, data) {
		r.result.Data = r.file.Document.Data
	}
	return r.result, nil
}

// draft is a settings file part of the way through a repair, with the policy that it then has.
type draft struct {
	*Policy
	doc *document.Document
	// nodes has one node of doc for each of the policy's own rules.
	nodes []*document.Node
}

// draftOf returns this configuration with data as this file.
func (p *Policy) draftOf(data []byte) (*draft, error) {
	doc, err := document.ParseJSON(p.file.Path, data, document.JSON)
	if err != nil {
		return nil, err
	}
	config, file := p.config, *p.file
	file.Document = doc.Keep()
	config.Rules = slices.DeleteFunc(slices.Clone(config.Rules), func(r agent.Rule) bool { return r.Span.File == file.Path })
	var nodes []*document.Node
	for list := agent.Allow; list <= agent.Deny; list++ {
		for _, node := range doc.Root.Get("permissions", list.String()).Elements() {
			if node.Is(document.String) {
				config.Rules = append(config.Rules, agent.Rule{Text: node.Text, Verdict: list, Span: node.Span})
				nodes = append(nodes, node)
			}
		}
	}
	return &draft{New(config, &file, p.catalogue), doc, nodes}, nil
}

func (d *draft) edited(edits []document.Edit) (*draft, error) {
	if len(edits) == 0 {
		return d, nil
	}
	return d.draftOf(d.doc.Apply(edits...))
}

// with returns the draft with guards at the end of their lists.
func (d *draft) with(guards ruleList) (*draft, error) {
	guards = d.withoutOverrides(guards)
	for _, list := range [...]agent.Verdict{agent.Ask, agent.Deny} {
		texts := guards.where(func(r *listed) bool { return r.List == list }).texts()
		edits, err := d.doc.Append([]string{"permissions", list.String()}, texts)
		if err != nil {
			return nil, err
		}
		d, err = d.edited(edits)
		if err != nil {
			return nil, err
		}
	}
	return d, nil
}

func (r *repairer) done(format string, args ...any) {
	r.result.Done = append(r.result.Done, fmt.Sprintf(format, args...))
}

func (r *repairer) left(format string, args ...any) {
	r.result.Left = append(r.result.Left, fmt.Sprintf(format, args...))
}

// mendDeadGuards gives dead guards the spelling that works. One that matches
// something all the same stays beside it, because to drop that would widen.
func (r *repairer) mendDeadGuards() error {
	s, own := r.newSearch(), r.ownRules()
	negations := own.where((*listed).isNegation)
	var edits []document.Edit
	var added ruleList
	planned := map[agent.Rule]bool{}
	for i, guard := range own {
		var spellings ruleList
		for _, spelling := range r.spellingsToAdd(s, guard) {
			if !planned[spelling.Source] {
				planned[spelling.Source] = true
				spellings = append(spellings, spelling)
			}
		}
		followsNegations := negations == nil || guard.Position > negations[len(negations)-1].Position
		switch written := strings.Join(spellings.texts(), " and "); {
		case spellings == nil:
		// In place, a later negation could take part of the new rule back.
		case followsNegations && s.isReplaceable(guard):
			r.done("replaced %s with %s in %s", guard.Text, written, guard.List)
			edits = append(edits, document.Replace(r.nodes[i], spellings[0].Text))
			added = append(added, spellings[1:]...)
		default:
			r.done("added %s to %s, to do what %s appears to", written, guard.List, guard.Text)
			added = append(added, spellings...)
		}
	}
	if !s.Lasts() {
		return wildcard.ErrBudget
	}
	replaced, err := r.edited(edits)
	if err != nil {
		return err
	}
	r.draft, err = replaced.with(added)
	return err
}

// spellingsToAdd returns the rules that mend a dead guard, and notes one that only a person can mend.
func (r *repairer) spellingsToAdd(s *search, guard *listed) ruleList {
	switch dead := guard.Dead; {
	case !guard.isGuard() || dead == nil || dead.Quiet || r.wishes.Leaves(guard.Text, agent.DeadRule):
	case len(dead.Spellings) == 0:
		r.left("%s %s: %s", guard.Text, dead.Reason, dead.Advice)
	case slices.ContainsFunc(r.parse(guard.List, dead.Spellings...), (*listed).isNegation):
		r.left("%s %s, and to mend it would widen access: %s if that is meant", guard.Text, dead.Reason, dead.Fix())
	default:
		return r.withoutOverrides(s.missingSpellings(guard))
	}
	return nil
}

// addRequired adds the required guards that are not met, with their negations where those widen nothing.
func (r *repairer) addRequired() error {
	gaps, err := r.Gaps(r.wishes.Required)
	if err != nil {
		return err
	}
	required := r.parseRequired(r.wishes.Required)
	var guards, negations ruleList
	for _, gap := range gaps {
		switch guard := required[gap.Required]; {
		case gap.Exception != nil && guard.Kind != rule.File:
			r.left("%s in ask overrides the required deny %s: remove it", gap.Exception.Text, guard.Text)
		case strings.Contains(guard.Text, secret.Placeholder):
			r.left("%s is required, but the manifest holds it with a secret masked: add it to %s by hand", guard.Text, guard.List)
		default:
			guards, negations = append(guards, guard), append(negations, guard.negations.rules...)
		}
	}
	if len(negations) > 0 {
		both := slices.Concat(guards, negations).inOrder()
		widens, err := r.wouldWiden(both)
		if err != nil {
			return err
		}
		if !widens {
			guards = both
		}
	}
	for _, guard := range guards {
		r.done("added %s to %s, as required", guard.Text, guard.List)
	}
	r.draft, err = r.with(guards)
	return err
}

// wouldWiden reports whether to add rules would take back part of one of the draft's path guards, dead-looking ones too.
func (d *draft) wouldWiden(rules ruleList) (bool, error) {
	next, err := d.with(rules)
	if err != nil {
		return false, err
	}
	s := next.newSearch()
	widens := slices.ContainsFunc(d.ownRules(), func(guard *listed) bool {
		asStrict := next.rules().where(func(r *listed) bool { return r.List >= guard.List && next.owns(r) })
		return guard.isGuard() && guard.Kind == rule.File && !guard.isNegation() && s.cover(guard.regions, asStrict) == nil
	})
	return wildcard.Answer(s.Budget, widens)
}
