package workflow

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude"
	"github.com/permgate/permgate/pkg/internal/agent/opencode"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const mainPath = ".github/workflows/agent.yml"

func read(files testkit.Files) []*agent.File {
	source := agent.Source{Files: snapshot.FromFiles(files), Catalogue: tier.Builtin(), Agents: agent.Registry{claude.Descriptor, opencode.Descriptor, Descriptor}}
	return Reader{}.Read(source, collect.Where(source.Files.Paths(), Reader{}.Owns))
}

func indent(block string, spaces int) string {
	margin := strings.Repeat(" ", spaces)
	return margin + strings.ReplaceAll(block, "\n", "\n"+margin) + "\n"
}

// withStep returns a workflow of one job. The step starts on line 6.
func withStep(step string) string {
	return "on: push\npermissions: {}\njobs:\n  a:\n    steps:\n      - " + indent(step, 8)[8:]
}

// withArgs returns a workflow that gives Claude's action some claude_args, from line 11 on.
func withArgs(ref, args string) string {
	return withStep("uses: anthropics/claude-code-action@" + ref + "\nwith:\n  prompt: Go.\n  github_token: ${{ github.token }}\n  claude_args: |\n" + indent(args, 4))
}

func withRun(script string) string { return withStep("run: |\n" + indent(script, 2)) }

// summary lists the rules, the items other than the start itself, and the problems.
func summary(files []*agent.File) []string {
	var lines []string
	for _, file := range files {
		for _, rule := range file.Rules {
			lines = append(lines, rule.Verdict.String()+" "+rule.Text)
		}
		for _, item := range file.Items[min(1, len(file.Items)):] {
			subject, _, _ := strings.Cut(item.Subject(file.Key()), " from v1:")
			if item.Guards && !item.Grants {
				subject = "guard " + subject
			}
			lines = append(lines, subject)
		}
		for _, problem := range file.Problems {
			lines = append(lines, fmt.Sprintf("%s %s", problem.Kind, problem.Subject))
		}
	}
	return lines
}

func wantSummary(t *testing.T, files testkit.Files, want string) {
	t.Helper()
	if diff := cmp.Diff(want, strings.Join(summary(read(files)), "; ")); diff != "" {
		t.Errorf("%s\n(-want +got)\n%s", files[mainPath], diff)
	}
}

const bypass = "permissions.defaultMode=bypassPermissions"

