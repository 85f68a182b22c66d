package review_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const (
	settings = ".claude/settings.json"
	askAll   = `{tool: bash, pattern: "*", action: ask}`
	denyRm   = `{tool: bash, pattern: rm *, action: deny}`
	allowLs  = `{tool: bash, pattern: ls *, action: allow}`
)

func claude(permissions string) testkit.Files {
	return testkit.Files{settings: `{"permissions": {` + permissions + `}}`}
}

func hook(event, matcher, command string) testkit.Files {
	return testkit.Files{settings: `{"hooks": {"` + event + `": [{"matcher": "` + matcher + `", "hooks": [{"type": "command", "command": "` + command + `"}]}]}}`}
}

func opencode(bash string) testkit.Files {
	return testkit.Files{"opencode.json": `{"permission": {"bash": {` + bash + `}}}`}
}

func ordered(rules ...string) string {
	return "files: {opencode.json: {rules: [" + strings.Join(rules, ", ") + "]}}"
}

// ledgerOf holds files against a manifest and a policy, which are given without their version.
func ledgerOf(t *testing.T, files testkit.Files, manifest, policy string) *review.Ledger {
	t.Helper()
	options := repo.Options{Tree: repo.Tree{Files: files.With(testkit.Files{".permgate.yml": "version: 1\n" + manifest}).FS()}}
	if policy != "" {
		options.PolicyText = "version: 1\n" + policy
	}
	r, err := repo.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r.Ledger(t.Context())
}

