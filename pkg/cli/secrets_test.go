package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// A planting is a file with § where the secret goes, or ¤ for one that is a number.
type planting struct {
	path, content string
	// named says that the place marks a secret, so that it needs no known format.
	named bool
}

func plantings() []planting {
	var all []planting
	add := func(path, before, after string, named bool, middles ...string) {
		for _, middle := range middles {
			all = append(all, planting{path, before + middle + after, named})
		}
	}
	// The unpinned package puts a finding, and so an excerpt, beside each secret.
	const server, end = `{"mcpServers": {"s": {"command": "npx", "args": ["pkg"`, "}}}"
	add(".mcp.json", server, end, true,
		`], "env": {"API_KEY": "§"}`, `], "env": {"DB_PASSWORD": "${PW:-§}"}`, `], "env": {"DB": "postgres://u:§@db.example/x"}`,
		`, "--token", "§"]`, ",\n\"--api-key\",\n\"§\", \"/\"]", `, "--password=§"]`, `, "API_TOKEN=§"]`, `, "--header", "Authorization: Bearer §"]`,
		`], "url": "http://u:§@a.example/"`, `], "url": "http://a.example/?a=1&api_key=§"`, `], "headers": {"Authorization": "Bearer §"}`,
		`], "headers": {"X-Api-Key": "§"}`, `], "oauth": {"clientSecret": "§"}`, `], "headersHelper": "helper --token §"`,
		`], "env": {"API_KEY": "§", "API_KEY": "§"}`, `], "env": {"API_KEY": "§"},,`, `], "env": {"API_KEY": §}`, `, "--token", "§" "x"]`,
		`], "env": {"API_KEY": "§`)
	add(".mcp.json", server, end, false,
		`, "§"]`, `, "~/.ssh/§"]`, `], "cwd": "§"`, `], "envFile": "§"`, `], "url": "http://a.example/§/sse"`,
		`], "env": {"§": "x"}`, `], "alwaysAllow": ["§"]`, `], "§": 1, "§": 2`)
	add(".roo/mcp.json", `{"mcpServers": {`, "}}", false,
		`"§": {"command": "sh"}`, `"s": {"command": "§"}`, `"s": {"command": "node §.js"}`, `"s": {"command": "uvx", "args": ["§"]}`,
		`"s": {"command": "docker", "args": ["run", "-v", "/§:/x", "§"]}`, `"s": {"disabled": true, "args": ["§"]}`, `"s": "§"`)
	add(".cursor/mcp.json", `{"mcpServers": {"s": {"command": `, "}}}", true,
		`"sh", "args": ["-c", "API_KEY=§ npm run x"]`, `"docker", "args": ["run", "-e", "DB_PASSWORD=§", "i"]`, `"npx pkg --token §"`,
		`"uvx", "args": ["--from", "git+https://u:§@h.example/r", "x"]`, `"sh" /* API_KEY=§ */`)
	add(".vscode/mcp.json", `{"servers": {"s": {"command": "sh", "args": ["${input:k}"]}}, `, "}", true,
		`"inputs": [{"id": "k", "password": true, "default": "§"}]`, `"sandbox": {"token": "§"}`)
	add(".vscode/settings.json", `{"chat.tools.global.autoApprove": true, `, "}", true,
		`"other.apiKey": "§"`, `"chat.tools.terminal.autoApprove": {"login --password §": true}`)
	add(".codex/config.toml", "", "\n", true,
		`api_key = "§"`, `api_key = §`, `mcp_servers.s = {command = "sh", args = ["--token", "§"]}`, "[mcp_servers.s.env]\nAPI_KEY = '''\n§'''")
	add(".codex/rules/a.rules", "", "", true, `prefix_rule(pattern = ["login", "--password=§"])`)
	add("opencode.json", "{", "}", true,
		`"mcp": {"s": {"type": "local", "command": ["sh", "--token", "§"]}}`, `"permission": {"bash": {"sudo login --password § *": "allow"}}`)
	add(".claude/settings.json", "{", "}", true,
		`"env": {"API_KEY": "§"}`, `"permissions": {"allow": ["Bash(API_KEY=§ sudo:*)"]}`, `"permissions": {"deny": ["Bash(login --password § *)"]}`,
		`"permissions": {"allow": ["Bash(curl -H \"Authorization: Bearer §\" *)"]}`,
		`"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "notify --token §"}]}]}`)
	add(".claude/agents/a.md", "---\nname: a\ndescription: b\nmcpServers:\n  - s:\n      command: sh\n", "\n---\n", true,
		"      env:\n        API_KEY: §", "      args:\n        - --token\n        - §")
	addNested(add)
	addDerived(add)
	return all
}

