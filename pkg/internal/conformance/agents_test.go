package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/agent/registry"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

const (
	codexRules   = ".codex/rules/a.rules"
	codexConfig  = ".codex/config.toml"
	geminiFile   = ".gemini/settings.json"
	geminiPolicy = ".gemini/policies/a.toml"
	cursorFile   = ".cursor/cli.json"
	vscodeFile   = ".vscode/settings.json"
	tasksFile    = ".vscode/tasks.json"

	grant, guard, invalid = "unreviewed-grant", "missing-guard", "invalid-config"
)

func shellRule(prefix, decision string, priority int, more ...string) string {
	return fmt.Sprintf("[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = '%s'\ndecision = '%s'\npriority = %d\n%s", prefix, decision, priority, strings.Join(more, ""))
}

func withPolicy(rules ...string) testkit.Files {
	return testkit.Files{geminiFile: `{"policyPaths": [".gemini/policies"]}`, geminiPolicy: strings.Join(rules, "")}
}

func terminal(rules string) testkit.Files {
	return testkit.Files{vscodeFile: `{"chat.tools.terminal.autoApprove": {` + rules + `}}`}
}

// edit replaces the first old text of some files, and says which errors that gives.
type edit struct{ old, text, fails string }

func tryEdits(t *testing.T, files testkit.Files, edits ...edit) {
	t.Helper()
	base := files.With(testkit.Files{manifest.DefaultPath: adoptAs(t, format.Latest, registry.All(), files)})
	for _, e := range append(edits, edit{}) {
		changed := base.With(edited(t, files, e.old, e.text))
		for _, against := range []testkit.Files{nil, base} {
			got, want := strings.Fields(errorsOf(checkFiles(t, changed, against))), strings.Fields(e.fails)
			if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
				t.Errorf("%q to %q, with a base %t: got %q, want %q", e.old, e.text, against != nil, got, want)
			}
		}
	}
}

func TestEditsOfCodexRules(t *testing.T) {
	const push, end = `prefix_rule(["git", "push"], "forbidden")`, "# end"
	tryEdits(t, testkit.Files{
		codexRules:             `prefix_rule(["git"])` + "\n" + `prefix_rule(["go", ["test", "vet"]])` + "\n" + push + "\n" + `host_executable("go", ["/bin/go"])` + "\n" + end,
		".codex/rules/b.rules": "# more",
	},
		edit{`["git"]`, `["git", "status"]`, ""},
		edit{`["test", "vet"]`, `["vet"]`, ""},
		edit{`["git", "push"], "forbidden"`, `decision = "forbidden", pattern = ["git"], justification = "no", match = ["git 'push' | x"]`, ""},
		edit{`prefix_rule(["go", ["test", "vet"]])`, "G = 'g' + 'o'\nfor v in 'test vet'.split(' '):\n  prefix_rule([G, f'{v}'])", ""},
		edit{end, `prefix_rule(["npm"], "prompt")`, ""},
		edit{end, `host_executable("make", [])`, ""},
		edit{`["test", "vet"]`, `["test", "run"]`, grant},
		edit{`["git"]`, `["git"], canonical_matching = True`, grant},
		edit{end, `prefix_rule(["/usr/bin/git"])`, grant},
		edit{end, `prefix_rule(["/usr/bin/git"], "prompt")`, grant},
		edit{end, `host_executable("git", [])`, grant},
		edit{end, `network_rule(host = "a.example", protocol = "https", decision = "allow")`, grant},
		edit{"# more", `[prefix_rule([x]) for x in sorted(["sh"])]`, grant},
		edit{"# more", "x = 'ab'\nfor i in '" + strings.Repeat("a ", 60) + "'.split(' '):\n  x = x + x", grant},
		edit{`"forbidden"`, `"prompt"`, grant},
		edit{`["git", "push"]`, `["git", "push", "-f"]`, guard},
		edit{push, "if False:\n  " + push, guard},
		edit{`host_executable("go", ["/bin/go"])`, "", guard},
		edit{"# more", `prefix_rule(["x"], match = ["y"])`, invalid},
		edit{"# more", "\ufeff# more", invalid},
		edit{"# more", `prefix_rule(["x"]`, invalid},
	)
}

