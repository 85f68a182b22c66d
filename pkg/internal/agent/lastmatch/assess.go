package lastmatch

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// wholeCatalogueCost is charged for a rule that any program can match.
const wholeCatalogueCost = 50_000

// assessed is an Assessment, with what a repair needs.
type assessed struct {
	agent.Assessment
	entry *Entry
	// closers are the patterns of Deny.
	closers []string
}

// Assess rates this file's allow rules that decide some call, and the default where it runs any command.
func (p *policy) Assess() ([]agent.Assessment, error) {
	all, err := p.assessAll(wildcard.NewBudget())
	var assessments []agent.Assessment
	for _, a := range all {
		assessments = append(assessments, a.Assessment)
	}
	return assessments, err
}

func (p *policy) assessAll(budget *wildcard.Budget) ([]assessed, error) {
	common := p.ownTable("")
	// Where nothing is held back, that is the one cause, however many rules repeat it.
	var catchAll *Entry
	if p.client.AllowsByDefault() && p.defaultOwner() != nil &&
		!slices.ContainsFunc(common.entries, func(e *Entry) bool { return !e.IsBuiltin() && e.Action != agent.Allow }) {
		for _, rule := range common.view("bash").rules {
			if rule.patterns[0] == wildcard.Any {
				catchAll = rule.Entry
			}
		}
	}

	var all []assessed
	for _, entry := range Block(p.own.groups()).Entries() {
		if entry.Action != agent.Allow {
			continue
		}
		a, err := p.assess(entry, budget)
		if err != nil {
			return nil, err
		}
		if a.entry == nil {
			continue // it decides no call, so it has no tier
		}
		if catchAll == nil || entry == catchAll || a.Tier != tier.Destructive || entry.Agent != "" && common.verdict(a.Example).Verdict != agent.Allow {
			all = append(all, a)
		}
	}
	if p.client.AllowsByDefault() && p.defaultOwner() == p.own {
		if a := p.assessCommands(common, common.entries[0], "bash", budget); a.Tier == tier.Destructive {
			a.Rule = p.defaultRule()
			a.Effect = "allows every command that no rule matches, so it " + a.Effect
			all = append(all, a)
		}
	}
	if err := budget.Spend(0); err != nil {
		return nil, err
	}
	for i := range all {
		if a := &all[i]; a.entry == catchAll {
			a.Effect, a.Notes = "allows everything: any command runs without asking", nil
		}
	}
	return all, nil
}

// assess returns no entry for a rule that never wins.
func (p *policy) assess(entry *Entry, budget *wildcard.Budget) (assessed, error) {
	if p.tables[scope{p.own.File.Dir, entry.Agent}] == nil {
		if err := budget.Spend(searchCost * len(p.ownTable(entry.Agent).entries)); err != nil {
			return assessed{}, err
		}
	}
	table := p.ownTable(entry.Agent)
	surfaces := surfacesOf(entry, p.client.Surfaces())
	if len(surfaces) == 0 {
		surfaces = []string{wildcard.StarsAndMarks(entry.Tool).Fill("x")}
	}
	var worst assessed
	for _, surface := range surfaces {
		v := table.view(surface)
		at, present := v.places[entry.identity()]
		if !present || v.rules[at].moot {
			continue
		}
		r := v.decides(at)
		r.none = v.Floored
		value, wins, err := r.witness(budget)
		if err != nil {
			return assessed{}, err
		}
		if !wins {
			continue
		}
		var a assessed
		if v.Kind == Commands {
			if v.rules[at].patterns[0].Prefix() == "" {
				if err := budget.Spend(wholeCatalogueCost); err != nil {
					return assessed{}, err
				}
			}
			a = p.assessCommands(table, entry, surface, budget)
		} else {
			a = p.assessValues(table, entry, surface, value)
		}
		if worst.entry == nil || a.Tier.Rank() > worst.Tier.Rank() {
			worst = a
		}
	}
	worst.Rule = entry.rule()
	return worst, nil
}

// assessCommands rates a shell rule. The result is void if it leaves the budget empty.
func (p *policy) assessCommands(table *Table, entry *Entry, surface string, budget *wildcard.Budget) assessed {
	commands, cost := p.pattern(surface, entry), table.view(surface).set.lookupCost()
	assessment, reach := prove.Grant{
		Catalogue: p.catalogue,
		Approves:  func(call agent.Call) bool { return budget.Spend(cost) == nil && table.allowsThrough(entry, call) },
		Deny:      func(patterns []string) []string { return spellDenies(entry, patterns) },
	}.Commands(commands)
	a := assessed{Assessment: assessment, entry: entry}
	if a.Tier != tier.Destructive {
		return a
	}
	for _, match := range table.verdict(a.Example).Matches {
		if match.Action != agent.Allow && !match.IsBuiltin() && match.Pattern != "*" {
			a.Notes = append(a.Notes, p.cite(match)+" matches too, but comes earlier.")
		}
	}
	switch {
	case commands.Inputs[0] == wildcard.Any:
		a.Advice = `start the bash rules with "*": "ask", then allow the commands that you need`
	case len(reach.Deny) == 0:
		a.Advice = "no deny can close this rule: narrow it, or make it ask"
	default:
		a.closers, a.Deny = withoutImplied(reach.Deny), spellDenies(entry, reach.Deny)
	}
	return a
}

// withoutImplied drops x beside x *, which matches it too.
func withoutImplied(patterns []string) []string {
	return slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool { return slices.Contains(patterns, pattern+" *") })
}

func spellDenies(beside *Entry, patterns []string) []string {
	var rules []string
	for _, pattern := range withoutImplied(patterns) {
		rules = append(rules, agent.OrderedRule{Agent: beside.Agent, Tool: beside.Tool, Pattern: pattern}.String())
	}
	return rules
}

// assessValues rates a rule of a surface other than the shell, which decides witness.
func (p *policy) assessValues(table *Table, entry *Entry, surface, witness string) assessed {
	kind := p.client.Surface(surface).Kind
	// A sensitive sample counts only under a pattern that the catalogue itself finds sensitive.
	sensitive := !kind.isPaths() || p.catalogue.Path(kind != ReadPaths, globOf(entry.Pattern, kind)).Tier == tier.Destructive
	var calls []agent.Call
	for _, value := range append(p.samples(surface), witness) {
		for _, call := range p.calls(surface, value) {
			counts := sensitive || value == witness || p.rate(call).Tier != tier.Destructive
			if counts && !table.view(call.Tool).NoTool {
				calls = append(calls, call)
			}
		}
	}
	approves := func(call agent.Call) bool { return table.allowsThrough(entry, call) }
	worst, found := prove.Grant{Approves: approves, Rate: p.rate}.Worst(calls)
	a := assessed{Assessment: worst, entry: entry}
	switch {
	case !found:
		a.Tier, a.Effect = tier.ReadOnly, "allows what another gate still holds back"
	case a.Tier == tier.Destructive:
		a.Advice = "narrow the rule, or follow it with denies for what is sensitive"
	}
	return a
}

// globOf respells a pattern, in which * crosses folders, as a glob.
func globOf(pattern string, kind Kind) string {
	if rest, found := strings.CutPrefix(pattern, "$HOME"); found {
		pattern = "~" + rest
	}
	switch stem := strings.TrimRight(pattern, "*"); {
	case stem == "" && kind == OutsidePaths:
		return "~/**"
	case stem == "" || stem != pattern && strings.HasSuffix(stem, "/"):
		return stem + "**"
	}
	return pattern
}