type adder func(path, before, after string, named bool, middles ...string)

// addNested plants values of other types than a string under a secret name.
func addNested(add adder) {
	values := []string{`["§"]`, `["a", "§"]`, `[["§"]]`, `{"value": "§"}`, `{"a": "§"}`, `{"a": {"b": ["§"]}}`, `[{"a": "§"}]`, `¤`, `[¤]`, `{"a": ¤}`}
	add(".claude/settings.json", `{"env": {"DB_PASSWORD": `, "}}", true, values...)
	add(".claude/settings.json", `{"other": {"apiToken": `, "}}", true, values...)
	add(".claude/settings.json", "{", "}", true, `"apiKey": {"a": "§"}`, `"apiKeys": ["§"]`, `"sandbox": {"token": {"a": "§"}}`)
	add(".mcp.json", `{"mcpServers": {"s": {"command": "npx", "args": ["pkg"`, "}}}", true,
		`], "env": {"API_KEY": ["§"]}`, `], "env": {"API_KEY": ¤}`, `], "headers": {"Authorization": ["Bearer §"]}`, `, "--token", ["§"]]`)
	add("opencode.json", `{"provider": {"p": {"options": {"apiKey": `, "}}}}", true, `["§"]`, `{"a": "§"}`)
	add(".claude/settings.json", `{"hooks": {"Stop": [{"hooks": [{"type": "other", "token": `, "}]}]}}", true, `["§"]`)
	add(".pi/settings.json", `{"apiKey": `, "}", true, `["§"]`)
	add(".codex/config.toml", "api_key = ", "\n", true, `["§"]`)
	add(".opencode/agents/a.md", "---\napiKey:", "\n---\n", true, "\n  - §", " [§]", "\n  a: §")
	add(".claude/agents/a.md", "---\nname: a\ndescription: b\n", "\n---\n", true,
		"apiKey:\n  - §\ntools: Bash", "mcpServers:\n  - s: {command: sh, env: {API_KEY: [§]}}")
}

// addDerived plants secrets in text that is reshaped before it is shown: into an example, a path or a host.
func addDerived(add adder) {
	for _, list := range []string{"allow", "deny"} {
		before := `{"permissions": {"` + list + `": ["`
		add(".claude/settings.json", before, `"]}}`, true, "Read(https://u:§@host/)", "Edit(https://u:§@host/**)", "Write(https://u:§@host/a)")
		add(".claude/settings.json", before, `"]}}`, false,
			"mcp__s__§", "mcp__§", "mcp__§__*", "mcp__s__*§", "mcp__*§__t", "mcp__s__§*", "mcp__s__t(§)", "WebFetch(domain:§.example.com)", "Read(*§)")
		add("opencode.json", `{"permission": {"*": "ask", `, `: "`+list+`"}}}`, true,
			`"read": {"https://u:§@host/*"`, `"external_directory": {"https://u:§@host/*"`)
		add("opencode.json", `{"permission": {"*": "ask", `, `: "`+list+`"}}`, false, `"s_§"`, `"s?§*"`)
		add(".pi/extensions/pi-permission-system/config.json", `{"permission": {`, `: "`+list+`"}}}`, false, `"mcp": {"s:§"`, `"mcp": {"?§"`)
	}
	add(".claude/skills/s/SKILL.md", "---\nname: s\ndescription: d\n---\n!`", "`\n", true, "cat login --password §", "rm --token § a", "cat https://u:§@host/a",
		"tool --password § a", "sudo tool --token §")
	add(".opencode/command/a.md", "!`", "`\n", true, "API_TOKEN=§ x", "node --token § a.js")
	add(".opencode/skills/s/SKILL.md", "!`", "`\n", true, "x --token §")
	hook := `"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "`
	add(".claude/settings.json", "{"+hook, `"}]}]}}`, false, "sh ./§.sh", "python3 §/a.py")
	add(".claude/settings.json", "{"+hook, `"}]}]}}`, true, "node --token § a.js", "API_TOKEN=§; ./$API_TOKEN")
	add(".claude/settings.json", `{"env": {"DB_PASSWORD": "§"}, `+hook, `"}]}]}}`, true, "./bin/$DB_PASSWORD")
}

// inProcess returns all that a command prints.
func inProcess(dir, stdin, line string) string {
	var out strings.Builder
	a := &app{ctx: context.Background(), stdin: strings.NewReader(stdin), stdout: &out, stderr: &out}
	root := rootCommand(a)
	root.SetArgs(append(strings.Fields(line), "-C", dir))
	if err := execute(root); err != nil {
		a.complain(err)
	}
	return out.String()
}

