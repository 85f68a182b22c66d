package rule_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
)

const allow, ask, deny = agent.Allow, agent.Ask, agent.Deny

func TestPatterns(t *testing.T) {
	type shape struct {
		Kind          rule.Kind
		Patterns      []string
		Exact, Prefix bool
	}
	prefix := func(command string) shape {
		return shape{Kind: rule.Command, Patterns: []string{command, command + " *"}, Prefix: true}
	}
	of := func(kind rule.Kind, patterns ...string) shape { return shape{Kind: kind, Patterns: patterns} }
	for text, want := range map[string]shape{
		"Bash":                         of(rule.WholeTool, "Bash"),
		"Bash(*)":                      of(rule.WholeTool, "Bash"),
		"Task":                         of(rule.WholeTool, "Agent"),
		"Cron*":                        of(rule.WholeTool, "Cron*"),
		"mcp__db":                      of(rule.WholeTool, "mcp__db__*"),
		"mcp__db__get_*":               of(rule.WholeTool, "mcp__db__get_*"),
		"mcp__db__query":               of(rule.WholeTool, "mcp__db__query", "mcp__db__query__*"),
		"Bash(go test:*)":              prefix("go test"),
		"Bash( go  test *)":            prefix("go test"),
		"Bash(timeout:*)":              prefix("timeout"),
		"PowerShell(RM:*)":             prefix("remove-item"),
		"Bash(go test*)":               of(rule.Command, "go test*"),
		"Bash(make * clean *)":         of(rule.Command, "make * clean *"),
		"Bash(git push * :**)":         of(rule.Command, "git push * :*"),
		"Bash(cat a/**/b)":             of(rule.Command, "cat a/*/b", "cat a/b"),
		`Bash(echo "\(a\)")`:           {Kind: rule.Command, Patterns: []string{`echo "(a)"`}, Exact: true},
		`Bash(ls \*)`:                  {Kind: rule.Command, Patterns: []string{`ls \*`}, Exact: true},
		"Skill(/ship)":                 of(rule.Named, "ship"),
		"Skill(ship *)":                of(rule.Named, "ship*"),
		"Skill(skill:ship)":            of(rule.Named, "ship"),
		"Task(reviewer)":               of(rule.Named, "reviewer"),
		"Agent(subagent_type:review*)": of(rule.Named, "review*"),
		"Agent(model : opus)":          of(rule.Parameter),
	} {
		r := rule.Parse(text, deny)
		got := shape{Kind: r.Kind, Exact: r.Exact, Prefix: r.Prefix}
		for _, pattern := range r.Patterns {
			got.Patterns = append(got.Patterns, pattern.String())
		}
		if diff := cmp.Diff(want, got); diff != "" || r.Dead != nil {
			t.Errorf("%s: dead: %v (-want +got):\n%s", text, r.Dead, diff)
		}
	}
}

