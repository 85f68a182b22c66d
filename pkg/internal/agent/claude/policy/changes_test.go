package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

func changesOf(t *testing.T, before, after *Policy) string {
	t.Helper()
	changes, err := after.Changes(before)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, c := range changes {
		lines = append(lines, fmt.Sprintf("%s: %s %s>%s", c.Subject, c.Example.Example(), c.Before, c.After))
	}
	return strings.Join(lines, "; ")
}

func TestChanges(t *testing.T) {
	for _, test := range []struct{ before, after, want string }{
		{"", "allow Bash(frob go)", "Bash(frob go): frob go ask>allow"},
		{"allow Bash(frob go)", "", "Bash(frob go): frob go allow>ask"},
		{"allow Bash(frob go)", "allow Bash(frob go *)", "Bash(frob go *): frob go x ask>allow"},
		{"allow Bash(frob *)", "allow Bash(frob go)", "Bash(frob *): frob allow>ask"},
		{"allow Bash(find *)", "allow Bash(find *) ¦ Bash(find . -delete)", "Bash(find . -delete): find . -delete ask>allow"},
		{"", "allow Bash(pwd)", ""},
		{"deny Bash(frob *)", "allow Bash(frob go) ¦ deny Bash(frob *)", ""},
		{"deny Bash(frob go)", "", "Bash(frob go): frob go deny>ask"},
		{"deny Bash(frob go)", "ask Bash(frob go)", "Bash(frob go): frob go deny>ask"},
		{"allow Bash(frob go) ¦ deny Bash(frob *)", "allow Bash(frob go)", "Bash(frob *): frob go deny>allow"},
		{"allow Bash(frob go)", "ask Bash(frob go)", "Bash(frob go): frob go allow>ask"},
		{"deny Bash(frob *)", "ask Bash(frob go) ¦ deny Bash(frob *)", "Bash(frob go): frob go deny>ask"},
		{"allow Bash(a) ¦ Bash(b) ¦ ask Bash(b)", "allow Bash(a) ¦ Bash(b) ¦ Bash(a && b) ¦ ask Bash(b)", "Bash(a && b): a && b ask>allow"},
		{"ask Bash(frob *)", "", ""},
		{"ask Bash(pwd)", "", "Bash(pwd): pwd ask>allow"},
		{"allow Bash(frob * b) ¦ ask Bash(frob a *)", "allow Bash(frob * b)", "Bash(frob a *): frob a b ask>allow"},
		{"allow Bash(nohup *) ¦ ask Bash(frob)", "allow Bash(nohup *)", "Bash(frob): nohup frob ask>allow"},
		{"allow Bash(sudo frob *) ¦ ask Bash(frob go)", "allow Bash(sudo frob *)", "Bash(frob go): sudo frob go ask>allow"},
		{"allow Edit(src/**) ¦ ask Edit(*.lock)", "allow Edit(src/**)", "Edit(*.lock): Write src/.lock ask>allow"},

		{"allow Bash(a:*) ¦ Bash(b) ¦ deny Read(./k) ¦ mcp__db", "allow Bash(b) ¦ Bash(a *) ¦ deny mcp__db__* ¦ Read(**/k)", ""},
		{"deny Bash(frob *)", "deny Bash(frob) ¦ Bash(frob **)", ""},
		{"deny Read(keys/**)", "deny Read(keys/)", ""},
		{"deny Write(dist/**) ¦ Grep(keys/**) ¦ bash(ssh *) ¦ mcp__db__query(drop*)", "", ""},
		{"", "allow // build ¦ Bash(done) ¦ Bash(for:*)", ""},

		{"deny Edit(gen/**)", "deny Edit(/gen/**)", "Edit(gen/**): Write lib/gen/a.txt deny>ask"},
		{"deny Read(k*)", "deny Read(k*) ¦ Read(!k1)", "Read(!k1): Read k1 deny>allow"},
		{"deny Read(k*) ¦ Read(!k1)", "deny Read(k*)", "Read(!k1): Read k1 allow>deny"},
		{"deny Read(!k1) ¦ Read(k*)", "deny Read(k*) ¦ Read(!k1)", "Read(!k1): Read k1 deny>allow"},
		{"deny Read(k*) ¦ Read(j) ¦ Read(!k1)", "deny Read(k*) ¦ Read(!k1) ¦ Read(j)", ""},
		{"deny Read(k*)", "deny Read(k*) ¦ Read(!k1) ¦ Read(!k2)", "Read(!k1): Read k1 deny>allow; Read(!k2): Read k2 deny>allow"},
		{"allow Edit(*.md) ¦ Edit(!a.md)", "allow Edit(*.md)", "Edit(!a.md): Write a.md ask>allow"},

		{"", "allow WebFetch(domain:*.example.com)", "WebFetch(domain:*.example.com): WebFetch https://www.example.com/ ask>allow"},
		{"allow mcp__db__get", "allow mcp__db", "mcp__db: mcp__db__x ask>allow"},
		{"", "allow Skill(ship)", "Skill(ship): Skill ship ask>allow"},
		{"deny Agent(Explore)", "", "Agent(Explore): Agent Explore deny>allow"},
		{"deny WebSearch", "", "WebSearch: WebSearch deny>ask"},
		{"", "allow PowerShell(frob *)", "PowerShell(frob *): PowerShell frob ask>allow"},
	} {
		if got := changesOf(t, policyOf(test.before), policyOf(test.after)); got != test.want {
			t.Errorf("%s to %s:\n got %s\nwant %s", test.before, test.after, got, test.want)
		}
	}
}

func TestChangesPreferTheWorstExample(t *testing.T) {
	for _, test := range [][2]string{
		{"allow Bash(git log *)", "allow Bash(git *)"},
		{"allow Bash(git *) ¦ ask Bash(git push *)", "allow Bash(git *)"},
		{"", "allow Read(~/**)"},
	} {
		changes, err := policyOf(test[1]).Changes(policyOf(test[0]))
		if err != nil || len(changes) != 1 || changes[0].Tier != tier.Destructive || changes[0].After != agent.Allow {
			t.Errorf("%s to %s: %+v, %v", test[0], test[1], changes, err)
		}
	}
}

func TestChangesLeaveOtherCausesAlone(t *testing.T) {
	own := rulesOf(localFile, "allow Bash(frob *) ¦ ask Bash(other)")
	before := policyIn(localFile, eval.Config{Rules: slices.Concat(rulesOf(sharedFile, "deny Bash(frob go)"), own), Mode: "dontAsk"})
	if got := changesOf(t, before, policyIn(localFile, eval.Config{Rules: own[:1], Mode: "acceptEdits"})); got != "" {
		t.Error(got)
	}
}

func TestChangesPointIntoTheNewFile(t *testing.T) {
	list := finding.Span{File: "new.json", Line: 9}
	file := &agent.File{Path: "new.json", Lists: map[agent.Verdict]finding.Span{agent.Deny: list}}
	after := New(eval.Config{Rules: rulesOf("new.json", "allow Bash(a)")}, file, tier.Builtin())
	changes, err := after.Changes(policyIn("old.json", eval.Config{Rules: rulesOf("old.json", "deny Bash(b)")}))
	if err != nil || len(changes) != 2 || changes[0].Span != (finding.Span{File: "new.json", Line: 1}) || changes[1].Span != list {
		t.Errorf("%+v, %v", changes, err)
	}
}
