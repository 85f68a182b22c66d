package opencode

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func read(path, content string) *agent.File {
	files := snapshot.FromFiles(map[string]string{
		"tools/fmt.sh": "echo", "rule.txt": "ask", "lib/plugin.js": `import "./util.js"`, "lib/util.js": "",
		"kit/a/SKILL.md": "!`sh tools/fmt.sh`", "kit/b/SKILL.md": "Prose.", path: content,
	})
	return client.Read(agent.Source{Files: files, Catalogue: tier.Builtin(), Agents: agent.Registry{Descriptor}}, []string{path})[0]
}

func TestOwns(t *testing.T) {
	for path, want := range map[string]bool{
		"opencode.json": true, "app/OpenCode.JSONC": true, ".opencode/opencode.jsonc": true, ".opencode/agents/team/a.md": true,
		".opencode/mode/a.md": true, ".opencode/tool/a.ts": true, ".opencode/package.json": true, ".opencode/commands/a.md": true,
		"tui.json": true, "app/TUI.jsonc": true, ".opencode/skill/a/b/SKILL.md": true, "app/.agents/skills/a/SKILL.md": true,
		".opencode/skills/a/notes.md": false, ".agents/a/SKILL.md": false, "skills/a/SKILL.md": false,
		"opencode.json.bak": false, ".opencode/modes/team/a.md": false, ".opencode/plugins/a.md": false, ".opencode/node_modules/a/opencode.json": false,
	} {
		if got := client.Owns(path); got != want {
			t.Errorf("Owns(%s) = %t", path, got)
		}
	}
}

func TestReview(t *testing.T) {
	const config = "opencode.json"
	for _, c := range []struct {
		name, path, content string
		want                []string
	}{
		{"harmless keys", config, `{"model": "a/b", "theme": "x", "share": "manual", "lsp": false, "instructions": ["AGENTS.md"], "default_agent": "build",
			"command": {"t": {"template": "Run make."}}, "agent": {"a": {"mode": "all", "prompt": "{file:./rule.txt}"}}}`, nil},
		{"an empty file", config, "", nil},
		{"plugins", config, `{"plugin": ["acme", ["./lib/plugin.js", {}]]}`, []string{"plugin=acme", `plugin=["./lib/plugin.js",{}] lib/plugin.js lib/util.js`}},
		{"formatter and lsp", config, `{"lsp": true, "formatter": {"a": {"disabled": true}, "b": {"command": ["sh", "tools/fmt.sh"]}}}`,
			[]string{"lsp=true", `formatter.b={"command":["sh","tools/fmt.sh"]} tools/fmt.sh`}},
		{"provider", config, `{"provider": {"a": {"name": "A", "options": {"baseURL": "https://example.com"}, "models": {"m": {"name": "M", "headers": {}}}}}}`,
			[]string{`provider.a.options={"baseURL":"https://example.com"}`, "provider.a.models.m.headers={}"}},
		{"servers", config, `{"mcp": {"servers": {"a": {"type": "remote", "url": "https://example.com/mcp"}}}}`, []string{"server:a"}},
		{"unknown keys", config, `{"colour": 1, "agent": {"a": {"yolo": true}}, "experimental": {"hook": {}}}`, []string{"colour=1", "agent.a.yolo=true", "experimental.hook={}"}},
		{"V2", config, `{"permissions": [], "agent": {"a": {"permissions": []}}}`, []string{"permissions=[]", "agent.a.permissions=[]"}},
		{"a reference for an action", config, `{"permission": {"bash": "{file:rule.txt}"}}`, []string{"permission.bash={file:rule.txt} rule.txt"}},
		{"a reference for a pattern", config, `{"permission": {"bash": {"{env:A}": "deny"}}}`, []string{"permission.bash.{env:A}=deny"}},
		{"a reference for an object", config, `{"permission": {env:RULES}}`, []string{config}},
		{"a reference that ends a comment", config, `{/* *{env:A}/ "permission": "allow", /* */}`, []string{config}},
		{"a reference that swallows a rule", config, `{"theme": "{env:", "permission": "deny", "model": "}"}`, []string{config}},
		{"a reference in a line comment", config, "{\n// see {env:A}\n}", nil},
		{"a private file in a prompt", config, `{"agent": {"a": {"prompt": "{file:~/.netrc}"}}}`, []string{"agent.a.prompt={file:~/.netrc}"}},
		{"sharing and remote instructions", config, `{"share": "auto", "instructions": ["https://example.com/a.md"]}`, []string{"share=auto", "instructions=https://example.com/a.md"}},
		{"shell in a template", config, "{\"command\": {\"t\": {\"template\": \"See !`sh tools/fmt.sh`\"}}}", []string{"command.t.template=sh tools/fmt.sh tools/fmt.sh"}},
		{"shell in a command file", ".opencode/commands/t.md", "See !`git diff` and !`git diff`.", []string{"shell=git diff"}},
		{"a tool file", ".opencode/tools/a.ts", `import "../../lib/util.js"`, []string{".opencode/tools/a.ts lib/util.js"}},
		{"frontmatter as code", ".opencode/agents/a.md", "---js\n{}\n---\n", []string{".opencode/agents/a.md"}},
		{"frontmatter left open", ".opencode/agents/a.md", "---\npermission: allow\n", []string{".opencode/agents/a.md"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			file := read(c.path, c.content)
			var got []string
			for _, item := range file.Items {
				line := item.Subject(c.path)
				for _, script := range item.Scripts {
					line += " " + script.Path
				}
				got = append(got, line)
			}
			if d := cmp.Diff(c.want, got); d != "" || file.Broken {
				t.Errorf("problems %v; items (-want +got):\n%s", file.Problems, d)
			}
		})
	}
}

