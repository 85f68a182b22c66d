package sandbox

import (
	"fmt"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/usage"
)

// parseList reads "resource level path" between commas.
func parseList(text string) (list []permission.Permission) {
	for one := range strings.SplitSeq(text, ", ") {
		if parts := strings.SplitN(one, " ", 3); len(parts) == 3 {
			list = append(list, permission.Permission{Resource: permission.Resource(parts[0]), Level: permission.Level(parts[1]), Path: parts[2]}.Classified())
		}
	}
	return list
}

func newVerifier() *Verifier {
	return NewVerifier(Policy{
		Allowed:         parseList("filesystem read ., filesystem write ~/notes, network execute a.example, process execute git log, process execute python3 s/go.py *"),
		Denied:          parseList("filesystem read private"),
		MaxNetworkCalls: 1, MaxFileOps: 3, TimeoutSeconds: 10,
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
		for _, p := range parseList(test.actions) {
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
