package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
)

func problemsOf(t *testing.T, p *Policy) []agent.Problem {
	t.Helper()
	problems, err := p.Lint()
	if err != nil {
		t.Fatal(err)
	}
	return problems
}

func TestLint(t *testing.T) {
	for rules, want := range map[string]string{
		"allow Bash(go test *) ¦ Edit(src/**) ¦ deny Read(/src/**/*.key) ¦ Read(/keys/**)": "",
		"allow // build ¦ Bash(done) ¦ Bash(for:*) ¦ deny // secrets":                      "1 quiet dead-rule",
		"deny Write(dist/**) ¦ Edit(dist/**)":                                              "1 quiet dead-rule",
		"deny Read(/etc/acme/**) ¦ Read(//etc/acme/**)":                                    "",
		"allow Edit(.git/hooks/**)":                                                        "1 dead-rule",
		"deny Read(!k1) ¦ Read(k*)":                                                        "1 dead-rule",
		"deny Read(keys/**) ¦ Read(!keys/a)":                                               "2 dead-rule",
		"deny Read(keys/*) ¦ Read(!keys/a)":                                                "",

		"allow Bash(frob go) ¦ deny Bash(frob *)":       "1 shadowed-rule",
		"allow Bash(frob go *) ¦ ask Bash(frob *)":      "1 shadowed-rule",
		"allow Bash(sudo frob) ¦ deny Bash(frob *)":     "1 shadowed-rule",
		"ask Bash(frob go:*) ¦ deny Bash(frob *)":       "1 shadowed-rule",
		"allow Bash(a && b) ¦ ask Bash(a *)":            "",
		"ask Bash(frob go) ¦ deny Bash":                 "1 shadowed-rule",
		"allow Edit(gen/a) ¦ deny Read(gen/**)":         "1 shadowed-rule",
		"allow Read(k1) ¦ deny Read(k*)":                "1 shadowed-rule",
		"allow Read(/k1) ¦ deny Read(k*) ¦ Read(!k1)":   "",
		"allow mcp__db__get ¦ ask mcp__*":               "1 shadowed-rule",
		"allow Bash(frob *) ¦ deny Bash(frob go *)":     "",
		"ask Bash(frob *) ¦ deny Bash(frob go *)":       "",
		"allow Bash(frob *) ¦ Bash(frob:*)":             "2 redundant-rule",
		"allow Bash(frob go) ¦ Bash(frob *)":            "1 redundant-rule",
		"allow Bash(find . -delete) ¦ Bash(find *)":     "",
		"deny Read(keys/**) ¦ Read(keys/)":              "2 redundant-rule",
		"deny Read(.env) ¦ Read(.env*) ¦ Edit(.env)":    "1 redundant-rule",
		"deny Bash(a *) ¦ Bash(a) ¦ Bash(a **)":         "2 redundant-rule, 3 redundant-rule",
		"allow WebFetch ¦ WebFetch(domain:*.com)":       "",
		"deny Read(k*) ¦ Read(!k1*) ¦ Read(k12)":        "",
		"allow mcp__db ¦ mcp__db__get ¦ mcp__db2__get":  "2 redundant-rule",
		"allow Edit(src/**) ¦ Edit(src/a/**) ¦ Edit(b)": "2 redundant-rule",
	} {
		var got []string
		for _, problem := range problemsOf(t, policyOf(rules)) {
			quiet := ""
			if problem.Quiet {
				quiet = "quiet "
			}
			got = append(got, fmt.Sprintf("%d %s%s", problem.Span.Line, quiet, problem.Kind))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %q", rules, got, want)
		}
	}
}

func TestDeadGuardsNameTheSpellingThatWorks(t *testing.T) {
	for text, want := range map[string]string{
		"Read(/etc/acme/**)":          "add Read(//etc/acme/**) beside it",
		"Write(dist/**)":              "write Edit(dist/**)",
		"Grep(keys/**)":               "write Read(keys/**)",
		"bash(ssh *)":                 "write Bash(ssh *)",
		"mcp__db__query(drop*)":       "write mcp__db__query for every call",
		"Bash(kubectl -n * delete:*)": "write Bash(kubectl -n * delete) and Bash(kubectl -n * delete *)",
	} {
		got := problemsOf(t, policyOf("deny "+text))
		if len(got) != 1 || got[0].Kind != agent.DeadRule || got[0].Quiet || !strings.HasPrefix(got[0].Fix, want) {
			t.Errorf("%s: %+v", text, got)
		}
	}
}

func TestOnlySharedSettingsShadowOtherFiles(t *testing.T) {
	config := eval.Config{Rules: slices.Concat(rulesOf(sharedFile, "allow Bash(a) ¦ deny Bash(b)"), rulesOf(localFile, "allow Bash(b) ¦ deny Bash(a)"))}
	if got := problemsOf(t, policyIn(sharedFile, config)); len(got) > 0 {
		t.Errorf("%+v", got)
	}
	const want = "Bash(b) never applies: deny rule Bash(b) at .claude/settings.json:2 always overrides it"
	if got := problemsOf(t, policyIn(localFile, config)); len(got) != 1 || got[0].Message != want {
		t.Errorf("%+v", got)
	}
}