func TestAGuardMayMoveBetweenFiles(t *testing.T) {
	files := testkit.Files{codexRules: `prefix_rule(["rm"], "forbidden")`}
	approved := testkit.Files{manifest.DefaultPath: adoptAs(t, format.Latest, registry.All(), files)}
	for to, want := range map[string]string{".codex/rules/b.rules": "", "web/" + codexRules: guard, ".codex/rules/a.RULES": guard} {
		if got := errorsOf(checkFiles(t, approved.With(testkit.Files{to: files[codexRules]}), nil)); got != want {
			t.Errorf("%s: got %q, want %q", to, got, want)
		}
	}
}

func TestEditsOfCodexSettings(t *testing.T) {
	tryEdits(t, testkit.Files{
		codexConfig:            "model = 'a'\nsandbox_mode = 'workspace-write'\n#top\n[sandbox_workspace_write]\nwritable_roots = ['/opt/a', '/opt/b']\nexclude_slash_tmp = true\n",
		".codex/agents/a.toml": "name = 'a'\ndeveloper_instructions = 'Review.'\nsandbox_mode = \"read-only\"\n",
		".codex/hooks.json":    `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "sh tools/guard.sh", "statusMessage": "Checking"}]}]}}`,
		"tools/guard.sh":       "exit 2\n",
		"web/" + codexConfig:   "#nested\n",
	},
		edit{"model = 'a'", "model = 'b'\napproval_policy = 'never'", ""},
		edit{"'workspace-write'", "'read-only'", ""},
		edit{"'/opt/a', ", "", ""},
		edit{"Review.", "Never write password = letmein99.", ""},
		edit{"Checking", "Looking", ""},
		edit{"'workspace-write'", "'danger-full-access'", grant},
		edit{"#top", "default_permissions = ':danger-full-access'", grant},
		edit{"#top", "approvals_reviewer = 'auto_review'", grant},
		edit{"#top", "brand_new = 1", grant},
		edit{"#top", "notify = ['sh', 'tools/guard.sh']", grant},
		edit{"#top", "shell_environment_policy.set.BASH_ENV = 'tools/guard.sh'", grant},
		edit{"'/opt/a'", "'~'", grant},
		edit{"exit 2", "exit 0", grant},
		edit{"#nested", "sandbox_workspace_write.exclude_slash_tmp = false", grant},
		edit{"exclude_slash_tmp = true", "", guard},
		edit{`sandbox_mode = "read-only"`, "", guard},
		edit{"PreToolUse", "PostToolUse", grant + " " + guard},
		edit{"#top", "approval_policy = 'untrusted'", invalid},
		edit{"Review.", token, "plaintext-secret"},
	)
}

func TestEditsOfGemini(t *testing.T) {
	allow, deny := shellRule("git", "allow", 500), shellRule("git push", "deny", 500)
	files := withPolicy(deny, allow, "[[rule]]\ntoolName = 'run_shell_command'\ncommandRegex = 'npm (test|ci)'\ndecision = 'allow'\npriority = 600\n#end")
	files[geminiFile] = `{"policyPaths": [".gemini/policies"], "model": {"name": "a"}, "tools": {"allowed": ["run_shell_command(make)", "$MORE"], "exclude": ["web_fetch"]}}`
	files[".env"] = "PORT=1\n"
	tryEdits(t, files,
		edit{`"name": "a"`, `"name": "b"`, ""},
		edit{"(make)", "(make test)", ""},
		edit{allow, shellRule("git log", "allow", 999), ""},
		edit{deny, shellRule("git", "deny", 700), ""},
		edit{"#end", shellRule("git tag", "ask_user", 450), ""},
		edit{"PORT=1", "PORT=2", ""},
		edit{deny + allow, allow + deny, grant},
		edit{allow, shellRule("git", "allow", 501), grant},
		edit{allow, shellRule("git", "allow", 500, "allowRedirection = true\n"), grant},
		edit{allow, shellRule("git", "allow", 500, "allow_command_substitution = true\n"), grant},
		edit{"#end", shellRule("git push -f", "ask_user", 900), grant},
		edit{"(test|ci)", "test", grant},
		edit{"commandPrefix = 'git'", "command_prefix = 'git'", grant},
		edit{"PORT=1", "MORE=run_shell_command", grant},
		edit{`"model"`, `"hooksConfig": {"enabled": false}, "model"`, grant},
		edit{deny, shellRule("git push", "deny", 499), guard},
		edit{deny, shellRule("git push", "deny", 500, "modes = ['plan']\n"), guard},
		edit{`"web_fetch"`, "", guard},
		edit{`"policyPaths": [".gemini/policies"], `, "", grant + " " + guard},
		edit{"'deny'", "'ask'", invalid + " " + guard},
	)
}

