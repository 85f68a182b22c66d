package lastmatch

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// rated is an Assessment, with what a repair needs.
type rated struct {
	agent.Assessment
	rule *Rule
	// denyPatterns and askPatterns are the patterns of Deny and Ask.
	denyPatterns, askPatterns []string
}

// Assess rates this file's allow rules that decide some call, and the default where it runs any command.
func (p *policy) Assess() ([]agent.Assessment, error) {
	a := p.analyse()
	return wildcard.Answer(a.Budget, collect.Map(a.rateAll(), func(r *rated) agent.Assessment { return r.Assessment }))
}

func (a analysis) rateAll() []*rated {
	common, catchAll := a.ownTable(""), a.catchAll()
	var all []*rated
	for _, rule := range a.own.merged().Rules() {
		if rule.Action != agent.Allow || !a.Lasts() {
			continue
		}
		r := a.rateRule(rule)
		if r == nil {
			continue
		}
		// Where nothing is held back, that is the one cause, however many rules repeat it.
		repeats := catchAll != nil && rule != catchAll && r.Tier == tier.Destructive
		if repeats && (rule.Agent == "" || common.decide(r.Example).Verdict == agent.Allow) {
			r = &rated{Assessment: agent.Assessment{Rule: r.Rule, Tier: r.Tier, Effect: r.Effect}, rule: rule} // without proof it gets no finding
		}
		all = append(all, r)
	}
	all = append(all, a.rateDefault()...)
	for _, r := range all {
		if r.rule == catchAll {
			r.Effect, r.Notes = "allows everything: any command runs without asking", nil
		}
	}
	return all
}

// catchAll returns the last rule that allows every command, if no common rule of any file holds anything back.
func (p *policy) catchAll() *Rule {
	common := p.ownTable("")
	isGuard := func(rule *Rule) bool { return !rule.IsBuiltin() && rule.Action != agent.Allow }
	if !p.client.AllowsByDefault || p.defaultOwner() == nil || slices.ContainsFunc(common.rules, isGuard) {
		return nil
	}
	for _, rule := range slices.Backward(common.rulesFor(Shell).rules) {
		if rule.patterns[0] == wildcard.Any {
			return rule.Rule
		}
	}
	return nil
}

// rateDefault rates the built-in allow, if this file answers for it and it reaches tier 4.
func (a analysis) rateDefault() []*rated {
	if !a.client.AllowsByDefault || a.defaultOwner() != a.own || !a.Lasts() {
		return nil
	}
	common := a.ownTable("")
	r := a.rateCommands(common, common.rules[0])
	if r.Tier != tier.Destructive {
		return nil
	}
	r.Rule, r.Effect = a.defaultRule(), "allows every command that no rule matches, so it "+r.Effect
	return []*rated{r}
}

// rateRule returns a rule's worst rating under any tool, or nil if it never wins.
func (a analysis) rateRule(rule *Rule) (worst *rated) {
	if a.tables[session{a.own.File.Dir, rule.Agent}] == nil {
		a.Spend(searchCost * len(a.ownTable(rule.Agent).rules))
	}
	table := a.ownTable(rule.Agent)
	tools := toolsMatching(rule.Tool, a.client.toolNames())
	if len(tools) == 0 {
		tools = []string{wildcard.StarsAndMarks(rule.Tool).Fill("x")}
	}
	for _, tool := range tools {
		grant := table.rulesFor(tool).find(rule)
		if grant == nil || grant.ignored {
			continue
		}
		value, found := a.find(unasked(grant))
		if !found {
			continue
		}
		var r *rated
		if tool == Shell {
			if grant.patterns[0].Prefix() == "" {
				a.Spend(catalogueCost)
			}
			r = a.rateCommands(table, rule)
		} else {
			r = a.rateValues(table, rule, grant.list.tool, value)
		}
		if worst == nil || r.Tier.Rank() > worst.Tier.Rank() {
			worst, r.Rule = r, rule.forGate()
		}
	}
	return worst
}

