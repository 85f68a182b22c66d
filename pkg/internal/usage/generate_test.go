package usage

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const project = "/home/alice/src/shop"

// settingsFile returns root settings with the rules, each of which is "allow RULE", "ask RULE" or "deny RULE".
func settingsFile(rules ...string) []*agent.File {
	file := &agent.File{Path: ".claude/settings.json", Agent: "claude", Dir: ".", Main: true}
	for i, line := range rules {
		list, text, _ := strings.Cut(line, " ")
		r := agent.Rule{Text: text, Span: document.Start(file.Path)}
		if err := r.Verdict.UnmarshalText([]byte(list)); err != nil {
			panic(err)
		}
		r.Tool, r.Span.Line = rule.Parse(text, r.Verdict).Tool, i+1
		file.Rules = append(file.Rules, r)
	}
	return []*agent.File{file}
}

func workspace(rules ...string) Workspace {
	has := func(path string) bool { return path == "scripts/build.sh" }
	return Workspace{Root: project, Files: settingsFile(rules...), Catalogue: tier.Builtin(), Has: has}
}

func logLine(tool, input string) string {
	return hookLine{time.Date(2026, 5, 10, 9, 15, 2, 0, time.UTC), "s1", tool, summaryOf(mainField(tool), input), project, "default"}.String()
}

func bashLog(commands ...string) string {
	var log strings.Builder
	for _, command := range commands {
		log.WriteString(logLine("Bash", command))
	}
	return log.String()
}

var typicalRules = []string{
	"allow Bash(git log *)", "allow Bash(git diff:*)", "allow Bash(git add *)", "allow Bash(go test *)", "allow Bash(go vet ./...)",
	"allow Bash(npm run test*)", "allow Bash(gh issue view *)", "allow Bash(scripts/build.sh *)", "allow Edit(src/**)",
	"allow WebFetch(domain:go.dev)", "ask Bash(git push *)", "deny Bash(git push * --force*)", "deny Bash(sudo *)", "deny Read(./.env)",
}

// templates are what agents run. PATH, NAME, WORDS, HASH and NUM are drawn anew for each call.
var templates = []string{
	"git status", "git diff --stat", "git diff PATH", "git log --oneline -NUM", "git show HASH", "git show HASH -- PATH", "git add PATH",
	`git commit -m "WORDS"`, `git add PATH && git commit -m "fix: WORDS"`, "git commit -m \"$(cat <<'EOF'\nWORDS\n\nWORDS, WORDS.\nEOF\n)\"",
	"git checkout -b feature/NAME-NUM", "git push origin NAME-NUM", "git push origin NAME --force", "git reset --hard HASH",
	"gh pr view NUM --json title,body", "gh issue view NUM", "gh api repos/acme/NAME/pulls/NUM", `gh pr create --title "WORDS" --body "WORDS"`,
	"go test ./src/NAME/... -run TestNUM", "go vet ./...", "go build ./... 2>&1 | head -NUM", "npm run test -- PATH", "npm run lint",
	"make build", "make test ARGS=NUM", "python3 -m pytest PATH -x", "cd " + project + "/src/NAME && cargo test NAME_NUM",
	"ls -la src/NAME", "cat PATH", "cat .env", "sed -n 'NUM,NUMp' PATH", `grep -rn "NAME_NUM" src | head -20`, "rg NAME PATH", "wc -l PATH",
	"jq .items PATH", "rm -rf build/NAME-NUM", "mkdir -p src/NAME/NAME", "docker logs HASH", "kubectl get pod NAME-HASH -o json",
	"curl -s https://api.example.com/NAME/NUM", project + "/scripts/build.sh --issue NUM", "sudo systemctl restart NAME", "acme-cli NAME NUM",
	"Read " + project + "/PATH", "Read " + project + "/PATH", "Edit " + project + "/PATH", "WebFetch https://go.dev/doc/NAME", "mcp__github__get_issue ",
}

var (
	names = strings.Fields("api auth billing cache cart checkout client config core data email events handlers index jobs models orders payments queue " +
		"reports router search server session shipping store tax test users utils views worker")
	prose = strings.Fields("add remove update handle retry the a in for when on of empty missing slow broken new old timeout error list page build delete force")
)

// fill draws one call.
func fill(random *rand.Rand) (tool, input string) {
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	input = pick(templates)
	for _, hole := range []struct {
		name string
		draw func() string
	}{
		{"PATH", func() string { return "src/NAME/NAME_NUM." + pick([]string{"go", "ts", "py", "json", "md"}) }},
		{"WORDS", func() string { return pick(prose) + " " + pick(prose) + " NAME " + pick(prose) + " NAME" }},
		{"NAME", func() string { return pick(names) }},
		{"HASH", func() string { return fmt.Sprintf("%07x", random.IntN(1<<28)) }},
		{"NUM", func() string { return fmt.Sprint(1 + random.IntN(99999)) }},
	} {
		for strings.Contains(input, hole.name) {
			input = strings.Replace(input, hole.name, hole.draw(), 1)
		}
	}
	if tool, rest, _ := strings.Cut(input, " "); tool[0] >= 'A' && tool[0] <= 'Z' || strings.HasPrefix(tool, "mcp__") {
		return tool, rest
	}
	return "Bash", input
}

// writeLog writes a hook log that is the same on each run.
func writeLog(w io.Writer, lines int) error {
	out, random := bufio.NewWriter(w), rand.New(rand.NewPCG(1, 2))
	for i := range lines {
		tool, input := fill(random)
		summary := summaryOf(mainField(tool), input)
		if tool == "Bash" {
			summary = strings.TrimSuffix(summary, "}") + `,"description":"Run the next step"}`
		}
		session := fmt.Sprintf("%08x-4db1-41b0-a36a-1dcae6c0ddc4", i/200)
		fmt.Fprint(out, hookLine{time.Unix(1_778_000_000+int64(i), 0), session, tool, summary, project, "default"})
	}
	return out.Flush()
}