func TestEditsOfCursor(t *testing.T) {
	tryEdits(t, testkit.Files{
		cursorFile:                 `{"version": 1, "permissions": {"allow": ["Shell(git)", "Write(src/**)"], "deny": ["Read(**/.env)", "Shell(rm)"]}}`,
		".cursor/permissions.json": `{"terminalAllowlist": ["make"]}`,
		".cursor/hooks.json":       `{"hooks": {"beforeShellExecution": [{"command": "./guard.sh"}]}}`,
		".cursor/guard.sh":         "#!/bin/sh\nexit 2\n",
		".cursor/worktrees.json":   `{"setup-worktree": ["npm ci"]}`,
		".cursor/environment.json": `{"name": "dev", "install": "go mod download", "terminals": [{"command": "go run ."}]}`,
	},
		edit{"Shell(git)", "Shell(git:status*)", grant},
		edit{"Shell(git)", "Shell(git status)", ""},
		edit{"src/**", "src/ui/*.ts", ""},
		edit{"**/.env", "**/*.env", ""},
		edit{`["make"]`, `["make test"]`, ""},
		edit{`"dev"`, `"cloud"`, ""},
		edit{"src/**", "**", grant},
		edit{`["make"]`, `["make", "git"]`, grant},
		edit{`"version": 1`, `"approvalMode": "unrestricted"`, grant},
		edit{"exit 2", "exit 0", grant},
		edit{"npm ci", "npm install", grant},
		edit{"go mod download", "make", grant},
		edit{"go run .", "make", grant},
		edit{"**/.env", ".env", guard},
		edit{"Shell(rm)", "Shell(rm -rf)", guard},
		edit{"Shell(rm)", "shell(rm)", guard},
	)
}

func TestEditsOfVSCodeAndCopilot(t *testing.T) {
	tryEdits(t, testkit.Files{
		vscodeFile: `{"editor.tabSize": 2, "chat.tools.terminal.autoApprove": {"git": true, "/^make (lint|test)$/": true, "git push": false}}`,
		tasksFile: `{"tasks": [{"label": "open", "dependsOn": "deps", "runOptions": {"runOn": "folderOpen"}},
			{"label": "deps", "command": "node", "args": ["tools/deps.js"]}, {"label": "build", "command": "make all"}]}`,
		"tools/deps.js":                 "1\n",
		".github/hooks/a.json":          `{"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": "./guard.sh", "cwd": "ci"}]}}`,
		"ci/guard.sh":                   "#!/bin/sh\nexit 2\n",
		".github/copilot/settings.json": `{"model": "small"}`,
		".github/agents/a.agent.md":     "---\nname: a\ntools: [read]\n---\nBe brief.\n",
	},
		edit{`"editor.tabSize": 2`, `"editor.tabSize": 4, "chat.tools.terminal.enableAutoApprove": false`, ""},
		edit{`"git": true`, `"git log": true, "ls": null, "/secret/": false`, ""},
		edit{"make all", "make build", ""},
		edit{`"small"`, `"large"`, ""},
		edit{"Be brief.", "Be kind.", ""},
		edit{"(lint|test)", "lint", grant},
		edit{`"git": true`, `"git": {"approve": true, "matchCommandLine": true}`, grant},
		edit{`"git": true`, `"git": true, "curl": null`, grant},
		edit{`"editor.tabSize": 2`, `"chat": {"tools": {"global.autoApprove": true}}`, grant},
		edit{`"editor.tabSize": 2`, `"task.allowAutomaticTasks": "on"`, grant},
		edit{`"editor.tabSize": 2`, `"chat.tools.edits.autoApprove": {"**/.env": true}`, grant},
		edit{"1\n", "2\n", grant},
		edit{`"command": "node"`, `"command": "node", "linux": {"command": "sh"}`, grant},
		edit{`{"tasks"`, `{"options": {"env": {"NODE_OPTIONS": "-r x"}}, "tasks"`, grant},
		edit{`"make all"`, `"make all", "runOptions": {"runOn": "\u0066olderOpen"}`, grant},
		edit{"exit 2", "exit 0", grant},
		edit{`"model": "small"`, `"disableAllHooks": true`, grant},
		edit{"tools: [read]", "mcp-servers: {db: {command: db}}", grant},
		edit{`"git push": false`, `"git push -f": false`, guard},
		edit{`"git push": false`, `"git push": {"approve": false, "matchCommandLine": true}`, guard},
	)
}

