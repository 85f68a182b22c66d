package lastmatch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// step is one edit that a repair may make.
type step struct {
	// data returns the edited file, or nil where the edit cannot be written.
	data func() []byte
	// done describes the edit, and left what remains if it is not made.
	done, left string
	// gains is how many rules the file has afterwards that it did not have before.
	gains int
	// wins is the rule that must no longer be shadowed afterwards, or nil.
	wins *Entry
}

// Repair mends dead guards, moves shadowed ones and adds the denies that close
// a rule. Each edit is read back, and kept only if it loosens no verdict.
// Required guards are in Claude Code's syntax, and do not apply here.
func (p *policy) Repair(data []byte, wishes agent.Wishes) (agent.Repair, error) {
	var repair agent.Repair
	if data == nil || p.own.File.Broken {
		return repair, nil
	}
	budget := wildcard.NewBudget()
	for current := p.reading(data); current != nil; {
		repair.Left = nil
		next, err := current.advance(&repair, wishes, budget)
		if err != nil && repair.Data == nil {
			return agent.Repair{}, err
		} else if err != nil {
			repair.Left = []string{"the " + err.Error() + "; run fix again for the rest"}
		}
		current = next
	}
	return repair, nil
}

// advance makes the first step that works, and returns the policy after it, or nil where none does.
func (p *policy) advance(repair *agent.Repair, wishes agent.Wishes, budget *wildcard.Budget) (*policy, error) {
	for _, plan := range []func(agent.Wishes, *wildcard.Budget) ([]step, error){p.mendings, p.closings} {
		steps, err := plan(wishes, budget)
		if err != nil {
			return nil, err
		}
		for _, s := range steps {
			next, err := p.try(s, budget)
			if err != nil {
				return nil, err
			}
			if next != nil {
				repair.Data, repair.Done = next.own.File.Document.Data, append(repair.Done, s.done)
				return next, nil
			}
			repair.Left = append(repair.Left, s.left)
		}
	}
	return nil, nil
}

// reading returns the policy with other content for this file, or nil if that is not valid.
func (p *policy) reading(data []byte) *policy {
	path := p.own.File.Path
	source := agent.Source{Files: snapshot.FromFiles(map[string]string{path: string(data)}), Catalogue: p.catalogue}
	file, layer := p.client.Load(source, path)
	if layer == nil || file.Document == nil || slices.ContainsFunc(file.Problems, func(found agent.Problem) bool { return found.Kind == agent.Invalid }) {
		return nil
	}
	return &policy{family: p.replacing(layer), own: layer}
}

// try returns the policy after a step, or nil if the step does not do its job or widens access.
func (p *policy) try(s step, budget *wildcard.Budget) (*policy, error) {
	data := s.data()
	if err := budget.Spend(len(data)); err != nil || data == nil {
		return nil, err
	}
	next := p.reading(data)
	if next == nil || len(next.own.written()) != len(p.own.written())+s.gains {
		return nil, nil
	}
	widens := false
	err := comparison{before: p.family, after: next.family, budget: budget}.run(next.own, func(d difference) {
		widens = widens || d.now.verdict < d.was.verdict
	})
	if err != nil || widens {
		return nil, err
	}
	if s.wins != nil {
		flaws, err := next.flaws(budget)
		if err != nil || slices.ContainsFunc(flaws, func(f flaw) bool { return f.over != nil && f.entry.identity() == s.wins.identity() }) {
			return nil, err
		}
	}
	return next, nil
}

func (p *policy) mendings(wishes agent.Wishes, budget *wildcard.Budget) ([]step, error) {
	flaws, err := p.flaws(budget)
	if err != nil {
		return nil, err
	}
	doc := p.own.File.Document
	var steps []step
	// Going backwards keeps the order of the rules that land behind the same one.
	for _, f := range slices.Backward(flaws) {
		s := step{data: func() []byte { return nil }, left: f.Message + "; " + f.Fix}
		switch {
		case wishes.Leaves(f.Subject, f.Kind):
			continue
		case f.Mend != nil:
			s.data, s.done = func() []byte { return doc.Apply(*f.Mend) }, "mended "+f.Subject
			if f.entry == nil {
				s.gains = 1
			}
		case f.over != nil:
			s.done, s.wins = fmt.Sprintf("moved %s after %s", f.entry, f.over), f.entry
			if f.entry.Action < f.over.Action {
				s.left = fmt.Sprintf("%s works only after %s; moving it there would widen access", f.entry, f.over)
			} else {
				s.data = func() []byte { return moveAfter(doc, f.entry, f.over) }
			}
		case f.Kind == agent.RedundantRule:
			continue
		}
		steps = append(steps, s)
	}
	return steps, nil
}

func (p *policy) closings(wishes agent.Wishes, budget *wildcard.Budget) ([]step, error) {
	assessments, err := p.assessAll(budget)
	var steps []step
	for _, a := range assessments {
		if s, needed := closing(p.own.File.Document, a); needed && !wishes.Leaves(a.Rule.Text, agent.Tier4Allowed) {
			steps = append(steps, s)
		}
	}
	return steps, err
}

// closing returns the step that follows an allow rule with the denies that close it.
func closing(doc *document.Document, a assessed) (step, bool) {
	s := step{data: func() []byte { return nil }}
	if len(a.closers) == 0 {
		s.left = a.Rule.Text + " " + a.Effect + "; " + a.Advice
		return s, a.Advice != ""
	}
	at := a.entry.at
	s.left = fmt.Sprintf("%s %s; follow it with denies for %s", a.entry, a.Effect, strings.Join(a.closers, ", "))
	patterns := slices.DeleteFunc(slices.Clone(a.closers), func(pattern string) bool {
		// Frontmatter that is split at the first colon cannot hold one in a key.
		return at.object.Get(pattern) != nil || !inBraces(doc, at.object) && strings.Contains(pattern, ":")
	})
	if len(patterns) > 0 {
		s.data, s.gains = func() []byte { return denyAfter(doc, at, patterns) }, len(patterns)
		s.done = fmt.Sprintf("added deny %s after %s", strings.Join(spellDenies(a.entry, patterns), ", "), a.entry)
	}
	return s, true
}
