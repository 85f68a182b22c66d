// Package mcp reads the MCP servers of any client into inventory.
package mcp

import (
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/digest"
	"github.com/permgate/permgate/pkg/internal/document"
	"github.com/permgate/permgate/pkg/internal/secret"
)

// AddServers appends to file an Item for each server of a name → server object.
func AddServers(_ agent.Source, file *agent.File, servers *document.Node) {
	for _, member := range servers.Fields() {
		server := secret.MaskTree(member.Value)
		run := []string{server.Get("command").Str() + server.Get("url").Str()}
		for _, arg := range server.Get("args").Elements() {
			run = append(run, arg.Text)
		}
		file.Items = append(file.Items, agent.Item{
			Identity: agent.Identity{Kind: agent.Server, Name: secret.Mask(member.Key.Text), Run: strings.Join(run, " "), Digest: digest.Value(member.Value)},
			Span:     member.Key.Span,
			Grants:   true,
			Effect:   "gives the agent an MCP server",
		})
	}
}
