package pi

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const (
	config = ".pi/" + configPath
	legacy = ".pi/agent/pi-permissions.jsonc"
)

// read returns the file at path, among the files of content.
func read(path string, content map[string]string) *agent.File {
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(content)), func(name string) bool { return !client.Owns(name) })
	files := client.Read(agent.Source{Files: snapshot.FromFiles(content), Catalogue: tier.Builtin()}, paths)
	return files[slices.Index(paths, path)]
}

func TestReview(t *testing.T) {
	for _, c := range []struct {
		name, path, content string
		want                []string
	}{
		{"harmless keys", config, `{"$schema": "x", "debugLog": true, "yoloMode": false, "toolInputPreviewMaxLength": 5}`, nil},
		{"yoloMode", config, `{"yoloMode": true}`, []string{"yoloMode=true"}},
		{"read paths", config, `{"piInfrastructureReadPaths": ["~/a", "/b"]}`, []string{"piInfrastructureReadPaths=~/a", "piInfrastructureReadPaths=/b"}},
		{"a key of another version", config, `{"desktopNotifications": true}`, []string{"desktopNotifications=true"}},
		{"a fork's policy", legacy, `{"bash": {"allow": ["make"],},}`, []string{legacy}},
		{"settings", ".pi/settings.json", `{"theme": "dark", "shellCommandPrefix": "", "packages": ["npm:a"], "extensions": ["../lib"]}`,
			[]string{"packages=npm:a", "extensions=../lib lib/util.js"}},
		{"an extension", ".pi/extensions/a/index.ts", `import "../../../lib/util.js"`, []string{".pi/extensions/a/index.ts lib/util.js"}},
		{"an extension's package", ".pi/extensions/a/package.json", `{"pi": {"extensions": ["../../../lib/util.js"]}}`, []string{".pi/extensions/a/package.json lib/util.js"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			file := read(c.path, map[string]string{c.path: c.content, "lib/util.js": ""})
			var got []string
			for _, item := range file.Items {
				line := item.Subject(c.path)
				for _, script := range item.Scripts {
					line += " " + script.Path
				}
				got = append(got, line)
			}
			if d := cmp.Diff(c.want, got); d != "" || len(file.Problems) > 0 {
				t.Errorf("problems %v; items (-want +got):\n%s", file.Problems, d)
			}
		})
	}
}

func TestDiscards(t *testing.T) {
	for _, content := range []string{
		`{"permission": {"bash": "deny",}}`, `{"permission": "deny"}`, `{"permission": {"bash": {"": "deny"}}}`, `{"yoloMode": "yes"}`, "\uFEFF{}",
		`{"permission": {"bash": {"a": {"action": "allow"}}}}`, `{"permission": {"bash": {"a": {"action": "deny", "why": "x"}}}}`,
		`{"toolInputPreviewMaxLength": 0}`, `{"shellTools": {"a": {}}}`,
	} {
		if file := read(config, map[string]string{config: content}); !file.Broken || !strings.HasSuffix(file.Problems[0].Message, discards) {
			t.Errorf("%s gives %v", content, file.Problems)
		}
	}
}

func TestVerdicts(t *testing.T) {
	const helper = ".pi/agents/helper.md"
	content := map[string]string{
		config: `{"permission": {"*": "allow", "external_directory": "ask", "path": {"*.key": "deny"},
			"bash": {"*": "allow", "rm *": "deny"}, "mcp": {"db": "deny", "docs:search": "ask"}}}`,
		helper: "---\npermission:\n  bash:\n    *: ask\n    ls *:\n      action: deny\n---\n",
	}
	for _, c := range []struct {
		path, tool, input string
		want              agent.Verdict
	}{
		{config, "", "cat a.key", agent.Deny},
		{config, "", "grep a.key b", agent.Allow},
		{config, "", "grep -e x a.key", agent.Deny},
		{config, "", "cd src && cat ../a", agent.Allow},
		{config, "", "(cd src); cat ../a", agent.Ask},
		{config, "", "cd $A && cat a/../b", agent.Ask},
		{config, "", "/usr/bin/env ls", agent.Ask},
		{config, "", "cat <<E && rm a\nE", agent.Allow},
		{config, "Write", "a.key", agent.Deny},
		{config, "mcp", "db:query", agent.Deny},
		{config, "mcp", "docs:search", agent.Ask},
		{config, "mcp", "docs:read", agent.Allow},
		// The agent's * takes the place of the project's, ahead of the deny.
		{helper, "", "rm a", agent.Deny},
		{helper, "", "make", agent.Ask},
		{helper, "", "ls", agent.Deny},
	} {
		if got := read(c.path, content).Policy.Decide(agent.Call{Tool: c.tool, Input: c.input}).Verdict; got != c.want {
			t.Errorf("%s: %s %q is %s, want %s", c.path, c.tool, c.input, got, c.want)
		}
	}
}

func TestYoloModeInTheLegacyFile(t *testing.T) {
	for project, want := range map[string]agent.Verdict{`{}`: agent.Allow, `{"yoloMode": false}`: agent.Ask} {
		file := read(config, map[string]string{config: project, legacy: `{"yoloMode": true}`})
		if got := file.Policy.Decide(agent.Call{Input: "make"}).Verdict; got != want {
			t.Errorf("beside %s, make is %s, want %s", project, got, want)
		}
	}
}

func TestParseFrontmatter(t *testing.T) {
	for content, want := range map[string]string{
		"---\na:\n  *: ask\n  'b c': \"deny\"\nd: 1\n---\n": `{"a":{"*":"ask","b c":"deny"},"d":"1"}`,
		"---\r\na:\r\n\tb: deny # x\r\n# c: d\r\n----":      `{"a":{"b":"deny # x"}}`,
		"---\n\"a:b\": c\n- d\n: e\n---":                    `{"a":"b\": c"}`,
		"---\na: b\n  c: d\n---":                            `{"a":"b","c":"d"}`,
		"\uFEFF---\na: b\n---":                              "null",
		"---\na: b\n":                                       "null",
	} {
		doc, err := parseFrontmatter("a.md", []byte(content))
		got := "null"
		if doc != nil {
			got = doc.Root.Canonical()
		}
		if got != want || err != nil {
			t.Errorf("%q gives %s, %v; want %s", content, got, err, want)
		}
	}
}

func FuzzParseFrontmatter(f *testing.F) {
	f.Add("permission:\n  bash:\n    \"rm *\": deny # note\n    *: ask")
	f.Add("\t'a':\r\n\u00a0 b: \"\n:")
	f.Fuzz(func(t *testing.T, text string) {
		data := []byte("---\n" + text + "\n---\n")
		doc, err := parseFrontmatter("a.md", data)
		if doc == nil || err != nil {
			return
		}
		var check func(object *document.Node)
		check = func(object *document.Node) {
			for _, member := range object.Fields() {
				key, value := member.Key, member.Value
				if !strings.Contains(string(data[key.Start:key.End]), key.Text) || !strings.Contains(string(data[value.Start:value.End]), value.Text) || value.End > object.End {
					t.Fatalf("%q is misplaced", key.Text)
				}
				check(value)
			}
		}
		check(doc.Root)
	})
}
