package skill

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/scan"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

func permissions(texts ...string) (list []permission.Permission) {
	for _, text := range texts {
		parts := strings.SplitN(text, " ", 3)
		list = append(list, permission.Permission{Resource: permission.Resource(parts[0]), Level: permission.Level(parts[1]), Path: parts[2], Justification: "x"})
	}
	return list
}

func TestPolicyAllowsWhatIsDeclaredAndNeeded(t *testing.T) {
	skill := &Skill{hasCode: true, catalogue: tier.Builtin()}
	for _, p := range permissions("filesystem read *", "network execute a.example", "environment read UNUSED", "process execute *") {
		skill.declared = append(skill.declared, declaration{Permission: p})
	}
	for _, p := range permissions("filesystem read a", "network execute a.example", "network execute b.example", "process execute unknown") {
		skill.accesses = append(skill.accesses, scan.Access{Permission: p})
	}
	policy := Sandbox(skill, false)
	if diff := cmp.Diff(permissions("filesystem read a", "network execute a.example"), policy.Allowed); diff != "" {
		t.Errorf("allowed (-want +got):\n%s", diff)
	}
	for _, p := range permissions("network execute b.example", "process execute git", "environment read UNUSED", "credential read .env") {
		if !slices.ContainsFunc(policy.Denied, func(denied permission.Permission) bool { return denied.Covers(p) }) {
			t.Errorf("%s is not denied", p)
		}
	}
	if policy.RiskLevel != "high" || policy.MaxNetworkCalls != 10 || policy.MaxFileOps != 50 || policy.TimeoutSeconds != 30 {
		t.Errorf("limits of %+v", policy)
	}
}
