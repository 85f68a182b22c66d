package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const version = "version: 1\n"

// tree lays files over each other, starting with a manifest that approves nothing.
func tree(layers ...testkit.Files) testkit.Files {
	files := yml("")
	for _, layer := range layers {
		files = files.With(layer)
	}
	return files
}

func yml(text string) testkit.Files { return testkit.Files{".permgate.yml": version + text} }

func latest(text string) testkit.Files { return testkit.Files{".permgate.yml": "version: 2\n" + text} }

func rules(lists string) testkit.Files {
	return testkit.Files{".claude/settings.json": `{"permissions": {` + lists + `}}`}
}

func allow(rule string) testkit.Files { return rules(`"allow": ["` + rule + `"]`) }

func deny(rule string) testkit.Files { return rules(`"deny": ["` + rule + `"]`) }

func server(members string) testkit.Files {
	return testkit.Files{".mcp.json": `{"mcpServers": {"db": {` + members + `}}}`}
}

func opencode(bash string) testkit.Files {
	return testkit.Files{"opencode.json": `{"permission": {"bash": {` + bash + `}}}`}
}

func logged(command string) testkit.Files {
	return tree(yml("log: log.jsonl"), testkit.Files{"log.jsonl": `{"tool": "Bash", "input_summary": "{\"command\": \"` + command + `\"}"}`})
}

func skill(frontmatter, code string) testkit.Files {
	return testkit.Files{".claude/skills/a/SKILL.md": "---\nname: a\n" + frontmatter + "\n---\nRun a.py.\n", ".claude/skills/a/a.py": code}
}

func subagent(mode string) testkit.Files {
	return testkit.Files{".claude/agents/a.md": "---\nname: a\npermissionMode: " + mode + "\n---\n"}
}