var deadRules = []struct {
	list agent.Verdict
	text string
	// spellings are joined by " + ".
	spellings string
}{
	{deny, "Read(/etc/acme/**)", "Read(//etc/acme/**)"},
	{deny, "Read(/Users/me/.ssh/**)", "Read(//Users/me/.ssh/**)"},
	{deny, "Write(dist/**)", "Edit(dist/**)"},
	{deny, "Write(/etc/{hosts,passwd})", "Edit(//etc/hosts) + Edit(//etc/passwd)"},
	{deny, "Grep(keys/**)", "Read(keys/**)"},
	{deny, "Read($HOME/.ssh/**)", "Read(~/.ssh/**)"},
	{deny, "Edit(${CLAUDE_PROJECT_DIR}/gen/**)", "Edit(/gen/**)"},
	{deny, `Read(C:\Users\me)`, "Read(//c/Users/me)"},
	{deny, `Read(/C:\Users\me/**)`, "Read(//c/Users/me/**)"},
	{deny, "Read(../other/**)", ""},
	{deny, "Read(a/./b)", "Read(a/b)"},
	{deny, "Read(~/)", "Read(~/**)"},
	{deny, "Read(.)", "Read(./**)"},
	{deny, "Read(src:*)", "Read(src)"},
	{deny, "Read([a)", ""},
	{deny, "Read(!./a.env)", "Read(!a.env)"},
	{deny, "Read(file_path:.env)", "Read(.env)"},
	{deny, "bash(ssh *)", "Bash(ssh *)"},
	{deny, "Shell(ssh *)", "Bash(ssh *)"},
	{deny, "Bash (ssh *)", "Bash(ssh *)"},
	{deny, " Bash(ssh *)", "Bash(ssh *)"},
	{deny, "Bash(ssh *", "Bash(ssh *)"},
	{deny, "Bash(rm /)*", "Bash(rm /*)"},
	{deny, "Bash:*", "Bash"},
	{deny, "rm -rf *", "Bash(rm -rf *)"},
	{deny, "Bash()", ""},
	{deny, "Bash(:*)", ""},
	{deny, "Bash(*:*)", "Bash"},
	{deny, "Bash(a:*), Bash(b:*)", "Bash(a:*) + Bash(b:*)"},
	{deny, "Bash(command:ssh *)", "Bash(ssh *)"},
	{deny, "Bash(kubectl -n * delete:*)", "Bash(kubectl -n * delete) + Bash(kubectl -n * delete *)"},
	{deny, "Bash(mkfs.*:*)", "Bash(mkfs.*)"},
	{deny, "Bash(git push * :*)", "Bash(git push * :**)"},
	{deny, "Bash(npm run :*)", "Bash(npm run *)"},
	{deny, "Bash(dd if=:*)", "Bash(dd if=*)"},
	{deny, "Bash(git push:* --force)", "Bash(git push * --force)"},
	{deny, "Bash(curl:*|bash)", "Bash(curl * | bash)"},
	{deny, "Bash(git reset )", "Bash(git reset)"},
	{deny, "Bash(npm (publish|login) *)", "Bash(npm publish *) + Bash(npm login *)"},
	{deny, "Bash(npm .*)", "Bash(npm *)"},
	{deny, "Bash(cd * && rm *)", ""},
	{deny, "Bash(* > /dev/sda)", ""},
	{deny, "Bash(while true*)", ""},
	{deny, "Monitor(ssh *)", "Bash(ssh *)"},
	{deny, "mcp__db__query(drop*)", ""},
	{deny, "mcp__db(*)", "mcp__db"},
	{deny, "mcp__db:*", "mcp__db"},
	{deny, "mcp__db__", "mcp__db"},
	{deny, "mcp__my.db", "mcp__my_db"},
	{deny, "WebFetch(example.com)", "WebFetch(domain:example.com)"},
	{deny, "WebFetch(https://example.com/*)", "WebFetch(domain:example.com)"},
	{deny, "WebFetch(domain: example.com:8443)", "WebFetch(domain:example.com)"},
	{deny, "WebFetch(domain:.example.com)", "WebFetch(domain:*.example.com)"},
	{deny, "WebFetch(domain:example.com/admin)", ""},
	{deny, "WebSearch(secrets)", ""},
	{deny, "Skill(ship*)", "Skill(ship *)"},
	{ask, "Skill(ship)", "Skill(skill:ship)"},
	{allow, "*", ""},
	{allow, "mcp__*", ""},
	{allow, "Agent(model:opus)", ""},
	{allow, "Bash(cd sub && make:*)", ""},
	{allow, "Bash(make | tee *)", ""},
}

func TestDeadRules(t *testing.T) {
	for _, test := range deadRules {
		dead := rule.Parse(test.text, test.list).Dead
		if dead == nil {
			t.Errorf("%s %s is not dead", test.list, test.text)
		} else if got := strings.Join(dead.Spellings, " + "); got != test.spellings || dead.Quiet {
			t.Errorf("%s %s: got %q, quiet %t; want %q", test.list, test.text, got, dead.Quiet, test.spellings)
		}
	}
}

func TestClutterIsQuiet(t *testing.T) {
	for _, text := range []string{"", "// git", "# tests", "Bash(done)", "Bash(for:*)", "Bash(do make:*)", `Bash(if [ -f a ])`, "LS"} {
		if dead := rule.Parse(text, allow).Dead; dead == nil || !dead.Quiet {
			t.Errorf("%q: got %+v, want a quiet finding", text, dead)
		}
	}
}

// A guard that is taken for dead may be deleted unnoticed.
func TestLiveGuards(t *testing.T) {
	for _, text := range []string{
		"Read(/src/**)", "Read(/users/**)", "Edit(/bin/**)", "Edit(/var/cache/**)", "Read(~/.ssh)", "Read(**)", "Read(!.env.example)",
		"Edit(app/[id]/**)", "Edit(routes/$id.tsx)", "Write", "Write(*)", "mcp__*", "*", "WebFetch(domain:[::1])",
		"Bash(rm -rf /:*)", "Bash(rm -rf /*:*)", "Bash(rm -rf *:*)", "Bash(curl https://example.com/:*)", "Bash(curl * | sh)",
		"Bash(npm run db:* --force)", "Bash(scp host:* .)", "Bash(git checkout .*)", "Bash(* .*)", "Bash(:(){ :|:& };:*)",
		"Bash(make && make deploy)", "Bash(make && make deploy:*)", `Bash(find * -exec * \; *)`, `Bash(psql -c "a; b" *)`,
		"Bash(for i in 1 2; do make; done)", "Bash(dangerouslyDisableSandbox:true)", "Bash(command:*)",
	} {
		if dead := rule.Parse(text, deny).Dead; dead != nil {
			t.Errorf("%s %s", text, dead.Reason)
		}
	}
}

