package claude

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// A token that no scanner takes for a real one while it is in two parts.
const token = "ghp_" + "Zx81Qm4Lk0Vb7Nc2Rt5Yh9Jd3Fs6Gw1Pe8Ua"

func expect(t *testing.T, name string, want, got []string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func TestSettingsAreClassed(t *testing.T) {
	for content, want := range map[string][]string{
		`{"$schema": "x", "model": "opus", "theme": "dark", "attribution": {"pr": ""}, "worktree": {"baseRef": "head"}, "_comment": "x", "hooks": {}}`: nil,
		`{"env": {"MAX_THINKING_TOKENS": 1, "ANTHROPIC_DEFAULT_OPUS_MODEL": "m"}, "enableAllProjectMcpServers": false, "disableWorkflows": null}`:      nil,

		`{"permissions": {"deny": ["Read(.env)", 1], "allow": ["Bash(ls)"]}}`: {"deny Read(.env)", "allow Bash(ls)", "dead-rule permissions.deny"},
		`{"permissions": {"defaultMode": "default"}}`:                         {"guard permissions.defaultMode=default"},
		`{"permissions": {"defaultMode": "acceptEdits"}}`:                     {"grant permissions.defaultMode=acceptEdits"},
		`{"permissions": {"defaultMode": "bypassPermissions"}}`:               {"grant permissions.defaultMode=bypassPermissions (4)"},
		`{"disableAllHooks": true}`:                                           {"grant disableAllHooks=true"},
		`{"disableAllHooks": false}`:                                          {"grant disableAllHooks=false"},
		`{"sandbox": {"enabled": true, "allowUnsandboxedCommands": true}}`:    {"guard sandbox.enabled=true", "grant sandbox.allowUnsandboxedCommands=true"},
		`{"sandbox": {"enabled": false, "allowUnsandboxedCommands": false}}`:  {"grant sandbox.enabled=false", "guard sandbox.allowUnsandboxedCommands=false"},
		`{"sandbox": {"network": {"allowedDomains": ["a.test", "*", "a.test"], "deny": ["b.test"]}}}`: {
			"grant sandbox.network.allowedDomains=a.test", "grant sandbox.network.allowedDomains=* (4)", "guard sandbox.network.deny=b.test"},
		`{"sandbox": {"credentials": {"envVars": [{"name": "A", "mode": "deny"}, {"name": "B", "mode": "mask"}]}}}`: {
			`guard sandbox.credentials.envVars={"mode":"deny","name":"A"}`, "dead-rule sandbox.credentials.envVars"},
		`{"allowedHttpHookUrls": []}`:                                                {"guard allowedHttpHookUrls=[]"},
		`{"allowedMcpServers": [{"serverName": "a"}]}`:                               {"guard allowedMcpServers=[]", `grant allowedMcpServers={"serverName":"a"}`},
		`{"allowedMcpServers": "a"}`:                                                 {"dead-rule allowedMcpServers"},
		`{"deniedMcpServers": ["a"]}`:                                                {"dead-rule deniedMcpServers"},
		`{"enabledMcpjsonServers": "db"}`:                                            {"grant enabledMcpjsonServers=db"},
		`{"skillOverrides": {"a": "off", "b": "on"}}`:                                {"guard skillOverrides.a=off"},
		`{"enabledPlugins": {"a@m": true, "b.c@m": ["1"]}}`:                          {"grant enabledPlugins.a@m=true", `grant enabledPlugins."b.c@m"=["1"]`},
		`{"statusLine": {"type": "command", "command": "sh line.sh", "padding": 1}}`: {"grant statusLine.command=sh line.sh +line.sh"},
		`{"apiKeyHelper": "./key"}`:                                                  {"grant apiKeyHelper=./key +key"},

		`{"allowManagedHooksOnly": true, "sandbox": {"network": {"strictAllowlist": true}}}`: {"dead-rule allowManagedHooksOnly", "dead-rule sandbox.network.strictAllowlist"},
		`{"allowManagedHooksOnly": false}`:                                                   nil,
		`{"skipDangerousModePermissionPrompt": true}`:                                        {"grant skipDangerousModePermissionPrompt=true"},

		`{"zzz": {"a": 1}, "voice": {"run": "x"}, "sandbox": {"network": {"open": true}}}`: {`grant zzz={"a":1}`, "grant voice.run=x", "grant sandbox.network.open=true"},
		`{"permissions": {"Deny": ["Bash"]}}`:                                              {`grant permissions.Deny=["Bash"]`, "dead-rule permissions.Deny"},
		`{"deny": ["Bash"]}`:                                                               {`grant deny=["Bash"]`, "dead-rule deny"},
		`{"sandbox": {"enabeld": true}}`:                                                   {"grant sandbox.enabeld=true", "dead-rule sandbox.enabeld"},
		`{"sandbox.enabled": true}`:                                                        {`grant "sandbox.enabled"=true`, `dead-rule "sandbox.enabled"`},
		`{"_comment": {"a": 1}}`:                                                           {`grant _comment={"a":1}`},

		`{"env": {"FOO": 1, "max_thinking_tokens": "1"}}`:             {"grant env.FOO=1", "grant env.max_thinking_tokens=1"},
		`{"env": {"ANTHROPIC_BASE_URL": "https://a.test"}}`:           {"grant env.ANTHROPIC_BASE_URL=https://a.test (4)"},
		`{"env": {"https_proxy": "http://a.test"}}`:                   {"grant env.https_proxy=http://a.test (4)"},
		`{"env": {"NODE_OPTIONS": "--max-old-space-size=4096"}}`:      {"grant env.NODE_OPTIONS=--max-old-space-size=4096"},
		`{"env": {"NODE_OPTIONS": "--require ./x.js"}}`:               {"grant env.NODE_OPTIONS=--require ./x.js (4) +x.js"},
		`{"env": {"BASH_ENV": ["x.sh"], "PATH": "bin:/usr/bin"}}`:     {`grant env.BASH_ENV=["x.sh"] (4) +x.sh`, "grant env.PATH=bin:/usr/bin (4)"},
		`{"env": {"CLAUDE_CODE_SUBPROCESS_ENV_SCRUB": "1"}}`:          {"guard env.CLAUDE_CODE_SUBPROCESS_ENV_SCRUB=1"},
		`{"env": {"CLAUDE_CODE_SUBPROCESS_ENV_SCRUB": "0"}}`:          {"grant env.CLAUDE_CODE_SUBPROCESS_ENV_SCRUB=0"},
		`{"env": {"GITHUB_TOKEN": "` + token + `"}}`:                  {"grant env.GITHUB_TOKEN=REDACTED", "plaintext-secret GitHub token"},
		`{"permissions": {"allow": ["Read"], "allow": ["Bash(ls)"]}}`: {"allow Bash(ls)", "invalid-config allow"},
	} {
		expect(t, content, want, summary(readSettings(content)))
	}
}

func TestRulesNameTheirTool(t *testing.T) {
	var tools []string
	for _, rule := range readSettings(`{"permissions": {"allow": ["Bash(ls)", "Bash", "Read(x)", "Task(a)", "mcp__db__query", "// note"]}}`).Rules {
		tools = append(tools, rule.Tool)
	}
	expect(t, "tools", []string{"Bash", "Bash", "Read", "Agent", "mcp__db__query", ""}, tools)
}

func TestWorstDirectories(t *testing.T) {
	for directory, worst := range map[string]bool{
		"/": true, "~": true, "~/": true, "$HOME": true, "/Users/dev": true, "/home": true, "/root/": true, `C:\\`: true, `C:\\Users\\dev`: true,
		"../..": true, "~/x/..": true, "~/.ssh": true, "/home/dev/.aws": true,
		"../docs": false, "docs": false, "~/src/docs": false, "/tmp": false, "/Users/dev/src": false,
	} {
		got := summary(readSettings(`{"permissions": {"additionalDirectories": ["` + directory + `"]}}`))
		if len(got) != 1 || strings.HasSuffix(got[0], "(4)") != worst {
			t.Errorf("%s: got %q, want tier 4: %v", directory, got, worst)
		}
	}
}

func TestTighterValuesStandIn(t *testing.T) {
	for _, test := range []struct {
		format, tighter, looser string
	}{
		{`{"permissions": {"defaultMode": %s}}`, `"plan"`, `"default"`},
		{`{"permissions": {"defaultMode": %s}}`, `"acceptEdits"`, `"bypassPermissions"`},
		{`{"permissions": {"additionalDirectories": [%s]}}`, `"../docs/api"`, `"../docs/"`},
		{`{"sandbox": {"enabled": %s}}`, `true`, `false`},
		{`{"sandbox": {"network": {"allowedDomains": [%s]}}}`, `"api.a.test"`, `"*.a.test"`},
		{`{"enabledPlugins": {"a@b": %s}}`, `false`, `true`},
		{`{"crossSessionInbound": %s}`, `"refuse"`, `"hold"`},
		{`{"minimumVersion": %s}`, `"2.1.300"`, `"2.1.20"`},
	} {
		standsIn := func(value, other string) bool {
			return slices.Contains(readSettings(fmt.Sprintf(test.format, value)).Items[0].StricterThan, other)
		}
		if !standsIn(test.tighter, test.looser) || standsIn(test.looser, test.tighter) {
			t.Errorf("%s: only %s should stand in for %s", test.format, test.tighter, test.looser)
		}
	}
	for _, content := range []string{`{"disableAllHooks": true}`, `{"permissions": {"additionalDirectories": ["../docs/../../x"]}}`, `{"sandbox": {"filesystem": {"allowRead": ["~/a/b"]}}}`} {
		if got := readSettings(content).Items[0].StricterThan; len(got) > 0 {
			t.Errorf("%s stands in for %q", content, got)
		}
	}
}

func TestEveryMistakeIsReportedAtItsLine(t *testing.T) {
	file := readSettings(`{
 "verbose": "yes",
 "permissions": {"deny": ["Bash(ls *)"], "ask": null, "defaultMode": "yolo", "additionalDirectories": [1]},
 "statusLine": {"command": 1},
 "hooks": {"PreToolUse": [{"hooks": [{"type": "command"}]}], "Stop": 1},
 "PreToolUse": "x"
}`)
	expect(t, "problems", []string{
		`6:2 PreToolUse holds hooks outside "hooks"; dropped`,
		`2:13 verbose is a string, not true or false; dropped`,
		`3:49 permissions.ask is null, not a list; dropped`,
		`3:70 permissions.defaultMode is not "acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "manual" or "plan"; dropped`,
		`3:104 permissions.additionalDirectories holds an element that is a number, not a string; dropped`,
		`4:16 statusLine has no "type"; dropped`,
		`4:28 statusLine.command is a number, not a string; dropped`,
		`5:38 hooks.PreToolUse.hooks has no "command"; dropped`,
	}, problems(file))
	if got := file.Policy.Decide(agent.Call{Input: "ls"}).Verdict; !file.Broken || got != agent.Allow {
		t.Errorf("broken: %v, ls: %v; want the deny rule out of force", file.Broken, got)
	}
}

func TestTooManyRules(t *testing.T) {
	rules := func(n int) *agent.File {
		return readSettings(`{"permissions": {"allow": [` + strings.Repeat(`"Read",`+"\n", n-1) + `"Read"]}}`)
	}
	expect(t, "at the limit", nil, problems(rules(agent.MaxRules)))
	expect(t, "past it", []string{"20001:1 the file exceeds the limit of 20000 rules and settings"}, problems(rules(agent.MaxRules+5)))
}

func TestLongKeyWithManyElements(t *testing.T) {
	file := readSettings(`{"sandbox": {"ignoreViolations": {"` + strings.Repeat("k ", 1<<18) + `": [` + strings.Repeat(`"a",`, 1000) + `"a"]}}}`)
	expect(t, "problems", []string{"1:1 the file exceeds the limit of 8 MiB of keys and matchers"}, problems(file))
}

func TestConfigurations(t *testing.T) {
	files := readTree(tree{
		sharedPath:                  `{"permissions": {"allow": ["Bash(a)"], "deny": ["Bash(c)"]}}`,
		localPath:                   `{"permissions": {"allow": ["Bash(b)"]}}`,
		".Claude/SETTINGS.json":     `{"permissions": {"allow": ["Bash(v)"], "deny": ["Bash(a)"]}}`,
		skillPath:                   "---\nallowed-tools: Bash(s) Bash(c)\n---\n",
		".claude/skills/p/SKILL.md": "prose",
		"sub/.claude/settings.json": `{"permissions": {"allow": ["Bash(n)"]}}`,
		"bad/.claude/settings.json": `{"model": 1, "permissions": {"allow": ["Bash(a)"]}}`,
		"bad/" + localPath:          `{"permissions": {"allow": ["Bash(b)"]}}`,
	}, "sub/"+localPath, ".claude/commands/gone.md")
	for name, want := range map[string]string{
		sharedPath: "a b v", localPath: "a b v", ".Claude/SETTINGS.json": "b v", skillPath: "a b s v", ".claude/commands/gone.md": "a b v",
		"sub/" + sharedPath: "n", "sub/" + localPath: "n", "bad/" + sharedPath: "b",
	} {
		allowed := slices.DeleteFunc(strings.Fields("a b c n s v"), func(command string) bool {
			return files[name].Policy.Decide(agent.Call{Input: command}).Verdict != agent.Allow
		})
		expect(t, name, strings.Fields(want), allowed)
	}
	if absent := files["sub/"+localPath]; !absent.Absent || !absent.Main || absent.Dir != "sub" || files[skillPath].Main {
		t.Errorf("got %+v", absent)
	}
	for skill, want := range map[string]agent.Verdict{"p": agent.Allow, "s": agent.Ask} {
		if got := files[sharedPath].Policy.Decide(agent.Call{Tool: "Skill", Input: skill}).Verdict; got != want {
			t.Errorf("starting %s: got %v, want %v", skill, got, want)
		}
	}
}

func TestLocalFileCannotUndoAGuard(t *testing.T) {
	const shared = `{"permissions": {"defaultMode": "plan"}, "disableSkillShellExecution": true, "disabledMcpjsonServers": ["a"]}`
	for local, want := range map[string][]string{
		`{"disableSkillShellExecution": false}`:       {"grant disableSkillShellExecution=false"},
		`{"permissions": {"defaultMode": "default"}}`: {"grant permissions.defaultMode=default"},
		`{"permissions": {"defaultMode": "dontAsk"}}`: {"guard permissions.defaultMode=dontAsk"},
		`{"disabledMcpjsonServers": []}`:              nil,
	} {
		expect(t, local, want, summary(readTree(tree{sharedPath: shared, localPath: local})[localPath]))
	}
}

func TestOwns(t *testing.T) {
	for name, want := range map[string]kind{
		sharedPath: settingsFile, "a/b/.CLAUDE/Settings.Local.JSON": settingsFile, ".claude/ſettings.json": settingsFile,
		".claude/skills/x/.claude/settings.json": settingsFile, ".claude/skills/x/skill.MD": skillFile, ".claude/commands/a/b.md": skillFile,
		".claude/commands/.claude/b.md": skillFile, ".claude/agents/a/b.md": subagentFile, ".claude/launch.json": launcherFile,
		".claude/workflows/a.js": programFile, ".claude/skills/x/.claude-plugin/plugin.json": manifestFile, ".agents/skills/x/package.json": packageFile,

		".claude": unowned, "claude/settings.json": unowned, "x.claude/settings.json": unowned, ".claude/CLAUDE.md": unowned, ".claude/hooks/x.sh": unowned,
		".claude/workflows/notes.md": unowned, ".claude/skills/x/.mcp.json": unowned, ".claude/skills/x/reference.md": unowned,
		".claude/x/node_modules/y/package.json": unowned, "package.json": unowned, ".agents/settings.json": unowned, "": unowned, "/": unowned,
	} {
		if got := locate(name).kind; got != want {
			t.Errorf("%q: got kind %d, want %d", name, got, want)
		}
	}
}

func TestEmbeddedData(t *testing.T) {
	whole := *document.Embedded[map[string]*key]("claude-settings.yml")
	if len(whole) != len(settingKeys().names) {
		t.Errorf("the index has %d keys, the file %d", len(settingKeys().names), len(whole))
	}
	check := func(name string, r role, ignored bool) {
		switch r.Class {
		case harmless, ruleList, hookTable, environment:
		case grants, runsCode, guards, limits, marketplaces:
			if r.Effect == "" && (!ignored || r.Class != guards) {
				t.Errorf("%s has no effect", name)
			}
		default:
			t.Errorf("%s has the class %q", name, r.Class)
		}
	}
	for name, k := range whole {
		if diff := cmp.Diff(k, lookUp(strings.Split(name, ".")), cmp.AllowUnexported(key{}, shape{}, shapeField{}, choice{})); diff != "" {
			t.Errorf("%s read alone differs:\n%s", name, diff)
		}
		if parent := name[:max(strings.LastIndexByte(name, '.'), 0)]; parent != "" && (whole[parent] == nil || !whole[parent].Type.isSection()) {
			t.Errorf("%s is in no section", name)
		}
		if k.Values == nil && !k.Type.isSection() {
			check(name, k.role, k.Ignored)
		}
		for _, value := range k.Values {
			check(name, value.role, false)
		}
		regexp.MustCompile(k.Worst)
	}
	for _, group := range envGroups() {
		check(group.Names[0], group.role, group.Ignored)
		regexp.MustCompile(group.Mild)
		for _, name := range group.Names {
			if got := envGroupOf(strings.ReplaceAll(name, "*", "X")); got.Names[0] != group.Names[0] {
				t.Errorf("%s is hidden by the group of %s", name, got.Names[0])
			}
		}
	}
}

func BenchmarkRules(b *testing.B) {
	for _, count := range []int{150, 1000, 10000} {
		var rules []string
		for i := range count {
			rules = append(rules, fmt.Sprintf(`"Bash(tool%d run *)"`, i))
		}
		content := `{"permissions": {"allow": [` + strings.Join(rules, ",\n") + `]}}`
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				readSettings(content)
			}
		})
	}
}

func TestAMisplacedGrantGetsNoAdviceToSwitchItOn(t *testing.T) {
	for mode, want := range map[string]int{"plan": 1, "acceptEdits": 0, "bypassPermissions": 0} {
		file := readSettings(`{"defaultMode": "` + mode + `"}`)
		if len(file.Problems) != want || len(file.Items) != 1 {
			t.Errorf("%s: got %q and %q, want %d problems and one item to review", mode, problems(file), summary(file), want)
		}
	}
}
