package lastmatch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

// policy is one file's part in its family.
type policy struct {
	*family
	own *Layer
}

// Policy is what Read gives each file that can hold rules.
type Policy interface {
	agent.Policy
	agent.OrderedPolicy
	agent.Solver
	agent.Linter
	agent.Repairer
}

var _ Policy = (*policy)(nil)

// ownTable returns the rules in force for an agent in this file's folder.
func (p *policy) ownTable(agentName string) *Table { return p.table(p.own.File.Dir, agentName) }

// WithReviewed returns the policy with the rules of every file replaced.
func (p *policy) WithReviewed(rules func(path string) []agent.OrderedRule) agent.Comparer {
	live := p.masked()
	layers, stored := slices.Clone(live.layers), map[string][]agent.OrderedRule{}
	unchanged := true
	for i, layer := range layers {
		path := layer.File.Path
		stored[path] = rules(path)
		same := slices.Equal(stored[path], live.storedRules(path))
		if unchanged = unchanged && same; !same || !p.tangled[path] {
			layers[i] = layer.withSections(restore(path, stored[path]))
		}
	}
	if unchanged {
		return p
	}
	reviewed := p.with(layers)
	return &policy{family: reviewed, own: reviewed.byPath[p.own.File.Path]}
}

// Patterns returns the calls of the client's own tools that a rule matches.
func (p *policy) Patterns(rule agent.Rule) []agent.Pattern {
	entry := &Entry{OrderedRule: *rule.Ordered}
	var patterns []agent.Pattern
	for _, surface := range surfacesOf(entry, p.client.Surfaces()) {
		patterns = append(patterns, p.pattern(surface, entry))
	}
	return patterns
}

func (f *family) pattern(surface string, entry *Entry) agent.Pattern {
	return agent.Pattern{Kind: f.client.Surface(surface).Kind.ofCall(), Tool: surface, Inputs: f.client.Compile(surface, entry)}
}

// calls returns the calls that look a value up on a surface.
func (f *family) calls(surface, value string) []agent.Call {
	calls := f.client.Calls(surface, value)
	for i, call := range calls {
		calls[i].Kind = f.client.Surface(call.Tool).Kind.ofCall()
	}
	return calls
}

// Decide returns the verdict for the agent that the file defines, or else for the one that a session starts with.
func (p *policy) Decide(call agent.Call) agent.Decision {
	call.Tool = p.client.Tool(call.Tool)
	stack := p.stack(p.own.File.Dir)
	name := cmp.Or(p.own.Agent, defaultAgent(stack), p.client.DefaultAgent())
	table, disputed := p.ownTable(name), ""
	if at := slices.IndexFunc(stack, func(l *Layer) bool { return l.Disputed }); at >= 0 {
		disputed = ", because the client discards " + stack[at].File.Path
		table = newTable(p.client, slices.DeleteFunc(slices.Clone(stack), func(l *Layer) bool { return l.Disputed }), name)
	}
	decision := agent.Decision{Verdict: agent.Allow, Tier: p.rate(call).Tier}
	for _, check := range p.client.Judge(table, call) {
		part := agent.Part{Text: check.Text, Verdict: check.Verdict, Reason: check.Reason, Tier: p.rate(agent.Call{Tool: check.Surface, Input: check.Text}).Tier}
		for _, entry := range check.Matches {
			if !entry.IsBuiltin() {
				part.Matches = append(part.Matches, entry.rule())
			}
		}
		switch winner := check.Winner(); {
		case part.Reason != "":
		case winner.Action != check.Verdict:
			part.Reason = "yoloMode turns every ask into allow"
		case winner.IsBuiltin():
			part.Reason = "the built-in rule " + winner.String() + " decides" + disputed
		default:
			part.Rule = &part.Matches[len(part.Matches)-1]
		}
		decision.Verdict, decision.Parts = max(decision.Verdict, part.Verdict), append(decision.Parts, part)
	}
	return decision
}

func defaultAgent(stack []*Layer) string {
	for _, layer := range slices.Backward(stack) {
		if layer.DefaultAgent != "" {
			return layer.DefaultAgent
		}
	}
	return ""
}

// rate returns the tier of a call.
func (f *family) rate(call agent.Call) tier.Rating {
	switch surface := f.client.Surface(call.Tool); {
	case surface.Kind == Commands:
		return f.catalogue.Command(call.Input)
	case surface.Kind.isPaths():
		return f.catalogue.Path(surface.Kind == WritePaths, agent.Display(agent.Absolute(agent.Root, call.Input)))
	case surface.Kind == Addresses:
		return prove.Rate(f.catalogue, agent.Call{Kind: agent.Fetch, Input: call.Input})
	case surface.Demanded != "":
		return f.catalogue.Tool(surface.Demanded)
	case surface.Probed:
		server, tool, _ := strings.Cut(strings.Replace(call.Input, ":", "_", 1), "_")
		return f.catalogue.MCPTool(server, tool)
	}
	if server, tool, found := strings.Cut(call.Tool, "_"); found && !slices.Contains(f.client.Surfaces(), call.Tool) {
		return f.catalogue.MCPTool(server, tool)
	}
	return tier.Rating{}
}

// defaultOwner returns the file that answers for what the built-in rules allow
// in this file's folder: the one that turns asks off, or else its last configuration file.
func (p *policy) defaultOwner() *Layer {
	for _, layer := range slices.Backward(p.stack(p.own.File.Dir)) {
		file := layer.File
		if layer.SkipAsks != nil || p.client.AllowsByDefault() && file.Main && !file.Absent && !file.Broken && file.Dir == p.own.File.Dir {
			return layer
		}
	}
	return nil
}

// defaultRule is the made-up rule under which the built-in ones are reported.
func (p *policy) defaultRule() agent.Rule {
	return prove.DefaultRule("bash", p.own.anchor())
}
