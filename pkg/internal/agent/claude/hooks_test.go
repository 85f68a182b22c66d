package claude

import (
	"fmt"
	"strings"
	"testing"
)

func TestHooks(t *testing.T) {
	for hooks, want := range map[string][]string{
		`{"PostToolUse": [{"matcher": "Edit", "hooks": [{"type": "command", "command": "$CLAUDE_PROJECT_DIR/f.sh"}]}]}`: {"grant hook:PostToolUse(Edit):$CLAUDE_PROJECT_DIR/f.sh +f.sh"},
		`{"PreToolUse": [{"hooks": [{"type": "command", "command": "node", "args": ["${CLAUDE_PROJECT_DIR}/g.js"]}]}]}`: {"both hook:PreToolUse:node '${CLAUDE_PROJECT_DIR}/g.js' +g.js"},
		`{"PreToolUse": [{"hooks": [{"type": "command", "command": "true", "async": true}]}]}`:                          {"grant hook:PreToolUse:true"},
		`{"Stop": [{"hooks": [{"type": "command", "shell": "powershell", "command": "& .\\s.ps1"}]}]}`:                  {`grant hook:Stop:& .\s.ps1 +s.ps1`},
		`{"Stop": [{"hooks": [{"type": "command", "command": "git push --force"}]}]}`:                                   {"grant hook:Stop:git push --force (4)"},
		`{"Stop": [{"hooks": [{"type": "http", "url": "https://a.test", "allowedEnvVars": ["KEY"]}]}]}`:                 {"grant hook:Stop:https://a.test (4)"},
		`{"PermissionRequest": [{"hooks": [{"type": "prompt", "prompt": "Is it\n safe?"}, {"type": "mcp_tool", "server": "s", "tool": "t"}]}]}`: {
			"both hook:PermissionRequest:prompt: Is it safe?", "both hook:PermissionRequest:mcp__s__t"},
		`{"Stop": [], "PreToolUse": [{"hooks": []}], "Setup": null}`: nil,

		`{"preToolUse": [{"hooks": [{"type": "command", "command": "./a"}]}]}`:                                 {"grant hook:preToolUse:./a +a", "dead-rule hooks.preToolUse"},
		`{"Stop": [{"hooks": [{"type": "script", "command": "./a"}]}]}`:                                        {"grant hook:Stop:./a +a", "dead-rule hooks.Stop.hooks.type"},
		`{"Stop": [{"command": "./a"}]}`:                                                                       {"grant hook:Stop:./a +a", "dead-rule hooks.Stop"},
		`{"PreToolUse": [{"matcher": "Bash(git push *)", "hooks": []}, {"matcher": "Bash(.*)", "hooks": []}]}`: {"dead-rule hooks.PreToolUse.matcher"},
		`{"Stop": "./a"}`: {`grant hook:Stop:"./a"`, "dead-rule hooks.Stop"},
		`["./a"]`:         {`grant hook:unknown:["./a"]`, "dead-rule hooks"},
	} {
		expect(t, hooks, want, summary(readSettings(`{"hooks": `+hooks+`}`)))
	}
}

func TestHookDigest(t *testing.T) {
	digestOf := func(event, group, handler string) string {
		return readSettings(fmt.Sprintf(`{"hooks": {%q: [{%s "hooks": [{"type": "command", %s "command": "true"}]}]}}`, event, group, handler)).Items[0].Digest
	}
	// Manifests store it, so it must never change.
	const pinned = "v1:4923ccc7640b6d94c4f521aab3bb1c16a3314a0644f2bb2c753264300b794b69"
	for _, same := range []string{"", `"matcher": "",`, `"matcher": "*",`, `"description": "d",`} {
		if got := digestOf("Stop", same, ""); got != pinned {
			t.Errorf("with %s: got %s", same, got)
		}
	}
	for _, other := range [][3]string{{"Setup", "", ""}, {"Stop", `"matcher": "x",`, ""}, {"Stop", `"when": 1,`, ""}, {"Stop", "", `"timeout": 1,`}, {"Stop", "", `"new": 1,`}} {
		if digestOf(other[0], other[1], other[2]) == pinned {
			t.Errorf("%q leaves the digest alone", other)
		}
	}
}

func TestHookScriptsUseTheSettingsEnv(t *testing.T) {
	files := readTree(tree{
		"app/" + sharedPath: `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "$DIR/a.sh; npm run x"}]}]}}`,
		"app/" + localPath:  `{"env": {"DIR": "h"}}`,
		"app/h/a.sh":        `. "${0%/*}/lib.sh"`,
	})
	file := files["app/"+sharedPath]
	expect(t, "items", []string{"grant hook:Stop:$DIR/a.sh; npm run x +app/h/a.sh +app/h/lib.sh"}, summary(file))
	expect(t, "unfollowed", []string{"npm run x"}, file.Items[0].Unfollowed)
}

func TestNoSecretReachesAnItem(t *testing.T) {
	for name, file := range readTree(tree{
		sharedPath: `{"apiKeyHelper": "npm run key ` + token + `", "` + token + `": 1,
			"hooks": {"Stop": [{"hooks": [{"type": "http", "url": "https://a.test/?token=` + token + `"}]}]}}`,
		skillPath:                "---\nhooks:\n  Stop:\n  - hooks:\n    - {type: command, command: curl -u me:" + token + " a.test}\n---\n",
		".claude/commands/c.md":  "!`gh auth login --with-token " + token + "`",
		".claude/x/package.json": `{"scripts": {"prepare": "GH_TOKEN=` + token + ` make"}}`,
	}) {
		if shown := fmt.Sprint(file.Items, file.Problems); strings.Contains(shown, token) || !strings.Contains(shown, "plaintext-secret") || len(file.Items) == 0 {
			t.Errorf("%s: %s", name, shown)
		}
	}
}
