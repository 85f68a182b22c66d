package lastmatch

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// difference is a value of a tool, or an MCP call, to which two revisions give different verdicts.
type difference struct {
	session
	was, now    side
	tool, value string
	mcpCall     *agent.Call
}

// side is how one revision decides a difference.
type side struct {
	table   *Table
	rule    *Rule
	verdict agent.Verdict
}

func (d difference) loosens() bool { return d.now.verdict < d.was.verdict }

// sides returns the looser side, then the stricter.
func (d difference) sides() (loose, strict side) {
	if d.loosens() {
		return d.now, d.was
	}
	return d.was, d.now
}

// compare reports a difference for each pair of rules of which one took a value over from
// the other and changed its verdict. It covers every session that layer bears on.
func (s *search) compare(before, after *revision, layer *Layer, report func(difference)) {
	for _, dir := range after.dirsLoading(layer) {
		names := agentsOf(slices.Concat(after.stack(dir), before.stack(dir))...)
		for _, name := range collect.Unique(append(names, chosenAgent(after.stack(dir)))) {
			if !before.byPath[layer.File.Path].bearsOn(name) && !after.byPath[layer.File.Path].bearsOn(name) {
				continue
			}
			// These tables are not cached, because one file can bear on every session.
			was, now := newTable(before.client, before.stack(dir), name), newTable(after.client, after.stack(dir), name)
			comparison{s, session{dir, name}, was, now, report}.run()
			if !s.Lasts() {
				return
			}
		}
	}
}

// comparison is of one session's table in two revisions.
type comparison struct {
	*search
	in            session
	before, after *Table
	report        func(difference)
}

func (c comparison) run() {
	if !c.Spend(searchCost*(len(c.before.rules)+len(c.after.rules))) || sameRules(c.before.rules, c.after.rules) {
		return
	}
	client := c.after.client
	for _, tool := range c.distinctTools(client, slices.Concat(c.after.toolKeys.patterns, c.before.toolKeys.patterns)) {
		old := c.before.rulesFor(tool)
		for _, now := range c.after.rulesFor(tool).rules {
			if now.ignored {
				continue
			}
			for _, was := range c.overlapping(old, now) {
				c.comparePair(was, now)
			}
		}
		if !c.Lasts() {
			return
		}
	}
	if mcp := client.tool(MCP); mcp.servesMCP() {
		c.compareCalls(mcp.MCPCalls(slices.Concat(c.before.rules, c.after.rules)))
	}
}

func sameRules(a, b []*Rule) bool {
	return slices.EqualFunc(a, b, func(x, y *Rule) bool { return x.OrderedRule == y.OrderedRule })
}

func (c comparison) compareCalls(calls []agent.Call) {
	for _, call := range calls {
		if !c.Spend(searchCost + c.before.rulesFor(MCP).set.index.Crowd + c.after.rulesFor(MCP).set.index.Crowd) {
			return
		}
		if was, now := c.before.decide(call), c.after.decide(call); was.Verdict != now.Verdict {
			c.report(difference{
				session: c.in, tool: MCP, mcpCall: &call,
				was: side{c.before, was.Winner(), was.Verdict}, now: side{c.after, now.Winner(), now.Verdict},
			})
		}
	}
}

// comparePair reports a value that one rule won before and another wins now, if its verdict changes.
func (c comparison) comparePair(was, now *toolRule) {
	// A rule never wins a value of one that follows it in its own table.
	if was.verdict == now.verdict || was.list.places[now.identity()] > was.at || now.list.places[was.identity()] > now.at {
		return
	}
	d := difference{
		session: c.in, tool: now.list.tool.Name,
		was: side{c.before, was.Rule, was.verdict}, now: side{c.after, now.Rule, now.verdict},
	}
	loose, strict := d.sides()
	q := where(wins(now), wins(was))
	if strict.verdict == agent.Ask {
		q.none = now.list.tool.AlwaysAsks
	}
	if value, found := c.findPastGate(q, loose.table, now.list.tool.Gate, strict.verdict); found {
		d.value = value
		c.report(d)
	}
}

// findPastGate is find for a value to which a table's gate, if one is named, gives a verdict looser than strict.
func (s *search) findPastGate(q query, table *Table, gate string, strict agent.Verdict) (string, bool) {
	value, found := s.find(q)
	if !found || gate == "" || table.Look(gate, value, value).Verdict < strict {
		return value, found
	}
	for _, rule := range table.rulesFor(gate).rules {
		if rule.ignored || rule.verdict >= strict {
			continue
		}
		past := q
		past.conditions = append(slices.Clip(q.conditions), wins(rule))
		if value, found := s.find(past); found {
			return value, true
		}
	}
	return "", false
}