func TestClaudeArgsAreSplitAsTheActionDoes(t *testing.T) {
	flags := strings.NewReplacer("<A>", "--allowedTools", "<D>", "--disallowedTools")
	for args, want := range map[string]string{
		`<A> Read Grep --allowed-tools Edit`: "allow Read; allow Grep; allow Edit",
		`<A> "Read Bash"`:                    "allow Read; allow Bash",
		`<A>=Bash`:                           "allow Bash",
		`<A> "Bash(touch m a,b)"`:            "allow Bash(touch m a,b)",
		`<A> Bash(gh:*)`:                     "allow Bash(gh:*)",
		`<A> Bash(touch m)`:                  "allow Bash(touch,m); dead-rule Bash(touch m)",
		`<A> "Bash($T *)"`:                   "allow Bash( *)",
		`<A> "Bash($T)"`:                     "allow Bash",
		`<A> 'Bash($T *)'`:                   "allow Bash($T *)",
		"<A> Bash # why\n<D> Bash(touch:*)":  "allow Bash; dead-rule Bash(touch:*)",
		"<A> Read \\\n<D> Bash":              "allow Read; deny Bash",
		`<D> Bash <D> ""`:                    "dead-rule Bash",
		`<A> "Read <D> Bash`:                 "allow Read; deny Bash",
		`<A> '["Bash","Read"]'`:              "",
		`<A> Read -p Bash`:                   "allow Read; allow Bash",
		`--append-system-prompt "--dangerously-skip-permissions"`:                             bypass,
		`--append-system-prompt it's <D> Bash 'x'`:                                            "dead-rule Bash",
		`--mcp-config '{"mcpServers":{"a":{"url":"https://a.example"}}}' --mcp-config m.json`: "server:a; mcp-no-auth server:a",

		"# <A> Bash\n<A> Read":                         "allow Read",
		"<A> Read # <D> Bash":                          "allow Read",
		"<D> Edit # why\n  Bash":                       "deny Edit; dead-rule Bash",
		"<D> \\\n Bash":                                "dead-rule Bash",
		"<D> Bash(git push:*)":                         "deny Bash(git,push:*); dead-rule Bash(git push:*)",
		`--append-system-prompt "Never pass <D> Bash"`: "",
		"--model opus --max-turns 3":                   "",
		"--mcp-config m.json":                          "server:m; mcp-no-auth server:m",
		"--mcp-config /tmp/m.json":                     "--mcp-config=/tmp/m.json",
		"--permission-mode bypassPermissions --permission-mode acceptEdits": "permissions.defaultMode=acceptEdits",
		"--tools Read,Grep": "guard --tools=[]; --tools=Read; --tools=Grep",
		"--brand-new x":     "--brand-new=x",
		`--settings '{"permissions":{"allow":["Bash"]}}'`: "allow Bash",

		`<A> "Bash(gh pr view ${{ github.event.number }}:*)"`:  "allow Bash(gh pr view %github.event.number%:*)",
		`<A> "Bash(ls ${{ vars.X }})"`:                         "allow Bash(ls %vars.X%); arguments=${{ vars.X }}",
		`<A> "Read,${{ vars.MORE }}"`:                          "allow Read; arguments=${{ vars.MORE }}",
		`${{ vars.ARGS }}`:                                     "arguments=${{ vars.ARGS }}",
		`--model ${{ vars.M || 'a # b' }} <D> Bash`:            "deny Bash; arguments=${{ vars.M || 'a # b' }}",
		`--append-system-prompt "In ${{ github.repository }}"`: "",
		`${{ '<A> Bash' }}`:                                    "allow Bash",
	} {
		wantSummary(t, testkit.Files{mainPath: withArgs("v1", flags.Replace(args)), "m.json": `{"mcpServers":{"m":{"url":"https://m.example"}}}`}, want)
	}
}

func TestErasedVariableAllowsAnyCommand(t *testing.T) {
	for _, rule := range []string{"Bash($T *)", "Bash($T)"} {
		file := read(testkit.Files{mainPath: withArgs("v1", `--allowedTools "`+rule+`"`)})[0]
		if got := file.Policy.Decide(agent.Call{Kind: agent.Shell, Input: "touch m"}).Verdict; got != agent.Allow {
			t.Errorf("%s: touch m gets %s", rule, got)
		}
	}
}

func TestVersionsOfClaudesAction(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	for ref, want := range map[string]string{
		"v1.0.148":             "allow Bash",
		"v1.0.149":             "allow Bash(gh:*)",
		commit:                 "allow Bash(gh:*); dead-rule Bash(gh:*)",
		commit + " # v1.0.100": "allow Bash",
		"beta":                 "mode=beta",
	} {
		wantSummary(t, testkit.Files{mainPath: withArgs(ref, "--allowedTools Bash(gh:*)")}, want)
	}
	const lists = "\nwith:\n  github_token: ${{ secrets.GITHUB_TOKEN }}\n  allowed_tools: |\n    Bash(make) # builds\n    Edit,Grep\n  disallowed_tools: WebFetch"
	for ref, want := range map[string]string{
		"beta": "allow Bash(make); allow Edit; allow Grep; deny WebFetch; mode=beta",
		"v1":   "mode=tag; dead-rule WebFetch",
		commit: "allow Bash(make); allow Edit; allow Grep; mode=tag; dead-rule WebFetch",
	} {
		wantSummary(t, testkit.Files{mainPath: withStep("uses: Anthropics/Claude-Code-Action@" + ref + lists)}, want)
	}
}

