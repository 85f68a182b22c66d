package policy

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const (
	sharedFile = ".claude/settings.json"
	localFile  = ".claude/settings.local.json"
	skillFile  = ".claude/skills/ship/SKILL.md"
)

// rulesOf reads "allow A ¦ B ¦ deny C": a list's name holds until the next. Rule n is on line n.
func rulesOf(file, text string) []agent.Rule {
	var rules []agent.Rule
	var list agent.Verdict
	for piece := range strings.SplitSeq(text, " ¦ ") {
		if name, rest, _ := strings.Cut(piece, " "); list.UnmarshalText([]byte(name)) == nil {
			piece = rest
		}
		if piece != "" {
			rules = append(rules, agent.Rule{Text: piece, Verdict: list, Span: finding.Span{File: file, Line: len(rules) + 1}})
		}
	}
	return rules
}

func policyIn(file string, config eval.Config) *Policy {
	return New(config, &agent.File{Path: file, Main: file != skillFile}, tier.Builtin())
}

func policyOf(text string) *Policy {
	return policyIn(sharedFile, eval.Config{Rules: rulesOf(sharedFile, text)})
}

// fataler is what tests and properties have in common.
type fataler interface{ Fatal(args ...any) }

// settings reads a settings file as far as a policy needs it.
func settings(t fataler, data []byte) *Policy {
	doc, err := document.ParseJSON(sharedFile, data, document.JSON)
	if err != nil {
		t.Fatal(err)
	}
	permissions := doc.Root.Get("permissions")
	config := eval.Config{Mode: permissions.Get("defaultMode").Str()}
	for _, node := range permissions.Get("additionalDirectories").Elements() {
		config.AdditionalDirectories = append(config.AdditionalDirectories, node.Text)
	}
	for list := agent.Allow; list <= agent.Deny; list++ {
		for _, node := range permissions.Get(list.String()).Elements() {
			config.Rules = append(config.Rules, agent.Rule{Text: node.Text, Verdict: list, Span: node.Span})
		}
	}
	return New(config, &agent.File{Path: sharedFile, Main: true, Document: doc.Keep()}, tier.Builtin())
}

func asJSON(t fataler, rules []agent.Rule) []byte {
	lists := map[string][]string{}
	for _, r := range rules {
		lists[r.Verdict.String()] = append(lists[r.Verdict.String()], r.Text)
	}
	data, err := json.MarshalIndent(map[string]map[string][]string{"permissions": lists}, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestMeaning(t *testing.T) {
	p := policyOf("")
	for _, test := range []struct {
		rules string
		same  bool
	}{
		{"allow Bash(go test:*) ¦ Bash(go test *)", true},
		{"allow Bash(go  test *) ¦ Bash(go test *)", true},
		{"allow Bash(go test*) ¦ Bash(go test *)", false},
		{"allow Bash(go test **) ¦ Bash(go test *)", false},
		{"allow Bash(go test) ¦ Bash(go test *)", false},
		{"allow Bash(a * b:*) ¦ Bash(a * b *)", false},
		{`allow Bash(a \* *) ¦ Bash(a * *)`, false},
		{"allow Bash(a && b:*) ¦ Bash(a && b *)", false},
		{"allow Bash ¦ Bash(*)", true},
		{"allow Bash ¦ Bash(**)", false},
		{"allow Bash(ls) ¦ PowerShell(ls)", false},
		{"allow PowerShell(ls *) ¦ PowerShell(Get-ChildItem:*)", true},
		{"allow Write ¦ Write(*)", false},
		{"deny Write ¦ Write(*)", true},
		{"allow Edit(src/**) ¦ Edit(/src/**)", true},
		{"allow Edit(src/**) ¦ Edit(src)", false},
		{"deny Edit(src/**) ¦ Edit(/src/**)", false},
		{"deny Edit(src/**) ¦ Edit(**/src/**)", true},
		{"deny Read(.env) ¦ Read(./.ENV)", true},
		{"deny Read(.env) ¦ Read(!.env)", false},
		{"deny Read(.env) ¦ Edit(.env)", false},
		{"deny Read(~/a) ¦ Read(//a)", false},
		{"allow mcp__db ¦ mcp__db__*", true},
		{"allow WebFetch ¦ WebFetch(domain:*)", false},
		{"allow WebFetch(domain:GO.dev) ¦ WebFetch(domain:go.dev)", true},
		{"deny Task(x) ¦ Agent(x)", true},
		{"deny Agent(model: x) ¦ Agent(model:x)", true},
		{"deny Agent(model:x) ¦ Agent(model:y)", false},
		{"allow Write(a) ¦ Write(b)", false},
	} {
		pair := rulesOf(sharedFile, test.rules)
		if same := p.Meaning(pair[0].Text, pair[0].Verdict) == p.Meaning(pair[1].Text, pair[1].Verdict); same != test.same {
			t.Errorf("%s: same = %t", test.rules, same)
		}
	}
}

func TestRole(t *testing.T) {
	p := policyOf("")
	for want, rules := range map[agent.Role]string{
		agent.Inert: "allow // build ¦ Bash(done) ¦ Bash(for:*) ¦ Bash(do echo:*) ¦ Bash(for f in *.go) ¦ deny // secrets ¦ Write(dist/**) ¦ Grep(keys/**) ¦ " +
			"bash(ssh *) ¦ mcp__db__query(drop*)",
		agent.Narrowing: "allow Edit(!a) ¦ Edit(./!a)",
		agent.Granting: "allow Bash(ls) ¦ Write(dist/**) ¦ bash(ssh *) ¦ Novel ¦ LS ¦ mcp__* ¦ Bash(if true; then rm -rf a;fi) ¦ " +
			"Bash(for f in a; do rm $f; do\\\nne)",
		agent.Guarding:  "ask Bash(git push *) ¦ deny Read(/src/**) ¦ mcp__* ¦ Agent(model:opus) ¦ Novel ¦ Bash(kubectl -n * delete:*) ¦ Read(/etc/acme/**)",
		agent.Excepting: "ask Edit(!a) ¦ deny Read(!.env.example)",
	} {
		for _, r := range rulesOf(sharedFile, rules) {
			if got := p.Role(r.Text, r.Verdict); got != want {
				t.Errorf("%s %s: got role %d, want %d", r.Verdict, r.Text, got, want)
			}
		}
	}
}
