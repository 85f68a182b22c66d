// Package prove answers the gate's questions about any agent's rules.
//
// From a Policy's Decide and Patterns it derives each grant's tier, with a call
// that proves it, and the calls by which a grant breaks a demand. Where a Policy
// has one of the optional abilities, this package alone asks for it; where it has
// not, the answer here fails closed.
//
// An agent that searches its own rules still rates them through a Grant, so that
// the tiers, the choice of example and the wording are the same for all.
package prove

import (
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Assess rates a file's allow rules, and any default that allows.
func Assess(file *agent.File, catalogue *tier.Catalogue) ([]agent.Assessment, error) {
	if file.Policy == nil {
		return nil, nil
	}
	rated, err := solverOf(file, catalogue).Assess()
	return masked(rated, masker.assessment, file), err
}

// Breaches returns, for each of a file's rules that auto-approves a call of the demand, one such call.
func Breaches(file *agent.File, demand agent.Demand, catalogue *tier.Catalogue) ([]agent.Breach, error) {
	if file.Policy == nil {
		return nil, nil
	}
	if conditional, able := file.Policy.(agent.Conditional); able {
		widest := *file
		widest.Policy, file = conditional.Widest(), &widest
	}
	breaches, err := solverOf(file, catalogue).Breaches(demand)
	return masked(breaches, masker.breach, file), err
}

func solverOf(file *agent.File, catalogue *tier.Catalogue) agent.Solver {
	if solver, able := file.Policy.(agent.Solver); able {
		return solver
	}
	return &search{file, catalogue, wildcard.NewBudget()}
}

// Lint returns a file's dead, shadowed and redundant rules, if its agent can tell.
func Lint(file *agent.File) ([]agent.Problem, error) {
	if linter, able := file.Policy.(agent.Linter); able {
		problems, err := linter.Lint()
		return masked(problems, masker.problem, file), err
	}
	return nil, nil
}

// Repair returns the edit that mends a file. It is empty for an agent that makes none.
func Repair(file *agent.File, data []byte, wishes agent.Wishes) (agent.Repair, error) {
	if repairer, able := file.Policy.(agent.Repairer); able && !file.Session {
		return repairer.Repair(data, wishes)
	}
	return agent.Repair{}, nil
}

// CanRepair reports whether fix can edit a file.
func CanRepair(file *agent.File) bool {
	_, able := file.Policy.(agent.Repairer)
	return able && !file.Session
}

// Changes lists what a file's rules newly allow or stop, compared with another revision of it.
func Changes(before, after *agent.File) ([]agent.Change, error) {
	before, after = orBlank(before, after), orBlank(after, before)
	old, wasExact := before.Policy.(agent.Comparer)
	live, isExact := after.Policy.(agent.Comparer)
	if wasExact && isExact && before.Agent == after.Agent {
		changes, err := live.Changes(old)
		return masked(changes, masker.change, before, after), err
	}
	return asWritten{after, after.Rules}.Changes(asWritten{before, before.Rules})
}

// orBlank gives a session that does not exist in one revision a policy like the other's.
func orBlank(file, other *agent.File) *agent.File {
	starter, able := other.Policy.(agent.Starter)
	if !able || !file.Session || file.Policy != nil {
		return file
	}
	blank := *file
	blank.Agent, blank.Policy = other.Agent, starter.Blank(file)
	return &blank
}

// Ordered returns what compares a file's rules with those that the manifest stores in order.
func Ordered(file *agent.File) agent.OrderedPolicy {
	if exact, able := file.Policy.(agent.OrderedPolicy); able {
		return maskedOrder{exact, file}
	}
	return asWritten{file, file.Rules}
}
