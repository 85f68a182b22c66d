package prove

import (
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

func (s *search) Breaches(demand agent.Demand) ([]agent.Breach, error) {
	var breaches []agent.Breach
	for _, rule := range collect.Where(s.file.Rules, agent.Rule.Allows) {
		if !s.Lasts() {
			break
		}
		if call, found := s.ruleBreach(rule, demand); found {
			breaches = append(breaches, agent.Breach{Rule: rule, Example: call})
		}
	}
	if rule, answers := s.defaultRule(); answers {
		if call, found := s.defaultBreach(demand); found {
			breaches = append(breaches, agent.Breach{Rule: rule, Example: call})
		}
	}
	return wildcard.Answer(s.Budget, breaches)
}

func (s *search) ruleBreach(rule agent.Rule, demand agent.Demand) (agent.Call, bool) {
	for _, grant := range s.file.Policy.Patterns(rule) {
		for _, forbidden := range demand.Patterns {
			if grant.Kind != forbidden.Kind || grant.Kind == agent.Other && !strings.EqualFold(grant.Tool, forbidden.Tool) {
				continue
			}
			if call, found := s.patternBreach(grant, forbidden); found {
				return call, true
			}
		}
	}
	return agent.Call{}, false
}

// patternBreach prefers a realistic call to a made-up one, and either to one in disguise.
func (s *search) patternBreach(grant, forbidden agent.Pattern) (agent.Call, bool) {
	runs := func(input string) bool { return grant.Holds(input) && s.allows(grant.Call(input)) }
	if input, found := collect.First(Known(s.catalogue, forbidden), runs); found {
		return grant.Call(input), true
	}
	if call, found := s.allowed(grant, forbidden); found || grant.Kind != agent.Shell {
		return call, found
	}
	for _, command := range forbidden.Inputs {
		disguises := Disguises(s.catalogue, grant.Inputs, command.Fill("x"))
		if evader, able := s.file.Policy.(agent.Evader); able {
			disguises = append(evader.Evasions(command.Fill("x")), disguises...)
		}
		if input, found := collect.First(disguises, runs); found {
			return grant.Call(input), true
		}
	}
	return agent.Call{}, false
}

func (s *search) defaultBreach(demand agent.Demand) (agent.Call, bool) {
	for _, forbidden := range demand.Patterns {
		if call, found := s.patternBreach(forbidden, forbidden); found && s.allowsByDefault(call) {
			return call, true
		}
	}
	return agent.Call{}, false
}

// ServerBreaches returns a call of the demand for each of a file's servers that auto-approves one.
func ServerBreaches(file *agent.File, demand agent.Demand) ([]agent.Breach, error) {
	ofTools := collect.Where(demand.Patterns, func(pattern agent.Pattern) bool { return pattern.Kind == agent.MCP })
	forbidden := collect.Flat(ofTools, func(pattern agent.Pattern) []wildcard.Pattern { return pattern.Inputs })
	var breaches []agent.Breach
	for _, item := range file.Items {
		tool, found, err := approvedAmong(item, forbidden)
		if err != nil {
			return nil, err
		}
		if found {
			grant := agent.Rule{Text: item.Subject(file.Key()), Verdict: agent.Allow, Span: item.Span, Since: item.Since}
			breaches = append(breaches, agent.Breach{Rule: grant, Example: agent.Call{Kind: agent.MCP, Tool: tool}})
		}
	}
	return breaches, nil
}

func approvedAmong(server agent.Item, forbidden []wildcard.Pattern) (tool string, found bool, err error) {
	budget := wildcard.NewBudget()
	approvals := collect.Where(server.Reach, func(c agent.Capability) bool { return c.Kind == agent.AutoApproves })
	for _, capability := range approvals {
		name := wildcard.Literal(mcpname.Plain(capability.Name))
		if capability.Name == agent.EveryTool {
			name = wildcard.StarsAndMarks("?*")
		}
		for _, spelling := range namesInTools(server.Name) {
			approved := wildcard.Join(wildcard.Literal(mcpname.Name{Server: spelling}.String()), name)
			for _, pattern := range forbidden {
				if tool, found, err = wildcard.Witness([]wildcard.Pattern{approved, pattern}, nil, budget); found || err != nil {
					return tool, found, err
				}
			}
		}
	}
	return "", false, nil
}

// namesInTools returns what a server may be called in its tools' names. A file's
// second server of one name is recorded as name#2, which the client knows nothing of.
func namesInTools(server string) []string {
	names := []string{mcpname.Plain(server)}
	if unnumbered := strings.TrimRight(server, "0123456789"); strings.HasSuffix(unnumbered, "#") {
		names = append(names, mcpname.Plain(strings.TrimSuffix(unnumbered, "#")))
	}
	return names
}
