package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent/registry"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/output/report"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

const (
	firstStep = `      - run: claude -p x --allowedTools "Bash(make test)" --disallowedTools WebFetch
`
	secondStep = `      - run: claude -p y --allowedTools Edit
`
)

var workflows = testkit.Files{
	".github/workflows/a.yml": `on:
  issue_comment:
permissions: {contents: read, issues: write}
env: {LEVEL: low, TOOLS: Grep}
jobs:
  triage:
    if: github.event.comment.author_association == 'OWNER' || github.actor == 'ana'
    steps:
      - {id: pick, name: Pick, run: echo args=--verbose >> "$GITHUB_OUTPUT"}
      - run: make lint
      - uses: anthropics/claude-code-action@v1.0.190
        env: {NOTE: "${{ secrets.SLACK }}"}
        with:
          anthropic_api_key: ${{ secrets.KEY }}
          github_token: ${{ secrets.GITHUB_TOKEN }}
          prompt: Triage.
          claude_args: --model opus --allowedTools ${{ env.TOOLS }} --max-turns 3 ${{ steps.pick.outputs.args }}
  two:
    steps:
` + firstStep + secondStep + `  call:
    uses: ./.github/workflows/b.yml
    with: {tools: Glob}
    secrets: {token: "${{ secrets.READER }}"}
`,
	".github/workflows/b.yml": `on:
  workflow_call:
jobs:
  called:
    steps:
      - uses: ./ci
        with: {tools: "${{ inputs.tools }}"}
        env: {T: "${{ secrets.token }}"}
`,
	"ci/action.yml": "runs:\n  steps:\n    - run: claude -p x --allowedTools ${{ inputs.tools }} LS\n",
	".github/workflows/c.yml": `on: workflow_dispatch
permissions: write-all
jobs:
  review:
    if: github.actor == 'bo' || github.actor == 'cy'
    steps:
      - uses: openai/codex-action@v1
        with: {safety-strategy: drop-sudo, effort: low}
      - uses: google-github-actions/run-gemini-cli@v0
        with:
          settings: '{"model": {"maxSessionTurns": 5}, "telemetry": {"enabled": ${{ vars.T != 0 }}}, "tools": {"core": ["glob", "read_file"]}}'
`,
}

// edited returns files with the first old text in them replaced.
func edited(t *testing.T, files testkit.Files, old, text string) testkit.Files {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.Contains(files[name], old) {
			return files.With(testkit.Files{name: strings.Replace(files[name], old, text, 1)})
		}
	}
	t.Fatalf("no file holds %q", old)
	return nil
}

