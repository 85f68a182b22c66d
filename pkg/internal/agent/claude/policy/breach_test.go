package policy

import (
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent"
)

// breachers returns the grants that break never, having checked that each example runs.
func breachers(t *testing.T, p *Policy, never string) string {
	t.Helper()
	breaches, err := p.Breaches(agent.Demand{Text: never})
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, breach := range breaches {
		if verdict := p.Decide(breach.Example).Verdict; verdict != agent.Allow {
			t.Errorf("%s: %s is %s", breach.Rule.Text, breach.Example.Example(), verdict)
		}
		texts = append(texts, breach.Rule.Text)
	}
	return strings.Join(texts, " ¦ ")
}

func TestBreaches(t *testing.T) {
	const destroy = "Bash(terraform destroy *)"
	for _, test := range []struct{ never, breaking, others string }{
		{destroy, "Bash ¦ Bash(terraform:*) ¦ Bash(terraform destroy) ¦ Bash(terra*) ¦ Bash(* --help)", "Bash(terraform plan *) ¦ Bash(echo *) ¦ Bash(git log *) ¦ Read"},
		{destroy, "Bash(timeout:*) ¦ Bash(bash:*) ¦ Bash(env:*) ¦ Bash(xargs *) ¦ Bash(sudo *) ¦ Bash(sh -c *) ¦ Bash(timeout 60 *)", "Bash(bash -n a.sh) ¦ Bash(timeout 5 ls *)"},
		{destroy, "Bash(sudo terraform *) ¦ Bash(A=1 terraform:*) ¦ Bash(/usr/bin/terraform *) ¦ Bash(/usr/bin/*) ¦ Bash(./bin/terra*) ¦ Bash(bash -c 'terraform destroy') ¦ Bash(frob && terraform destroy)", "Bash(echo terraform destroy)"},
		{destroy, "", "Bash(terraform *) ¦ ask " + destroy},
		{destroy, "Bash(terraform *)", "deny Bash(terraform destroy)"},
		{destroy, "Bash(timeout *) ¦ Bash(bash *) ¦ Bash", "deny " + destroy},
		{"Bash(frob * --force*)", "Bash(frob go *)", "Bash(frob go)"},
		{"Bash(frob -n * delete:*)", "Bash(frob *)", ""},
		{"Bash(timeout *)", "Bash(frob go)", "Read"},
		{"Bash(sudo *)", "", "Bash(frob *)"},
		{"Bash", "Bash(frob go)", "WebSearch"},
		{"Read(~/.ssh/**)", "Read ¦ Read(~/**) ¦ Read(//**) ¦ Edit(~/**)", "Read(*) ¦ Read(~/docs/**)"},
		{"Edit(/gen/**)", "Write ¦ Edit(*.go) ¦ Edit(~/**)", "Edit(src/**) ¦ Read"},
		{"Edit(/gen/**)", "", "Edit(**) ¦ ask Edit(gen/**)"},
		{"WebFetch(domain:*.example.com)", "WebFetch ¦ WebFetch(domain:a.example.com)", "WebFetch(domain:example.com)"},
		{"mcp__*__drop*", "mcp__db ¦ mcp__db__drop_table", "mcp__db__get"},
		{"Skill(ship)", "Skill ¦ Skill(ship *)", "Skill(other)"},
		{"PowerShell(Remove-Item *)", "PowerShell ¦ PowerShell(rm *)", "PowerShell(ls *)"},
	} {
		if got := breachers(t, policyOf("allow "+test.breaking+" ¦ "+test.others), test.never); got != test.breaking {
			t.Errorf("never %s:\n got %s\nwant %s", test.never, got, test.breaking)
		}
	}
}

func TestSettingsBreach(t *testing.T) {
	for _, test := range []struct{ permissions, never, want string }{
		{`"defaultMode": "acceptEdits"`, "Bash(rm -rf *)", "permissions.defaultMode=acceptEdits"},
		{`"defaultMode": "acceptEdits"`, "Edit(gen/**)", "permissions.defaultMode=acceptEdits"},
		{`"defaultMode": "acceptEdits", "deny": ["Edit(gen/**)"]`, "Edit(gen/**)", ""},
		{`"defaultMode": "acceptEdits"`, "Bash(terraform *)", ""},
		{`"defaultMode": "plan"`, "Read(.env)", ""},
		{`"additionalDirectories": ["../docs", "~"]`, "Read(~/.ssh/**)", "permissions.additionalDirectories=~"},
		{`"additionalDirectories": ["/etc/acme"]`, "Read(//etc/**)", "permissions.additionalDirectories=/etc/acme"},
	} {
		if got := breachers(t, settings(t, []byte(`{"permissions": {`+test.permissions+`}}`)), test.never); got != test.want {
			t.Errorf("%s, never %s: got %q", test.permissions, test.never, got)
		}
	}
}

func TestNeverThatMatchesNothingIsAnError(t *testing.T) {
	if _, err := policyOf("allow mcp__db").Breaches(agent.Demand{Text: "mcp__db__query(drop*)"}); err == nil {
		t.Error("got no error")
	}
}