func secretCommands() []string {
	commands := []string{"list", "list --format json", "diff HEAD", "diff HEAD --format json", "fix --dry-run", "explain -- sudo ls", "graph -", "skill audit", "skill sandbox"}
	for format := range strings.FieldsSeq("text github json sarif markdown") {
		commands = append(commands, "check --verbose --format "+format)
	}
	for format := range strings.FieldsSeq("text mermaid dot json html") {
		commands = append(commands, "graph --format "+format)
	}
	return commands
}

// planted is a file with a secret in it, and a piece of that secret.
type planted struct{ path, content, trace string }

func (p planting) generator() *rapid.Generator[planted] {
	return rapid.Custom(func(t *rapid.T) planted {
		body := string(rapid.Permutation([]rune("0b1C2d3F4g5H6j7K8m9NpQrBcDfGhJkMnPqR")).Draw(t, "order"))
		if strings.Contains(p.content, "¤") {
			number := "7" + string(rapid.Permutation([]rune("0123456789")).Draw(t, "digits"))
			return planted{p.path, strings.ReplaceAll(p.content, "¤", number), number[2:10]}
		}
		formats := []string{"ghp_" + body, "glpat-" + body[:20], "sk-ant-" + "api03-" + body, "npm_" + body}
		if p.named {
			formats = append(formats, body, "7"+body[:15], body[:12]+"-"+body[12:24])
		}
		return planted{p.path, strings.ReplaceAll(p.content, "§", rapid.SampledFrom(formats).Draw(t, "secret")), body[2:10]}
	})
}

// secretsRepository has a plain folder, which spares most commands from starting git,
// and a git repository whose only commit holds an empty manifest, for those that name HEAD.
type secretsRepository struct{ plain, tracked string }

const manifestName, emptyManifest = ".permgate.yml", "version: 1\n"

func newSecretsRepository(t *testing.T) secretsRepository {
	r := secretsRepository{t.TempDir(), t.TempDir()}
	r.write(t, manifestName, emptyManifest)
	for _, line := range []string{"init --quiet", "add --all", "-c user.name=T -c user.email=t@example.com commit --quiet --message start"} {
		if out, err := exec.Command("git", append([]string{"-C", r.tracked}, strings.Fields(line)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", line, err, out)
		}
	}
	return r
}

func (r secretsRepository) write(t rapid.TB, name, content string) {
	for _, name := range []string{filepath.Join(r.plain, name), filepath.Join(r.tracked, name)} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func (r secretsRepository) remove(name string) {
	_ = os.Remove(filepath.Join(r.plain, name))
	_ = os.Remove(filepath.Join(r.tracked, name))
}

// search runs commands on the file, adopts, approves and then removes it, and looks for the secret at each step.
func (r secretsRepository) search(t rapid.TB, file planted, commands []string) {
	inspect := func(what, output string) {
		// A command that is refused would print no secret either.
		refused := slices.ContainsFunc([]string{"permgate: unknown", "internal error", "already exists"}, func(text string) bool { return strings.Contains(output, text) })
		if refused || strings.Contains(strings.ToLower(output), strings.ToLower(file.trace)) {
			t.Fatalf("%s, with %s holding\n%s\ngives\n%s", what, file.path, file.content, output)
		}
	}
	run := func(line string) {
		dir := r.plain
		if strings.Contains(line, "HEAD") {
			dir = r.tracked
		}
		inspect(line, inProcess(dir, file.content, line))
	}
	record := func(line string) string {
		run(line)
		recorded, err := os.ReadFile(filepath.Join(r.plain, manifestName))
		if err != nil {
			t.Fatal(err)
		}
		inspect("the manifest of "+line, string(recorded))
		return string(recorded)
	}
	defer r.remove(file.path)
	r.write(t, file.path, file.content)
	r.remove(manifestName)
	record("init")
	r.write(t, manifestName, emptyManifest)
	for _, line := range commands {
		run(line)
	}
	r.write(t, manifestName, record("approve --all"))
	run("check --verbose --base HEAD --format markdown")
	r.remove(file.path)
	run("prune")
}

func TestNoCommandPrintsASecret(t *testing.T) {
	t.Parallel()
	r := newSecretsRepository(t)
	for i, place := range plantings() {
		t.Run(strconv.Itoa(i), func(t *testing.T) { r.search(t, place.generator().Example(i), secretCommands()) })
	}
}

func TestNoSecretIsPrinted(t *testing.T) {
	t.Parallel()
	r := newSecretsRepository(t)
	rapid.Check(t, func(t *rapid.T) {
		file := rapid.SampledFrom(plantings()).Draw(t, "place").generator().Draw(t, "file")
		r.search(t, file, []string{rapid.SampledFrom(secretCommands()).Draw(t, "command")})
	})
}
