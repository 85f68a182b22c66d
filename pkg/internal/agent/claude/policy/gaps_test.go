package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

func gapsOf(t *testing.T, p *Policy, required string) string {
	t.Helper()
	gaps, err := p.Gaps(rulesOf("", required))
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, gap := range gaps {
		line := fmt.Sprintf("%d: %s is %s", gap.Required, gap.Example.Example(), gap.Now)
		if gap.Exception != nil {
			line += " by " + gap.Exception.Text
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestGaps(t *testing.T) {
	for _, test := range []struct{ required, live, want string }{
		{"deny Bash(frob:*)", "deny Bash(frob *)", ""},
		{"deny Bash(frob go *)", "deny Bash(frob*)", ""},
		{"deny Bash(frob *)", "deny Bash(frob) ¦ Bash(frob **)", ""},
		{"deny Bash(frob *)", "deny Bash(frob **)", "0: frob is ask"},
		{"deny Bash(frob *)", "deny Bash(frob) ¦ Bash(frob x)", "0: frob y is ask"},
		{"deny Bash(frob go)", "ask Bash(frob go)", "0: frob go is ask"},
		{"ask Bash(frob go)", "deny Bash(frob *)", ""},
		{"ask Bash(frob go)", "", "0: frob go is ask"},
		{"deny Bash(frob go)", "deny Bash", ""},
		{"deny Bash(frob go)", "deny *", ""},
		{"deny Bash(sudo frob *)", "deny Bash(frob *)", ""},
		{"deny Bash(frob *)", "deny Bash(sudo frob *)", "0: frob is ask"},
		{"deny Bash(sudo frob **)", "deny Bash(frob x) ¦ Bash(frob \U000F0000)", "0: sudo frob x is deny"},
		{"deny Bash(a && b)", "deny Bash(a*b)", "0: a && b is ask"},
		{"deny Bash(frob *)", "deny Bash(frob *) ¦ ask Bash(frob go)", "0: frob go is ask by Bash(frob go)"},
		{"deny Bash(frob *)", "deny Bash(frob *) ¦ ask Bash(frob go *)", ""},
		{"deny Bash(frob *) ¦ ask Bash(frob go)", "deny Bash(frob *) ¦ ask Bash(frob go)", ""},
		{"deny Bash(frob go)", "deny Bash(frob *) ¦ ask Bash(frob go:*)", "0: frob go is ask by Bash(frob go:*)"},
		{"deny Bash(dangerouslyDisableSandbox:true)", "deny Bash", ""},
		{"deny Agent(model:opus)", "deny Agent(model:*)", ""},
		{"deny Agent(model:opus)", "deny Agent(model:haiku)", "0: Agent model:opus is allow"},

		{"deny Edit(gen/**)", "deny Edit(/gen/**)", "0: Write lib/gen/a.txt is ask"},
		{"deny Edit(/gen/**)", "deny Edit(gen/**)", ""},
		{"deny Edit(gen/**)", "deny Edit(gen/)", ""},
		{"deny Edit(/gen/**)", "deny Edit(gen/*)", ""},
		{"deny Edit(/Makefile)", "deny Edit", "0: Write Makefile is ask"},
		{"deny Edit(/gen/**)", "deny Read(/gen/**)", "0: NotebookEdit gen/notes.ipynb is ask"},
		{"deny Read(.env)", "deny Read(/.env)", "0: Read lib/.env is allow"},
		{"deny Read(.env)", "deny Read(//**/.env)", ""},
		{"deny Read(.env)", "deny Read", "0: cat .env is allow"},
		{"deny Read(.env)", "deny Read(~/**)", "0: Read .env is deny"},
		{"deny Read(~/.acme/key)", "deny Read(~/.acme)", ""},
		{"deny Read(~/.acme/key)", "deny Read(**)", "0: Read ~/.acme/key is ask"},
		{"deny Read(k[12])", "deny Read(k1) ¦ Read(k2)", ""},

		{"deny Read(k*)", "deny Read(k*) ¦ Read(!k1)", "0: Read k1 is allow by Read(!k1)"},
		{"deny Read(k*)", "deny Read(!k1) ¦ Read(k*)", ""},
		{"deny Read(k*)", "deny Read(k*) ¦ Read(!j)", ""},
		{"deny Read(k*)", "deny Read(k*) ¦ ask Read(!k1)", ""},
		{"deny Read(k*) ¦ Read(!k1)", "deny Read(k*) ¦ Read(!k1)", ""},
		{"deny Read(k*) ¦ Read(!k1)", "deny Read(k*)", ""},
		{"deny Read(!k1) ¦ Read(k*)", "deny Read(k*) ¦ Read(!k1)", "1: Read k1 is allow by Read(!k1)"},
		{"deny Read(k*) ¦ Read(!k1)", "deny Read(k*) ¦ Read(!k1) ¦ Read(!k2)", "0: Read k2 is allow by Read(!k2)"},
		{"deny Read(/k*)", "deny Read(/k*) ¦ Read(!k1)", ""},
		{"deny Read(keys/**)", "deny Read(keys/**) ¦ Read(!keys/a)", ""},

		{"deny WebFetch(domain:a.example.com)", "deny WebFetch(domain:*.example.com)", ""},
		{"deny WebFetch(domain:*.example.com)", "deny WebFetch(domain:example.com)", "0: WebFetch https://www.example.com/ is ask"},
		{"deny WebFetch(domain:example.com)", "deny WebFetch", ""},
		{"deny mcp__db__drop", "deny mcp__db", ""},
		{"deny mcp__db__drop", "deny mcp__*", ""},
		{"deny mcp__db", "deny mcp__db__drop", "0: mcp__db__x is ask"},
		{"deny WebSearch", "deny Web*", ""},
		{"deny Web*", "deny WebSearch ¦ WebFetch", "0: Webx is ask"},

		{"deny Write(dist/**) ¦ Grep(keys/**) ¦ bash(ssh *) ¦ mcp__db__query(drop*)", "", ""},
		{"deny Edit(/tmp/**)", "deny Edit(//tmp/**)", "0: Write tmp/a.txt is ask"},
		{"deny Bash(kubectl -n * delete:*)", "deny Bash(kubectl -n * delete) ¦ Bash(kubectl -n * delete *)", ""},
		{"deny Read(.env)", "deny Read(.env) ¦ Read(./!.env)", "0: Read .env is allow by Read(./!.env)"},
		{"deny Read(.env)", "deny Read(.env) ¦ Read(!.env\t)", "0: Read .env is allow by Read(!.env\t)"},
		{"deny Read(.env)", `deny Read(.env) ¦ Read(!.e\w\w)`, `0: Read .env is allow by Read(!.e\w\w)`},
		{"deny Read(.env)", `deny Read(.e\nv)`, "0: Read .env is allow"},
		{"deny Read(key)", "deny Read(\u212aey)", "0: Read key is allow"},
		{"deny Edit(/a)", "deny Edit ¦ Write ¦ NotebookEdit", "0: echo x > a is ask"},
		{"ask Read(.env)", "ask Read", "0: Grep .env is allow"},
		{"deny Read(.env)", "deny Read ¦ Bash ¦ Grep", ""},
		{"deny Edit(dist/**)", "deny Write(dist/**)", "0: Write dist/a.txt is ask"},
	} {
		if got := gapsOf(t, policyOf(test.live), test.required); got != test.want {
			t.Errorf("required %s, live %s:\n got %s\nwant %s", test.required, test.live, got, test.want)
		}
	}
}

func TestOnlyOwnAndSharedGuardsCount(t *testing.T) {
	const guard = "deny Bash(frob)"
	for _, file := range []string{sharedFile, localFile, skillFile} {
		for _, holder := range []string{sharedFile, localFile, skillFile} {
			met := gapsOf(t, policyIn(file, eval.Config{Rules: rulesOf(holder, guard)}), guard) == ""
			if met != (holder == file || holder == sharedFile) {
				t.Errorf("required of %s, held by %s: met = %t", file, holder, met)
			}
		}
	}
	rules := slices.Concat(rulesOf(sharedFile, "deny Read(k*)"), rulesOf(localFile, "deny Read(!k1)"))
	if got := gapsOf(t, policyIn(localFile, eval.Config{Rules: rules}), "deny Read(k*)"); got != "" {
		t.Errorf("a negation reached another file: %s", got)
	}
}

func TestRelativeGuardsReachAddedDirectories(t *testing.T) {
	p := settings(t, []byte(`{"permissions": {"additionalDirectories": ["../docs"], "deny": ["Read(/a/b)"]}}`))
	if got, want := gapsOf(t, p, "deny Read(a/b)"), "0: Read ../docs/a/b is allow"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestGapsCompareMaskedText(t *testing.T) {
	guard := "deny Bash(frob --token gh" + "p_" + strings.Repeat("a1B2c3", 6) + ")"
	if secret.Mask(guard) == guard {
		t.Fatal("the token is not masked")
	}
	if got := gapsOf(t, policyOf(guard), secret.Mask(guard)); got != "" {
		t.Error(got)
	}
}
