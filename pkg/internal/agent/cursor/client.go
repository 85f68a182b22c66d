package cursor

import (
	"cmp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/ranked"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

const (
	shellTool = "Shell"
	mcpTool   = "Mcp"
)

var (
	toolNames = []string{shellTool, "Read", "Write", "WebFetch", mcpTool}
	toolKinds = map[string]agent.CallKind{"shell": agent.Shell, "read": agent.Read, "write": agent.Write, "webfetch": agent.Fetch, "mcp": agent.MCP}
)

// client decides calls as Cursor's documentation says: a deny wins, and there is no list that asks.
type client struct {
	catalogue *tier.Catalogue
	// isLifted says that what no rule denies runs unasked.
	isLifted bool
}

func (*client) Meaning(rule agent.OrderedRule) ranked.Meaning {
	kind, text := toolKinds[strings.ToLower(rule.Tool)], cmp.Or(rule.Pattern, "**")
	pattern := agent.Pattern{Kind: kind, Tool: rule.Tool, Inputs: []wildcard.Pattern{wildcard.Any}}
	meaning := ranked.Exactly(int(rule.Action))
	switch kind {
	case agent.Shell:
		program, arguments, hasArguments := strings.Cut(text, ":")
		pattern.Inputs = []wildcard.Pattern{wildcard.Stars(program + " *"), wildcard.Stars(program)}
		if hasArguments && arguments != "*" {
			// An allow may also be meant as the start of a command that holds a colon, such as "npm run test:unit".
			whole := wildcard.Stars(program + " " + arguments)
			if pattern.Inputs = []wildcard.Pattern{whole}; rule.Action == agent.Allow {
				pattern.Inputs = append(pattern.Inputs, wildcard.Stars(text), wildcard.Stars(text+" *"))
			}
		}
		meaning.Full = rule.Action == agent.Allow || !strings.Contains(program, " ")
	case agent.Read, agent.Write:
		text = strings.TrimPrefix(text, "./")
		pattern.Inputs, meaning.Full = globInputs(text)
		if !meaning.Full {
			pattern.Only = func(name string) bool { return doublestar.MatchUnvalidated(text, name) }
		}
	case agent.Fetch:
		pattern.Inputs = []wildcard.Pattern{wildcard.Stars("https://" + text + "/*"), wildcard.Stars("https://" + text), wildcard.Stars("http://" + text + "/*")}
	case agent.MCP:
		server, tool, _ := strings.Cut(text, ":")
		pattern.Inputs = []wildcard.Pattern{wildcard.Stars(mcpname.Name{Server: server, Tool: cmp.Or(tool, "*")}.String())}
	}
	meaning.Patterns = []agent.Pattern{pattern}
	return meaning
}

// globInputs returns patterns that hold all that a glob matches, and whether they hold no more.
func globInputs(glob string) (inputs []wildcard.Pattern, isExact bool) {
	rest, anywhere := strings.CutPrefix(glob, "**/")
	middle, below := strings.CutSuffix(rest, "/**")
	if strings.ContainsAny(glob, `[{\`) {
		return []wildcard.Pattern{wildcard.Any}, false
	}
	isExact = glob == "**" || !strings.ContainsAny(middle, "*?") || anywhere && !below && !strings.ContainsAny(strings.TrimPrefix(middle, "*"), "*?/")
	spelled := strings.ReplaceAll(middle, "**/", "*")
	if below {
		spelled += "/*"
	}
	inputs = []wildcard.Pattern{wildcard.StarsAndMarks(spelled)}
	if anywhere {
		inputs = append(inputs, wildcard.StarsAndMarks("*/"+spelled))
	}
	return inputs, isExact
}

func (c *client) Decide(rules []*ranked.Rule, call agent.Call) agent.Decision {
	judged, caveat := call, ""
	if call.Kind.IsFile() {
		judged.Input = agent.Display(agent.Absolute(agent.Root, call.Input))
	}
	if commands, err := shell.Commands(call.Input); call.Kind == agent.Shell && err == nil && len(commands) > 0 {
		judged.Input = shell.FromWords(commands[0].Words).Text
		if len(commands) > 1 {
			caveat = "Cursor does not say how it reads a chain, so only the first command is judged"
		}
	}
	part, rule := ranked.Judge(rules, c.catalogue, call, func(rule *ranked.Rule) bool {
		return (rule.Full || call.Kind != agent.Shell) && rule.Matches(judged)
	})
	switch {
	case rule != nil:
		part.Reason = caveat
	case c.isLifted:
		part.Verdict, part.Reason = agent.Allow, "everything runs that no rule denies"
	case call.Kind == agent.Read:
		part.Verdict, part.Reason = agent.Allow, "Cursor reads without asking"
	default:
		part.Verdict, part.Reason = agent.Ask, "no rule matches"
	}
	return ranked.Strictest(part)
}

// Lint implements ranked.Linter.
func (*client) Lint(own, _ []*ranked.Rule) []agent.Problem {
	doubted := collect.Where(own, func(rule *ranked.Rule) bool { return rule.Tool == shellTool && !rule.Full })
	return collect.Map(doubted, func(rule *ranked.Rule) agent.Problem {
		program, arguments, _ := strings.Cut(strings.TrimSuffix(rule.Ordered.Pattern, ":*"), " ")
		return agent.Problem{
			Kind: agent.DeadRule, Span: rule.Span, Subject: rule.Text, Quiet: true, Since: format.V2,
			Message: rule.Text + " is not counted on to stop anything, as Cursor documents only one word before the colon",
			Fix:     "write " + shellTool + "(" + program + ":" + strings.TrimRight(arguments, " *") + "*)",
		}
	})
}
