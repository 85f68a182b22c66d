package policy

import (
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

func TestDormantRulesAreRatedByTheirText(t *testing.T) {
	for rules, dormant := range map[string]bool{
		"allow Bash(eval *)":                              true,
		"allow Bash(source:*)":                            true,
		"allow Bash(watch *)":                             true,
		"allow Bash(cat ~/.ssh/*)":                        true,
		"allow Bash(find * -delete)":                      true,
		"allow Edit(~/.bashrc)":                           true,
		"allow Edit(.claude/**)":                          true,
		"allow Bash(eval *) ¦ deny Bash(eval *)":          false,
		"allow Bash(eval *) ¦ ask Bash(eval *)":           false,
		"allow Bash(cat ~/.ssh/*) ¦ deny Read(~/.ssh/**)": false,
		"allow Edit(.mcp.json) ¦ deny Edit(.mcp.json)":    false,
		"allow Bash(source .venv/bin/activate *)":         false,
		"allow Bash(find *)":                              false,
		"allow Bash(frobnicate *)":                        false,
	} {
		all, err := policyOf(rules).Assess()
		if err != nil {
			t.Fatal(err)
		}
		if got := all[0]; (got.Tier == tier.Destructive) != dormant || dormant && got.Example != (agent.Call{}) {
			t.Errorf("%s: tier %d, %s, example %q", rules, got.Tier, got.Effect, got.Example.Example())
		}
	}
}
