package check_test

import (
	"fmt"
	"testing"

	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestSeverity(t *testing.T) {
	const (
		tier4, push = "tier4-allowed", "Bash(git push *)"
		accepted    = "allow: [{rule: Bash(git push *), reason: main is protected, accept: [tier4-allowed, never-allowed]}]\n"
		never       = "never: [Bash(git push --force *)]\n"
	)
	pushes := allow(push).With(testkit.Files{"team.yml": version + "checks: {tier4-allowed: notice}"})
	nested := testkit.Files{"app/.claude/settings.json": pushes[".claude/settings.json"]}
	for _, test := range []struct {
		name, check            string
		files                  testkit.Files
		manifest, policy, want string
	}{
		{"checks raises", tier4, pushes, "checks: {tier4-allowed: error}", "", "error " + push},
		{"checks lowers", tier4, pushes, "checks: {tier4-allowed: notice}", "", "notice " + push},
		{"checks switches off", tier4, pushes, "checks: {tier4-allowed: off}", "", ""},
		{"accept silences its entry", tier4, pushes, accepted, "", ""},
		{"accept silences no other check", tier4, pushes, "allow: [{rule: Bash(git push *), reason: rare, accept: [unused-allow]}]", "", "warning " + push},
		{"accept silences no other file", tier4, pushes.With(nested), accepted, "", "warning " + push},
		{"accept does not reach a covered rule", "rule-escape", allow("Bash(go test *)"), "allow: [{rule: Bash(go *), reason: fine, accept: [rule-escape]}]", "", "notice Bash(go test *)"},
		{"a file's accept covers what has no entry", "skill-undeclared-access", readsKeys, "files: {.claude/skills/a/SKILL.md: {reason: deploys, accept: [skill-undeclared-access]}}", "", ""},
		{"a file's accept covers no other check", "skill-undeclared-access", readsKeys, "files: {.claude/skills/a/SKILL.md: {reason: deploys, accept: [dead-rule]}}", "", "warning credential:~/.aws/credentials"},
		{"an extended file does not lower", tier4, pushes, "extends: [team.yml]", "", "warning " + push},
		{"checks cannot lower what a preset raises", tier4, pushes, "extends: [strict@1]\nchecks: {tier4-allowed: off}", "", "error " + push},
		{"accept applies under a preset", tier4, pushes, accepted + "extends: [strict@1]", "", ""},
		{"a policy's floor outranks checks", tier4, pushes, "checks: {tier4-allowed: off}", "checks: {tier4-allowed: warning}", "warning " + push},
		{"a policy's floor outranks accept", tier4, pushes, accepted, "checks: {tier4-allowed: error}", "error " + push},
		{"a policy's floor outranks exclude", tier4, nested, "exclude: [app/**]", "checks: {tier4-allowed: error}", "error " + push},
		{"exclude hides what a policy does not demand", tier4, nested, "exclude: [app/**]", never, ""},
		{"the manifest's never can be accepted", "never-allowed", pushes, accepted + never, "", ""},
		{"a policy's never cannot", "never-allowed", pushes, accepted + never + "checks: {never-allowed: off}", never, "error " + push},
		{"a policy's guard binds an excluded file", "missing-guard", deny("Bash(rm *)").With(nested), "exclude: [app/**]", "deny: [Bash(rm *)]", "error Bash(rm *)"},
		{"a policy's ignored path binds", "not-ignored", nil, "checks: {not-ignored: off}", "ignored: [.env]", "error .env"},
	} {
		t.Run(test.name, func(t *testing.T) {
			expect(t, test.check, tree(test.files, yml(test.manifest)), nil, test.policy, test.want)
		})
	}
}

func TestExpiryOnTheFifteenthOfJune(t *testing.T) {
	until := func(day string) testkit.Files {
		return tree(allow("Bash(ls *)"), yml("allow: [{rule: Bash(ls *), expires: 2030-06-"+day+"}]"))
	}
	hooked := tree(until("14"), testkit.Files{
		".claude/settings.local.json": `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh a.sh"}]}]}}`,
		"a.sh":                        "echo a",
	})
	for _, test := range []struct {
		name        string
		files, base testkit.Files
		want        string
	}{
		{"fifteen days ahead is quiet", until("30"), nil, ""},
		{"fourteen days ahead is a notice", until("29"), nil, "notice Bash(ls *)"},
		{"the last day is still valid", until("15"), nil, "notice Bash(ls *)"},
		{"the day after fails", until("14"), nil, "error Bash(ls *)"},
		{"a covered rule expires with its cover", tree(until("14"), allow("Bash(ls -l)")), nil, "error Bash(ls -l)"},
		{"of two covers the earlier counts", tree(allow("Bash(a x && b x)"), yml("allow: [{rule: Bash(a *), expires: 2030-06-14}, {rule: Bash(b *), expires: 2031-01-01}]")), nil, "error Bash(a x && b x)"},
		{"of two entries the later counts", tree(until("14"), yml("allow: [{rule: Bash(ls *), expires: 2030-06-14}, {rule: 'Bash(ls:*)', expires: 2031-01-01}]")), nil, ""},
		{"a change to a hook's script fails", tree(hooked, testkit.Files{"a.sh": "echo b"}), hooked, "error Bash(ls *)"},
		{"an unrelated change is only warned", tree(until("14"), testkit.Files{"README.md": "New."}), until("14"), "warning Bash(ls *)"},
		{"a change to any agent file fails", tree(until("14"), testkit.Files{".mcp.json": "{}"}), until("14"), "error Bash(ls *)"},
	} {
		t.Run(test.name, func(t *testing.T) { expect(t, "expired-approval", test.files, test.base, "", test.want) })
	}
}

func TestManifestChanged(t *testing.T) {
	const (
		askAll = `{tool: bash, pattern: "*", action: ask}`
		denies = `{tool: bash, pattern: rm *, action: deny}, {tool: bash, pattern: ssh *, action: deny}`
	)
	ordered := func(list string) testkit.Files { return yml("files: {opencode.json: {rules: [" + list + "]}}") }
	approved, guarded := tree(allow("Bash(ls *)"), yml("allow: [Bash(ls *)]")), tree(deny("Bash(rm *)"), yml("deny: [Bash(rm *)]"))
	expiring := tree(approved, yml("allow: [{rule: Bash(ls *), expires: 2031-01-01}]"))
	team := func(text string) testkit.Files {
		return tree(yml("extends: [team.yml]"), testkit.Files{"team.yml": version + text})
	}
	const mode = "permissions.defaultMode"
	plan, verbose := rules(`"defaultMode": "plan"`), testkit.Files{".claude/settings.json": `{"verbose": true}`}
	plugin := testkit.Files{".claude/settings.json": `{"enabledPlugins": {"guard@acme": true}}`}
	pinned := func(key, value string, guard bool) testkit.Files {
		return yml(fmt.Sprintf("settings: [{key: %s, value: %s, guard: %t}]", key, value, guard))
	}
	excluded := func(entries string) testkit.Files {
		return yml("exclude: [sub/**]\nfiles: {sub/.claude/settings.json: {" + entries + "}}")
	}
	for _, test := range []struct {
		name         string
		base, change testkit.Files
		want         string
	}{
		{"a new manifest is one finding", testkit.Files{}, tree(rules(`"allow": ["Bash(a)", "Bash(b)"]`), yml("allow: [Bash(a), Bash(b)]")), "warning .permgate.yml"},
		{"a bad manifest can be mended", yml("alow: []"), approved, "warning .permgate.yml"},
		{"an approval ahead of its grant", tree(), yml("allow: [Bash(ls *)]"), "warning Bash(ls *)"},
		{"a grant under a stale approval", yml("allow: [Bash(ls *)]"), allow("Bash(ls *)"), "warning Bash(ls *)"},
		{"a later expiry", expiring, yml("allow: [{rule: Bash(ls *), expires: 2031-01-02}]"), "warning Bash(ls *)"},
		{"a lifted expiry", expiring, approved, "warning Bash(ls *)"},
		{"a new accept", approved, yml("allow: [{rule: Bash(ls *), reason: rare, accept: [unused-allow]}]"), "warning Bash(ls *)"},
		{"a script that is no longer watched", tree(approved, yml("allow: [{rule: Bash(ls *), scripts: {a.sh: absent}}]")), approved, "warning Bash(ls *)"},
		{"a reviewed rule moved behind the denies", tree(opencode(`"*": "ask", "rm *": "deny", "ssh *": "deny"`), ordered(askAll+", "+denies)), ordered(denies + ", " + askAll), "warning bash(*)"},
		{"a dropped guard", guarded, tree(rules("")), "warning Bash(rm *)"},
		{"a guard that is no longer required", guarded, yml(""), "warning Bash(rm *)"},
		{"a removed guard that was never recorded", tree(deny("Bash(rm *)")), rules(""), "warning Bash(rm *)"},
		{"a lowered check", tree(), yml("checks: {dead-rule: notice}"), "warning dead-rule"},
		{"the check keeps the base's severity", yml("checks: {manifest-changed: error}"), yml("checks: {manifest-changed: off}"), "error manifest-changed"},
		{"a lowered tier", yml("tiers: [{command: acme, tier: 4, reason: deploys}]"), yml("tiers: [{command: acme, tier: 1, reason: reads}]"), "warning acme"},
		{"a new exclude", tree(), yml("exclude: [app/**]"), "warning app/**"},
		{"a narrower never", yml("never: [Bash(rm *)]"), yml("never: [Bash(rm -rf *)]"), "warning Bash(rm *)"},
		{"less ignored", yml("ignored: [.env]"), yml(""), "warning .env"},
		{"less extended", yml("extends: [recommended@1]"), yml(""), "warning recommended@1"},
		{"no more log", logged("ls"), yml(""), "warning log.jsonl"},
		{"an extended file counts as manifest", team("deny: [Bash(rm *)]"), team(""), "warning Bash(rm *)"},
		{"a lowered version", latest(""), yml(""), "warning version"},
		{"a grant that need no longer stay", tree(plugin, pinned("enabledPlugins.guard@acme", "true", true)), pinned("enabledPlugins.guard@acme", "true", false), "warning enabledPlugins.guard@acme=true"},
		{"a harmless key that need no longer stay", tree(verbose, pinned("verbose", "true", true)), yml(""), "warning verbose=true"},
		{"a looser guard for a stricter one", tree(plan, pinned(mode, "plan", true)), pinned(mode, "acceptEdits", true), "warning permissions.defaultMode=plan; warning permissions.defaultMode=acceptEdits"},
		{"an approval under an exclude", excluded(""), excluded("allow: [Bash(make *)]"), "warning Bash(make *)"},
		{"a guard dropped under an exclude", excluded("deny: [Bash(rm *)]"), excluded(""), "warning Bash(rm *)"},
		{"an expiry lifted under an exclude", excluded("allow: [{rule: Bash(a), expires: 2031-01-01}]"), excluded("allow: [Bash(a)]"), "warning Bash(a)"},
		{"an exception moved under an exclude", excluded("deny: [Read(!a), Read(*)]"), excluded("deny: [Read(*), Read(!a)]"), "warning Read(!a)"},

		{"an approval removed under an exclude is free", excluded("allow: [Bash(a), Bash(b)]"), excluded("allow: [Bash(b)]"), ""},
		{"a stricter guard is free", tree(rules(`"defaultMode": "default"`), pinned(mode, "default", true)), tree(plan, pinned(mode, "plan", true)), ""},
		{"a harmless key that must now stay is free", tree(verbose), pinned("verbose", "true", true), ""},
		{"a raised version is free", yml(""), latest(""), ""},
		{"an earlier expiry is free", approved, expiring, ""},
		{"a removed grant is free", approved, tree(rules("")), ""},
		{"a new guard is free", tree(), guarded, ""},
		{"a respelt guard is free", guarded, tree(deny("Bash(rm:*)"), yml("deny: [Bash(rm:*)]")), ""},
		{"a broader never is free", yml("never: [Bash(rm -rf *)]"), yml("never: [Bash(rm *)]"), ""},
		{"a raised check is free", tree(), yml("checks: {dead-rule: error}"), ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			expect(t, "manifest-changed", test.base.With(test.change), test.base, "", test.want)
		})
	}
}
