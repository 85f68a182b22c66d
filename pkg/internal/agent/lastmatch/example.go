package lastmatch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// example is a change. It is proven if the client's own judgement of its call bears it out.
type example struct {
	agent.Change
	proven bool
}

func (e example) betterThan(other example) bool {
	if e.proven != other.proven {
		return e.proven
	}
	return cmp.Or(cmp.Compare(e.Tier, other.Tier), cmp.Compare(e.distance(), other.distance())) > 0
}

func (e example) distance() agent.Verdict { return max(e.Before-e.After, e.After-e.Before) }

// exampleOf returns the clearest call that shows a difference. Where none is proven, the difference still
// stands, on the value that the search found. That is also the only one tried once the budget is used up.
func (a analysis) exampleOf(d difference) example {
	if d.mcpCall != nil {
		return example{a.change(*d.mcpCall, d.was.verdict, d.now.verdict), true}
	}
	tool := a.client.tool(d.tool)
	values := []string{d.value}
	if a.Spend(examplesCost) {
		values = a.valuesFor(d)
	}
	for _, value := range values {
		if value != d.value && !a.sameWinners(d, value) {
			continue
		}
		for _, call := range a.client.calls(tool, value) {
			was, now := d.was.table.decide(call).Verdict, d.now.table.decide(call).Verdict
			if sameDirection := cmp.Compare(was, now) == cmp.Compare(d.was.verdict, d.now.verdict); sameDirection {
				return example{a.change(call, was, now), true}
			}
		}
	}
	return example{a.change(a.client.calls(tool, d.value)[0], d.was.verdict, d.now.verdict), false}
}

func (p *policy) change(call agent.Call, was, now agent.Verdict) agent.Change {
	return agent.Change{Example: call, Before: was, After: now, Tier: p.rate(call).Tier}
}

// sameWinners reports whether a difference's two rules also win another value.
func (s *search) sameWinners(d difference, value string) bool {
	old, live := d.was.table.rulesFor(d.tool), d.now.table.rulesFor(d.tool)
	return s.Spend(matchCost*(old.set.index.Crowd+live.set.index.Crowd)) &&
		old.winner(value) == d.was.rule && live.winner(value) == d.now.rule
}

// valuesFor returns values that may show a difference, the best first.
func (p *policy) valuesFor(d difference) []string {
	if d.tool != Shell {
		return append(p.samples(p.client.tool(d.tool)), d.value)
	}
	loose, strict := d.sides()
	guard, narrowest := p.client.Compile(Shell, strict.rule), p.client.Compile(Shell, loose.rule)
	var values []string
	if len(guard[0].Prefix()) > len(narrowest[0].Prefix()) {
		narrowest = guard
		// A specific guard is at stake, and its own words say best what it stops.
		if p.catalogue.Command(d.value).Tier != tier.Unclassified {
			values = append(values, d.value)
		}
	}
	return slices.Concat(values, p.knownCommands(narrowest), []string{d.value}, quotedFillings(narrowest), quotedFillings(guard))
}

// knownCommands remembers the catalogue's examples, since every agent asks for the same broad patterns.
func (p *policy) knownCommands(patterns []wildcard.Pattern) []string {
	if _, known := p.examples[patterns[0]]; !known {
		p.examples[patterns[0]] = p.catalogue.Examples(patterns)
	}
	return p.examples[patterns[0]]
}

// quotedFillings returns commands in which what lies between a pattern's first
// and last * is quoted, which is how an operator there can be part of one command.
func quotedFillings(patterns []wildcard.Pattern) []string {
	var commands []string
	for _, pattern := range patterns {
		text := pattern.String()
		if first, last := strings.Index(text, "*"), strings.LastIndex(text, "*"); first < last {
			opener := " 'x"
			if first == 0 {
				opener = "sh -c 'x"
			}
			quoted := text[:first] + opener + text[first+1:last] + "'" + text[last+1:]
			commands = append(commands, wildcard.StarsAndMarks(quoted).Fill("x"))
		}
	}
	return commands
}

// samples returns realistic values of a tool other than the shell, the worst first.
func (p *policy) samples(tool Tool) []string {
	if tool.Kind == agent.Fetch {
		return []string{"https://example.com/"}
	}
	if !tool.Kind.IsFile() {
		return []string{"*"}
	}
	var inside, outside []string
	for _, name := range tier.SensitivePaths(tool.Kind == agent.Write) {
		if value := p.client.PathValue(tool.Name, name); agent.InProject(name) {
			inside = append(inside, value)
		} else {
			outside = append(outside, value)
		}
	}
	if tool.Name == Outside {
		return outside
	}
	// Paths outside come last, since a second gate blurs what they show.
	return slices.Concat(inside, []string{p.client.PathValue(tool.Name, "README.md")}, outside)
}
