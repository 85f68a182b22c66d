package mcp

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

// Agents is set from outside the package, which the registry imports.
var Agents agent.Registry

func TestMain(m *testing.M) { testkit.Main(m) }

func read(name, content string, others map[string]string) *agent.File {
	files := map[string]string{name: content}
	maps.Copy(files, others)
	return Reader{}.Read(agent.Source{Files: snapshot.FromFiles(files), Catalogue: tier.Builtin(), Agents: Agents}, []string{name})[0]
}

// readServer reads one server, named s, from VS Code's file.
func readServer(definition string, others map[string]string) *agent.File {
	return read(".vscode/mcp.json", `{"servers": {"s": `+definition+`}}`, others)
}

// summary lists a file's items and then its problems; a notice is in parentheses.
func summary(file *agent.File) string {
	var parts []string
	for _, item := range file.Items {
		parts = append(parts, strings.TrimSpace(item.Subject("file")+" "+item.Run))
	}
	if found := problems(file); found != "" {
		parts = append(parts, found)
	}
	return strings.Join(parts, "; ")
}

func problems(file *agent.File) string {
	var kinds []string
	for _, problem := range file.Problems {
		if problem.Quiet {
			kinds = append(kinds, "("+string(problem.Kind)+")")
		} else {
			kinds = append(kinds, string(problem.Kind))
		}
	}
	return strings.Join(kinds, " ")
}

func TestLocate(t *testing.T) {
	for name, want := range map[string]string{
		".mcp.json":                         "claude .",
		"apps/web/.MCP.Json":                "claude apps/web",
		"a/.claude/plugins/p/.mcp.json":     "claude a",
		".Cursor/MCP.json":                  "cursor .",
		"a/.vscode/mcp.json":                "vscode a",
		".kiro/settings/mcp.json":           "kiro .",
		".copilot/mcp-config.json":          "copilot .",
		"mcp.json":                          "mcp .",
		"x/claude_desktop_config.json":      "claude-desktop x",
		".codeium/windsurf/mcp_config.json": "windsurf .codeium/windsurf",
		"cline_mcp_settings.json":           "cline .",
		"docs/mcp.json":                     "",
		".venv/lib/x/mcp.json":              "",
		"my.mcp.json":                       "",
		"":                                  "",
	} {
		client, dir, _ := Locate(name)
		if got := strings.TrimSpace(client + " " + dir); got != want {
			t.Errorf("Locate(%q) = %q, want %q", name, got, want)
		}
	}
	if n := testing.AllocsPerRun(10, func() { Reader{}.Owns("Src/Deep/Folder/Package.JSON") }); n > 0 {
		t.Errorf("Owns allocates %v times", n)
	}
}

func TestShapes(t *testing.T) {
	const run = `{"command": "srv"}`
	for _, test := range []struct{ path, content, want string }{
		{".mcp.json", `{"mcpServers": {"a": ` + run + `}}`, "server:a srv"},
		{".mcp.json", `{"a": ` + run + `}`, "server:a srv"},
		{".mcp.json", `{"servers": {"a": ` + run + `}, "inputs": []}`, "server:a srv"},
		{".mcp.json", `{"mcp": {"servers": {"a": ` + run + `}}}`, "server:a srv"},
		{".mcp.json", `{"mcp": {"a": {"command": ["srv", "two words"]}}}`, "server:a srv 'two words'"},
		{".mcp.json", `{"context_servers": {"a": {"command": {"path": "srv", "args": ["x"]}}, "b": {"settings": {}}}}`, "server:a srv x; server:b"},
		{".mcp.json", `{"mcpServers": [{"name": "a", "command": "srv"}, "b", {"c": ` + run + `}]}`, "server:a srv; server:c srv"},
		{".mcp.json", `{"mcpServers": {"a": ` + run + `}, "servers": {"a": {"command": "other"}}}`, "server:a srv; server:a#2 other"},
		{".mcp.json", `{"mcpServers": {"a": ` + run + `, "a": {"command": "other"}}}`, "server:a other; invalid-config"},
		{".mcp.json", `{"mcpServers": {"url": "x", "a": ` + run + `}}`, "server:a srv; invalid-config"},
		{".mcp.json", `{"$schema": "x", "_note": "y", "mcpServers": {"//": "z"}}`, ""},
		{".mcp.json", `{"mcpServers": {"` + strings.Repeat("a", maxNameLength+1) + `": {}}}`, "invalid-config"},
		{".mcp.json", `{"mcpServers": null}`, ""},
		{".mcp.json", `{"mcpServers": 3}`, "invalid-config"},
		{".mcp.json", `{"mcpServers": {"a": {"command": "srv", "args": "x"}}}`, "server:a srv; invalid-config"},
		{".mcp.json", `{"mcpServers": {},}`, "invalid-config"},
		{".mcp.json", ``, "invalid-config"},
		{".roo/mcp.json", "// x\n{}", "invalid-config"},
		{".vscode/mcp.json", "// x\n{\"servers\": {},}", ""},
		{".vscode/mcp.json", "// nothing yet", ""},
		{".vscode/mcp.json", "/* open", "invalid-config"},
		{".vscode/mcp.json", `{"sandbox": {"network": {"allowedDomains": ["*"]}}}`, "file"},
		{"mcp_config.json", `{"mcpServers": {"a": {"serverUrl": "http://localhost:1"}}}`, "server:a http://localhost:1"},

		{".roo/mcp.json", `{"mcpServers": {"a": {"command": "sh", "disabled": true}}}`, ""},
		{".roo/mcp.json", `{"mcpServers": {"a": {"command": "srv", "disabled": "true", "enabled": false}}}`, "server:a srv"},
		{".roo/mcp.json", `{"mcpServers": {"a": {"command": "srv", "args": ["` + token + `"], "disabled": true}}}`, "plaintext-secret"},
		{".mcp.json", `{"mcpServers": {"a": {"command": "srv", "disabled": true}}}`, "server:a srv"},
		{"." + AnyClient + "/mcp.json", `{"mcpServers": {"a": {"command": "srv", "disabled": true}}}`, "server:a srv"},
	} {
		if got := summary(read(test.path, test.content, nil)); got != test.want {
			t.Errorf("%s %s:\n got %q\nwant %q", test.path, test.content, got, test.want)
		}
	}
}

