package claude

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/agent"
)

// inventory summarises the files that have anything to show.
func inventory(files tree) map[string][]string {
	all := map[string][]string{}
	for name, file := range readTree(files) {
		if lines := summary(file); len(lines) > 0 {
			all[name] = lines
		}
	}
	return all
}

const stopHook = `{"Stop": [{"hooks": [{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/run.sh"}]}]}`

func TestPlugins(t *testing.T) {
	const p = ".claude/skills/p/"
	files := tree{
		p + ".lsp.json":        `{"go": {"command": "${CLAUDE_PLUGIN_ROOT}/lsp", "args": ["serve"]}}`,
		p + "bin/git":          `. "$(dirname "$0")/../lib.sh"`,
		p + "settings.json":    `{"agent": "a"}`,
		p + "commands/c.md":    "---\nallowed-tools: Read\n---\n",
		p + "more/d.md":        "---\nallowed-tools: Bash\n---\n",
		p + "more/prose.md":    "Only words.",
		p + "docs/bin/example": "",
		p + "more.json":        `{"hooks": ` + stopHook + `}`,
		p + "hooks/mod.ts":     `import "./util.ts"`,
		p + "hooks/hooks.json": `{"description": "d", "modules": ["./mod.ts"], "hooks": ` + stopHook + `}`,
	}
	hooks := []string{"grant modules=./mod.ts (4) +" + p + "hooks/mod.ts +" + p + "hooks/util.ts", "grant hook:Stop:${CLAUDE_PLUGIN_ROOT}/run.sh +" + p + "run.sh"}
	if diff := cmp.Diff(map[string][]string{p + "hooks/hooks.json": hooks}, inventory(files)); diff != "" {
		t.Errorf("without a manifest:\n%s", diff)
	}

	const manifest = p + ".Claude-Plugin/plugin.json"
	files[manifest] = `{"name": "p", "commands": "./more", "hooks": "./more.json", "mcpServers": {"db": {"command": "${CLAUDE_PLUGIN_ROOT}/db"}}}`
	if diff := cmp.Diff(map[string][]string{
		manifest:               {"grant server:db +" + p + "db", "grant file +" + p + "more.json +" + p + "more/d.md +" + p + "run.sh"},
		p + ".lsp.json":        {"grant file +" + p + "lsp"},
		p + "bin/git":          {"grant file +" + p + "lib.sh"},
		p + "settings.json":    {"grant file"},
		p + "commands/c.md":    {"allow Read"},
		p + "hooks/hooks.json": hooks,
	}, inventory(files)); diff != "" {
		t.Errorf("with one:\n%s", diff)
	}
}

func TestNewPluginVersionIsFree(t *testing.T) {
	const name = ".claude/skills/p/.claude-plugin/plugin.json"
	digestOf := func(content string) string { return readTree(tree{name: content})[name].Items[0].Digest }
	if plain := digestOf(`{"name": "p"}`); plain != digestOf(`{"name": "p", "version": "2"}`) || plain == digestOf(`{"name": "p", "new": 1}`) {
		t.Error("only metadata should leave the digest alone")
	}
}

func TestMarketplaceInTheRepository(t *testing.T) {
	got := inventory(tree{
		sharedPath:                        `{"extraKnownMarketplaces": {"m": {"source": {"source": "directory", "path": "."}}}}`,
		".claude-plugin/marketplace.json": `{"plugins": [{"name": "p", "source": "./p", "version": "1"}]}`,
		"p/.claude-plugin/plugin.json":    `{"name": "p", "version": "1"}`,
		"p/hooks/hooks.json":              `{"hooks": ` + stopHook + `}`,
		"p/skills/grants/SKILL.md":        "---\nallowed-tools: Bash\n---\n",
		"p/skills/prose/SKILL.md":         "Only words.",
	})
	expect(t, "settings", []string{`grant extraKnownMarketplaces.m={"source":{"path":".","source":"directory"}} +p/hooks/hooks.json +p/run.sh +p/skills/grants/SKILL.md`}, got[sharedPath])
}

func TestOtherFiles(t *testing.T) {
	if diff := cmp.Diff(map[string][]string{
		".claude/launch.json":      {"grant file +web/serve.js"},
		".claude/workflows/w.js":   {"grant file"},
		".agents/a/package.json":   {"grant scripts.postinstall=node setup.js +.agents/a/setup.js", "grant trustedDependencies=x"},
		".claude/bad/package.json": {"invalid-config .claude/bad/package.json"},
		"sub/.claude/launch.json":  {"grant file"},
	}, inventory(tree{
		".claude/launch.json":        `{"configurations": [{"name": "web", "cwd": "web", "runtimeExecutable": "node", "runtimeArgs": ["serve.js"]}]} // dev`,
		"sub/.claude/launch.json":    "not JSON",
		".claude/workflows/w.js":     "run()",
		".agents/a/package.json":     `{"scripts": {"test": "x", "postinstall": "node setup.js"}, "trustedDependencies": ["x"]}`,
		".agents/plain/package.json": `{"scripts": {"test": "x"}}`,
		".claude/bad/package.json":   "{",
	})); diff != "" {
		t.Error(diff)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"permissions": {"allow": ["Bash(a *)"], "additionalDirectories": ["~/x"]}, "env": {"PATH": "bin"}, "sandbox": {"network": {"allowedDomains": ["a.b"]}}}`)
	f.Add(`{"hooks": ` + stopHook + `, "modules": ["./m"], "commands": ".", "scripts": {"prepare": "sh x"}, "statusLine": {"type": "command", "command": "./x"}}`)
	f.Add(`{"extraKnownMarketplaces": {"m": {"source": {"source": "file", "path": ".claude/settings.json"}}}, "plugins": [{"source": "./p"}], "minimumVersion": "1.2"}`)
	f.Add("---\nhint: [a] [b]\nallowed-tools: Read, Bash(a *) # Grep\nhooks: " + stopHook + "\nmcpServers: [{a: {command: x}}]\n---\n!`ls`\n```!\nx\n```")
	f.Fuzz(func(t *testing.T, content string) {
		files := tree{}
		for name := range strings.FieldsSeq("settings.json settings.local.json launch.json package.json commands/c.md agents/a.md p/.claude-plugin/plugin.json p/hooks/hooks.json p/bin/x") {
			files[".claude/"+name] = content
		}
		read := readTree(files)
		for _, name := range slices.Sorted(maps.Keys(files)) {
			file := read[name]
			if file.Broken && !slices.ContainsFunc(file.Problems, func(p agent.Problem) bool { return p.Kind == agent.Invalid }) {
				t.Errorf("%s is broken for no reason", name)
			}
			for _, item := range file.Items {
				if item.Span.File != name || item.Span.Line < 1 || !item.Grants && !item.Guards || item.Effect == "" {
					t.Errorf("%s: %+v", name, item)
				}
			}
			for _, problem := range file.Problems {
				if problem.Span.File != name || problem.Span.Line < 1 {
					t.Errorf("%s: %+v", name, problem)
				}
			}
		}
	})
}
