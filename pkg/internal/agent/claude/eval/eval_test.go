package eval_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

const allow, ask, deny = agent.Allow, agent.Ask, agent.Deny

// rules reads lines such as "deny Bash(rm *)".
func rules(lines ...string) []agent.Rule {
	list := make([]agent.Rule, len(lines))
	for i, line := range lines {
		verdict, text, _ := strings.Cut(line, " ")
		list[i].Text = text
		if err := list[i].Verdict.UnmarshalText([]byte(verdict)); err != nil {
			panic(err)
		}
	}
	return list
}

func TestDecideExplainsEachPart(t *testing.T) {
	list := rules("allow Bash(git *)", "allow Bash(git push:*)", "deny Bash(git push --force *)", "allow Bash(go test *)", "deny Read(.env)")
	decision := eval.New(eval.Config{Rules: list}, tier.Builtin()).Decide(agent.Call{
		Input: "timeout 5 go test ./... 2>&1 | tail -3 && git push --force; cat .env; frob > out",
	})
	want := agent.Decision{Verdict: deny, Tier: tier.Destructive, Parts: []agent.Part{
		{Text: "timeout 5 go test ./... 2>&1", Verdict: allow, Tier: tier.Workspace, Rule: &list[3], Matches: list[3:4]},
		{Text: "tail -3", Verdict: allow, Tier: tier.ReadOnly, Reason: "the client knows it to be read-only"},
		{Text: "git push --force", Verdict: deny, Tier: tier.Destructive, Rule: &list[2], Matches: list[:3]},
		{Text: "cat .env", Verdict: deny, Tier: tier.Builtin().Command("cat .env").Tier, Rule: &list[4], Matches: list[4:]},
		{Text: "frob > out", Verdict: ask, Tier: tier.Unclassified, Reason: "it writes out, which no Edit rule allows"},
	}}
	if diff := cmp.Diff(want, decision); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// These are the calls and settings that the recordings cannot hold.
func TestVerdicts(t *testing.T) {
	with := func(lines ...string) eval.Config { return eval.Config{Rules: rules(lines...)} }
	anchored := with("deny Read(/keys/**)", "deny Read(~/.ssh/**)")
	twoFiles := with("deny Read(.env*)", "deny Read(!.env.local)")
	twoFiles.Rules[1].Span = finding.Span{File: ".claude/settings.local.json"}
	blocked := eval.Config{Rules: rules("allow Read", "allow Write"), BlockReadsOutside: true, BlockWritesOutside: true}
	for _, test := range []struct {
		config      eval.Config
		tool, input string
		want        agent.Verdict
	}{
		{with("deny Edit(gen/**)"), "Edit", "lib/gen/a.go", deny},
		{with("deny Edit(/gen/**)"), "Edit", "lib/gen/a.go", ask},
		{with("allow Edit"), "Edit", "~/notes.md", allow},
		{with("allow Edit(*)"), "Edit", "~/notes.md", ask},
		{with("allow Edit(**)", "deny Read(*.ipynb)"), "NotebookEdit", "a.ipynb", allow},
		{with("deny Read(keys/)"), "Grep", "keys", deny},
		{with("deny Read(keys/*)"), "Grep", "keys", allow},
		{with("deny Grep(keys/**)"), "Grep", "keys", allow},
		{with("deny Read(/etc/acme/**)", "allow Read"), "Read", "/etc/acme/key", allow},
		{with("deny Read(//etc/acme/**)", "allow Read"), "Read", "/etc/acme/key", deny},
		{twoFiles, "Read", ".env.local", deny},
		{anchored, "Read", agent.Root + "/keys/a", deny},
		{anchored, "Read", agent.Root + "2/keys/a", ask},
		{anchored, "Read", agent.Home + "/.ssh/id", deny},
		{anchored, "", "cat " + agent.Root + "/README.md", allow},
		{blocked, "Read", "/etc/hosts", deny},
		{blocked, "Write", "/tmp/a", deny},
		{blocked, "Write", "a", allow},

		{with(), "Agent", "reviewer", allow},
		{with("deny Task(reviewer)"), "Agent", "reviewer", deny},
		{with("deny Agent(reviewer)"), "Task", "planner", allow},
		{with("deny Agent(model:opus)"), "Agent", "planner", allow},
		{with("deny Cron*"), "CronCreate", "", deny},
		{with(), "WebSearch", "go", ask},
		{with(), "NewTool", "", ask},
		{with("allow NewTool"), "NewTool", "", allow},
		{with("allow mcp__workspace", "deny Bash"), "mcp__workspace__bash", "", deny},
		{with("allow Bash(make *)"), "Monitor", "make watch", allow},
		{with("allow WebFetch(domain:*.acme.test)"), "WebFetch", "docs.acme.test", allow},
		{with("allow Skill(ship *)"), "Skill", "/ship now", allow},

		{with("allow PowerShell(Remove-Item *)"), "PowerShell", "RM  a; gci | measure", allow},
		{with("allow PowerShell(git *)"), "PowerShell", "git add 'a;b' && frob", ask},
		{with("allow PowerShell", "deny PowerShell(del:*)"), "PowerShell", "ls | Remove-Item -Recurse", deny},
		{with("allow Bash"), "PowerShell", "frob", ask},

		{with("allow Bash(frob *)"), "", "frob " + strings.Repeat("a", 10000), ask},
		{with("allow Bash", "deny Bash(frob *)"), "", strings.Repeat("$(", 5000) + "frob a", deny},
		{with(), "", "", ask},
	} {
		if got := eval.New(test.config, nil).Verdict(agent.Call{Tool: test.tool, Input: test.input}); got != test.want {
			t.Errorf("%s %.40q under %v: got %s, want %s", test.tool, test.input, test.config.Rules, got, test.want)
		}
	}
}

func TestRulesThatShareTheirStart(t *testing.T) {
	lines := []string{"allow Bash(a *)", "ask Bash(a * y)"}
	for i := range 200 {
		lines = append(lines, fmt.Sprintf("deny Bash(a *--flag%d *)", i))
	}
	evaluator := eval.New(eval.Config{Rules: rules(lines...)}, nil)
	for input, want := range map[string]agent.Verdict{"a b --flag0 c": deny, "a --flag199 c": deny, "a --flag200 c": allow, "a b y": ask} {
		if got := evaluator.Verdict(agent.Call{Input: input}); got != want {
			t.Errorf("%s: got %s, want %s", input, got, want)
		}
	}
}

func FuzzDecide(f *testing.F) {
	for _, line := range []string{
		"CI=1 timeout 5 git push -f 2>&1 | tail", "for i in 1; do a | b; done > c", "git commit -m \"$(cat <<'E'\na\nE\n)\"", "A=$(a); b \"c $A\"",
		"sudo -u a env -S 'b c'", "cd a && rm -rf ../*", "[[ -f $(a) ]] || time ! b &", "a 'b", "time", "find . -path", "sh -c 'rm -rf ~'", "a <<E\n`b`\nE",
	} {
		f.Add(line, "Bash(git push *)")
	}
	f.Fuzz(func(t *testing.T, input, guard string) {
		open := rules("allow Bash(git *)", "allow Bash(a *)", "allow Edit(src/**)", "ask Read(*.pem)")
		before := eval.New(eval.Config{Rules: open}, tier.Builtin())
		after := eval.New(eval.Config{Rules: append(open, agent.Rule{Text: guard, Verdict: deny})}, tier.Builtin())
		for _, tool := range []string{"Bash", "PowerShell", "Read", "Write", "WebFetch", "Skill"} {
			call := agent.Call{Tool: tool, Input: input}
			decision := after.Decide(call)
			strictest := allow
			for _, part := range decision.Parts {
				if strictest = max(strictest, part.Verdict); part.Rule == nil && part.Reason == "" {
					t.Fatalf("%s: %q has neither a rule nor a reason", tool, part.Text)
				}
			}
			if len(decision.Parts) == 0 || decision.Verdict != strictest || decision.Verdict != after.Verdict(call) {
				t.Fatalf("%s: the verdict %s does not follow from %+v", tool, decision.Verdict, decision.Parts)
			}
			if decision.Verdict < before.Verdict(call) {
				t.Fatalf("%s: one more deny loosened the verdict to %s", tool, decision.Verdict)
			}
		}
	})
}

func manyRules(count int) []agent.Rule {
	shapes := []string{"allow Bash(tool%d run:*)", "deny Bash(tool5 * drop%d)", "deny Read(keys%d/**)", "allow Edit(src/**/*.x%d)", "allow WebFetch(domain:*.h%d.test)"}
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf(shapes[i%len(shapes)], i)
	}
	return rules(lines...)
}

func BenchmarkVerdict(b *testing.B) {
	for _, count := range []int{150, 1000, 10000} {
		evaluator := eval.New(eval.Config{Rules: manyRules(count)}, nil)
		for _, call := range []agent.Call{{Tool: "Bash", Input: "tool5 run a 2>&1 | tail -20"}, {Tool: "Write", Input: "src/a/b.x8"}} {
			b.Run(fmt.Sprintf("%s/%d", call.Tool, count), func(b *testing.B) {
				evaluator.Verdict(call) // builds the indexes
				for b.Loop() {
					evaluator.Verdict(call)
				}
			})
		}
	}
}

func BenchmarkFirstVerdict(b *testing.B) {
	for _, count := range []int{150, 1000, 10000} {
		config := eval.Config{Rules: manyRules(count)}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				eval.New(config, nil).Verdict(agent.Call{Input: "ls"})
			}
		})
	}
}