// rateCommands rates a rule by the shell commands that it allows.
func (a analysis) rateCommands(table *Table, rule *Rule) *rated {
	commands := agent.Pattern{Kind: agent.Shell, Tool: Shell, Inputs: a.client.Compile(Shell, rule)}
	cost := matchCost * table.rulesFor(Shell).set.index.Crowd
	assessment, reach := prove.Grant{
		Catalogue: a.catalogue,
		Approves:  func(call agent.Call) bool { return a.Spend(cost) && table.allowsThrough(rule, call) },
		Deny:      rule.spellDenies,
	}.Commands(commands)
	r := &rated{Assessment: assessment, rule: rule}
	if r.Tier != tier.Destructive {
		return r
	}
	for _, match := range table.decide(r.Example).Matches {
		if match.Action != agent.Allow && !match.IsBuiltin() && match.Pattern != "*" {
			r.Notes = append(r.Notes, a.cite(match)+" matches too, but comes earlier.")
		}
	}
	switch {
	case commands.Inputs[0] == wildcard.Any:
		r.Advice = `start the bash rules with "*": "ask", then allow the commands that you need`
	case len(reach.Deny)+len(reach.Ask) == 0:
		r.Advice = "no deny can close this rule: narrow it, or make it ask"
	default:
		r.denyPatterns, r.Deny = withoutImplied(reach.Deny), rule.spellDenies(reach.Deny)
		r.askPatterns, r.Ask = reach.Ask, rule.spellDenies(reach.Ask)
	}
	return r
}

// withoutImplied drops x beside x *, which matches it too.
func withoutImplied(patterns []string) []string {
	return collect.Where(patterns, func(pattern string) bool { return !slices.Contains(patterns, pattern+" *") })
}

// spellDenies returns patterns as rules that stand beside this one.
func (r *Rule) spellDenies(patterns []string) []string {
	return collect.Map(withoutImplied(patterns), func(pattern string) string {
		return agent.OrderedRule{Agent: r.Agent, Tool: r.Tool, Pattern: pattern}.String()
	})
}

// rateValues rates a rule under a tool other than the shell. won is a value that it wins.
func (p *policy) rateValues(table *Table, rule *Rule, tool Tool, won string) *rated {
	// A sensitive sample counts only under a pattern that the catalogue itself finds sensitive.
	mayWrite := tool.Kind == agent.Write || tool.Name == Outside
	sensitive := !tool.Kind.IsFile() || p.catalogue.Path(mayWrite, globOf(rule.Pattern, tool)).Tier == tier.Destructive
	var calls []agent.Call
	for _, value := range append(p.samples(tool), won) {
		for _, call := range p.client.calls(tool, value) {
			counts := sensitive || value == won || p.rate(call).Tier != tier.Destructive
			if counts && p.client.tool(call.Tool).GateFor == nil {
				calls = append(calls, call)
			}
		}
	}
	approves := func(call agent.Call) bool { return table.allowsThrough(rule, call) }
	worst, found := prove.Grant{Approves: approves, Rate: p.rate}.Worst(calls)
	switch {
	case !found:
		worst.Tier, worst.Effect = tier.ReadOnly, "allows what another gate still holds back"
	case worst.Tier == tier.Destructive:
		worst.Advice = "narrow the rule, or follow it with denies for what is sensitive"
	}
	return &rated{Assessment: worst, rule: rule}
}

// globOf respells a pattern, in which * crosses folders, as a glob.
func globOf(pattern string, tool Tool) string {
	if rest, found := strings.CutPrefix(pattern, "$HOME"); found {
		pattern = "~" + rest
	}
	switch stem := strings.TrimRight(pattern, "*"); {
	case stem == "" && tool.Name == Outside:
		return "~/**"
	case stem == "" || stem != pattern && strings.HasSuffix(stem, "/"):
		return stem + "**"
	}
	return pattern
}
