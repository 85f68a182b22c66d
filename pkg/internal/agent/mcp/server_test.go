package mcp

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// launch returns the definition of a server that runs argv.
func launch(argv ...string) string {
	quoted := make([]string, len(argv))
	for i, arg := range argv {
		quoted[i] = document.Quote(arg)
	}
	return `{"command": ` + quoted[0] + `, "args": [` + strings.Join(quoted[1:], ", ") + `]}`
}

func TestProblems(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	// A case is a definition, or a command in which · stands for a space inside an argument.
	for want, cases := range map[string][]string{
		"": {
			"srv --port 80 . ./docs /srv/data ~/src/app C:\\Users\\dev\\src ${workspaceFolder} ~/.ssh/id.pub ~/.config/srv /Users/Shared",
			"srv --endpoint / --route=/ --base-url http://api.example", "/home/dev/bin/srv", "srv --token ${TOKEN} --api-key=${input:key}",
			"npx -y a@1.2.3", "npx @s/a@1.2.3-rc.1", "npx -p a@1.2.3 tool", "npx --no-install a", "npx ./local", "npx installed", "npx github:o/r#" + commit,
			"npx --registry https://r.example a@1.2.3", "pnpm dev mcp", "npm run mcp", "bun x a@1.0.0", "C:\\Program·Files\\nodejs\\npx.cmd a@1.0.0",
			"uvx a==1.2", "uvx a[x]@1.2.3", "uvx --python 3.12 --from a==1 tool", "uvx --from git+https://h.example/r@" + commit + " tool",
			"uvx --from git+https://h.example/r@v1.2.0#subdirectory=x tool", "uv run srv", "uvx --from . srv", "pipx run --spec a==1.0 tool",
			"deno run -A main.ts", "deno run npm:@s/a@1.0.0/bin", "go run ./cmd/srv", "go run h.example/a@v1.0.0",
			"cmd /c npx -y a@1.2.3", "CMD.EXE /d /s /C npx·-y·a@1.2.3",
			"docker run -i --rm -e TOKEN -e KEY=${input:k} -v ${workspaceFolder}:/ -v data:/root -v /cache --network bridge h:5000/i:1.2 /",
			"docker run -it i@sha256:" + commit, "docker run --privileged=false --pull=never i", "docker exec -i box srv", "docker mcp gateway run",
			"npx mcp-remote@0.1.0 http://localhost:1/sse", "npx mcp-remote@0.1.0 https://a.example --header Authorization:${AUTH}",
			`{"url": "http://127.0.0.2:1"}`, `{"url": "http://[::1]:1"}`, `{"url": "http://a.localhost"}`, `{"url": "http://0.0.0.0:1"}`,
			`{"url": "${URL}"}`, `{"url": "http://${HOST}:80"}`, `{"url": "http://localhost:${PORT:-1}"}`, `{"url": "unix:///tmp/s.sock"}`,
			`{"url": "https://a.example", "headers": {"Authorization": "Bearer ${T}"}}`, `{"url": "https://a.example", "oauth": {}}`,
			`{"url": "https://a.example?key={env:K}"}`,
			`{"command": "srv", "env": {"MAX_TOKENS": "4096", "API_KEY": "YOUR_KEY_HERE", "TOKEN": "", "HOME": "/home/dev", "CODEX_HOME": "~/.codex", "BASE_PATH": "/", "N": 1}}`,
			`{"command": "srv", "autoApprove": [], "trust": false}`,
		},
		"mcp-unpinned": {
			"npx -y a", "npx @s/a", "npx a@latest", "npx a@1", "npx a@^1.2.3", "npx a@1.2.x", "npx a@${V}", "npx installed@latest", "npx --package=a tool",
			"npx github:o/r", "npx github:o/r#main", "npx -y -- a", "/opt/bin/npx a", "${NPX:-npx} a", "bunx a", "pnpm --silent dlx a", "pnpm dlx installed",
			"yarn dlx a", "npm exec --yes -- a", "uvx a", "uvx a>=1", "uvx a==1.*", "uvx a@latest", "uvx --from git+https://h.example/r tool",
			"uvx --with b a==1", "uv tool run a", "uv --directory x run --with a s.py", "pipx run a", "deno run -A jsr:@s/a", "go run h.example/a@latest",
			"cmd /c npx -y a", "cmd /c npx·-y·a", "env A=b npx a", "wsl -d u -e npx a", "wsl --shell-type login npx a", "timeout 9 npx a", "op run -- npx a", `{"command": "uvx a@latest"}`,
			"time npx -y a", "xvfb-run npx -y a", "xvfb-run -a npx -y a", "setsid -f npx a", "env - npx a", "env -S npx·a", "flock f npx a",
			"doppler run npx a", "uv run npx a",
			"docker run -i --rm i", "docker run i:latest", "docker run h:5000/i", "podman container run -e A --name n1 i:main",
		},
		"mcp-broad-path": {
			"srv /", "srv ~", "srv ~/", "srv $HOME", "srv ${HOME}/", "srv ${env:HOME}", "srv ${userHome}", "srv ${HOME:-/tmp}", "srv ${ROOT:-/}", "srv {env:HOME}",
			"srv /Users", "srv /home/dev", "srv /root", "srv ~/src/..", "srv /*", "srv --root=/", "srv --dirs /srv,/", "srv / /", "srv file:///",
			"srv C:\\", "srv d:", "srv C:/Users", "srv C:\\Users\\Dev\\", "srv %USERPROFILE%", "srv %APPDATA%", "srv /mnt/c", "srv /mnt/c/Users/dev",
			"srv ~/.ssh", "srv /Users/dev/.aws/credentials", "srv %USERPROFILE%\\.kube", "srv ~/.config", "srv /etc",
			"docker run -v /:/host i:1", "docker run -itv ${env:HOME}:/h:ro i:1", "docker run --volume=C:\\:/c i:1", "docker run --mount type=bind,src=/home,dst=/h i:1",
			`{"command": "srv", "cwd": "/"}`, `{"command": "srv", "env": {"ALLOWED_DIRS": "~"}}`,
		},
		"mcp-privileged": {
			"docker run --privileged i:1", "docker run --network host i:1", "docker run --net=host i:1", "docker run --pid host i:1",
			"docker run --cap-add=SYS_ADMIN i:1", "docker run --security-opt seccomp=unconfined i:1", "sudo -u x srv", "pkexec srv",
			"docker run -v /var/run/docker.sock:/var/run/docker.sock i:1", "docker run -v //./pipe/docker_engine://./pipe/docker_engine i:1",
		},
		"mcp-shell": {
			"bash", "sh -c srv", "/bin/zsh -lc srv", "bash -o pipefail -c srv", "cmd /c a·&&·b", "cmd", "pwsh -NoProfile -Command srv", "powershell srv",
			"env sh -c srv", "cmd /c bash -c srv",
		},
		"(mcp-shell)":                        {"bash tools/run.sh -c x", "pwsh -File run.ps1"},
		"mcp-shell mcp-unpinned":             {"bash -c cd·/·&&·A=b·exec·npx·a", "bash -euo pipefail -c npx·a", "bash -cl npx·a", "sh -c -e npx·a", "bash -ceo pipefail -- npx·a", "fish --command npx·a", "cmd /c cd·x·&&·npx·a"},
		"(mcp-no-auth)":                      {`{"url": "https://a.example/mcp", "headers": {"Accept": "x"}}`, "npx mcp-remote@0.1.0 https://a.example"},
		"mcp-no-tls":                         {`{"url": "HTTP://a.example", "headers": {"X-Api-Key": "${K}"}}`, `{"url": "http://localhost@a.example"}`},
		"mcp-auto-approve":                   {`{"command": "srv", "trust": true}`, `{"command": "srv", "alwaysAllow": ["a", "b"]}`, `{"command": "srv", "autoApprove": ["*"]}`},
		"(mcp-auto-approve)":                 {`{"command": "srv", "sandboxEnabled": true}`},
		"plaintext-secret mcp-token-in-args": {"srv " + token, "srv --password hunter2hunter2", "docker run -e API_KEY=" + token + " i:1"},
		"(mcp-no-auth) mcp-no-tls": {
			`{"url": "http://10.0.0.1"}`, `{"httpUrl": "ws://localhost.a.example"}`, `{"url": "http://127.0.0.1.a.example"}`, `{"url": "${U:-http://a.example}"}`,
			`{"url": "http://a.example\\@localhost"}`, "npx mcp-remote@0.1.0 http://a.example",
		},
		"plaintext-secret": {
			`{"command": "srv", "env": {"X": "` + token + `"}}`, `{"command": "srv", "env": {"API_KEY": "${K:-f8a7d6c5b4e3f2a1}"}}`,
			`{"url": "https://a.example", "headers": {"X": "Bearer ` + token + `"}}`, `{"url": "https://a.example?token=` + token + `"}`,
		},
	} {
		for _, definition := range cases {
			if !strings.HasPrefix(definition, "{") {
				definition = strings.ReplaceAll(launch(strings.Fields(definition)...), "·", " ")
			}
			file := readServer(definition, map[string]string{"package.json": `{"devDependencies": {"installed": "^1"}}`})
			if got := problems(file); got != want {
				t.Errorf("%s:\n got %q\nwant %q", definition, got, want)
			}
		}
	}
}