// standing describes each row, then each stale entry, then each missing guard.
func standing(t *testing.T, ledger *review.Ledger) string {
	t.Helper()
	states := map[review.State]string{review.Unrecorded: "unrecorded", review.Changed: "changed", review.Covered: "covered", review.Recorded: "recorded"}
	var lines []string
	for _, file := range ledger.Files {
		if file.Err != nil {
			t.Fatal(file.Err)
		}
		for _, row := range file.Rows {
			line := states[row.State] + " " + row.Subject
			if row.Pending() {
				line = "PENDING " + line
			}
			if len(row.ChangedScripts) > 0 {
				line += " in " + strings.Join(row.ChangedScripts, " and ")
			}
			lines = append(lines, line)
		}
		for _, entry := range file.Stale {
			lines = append(lines, "stale "+entry.Subject())
		}
		for _, missing := range file.Missing {
			line := "MISSING " + missing.Entry.Subject()
			switch {
			case missing.Exception != nil:
				line += " through " + missing.Exception.Text
			case missing.OffBy != "":
				line += " through " + missing.OffBy
			case missing.Demands != nil:
				line += " for " + missing.Demands.Name
			}
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "; ")
}

func TestFilesAgainstAManifest(t *testing.T) {
	nested := testkit.Files{"app/.claude/settings.json": "{}", "team.yml": "version: 1\ndeny: [Bash(sudo *)]"}.With(claude(`"deny": ["Bash(sudo *)"]`))
	for _, test := range []struct {
		name                   string
		files                  testkit.Files
		manifest, policy, want string
	}{
		{"an allow without an entry is pending", claude(`"allow": ["Bash(make *)"]`), "", "", "PENDING unrecorded Bash(make *)"},
		{"an allow matches its entry by meaning", claude(`"allow": ["Bash(make:*)"]`), "allow: [Bash(make *)]", "", "recorded Bash(make:*)"},
		{"a narrower allow is covered", claude(`"allow": ["Bash(git log *)"]`), "allow: [Bash(git *)]", "", "covered Bash(git log *); stale Bash(git *)"},
		{"a broader allow is not covered", claude(`"allow": ["Bash(ls *)"]`), "allow: [Bash(ls -l *)]", "", "PENDING unrecorded Bash(ls *); stale Bash(ls -l *)"},
		{"tier 4 is never covered", claude(`"allow": ["Bash(git push *)"]`), "allow: [Bash(git *)]", "", "PENDING unrecorded Bash(git push *); stale Bash(git *)"},
		{"an entry approves only its own file", claude(`"allow": ["Bash(ls *)"]`), "files: {app/.claude/settings.json: {allow: [Bash(ls *)]}}", "", "PENDING unrecorded Bash(ls *); stale Bash(ls *)"},
		{"a file that an entry watches must stay as it was", claude(`"allow": ["Bash(make *)"]`).With(testkit.Files{"Makefile": "all:"}), "allow: [{rule: Bash(make *), scripts: {Makefile: absent, a.mk: absent}}]", "", "PENDING changed Bash(make *) in Makefile"},
		{"exclude cannot hide a script", claude(`"allow": ["Bash(make *)"]`).With(testkit.Files{"ci/a.sh": "ls"}), "allow: [{rule: Bash(make *), scripts: {ci/a.sh: absent}}]\nexclude: [ci/**]", "", "PENDING changed Bash(make *) in ci/a.sh"},
		{"a setting's new value is a change", claude(`"defaultMode": "bypassPermissions"`), "settings: [{key: permissions.defaultMode, value: acceptEdits}]", "", "PENDING changed permissions.defaultMode=bypassPermissions"},
		{"a stricter mode is free", claude(`"defaultMode": "acceptEdits"`), "settings: [{key: permissions.defaultMode, value: bypassPermissions}]", "", "covered permissions.defaultMode=acceptEdits; stale permissions.defaultMode=bypassPermissions"},
		{"a tier-4 folder inside an approved one is not", claude(`"additionalDirectories": ["~/.ssh"]`), `settings: [{key: permissions.additionalDirectories, value: "~"}]`, "", "PENDING changed permissions.additionalDirectories=~/.ssh"},
		{"nothing is stale or missing in a broken file", testkit.Files{settings: "{"}, "allow: [Bash(ls *)]\nsettings: [{key: sandbox.enabled, value: true, guard: true}]", "", ""},

		{"a new guard needs no approval", claude(`"deny": ["Bash(rm *)"]`), "", "", "unrecorded Bash(rm *)"},
		{"a guard that is gone is missing", claude(""), "deny: [Bash(rm *)]", "", "MISSING Bash(rm *)"},
		{"a deleted file lacks its guards", nil, "ask: [Bash(rm *)]", "", "MISSING Bash(rm *)"},
		{"a narrower guard is weaker", claude(`"deny": ["Bash(rm -rf *)"]`), "deny: [Bash(rm *)]", "", "unrecorded Bash(rm -rf *); MISSING Bash(rm *)"},
		{"an ask does not meet a deny", claude(`"ask": ["Bash(rm *)"]`), "deny: [Bash(rm *)]", "", "unrecorded Bash(rm *); MISSING Bash(rm *)"},
		{"a deny meets an ask", claude(`"deny": ["Bash(rm *)"]`), "ask: [Bash(rm *)]", "", "unrecorded Bash(rm *)"},
		{"a respelled guard is the same guard", claude(`"deny": ["Bash(rm:*)"]`), "deny: [Bash(rm *)]", "", "recorded Bash(rm:*)"},
		{"an exception reopens a guard", claude(`"deny": ["Read(*.pem)", "Read(!a.pem)"]`), "deny: [Read(*.pem)]", "", "recorded Read(*.pem); PENDING unrecorded Read(!a.pem); MISSING Read(*.pem) through Read(!a.pem)"},
		{"an approved exception leaves the guard met", claude(`"deny": ["Read(*.pem)", "Read(!a.pem)"]`), "deny: [Read(*.pem), Read(!a.pem)]", "", "recorded Read(*.pem); recorded Read(!a.pem)"},
		{"an exception above its guard reopens nothing", claude(`"deny": ["Read(!a.pem)", "Read(*.pem)"]`), "deny: [Read(*.pem)]", "", "unrecorded Read(!a.pem); recorded Read(*.pem)"},
		{"a guard in another agent's section is not met", nil, "files: {app/.claude/settings.json: {rules: [" + denyRm + "]}, opencode.json: {deny: [Bash(ssh *)]}}", "", "MISSING bash(rm *); MISSING Bash(ssh *)"},
		{"a guard setting must stay", claude(""), "settings: [{key: sandbox.enabled, value: true, guard: true}]", "", "MISSING sandbox.enabled=true"},
		{"an extended file's guard is for the root alone", nested, "extends: [team.yml]", "", "unrecorded Bash(sudo *)"},
		{"a policy's guard is for every configuration", nested, "", "deny: [Bash(sudo *)]", "unrecorded Bash(sudo *); MISSING Bash(sudo *) for the policy"},

		{"ordered rules match in their order", opencode(`"*": "ask", "rm *": "deny"`), ordered(askAll, denyRm), "", "recorded bash(*); recorded bash(rm *)"},
		{"rules that do not overlap may swap", opencode(`"*": "ask", "ls *": "allow", "rm *": "deny"`), ordered(askAll, denyRm, allowLs), "", "recorded bash(*); recorded bash(ls *); recorded bash(rm *)"},
		{"a looser rule moved behind the denies is pending", opencode(`"rm *": "deny", "ssh *": "deny", "*": "ask"`), ordered(askAll, denyRm, "{tool: bash, pattern: ssh *, action: deny}"), "", "recorded bash(rm *); recorded bash(ssh *); PENDING unrecorded bash(*)"},
		{"a policy's guard binds ordered rules", claude(`"deny": ["Bash(ls *)"]`).With(opencode(`"*": "ask", "ls *": "allow"`)), ordered(askAll, allowLs), "deny: [Bash(ls *)]", "unrecorded Bash(ls *); recorded bash(*); recorded bash(ls *); MISSING Bash(ls *) for the policy"},
		{"a new ordered allow is pending", opencode(`"*": "ask", "ls *": "allow"`), ordered(askAll), "", "recorded bash(*); PENDING unrecorded bash(ls *)"},
		{"a removed ordered deny is missing", opencode(`"*": "ask"`), ordered(askAll, denyRm), "", "recorded bash(*); MISSING bash(rm *)"},
		{"a removed ordered allow is stale", opencode(`"*": "ask"`), ordered(askAll, allowLs), "", "recorded bash(*); stale bash(ls *)"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, standing(t, ledgerOf(t, test.files, test.manifest, test.policy))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestEditsAfterAdoption(t *testing.T) {
	scripted := hook("PostToolUse", "Edit", "./a.sh").With(testkit.Files{"a.sh": "#!/bin/sh\n. ./b.sh\n", "b.sh": "echo b\n"})
	guarded := hook("PreToolUse", "Bash", "vet")
	server := testkit.Files{".mcp.json": `{"mcpServers": {"db": {"command": "db-mcp", "env": {"DB_PASSWORD": "k3v9x2m8q7w4"}}}}`}
	edit := func(files testkit.Files, path, from, to string) testkit.Files {
		return testkit.Files{path: strings.Replace(files[path], from, to, 1)}
	}
	for _, test := range []struct {
		name           string
		before, change testkit.Files
		want           string
	}{
		{"an unrelated file is free", scripted, testkit.Files{"c.sh": "echo c\n"}, "recorded hook:PostToolUse(Edit):./a.sh"},
		{"an edited script needs review", scripted, edit(scripted, "a.sh", "sh\n", "sh\necho a\n"), "PENDING changed hook:PostToolUse(Edit):./a.sh in a.sh"},
		{"so does a script that it sources", scripted, testkit.Files{"b.sh": "echo c\n"}, "PENDING changed hook:PostToolUse(Edit):./a.sh in b.sh"},
		{"so does a deleted script", scripted, testkit.Files{"b.sh": ""}, "PENDING changed hook:PostToolUse(Edit):./a.sh in b.sh"},
		{"a removed hook is stale", scripted, claude(""), "stale hook:PostToolUse(Edit):./a.sh"},
		{"a removed hook that blocks is missing", guarded, claude(""), "MISSING hook:PreToolUse(Bash):vet"},
		{"a wider matcher meets the guard, and needs review", guarded, hook("PreToolUse", "Bash|Edit", "vet"), "PENDING changed hook:PreToolUse(Bash|Edit):vet"},
		{"an async hook guards nothing", guarded, edit(guarded, settings, `"type"`, `"async": true, "type"`), "PENDING unrecorded hook:PreToolUse(Bash):vet; MISSING hook:PreToolUse(Bash):vet"},
		{"a switched-off hook guards nothing", guarded, edit(guarded, settings, "{", `{"disableAllHooks": true, `), "PENDING unrecorded disableAllHooks=true; recorded hook:PreToolUse(Bash):vet; MISSING hook:PreToolUse(Bash):vet through disableAllHooks"},
		{"a server's new command needs review", server, edit(server, ".mcp.json", "db-mcp", "other-mcp"), "PENDING changed server:db"},
		{"a credential rotates without review", server, edit(server, ".mcp.json", "k3v9", "z7p1"), "recorded server:db"},
		{"a credential cannot become an expansion", server, edit(server, ".mcp.json", "k3v9x2m8q7w4", "${OTHER}"), "PENDING changed server:db"},
	} {
		t.Run(test.name, func(t *testing.T) {
			adopted, err := ledgerOf(t, test.before, "", "").Adopt()
			if err != nil {
				t.Fatal(err)
			}
			manifest := strings.TrimPrefix(string(adopted.Manifest.Document.Data), "version: 1\n")
			if diff := cmp.Diff(test.want, standing(t, ledgerOf(t, test.before.With(test.change), manifest, ""))); diff != "" {
				t.Error(diff)
			}
		})
	}
}
