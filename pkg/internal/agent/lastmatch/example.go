package lastmatch

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// examplesCost is charged for asking the catalogue for examples.
const examplesCost = 10_000

// example is a change, with whether the evaluator bore its call out.
type example struct {
	agent.Change
	proven bool
}

func (e example) betterThan(other example) bool {
	switch {
	case e.proven != other.proven:
		return e.proven
	case e.Tier != other.Tier:
		return e.Tier > other.Tier
	}
	return distance(e.Change) > distance(other.Change)
}

func distance(c agent.Change) agent.Verdict { return max(c.Before-c.After, c.After-c.Before) }

// exampleOf returns the clearest call that shows a difference. Where the
// evaluator bears none out, the difference still stands, on its plain value.
// That is also the only one tried once the budget is used up.
func (f *family) exampleOf(d difference, budget *wildcard.Budget) example {
	if d.probe != nil {
		return example{agent.Change{Example: *d.probe, Before: d.was.verdict, After: d.now.verdict, Tier: f.rate(*d.probe).Tier}, true}
	}
	old, live := d.was.table.view(d.surface), d.now.table.view(d.surface)
	values := []string{d.value}
	if budget.Spend(examplesCost) == nil {
		values = f.valuesFor(d)
	}
	for _, value := range values {
		if value != d.value && budget.Spend(old.set.lookupCost()+live.set.lookupCost()) != nil {
			continue
		}
		if value != d.value && (old.winner(value) != d.was.entry || live.winner(value) != d.now.entry) {
			continue
		}
		for _, call := range f.calls(d.surface, value) {
			was, now := d.was.table.verdict(call).Verdict, d.now.table.verdict(call).Verdict
			if was != now && now < was == (d.now.verdict < d.was.verdict) {
				return example{agent.Change{Example: call, Before: was, After: now, Tier: f.rate(call).Tier}, true}
			}
		}
	}
	call := f.calls(d.surface, d.value)[0]
	return example{Change: agent.Change{Example: call, Before: d.was.verdict, After: d.now.verdict, Tier: f.rate(call).Tier}}
}

// valuesFor returns values that may show a difference, the best first.
func (f *family) valuesFor(d difference) []string {
	surface := f.client.Surface(d.surface)
	if surface.Kind != Commands {
		return append(f.samples(d.surface), d.value)
	}
	loose, strict := d.now, d.was
	if loose.verdict > strict.verdict {
		loose, strict = strict, loose
	}
	guard, grant := f.client.Compile(d.surface, strict.entry), f.client.Compile(d.surface, loose.entry)
	var values []string
	if len(guard[0].Prefix()) > len(grant[0].Prefix()) {
		// A specific guard is at stake, and its own words say best what it stops.
		if grant = guard; f.catalogue.Command(d.value).Tier != tier.Unclassified {
			values = append(values, d.value)
		}
	}
	values = slices.Concat(values, f.examplesOf(grant), []string{d.value})
	return slices.Concat(values, quotedFillings(grant), quotedFillings(guard))
}

// examplesOf remembers the catalogue's answers, since every agent asks for the same broad patterns.
func (f *family) examplesOf(patterns []wildcard.Pattern) []string {
	examples, known := f.examples[patterns[0]]
	if !known {
		examples = f.catalogue.Examples(patterns)
		f.examples[patterns[0]] = examples
	}
	return examples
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
			commands = append(commands, wildcard.StarsAndMarks(text[:first]+opener+text[first+1:last]+"'"+text[last+1:]).Fill("x"))
		}
	}
	return commands
}

// samples returns realistic values of a surface other than the shell, the worst first.
func (f *family) samples(surface string) []string {
	var paths []string
	inside := func(name string) bool { return agent.Inside(agent.Root, agent.Absolute(agent.Root, name)) }
	switch kind := f.client.Surface(surface).Kind; kind {
	case Addresses:
		return []string{"https://example.com/"}
	case ReadPaths, WritePaths:
		// Paths outside come last, since a second gate blurs what they show.
		sensitive := tier.SensitivePaths(kind == WritePaths)
		paths = slices.DeleteFunc(slices.Clone(sensitive), func(name string) bool { return !inside(name) })
		paths = slices.Concat(paths, []string{"README.md"}, slices.DeleteFunc(slices.Clone(sensitive), inside))
	case OutsidePaths:
		paths = slices.DeleteFunc(slices.Clone(tier.SensitivePaths(false)), inside)
	default:
		return []string{"*"}
	}
	for i, name := range paths {
		paths[i] = f.client.PathValue(surface, name)
	}
	return paths
}
