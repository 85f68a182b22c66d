package lastmatch_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
)

const (
	misordered = `{"*": "ask", "git status": "allow", "git diff": "allow", "git *": "ask", "rm -rf *": "deny"}`
	ordered    = `{"*": "ask", "git *": "ask", "git status": "allow", "git diff": "allow", "rm -rf *": "deny"}`
)

func lint(t failer, file *agent.File) []agent.Problem {
	t.Helper()
	problems, err := file.Policy.(lastmatch.Policy).Lint()
	if err != nil {
		t.Fatalf("%v", err)
	}
	return problems
}

func TestLint(t *testing.T) {
	shadowed := []string{"shadowed-rule bash(git status)", "shadowed-rule bash(git diff)", "redundant-rule bash(git *)"}
	for _, c := range []struct {
		name, path, content string
		want                []string
	}{
		{"specific before broad", oc, bash(misordered), shadowed[:2]},
		{"specific before broad in pi", piMain, bash(misordered), shadowed[:2]},
		{"broad before specific", oc, bash(ordered), shadowed[2:]},
		{"covered by two later rules together", oc, bash(`{"rm *": "deny", "rm": "ask", "rm ?*": "allow"}`), []string{"shadowed-rule bash(rm *)"}},
		{"restated, then excepted", piMain, permission(`{"path": {".env.*": "deny", "**/.env.*": "deny", "*.example": "allow"}}`), []string{"redundant-rule path(.env.*)"}},
		{"partly overridden", oc, bash(`{"git *": "deny", "git log *": "allow"}`), nil},
		{"top-level star last", oc, permission(`{"edit": "deny", "*": "ask"}`), []string{"shadowed-rule edit(*)"}},
		{"top-level star last in pi", piMain, permission(`{"edit": "deny", "*": "ask"}`), nil},
		{"integer key", oc, bash(`{"*": "ask", "7": "deny"}`), []string{"shadowed-rule bash(7)"}},
		{"only one of two equals is redundant", oc, bash(`{"rm *": "deny", "rm*": "deny"}`), []string{"redundant-rule bash(rm *)"}},
		{"restating a default", oc, permission(`{"edit": "allow", "doom_loop": "ask"}`), nil},
		{"legacy key replaced", oc, `{"tools": {"bash": false}, "permission": {"bash": "ask"}}`, []string{"shadowed-rule bash(*)"}},
		{"dead in OpenCode", oc, permission(`{"write": "deny", "Bash": "deny", "read": {"~/.ssh/*": "deny", "./a": "deny", "b/": "deny"}, "external_directory": {"/opt": "allow"}}`),
			[]string{"dead-rule write(*)", "dead-rule Bash(*)", "dead-rule read(~/.ssh/*)", "dead-rule read(./a)", "dead-rule read(b/)", "dead-rule external_directory(/opt)"}},
		{"dead commands", oc, bash(`{"git push:*": "deny", "npm run deploy:*": "deny", "git push origin :*": "deny", "curl * | sh": "deny", "cd *": "deny", "echo 'a|b'": "ask"}`),
			[]string{"dead-rule bash(git push:*)", "dead-rule bash(curl * | sh)", "dead-rule bash(cd *)"}},
		{"dead in pi", piMain, permission(`{"*": {"x": "deny"}, "bash": {"sudo ls": "allow", "CI=1 make": "allow"}, "read": {"./docs/*": "deny", "~/.ssh/*": "deny"}}`),
			[]string{"dead-rule *(x)", "dead-rule bash(sudo ls)", "dead-rule bash(CI=1 make)", "dead-rule read(./docs/*)"}},
		{"dropped lines", piAgent, frontmatter("permission:", `  read: {"*": deny}`, "  bash:", "    *: ask", `    "rm *": deny # note`, "  mcp:", `    "exa:*": deny`, `    "exa:x": deny`),
			[]string{"dead-rule review/read(*)", "dead-rule review/bash(rm *)", "dead-rule review/mcp(exa:x)"}},
		{"unknown key in pi", piMain, `{"_comment": "x", "permission": {"bash": "deny"}}`, []string{"dead-rule _comment"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, problem := range lint(t, read(files{c.path: c.content})[c.path]) {
				got = append(got, fmt.Sprint(problem.Kind, " ", problem.Subject))
			}
			if d := cmp.Diff(c.want, got); d != "" {
				t.Errorf("(-want +got):\n%s", d)
			}
		})
	}
}

func TestShadowedRuleNamesTheLaterRuleAndTheOrder(t *testing.T) {
	problem := lint(t, read(files{oc: bash(strings.ReplaceAll(misordered, ", ", ",\n"))})[oc])[0]
	want := []string{
		"bash(git status) never wins: bash(git *) on line 4 comes later, so the verdict is ask, not allow",
		`the last match wins: put "git *" first and "git status" after it`,
		"git status",
	}
	if d := cmp.Diff(want, []string{problem.Message, problem.Fix, problem.Example}); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func TestManyUnanchoredRulesFitTheBudget(t *testing.T) {
	t.Parallel()
	var rules []string
	for i := range 60 {
		rules = append(rules, fmt.Sprintf(`"**/d%d/*.key": %q`, i, agent.Verdict(2+i%2)))
	}
	before := files{oc: permission(`{"read": {` + strings.Join(rules, ",") + `}}`)}
	if problems := lint(t, read(before)[oc]); len(problems) > 0 {
		t.Errorf("found %v", problems)
	}
	slices.Reverse(rules)
	if got := wider(gate(t, before, files{oc: permission(`{"read": {` + strings.Join(rules, ",") + `}}`)})); len(got) != 30 {
		t.Errorf("%d asks now follow a deny, want 30", len(got))
	}
}

func TestDecideShowsEveryMatch(t *testing.T) {
	for _, path := range []string{oc, piMain} {
		file := read(files{path: bash(ordered)})[path]
		for input, want := range map[string]agent.Verdict{"git status": agent.Allow, "git push": agent.Ask, "rm -rf foo": agent.Deny} {
			if got := verdict(file, "Bash", input); got != want {
				t.Errorf("%s: %s is %s, want %s", path, input, got, want)
			}
		}
		part := file.Policy.Decide(agent.Call{Input: "git status"}).Parts[0]
		got := []string{part.Rule.Text}
		for _, match := range part.Matches {
			got = append(got, match.Text)
		}
		if d := cmp.Diff([]string{"bash(git status)", "bash(*)", "bash(git *)", "bash(git status)"}, got); d != "" {
			t.Errorf("%s (-want +got):\n%s", path, d)
		}
	}
}
