package policy

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

// answers is what the gate asks about a skill.
type answers struct {
	Assessments []agent.Assessment
	Problems    []agent.Problem
	Breaches    []agent.Breach
	Gaps        []agent.Gap
	Changes     []agent.Change
	Roles       []agent.Role
}

func answersOf(t *rapid.T, p, before *Policy) (all answers) {
	errs := make([]error, 5)
	all.Assessments, errs[0] = p.Assess()
	all.Problems, errs[1] = p.Lint()
	all.Breaches, errs[2] = p.Breaches(agent.Demand{Text: "Bash(git push *)"})
	all.Gaps, errs[3] = p.Gaps(agent.Listed(agent.Deny, "Bash(git push *)", "Read(src/**)"))
	all.Changes, errs[4] = p.Changes(before)
	if slices.ContainsFunc(errs, func(err error) bool { return err != nil }) {
		t.Fatal(errs)
	}
	for _, r := range p.file.Rules {
		all.Roles = append(all.Roles, p.Role(r.Text, r.Verdict))
	}
	return all
}

func TestSharedSettingsGiveTheSameAnswers(t *testing.T) {
	texts := rapid.SampledFrom([]string{
		"Bash", "Bash(git *)", "Bash(git push *)", "Bash(git push:*)", "Bash(git push)", "Bash(git push * --force)", "Bash(nohup *)",
		"Read", "Read(src/**)", "Read(!src/a)", "Edit(src/**)", "Edit(!src/a)", "Read(~/.ssh/**)",
		"WebFetch(domain:*.a.com)", "WebFetch(domain:b.a.com)", "Skill(a)", "PowerShell(git *)", "mcp__a",
	})
	rulesIn := func(t *rapid.T, file string) []agent.Rule {
		var rules []agent.Rule
		for list := agent.Allow; list <= agent.Deny; list++ {
			rules = append(rules, agent.Listed(list, rapid.SliceOfN(texts, 0, 3).Draw(t, list.String())...)...)
		}
		for i := range rules {
			rules[i].Span.File, rules[i].Span.Line = file, i+1
		}
		return rules
	}
	rapid.Check(t, func(t *rapid.T) {
		config := eval.Config{Rules: rulesIn(t, sharedFile)}
		settings := New(config, &agent.File{}, tier.Builtin())
		alone := func(skill *agent.File) *Policy {
			return New(eval.Config{Rules: slices.Concat(config.Rules, skill.Rules)}, skill, tier.Builtin())
		}
		old := &agent.File{Path: skillFile, Rules: rulesIn(t, skillFile)}
		skill := &agent.File{Path: skillFile, Rules: rulesIn(t, skillFile)}
		want, got := answersOf(t, alone(skill), alone(old)), answersOf(t, settings.With(skill), settings.With(old))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	})
}