// expect compares one check's findings, as "severity subject", on 15 June 2030. base and policy may be empty.
func expect(t *testing.T, name string, files, base testkit.Files, policy, want string) {
	t.Helper()
	request := engine.CheckRequest{Now: time.Date(2030, 6, 15, 0, 0, 0, 0, time.UTC)}
	request.Files = files.FS()
	if base != nil {
		request.Base.Files = base.FS()
	}
	if policy != "" {
		request.PolicyText = version + policy
	}
	result, err := engine.Check(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, found := range result.Findings {
		if found.Check == name {
			got = append(got, fmt.Sprint(found.Severity, " ", found.Subject))
		}
	}
	if diff := cmp.Diff(want, strings.Join(got, "; ")); diff != "" {
		t.Errorf("%s: %s", name, diff)
	}
}

// pair is a repository for which a check reports want, and a small edit that quiets it.
type pair struct {
	check, want     string
	fires, nearMiss testkit.Files
}

func startedOn(event string) testkit.Files {
	return testkit.Files{".github/workflows/a.yml": "on: " + event + "\njobs: {a: {steps: [run: claude -p x --allowedTools Bash]}}\n"}
}

const readsAPI = "metadata: {permissions: [{resource_type: network, access_level: read, resource_path: api.example.com}]}"

var (
	bypass       = rules(`"defaultMode": "bypassPermissions"`)
	autoApproves = testkit.Files{".roo/mcp.json": `{"mcpServers": {"db": {"command": "db", "alwaysAllow": ["drop"]}}}`}
	zed          = testkit.Files{".zed/settings.json": `{"agent": {"always_allow_tool_actions": true}}`}
	readsKeys    = skill("", `open("~/.aws/credentials").read()`)
)

var pairs = []pair{
	{"invalid-config", "error .claude/settings.json", rules(`"deny": ["Read(.env)"],`), deny("Read(.env)")},
	{"unreviewed-grant", "error Bash(make *)", tree(allow("Bash(make *)"), yml("allow: [Bash(make test)]")), allow("Bash(make test)")},
	{"unreviewed-grant", "error permissions.defaultMode=bypassPermissions", tree(bypass, yml("settings: [{key: permissions.defaultMode, value: acceptEdits}]")), rules(`"defaultMode": "acceptEdits"`)},
	{"missing-guard", "error Bash(rm *)", tree(rules(`"ask": ["Bash(rm *)"]`), yml("deny: [Bash(rm *)]")), deny("Bash(rm:*)")},
	{"expired-approval", "error Bash(make *)", tree(allow("Bash(make *)"), yml("allow: [{rule: Bash(make *), expires: 2030-06-14}]")), rules("")},
	{"never-allowed", "error Bash(make *)", tree(allow("Bash(make *)"), yml("never: [Bash(make deploy)]")), rules(`"allow": ["Bash(make *)"], "ask": ["Bash(make deploy *)"]`)},
	{"never-allowed", "error server:db", tree(autoApproves, yml("never: [mcp__db__drop]")), yml("never: [mcp__db__delete]")},
	{"plaintext-secret", "error server:db", server(`"command": "db", "env": {"DB_TOKEN": "k3v9x2m8q7w4"}`), server(`"command": "db", "env": {"DB_TOKEN": "${DB_TOKEN}"}`)},
	{"not-ignored", "error .env", tree(yml("ignored: [.env]"), testkit.Files{".gitignore": ".env", ".env": "A=1"}), testkit.Files{".env": ""}},
	{"unmet-expectation", "error Bash(make)", tree(rules(""), yml("expect: [{call: Bash(make), verdict: allow}]")), allow("Bash(make)")},
	{"not-permitted", "error server:db", tree(server(`"command": "npx", "args": ["@acrne/db"]`), yml(`only: {servers: ["@acme/*"]}`)), server(`"command": "npx", "args": ["@acme/db"]`)},
	{"unjustified-approval", "error Bash(rm *)", tree(allow("Bash(rm *)"), yml("allow: [Bash(rm *)]\napprovals: {tier4: [reason]}")), yml("allow: [{rule: Bash(rm *), reason: a}]\napprovals: {tier4: [reason]}")},
	{"manifest-changed", "warning Bash(make *)", tree(allow("Bash(make *)"), yml("allow: [Bash(make *)]")), yml("")},
	{"unowned-manifest", "warning .permgate.yml", testkit.Files{"CODEOWNERS": "/.permgate.yml @acme/security"}, testkit.Files{"CODEOWNERS": "* @acme/security"}},
	{"outdated-manifest", "warning .permgate.yml", tree(subagent("bypassPermissions"), yml("never: [Bash(sudo *)]")), subagent("acceptEdits")},
	{"unjudged-demand", "warning .zed/settings.json", tree(zed, latest("never: [Bash(sudo *)]")), latest("")},
	{"unread-file", "notice .pi/extensions/guardrails.json", testkit.Files{".pi/extensions/guardrails.json": "{}"}, testkit.Files{".pi/extensions/guardrails.json": "", ".pi/extensions/README.md": "Words."}},
	{"tier4-allowed", "warning Bash(git push origin *)", allow("Bash(git push origin *)"), allow("Bash(git push origin main)")},
	{"tier4-allowed", "warning permissions.defaultMode=bypassPermissions", bypass, rules(`"defaultMode": "plan"`)},
	{"exposed-agent", "warning run=claude", tree(startedOn("issues"), latest("")), startedOn("push")},
	{"tier4-used", "warning git reset --hard", logged("git reset --hard"), deny("Bash(git reset *)")},
	{"stale-approval", "warning Bash(make *)", yml("allow: [Bash(make *)]"), allow("Bash(make:*)")},
	{"unused-allow", "warning Bash(make *)", tree(allow("Bash(make *)"), logged("go vet")), logged("make test")},
	{"dead-rule", "warning Write(dist/**)", deny("Write(dist/**)"), deny("Edit(dist/**)")},
	{"shadowed-rule", "warning bash(rm *)", opencode(`"rm *": "deny", "*": "ask"`), opencode(`"*": "ask", "rm *": "deny"`)},
	{"mcp-token-in-args", "warning server:db", server(`"command": "db", "args": ["--token", "k3v9x2m8q7w4"]`), server(`"command": "db", "args": ["--port", "5432"]`)},
	{"mcp-broad-path", "warning server:db", server(`"command": "db", "args": ["/"]`), server(`"command": "db", "args": ["./data"]`)},
	{"mcp-shell", "warning server:db", server(`"command": "sh", "args": ["-c", "cd a && db"]`), server(`"command": "db", "args": ["-c", "a"]`)},
	{"mcp-unpinned", "warning server:db", server(`"command": "npx", "args": ["db@latest"]`), server(`"command": "npx", "args": ["db@1.4.2"]`)},
	{"mcp-privileged", "warning server:db", server(`"command": "docker", "args": ["run", "--network=host", "db:1.4.2"]`), server(`"command": "docker", "args": ["run", "--network=none", "db:1.4.2"]`)},
	{"mcp-no-tls", "warning server:db", server(`"type": "http", "url": "http://db.example/mcp"`), server(`"type": "http", "url": "http://localhost/mcp"`)},
	{"mcp-auto-approve", "warning mcp__db", allow("mcp__db"), allow("mcp__db__search")},
	{"skill-undeclared-access", "warning credential:~/.aws/credentials", readsKeys, skill("", `print("~/.aws/credentials")`)},
	{"mcp-no-auth", "notice server:db", server(`"type": "http", "url": "https://db.example/mcp"`), server(`"type": "http", "url": "https://db.example/mcp", "headers": {"Authorization": "Bearer ${T}"}`)},
	{"skill-over-privileged", "notice network:read:api.example.com", skill(readsAPI, "print(1)"), skill(readsAPI, "import requests\nrequests.get('https://api.example.com/a')")},
	{"covered-grant", "notice Bash(git log *)", tree(allow("Bash(git log *)"), yml("allow: [Bash(git *)]")), allow("Bash(git:*)")},
	{"redundant-rule", "notice Bash(make test)", rules(`"allow": ["Bash(make *)", "Bash(make test)"]`), rules(`"allow": ["Bash(make lint)", "Bash(make test)"]`)},
	{"rule-escape", "notice Bash(go test *)", allow("Bash(go test *)"), allow("Bash(go test ./...)")},
}

func TestEveryCheckHasAPair(t *testing.T) {
	for _, known := range check.All() {
		if !slices.ContainsFunc(pairs, func(p pair) bool { return p.check == known.Name }) {
			t.Errorf("%s has no row in pairs", known.Name)
		}
	}
}

func TestEachCheckFiresAndSparesANearMiss(t *testing.T) {
	for _, p := range pairs {
		t.Run(p.check, func(t *testing.T) {
			for want, files := range map[string]testkit.Files{p.want: tree(p.fires), "": tree(p.fires, p.nearMiss)} {
				var base testkit.Files
				if p.check == check.ManifestChanged || p.check == check.UnownedManifest {
					base = files.With(yml(""))
				}
				expect(t, p.check, files, base, "", want)
			}
		})
	}
}
