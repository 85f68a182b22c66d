package policy

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCoverage(t *testing.T) {
	for _, test := range []struct {
		rule, approved string
		want           []int
	}{
		{"Bash(git log *)", "Bash(ls *) ¦ Bash(git *)", []int{1}},
		{"Bash(git status)", "Bash(git:*)", []int{0}},
		{"Bash(git *)", "Bash(git log *) ¦ Bash(git diff *)", nil},
		{"Bash(git*)", "Bash(git *)", nil},
		{"Bash(make *)", "Bash(make) ¦ Bash(make **)", nil}, // xargs make
		{"Bash(make *)", "Bash(make **)", nil},
		{"Bash(make *)", "Bash(make) ¦ Bash(make x) ¦ Bash(make \U000F0000)", nil},
		{"Bash(npm run build)", "Bash", []int{0}},
		{"Bash", "Bash(**)", nil},
		{"Bash(find . -name a)", "Bash(find *)", []int{0}},
		{"Bash(find . -delete)", "Bash(find *)", nil},
		{"Bash(source x.sh)", "Bash(source *)", nil},
		{"Bash(frob a && other b)", "Bash(frob *)", nil},
		{"Bash(frob a && other b:*)", "Bash(frob *)", nil},
		{"Bash(frob a && other b)", "Bash(frob *) ¦ Bash(other *)", []int{0, 1}},
		{"Bash(frob $(other))", "Bash(frob *)", nil},
		{"Bash(frob > out)", "Bash(frob *)", nil},
		{"Bash(frob 2>&1)", "Bash(frob *)", []int{0}},
		{"Bash(timeout *)", "Bash(frob *)", nil},
		{"Bash(xargs:*)", "Bash(xargs frob *)", nil},
		{"Bash(./scripts/a.sh *)", "Bash(./scripts/*)", []int{0}},
		{"Bash(./scripts/../../bin/x *)", "Bash(./scripts/*)", nil},
		{"Bash(./scripts/.*)", "Bash(./scripts/*)", nil},
		{"PowerShell(git log *)", "Bash(git *)", nil},
		{"Edit(src/api/**)", "Edit(/src/**)", []int{0}},
		{"Edit(src)", "Edit(src/**)", nil},
		{"Edit(src/[ab].go)", "Edit(src/a.go) ¦ Edit(src/b.go)", []int{0, 1}},
		{"Edit(src/?.go)", "Edit(src/a.go) ¦ Edit(src/b.go)", nil},
		{"Edit(src/**)", "Edit(~/**)", nil},
		{"Edit(src/**)", "Edit(//**)", []int{0}},
		{"Edit(src/**)", "Edit", nil},
		{"Edit(src/**)", "Read(src/**)", nil},
		{"Edit(src/a)", "Edit(!src/a) ¦ Edit(src/*)", nil},
		{"Edit(!src/a)", "Edit(src/*)", []int{0}},
		{"Read(src/**)", "Edit(src/**)", []int{0}},
		{"Read(~/docs/**)", "Read", []int{0}},
		{"Read(~/docs/**)", "Read(*)", nil},
		{"Write(*)", "Write", []int{0}},
		{"Write", "Write(*)", nil},
		{"Write(src/**)", "Edit(src/**)", nil},
		{"WebFetch(domain:api.example.com)", "WebFetch(domain:*.example.com)", []int{0}},
		{"WebFetch(domain:example.com)", "WebFetch(domain:*.example.com)", nil},
		{"WebFetch(domain:example.co.uk)", "WebFetch(domain:example.*)", nil},
		{"WebFetch(domain:go.dev)", "WebFetch", []int{0}},
		{"WebFetch(domain:*)", "WebFetch", nil},
		{"WebFetch", "WebFetch(domain:*)", []int{0}},
		{"mcp__db__get_row", "mcp__db", []int{0}},
		{"mcp__db__get_*", "mcp__db__*", []int{0}},
		{"mcp__db2__get", "mcp__db", nil},
		{"mcp__db__get", "mcp__*", nil},
		{"Skill(ship)", "Skill", []int{0}},
		{"Skill(ship *)", "Skill(ship)", nil},
	} {
		got, err := policyOf("").Coverage([]string{test.rule}, strings.Split(test.approved, " ¦ "))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(test.want, got[0]); diff != "" {
			t.Errorf("%s under %s: %s", test.rule, test.approved, diff)
		}
	}
}

func TestDomainRulesOpenTheSandbox(t *testing.T) {
	p := settings(t, []byte(`{"sandbox": {"enabled": true}, "permissions": {"deny": ["WebFetch"]}}`))
	if got, err := p.Coverage([]string{"WebFetch(domain:go.dev)"}, []string{"WebFetch"}); err != nil || got[0] != nil {
		t.Errorf("coverage: %v, %v", got, err)
	}
	if gaps, err := p.Gaps(rulesOf("", "deny WebFetch(domain:go.dev)")); err != nil || len(gaps) != 1 {
		t.Errorf("gaps: %v, %v", gaps, err)
	}
}

func TestALineThatOverridesAnAskIsNotCovered(t *testing.T) {
	got, err := policyOf("ask Bash(b go)").Coverage([]string{"Bash(a && b go)", "Bash(a && b stay)"}, []string{"Bash(a)", "Bash(b *)"})
	if diff := cmp.Diff([][]int{nil, {0, 1}}, got); err != nil || diff != "" {
		t.Error(diff, err)
	}
}