func TestRunLines(t *testing.T) {
	for script, want := range map[string]string{
		`claude -p "Fix it" --dangerously-skip-permissions`:                                          bypass,
		"cat a | CI=1 timeout 9 npx -y @anthropic-ai/claude-code@2 \\\n -p --allowedTools Edit Bash": "allow Edit; allow Bash",
		`OUT=$(~/.local/bin/claude -p x --permission-mode=bypassPermissions)`:                        bypass,
		`bash -c 'claude -p x --allowedTools "Bash(ls)"'`:                                            "allow Bash(ls)",
		"F=--dangerously-skip-permissions\nclaude -p x $F":                                           bypass,
		"F=a\nF=b\nclaude -p x $F":                                                                   "run=$F",
		"A=(--model x)\nclaude -p x \"${A[@]}\"":                                                     "run=${A[@]}",
		`claude -p "$(cat prompt.md)" --model "$MODEL"`:                                              "",
		`claude -p "Do $TASK" --allowedTools "$TOOLS"`:                                               "run=$TOOLS",
		`claude -p "Fix ${{ github.event.issue.title }}"`:                                            "run=${{ github.event.issue.title }}",
		"echo '{}' > ~/.claude/settings.json\nclaude -p x":                                           "prepared-by=a script",
		"claude -p x --dangerously-skip-permissions `\n  --verbose (":                                "run=a script that is not Bash",
		`codex exec --dangerously-bypass-approvals-and-sandbox "Fix it"`:                             "--dangerously-bypass-approvals-and-sandbox=true",
		`copilot -p x --allow-tool 'shell(git:*)' write --deny-tool 'shell(git push)'`:               "allow shell(git:*); allow write; deny shell(git push)",
		`COPILOT_ALLOW_ALL=true copilot -p x`:                                                        "COPILOT_ALLOW_ALL=true",
		`cursor-agent -p x --force --model auto`:                                                     "--force=true",
	} {
		files := testkit.Files{mainPath: withRun(script)}
		if wantSummary(t, files, want); len(read(files)) != 1 {
			t.Errorf("%s: want one configuration", script)
		}
	}
}

func TestWhatStartsNoAgent(t *testing.T) {
	for _, workflow := range []string{
		withRun("npm install -g @anthropic-ai/claude-code\nclaude --version\nwhich claude\ncommand -v codex"),
		withRun(`echo "claude -p --dangerously-skip-permissions"`),
		withRun("copilot svc deploy --force"),
		withRun("cat <<'E'\ngemini --yolo\nE"),
		withRun("agent --force"),
		withStep("uses: someone/claude-code-action@v1"),
		"name: Thanks to Claude\njobs: [\n",
		"\tbroken",
	} {
		if files := read(testkit.Files{mainPath: workflow}); len(files) > 0 {
			t.Errorf("%s\ngot %s %q", workflow, files[0].Key(), summary(files))
		}
	}
}

func TestBrokenWorkflowWithAnAgent(t *testing.T) {
	const action = "runs:\n  using: composite\n  steps:\n    - run: claude -p x\n   bad: ["
	utf16 := "\xff\xfe" + strings.Join(strings.Split(withRun("claude -p x"), ""), "\x00") + "\x00"
	for want, files := range map[string]testkit.Files{
		mainPath + ":13":  {mainPath: withArgs("v1", "x") + "     ]: ["},
		mainPath + ":1":   {mainPath: utf16},
		mainPath + ":9":   {mainPath: withStep("uses: anthropics/claude-code-action@v1\nwith:\n  settings: |\n    {\"a\": 1,}")},
		"ci/action.yml:1": {mainPath: withStep("uses: ./ci"), "ci/action.yml": action},
		"ci/a.json:2":     {mainPath: withArgs("v1", "--settings ci/a.json"), "ci/a.json": "{\n,}"},
	} {
		file := read(files)[0]
		if err := file.Defect(); !file.Broken || err == nil || !strings.HasPrefix(err.Error(), want+":") {
			t.Errorf("want a defect at %s, got %v", want, err)
		}
	}
}

