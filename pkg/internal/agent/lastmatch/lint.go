package lastmatch

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Defect is a dead, shadowed or redundant rule, with what a repair needs.
type Defect struct {
	agent.Problem
	// Mend is the edit that revives a dead guard, if there is one.
	Mend *document.Edit
	// rule is nil for a line that the client skips. shadowedBy is the later rule that wins in its place, if any.
	rule, shadowedBy *Rule
}

func newDefect(kind agent.ProblemKind, reason, fix string) *Defect {
	return &Defect{Problem: agent.Problem{Kind: kind, Message: reason, Fix: fix}}
}

// about places a new defect, and starts its message with the subject.
func (d *Defect) about(subject string, at finding.Span) *Defect {
	d.Subject, d.Span, d.Message = subject, at, subject+" "+d.Message
	return d
}

// Lint finds this file's dead, shadowed and redundant rules.
func (p *policy) Lint() ([]agent.Problem, error) {
	a := p.analyse()
	return wildcard.Answer(a.Budget, collect.Map(a.defects(), func(d *Defect) agent.Problem { return d.Problem }))
}

// linter looks at the rules of one section.
type linter struct {
	analysis
	table *Table
	tools []string
	// deletable holds the rules already called redundant, so that following all the advice is safe.
	deletable map[*Rule]bool
}

func (a analysis) defects() []*Defect {
	defects := slices.Clone(a.own.skipped)
	for _, section := range a.own.Sections {
		if len(section.Block) == 0 || !a.Lasts() {
			continue
		}
		table := a.ownTable(section.Agent)
		a.Spend(searchCost * len(table.rules))
		l := linter{a, table, a.distinctTools(a.client, table.toolKeys.patterns), map[*Rule]bool{}}
		for _, rule := range section.Block.Rules() {
			if defect := l.lint(rule); defect != nil {
				defect.rule = rule
				defects = append(defects, defect.about(rule.String(), rule.Span))
			}
			if !a.Lasts() {
				return nil
			}
		}
	}
	slices.SortStableFunc(defects, func(a, b *Defect) int { return inFileOrder(a.Span, b.Span) })
	return defects
}

func (l linter) lint(rule *Rule) *Defect {
	if dead := l.client.Dead(rule); dead != nil {
		return dead.defect(rule)
	}
	// uses holds the rule as it applies to each tool.
	var uses []*toolRule
	for _, tool := range toolsMatching(rule.Tool, l.tools) {
		use := l.table.rulesFor(tool).find(rule)
		if use == nil {
			return l.replaced(rule)
		}
		if !use.ignored {
			uses = append(uses, use)
		}
	}
	for _, use := range uses {
		if value, found := l.find(where(wins(use))); found {
			return l.redundant(rule, uses, use.list, value)
		}
	}
	return l.overridden(rule, uses)
}

// replaced explains a rule that a merge takes out of the table.
func (l linter) replaced(rule *Rule) *Defect {
	// The rule with the same pattern says most, or else the last one of the tool.
	var by *Rule
	for _, other := range l.table.rulesFor(rule.Tool).rules {
		if other.Tool == rule.Tool && other.Agent == rule.Agent && !other.IsBuiltin() {
			by = other.Rule
			if by.Pattern == rule.Pattern {
				break
			}
		}
	}
	if by == nil {
		return newDefect(agent.ShadowedRule, "never applies: an empty map for "+rule.Tool+" replaces it", "delete one of the two")
	}
	if by.OrderedRule == rule.OrderedRule {
		return nil
	}
	return newDefect(agent.ShadowedRule, "never applies: "+l.cite(by)+" replaces it", "keep the rules for "+rule.Tool+" in one place")
}

// cite names a rule and where it is.
func (p *policy) cite(rule *Rule) string {
	switch rule.Span.File {
	case "":
		return "the built-in rule " + rule.String()
	case p.own.File.Path:
		return fmt.Sprintf("%s on line %d", rule, rule.Span.Line)
	}
	return fmt.Sprintf("%s in %s:%d", rule, rule.Span.File, rule.Span.Line)
}