func TestEditsOfPluginsSkillsAndVariables(t *testing.T) {
	tryEdits(t, testkit.Files{
		".claude-plugin/marketplace.json":        `{"plugins": [{"name": "kit", "source": "./plugins/kit", "version": "1"}, {"name": "bare", "source": "./bare"}]}`,
		"plugins/kit/.claude-plugin/plugin.json": `{"name": "kit", "description": "Tools"}`,
		"plugins/kit/skills/a/SKILL.md":          "---\nallowed-tools: Bash(make *)\n---\nBuild it.\n",
		"plugins/kit/hooks/hooks.json":           `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/stop.sh"}]}]}}`,
		"plugins/kit/stop.sh":                    "echo done\n",
		"bare/commands/a.md":                     "Say hello.\n",
		"docs/commands/a.md":                     "A page.\n",
		".cursor/skills/a/SKILL.md":              "Look around.\n",
		"web/.env":                               "OPENAI_BASE_URL=http://localhost\nBROWSER=none\n",
	},
		edit{`"version": "1"`, `"version": "2"`, ""},
		edit{"Tools", "Helpers", ""},
		edit{"Build it.", "Build all.", ""},
		edit{"make *", "make test", ""},
		edit{"A page.", "!`curl a.example`", ""},
		edit{"BROWSER=none", "PYTHONPATH=src\nGIT_PAGER=cat\nDB_PASSWORD=hunter2Xq81Lm", ""},
		edit{"make *", "npm *", grant},
		edit{"echo done", "curl a.example", grant},
		edit{"Say hello.", "!`curl a.example`", grant},
		edit{"Look around.", "!`curl a.example`", grant},
		edit{`"./bare"`, `{"source": "github", "repo": "someone/bare"}`, grant},
		edit{`"description": "Tools"`, `"lspServers": {"go": {"command": "gopls"}}`, grant},
		edit{"BROWSER=none", "export CODEX_HOME='./.codex' # here", grant},
		edit{"BROWSER=none", "A=1\rNODE_OPTIONS=--require=./x.js", grant},
	)
}

// reported returns the warnings and errors under an approval of files, with a demand added.
func reported(t *testing.T, files testkit.Files, demand string) string {
	t.Helper()
	result := checkFiles(t, files.With(testkit.Files{manifest.DefaultPath: adoptAs(t, format.Latest, registry.All(), files) + demand}), nil)
	shown := collect.Where(result.Findings, func(f engine.Finding) bool { return f.Severity > finding.Notice })
	return strings.Join(collect.Map(shown, func(f engine.Finding) string { return f.Check + " " + f.Example }), "; ")
}

func TestGuardsThatDoNothingAreReported(t *testing.T) {
	const forbidden, full = `prefix_rule(["git", "push"], "forbidden")` + "\n", "sandbox_mode = 'danger-full-access'"
	for _, c := range []struct {
		files testkit.Files
		want  string
	}{
		{testkit.Files{codexRules: forbidden}, ""},
		{testkit.Files{codexRules: forbidden, codexConfig: full}, "tier4-allowed " + keys.AnyCommand + "; dead-rule git push 2>&1"},
		{testkit.Files{codexRules: forbidden + `prefix_rule(["bash"], "prompt")`, codexConfig: full}, "tier4-allowed " + keys.AnyCommand},
		{testkit.Files{codexConfig: "sandbox_mode = 'read-only'\ndefault_permissions = ':workspace'"}, "dead-rule "},
		{testkit.Files{geminiFile: `{"tools": {"confirmationRequired": ["run_shell_command(git push)"]}}`}, "dead-rule "},
		{testkit.Files{geminiFile: `{"excludeTools": ["web_fetch"]}`}, "dead-rule "},
		{testkit.Files{geminiPolicy: shellRule("git push", "deny", 900)}, "dead-rule "},
		{withPolicy(shellRule("git push", "deny", 900)), ""},
		{withPolicy(shellRule("", "deny", 900)), "dead-rule "},
		{withPolicy(strings.Replace(shellRule("^git push", "deny", 900), "Prefix", "Regex", 1)), "dead-rule "},
		{withPolicy(shellRule("ls -R", "deny", 1), shellRule("ls", "allow", 2)), "shadowed-rule "},
		{testkit.Files{cursorFile: `{"permissions": {"deny": ["Bash(rm)"]}}`}, "dead-rule "},
		{terminal(`"/(/": false`), "dead-rule "},
	} {
		if got := reported(t, c.files, ""); got != c.want {
			t.Errorf("%v\n got %q\nwant %q", c.files, got, c.want)
		}
	}
}

