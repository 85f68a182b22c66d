package policy_test

import (
	"fmt"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/policy"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

// This is the worked example of the package's documentation.
func Example() {
	file := &agent.File{Path: ".claude/settings.json", Main: true}
	rules := []agent.Rule{
		{Verdict: agent.Allow, Text: "Bash(git push *)"},
		{Verdict: agent.Allow, Text: "Bash(git log --oneline *)"},
		{Verdict: agent.Deny, Text: "Bash(git push --force *)"},
		{Verdict: agent.Deny, Text: "Read(.env)"},
	}
	for i := range rules {
		rules[i].Span.File = file.Path
	}
	p := policy.New(eval.Config{Rules: rules}, file, tier.Builtin())

	assessments, err := p.Assess()
	if err != nil {
		panic(err)
	}
	push := assessments[0]
	fmt.Printf("tier: %s is tier %v, as %q runs\n", push.Rule.Text, push.Tier, push.Example.Input)

	approved := []string{"Bash(go test *)", "Bash(git log *)"}
	coverage, err := p.Coverage([]string{rules[1].Text}, approved)
	if err != nil {
		panic(err)
	}
	fmt.Printf("coverage: %s lies within %s\n", rules[1].Text, approved[coverage[0][0]])

	required := []agent.Rule{{Verdict: agent.Deny, Text: "Read(.env*)"}}
	gaps, err := p.Gaps(required)
	if err != nil {
		panic(err)
	}
	fmt.Printf("gap: %s is not met, as %q gets %s\n", required[gaps[0].Required].Text, gaps[0].Example.Example(), gaps[0].Now)

	// Output:
	// tier: Bash(git push *) is tier 4, as "git push origin main -f" runs
	// coverage: Bash(git log --oneline *) lies within Bash(git log *)
	// gap: Read(.env*) is not met, as "Read .env.production" gets allow
}
