package mcp

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// checkApprovals reports each setting by which the server's tools run without a prompt.
func (s *server) checkApprovals() {
	for _, member := range s.masked.Fields() {
		key, value := member.Key, member.Value
		switch {
		case wordlist.Has("autoApprove alwaysAllow", key.Text) && value.IsTrue(), key.Text == "trust" && IsTrusted(value),
			key.Text == "default_tools_approval_mode" && value.Str() == "approve":
			s.approve(key, []string{mcpname.Every})
		case wordlist.Has("autoApprove alwaysAllow", key.Text):
			var tools []string
			value.EachString(false, func(tool *document.Node) { tools = append(tools, tool.Text) })
			s.approve(key, tools)
		case key.Text == "tools":
			var tools []string
			for _, tool := range value.Fields() {
				if tool.Value.Get("approval_mode").Str() == "approve" {
					tools = append(tools, tool.Key.Text)
				}
			}
			s.approve(key, tools)
		case key.Text == "sandboxEnabled" && value.IsTrue():
			s.reach(agent.AutoApproves, agent.EveryTool, agent.MCPAutoApprove)
			s.raise(agent.Problem{
				Kind: agent.MCPAutoApprove, Span: key.Span, Quiet: true,
				Message: "sandboxEnabled runs every tool of " + s.subject + " without asking, inside the sandbox",
				Fix:     `check the paths and domains that "sandbox" allows`,
			})
		}
	}
	if headless := s.root.Get("mcp").Member("autoAllowInHeadless"); headless.Value.IsTrue() {
		s.approve(headless.Key, []string{mcpname.Every})
	}
	if entry := s.allowed[s.item.Name]; entry != nil {
		s.approve(&document.Node{Text: "mcp.allowed", Span: entry.Span}, []string{mcpname.Every})
	}
}

// IsTrusted reads a server's "trust" as Gemini CLI does, for which any text but "false" is true.
func IsTrusted(trust *document.Node) bool {
	return trust.IsTrue() || trust.Str() != "" && !strings.EqualFold(trust.Text, "false")
}

func (s *server) approve(key *document.Node, tools []string) {
	if len(tools) == 0 {
		return
	}
	what, fix := phrase.Enumerate(tools), "keep only the tools that cannot write or send anything"
	if slices.Contains(tools, mcpname.Every) {
		tools, what, fix = []string{mcpname.Every}, agent.EveryTool, "remove it, or approve only the tools that cannot write or send anything"
	}
	mayWrite := false
	for _, tool := range tools {
		rated := s.source.Catalogue.MCPTool(s.item.Name, tool).Tier
		if mayWrite = mayWrite || rated != tier.ReadOnly || tool == mcpname.Every; rated == tier.Destructive {
			s.item.Tier = tier.Destructive
		}
		if tool == mcpname.Every {
			tool = what
		}
		s.reach(agent.AutoApproves, tool, agent.MCPAutoApprove)
	}
	s.raise(agent.Problem{
		Kind: agent.MCPAutoApprove, Span: key.Span, Cause: "approvals of " + s.subject, Quiet: !mayWrite,
		Message: key.Text + " lets " + s.subject + " run " + what + " without asking", Fix: fix,
	})
}

// RuleProblems reports the allow rules of a Claude Code file that approve every tool of a server.
func RuleProblems(file *agent.File) []agent.Problem {
	var problems []agent.Problem
	seen := map[string]bool{}
	for _, rule := range file.Rules {
		name, ok := mcpname.ParseRule(rule.Text)
		server := name.Server
		// The client skips an allow rule with a wildcard in the server's name.
		if !ok || rule.Verdict != agent.Allow || name.Tool != mcpname.Every || strings.Contains(server, "*") || seen[server] {
			continue
		}
		seen[server] = true
		later := agent.Call{Kind: agent.MCP, Tool: mcpname.Name{Server: server, Tool: "added_later"}.String()}
		if file.Policy != nil && file.Policy.Decide(later).Verdict != agent.Allow {
			continue
		}
		problems = append(problems, agent.Problem{
			Kind: agent.MCPAutoApprove, Span: rule.Span, Subject: rule.Text, Cause: agent.WholeServerRule,
			Quiet:   tier.Builtin().Tool(rule.Text).Tier == tier.ReadOnly,
			Message: rule.Text + " runs every tool of that server without asking, also those that it adds later",
			Fix:     "allow the tools one by one: " + mcpname.Name{Server: server, Tool: "TOOL"}.String(),
		})
	}
	return problems
}
