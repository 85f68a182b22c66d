package digested

import (
	"errors"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const (
	token    = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	codex    = ".codex/config.toml"
	gemini   = ".gemini/settings.json"
	vscode   = ".vscode/settings.json"
	zed      = ".zed/settings.json"
	rulesAt  = ".codex/rules/a.rules"
	aCommand = `{"command": "srv"}`
)

// agents has Codex's way with servers, as its own package gives it.
var agents = append(agent.Registry{
	{Name: "codex", Servers: agent.ServerDialect{Off: agent.Enabled, MergedFiles: []string{"config.toml"}, MergedKey: "mcp_servers"}},
}, Descriptors...)

func read(name, content string) *agent.File {
	files := map[string]string{name: content, "hooks/a.sh": "", ".cursor/b.sh": "", "policies/p.toml": ""}
	return Reader{}.Read(agent.Source{Files: snapshot.FromFiles(files), Catalogue: tier.Builtin(), Agents: agents}, []string{name})[0]
}

// summary lists the items, each with ! for tier 4 and with its scripts, and then the problems.
func summary(file *agent.File) string {
	var parts []string
	for _, item := range file.Items {
		parts = append(parts, item.Subject("file"))
		if item.Tier == tier.Destructive {
			parts[len(parts)-1] += "!"
		}
		for _, script := range item.Scripts {
			parts = append(parts, script.Path)
		}
	}
	for _, problem := range file.Problems {
		parts = append(parts, string(problem.Kind))
	}
	return strings.Join(parts, " ")
}

func TestOwns(t *testing.T) {
	for name, want := range map[string]string{
		codex: "codex .", "a/b/.Codex/Rules/X.RULES": "codex a/b", "a/" + gemini: "gemini a", ".cursor/cli.json": "cursor .", ".config/zed/settings.json": "zed .",
		"a/x.code-workspace": "vscode a", ".devcontainer/go/devcontainer.json": "vscode .",
		"settings.json": "", "x.vscode/settings.json": "", ".vscode/a/settings.json": "", ".cursor/mcp.json": "", ".codex/rules/a.md": "", "rules/a.rules": "",
	} {
		got := ""
		if (Reader{}).Owns(name) {
			file := read(name, "")
			got = file.Agent + " " + file.Dir
		}
		if got != want {
			t.Errorf("%s belongs to %q, want %q", name, got, want)
		}
	}
	if n := testing.AllocsPerRun(10, func() { Reader{}.Owns(".github/Deep/Settings.JSON") }); n > 0 {
		t.Errorf("Owns allocates %v times", n)
	}
}

func TestRead(t *testing.T) {
	for _, test := range []struct{ path, content, want string }{
		{vscode, ``, ""},
		{vscode, `[]`, ""},
		{vscode, `{"editor.fontSize": 1, "editor.fontSize": 2, "chat.fontSize": 3, "x.token": "` + token + `",}`, ""},
		{vscode, `{"editor.fontSize": 1 "broken": true}`, ""},
		{vscode, `// "chat.tools.autoApprove": true`, ""},
		{vscode, `{"a": 1 "chat.tools.autoApprove": true}`, "invalid-config"},
		{vscode, `{"a": 1 "\u0063hat.tools.autoApprove": true}`, "invalid-config"},
		{vscode, "{\x00\"\x00c\x00h\x00a\x00t\x00.\x00t\x00o\x00o\x00l\x00s\x00", "invalid-config"},
		{vscode, `{"chat.tools.terminal.autoApprove": {"go vet": true, "/.*/": false}}`, "file"},
		{vscode, `{"chat.tools.terminal.autoApprove": {"/.*/": true}}`, "file!"},
		{vscode, `{"chat": {"tools.global": {"autoApprove": true}}}`, "file!"},
		{vscode, `{"[go]": {"chat.tools.x": 1}}`, "file"},
		{vscode, `{"chat.tools.x": {"a": true, "a": false}}`, "file invalid-config"},
		{vscode, `{"chat": {"tools.x": 1}, "chat": {}}`, "file invalid-config"},
		{vscode, `{"roo-cline.allowedCommands": ["*"]}`, "file!"},
		{vscode, `{"mcp": {"inputs": [], "servers": {"a": ` + aCommand + `}}}`, "server:a"},
		{vscode, `{"mcp.servers": {"a": ` + aCommand + `}}`, "server:a"},
		{"a.code-workspace", `{"folders": [], "settings": {"chat.tools.x": 1, "mcp": {"servers": {"a": ` + aCommand + `}}}}`, "server:a file"},
		{".devcontainer.json", `{"customizations": {"vscode": {"mcp": {"servers": {"a": ` + aCommand + `}}, "settings": {"chat.tools.x": 1}}}}`, "server:a file"},

		{zed, `{"agent": {"dock": "left"}, "tab_size": 2}`, ""},
		{zed, `{"linux": {"agent": {"tool_permissions": {"default": "allow"}}}}`, "file!"},
		{zed, `{"context_servers": {"a": {"command": {"path": "hooks/a.sh"}}, "b": {"command": "srv", "enabled": false}}}`, "server:a hooks/a.sh"},

		{gemini, "// c\n" + `{"ui": {"theme": "x"}, "mcpServers": {"a": ` + aCommand + `}}`, "server:a"},
		{gemini, `{"ui": {},}`, "invalid-config"},
		{gemini, `{"mcp": {"allowed": ["a"]}, "mcpServers": {"a": ` + aCommand + `}}`, "server:a file mcp-auto-approve"},
		{gemini, `{"tools": {"allowed": ["run_shell_command"]}}`, "file!"},
		{gemini, `{"hooks": {"BeforeTool": [{"hooks": [{"command": "$GEMINI_PROJECT_DIR/hooks/a.sh"}]}]}}`, "file hooks/a.sh"},
		{gemini, `{"policyPaths": ["policies"], "tools": {"discoveryCommand": "sh hooks/a.sh"}}`, "file hooks/a.sh policies/p.toml"},

		{".cursor/cli.json", `{"version": 1}`, ""},
		{".cursor/cli.json", `{"permissions": {"allow": ["Shell(ls)"]}}`, "file"},
		{".cursor/hooks.json", `{"hooks": {"stop": [{"command": "hooks/a.sh"}, {"command": "./b.sh"}]}}`, "file .cursor/b.sh b.sh hooks/a.sh"},

		{codex, "# nothing", ""},
		{codex, `sandbox_mode = "danger-full-access"`, "file!"},
		{codex, `notify = ["sh", "hooks/a.sh"]`, "file hooks/a.sh"},
		{codex, "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = 'sh \"$(git rev-parse --show-toplevel)/hooks/a.sh\"'", "file hooks/a.sh"},
		{codex, "[mcp_servers.a]\ncommand = 'npx'\nargs = ['p']\n[mcp_servers.b]\ncommand = 'sh'\nenabled = false", "server:a mcp-unpinned"},
		{codex, "[mcp_servers.a]\nurl = 'https://a.example'\nbearer_token_env_var = 'GH_TOKEN'\ntools.x.approval_mode = 'approve'", "server:a mcp-auto-approve"},
		{codex, "[mcp_servers.a.env]\nA = '" + token + "'", "server:a plaintext-secret"},
		{codex, "a = ", "invalid-config"},
		{rulesAt, `prefix_rule(pattern = ["x", "` + token + `"])`, "file plaintext-secret"},
	} {
		if got := summary(read(test.path, test.content)); got != test.want {
			t.Errorf("%s %s:\n got %q\nwant %q", test.path, test.content, got, test.want)
		}
	}
}

func TestAnotherLayerMayEnableAServer(t *testing.T) {
	const disabled = "[mcp_servers.docs]\ncommand = 'srv'\nenabled = false"
	for nested, want := range map[string]string{
		"[mcp_servers.docs]\nenabled = true":           "server:docs",
		"[mcp_servers.\"\\u0064ocs\"]\nenabled = true": "server:docs",
		"[mcp_servers.other]\nenabled = true":          "",
		disabled:                                       "",
	} {
		files := snapshot.FromFiles(map[string]string{codex: disabled, "web/" + codex: nested})
		if got := summary(Reader{}.Read(agent.Source{Files: files, Catalogue: tier.Builtin(), Agents: agents}, []string{codex})[0]); got != want {
			t.Errorf("beside %q: got %q, want %q", nested, got, want)
		}
	}
	file := read(zed, `{"context_servers": {"a": {"command": "srv", "enabled": false}}, "linux": {"context_servers": {"a": {"enabled": true}}}}`)
	if got, want := summary(file), "server:a server:a#2"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDigest(t *testing.T) {
	for _, test := range []struct {
		path, before, after string
		changes             bool
	}{
		{vscode, `{"chat.tools.x": 1, "editor.fontSize": 1}`, `{"editor.fontSize": 2, "chat": {"tools": {"x": 1}}}`, false},
		{vscode, `{"chat.tools.x": {"rm": false}}`, `{"chat.tools.x": {"rm": null}}`, true},
		{vscode, `{"chat.tools.x": 1, "chat": {"tools.x": 2}}`, `{"chat": {"tools.x": 2}, "chat.tools.x": 1}`, true},
		{gemini, `{"tools": {}, "mcpServers": {"a": ` + aCommand + `}}`, `{"tools": {}}`, false},
		{codex, "[a]\nb = 'c'\n", "# note\r\na.b = \"c\"", false},
		{codex, "api_key = '" + token + "'", "api_key = '" + strings.ToLower(token) + "'", false},
		{codex, "api_key = '" + token + "'", "api_key = '" + token + "'\nsandbox_mode = 'x'", true},
		{codex, "[mcp_servers.a]\nbearer_token_env_var = 'DOCS_TOKEN'", "[mcp_servers.a]\nbearer_token_env_var = 'AWS_SECRET_ACCESS_KEY'", true},
		{codex, "[mcp_servers.a.env_http_headers]\nX-Api-Key = 'DOCS_2'", "[mcp_servers.a.env_http_headers]\nX-Api-Key = 'AWS_S3_2'", true},
		{rulesAt, `token = "a1b2c3d4e5f6"`, `token = "python3.11.0"`, true},
		{rulesAt, "a\nb\n", "a\r\nb\r\n", false},
	} {
		before, after := read(test.path, test.before).Items, read(test.path, test.after).Items
		if changed := before[len(before)-1].Digest != after[len(after)-1].Digest; changed != test.changes {
			t.Errorf("%s to %s: changed = %v", test.before, test.after, changed)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("a.b = [1, {c = 'd'}]\n[[e]]\n[mcp_servers.f]\ncommand = \"\"\"g\"\"\"\n")
	f.Add(`{"chat": {"tools.x": [{"command": "a"}]}, "mcp.servers": {"a": {}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := document.ParseTOML("f", []byte(text)); err != nil && !errors.As(err, new(*document.Error)) {
			t.Errorf("an error without a place: %v", err)
		}
		for _, name := range []string{codex, vscode, gemini} {
			for _, problem := range read(name, text).Problems {
				if problem.Span.Line < 1 {
					t.Errorf("a problem without a place: %+v", problem)
				}
			}
		}
	})
}