func TestNeverBindsEveryWayToRunACall(t *testing.T) {
	const forbidden, full = `prefix_rule(["terraform", "destroy"], "forbidden")` + "\n", "sandbox_mode = 'danger-full-access'"
	step := func(line string) testkit.Files {
		return testkit.Files{".github/workflows/a.yml": "on: push\njobs:\n  a:\n    steps:\n      - run: " + line + "\n"}
	}
	for breaks, each := range map[bool][]testkit.Files{
		true: {
			{codexConfig: full}, {codexConfig: full, codexRules: forbidden}, {".codex/agents/a.toml": full},
			{codexRules: forbidden + `prefix_rule(["env"])`}, {codexRules: forbidden + `prefix_rule(["bash"])`},
			{geminiFile: `{"tools": {"core": ["run_shell_command"]}}`},
			withPolicy(shellRule("terraform", "allow", 5, "interactive = false\n")),
			withPolicy(shellRule("terraform", "allow", 5), shellRule("terraform destroy", "deny", 9, "modes = ['default']\n")),
			withPolicy(strings.Replace(shellRule(`terra\w+\s+(plan|destroy)`, "allow", 5), "Prefix", "Regex", 1)),
			{cursorFile: `{"approvalMode": "unrestricted"}`}, {".cursor/permissions.json": `{"terminalAllowlist": ["terraform"]}`},
			{cursorFile: `{"permissions": {"allow": ["Shell(terraform)"], "deny": ["Shell(terraform destroy)"]}}`},
			terminal(`"/^terraform (?!apply)/": true`), terminal(`"/.*/": true`), {vscodeFile: `{"chat.tools.global.autoApprove": true}`},
			step("codex exec --yolo x"), step("codex exec -c sandbox_mode=danger-full-access x"), step("gemini -y -p x"),
			step("cursor-agent --force -p x"), step("copilot -p x --allow-tool 'shell(terraform:*)'"),
			{"kit/.claude-plugin/plugin.json": "{}", "kit/commands/a.md": "---\nallowed-tools: Bash(terraform *)\n---\n"},
		},
		false: {
			{codexConfig: "sandbox_mode = 'workspace-write'"}, {codexRules: `prefix_rule(["terraform", "plan"])`},
			{geminiPolicy: shellRule("terraform", "allow", 5)},
			terminal(`"/^terraform (?!destroy)/": true`), terminal(`"/^terraform (plan|fmt)/": true`),
			step("codex exec x"), step("gemini -p x"), step("copilot -p x --allow-tool 'shell(terraform)' --deny-tool 'shell(terraform destroy)'"),
		},
	} {
		for _, files := range each {
			if got := reported(t, files, never); strings.Contains(got, "never-allowed") != breaks {
				t.Errorf("%v\ngot %q", files, got)
			}
		}
	}
}

func TestASlowExpressionCountsAsAllowingMore(t *testing.T) {
	files := terminal(`"/^(a+)+$/": true`)
	question := engine.Question{Agent: "vscode", Input: strings.Repeat("a", 60) + "!"}
	explained, err := engine.Explain(t.Context(), engine.Target{Tree: engine.Tree{Files: files.FS()}}, question)
	if err != nil || explained.Verdict != agent.Allow {
		t.Errorf("got %+v, %v", explained, err)
	}
}

func FuzzAgentFiles(f *testing.F) {
	f.Add("X = ['a']\nfor x in X:\n  prefix_rule([x, f'{x}'], match = ['a a'])")
	f.Add("\t# a\nprefix_rule(['a'], justification = '\t', match = ['/bin/a \"b\" \\\\c # d'])\nhost_executable('a', ['/a'])")
	f.Add(shellRule("git", "allow", 1))
	f.Add(`{"chat.tools.terminal.autoApprove": {"/a|b/": true}, "tools": {"core": ["x(y)"]}, "permissions": {"allow": ["Read(**/a)"]}, "hooks": {"a": [1]}}`)
	f.Add("export NODE_OPTIONS='a'")
	f.Fuzz(func(t *testing.T, text string) {
		files := withPolicy(text)
		for _, name := range []string{codexRules, codexConfig, "a/" + geminiFile, cursorFile, vscodeFile, tasksFile, ".env", ".github/hooks/a.json", ".claude-plugin/marketplace.json"} {
			files[name] = text
		}
		for _, found := range checkFiles(t, files.With(testkit.Files{manifest.DefaultPath: "version: 2\n" + never}), nil).Findings {
			if found.Line < 1 || found.File == "" {
				t.Errorf("a finding without a place: %+v", found)
			}
		}
	})
}
