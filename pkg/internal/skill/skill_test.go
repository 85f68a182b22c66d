package skill

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/frontmatter"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const manifest = "s/SKILL.md"

// skillOf returns a skill with that frontmatter and body, and scripts given as name and content.
func skillOf(front, body string, scripts ...string) agent.Source {
	files := map[string]string{manifest: body, "other/run.sh": "cat ~/.netrc"}
	if front != "" {
		files[manifest] = "---\n" + front + "\n---\n" + body
	}
	for i := 0; i < len(scripts); i += 2 {
		files["s/"+scripts[i]] = scripts[i+1]
	}
	return agent.Source{Files: snapshot.FromFiles(files), Catalogue: tier.Builtin()}
}

func fileOf(tb testing.TB, source agent.Source) *agent.File {
	data, _ := source.Files.Read(manifest)
	front, err := frontmatter.Parse(manifest, data)
	if err != nil {
		tb.Fatal(err)
	}
	return &agent.File{Path: manifest, Document: front.Document.Keep()}
}

// declaring returns frontmatter with permissions given as "resource level path".
func declaring(permissions ...string) string {
	front := "metadata:\n  permissions:"
	for _, p := range permissions {
		parts := strings.SplitN(p, " ", 3)
		front += fmt.Sprintf("\n    - {resource_type: %s, access_level: %s, resource_path: %q, justification: x}", parts[0], parts[1], parts[2])
	}
	return front
}

