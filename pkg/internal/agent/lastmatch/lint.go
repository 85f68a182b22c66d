package lastmatch

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// flaw is a Defect, with the rules that a repair needs.
type flaw struct {
	Defect
	// entry is the flawed rule, and over the later rule that overrides it.
	entry, over *Entry
}

// Lint finds this file's dead, shadowed and redundant rules.
func (p *policy) Lint() ([]agent.Problem, error) {
	flaws, err := p.flaws(wildcard.NewBudget())
	var problems []agent.Problem
	for _, found := range flaws {
		problems = append(problems, found.Problem)
	}
	return problems, err
}

type linter struct {
	*policy
	table    *Table
	surfaces []string
	budget   *wildcard.Budget
	// spare holds the rules already called redundant, so that following all the advice is safe.
	spare map[*Entry]bool
}

func (p *policy) flaws(budget *wildcard.Budget) ([]flaw, error) {
	var flaws []flaw
	for _, skipped := range p.own.Skipped {
		flaws = append(flaws, flaw{Defect: skipped})
	}
	for _, section := range p.own.Sections {
		if len(section.Block) == 0 {
			continue
		}
		l := linter{policy: p, table: p.ownTable(section.Agent), budget: budget, spare: map[*Entry]bool{}}
		err := budget.Spend(searchCost * len(l.table.entries))
		if err != nil {
			return nil, err
		}
		if l.surfaces, err = surfaceNames(budget, l.table); err != nil {
			return nil, err
		}
		for _, entry := range section.Block.Entries() {
			found, err := l.lint(entry)
			if err != nil {
				return nil, err
			}
			if found != nil {
				found.entry, found.Span, found.Subject = entry, entry.Span, entry.String()
				found.Message = found.Subject + " " + found.Message
				flaws = append(flaws, *found)
			}
		}
	}
	slices.SortStableFunc(flaws, func(a, b flaw) int { return cmp.Or(a.Span.Line-b.Span.Line, a.Span.Column-b.Span.Column) })
	return flaws, nil
}

func newFlaw(kind agent.ProblemKind, message, fix string) *flaw {
	return &flaw{Defect: Defect{Problem: agent.Problem{Kind: kind, Message: message, Fix: fix}}}
}

func (l linter) lint(entry *Entry) (*flaw, error) {
	if dead := l.client.Dead(entry); dead != nil {
		found := newFlaw(agent.DeadRule, dead.Reason, dead.Fix)
		if dead.Pattern != "" {
			found.Fix = "write " + document.Quote(dead.Pattern)
			if entry.Action != agent.Allow {
				mend := document.Replace(entry.at.Key, dead.Pattern)
				found.Mend = &mend
			}
		}
		return found, nil
	}
	var claims []claim
	for _, surface := range surfacesOf(entry, l.surfaces) {
		v := l.table.view(surface)
		at, present := v.places[entry.identity()]
		if !present {
			return l.replaced(entry), nil
		}
		if !v.rules[at].moot {
			claims = append(claims, claim{view: v, at: at})
		}
	}
	for _, c := range claims {
		value, wins, err := c.view.decides(c.at).witness(l.budget)
		if err != nil {
			return nil, err
		}
		if wins {
			return l.redundant(entry, claims, c.view, value)
		}
	}
	return l.overridden(entry, claims)
}

// replaced explains a rule that a merge takes out of the table.
func (l linter) replaced(entry *Entry) *flaw {
	var by *Entry
	for _, other := range l.table.view(entry.Tool).rules {
		if other.Tool == entry.Tool && other.Agent == entry.Agent && !other.IsBuiltin() && (by == nil || by.Pattern != entry.Pattern) {
			by = other.Entry
		}
	}
	if by == nil {
		return newFlaw(agent.ShadowedRule, "never applies: an empty map for "+entry.Tool+" replaces it", "delete one of the two")
	}
	if by.Pattern == entry.Pattern && by.Action == entry.Action {
		return nil
	}
	return newFlaw(agent.ShadowedRule, "never applies: "+l.cite(by)+" replaces it", "keep the rules for "+entry.Tool+" in one place")
}

// cite names a rule and where it is.
func (p *policy) cite(entry *Entry) string {
	switch entry.Span.File {
	case "":
		return "the built-in rule " + entry.String()
	case p.own.File.Path:
		return fmt.Sprintf("%s on line %d", entry, entry.Span.Line)
	}
	return fmt.Sprintf("%s in %s:%d", entry, entry.Span.File, entry.Span.Line)
}

