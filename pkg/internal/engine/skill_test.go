package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

const skillFile, skillScript = ".claude/skills/s/SKILL.md", ".claude/skills/s/run.sh"

func held(content string) engine.Input {
	return engine.Input{Name: "held", Content: strings.NewReader(content)}
}

func permissionJSON(resource, level, path, why string) string {
	return fmt.Sprintf(`{"resource_type": %q, "access_level": %q, "resource_path": %q, "justification": %q}`, resource, level, path, why)
}

func TestSkillsInMemory(t *testing.T) {
	target := inMemory(project("", "exclude: [hidden/**]").With(testkit.Files{
		skillFile: "---\nallowed-tools: WebFetch(domain:a.example)\n---\n", skillScript: "curl https://a.example; cat ~/.netrc", "hidden/SKILL.md": "Hidden.",
	}))
	reports, err := engine.AuditSkills(t.Context(), engine.SkillsRequest{Target: target})
	if err != nil || len(reports) != 1 || !reports[0].Fails() {
		t.Fatalf("got %+v, %v", reports, err)
	}
	policies, err := engine.SandboxSkills(t.Context(), engine.SkillsRequest{Target: target}, false)
	if err != nil {
		t.Fatal(err)
	}
	policy, _ := json.Marshal(policies[0])
	log := `{"tool_name": "Bash", "tool_input": {"command": "curl https://a.example https://b.example"}}` + "\ntorn\n"
	result, err := engine.VerifySkill(t.Context(), engine.VerifyRequest{Policy: new(held(string(policy))), Logs: []engine.Input{held(log)}})
	if err != nil || result.Actions != 2 || result.Skipped != 1 || len(result.Violations) != 1 || result.Violations[0].Path != "b.example" {
		t.Errorf("got %+v, %v", result, err)
	}

	_, err = engine.AuditSkills(t.Context(), engine.SkillsRequest{Target: target, Inputs: []engine.Input{{Name: t.TempDir()}}})
	if !strings.Contains(fmt.Sprint(err), "only a work tree") {
		t.Errorf("a path beside files in memory: got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if reports, err := engine.AuditSkills(ctx, engine.SkillsRequest{Target: target}); reports != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run: got %+v, %v", reports, err)
	}
}

// knownToken is known by its format, so it is a secret in any place.
const knownToken = "ghp_" + "0b1C2d3F4g5H6j7K8m9NpQrBcDfGhJkMnPqR"

// maskedIn returns a check that a result or its error shows a mask, and no piece of a secret in any letter case.
func maskedIn(t *testing.T, what string) func(result any, err error) {
	return func(result any, err error) {
		t.Helper()
		data, _ := json.Marshal(result)
		text := strings.ToLower(fmt.Sprint(string(data), err))
		if strings.Contains(text, leaked) || strings.Contains(text, strings.ToLower(knownToken[4:12])) || !strings.Contains(text, strings.ToLower(secret.Placeholder)) {
			t.Errorf("%s gives %s", what, text)
		}
	}
}

func TestNoSecretOfASkillIsReturned(t *testing.T) {
	front := func(text string) testkit.Files { return testkit.Files{skillFile: "---\n" + text + "\n---\n"} }
	declaring := func(p string) testkit.Files { return front("metadata: {permissions: [" + p + "]}") }
	for place, files := range map[string]testkit.Files{
		"a path in code":   {skillScript: "cat ~/.ssh/" + knownToken},
		"a host in code":   {skillScript: "curl https://" + knownToken + ".example/"},
		"an inline one":    {skillFile: "---\nallowed-tools: Bash\n---\n!`vet " + leakedFlag + "`"},
		"a script's name":  {".claude/skills/s/" + knownToken + ".rb": "puts 1"},
		"the skill's name": front("name: " + knownToken),
		"a rule":           front("allowed-tools: Bash(vet " + leakedFlag + ")"),
		"a declared path":  declaring(permissionJSON("process", "execute", "vet "+leakedFlag, "")),
		"a justification":  declaring(permissionJSON("filesystem", "read", "a", "uses "+leakedFlag) + ", " + permissionJSON("environment", "read", knownToken, "")),
	} {
		t.Run(place, func(t *testing.T) {
			target := inMemory(project("", "").With(testkit.Files{skillFile: "Counts.", skillScript: "cat a"}).With(files))
			maskedIn(t, "the audit")(engine.AuditSkills(t.Context(), engine.SkillsRequest{Target: target}))
			maskedIn(t, "the gate")(engine.Check(t.Context(), engine.CheckRequest{Target: target}))
			if place != "a script's name" { // a policy does not name what was not read
				maskedIn(t, "the sandbox")(engine.SandboxSkills(t.Context(), engine.SkillsRequest{Target: target}, true))
			}
		})
	}
}

func TestNoSecretOfARequestIsReturned(t *testing.T) {
	command := permissionJSON("process", "execute", "vet "+leakedFlag, "needs "+knownToken)
	for _, text := range []string{
		`{"skill_id": "` + knownToken + `", "code_content": ""}`,
		`{"skill_id": "a", "code_content": "open('` + knownToken + `')"}`,
		`{"skill_id": "a", "declared_permissions": [` + command + `]}`,
		`{"skill_id": "a", "requested_permission": ` + command + `}`,
		`{"a key that is cut short: ` + knownToken + `": 1}`,
	} {
		maskedIn(t, text)(engine.AuditSkills(t.Context(), engine.SkillsRequest{Inputs: []engine.Input{held(text)}}))
		maskedIn(t, text)(engine.SandboxSkills(t.Context(), engine.SkillsRequest{Inputs: []engine.Input{held(text)}}, false))
	}
	for _, text := range []string{`{"skill_id": "` + knownToken + `", "policy": {}, "actions_taken": []}`, `{"policy": {}, "actions_taken": [` + command + `]}`} {
		maskedIn(t, text)(engine.VerifySkill(t.Context(), engine.VerifyRequest{Run: new(held(text))}))
	}
	log := `{"tool_name": "WebFetch", "tool_input": {"url": "https://` + knownToken + `.example/"}}`
	maskedIn(t, log)(engine.VerifySkill(t.Context(), engine.VerifyRequest{Policy: new(held("{}")), Logs: []engine.Input{held(log)}}))
}
