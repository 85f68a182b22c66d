package lastmatch

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// comparison finds every pair of rules between which some call changes hands, and verdict.
type comparison struct {
	before, after *family
	budget        *wildcard.Budget
}

// side is the rule that decides a difference in one revision.
type side struct {
	table   *Table
	entry   *Entry
	verdict agent.Verdict
}

// difference is a value, or a probe, that two tables decide differently.
type difference struct {
	scope
	was, now       side
	surface, value string
	probe          *agent.Call
}

// run compares every agent of every configuration that loads layer.
func (c comparison) run(layer *Layer, found func(difference)) error {
	for _, dir := range c.after.dirsLoading(layer) {
		stack := c.after.stack(dir)
		names := agentsOf(slices.Concat(stack, c.before.stack(dir))...)
		if start := defaultAgent(stack); !slices.Contains(names, start) {
			names = append(names, start)
		}
		for _, name := range names {
			if err := c.tables(scope{dir, name}, found); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c comparison) tables(in scope, found func(difference)) error {
	before, after := c.before.table(in.dir, in.agent), c.after.table(in.dir, in.agent)
	if err := c.budget.Spend(searchCost * (len(before.entries) + len(after.entries))); err != nil {
		return err
	}
	if slices.EqualFunc(before.entries, after.entries, func(a, b *Entry) bool { return a.OrderedRule == b.OrderedRule }) {
		return nil
	}
	names, err := surfaceNames(c.budget, after, before)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := c.views(in, before, after, name, found); err != nil {
			return err
		}
	}
	for _, call := range after.client.Probes(slices.Concat(before.entries, after.entries)) {
		if err := c.budget.Spend(searchCost + before.view(call.Tool).set.crowd + after.view(call.Tool).set.crowd); err != nil {
			return err
		}
		if was, now := before.verdict(call), after.verdict(call); was.Verdict != now.Verdict {
			found(difference{scope: in, was: side{before, was.Winner(), was.Verdict}, now: side{after, now.Winner(), now.Verdict}, surface: call.Tool, probe: &call})
		}
	}
	return nil
}

func (c comparison) views(in scope, before, after *Table, surface string, found func(difference)) error {
	old, live := before.view(surface), after.view(surface)
	for i, now := range live.rules {
		if now.moot {
			continue
		}
		near, err := old.near(now.patterns, c.budget)
		if err != nil {
			return err
		}
		for _, j := range near {
			was := old.rules[j]
			// Where one rule also follows the other in the other's table, they never both win.
			if was.verdict == now.verdict || old.places[now.identity()] > j || live.places[was.identity()] > i {
				continue
			}
			r := live.decides(i).and(claim{view: old, at: j})
			strict, loose := max(was.verdict, now.verdict), after
			if strict == agent.Ask {
				r.none = live.Floored
			}
			if now.verdict == strict {
				loose = before
			}
			value, differs, err := c.throughGate(r, loose, strict)
			if err != nil {
				return err
			}
			if differs {
				found(difference{scope: in, was: side{before, was.Entry, was.verdict}, now: side{after, now.Entry, now.verdict}, surface: surface, value: value})
			}
		}
	}
	return nil
}

// throughGate returns a value of r that its surface's gate, if it has one, does not hold at strict anyway.
func (c comparison) throughGate(r region, table *Table, strict agent.Verdict) (string, bool, error) {
	value, found, err := r.witness(c.budget)
	if !found || r.surface.Gate == "" {
		return value, found, err
	}
	if table.Look(r.surface.Gate, value, value).Verdict < strict {
		return value, true, nil
	}
	gate := table.view(r.surface.Gate)
	for at, rule := range gate.rules {
		if rule.moot || rule.verdict >= strict {
			continue
		}
		if value, found, err := r.and(claim{view: gate, at: at}).witness(c.budget); found || err != nil {
			return value, found, err
		}
	}
	return "", false, nil
}
