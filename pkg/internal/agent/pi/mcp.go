package pi

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// mcpOperations are opened by any MCP allow.
const mcpOperations = "mcp_status mcp_list mcp_search mcp_describe mcp_connect"

// judgeMCP takes server:tool, a tool or an operation. The first of its names that any rule matches decides.
func judgeMCP(table *lastmatch.Table, input string) lastmatch.Lookup {
	names := []string{input, "mcp_call", "mcp"}
	if server, tool, _ := strings.Cut(input, ":"); server != "" && tool != "" {
		names = []string{server + "_" + tool, input, server, tool, "mcp_call", "mcp"}
	} else if wordlist.Has(mcpOperations, input) {
		names = []string{input, "mcp"}
	}
	for _, name := range names {
		if lookup := table.Look("mcp", input, name); lookup.Winner().Tool != "*" {
			return lookup
		}
	}
	return table.Look("mcp", input, names[0])
}

// mcpCalls pairs each server that the MCP rules name with each tool that they name.
func mcpCalls(rules []*lastmatch.Rule) []agent.Call {
	var inputs, servers, tools []string
	for _, rule := range rules {
		if rule.Tool == "*" || !wildcard.StarsAndMarks(rule.Tool).Match("mcp") || wordlist.Has(mcpOperations, rule.Pattern) {
			continue
		}
		name := wildcard.StarsAndMarks(rule.Pattern).Fill("x")
		for i := 1; i < len(name)-1; i++ {
			if name[i] == '_' || name[i] == ':' {
				inputs, servers = append(inputs, name[:i]+":"+name[i+1:]), append(servers, name[:i])
			}
		}
		if !strings.Contains(name, ":") {
			servers, tools = append(servers, name), append(tools, name)
		}
	}
	if len(servers) == 0 {
		return nil
	}
	inputs = append(inputs, pairs(distinct(append(servers, "x")), distinct(append(tools, "x")))...)
	call := func(input string) agent.Call { return agent.Call{Kind: agent.MCP, Tool: "mcp", Input: input} }
	return collect.Map(distinct(inputs), call)
}

// pairs returns each server:tool or, if they are too many, those with x, which stands for any other name.
func pairs(servers, tools []string) (inputs []string) {
	const mostPairs = 10000
	for _, server := range servers {
		for _, tool := range tools {
			if server == "x" || tool == "x" || len(servers)*len(tools) <= mostPairs {
				inputs = append(inputs, server+":"+tool)
			}
		}
	}
	return inputs
}

func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}