// overridden explains a rule that never wins. It names the last looser rule
// that wins in its place, since the rule works once it stands after that one.
func (l linter) overridden(rule *Rule, uses []*toolRule) *Defect {
	var same *Rule
	var stricter *Defect
	for _, use := range uses {
		// A rule that a later one restates is not shadowed by the exceptions after that.
		typical, _ := l.find(where(matches(use)))
		if winner := use.list.winner(typical); typical != "" && winner != nil && winner.Action == rule.Action {
			same = cmp.Or(same, winner)
			continue
		}
		for _, later := range slices.Backward(l.overlapping(use.list, use)) {
			if later.at <= use.at {
				break
			}
			switch value, found := l.find(where(wins(later), matches(use))); {
			case !found || later.Action == rule.Action:
			case later.Action < rule.Action:
				return l.shadowed(rule, later, value)
			case stricter == nil:
				stricter = l.shadowed(rule, later, value)
			}
		}
	}
	switch {
	case stricter != nil:
		return stricter
	case same != nil:
		return l.addsNothing(rule, l.cite(same)+" comes later and says "+rule.Action.String()+" too")
	}
	return newDefect(agent.DeadRule, "matches nothing that the client looks up", "delete it")
}

func (l linter) addsNothing(rule *Rule, reason string) *Defect {
	l.deletable[rule] = true
	return newDefect(agent.RedundantRule, "adds nothing: "+reason, "delete it")
}

func (l linter) shadowed(rule *Rule, later *toolRule, value string) *Defect {
	first, second := later.Pattern, rule.Pattern
	if later.Tool != rule.Tool {
		first, second = later.Tool, rule.Tool
	}
	defect := newDefect(agent.ShadowedRule,
		fmt.Sprintf("never wins: %s comes later, so the verdict is %s, not %s", l.cite(later.Rule), later.Action, rule.Action),
		fmt.Sprintf("the last match wins: put %s first and %s after it", document.Quote(first), document.Quote(second)))
	defect.shadowedBy = later.Rule
	if call := l.client.calls(later.list.tool, value)[0]; l.table.decide(call).Verdict == later.verdict {
		defect.Example = call.Example()
	}
	return defect
}

// restates reports whether a rule says the same as another of its own block.
// A default or another file does not count, because those can change without this file.
func (r *Rule) restates(other *Rule) bool {
	return other != r && other.Action == r.Action && other.Span.File == r.Span.File && other.Agent == r.Agent
}

// redundant reports a rule that wins only where it restates an earlier one. It wins value in list.
func (l linter) redundant(rule *Rule, uses []*toolRule, list *toolRules, value string) *Defect {
	// That one value settles it for most rules.
	if !slices.ContainsFunc(list.set.matching(value), func(at int) bool { return rule.restates(list.rules[at].Rule) }) {
		return nil
	}
	// Deleting such a rule can change how its tool's rules merge with others.
	if isBare := rule.at == rule.toolAt; rule.Agent != "" && isBare || l.meetsMap(l.own, rule.Tool) {
		return nil
	}
	var same *Rule
	for _, use := range uses {
		restated, needed := l.withoutRule(rule, use)
		if needed {
			return nil
		}
		same = cmp.Or(same, restated)
	}
	if same == nil {
		return nil
	}
	return l.addsNothing(rule, l.cite(same)+" already says "+rule.Action.String())
}

// withoutRule looks at the earlier rules that would win a rule's values if it were deleted.
// It returns the last of them, unless the rule is needed because it does not restate them all.
func (l linter) withoutRule(rule *Rule, use *toolRule) (restated *Rule, needed bool) {
	overlapping := l.overlapping(use.list, use)
	if use.list.tool.servesMCP() {
		return nil, true
	}
	deleted := func(other *toolRule) bool { return other == use || l.deletable[other.Rule] }
	for _, earlier := range slices.Backward(overlapping) {
		if earlier.at >= use.at || deleted(earlier) {
			continue
		}
		if _, found := l.find(where(wins(use), condition{earlier, deleted})); !found {
			continue
		}
		if !rule.restates(earlier.Rule) {
			return nil, true
		}
		restated = cmp.Or(restated, earlier.Rule)
	}
	return restated, false
}
