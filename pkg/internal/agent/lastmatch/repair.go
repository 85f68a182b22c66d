package lastmatch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// step is one edit that a repair may make.
type step struct {
	// edit returns the edited file. It is nil, or returns nil, where the edit cannot be written.
	edit func() []byte
	// done describes the edit, and left what remains if it is not made.
	done, left string
	// added is how many more rules the file must have afterwards.
	added int
	// moved is the rule that must no longer be shadowed afterwards, or nil.
	moved *Rule
}

// Repair mends dead guards, moves shadowed ones and adds the denies that close
// a rule. Each edit is read back, and kept only if it loosens no verdict.
// Required guards are in Claude Code's syntax, and do not apply here.
func (p *policy) Repair(data []byte, wishes agent.Wishes) (agent.Repair, error) {
	var repair agent.Repair
	if data == nil || p.own.File.Broken {
		return repair, nil
	}
	s := newSearch()
	for current := p.withContent(data); current != nil; {
		current = analysis{current, s}.advance(&repair, wishes)
	}
	if !s.Lasts() {
		if repair.Data == nil {
			return agent.Repair{}, wildcard.ErrBudget
		}
		repair.Left = []string{"the " + wildcard.ErrBudget.Error() + "; run fix again for the rest"}
	}
	return repair, nil
}

// advance makes the first step that works, and returns the policy after it, or nil where none does.
func (a analysis) advance(repair *agent.Repair, wishes agent.Wishes) *policy {
	repair.Left = nil
	for _, plan := range []func(agent.Wishes) []step{a.stepsForDefects, a.stepsForGrants} {
		for _, s := range plan(wishes) {
			if next := a.try(s); next != nil {
				repair.Data, repair.Done = next.own.File.Document.Data, append(repair.Done, s.done)
				return next
			}
			repair.Left = append(repair.Left, s.left)
		}
	}
	return nil
}

// withContent returns the policy with other content for this file, or nil if that is not valid.
func (p *policy) withContent(data []byte) *policy {
	path := p.own.File.Path
	source := agent.Source{Files: snapshot.FromFiles(map[string]string{path: string(data)}), Catalogue: p.catalogue}
	layer, _ := p.client.load(source, path)
	if layer.File.Document == nil || layer.File.Defect() != nil {
		return nil
	}
	return &policy{revision: p.replacing(layer), own: layer}
}

// try returns the policy after a step, or nil if the step does not do its job or widens access.
func (a analysis) try(s step) *policy {
	if s.edit == nil || !a.Lasts() {
		return nil
	}
	data := s.edit()
	if data == nil || !a.Spend(len(data)) {
		return nil
	}
	next := a.withContent(data)
	if next == nil || len(next.own.written()) != len(a.own.written())+s.added {
		return nil
	}
	failed := false
	a.compare(a.revision, next.revision, next.own, func(d difference) { failed = failed || d.loosens() })
	if !failed && s.moved != nil {
		stillShadowed := func(d *Defect) bool { return d.shadowedBy != nil && d.rule.identity() == s.moved.identity() }
		failed = slices.ContainsFunc(analysis{next, a.search}.defects(), stillShadowed)
	}
	if failed || !a.Lasts() {
		return nil
	}
	return next
}

func (a analysis) stepsForDefects(wishes agent.Wishes) []step {
	doc := a.own.File.Document.Open()
	var steps []step
	// Going backwards keeps the order of the rules that land behind the same one.
	for _, d := range slices.Backward(a.defects()) {
		s := step{left: d.Message + "; " + d.Fix}
		switch {
		case wishes.Leaves(d.Subject, d.Kind) || d.Kind == agent.RedundantRule:
			continue
		case d.Mend != nil:
			s.edit, s.done = func() []byte { return doc.Apply(*d.Mend) }, "mended "+d.Subject
			if d.rule == nil {
				s.added = 1
			}
		case d.shadowedBy == nil:
		case d.rule.Action < d.shadowedBy.Action:
			s.left = fmt.Sprintf("%s works only after %s; moving it there would widen access", d.rule, d.shadowedBy)
		default:
			s.edit = func() []byte { return moveAfter(doc, d.rule, d.shadowedBy) }
			s.done, s.moved = fmt.Sprintf("moved %s after %s", d.rule, d.shadowedBy), d.rule
		}
		steps = append(steps, s)
	}
	return steps
}

func (a analysis) stepsForGrants(wishes agent.Wishes) []step {
	var steps []step
	for _, r := range a.rateAll() {
		switch {
		case wishes.Leaves(r.Rule.Text, agent.Tier4Allowed):
		case wishes.Ask && r.Tier == tier.Destructive && r.rule != nil && r.rule.at.Value.Str() == agent.Allow.String():
			steps = append(steps, a.askStep(r))
		case len(r.denyPatterns) > 0:
			steps = append(steps, a.guardStep(r, agent.Deny, r.denyPatterns))
		case len(r.askPatterns) > 0: // these land before the denies, which so keep the last word
			steps = append(steps, a.guardStep(r, agent.Ask, r.askPatterns))
		case r.Advice != "":
			steps = append(steps, step{left: r.Rule.Text + " " + r.Effect + "; " + r.Advice})
		}
	}
	return steps
}

// askStep makes an allow rule ask.
func (p *policy) askStep(r *rated) step {
	doc, action := p.own.File.Document.Open(), r.rule.at.Value
	written := string(doc.Data[action.Start:action.End])
	edit := document.Edit{Start: action.Start, End: action.End, Text: strings.Replace(written, agent.Allow.String(), agent.Ask.String(), 1)}
	s := step{done: fmt.Sprintf("made %s ask", r.rule), left: fmt.Sprintf("%s %s; make it ask", r.rule, r.Effect)}
	if edit.Text != written {
		s.edit = func() []byte { return doc.Apply(edit) }
	}
	return s
}

// guardStep follows an allow rule with guards that close it.
func (p *policy) guardStep(r *rated, action agent.Verdict, wanted []string) step {
	doc, at := p.own.File.Document.Open(), r.rule.at
	s := step{left: fmt.Sprintf("%s %s; follow it with %s rules for %s", r.rule, r.Effect, action, strings.Join(wanted, ", "))}
	patterns := slices.DeleteFunc(slices.Clone(wanted), func(pattern string) bool {
		// Frontmatter that is split at the first colon cannot hold one in a key.
		return at.object.Get(pattern) != nil || !inBraces(doc, at.object) && strings.Contains(pattern, ":")
	})
	if len(patterns) > 0 {
		s.edit, s.added = func() []byte { return addAfter(doc, at, action, patterns) }, len(patterns)
		s.done = fmt.Sprintf("added %s %s after %s", action, strings.Join(r.rule.spellDenies(patterns), ", "), r.rule)
	}
	return s
}
