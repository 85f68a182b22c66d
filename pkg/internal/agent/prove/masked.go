package prove

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// masker takes the secrets of some files' rules out of the examples that are made from those rules.
// The mask on a finished result comes too late: https://u:pw@host has become the path https:/u:pw@host.
type masker struct{ secret.Known }

func maskerOf(files ...*agent.File) masker {
	rules := collect.Flat(files, func(file *agent.File) []agent.Rule { return file.Rules })
	return masker{secret.KnownIn(collect.Map(rules, func(rule agent.Rule) string { return rule.Text }))}
}

func (m masker) call(call agent.Call) agent.Call {
	call.Tool, call.Input = m.Mask(call.Tool), m.Mask(call.Input)
	return call
}

func (m masker) assessment(rated agent.Assessment) agent.Assessment {
	rated.Example, rated.Effect, rated.Advice = m.call(rated.Example), m.Mask(rated.Effect), m.Mask(rated.Advice)
	rated.Notes, rated.Escapes = collect.Map(rated.Notes, m.Mask), slices.Clone(rated.Escapes)
	for i, escape := range rated.Escapes {
		rated.Escapes[i].Example = m.call(escape.Example)
	}
	return rated
}

func (m masker) breach(breach agent.Breach) agent.Breach {
	breach.Example = m.call(breach.Example)
	return breach
}

func (m masker) change(change agent.Change) agent.Change {
	change.Example = m.call(change.Example)
	return change
}

func (m masker) problem(problem agent.Problem) agent.Problem {
	problem.Example, problem.Message, problem.Fix = m.Mask(problem.Example), m.Mask(problem.Message), m.Mask(problem.Fix)
	return problem
}

// maskedOrder is an OrderedPolicy whose changes have masked examples.
type maskedOrder struct {
	agent.OrderedPolicy
	file *agent.File
}

func (o maskedOrder) Changes(before agent.Comparer) ([]agent.Change, error) {
	changes, err := o.OrderedPolicy.Changes(before)
	return masked(changes, masker.change, o.file), err
}

// masked applies mask to each of answers, for the secrets of files.
func masked[T any](answers []T, mask func(masker, T) T, files ...*agent.File) []T {
	if len(answers) == 0 {
		return answers
	}
	m := maskerOf(files...)
	return collect.Map(answers, func(answer T) T { return mask(m, answer) })
}
