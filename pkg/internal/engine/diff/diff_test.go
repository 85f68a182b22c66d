package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func settings(members string) testkit.Files {
	return testkit.Files{".claude/settings.json": "{" + members + "}"}
}

func rules(lists string) testkit.Files { return settings(`"permissions": {` + lists + `}`) }

func hook(event, matcher, script string) testkit.Files {
	handler := `{"matcher": "` + matcher + `", "hooks": [{"type": "command", "command": "sh a.sh"}]}`
	return settings(`"hooks": {"` + event + `": [` + handler + `]}`).With(testkit.Files{"a.sh": script})
}

func server(members string) testkit.Files {
	return testkit.Files{".mcp.json": `{"mcpServers": {"db": {` + members + `}}}`}
}

func opencode(bash string) testkit.Files {
	return testkit.Files{"opencode.json": `{"permission": {"bash": {` + bash + `}}}`}
}

func between(t *testing.T, before, after testkit.Files) []diff.Change {
	t.Helper()
	var revisions []*repo.Repository
	for _, files := range []testkit.Files{before, after} {
		r, err := repo.Open(t.Context(), repo.Options{Tree: repo.Tree{Files: files.FS()}}, ".mcp.json")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(r.Close)
		revisions = append(revisions, r)
	}
	changes, err := diff.Between(t.Context(), revisions[0].Inventory, revisions[1].Inventory, revisions[1].Catalogue)
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

func TestBetween(t *testing.T) {
	const skill = ".claude/skills/a/SKILL.md"
	sandbox, guard := settings(`"sandbox": {"enabled": true}`), hook("PreToolUse", "Bash", "exit 2")
	for _, test := range []struct {
		name          string
		before, after testkit.Files
		want          string
	}{
		{"a new allow is wider", nil, rules(`"allow": ["Bash(make *)"]`), "wider Bash(make *): ask to allow"},
		{"a removed allow is narrower", rules(`"allow": ["Bash(make *)"]`), rules(""), "narrower Bash(make *): allow to ask"},
		{"a new deny is narrower", nil, rules(`"deny": ["Bash(make *)"]`), "narrower Bash(make *): ask to deny"},
		{"a deleted file of guards is wider", rules(`"deny": ["Bash(make *)"]`), nil, "wider Bash(make *): deny to ask"},
		{"a respelling is no change", rules(`"allow": ["Bash(make *)"]`), rules(`"allow": ["Bash(make:*)"]`), ""},
		{"an allow under a deny is no change", rules(`"deny": ["Bash(make *)"]`), rules(`"allow": ["Bash(make test)"], "deny": ["Bash(make *)"]`), ""},
		{"wider comes first, and the worst leads", nil, rules(`"deny": ["Bash(rm *)"], "allow": ["Bash(go vet)", "Bash(terraform destroy)"]`), "wider Bash(terraform destroy): ask to allow; wider Bash(go vet): ask to allow; narrower Bash(rm *): ask to deny"},
		{"a skill's guard goes with its grant", testkit.Files{skill: "---\nallowed-tools: Bash(make *)\ndisallowed-tools: Bash(rm *)\n---\n"}, testkit.Files{skill: "Text."}, "narrower Bash(make *): allow to ask"},
		{"an ordered deny turned to ask is wider", opencode(`"rm *": "deny"`), opencode(`"rm *": "ask"`), "wider bash(rm *): deny to ask"},
		{"ordered rules that do not overlap may swap", opencode(`"rm *": "deny", "ls *": "ask"`), opencode(`"ls *": "ask", "rm *": "deny"`), ""},

		{"a new directory is wider", nil, rules(`"additionalDirectories": ["../docs"]`), "wider permissions.additionalDirectories=../docs"},
		{"a stricter mode is narrower", rules(`"defaultMode": "bypassPermissions"`), rules(`"defaultMode": "acceptEdits"`), "narrower permissions.defaultMode=acceptEdits"},
		{"a new guard setting is narrower", nil, sandbox, "narrower sandbox.enabled=true"},
		{"a removed guard setting is wider", sandbox, settings(""), "wider sandbox.enabled=true"},
		{"a harmless setting is no change", nil, settings(`"verbose": true`), ""},

		{"a new hook is wider, even one that blocks", nil, guard, "wider hook:PreToolUse(Bash):sh a.sh"},
		{"a removed hook that blocks is wider", guard, settings(""), "wider hook:PreToolUse(Bash):sh a.sh"},
		{"any other removed hook is narrower", hook("PostToolUse", "Edit", "true"), settings(""), "narrower hook:PostToolUse(Edit):sh a.sh"},
		{"a wider matcher loses no guard", guard, hook("PreToolUse", "Bash|Edit", "exit 2"), "wider hook:PreToolUse(Bash|Edit):sh a.sh"},
		{"an edited script is wider", guard, hook("PreToolUse", "Bash", "exit 0"), "wider hook:PreToolUse(Bash):sh a.sh"},
		{"a script that nothing runs is no change", guard, guard.With(testkit.Files{"b.sh": "exit 0"}), ""},

		{"a new server is wider", nil, server(`"command": "db"`), "wider server:db"},
		{"an edited server is one wider change", server(`"command": "db"`), server(`"command": "db", "args": ["--write"]`), "wider server:db"},
		{"a server's key order is no change", server(`"command": "db", "args": ["a"]`), server(`"args": ["a"], "command": "db"`), ""},
		{"a deleted file of servers is narrower", server(`"command": "db"`), nil, "narrower server:db"},
	} {
		t.Run(test.name, func(t *testing.T) {
			changes := between(t, test.before, test.after)
			var got []string
			for _, change := range changes {
				line := fmt.Sprint(change.Direction, " ", change.Subject)
				if change.Example != "" {
					line += fmt.Sprintf(": %s to %s", change.Before, change.After)
				}
				got = append(got, line)
			}
			if difference := cmp.Diff(test.want, strings.Join(got, "; ")); difference != "" {
				t.Error(difference)
			}
			if want := strings.HasPrefix(test.want, "wider"); diff.Widens(changes) != want {
				t.Errorf("Widens is not %t", want)
			}
		})
	}
}
