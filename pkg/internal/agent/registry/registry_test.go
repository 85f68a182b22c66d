package registry_test

import (
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/registry"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const claude, pi = ".claude/settings.json", ".pi/extensions/pi-permission-system/config.json"

func TestANameDecidesWhateverTheShape(t *testing.T) {
	for _, want := range []string{
		claude, pi, ".pi/settings.json", "opencode.json", "opencode.jsonc", ".mcp.json",
		".codex/config.toml", ".gemini/settings.json", ".cursor/cli.json", ".vscode/settings.json", ".zed/settings.json",
		"claude_desktop_config.json", "cline_mcp_settings.json", "mcp_config.json",
		".roo/mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".kiro/settings/mcp.json",
	} {
		file := agent.Loose{Name: "/home/dev/" + want, Data: []byte(`{"permissions": {}}`)}
		if got := registry.All().Recognise(file); got != want {
			t.Errorf("%s is read as %s", file.Name, got)
		}
	}
}

func TestAShapeDecidesUnderAnyOtherName(t *testing.T) {
	for _, test := range []struct{ name, file, data, want string }{
		{"permissions is Claude Code's", "old.json", `{"permissions": {}, "mcpServers": {}}`, claude},
		{"servers alone are a file of servers", "old.json", `{"mcpServers": {}}`, ".mcp.json"},
		{"permission is OpenCode's, comments and all", "old.json", `{"permission": {} /* note */}`, "opencode.jsonc"},
		{"yoloMode makes it pi's", "old.json", `{"permission": {}, "yoloMode": true}`, pi},
		{"so does the extension's folder", "pi-permission-system/old.jsonc", `{"permission": {}}`, pi},
		{"a TOML file is Codex's", "old.toml", `model = "a"`, ".codex/config.toml"},
		{"so is a table of servers", "-", "[mcp_servers.db]", ".codex/config.toml"},
		{"chat settings are VS Code's", "old.json", `{"chat.tools.global.autoApprove": true}`, ".vscode/settings.json"},
		{"tool permissions are Zed's", "old.json", `{"agent": {"tool_permissions": {}}}`, ".zed/settings.json"},
		{"an empty file is the default agent's", "old.json", "{}", claude},
		{"so is a broken one", "old.json", `{"permission"`, claude},
	} {
		if got := registry.All().Recognise(agent.Loose{Name: test.file, Data: []byte(test.data)}); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}
