package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

// numbered joins count copies of a format, each with its number.
func numbered(format, between string, count int) string {
	pieces := make([]string, count)
	for i := range pieces {
		pieces[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(pieces, between)
}

func TestWhatWouldTakeGigabytesFailsClosed(t *testing.T) {
	const (
		policy   = ".gemini/policies/a.toml"
		rule     = "[[rule]]\ndecision = 'allow'\npriority = 1\n"
		expands  = "what its rules, expressions and variables expand to"
		workflow = ".github/workflows/a.yml"
		steps    = "on: push\njobs:\n  a:\n    steps:\n"
	)
	terminal := func(rules string) testkit.Files {
		return testkit.Files{".vscode/settings.json": `{"chat.tools.terminal.autoApprove": {` + rules + `}}`}
	}
	for name, test := range map[string]struct {
		files testkit.Files
		want  string
	}{
		"tools times a long prefix": {
			testkit.Files{policy: rule + "toolName = [" + numbered("'t%d'", ",", 100) + "]\ncommandPrefix = '" + strings.Repeat("a", 30_000) + "'"}, expands,
		},
		"repeats": {
			testkit.Files{policy: strings.Repeat(rule+"toolName = 'a'\nargsPattern = '"+strings.Repeat("[ab]{1000}", 100)+"'\n", 30)}, expands,
		},
		"variables": {
			testkit.Files{".gemini/settings.json": `{"a": "` + strings.Repeat("$A", 1000) + `"}`, ".gemini/.env": "A=" + strings.Repeat("x", 3000)}, expands,
		},
		"Gemini CLI's expressions":                     {testkit.Files{policy: numbered(rule+"toolName = 'a'\nargsPattern = 'x%d'", "\n", 1001)}, "1000 regular expressions"},
		"VS Code's expressions":                        {terminal(numbered(`"/x%d/": false`, ",", 1001)), "1000 regular expressions"},
		"an allow too large to run may allow anything": {terminal(`"/(a?){2000000000}x/": true`), "tier4-allowed"},
		"a guard too large to run stops nothing":       {terminal(`"terraform": true, "/(a?){2000000000}terraform/": false`), "tier4-allowed"},
		"a chain of elif": {
			testkit.Files{".codex/rules/a.rules": "if 1:\n  pass\n" + strings.Repeat("elif 1:\n  pass\n", 1001)}, "does not evaluate",
		},
		"launches in one script": {testkit.Files{workflow: steps + "      - run: |\n" + strings.Repeat("          claude -p hi\n", 1900)}, "expand beyond the limit"},
		"sessions times large settings": {
			testkit.Files{
				workflow:                steps + strings.Repeat("      - uses: anthropics/claude-code-action@v1\n", 20),
				".claude/settings.json": "{}" + strings.Repeat(" ", 200_000),
			},
			"expand beyond the limit",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var request engine.CheckRequest
			request.Files = test.files.With(testkit.Files{manifest.DefaultPath: "version: 2\n"}).FS()
			result, err := engine.Check(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			says := func(found engine.Finding) bool { return strings.Contains(found.Check+" "+found.Message, test.want) }
			if !slices.ContainsFunc(result.Findings, says) {
				t.Errorf("none of %d findings says %q", len(result.Findings), test.want)
			}
		})
	}
}