func TestRulesStandOnTheirWords(t *testing.T) {
	const action = "inputs:\n  more:\n    default: Grep\nruns:\n  using: composite\n  steps:\n    - run: claude -p x --allowedTools \"Edit,${{ inputs.tools }}\" ${{ inputs.more }}\n"
	for _, files := range []testkit.Files{
		{mainPath: withArgs("v1", "--model é\n--allowedTools \"Bash(git push:*),Edit\"\n  Grep")},
		{mainPath: strings.ReplaceAll(withArgs("v1", "--allowedTools 'Bash(git push:*)' Edit\n Grep"), "\n", "\r\n")},
		{mainPath: withStep("uses: anthropics/claude-code-action@v1\nwith:\n  claude_args: \"--allowedTools \\\"Bash(git push:*),Edit\\\"\n    Grep\"")},
		{mainPath: withStep("uses: anthropics/claude-code-action@v1\nwith:\n  settings: >\n    {\"permissions\":\n    {\"allow\": [\"Bash(git push:*)\", \"Edit\", \"Grep\"]}}")},
		{mainPath: withStep("uses: ./ci\nwith: {tools: \"Bash(git push:*)\"}"), "ci/action.yml": action},
	} {
		rules := read(files)[0].Rules
		if len(rules) != 3 {
			t.Errorf("%s\ngot %v", files[mainPath], rules)
		}
		for _, rule := range rules {
			line := []rune(strings.Split(files[rule.Span.File], "\n")[rule.Span.Line-1])
			if marked := string(line[rule.Span.Column-1 : rule.Span.EndColumn-1]); strings.Trim(marked, `"`) != rule.Text {
				t.Errorf("%s is marked as %q in\n%s", rule.Text, marked, files[rule.Span.File])
			}
		}
	}
}

func TestCallsEnd(t *testing.T) {
	calls := func(name string) string { return "    uses: ./.github/workflows/" + name + ".yml\n" }
	cycle := testkit.Files{
		mainPath:                  "on: [push, workflow_call]\njobs:\n  a:\n" + calls("b"),
		".github/workflows/b.yml": "on: workflow_call\npermissions: {}\njobs:\n  a:\n" + calls("agent") + "  b:\n    needs: b\n    steps:\n      - uses: ./ci\n",
		"ci/action.yml":           "runs:\n  steps:\n    - uses: ./ci\n    - run: claude -p x --allowedTools Edit\n",
	}
	if got := agent.Keys(read(cycle)); !cmp.Equal(got, []string{".github/workflows/b.yml#b/claude"}) {
		t.Errorf("got %q", got)
	}

	doubling := "env:\n  V0: " + strings.Repeat("x", 100) + "\n"
	for i := range 40 {
		doubling += fmt.Sprintf("  V%d: ${{ env.V%d }}${{ env.V%[2]d }}\n", i+1, i)
	}
	if file := read(testkit.Files{mainPath: doubling + withArgs("v1", "${{ env.V40 }}")})[0]; !file.Broken {
		t.Errorf("an expansion without end was accepted: %q", summary([]*agent.File{file}))
	}
}

func FuzzWorkflow(f *testing.F) {
	for _, seed := range []string{`--allowedTools "Bash(a b)" # c`, `--settings '{"env":{"A":${{ a }}}}'`, `$(a) "${B[@]}" it's \`, "${{ a || 'b' }}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, args string) {
		for _, workflow := range []string{
			withArgs("v1", args), withArgs("v1.0.1", args), withRun("claude " + args), withRun(args + " codex " + args),
			"on: issues\n" + withStep("if: |\n" + indent(args, 2) + "uses: google-github-actions/run-gemini-cli@v0\nwith:\n  settings: |\n" + indent(args, 4))[len("on: push\n"):],
		} {
			for _, file := range read(testkit.Files{mainPath: workflow}) {
				for _, rule := range file.Rules {
					if rule.Span.File != mainPath || rule.Span.Line < 6 {
						t.Errorf("%s stands at %v", rule.Text, rule.Span)
					}
				}
			}
		}
	})
}