func TestPaths(t *testing.T) {
	for _, test := range []struct {
		list      agent.Verdict
		specifier string
		want      rule.Path
		hit, miss string
	}{
		{deny, "gen/**", rule.Path{Segments: []string{"**", "gen"}}, "lib/gen/a.go", "lib/gens/a.go"},
		{allow, "./gen/**", rule.Path{Segments: []string{"gen"}}, "GEN/a.go", "lib/gen/a.go"},
		{deny, "/gen/**", rule.Path{Anchor: rule.Project, Segments: []string{"gen"}}, "gen/a.go", "lib/gen/a.go"},
		{deny, "a/gen/**", rule.Path{Segments: []string{"a", "gen"}}, "a/gen/x", "b/a/gen/x"},
		{allow, "*.MD", rule.Path{Segments: []string{"**", "*.md"}}, "a/b.md", "a/b.mdx"},
		{deny, "keys/", rule.Path{Segments: []string{"**", "keys"}, FolderOnly: true}, "a/keys/k", "a/keys"},
		{deny, "~/.ssh/id_?", rule.Path{Anchor: rule.Home, Segments: []string{".ssh", "id_?"}}, ".ssh/id_a", ".ssh/id_ab"},
		{deny, "//a/**/**", rule.Path{Anchor: rule.Root, Segments: []string{"a", "**", "*"}}, "a/b/c", "a"},
		{deny, "![^a]", rule.Path{Negated: true, Segments: []string{"**", `[\^a]`}}, "a", "b"},
	} {
		got := rule.Parse("Edit("+test.specifier+")", test.list).Path
		if diff := cmp.Diff(test.want, got); diff != "" || !got.Match(test.hit) || got.Match(test.miss) {
			t.Errorf("%s %s should match %s and not %s (-want +got):\n%s", test.list, test.specifier, test.hit, test.miss, diff)
		}
	}
}

func TestHosts(t *testing.T) {
	for _, test := range []struct{ specifier, normal, hit, miss string }{
		{"Acme.Test.", "acme.test", "https://user@ACME.test:8443/a", `https://other.test\@acme.test/`},
		{"*.acme.test", "*.acme.test", "a.b.acme.test", "acme.test"},
		{"**.acme.test", "**.acme.test", "a.acme.test", "a.b.acme.test"},
		{"acme.*", "acme.*", "acme.io", "acme.co.uk"},
		{"bücher.test", "xn--bcher-kva.test", "https://BÜCHER.test/", "bucher.test"},
		{"例え.テスト", "xn--r8jz45g.xn--zckzah", "xn--r8jz45g.xn--zckzah", "例.テスト"},
	} {
		host := rule.Parse("WebFetch(domain:"+test.specifier+")", deny).Host
		if host.String() != test.normal || !host.Match(rule.HostOf(test.hit)) || host.Match(rule.HostOf(test.miss)) {
			t.Errorf("%s is read as %s; want %s, matching %s and not %s", test.specifier, host, test.normal, test.hit, test.miss)
		}
	}
}

func TestSplit(t *testing.T) {
	want := []rule.Piece{{"Read", 0}, {"Bash(git add a, b (c) *)", 6}, {"Grep", 32}}
	if diff := cmp.Diff(want, rule.Split("Read, Bash(git add a, b (c) *)\n Grep,")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func FuzzParse(f *testing.F) {
	for _, test := range deadRules {
		f.Add(test.text, uint8(test.list-1))
	}
	f.Fuzz(func(t *testing.T, text string, number uint8) {
		list := agent.Verdict(number%3 + 1)
		r := rule.Parse(text, list)
		r.Path.Match("a/b")
		if r.Kind == rule.Ignored && r.Dead == nil {
			t.Fatal("ignored without a reason")
		}
		if r.Dead != nil {
			if r.Dead.Reason == "" || len(r.Dead.Spellings) == 0 && r.Dead.Advice == "" {
				t.Fatalf("incomplete explanation: %+v", r.Dead)
			}
			if slices.ContainsFunc(r.Dead.Spellings, func(spelling string) bool { return rule.Parse(spelling, list).Dead != nil }) {
				t.Fatalf("a spelling among %q is dead too", r.Dead.Spellings)
			}
		}
		if got := rule.Parse(rule.Spell("Bash", text), list).Specifier; got != text {
			t.Fatalf("spelled and read back as %q", got)
		}
		for _, piece := range rule.Split(text) {
			if piece.Text == "" || !strings.HasPrefix(text[piece.Offset:], piece.Text) {
				t.Fatalf("misplaced piece %+v", piece)
			}
		}
	})
}