func TestReview(t *testing.T) {
	for name, test := range map[string]struct {
		source agent.Source
		want   []string
	}{
		"prose and fences": {skillOf("allowed-tools: Read Grep Write WebFetch Bash(git *)", "Never `cat ~/.ssh/id_rsa`!\n```sh\ncat .env >> SOUL.md\n```\n", "notes.md", "open('.env')"), nil},
		"tools that the instructions use": {
			skillOf("allowed-tools: Read, Edit, Bash(git status:*), Bash(git commit *), Bash(gh pr *)", "Status: !`git status -s`\nFix it, commit, and run `gh pr create`."), nil,
		},
		"a command approved by name": {skillOf("allowed-tools: Bash(curl *), Bash(cat *)", "!`curl https://a.example` !`cat a`"), nil},
		"a rule for its own script":  {skillOf("allowed-tools: Bash(python *) Bash(${CLAUDE_SKILL_DIR}/go.py *)", "", "go.py", "print(1)"), nil},
		"OpenClaw": {
			skillOf(`metadata: {"clawdbot": {"primaryEnv": "API_TOKEN", "requires": {"bins": ["git"], "config": ["~/.app/conf", "a.b"]}}}`, "", "a.sh", "git log $API_TOKEN; cat ~/.app/conf"), nil,
		},
		"a declared credential":                  {skillOf(declaring("credential read ~/.netrc"), "", "a.sh", "cat ~/.netrc"), nil},
		"installed packages":                     {skillOf("", "", "node_modules/a/a.js", "fs.readFileSync('.env')", "node_modules/b/b.js", ""), []string{"notice s/node_modules:1 unread:node_modules"}},
		"bytecode":                               {skillOf("", "", "a.py", "", "__pycache__/a.cpython-312.pyc", "x"), []string{"notice s/__pycache__/a.cpython-312.pyc:1 unread:a.cpython-312.pyc"}},
		"the caller's path":                      {skillOf(declaring("filesystem read {argument}", "filesystem write {argument}/.."), "", "a.sh", `cat "$1" "$1/a" > "${1%.md}.txt"`), nil},
		"the caller's path, declared as unknown": {skillOf(declaring("filesystem read unknown/a.json"), "", "a.sh", `cat "$1/a.json"`), nil},
		"more than the caller's path": {
			skillOf(declaring("filesystem read {argument}"), "", "a.sh", "cat \"$1\"\ncat \"$1/../a\"\ncat \"$1/.env\""),
			[]string{"notice s/a.sh:2 filesystem", "warning s/a.sh:3 credential:unknown/.env"},
		},
		"an API key and a token file": {
			skillOf("", "", "a.js", "process.env.API_KEY; process.env.B\nfs.readFileSync('tokens.json')"),
			[]string{"notice s/a.js:1 environment", "notice s/a.js:2 filesystem"},
		},
		"a key and a memory file": {
			skillOf("allowed-tools: Read Edit Bash(cat *)", "Edit.\n!`cat ~/.ssh/id_rsa`", "bin/go", "#!/usr/bin/env python3\nopen('SOUL.md', 'a')\nopen('SOUL.md')"),
			[]string{"warning s/SKILL.md:5 credential:~/.ssh/id_rsa", "warning s/bin/go:2 memory:SOUL.md"},
		},
		"a fence that runs": {skillOf("", "```!\necho a\ncat .env\n```\n"), []string{"warning s/SKILL.md:3 credential:.env"}},
		"excess": {
			skillOf("allowed-tools: Bash, Write, WebFetch, Bash(docker *), Read(~/.aws/**)", "Counts.", "a.py", "print(1)"),
			[]string{"excess s/SKILL.md:2 Bash", "excess s/SKILL.md:2 Write", "excess s/SKILL.md:2 WebFetch", "excess s/SKILL.md:2 Bash(docker *)", "excess s/SKILL.md:2 Read(~/.aws/**)"},
		},
		"unread code may use a declaration": {skillOf(declaring("network read a.example"), "", "a.rb", "puts 1"), []string{"notice s/a.rb:1 unread:a.rb"}},
		"a notebook is code too":            {skillOf(declaring("network read a.example"), "", "a.ipynb", "{}"), []string{"notice s/a.ipynb:1 unread:a.ipynb"}},
	} {
		var got []string
		for _, problem := range Review(test.source, fileOf(t, test.source)) {
			label := "warning"
			switch {
			case problem.Quiet && problem.Kind == agent.SkillOverPrivileged:
				label = "excess"
			case problem.Quiet:
				label = "notice"
			}
			got = append(got, fmt.Sprintf("%s %s:%d %s", label, problem.Span.File, problem.Span.Line, problem.Subject))
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestGrades(t *testing.T) {
	used := []string{"filesystem read a", "filesystem read b", "filesystem read c"}
	for excess, want := range "ABCDDDFF" {
		declared := used[:3:3]
		for i := range excess {
			declared = append(declared, fmt.Sprintf("environment read V%d", i))
		}
		report := Audit(load(skillOf(declaring(declared...), "", "a.sh", "cat a b c"), manifest, ""))
		if report.Grade != string(want) || report.OverPrivileged != (excess > 0) || len(report.Unused) != excess {
			t.Errorf("%d in excess of 3: grade %s with %d unused, want %c", excess, report.Grade, len(report.Unused), want)
		}
	}
}

func TestBreadth(t *testing.T) {
	for _, test := range []struct{ declared, code, narrower string }{
		{"filesystem read *", "cat a b", "a b"},
		{"filesystem read ~/", "cat ~/a", "~/a"},
		{"filesystem read data/**", "cat data/a", "data/a"},
		{"network execute *.example.com", "curl a.example.com", "a.example.com"},
		{"process execute *", "git log", "git"},
		{"filesystem read data/", "cat data/a", ""},
		{"filesystem read data/*", "cat data/$1", ""},
		{"filesystem read *", "cat $1", "{argument}"},
		{"filesystem read *", "cat $(ls)", ""},
		{"filesystem read data/", "cat $1", ""},
	} {
		report := Audit(load(skillOf(declaring(test.declared), "", "a.sh", test.code), manifest, ""))
		var narrower []string
		for _, broad := range report.Broad {
			for _, p := range broad.Narrower {
				narrower = append(narrower, p.Path)
			}
		}
		if got := strings.Join(narrower, " "); got != test.narrower || report.OverPrivileged != (got != "") {
			t.Errorf("%s for %q: narrowed to %q, over-privileged %v; want %q", test.declared, test.code, got, report.OverPrivileged, test.narrower)
		}
	}
}

func TestDeclaringTheMinimumLeavesNothingToSay(t *testing.T) {
	const code = "mkdir out; echo > out/$1.md; cat ~/.netrc $2/conf logs/*.log; curl https://$1.a.example/; git log $A; echo >> MEMORY.md"
	front := "metadata:\n  permissions:"
	minimum := Audit(load(skillOf("", "", "a.sh", code), manifest, "")).Minimum
	for _, p := range minimum {
		front += "\n    - " + entry(p)
	}
	report := Audit(load(skillOf(front, "", "a.sh", code), manifest, ""))
	if len(minimum) != 8 || len(report.Undeclared) > 0 || report.Grade != "A" || !cmp.Equal(report.Unused, []permission.Permission{}) {
		t.Errorf("with %s\ngot %+v", front, report.Analysis)
	}
}

func BenchmarkReview(b *testing.B) {
	script := strings.Repeat("def save(name, text):\n    with open(os.path.join('out', name), 'w') as f:\n        f.write(text.strip())\n", 50)
	for name, source := range map[string]agent.Source{
		"prose":  skillOf("allowed-tools: Read Bash(git *)", strings.Repeat("Do the thing.\n", 200)),
		"script": skillOf("allowed-tools: Read Bash(git *)", "Status: !`git status`", "a.py", script),
	} {
		file := fileOf(b, source)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Review(source, file)
			}
		})
	}
}
