package lastmatch_test

import (
	"fmt"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/agent/notation"
	"github.com/permgate/permgate/pkg/internal/agent/opencode"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
)

// This is the example of the package's documentation.
func Example() {
	const content = `{"permission": {"bash": {"*": "ask", "git push -f *": "deny", "git *": "allow"}}}`
	source := agent.Source{Files: snapshot.FromFiles(map[string]string{"opencode.json": content}), Catalogue: tier.Builtin()}
	file := opencode.Descriptor.Reader.Read(source, []string{"opencode.json"})[0]
	policy := file.Policy.(lastmatch.Policy)

	decision := policy.Decide(agent.Call{Input: "git push -f"})
	fmt.Println("Decide:", decision.Verdict, "by", decision.Parts[0].Rule.Text)

	for _, problem := range must(policy.Lint()) {
		fmt.Println("Lint:", problem.Message)
	}
	for _, assessment := range must(policy.Assess()) {
		fmt.Printf("Assess: %s is tier %d\n", assessment.Rule.Text, assessment.Tier)
	}
	for _, breach := range must(policy.Breaches(notation.Demand("Bash(git push *)", finding.Span{}))) {
		fmt.Println("Breaches:", breach.Rule.Text, "allows", breach.Example.Input)
	}
	reviewed := policy.WithReviewed(func(string) []agent.OrderedRule {
		return []agent.OrderedRule{*file.Rules[0].Ordered, *file.Rules[1].Ordered}
	})
	for _, change := range must(policy.Changes(reviewed)) {
		fmt.Println("Changes:", change.Subject, "turns", change.Before, "into", change.After, "for", change.Example.Input)
	}
	fmt.Println("Repair:", must(policy.Repair([]byte(content), agent.Wishes{})).Done[0])

	// Output:
	// Decide: allow by bash(git *)
	// Lint: bash(git push -f *) never wins: bash(git *) on line 1 comes later, so the verdict is allow, not deny
	// Assess: bash(git *) is tier 4
	// Breaches: bash(git *) allows git push --force origin main
	// Changes: bash(git *) turns deny into allow for git push -f x
	// Repair: moved bash(git push -f *) after bash(git *)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
