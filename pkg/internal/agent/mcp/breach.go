package mcp

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// everyToolName is how a capability names everyTool.
const everyToolName = "every tool"

// Breaches returns a call under never for each of a file's servers that auto-approves one.
func Breaches(file *agent.File, never string) ([]agent.Breach, error) {
	var breaches []agent.Breach
	for _, item := range file.Items {
		tool, found, err := approvedUnder(item, never)
		if err != nil {
			return nil, err
		}
		if found {
			grant := agent.Rule{Text: item.Subject(file.Path), Verdict: agent.Allow, Span: item.Span}
			breaches = append(breaches, agent.Breach{Rule: grant, Example: agent.Call{Tool: tool}})
		}
	}
	return breaches, nil
}

func approvedUnder(server agent.Item, never string) (tool string, found bool, err error) {
	if !slices.ContainsFunc(server.Reach, func(c agent.Capability) bool { return c.Kind == agent.AutoApproves }) {
		return "", false, nil
	}
	forbidden := rule.Parse(never, agent.Deny)
	if forbidden.Kind != rule.WholeTool {
		return "", false, nil
	}
	budget := wildcard.NewBudget()
	for _, capability := range server.Reach {
		if capability.Kind != agent.AutoApproves {
			continue
		}
		name := wildcard.Literal(capability.Name)
		if capability.Name == everyToolName {
			name = wildcard.StarsAndMarks("?*")
		}
		approved := wildcard.Join(wildcard.Literal(toolPrefix(server.Name)), name)
		for _, pattern := range forbidden.Patterns {
			if tool, found, err = wildcard.Witness([]wildcard.Pattern{approved, pattern}, nil, budget); found || err != nil {
				return tool, found, err
			}
		}
	}
	return "", false, nil
}

// toolPrefix spells a server as rules do, in which dots and spaces are underscores.
func toolPrefix(server string) string {
	return "mcp__" + strings.NewReplacer(".", "_", " ", "_").Replace(server) + "__"
}
