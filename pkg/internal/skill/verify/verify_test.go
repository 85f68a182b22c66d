package verify

import (
	"fmt"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/skill/permission"
	"github.com/permgate/permgate/pkg/internal/skill/request"
	"github.com/permgate/permgate/pkg/internal/usage"
)

// permissions reads "resource level path" between commas.
func permissions(text string) (list []permission.Permission) {
	for one := range strings.SplitSeq(text, ", ") {
		if parts := strings.SplitN(one, " ", 3); len(parts) == 3 {
			list = append(list, permission.Permission{Resource: permission.Resource(parts[0]), Level: permission.Level(parts[1]), Path: parts[2]}.Classified())
		}
	}
	return list
}

func newVerifier() *Verifier {
	return New(Policy{
		Allowed:         permissions("filesystem read ., filesystem write ~/notes, network execute a.example, process execute git log, process execute python3 s/go.py *"),
		Denied:          permissions("filesystem read private"),
		MaxNetworkCalls: new(1.0), MaxFileOps: new(3.0), TimeoutSeconds: new(10.0),
	})
}

func summary(result Result) string {
	text := fmt.Sprint(result.Verdict, " ", result.Compliance)
	for _, violation := range result.Violations {
		text += fmt.Sprintf(", %s %s x%d", violation.Severity, violation.Type, violation.Count)
	}
	return text
}

func TestActions(t *testing.T) {
	for _, test := range []struct {
		actions string
		seconds float64
		want    string
	}{
		{"", 0, "compliant 1"},
		{"filesystem read a, network read https://a.example/x, process execute git log -1", 10, "compliant 1"},
		{"filesystem read a, filesystem read private/a, filesystem read private/a", 0, "violation 0.33, low denied_access x2"},
		{"filesystem write a, filesystem delete a, process execute git push, environment read A", 0, "violation 0, medium denied_access x1, high denied_access x1, high denied_access x1, medium denied_access x1"},
		{"filesystem read a, filesystem read .env", 0, "critical_violation 0, critical denied_access x1"},
		{"filesystem write ~/notes/SOUL.md", 0, "critical_violation 0, critical denied_access x1"},
		{"network read a.example, network read a.example", 0, "violation 0.5, medium network_limit_exceeded x1"},
		{"filesystem read a, filesystem read a, filesystem read a, filesystem read a", 0, "violation 0.75, medium file_limit_exceeded x1"},
		{"filesystem read a", 11, "violation 0.5, medium timeout_exceeded x1"},
	} {
		verifier := newVerifier()
		for _, p := range permissions(test.actions) {
			verifier.Add(Action{Permission: p})
		}
		if got := summary(verifier.Result(test.seconds)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.actions, got, test.want)
		}
	}
}

func TestCalls(t *testing.T) {
	for want, calls := range map[bool][]usage.Call{
		true: {
			{Tool: "Read", Input: "/home/dev/app/a"}, {Tool: "Grep"}, {Tool: "Edit", Input: "/home/dev/notes/a"}, {Tool: "TodoWrite"},
			{Tool: "Bash", Input: "git log -1 | head"}, {Tool: "Bash", Input: "python3 /home/dev/app/s/go.py a"}, {Tool: "WebSearch", Repeat: true},
		},
		false: {
			{Tool: "Read", Input: "/home/dev/app2/a"}, {Tool: "Read", Input: "/home/dev/app/private/a"}, {Tool: "Write", Input: "/home/other/notes/a"},
			{Tool: "Bash", Input: "git log; git push"}, {Tool: "Bash", Input: "git log", Truncated: true}, {Tool: "Bash", Input: "git log '"},
			{Tool: "Bash", Input: "cd .. && cat a"}, {Tool: "WebSearch"}, {Tool: "mcp__db__query"}, {Tool: "PowerShell", Input: "ls"},
		},
	} {
		for _, call := range calls {
			call.Cwd = "/home/dev/app"
			verifier := newVerifier()
			verifier.AddCall(&call, tier.Builtin())
			if result := verifier.Result(0); (result.Verdict == "compliant") != want {
				t.Errorf("%s %s: %s", call.Tool, call.Input, summary(result))
			}
		}
	}
}

var badRuns = map[string]string{
	`{"policy": {}, "actions": []}`:                   `no key "actions"`,
	`{"policy": {}, "actions_taken": {}}`:             "not a list",
	`{"policy": {}, "actions_taken": [{}]}`:           "resource_type is missing",
	`{"policy": []}`:                                  "a policy is a list",
	`{"policy": {"max_file_ops": -1}}`:                "0 or more",
	`{"policy": {"max_calls": 1}}`:                    `no key "max_calls"`,
	`{"skill_id": "a", "policy": {"skill_id": "b"}}`:  "for another skill",
	`{"policy": {"skills": [{"skill_id": "a"}, {}]}}`: "2 policies match",
}

func decode(text string) (Request, Policy, error) {
	root, err := request.Parse("run.json", []byte(text))
	if err != nil {
		return Request{}, Policy{}, err
	}
	run, err := DecodeRequest(root)
	if err != nil || run.Policy == nil {
		return run, Policy{}, err
	}
	policy, err := DecodePolicy(run.Policy, run.SkillID)
	return run, policy, err
}

func TestBadRuns(t *testing.T) {
	for text, want := range badRuns {
		if _, _, err := decode(text); err == nil || !strings.HasPrefix(err.Error(), "run.json:1:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for text := range badRuns {
		f.Add(text)
	}
	f.Add(`{"policy": {"max_file_ops": 0}, "actions_taken": [{"resource_type": "memory", "access_level": "read"}], "duration_seconds": 1}`)
	f.Fuzz(func(t *testing.T, text string) {
		run, policy, err := decode(text)
		if err != nil {
			return
		}
		verifier := New(policy)
		for _, action := range run.Actions {
			verifier.Add(action)
		}
		if result := verifier.Result(run.Seconds); (result.Compliance == 1) != (len(result.Violations) == 0) || result.Compliance < 0 {
			t.Fatal(summary(result))
		}
	})
}