const (
	token      = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	otherToken = "ghp_" + "z9Y8x7W6v5U4t3S2r1Q0p9O8n7M6l5K4j3I2"
)

func TestDigest(t *testing.T) {
	const base = `{"inputs": [{"id": "v", "description": "d", "default": "one"}, {"id": "unused", "default": "u"}], "servers": {"s": {
		"command": "srv", "args": ["${input:v}"], "url": "https://u:` + token + `@a.example/", "env": {"TOKEN": "` + token + `", "MODE": "ro"}}}}`
	before := read(".vscode/mcp.json", base, nil).Items[0].Identity
	for _, test := range []struct {
		old, edit string
		changes   bool
	}{
		{`"command": "srv", "args": ["${input:v}"]`, `"args":["${input:v}"],/**/"command":"\u0073rv"`, false},
		{token, otherToken, false},
		{`"command"`, `"disabled": false, "trust": false, "autoApprove": [], "headers": {}, "command"`, false},
		{`"d"`, `"e"`, false},
		{`"u"`, `"w"`, false},
		{`"one"`, `"two"`, true},
		{`"srv"`, `"other"`, true},
		{`"ro"`, `"rw"`, true},
		{`"` + token + `"`, `"${AWS_SECRET_ACCESS_KEY}"`, true},
		{`"` + token + `"`, `"$(id)"`, true},
		{`:` + token + `@`, `:x@b.example#@`, true},
		{`:` + token + `@`, `:x@b.example\\@`, true},
		{`"command"`, `"cwd": "x", "command"`, true},
		{`"command"`, `"envFile": "x", "command"`, true},
		{`"command"`, `"headersHelper": "x", "command"`, true},
		{`"command"`, `"alwaysAllow": ["x"], "command"`, true},
		{`"command"`, `"includeTools": [], "command"`, true},
		{`"command"`, `"fromTheFuture": 1, "command"`, true},
	} {
		after := read(".vscode/mcp.json", strings.ReplaceAll(base, test.old, test.edit), nil).Items[0].Identity
		if (after.Digest != before.Digest) != test.changes || !test.changes && after != before {
			t.Errorf("%s to %s: got %v from %v, want changed = %v", test.old, test.edit, after, before, test.changes)
		}
	}
}

// Manifests store these digests, so they must never change.
func TestDigestVectors(t *testing.T) {
	sum := func(canonical string) string { return fmt.Sprintf("v1:%x", sha256.Sum256([]byte("json\n"+canonical))) }
	items := read(".vscode/mcp.json", `{"inputs": [{"id": "v", "default": "x", "description": "d"}], "servers": {
		"a": {"env": {"TOKEN": "`+token+`"}, "command": "srv", "args": [], "disabled": false}, "b": {"command": "${input:v}"}}}`, nil).Items
	for i, want := range []string{
		sum(`{"command":"srv","env":{"TOKEN":"REDACTED"}}`),
		sum(`[{"command":"${input:v}"},"` + sum(`[{"default":"x","id":"v"}]`) + `"]`),
	} {
		if items[i].Digest != want {
			t.Errorf("%s has %s, want %s", items[i].Name, items[i].Digest, want)
		}
	}
}

