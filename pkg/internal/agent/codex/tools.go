package codex

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
)

// decideFile judges a read, or a patch that writes a file.
func (c *client) decideFile(call agent.Call) (agent.Verdict, string) {
	box, project := c.sandbox(), path.Join(agent.Root, c.dir)
	target := agent.Absolute(project, call.Input)
	// The most specific path decides.
	access, longest := "read", -1
	offer := func(name, level string) {
		name = agent.Absolute(project, strings.NewReplacer(":root", "/", ":slash_tmp", "/tmp", ":tmpdir", "/tmp").Replace(name))
		if len(name) > longest && (agent.Inside(name, target) || doublestar.MatchUnvalidated(name, target)) {
			access, longest = level, len(name)
		}
	}
	for _, entry := range box.paths {
		offer(entry.name, entry.access.Str())
	}
	if box.base == fullProfile {
		offer("/", "write")
	} else if box.base != readOnlyProfile {
		roots, dir := c.setting("sandbox_workspace_write", "writable_roots")
		for _, root := range roots.Elements() {
			offer(agent.Absolute(path.Join(agent.Root, dir, folder), root.Str()), "write")
		}
		if !c.get("sandbox_workspace_write", "exclude_slash_tmp").IsTrue() {
			offer("/tmp", "write")
		}
		offer(".", "write")
		for _, kept := range []string{".git", folder, ".agents"} {
			offer(kept, "read")
		}
	}
	switch {
	case access == "write", access == "read" && call.Kind == agent.Read:
		return agent.Allow, "the sandbox allows it"
	case call.Kind == agent.Read:
		return agent.Deny, "the profile denies that path"
	}
	return c.prompt("sandbox_approval"), "the sandbox does not let it write there"
}

// decideTool judges an MCP tool. Where Codex goes by the server's own hints, the tool's name stands in for them.
func (c *client) decideTool(tool string) (agent.Verdict, string) {
	name, _ := mcpname.Parse(tool)
	server := func(at ...string) *document.Node {
		return c.get(append([]string{"mcp_servers", name.Server}, at...)...)
	}
	lists := func(key string) bool {
		return slices.ContainsFunc(server(key).Elements(), func(listed *document.Node) bool { return listed.Text == name.Tool })
	}
	mode := cmp.Or(server("tools", name.Tool, "approval_mode"), server("default_tools_approval_mode")).Str()
	rated := c.catalogue.Tool(tool).Tier
	switch {
	case server() == nil || c.isOff("mcp_servers", name.Server, "enabled"):
		return agent.Deny, "the repository starts no such server"
	case lists("disabled_tools") || server("enabled_tools") != nil && !lists("enabled_tools"):
		return agent.Deny, "the server's settings take that tool away"
	case mode == "approve":
		return agent.Allow, "its approval mode is approve"
	case c.get("approval_policy").Str() == "never" && c.sandbox().base == fullProfile:
		return agent.Allow, "nothing asks, and there is no sandbox"
	case mode != "prompt" && rated < tier.Write:
		return agent.Allow, "Codex runs it without asking if its server calls it read-only"
	}
	return c.prompt(""), "Codex asks before a tool that writes"
}
