package copilot

import (
	"cmp"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/ranked"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Session is Copilot's CLI as a workflow starts it, with nobody to ask.
type Session struct {
	// Allow and Deny hold the values of --allow-tool and --deny-tool, such as shell(git:*), write or a server's name.
	Allow, Deny []*document.Node
	// AllowAll is the flag or variable that lifts the prompts, or nil.
	AllowAll *agent.Item
}

// Read adds the session's rules to file, and gives it a policy.
func (s Session) Read(source agent.Source, file *agent.File) {
	add := func(verdict agent.Verdict, values []*document.Node) {
		for _, value := range values {
			tool, pattern, _ := strings.Cut(strings.TrimSuffix(value.Text, ")"), "(")
			ranked.Add(file, agent.OrderedRule{Tool: tool, Pattern: pattern, Action: verdict}, value.Span)
		}
	}
	add(agent.Allow, s.Allow)
	add(agent.Deny, s.Deny)
	ranked.New(client{source.Catalogue, s.AllowAll != nil}, file).Attach(file).Lift = s.AllowAll
}

// client decides by the CLI's documentation: a deny wins, and each command of a chain needs a rule.
type client struct {
	catalogue *tier.Catalogue
	allowsAll bool
}

var toolKinds = map[string]agent.CallKind{"shell": agent.Shell, "read": agent.Read, "write": agent.Write, "url": agent.Fetch}

func (client) Meaning(rule agent.OrderedRule) ranked.Meaning {
	kind, isOwn := toolKinds[rule.Tool]
	pattern := agent.Pattern{Kind: kind, Tool: rule.Tool, Inputs: []wildcard.Pattern{wildcard.Any}}
	switch text := strings.TrimSuffix(strings.TrimSuffix(rule.Pattern, ":*"), " *"); {
	case !isOwn:
		pattern.Kind = agent.MCP
		pattern.Inputs = []wildcard.Pattern{wildcard.Stars(mcpname.Name{Server: rule.Tool, Tool: cmp.Or(text, "*")}.String())}
	case text == "":
	case kind == agent.Shell:
		pattern.Inputs = []wildcard.Pattern{wildcard.Stars(text + " *"), wildcard.Stars(text)}
	case kind == agent.Fetch:
		pattern.Inputs = []wildcard.Pattern{wildcard.Stars("https://" + strings.TrimPrefix(text, "https://") + "*")}
	default:
		pattern.Inputs = []wildcard.Pattern{wildcard.Stars(text)}
	}
	return ranked.Exactly(int(rule.Action), pattern)
}

func (c client) Decide(rules []*ranked.Rule, call agent.Call) agent.Decision {
	calls := []agent.Call{call}
	if commands, err := shell.Commands(call.Input); call.Kind == agent.Shell && err == nil && len(commands) > 0 {
		calls = collect.Map(commands, func(command shell.Command) agent.Call { return agent.Call{Kind: agent.Shell, Input: command.Text} })
	}
	return ranked.Strictest(collect.Map(calls, func(call agent.Call) agent.Part {
		part, rule := ranked.Judge(rules, c.catalogue, call, func(rule *ranked.Rule) bool { return rule.Matches(call) })
		switch {
		case rule != nil:
		case c.allowsAll:
			part.Verdict, part.Reason = agent.Allow, "every tool is allowed that no rule denies"
		case call.Kind == agent.Read && agent.InProject(call.Input):
			part.Verdict, part.Reason = agent.Allow, "Copilot reads the project without asking"
		default:
			part.Verdict, part.Reason = agent.Deny, "no rule matches, and there is nobody to ask"
		}
		return part
	})...)
}