func TestItem(t *testing.T) {
	file := readServer(`{"command": "docker", "alwaysAllow": ["read"], "env": {"DB_URL": "postgres://db.example/x", "API_KEY": "${VAULT_TOKEN}"},
"args": ["run", "-v", "/:/host", "-e", "GH_TOKEN=`+token+`", "acme/srv"]}`, nil)
	item := file.Items[0]
	if want := "docker run -v /:/host -e GH_TOKEN=REDACTED acme/srv"; item.Run != want || item.Effect != "runs "+want || item.Tier != tier.Destructive {
		t.Errorf("got %q, %q, tier %d", item.Run, item.Effect, item.Tier)
	}
	want := []agent.Capability{
		{Kind: agent.RunsCommand, Name: "docker"},
		{Kind: agent.UsesPath, Name: "/", Risk: agent.MCPBroadPath},
		{Kind: agent.RunsImage, Name: "acme/srv", Risk: agent.MCPUnpinned},
		{Kind: agent.UsesEndpoint, Name: "postgres://db.example"},
		{Kind: agent.UsesSecret, Name: "API_KEY"},
		{Kind: agent.UsesSecret, Name: "GH_TOKEN", Risk: agent.MCPTokenInArgs},
		{Kind: agent.UsesSecret, Name: "VAULT_TOKEN"},
		{Kind: agent.AutoApproves, Name: "read", Risk: agent.MCPAutoApprove},
	}
	if diff := cmp.Diff(want, item.Reach); diff != "" {
		t.Error(diff)
	}
	problem := agent.Problem{
		Kind: agent.MCPBroadPath, Subject: "server:s", Span: finding.Span{File: ".vscode/mcp.json", Line: 2, Column: 23, EndLine: 2, EndColumn: 32},
		Message: "/ gives server:s the whole disk", Fix: "give the server only the folder or file that it needs",
		Cause: "/ gives a server the whole disk",
	}
	if diff := cmp.Diff(problem, file.Problems[0]); diff != "" {
		t.Error(diff)
	}
}

func TestRuleProblems(t *testing.T) {
	file := &agent.File{Rules: []agent.Rule{{Text: "mcp__denied", Verdict: agent.Deny}}}
	for text := range strings.FieldsSeq("mcp__a mcp__a__* mcp__b__* mcp__c__d__* mcp__e__read mcp__f__get_* mcp__* mcp__g(x) mcp__ Bash") {
		file.Rules = append(file.Rules, agent.Rule{Text: text, Verdict: agent.Allow})
	}
	var got []string
	for _, problem := range RuleProblems(file) {
		got = append(got, problem.Subject)
	}
	if diff := cmp.Diff([]string{"mcp__a", "mcp__b__*", "mcp__c__d__*"}, got); diff != "" {
		t.Error(diff)
	}
}