// overridden explains a rule that never wins. It names the last looser rule
// that wins in its place, since the rule works once it stands after that one.
func (l linter) overridden(entry *Entry, claims []claim) (*flaw, error) {
	var same *Entry
	var stricter *flaw
	for _, c := range claims {
		own := c.view.rules[c.at]
		matched := claim{view: c.view, at: c.at, absent: func(int) bool { return true }}
		typical, _, err := region{surface: c.view.Surface}.and(matched).witness(l.budget)
		if err != nil {
			return nil, err
		}
		// A rule that a later one restates is not shadowed by the exceptions after that.
		if winner := c.view.winner(typical); typical != "" && winner != nil && winner.Action == entry.Action {
			same = cmp.Or(same, winner)
			continue
		}
		near, err := c.view.near(own.patterns, l.budget)
		if err != nil {
			return nil, err
		}
		for _, at := range slices.Backward(near) {
			later := c.view.rules[at]
			if at <= c.at {
				break
			}
			value, found, err := c.view.decides(at).and(matched).witness(l.budget)
			switch {
			case err != nil:
				return nil, err
			case !found || later.Action == entry.Action:
			case later.Action < entry.Action:
				return l.shadowed(entry, later, c.view.name, value), nil
			case stricter == nil:
				stricter = l.shadowed(entry, later, c.view.name, value)
			}
		}
	}
	switch {
	case stricter != nil:
		return stricter, nil
	case same != nil:
		l.spare[entry] = true
		return newFlaw(agent.RedundantRule, "adds nothing: "+l.cite(same)+" comes later and says "+entry.Action.String()+" too", "delete it"), nil
	}
	return newFlaw(agent.DeadRule, "matches nothing that the client looks up", "delete it"), nil
}

func (l linter) shadowed(entry *Entry, later compiled, surface, value string) *flaw {
	first, second := later.Pattern, entry.Pattern
	if later.Tool != entry.Tool {
		first, second = later.Tool, entry.Tool
	}
	found := newFlaw(agent.ShadowedRule,
		fmt.Sprintf("never wins: %s comes later, so the verdict is %s, not %s", l.cite(later.Entry), later.Action, entry.Action),
		fmt.Sprintf("the last match wins: put %s first and %s after it", document.Quote(first), document.Quote(second)))
	found.over = later.Entry
	if call := l.calls(surface, value)[0]; l.table.verdict(call).Verdict == later.verdict {
		found.Example = call.Example()
	}
	return found
}

// redundant reports a rule that wins only where an earlier one of the same
// block says the same. A rule that restates a default or another file is not
// redundant, because those can change without this file.
func (l linter) redundant(entry *Entry, claims []claim, won *view, value string) (*flaw, error) {
	restates := func(earlier *Entry) bool {
		return earlier.Action == entry.Action && earlier.Span.File == entry.Span.File && earlier.Agent == entry.Agent
	}
	// One value that the rule wins settles it for most rules.
	if !slices.ContainsFunc(won.set.matching(value), func(at int) bool { return won.rules[at].Entry != entry && restates(won.rules[at].Entry) }) {
		return nil, nil
	}
	if entry.Agent != "" && entry.at == entry.toolAt || l.meetsMap(l.own, entry.Tool) {
		return nil, nil
	}
	var same *Entry
	for _, c := range claims {
		near, err := c.view.near(c.view.rules[c.at].patterns, l.budget)
		if err != nil || c.view.Probed {
			return nil, err
		}
		absent := func(at int) bool { return at == c.at || l.spare[c.view.rules[at].Entry] }
		for _, at := range slices.Backward(near) {
			if at >= c.at || absent(at) {
				continue
			}
			earlier := c.view.rules[at].Entry
			_, found, err := c.view.decides(c.at).and(claim{view: c.view, at: at, absent: absent}).witness(l.budget)
			if err != nil || found && !restates(earlier) {
				return nil, err
			}
			if found {
				same = cmp.Or(same, earlier)
			}
		}
	}
	if same == nil {
		return nil, nil
	}
	l.spare[entry] = true
	return newFlaw(agent.RedundantRule, "adds nothing: "+l.cite(same)+" already says "+entry.Action.String(), "delete it"), nil
}
