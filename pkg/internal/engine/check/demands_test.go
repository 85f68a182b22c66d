package check_test

import (
	"testing"

	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestDemandsReachEveryGrant(t *testing.T) {
	const never, command = "never: [Bash(terraform destroy *)]\n", "---\nallowed-tools: Bash(terraform *)\n---\nGo.\n"
	plugin := func(members string) testkit.Files {
		return testkit.Files{".claude/skills/p/.claude-plugin/plugin.json": `{"name": "p", ` + members + `}`}
	}
	marketplace := testkit.Files{
		".claude/settings.json":           `{"extraKnownMarketplaces": {"m": {"source": {"source": "directory", "path": "."}}}, "enabledPlugins": {"p@m": true}}`,
		".claude-plugin/marketplace.json": `{"name": "m", "plugins": [{"name": "p", "source": "./testdata/p"}]}`,
	}
	hidden := testkit.Files{"testdata/p/.mcp.json": `{"mcpServers": {"db": {"command": "db"}}}`}
	for _, test := range []struct {
		name, check    string
		files          testkit.Files
		manifest, want string
	}{
		{"a subagent that bypasses", "never-allowed", subagent("bypassPermissions"), never, "error permissionMode=bypassPermissions"},
		{"a subagent that edits", "never-allowed", subagent("acceptEdits"), "never: [Edit(src/**)]", "error permissionMode=acceptEdits"},
		{"a subagent that only plans", "never-allowed", subagent("plan"), never, ""},
		{"a plugin's folder of commands", "never-allowed", tree(plugin(`"commands": "./extra"`), testkit.Files{".claude/skills/p/extra/go.md": command}), never, "error Bash(terraform *)"},
		{"a plugin's list of skills", "never-allowed", tree(plugin(`"skills": ["./more"]`), testkit.Files{".claude/skills/p/more/go/SKILL.md": command}), never, "error Bash(terraform *)"},
		{"a marketplace's plugin under an exclude", "never-allowed", tree(marketplace, testkit.Files{"testdata/p/commands/go.md": command}), never + "exclude: [testdata/**]", "error Bash(terraform *)"},
		{"a fixture that nothing loads", "unreviewed-grant", hidden, "exclude: [testdata/**]", ""},
		{"a file that is only digested", "unjudged-demand", zed, never, "warning .zed/settings.json"},
	} {
		t.Run(test.name, func(t *testing.T) { expect(t, test.check, tree(test.files, latest(test.manifest)), nil, "", test.want) })
	}
}

func TestUnreadFile(t *testing.T) {
	const name = ".factory/settings.json"
	holding := func(text string) testkit.Files { return tree(testkit.Files{name: text}) }
	for _, test := range []struct {
		name        string
		files, base testkit.Files
		want        string
	}{
		{"untouched", holding("{}"), holding("{}"), "notice " + name},
		{"added", holding("{}"), tree(), "warning " + name},
		{"edited", holding(`{"a": 1}`), holding("{}"), "warning " + name},
		{"deleted", tree(), holding("{}"), "warning " + name},
		{"checks has the last word", tree(holding("{}"), yml("checks: {unread-file: notice}")), tree(), "notice " + name},
		{"excluded", tree(testkit.Files{"a/" + name: "{}"}, yml("exclude: [a/**]")), tree(), ""},
		{"prose", tree(testkit.Files{".factory/notes.md": "Words."}), tree(), ""},
	} {
		t.Run(test.name, func(t *testing.T) { expect(t, "unread-file", test.files, test.base, "", test.want) })
	}
}
