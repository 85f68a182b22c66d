package workflow

import (
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

// exposed returns "warning", "notice" or "", with the finding's example.
func exposed(files testkit.Files) (level, example string) {
	for _, file := range read(files) {
		for _, problem := range file.Problems {
			if problem.Kind == agent.ExposedAgent && problem.Quiet {
				return "notice", problem.Example
			} else if problem.Kind == agent.ExposedAgent {
				return "warning", problem.Example
			}
		}
	}
	return "", ""
}

const (
	lifted   = "      - run: claude -p x --dangerously-skip-permissions\n"
	isMember = `contains(fromJSON('["OWNER", "MEMBER"]'), github.event.comment.author_association)`
)

func TestWhoCanStartAStep(t *testing.T) {
	others := testkit.Files{
		".github/workflows/ci.yml":       "name: CI\non: pull_request\n",
		".github/workflows/nightly.yml":  "name: Nightly\non: schedule\n",
		".github/ISSUE_TEMPLATE/bug.yml": "labels: [bug]\n",
	}
	for _, c := range []struct{ on, condition, want string }{
		{"issues", "true", "warning"},
		{"[discussion]", "true", "warning"},
		{"pull_request_target", "github.event.pull_request.draft == false", "warning"},
		{"[pull_request, pull_request_review, pull_request_review_comment, push, schedule, workflow_dispatch]", "true", ""},
		{"issues", "false", ""},
		{"issues", "${{ false }}", ""},
		{"issues", "${{ false }} && ${{ false }}", "warning"},
		{"issues", "github.event_name == 'push'", ""},
		{"issues", "not valid (", "warning"},
		{"issues", "contains(github.event.issue.labels.*.name, 'bug')", "warning"},
		{"issues", "github.repository == 'acme/shop' && vars.ON == 'true'", "warning"},
		{"issues", "github.event.comment.author_association != 'NONE'", "warning"},
		{"issue_comment", isMember, ""},
		{"issue_comment", isMember + " || contains(github.event.comment.body, '/fix')", "warning"},
		{"issue_comment", "github.event.comment.author_association != 'NONE'", ""},
		{"issue_comment", "github.event['comment'].user.login == 'ana'", ""},
		{"issue_comment", "github.actor != 'ana'", "warning"},
		{"issue_comment", "github.actor == github.repository_owner", ""},
		{"issue_comment", "contains(fromJSON(vars.USERS), github.actor)", ""},
		{"issue_comment", "contains(',ana,bo,', format(',{0},', github.actor))", ""},
		{"pull_request_target", "github.event.pull_request.head.repo.full_name == github.repository", ""},
		{"pull_request_target", "'!github.event.pull_request.head.repo.fork'", ""},
		{"pull_request_target", "contains(github.event.pull_request.labels.*.name, 'safe')", ""},
		{"{pull_request_target: {types: [closed]}}", "github.event.pull_request.merged == true", ""},
		{"{pull_request_target: {types: [opened, labeled]}}", "github.event.action == 'labeled'", ""},
		{"{issues: {types: [assigned]}}", "true", ""},
		{"{issues: {types: [labeled]}}", "github.event.label.name == 'agent'", ""},
		{"{issues: {types: [labeled]}}", "github.event.label.name == 'bug'", "warning"},
		{"{workflow_run: {workflows: [CI]}}", "github.event.workflow_run.conclusion == 'failure'", "warning"},
		{"{workflow_run: {workflows: [CI]}}", "github.event.workflow_run.pull_requests[0]", ""},
		{"{workflow_run: {workflows: [CI]}}", "github.event.workflow_run.event == 'push'", ""},
		{"{workflow_run: {workflows: [Nightly]}}", "true", ""},
	} {
		workflow := "on: " + c.on + "\njobs:\n  a:\n    if: " + c.condition + "\n    steps:\n" + lifted
		if got, _ := exposed(others.With(testkit.Files{mainPath: workflow})); got != c.want {
			t.Errorf("on %s if %s: got %q, want %q", c.on, c.condition, got, c.want)
		}
	}
}

func TestGatesBeforeAStep(t *testing.T) {
	const agentJob = "  a:\n    needs: gate\n    steps:\n" + lifted
	tested := func(check, test string) string {
		return "  a:\n    steps:\n      - {id: c, run: " + check + "}\n" + lifted + "        if: steps.c.outputs.x " + test + "\n"
	}
	for jobs, want := range map[string]string{
		"  gate:\n    if: " + isMember + "\n" + agentJob:                                                                      "",
		"  gate:\n    if: " + isMember + "\n" + agentJob + "    if: always()\n":                                               "warning",
		"  gate:\n    if: " + isMember + "\n" + agentJob + "    if: always() && needs.gate.result == 'success'\n":             "",
		"  gate:\n    outputs:\n      ok: ${{ " + isMember + " }}\n" + agentJob + "    if: needs.gate.outputs.ok == 'true'\n": "",
		"  gate:\n    outputs:\n      ok: ${{ " + isMember + " }}\n" + agentJob + "    if: needs.gate.outputs.ok\n":           "warning",
		"  gate:\n    steps:\n      - run: gh api repos/a/b/collaborators/$U/permission || exit 1\n" + agentJob:               "notice",
		tested("./check.sh", "== 'true'"):                                                             "notice",
		tested("./is-member.sh", "!= ''"):                                                             "notice",
		tested("gh label list", "!= ''"):                                                              "warning",
		"  a:\n    uses: ./.github/workflows/b.yml\n    with: {go: true}\n":                           "warning",
		"  a:\n    uses: ./.github/workflows/b.yml\n":                                                 "",
		"  a:\n    if: " + isMember + "\n    uses: ./.github/workflows/b.yml\n    with: {go: true}\n": "",
	} {
		called := "on:\n  workflow_call:\n    inputs:\n      go: {type: boolean, default: false}\njobs:\n  b:\n    if: inputs.go\n    steps:\n" + lifted
		if got, _ := exposed(testkit.Files{mainPath: "on: issue_comment\njobs:\n" + jobs, ".github/workflows/b.yml": called}); got != want {
			t.Errorf("%s\ngot %q, want %q", jobs, got, want)
		}
	}
}

func TestGeminisDispatcher(t *testing.T) {
	const newIssue, text = "if (type == 'issues.opened') set('command', 'triage');", "if (request.startsWith('@gemini-cli')) set('command', 'invoke');"
	for _, c := range []struct{ script, command, want string }{
		{newIssue + text, "triage", "warning"},
		{newIssue + text, "invoke", ""},
		{text + newIssue, "invoke", "notice"},
	} {
		workflow := "on: issues\njobs:\n  d:\n    outputs: {command: '${{ steps.x.outputs.command }}'}\n    steps:\n      - id: x\n        with:\n          script: |\n" + indent(c.script, 12) +
			"  a:\n    needs: d\n    if: needs.d.outputs.command == '" + c.command + "'\n    steps:\n" + lifted
		if got, _ := exposed(testkit.Files{mainPath: workflow}); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestWhatAStrangerCanGetDone(t *testing.T) {
	const (
		claude   = "uses: anthropics/claude-code-action@v1\nwith:\n  github_token: ${{ github.token }}\n"
		open     = claude + "  allowed_non_write_users: '*'\n"
		tools    = open + "  prompt: Go.\n  claude_args: --allowedTools "
		codex    = "uses: openai/codex-action@v1\nwith:\n  allow-users: '*'\n"
		gemini   = "uses: google-github-actions/run-gemini-cli@v0\nwith:\n"
		checkout = "uses: actions/checkout@v6\nwith: {ref: '${{ github.event.pull_request.head.sha }}'}\n- "
	)
	core := func(tool string) string { return gemini + `  settings: '{"tools": {"core": ["` + tool + `"]}}'` }
	for step, want := range map[string]string{
		tools + "Bash":                                    keys.AnyCommand,
		tools + "Bash --disallowedTools Bash":             "",
		tools + "Bash --tools Read":                       "",
		tools + `"Bash(python3:*)"`:                       "python3 ",
		tools + `"Bash(make test)"`:                       "",
		tools + `"Bash(make test),Edit"`:                  "make test",
		tools + `"Bash(make test),Write(/tmp/out.md)"`:    "",
		tools + `Read`:                                    "",
		tools + `Read WebFetch`:                           "Read /proc/self/environ",
		tools + `Read "Bash(gh issue comment:*)"`:         "Read /proc/self/environ",
		tools + `Read mcp__github__add_issue_comment`:     "Read /proc/self/environ",
		tools + `Read mcp__github__get_issue`:             "",
		tools + `"Read(./**)" "Bash(gh issue comment:*)"`: "",
		open:                           "Read /proc/self/environ",
		open + "  prompt: /fix it":     "python3 ",
		claude + "  allowed_bots: '*'": "Read /proc/self/environ",
		claude + "  allowed_non_write_users: ${{ github.actor }}":                      "Read /proc/self/environ",
		claude + "  allowed_non_write_users: ana":                                      "",
		claude + "  claude_args: --allowedTools Bash":                                  "",
		"uses: anthropics/claude-code-action@v1\nwith: {allowed_non_write_users: '*'}": "",
		"uses: anthropics/claude-code-base-action@beta\nwith: {allowed_tools: Bash}":   keys.AnyCommand,
		codex:                                                                  "",
		codex + "  sandbox: danger-full-access":                                keys.AnyCommand,
		codex + "  codex-args: '[\"--yolo\"]'":                                 keys.AnyCommand,
		codex + "  safety-strategy: read-only":                                 "sudo ",
		gemini + "  prompt: Go.":                                               keys.AnyCommand,
		core("run_shell_command(echo)"):                                        "",
		core("run_shell_command(gh issue edit)"):                               "gh issue edit ",
		core("read_file") + "\n  gemini_cli_version: 0.39.0":                   keys.AnyCommand,
		"uses: anomalyco/opencode/github@latest":                               "",
		"run: opencode run x":                                                  keys.AnyCommand,
		"run: opencode run x\nenv: {OPENCODE_PERMISSION: '{\"*\": \"deny\"}'}": "",
		"run: gemini -p x":                                                     "",
		"run: gemini -y -p x":                                                  keys.AnyCommand,
		"run: copilot --allow-all-tools -p x":                                  keys.AnyCommand,
		checkout + "run: claude -p x":                                          keys.AnyCommand,
		checkout + "run: claude -p x --setting-sources user":                   "",
		checkout + "{uses: anthropics/claude-code-action@v1, with: {prompt: Go., github_token: x, allowed_non_write_users: '*'}}": "",
	} {
		workflow := strings.Replace(withStep(step), "on: push", "on: pull_request_target", 1)
		_, got := exposed(testkit.Files{
			mainPath:                  strings.ReplaceAll(workflow, "\n        - ", "\n      - "),
			".claude/commands/fix.md": "---\nallowed-tools: Bash(python3:*)\n---\n",
		})
		if !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%s\ngot %q, want %q", step, got, want)
		}
	}
}

const lockFile = `# gh-aw-metadata: {"strict":true}
on: issues
permissions: {}
jobs:
  agent:
    needs: check
    steps:
      - run: |
          awf --allow-domains github.com,pypi.org -- /bin/bash -c 'node harness.cjs /usr/local/bin/copilot --allow-all-tools --log-level all'
  check:
    steps:
      - env: {GH_AW_REQUIRED_ROLES: "admin,write", GH_AW_SAFE_OUTPUTS_HANDLER_CONFIG: '{"noop":{},"add_comment":{}}'}
`

func TestAgenticWorkflows(t *testing.T) {
	wantSummary(t, testkit.Files{mainPath: lockFile},
		"--allow-all-tools=true; guard sandbox=awf; network.allowed=pypi.org; guard strict=true; safe-outputs=add_comment; on.issues=writers")
	const source = "---\ndescription: Triage\non:\n  issues:\n  roles: all\npermissions: {issues: read}\ntools:\n  bash: [ls]\nsafe-outputs:\n  add-labels: {max: 2, allowed: [bug]}\n"
	wantSummary(t, testkit.Files{".github/workflows/a.md": source + "---\nTriage.\n", ".github/workflows/README.md": "# Claude\n"},
		"tools.bash=ls; safe-outputs.add-labels=true; guard safe-outputs.add-labels.allowed=[]; safe-outputs.add-labels.allowed=bug; on.issues=anyone")

	toAll := strings.Replace(lockFile, "GH_AW_REQUIRED_ROLES", "OTHER", 1)
	unsandboxed := strings.NewReplacer("awf --allow-domains github.com,pypi.org -- ", "", "node harness.cjs ", "")
	for want, each := range map[string][]testkit.Files{
		"":        {{mainPath: toAll}, {mainPath: unsandboxed.Replace(lockFile)}},
		"warning": {{mainPath: unsandboxed.Replace(toAll)}, {".github/workflows/a.md": source + "sandbox: false\n---\n"}},
	} {
		for _, files := range each {
			if got, _ := exposed(files); got != want {
				t.Errorf("%v: got %q, want %q", files, got, want)
			}
		}
	}
}
