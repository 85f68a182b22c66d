package prove

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Grant is one allow rule while it is rated.
type Grant struct {
	Catalogue *tier.Catalogue
	// Approves reports whether a call runs unasked under the rule.
	Approves func(agent.Call) bool

	// The rest is optional.

	// Fallback returns a command that the rule approves, for when the catalogue knows none.
	Fallback func() (agent.Call, bool)
	// Deny turns the catalogue's command patterns into the agent's deny rules.
	Deny func(patterns []string) []string
	// Rate replaces the package's Rate, for a client that reads inputs in its own way.
	Rate func(agent.Call) tier.Rating
}

// Rate returns the tier of a call.
func Rate(catalogue *tier.Catalogue, call agent.Call) tier.Rating {
	switch {
	case call.Kind.IsCommand():
		return CatalogueFor(catalogue, call.Kind).Command(call.Input)
	case call.Kind.IsFile():
		return catalogue.Path(call.Kind == agent.Write, call.Input)
	case call.Kind == agent.Fetch:
		return catalogue.Host(agent.HostOf(call.Input))
	default:
		return catalogue.Tool(call.Tool)
	}
}

// CatalogueFor returns the catalogue as it reads the commands of a kind.
func CatalogueFor(catalogue *tier.Catalogue, kind agent.CallKind) *tier.Catalogue {
	if kind == agent.PowerShell {
		return catalogue.ForPowerShell()
	}
	return catalogue
}

// Rated returns the assessment that an approved call of that rating proves.
func Rated(rating tier.Rating, example agent.Call) agent.Assessment {
	return agent.Assessment{Tier: rating.Tier, Effect: effect(rating.Reason), Example: example}
}

func effect(reason string) string {
	return cmp.Or(reason, "runs calls that are not classified") + " without asking"
}

// Commands rates the rule by the worst of a pattern's commands that it approves.
// The catalogue's answer comes too, and has no Example if none was found to run.
func (g Grant) Commands(pattern agent.Pattern) (agent.Assessment, tier.Reach) {
	reach := CatalogueFor(g.Catalogue, pattern.Kind).Admits(pattern.Inputs, func(command string) bool { return g.Approves(pattern.Call(command)) })
	if reach.Example == "" && g.Fallback != nil {
		if call, found := g.Fallback(); found {
			reach.Rating, reach.Example = Rate(g.Catalogue, call), call.Input
		}
	}
	assessment := Rated(reach.Rating, agent.Call{})
	if reach.Example != "" {
		assessment.Example = pattern.Call(reach.Example)
	}
	for _, known := range reach.Escapes {
		escape := agent.Escape{Example: pattern.Call(known.Example), Effect: effect(known.Reason)}
		if g.Deny != nil {
			escape.Deny = g.Deny(known.Deny)
		}
		assessment.Escapes = append(assessment.Escapes, escape)
	}
	return assessment, reach
}

// Worst rates the rule by the worst of calls that it approves. The earliest wins a tie.
func (g Grant) Worst(calls []agent.Call) (worst agent.Assessment, found bool) {
	rate := g.Rate
	if rate == nil {
		rate = func(call agent.Call) tier.Rating { return Rate(g.Catalogue, call) }
	}
	for _, call := range calls {
		if worst.Tier == tier.Destructive {
			break
		}
		rating := rate(call)
		if (!found || rating.Tier.Rank() > worst.Tier.Rank()) && g.Approves(call) {
			worst, found = Rated(rating, call), true
		}
	}
	return worst, found
}

// Tool rates a rule for a whole tool or MCP server, given one call that it approves.
func (g Grant) Tool(name string, approved agent.Call) agent.Assessment {
	rating := g.Catalogue.Tool(name)
	tool, isMCP := mcpname.Parse(name)
	if wholeServer := isMCP && strings.Trim(tool.Tool, "*") == ""; !wholeServer || rating.Tier != tier.Destructive {
		return Rated(rating, approved)
	}
	if call, found := collect.First(destructiveTools(tool.Server), g.Approves); found {
		return Rated(rating, call)
	}
	return Rated(tier.Rating{Reason: "calls the server's other tools"}, approved)
}

// destructiveTools returns the tier-4 tools of a server that is known for them.
// A repository does not list a server's tools, so for most the names are typical ones.
func destructiveTools(server string) []agent.Call {
	tools := "delete_resource execute_command"
	switch name := strings.ToLower(server); {
	case strings.HasSuffix(name, "github"):
		tools = "delete_repository delete_file"
	case strings.HasSuffix(name, "playwright"):
		tools = "browser_run_code"
	case strings.HasSuffix(name, "supabase"):
		tools = "execute_sql apply_migration delete_branch"
	case name == "ide":
		tools = "executeCode"
	}
	return collect.Map(strings.Fields(tools), func(tool string) agent.Call {
		return agent.Call{Kind: agent.MCP, Tool: mcpname.Name{Server: server, Tool: tool}.String()}
	})
}

// Disguises returns commands of a grant that run command without starting with it, and so
// may get past a guard against it. Each still has to be put to the client.
func Disguises(catalogue *tier.Catalogue, grant []wildcard.Pattern, command string) []string {
	// Some clients see through a wrapper, but not through a shell behind one.
	return slices.Concat(catalogue.Wrap(grant, command), catalogue.Wrap(grant, "bash -c "+shell.Quote(command)))
}
