package pi

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// mcpOperations are opened by any MCP allow.
const mcpOperations = "mcp_status mcp_list mcp_search mcp_describe mcp_connect"

func (client) MCPTool(server, tool string) (surface, value string) { return "mcp", server + ":" + tool }

// judgeMCP takes server:tool, a tool or an operation. The first of its names that any rule matches decides.
func judgeMCP(table *lastmatch.Table, input string) lastmatch.Check {
	names := []string{input, "mcp_call", "mcp"}
	if server, tool, _ := strings.Cut(input, ":"); server != "" && tool != "" {
		names = []string{server + "_" + tool, input, server, tool, "mcp_call", "mcp"}
	} else if wordlist.Has(mcpOperations, input) {
		names = []string{input, "mcp"}
	}
	for _, name := range names {
		if check := table.Look("mcp", input, name); check.Winner().Tool != "*" {
			return check
		}
	}
	return table.Look("mcp", input, names[0])
}

// Probes pairs each server that the MCP rules name with each tool that they name.
func (client) Probes(rules []*lastmatch.Entry) []agent.Call {
	var inputs, servers, tools []string
	for _, rule := range rules {
		if rule.Tool == "*" || !wildcard.StarsAndMarks(rule.Tool).Match("mcp") || wordlist.Has(mcpOperations, rule.Pattern) {
			continue
		}
		name := wildcard.StarsAndMarks(rule.Pattern).Fill("x")
		for i := range len(name) {
			if (name[i] == '_' || name[i] == ':') && i > 0 && i < len(name)-1 {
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
	const mostPairs = 10000
	servers, tools = distinct(append(servers, "x")), distinct(append(tools, "x"))
	for _, server := range servers {
		for _, tool := range tools {
			if server == "x" || tool == "x" || len(servers)*len(tools) <= mostPairs {
				inputs = append(inputs, server+":"+tool)
			}
		}
	}
	var calls []agent.Call
	for _, input := range distinct(inputs) {
		calls = append(calls, agent.Call{Kind: agent.MCP, Tool: "mcp", Input: input})
	}
	return calls
}

func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}