func checkFiles(t *testing.T, files, base testkit.Files) *engine.Result {
	t.Helper()
	request := engine.CheckRequest{Target: engine.Target{Tree: engine.Tree{Files: files.FS()}}, FailOn: finding.Error, Lines: finding.Notice}
	if base != nil {
		request.Base.Files = base.FS()
	}
	result, err := engine.Check(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func errorsOf(result *engine.Result) string {
	failed := collect.Where(result.Findings, func(f engine.Finding) bool { return f.Severity == finding.Error })
	return strings.Join(collect.Unique(collect.Map(failed, func(f engine.Finding) string { return f.Check })), " ")
}

func TestEditsOfWorkflows(t *testing.T) {
	tryEdits(t, workflows, []edit{
		{"Triage.", "Label ${{ github.event.issue.title }}.", ""},
		{"opus", "sonnet", ""},
		{"name: Pick", "name: Choose", ""},
		{"make lint", "make vet", ""},
		{"LEVEL: low", "LEVEL: high", ""},
		{"v1.0.190", "v1", ""},
		{"secrets.KEY", "secrets.NEW_KEY", ""},
		{"secrets.GITHUB_TOKEN", "github.token", ""},
		{"  issue_comment:", "  issue_comment:\n  schedule: [{cron: 0 0 * * *}]", ""},
		{"issues: write", "issues: read", ""},
		{"write-all", "{contents: write}", ""},
		{" || github.actor == 'ana'", "", ""},
		{" || github.actor == 'cy'", "", ""},
		{"  two:", "  two:\n    if: github.event.comment.author_association == 'MEMBER'", ""},
		{firstStep + secondStep, secondStep + firstStep, ""},
		{firstStep, "", ""},
		{firstStep, firstStep + firstStep, ""},
		{`"glob", `, "", ""},
		{`"maxSessionTurns": 5`, `"maxSessionTurns": 9`, ""},
		{"effort: low", "effort: high, sandbox: read-only", ""},

		{"TOOLS: Grep", "TOOLS: Bash", grant},
		{"args=--verbose", "args=--dangerously-skip-permissions", grant},
		{"make lint", `echo TOOLS=Bash >> "$GITHUB_ENV"`, grant},
		{"make lint", "cp x ~/.claude/settings.json", grant},
		{"          prompt: Triage.\n", "", grant},
		{"prompt: Triage.", "prompt: Use ${{ secrets.NPM }}.", grant},
		{"prompt: Triage.", "prompt: Triage.\n          show_full_output: true", grant},
		{"prompt: Triage.", "prompt: Triage.\n          brand_new: x", grant},
		{"secrets.SLACK", "secrets.DEPLOY", grant},
		{"secrets.SLACK", "toJSON(secrets)", grant},
		{"secrets.READER", "secrets.WRITER", grant},
		{"secrets.GITHUB_TOKEN", "secrets.ADMIN", grant},
		{"          github_token: ${{ secrets.GITHUB_TOKEN }}\n", "", grant},
		{"LEVEL: low", "ANTHROPIC_BASE_URL: https://proxy.example", grant},
		{"contents: read", "contents: write", grant},
		{"permissions: {contents: read, issues: write}\n", "", grant},
		{"  issue_comment:", "  issue_comment:\n  pull_request_target:", grant},
		{"== 'OWNER'", "== 'MEMBER'", grant + " " + guard},
		{"'ana'", "'mallory'", grant + " " + guard},
		{"'cy'", "'mallory'", guard},
		{"    if: github.actor == 'bo' || github.actor == 'cy'\n", "", guard},
		{"tools: Glob", "tools: Bash", grant},
		{" LS", " Bash", grant},
		{" --disallowedTools WebFetch", "", guard},
		{"--allowedTools Edit", `--allowedTools Edit "Bash(make test)"`, grant},
		{"drop-sudo", "unsafe", grant},
		{`"glob"`, `"glob", "run_shell_command"`, grant},
		{"jobs:\n  review:", "jobs: [\n  review:", "invalid-config"},
	}...)
}

func TestWorkflowsUnderVersion1(t *testing.T) {
	base := workflows.With(testkit.Files{manifest.DefaultPath: "version: 1\n"})
	result := checkFiles(t, base, nil)
	if len(result.Findings) != 1 || result.Findings[0].Check != "outdated-manifest" {
		t.Errorf("got %+v", result.Findings)
	}
	if got := errorsOf(checkFiles(t, edited(t, base, "opus", "sonnet"), base)); got != "" {
		t.Errorf("a new model fails with %s", got)
	}
	if got := errorsOf(checkFiles(t, edited(t, base, "TOOLS: Grep", "TOOLS: Bash"), base)); got != "unreviewed-grant" {
		t.Errorf("a new grant gives %q", got)
	}
}

func TestNeverBindsWhatAnActionAddsByItself(t *testing.T) {
	files := testkit.Files{".github/workflows/a.yml": "on: push\njobs:\n  a:\n    steps:\n      - uses: anthropics/claude-code-action@beta\n"}
	approved := adoptAs(t, format.Latest, registry.All(), files)
	if result := checkFiles(t, files.With(testkit.Files{manifest.DefaultPath: approved}), nil); len(result.Findings) > 0 {
		t.Errorf("the action's own rules were reported: %+v", result.Findings)
	}
	result := checkFiles(t, files.With(testkit.Files{manifest.DefaultPath: approved + "never: [Bash(git push --force *)]\n"}), nil)
	if errorsOf(result) != "never-allowed" || result.Findings[0].Subject != "mode=beta" {
		t.Errorf("got %+v", result.Findings)
	}
}

func TestSecretsInWorkflowsStayMasked(t *testing.T) {
	const password = "hunter2Xq81Lm"
	for _, step := range []string{
		"uses: anthropics/claude-code-action@v1\n        with: {github_token: " + token + "}",
		"uses: anthropics/claude-code-action@v1\n        with:\n          settings: |\n            {\"env\":\n             {\"DB_PASSWORD\": \"" + password + "\"}}",
		"run: claude -p x\n        env: {DB_PASSWORD: " + password + "}",
		"run: cursor-agent --force --api-key " + password + " -p x",
		"run: copilot -p x --db-password " + password,
	} {
		files := testkit.Files{".github/workflows/a.yml": "on: push\njobs:\n  a:\n    steps:\n      - " + step + "\n"}
		result := checkFiles(t, files.With(testkit.Files{manifest.DefaultPath: "version: 2\n"}), nil)
		var shown strings.Builder
		report.Text(&shown, result, report.Options{Verbose: true})
		fmt.Fprint(&shown, *result, adoptAs(t, format.Latest, registry.All(), files))
		if out := shown.String(); strings.Contains(out, token) || strings.Contains(out, password) || !strings.Contains(errorsOf(result), "plaintext-secret") {
			t.Errorf("%s\n%s", step, out)
		}
	}
}