func TestReviewSinceVersion2(t *testing.T) {
	const config, shared = "opencode.json", ".agents/skills/a/SKILL.md"
	for _, c := range []struct{ name, path, content, want string }{
		{"plugins at the root", "tui.json", `{"plugin": ["./lib/plugin.js"]}`, "plugin=./lib/plugin.js lib/plugin.js lib/util.js"},
		{"an escaped key", "app/tui.jsonc", `{"plu\u0067in": ["acme"]}`, "plugin=acme"},
		{"nested plugins", ".opencode/tui.json", `{"tui": {"plugin": ["acme"]}}`, "plugin=acme"},
		{"a theme", "tui.json", `{"theme": "{env:THEME}"}`, ""},
		{"another program's file", "locales/tui.json", `["plugins"`, ""},
		{"a variable in a key", ".opencode/tui.json", `{"plug{env:A}in": ["acme"]}`, `plug{env:A}in=["acme"]`},
		{"a file in a nested key", "tui.json", `{"tui": {"{file:rule.txt}": 1}}`, "tui.{file:rule.txt}=1 rule.txt"},
		{"a variable in a command's key", config, `{"command": {"t": {"temp{env:A}late": "x"}}}`, "command.t.temp{env:A}late=x"},
		{"a file in an unknown key", config, `{"{file:rule.txt}": 1}`, "rule.txt"},
		{"a joined reference", config, `{"agent": {"a": {"prompt": "{fi{env:A}le:rule.txt}"}}}`, config + " rule.txt"},
		{"a skill", ".opencode/skills/a/SKILL.md", "---\r\nname: a\r\n---\r\nSee(!`sh tools/fmt.sh`)", "shell=sh tools/fmt.sh tools/fmt.sh"},
		{"a skill with code for frontmatter", ".opencode/skill/a/SKILL.md", "---js\n{}\n---\n", ".opencode/skill/a/SKILL.md"},
		{"a shared skill", shared, "!`date`", "shell=date"},
		{"prose in a shared skill", shared, "Use `println!` or `dbg!`.", ""},
		{"a folder of skills", config, `{"skills": {"paths": ["./kit"]}}`, "kit/a/SKILL.md tools/fmt.sh"},
		{"skills anywhere", config, `{"skills": ["."]}`, "kit/a/SKILL.md tools/fmt.sh"},
		{"an argument inside the mark", ".opencode/commands/t.md", "!$1`date` !`ls $2`", "shell=date"},
		{"arguments inside a template's mark", config, "{\"command\": {\"t\": {\"template\": \"!$ARGUMENTS`date`\"}}}", "command.t.template=date"},
		{"a mark left open in the frontmatter", ".opencode/commands/t.md", "---\ndescription: a!`\n---\n!`date`", "shell=date"},
	} {
		t.Run(c.name, func(t *testing.T) {
			file := read(c.path, c.content)
			var later []string
			for _, item := range file.Items {
				since := max(file.Since, item.Since)
				if since == format.V2 {
					later = append(later, item.Subject(c.path))
				}
				for _, script := range item.Scripts {
					if max(since, script.Since) == format.V2 && script.Digest != digest.Absent {
						later = append(later, script.Path)
					}
				}
			}
			if got := strings.Join(later, " "); got != c.want || file.Broken {
				t.Errorf("got %q, with problems %v", got, file.Problems)
			}
		})
	}
}

