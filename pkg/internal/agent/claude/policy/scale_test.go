package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/parallel"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// manyRules returns count distinct rules of every common shape. Those with another mark differ.
func manyRules(count int, mark string) []agent.Rule {
	shapes := []string{
		"allow Bash(tool%d run *)", "allow Bash(npm run task%d)", "allow Bash(make target%d:*)", "allow Bash(./scripts/s%d.sh *)", "allow mcp__server__get_%d",
		"allow WebFetch(domain:docs%d.example.com)", "allow Edit(src/part%d/**)", "ask Bash(deploy%d *)", "deny Read(secret%d/**)", "deny Bash(tool * --force%d*)",
	}
	var rules []agent.Rule
	for i := range count {
		rules = append(rules, rulesOf(sharedFile, fmt.Sprintf(strings.Replace(shapes[i%len(shapes)], "%d", "%d"+mark, 1), i))...)
		rules[i].Span.Line = i + 1
	}
	return rules
}

func BenchmarkPolicy(b *testing.B) {
	for _, count := range []int{150, 1000, 10000} {
		rules, others := manyRules(count, ""), manyRules(count, "b")
		guards := func(rules []agent.Rule) []agent.Rule {
			return slices.DeleteFunc(slices.Clone(rules), func(r agent.Rule) bool { return r.Verdict == agent.Allow })
		}
		allows := func(rules []agent.Rule) (texts []string) {
			for _, r := range rules {
				if r.Verdict == agent.Allow {
					texts = append(texts, r.Text)
				}
			}
			return texts
		}
		for _, task := range []struct {
			name string
			run  func(*Policy) error
		}{
			{"assess", func(p *Policy) error { return errorOf(p.Assess()) }},
			{"lint", func(p *Policy) error { return errorOf(p.Lint()) }},
			{"no-gaps", func(p *Policy) error { return errorOf(p.Gaps(guards(rules))) }},
			{"all-gaps", func(p *Policy) error { return errorOf(p.Gaps(guards(others))) }},
			{"coverage", func(p *Policy) error { return errorOf(p.Coverage(allows(rules), allows(others))) }},
			{"all-changed", func(p *Policy) error { return errorOf(p.Changes(policyWith(others))) }},
			{"never", func(p *Policy) error { return errorOf(p.Breaches(agent.Demand{Text: "Bash(terraform destroy *)"})) }},
			{"never-path", func(p *Policy) error { return errorOf(p.Breaches(agent.Demand{Text: "Read(~/.ssh/**)"})) }},
		} {
			b.Run(fmt.Sprintf("%s/%d", task.name, count), func(b *testing.B) {
				for b.Loop() {
					if err := task.run(policyWith(rules)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// A policy builds its indexes on first use, which may come from all cores at once. Run this with -race.
func TestDecideIsSafeSideBySide(t *testing.T) {
	p := policyWith(manyRules(1000, ""))
	parallel.Each(8, func(i int) {
		for call, want := range map[agent.Call]agent.Verdict{
			bash(fmt.Sprintf("tool%d run a", i*10)):                    agent.Allow,
			bash(fmt.Sprintf("tool a --force%d", i*10+9)):              agent.Deny,
			{Tool: "Read", Input: fmt.Sprintf("secret%d/key", i*10+8)}: agent.Deny,
		} {
			if got := p.Decide(call).Verdict; got != want {
				t.Errorf("%s: got %s, want %s", call.Example(), got, want)
			}
		}
	})
}

func errorOf[T any](_ T, err error) error { return err }

func TestHostileWildcardsFailClosed(t *testing.T) {
	marks := strings.Repeat("?", 40)
	gaps, err := policyOf("deny Read(*a" + marks + "*)").Gaps(rulesOf("", "deny Read(*a"+marks+")"))
	if gaps != nil || !errors.Is(err, wildcard.ErrBudget) {
		t.Errorf("gaps: %v, %v", gaps, err)
	}
	one, other := "Bash(a"+strings.Repeat("*a", 400)+"*b*)", "Bash(a"+strings.Repeat("*b", 400)+"*c*)"
	breaches, err := policyOf("allow " + one + " ¦ deny Bash(" + strings.Repeat("*a*b", 200) + "*)").Breaches(agent.Demand{Text: other})
	if breaches != nil || !errors.Is(err, wildcard.ErrBudget) {
		t.Errorf("breaches: %d, %v", len(breaches), err)
	}
}