func TestScripts(t *testing.T) {
	others := map[string]string{
		"tools/s.js": `require("./lib.js")`, "tools/lib.js": "", "tools/h.sh": "", "my tools/run": "", "s.py": "", "tools/s.py": "",
		"dev.env": "", "data.json": "", token + ".py": "", "tools/lib.so": "",
	}
	for definition, want := range map[string]string{
		`{"command": "node", "args": ["tools/s.js", "data.json"]}`:                   "tools/lib.js tools/s.js",
		`{"command": "node tools/s.js"}`:                                             "tools/lib.js tools/s.js",
		`{"command": "npx", "args": ["-y", "tsx@4.0.0", "tools/lib.js"]}`:            "tools/lib.js",
		`{"command": "uv", "args": ["--directory", "tools", "run", "s.py"]}`:         "tools/s.py",
		`{"command": "cmd", "args": ["/c", "node", "tools\\lib.js"]}`:                "tools/lib.js",
		`{"command": "python", "args": ["${workspaceFolder}${/}s.py"], "cwd": "x"}`:  "s.py",
		`{"command": "python", "args": ["s.py"], "cwd": "${workspaceFolder}/tools"}`: "s.py tools/s.py",
		`{"command": "python", "args": ["${SERVER:-s.py}"]}`:                         "s.py",
		`{"command": "python", "args": ["${CLAUDE_PROJECT_DIR:-tools}/s.py"]}`:       "s.py tools/s.py",
		`{"command": "python", "args": ["later.py"]}`:                                "later.py",
		`{"command": "python", "args": ["` + token + `.py"]}`:                        "REDACTED.py " + token + ".py",
		`{"command": "bash", "args": ["-c", "cd tools && ./h.sh"]}`:                  "tools/h.sh",
		`{"command": "bash", "args": ["-c", "$RUN"], "env": {"RUN": "tools/h.sh"}}`:  "tools/h.sh",
		`{"command": "${CLAUDE_PROJECT_DIR}/my tools/run"}`:                          "my tools/run",
		`{"url": "https://a.example", "headersHelper": "sh tools/h.sh"}`:             "tools/h.sh",
		`{"command": "srv", "envFile": "${workspaceFolder}/dev.env"}`:                "dev.env",
		`{"command": "srv", "envFile": "../outside.env"}`:                            "",
		`{"command": "srv", "env": {"NODE_OPTIONS": "--require ./tools/lib.js"}}`:    "tools/lib.js",
		`{"command": "srv", "env": {"LD_PRELOAD": "./tools/lib.so"}}`:                "tools/lib.so",
	} {
		var got []string
		for _, script := range readServer(definition, others).Items[0].Scripts {
			got = append(got, script.Path)
		}
		if diff := cmp.Diff(want, strings.Join(got, " ")); diff != "" {
			t.Errorf("%s: %s", definition, diff)
		}
	}
	plugin := read(".claude/p/.mcp.json", `{"a": {"command": "${CLAUDE_PLUGIN_ROOT}/run"}}`, map[string]string{".claude/p/run": ""})
	if scripts := plugin.Items[0].Scripts; len(scripts) != 1 || scripts[0].Path != ".claude/p/run" {
		t.Errorf("a plugin's scripts are %v", scripts)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"command": "docker", "args": ["run", "-itv", "C:\\:/x", "-e", "A=${B:-c}", "i:1"], "cwd": "~"}`, "cmd /c npx -p a@1 b")
	f.Add(`{"url": "http://u:p@[::1]:1/", "headers": {"A": "{env:B}"}, "alwaysAllow": ["*"]}`, "sudo bash -lc 'uvx --from a==1 b /mnt/c'")
	f.Add(`{"command": "node", "args": ["${workspaceFolder}"], "envFile": "."}`, "python ../x/.. .")
	f.Fuzz(func(t *testing.T, definition, line string) {
		for _, file := range []*agent.File{readServer(definition, nil), readServer(launch(strings.Split(line, " ")...), nil)} {
			for _, item := range file.Items {
				if slices.ContainsFunc(item.Scripts, func(s agent.Script) bool { return s.Path == "." || !filepath.IsLocal(s.Path) }) {
					t.Errorf("a manifest cannot hold %v", item.Scripts)
				}
			}
			for _, problem := range file.Problems {
				if problem.Span.Line < 1 || problem.Message == "" || problem.Fix == "" {
					t.Errorf("incomplete problem %+v", problem)
				}
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, count := range []int{10, 1000, 10000} {
		var servers []string
		for i := range count {
			servers = append(servers, fmt.Sprintf(`"s%d": {"command": "npx", "args": ["-y", "p%[1]d", "/srv"], "env": {"API_KEY": "${KEY}"}}`, i))
		}
		content := `{"mcpServers": {` + strings.Join(servers, ",") + `}}`
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				read(".mcp.json", content, nil)
			}
		})
	}
}