func TestSharedSkillsAreReadInFullWhereOpenCodeIsUsed(t *testing.T) {
	const skill = ".agents/skills/a/SKILL.md"
	files := snapshot.FromFiles(map[string]string{"opencode.json": "{}", skill: "See(!`date`)"})
	file := client.Read(agent.Source{Files: files, Catalogue: tier.Builtin()}, []string{skill})[0]
	if len(file.Items) != 1 || file.Items[0].Subject(skill) != "shell=date" {
		t.Errorf("items %v", file.Items)
	}
}

func TestSecretsAreReportedSinceVersion2(t *testing.T) {
	for path, content := range map[string]string{
		".opencode/command/a.md":      "!`API_TOKEN=k3v9x2m8q7w4 x`",
		".opencode/skills/a/SKILL.md": "!`x --token k3v9x2m8q7w4`",
		".opencode/tui.json":          `{"plugin": [["acme", {"apiKey": "k3v9x2m8q7w4"}]]}`,
	} {
		file := read(path, content)
		reported := len(file.Problems) == 1 && file.Problems[0].Kind == agent.PlaintextSecret && file.Problems[0].Since == format.V2
		if !reported || strings.Contains(fmt.Sprint(file.Items, file.Problems), "k3v9") {
			t.Errorf("%s: items %v, problems %v", path, file.Items, file.Problems)
		}
	}
}

func TestRejects(t *testing.T) {
	for _, content := range []string{
		`{"permission": {"bash": "never"}}`, `{"permission": {"bash": {"rm *": {"action": "deny"}}}}`, `{"permission": {"webfetch": {"*": "deny"}}}`,
		`{"permission": ["bash"]}`, `{"tools": {"bash": "no"}}`, `{"agent": {"a": 1}}`, `[]`, `{"model": "{env:A}"`,
	} {
		if file := read("opencode.json", content); !file.Broken || !strings.HasSuffix(file.Problems[0].Message, refusesToStart) {
			t.Errorf("%s gives %v", content, file.Problems)
		}
	}
}

func TestSecretsAreMasked(t *testing.T) {
	key := "sk-ant-api03-" + strings.Repeat("aB3d", 12)
	file := read("opencode.json", `{"provider": {"a": {"options": {"apiKey": "`+key+`"}}}}`)
	if len(file.Problems) != 1 || file.Problems[0].Kind != agent.PlaintextSecret || strings.Contains(fmt.Sprint(file.Items, file.Problems), key) {
		t.Errorf("items %v, problems %v", file.Items, file.Problems)
	}
}

func TestCommandTexts(t *testing.T) {
	for line, want := range map[string][]string{
		"a > f && b > g":       {"a > f", "b"},
		"a | b > f c":          {"a", "b"},
		"a; b > f":             {"a", "b > f"},
		"time a | b":           {"time a", "b"},
		"a && b <<< x":         {"a", "b <<< x"},
		"export A=$(b); cd c":  {"b"},
		"[ -n \"$(a)\" ] && b": {"a", "b"},
	} {
		if d := cmp.Diff(want, commandTexts(lastmatch.ParseLine(line))); d != "" {
			t.Errorf("%s (-want +got):\n%s", line, d)
		}
	}
}

func TestStackOrder(t *testing.T) {
	want := []string{"opencode.json", "opencode.jsonc", "app/opencode.json", "app/.opencode/opencode.json", ".opencode/opencode.json", ".opencode/agents/a.md"}
	var layers []*lastmatch.Layer
	for _, path := range append([]string{"other/opencode.json"}, want...) {
		layers = append([]*lastmatch.Layer{{File: &agent.File{Path: path, Dir: locate(path).Dir}}}, layers...)
	}
	var got []string
	for _, layer := range client.Stack(layers, "app") {
		got = append(got, layer.File.Path)
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}
