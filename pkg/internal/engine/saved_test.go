package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// asPowerShellSaves returns text in UTF-16.
func asPowerShellSaves(text string) string {
	saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
	return saved
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const rules, allow = ".codex/rules/a.rules", `prefix_rule(["terraform"], "allow")`
	for _, test := range []struct{ name, path, text, want string }{
		{"rules with CRLF", rules, "# a\r\n" + allow + "\r\n", "prefix_rule(terraform) is not reviewed"},
		{"a NUL in a comment, after which Codex reads on", rules, "# a\x00\n" + allow, "the invisible character U+0000 stands here"},
		{"a lone CR, which ends no comment for Codex", rules, "# a\r" + allow, "line ending U+000D is neither LF nor CRLF"},
		{"rules in Latin-1, which Codex cannot read", rules, "# caf\xe9\n", "the file is not saved as UTF-8"},
		{"rules with curly quotes", rules, "prefix_rule([“ls”])", "a curly quote stands in place of a straight one"},
		{"rules with a no-break space", rules, "prefix_rule(\u00a0[\"ls\"])", "a no-break space"},
		{"UTF-16 that steers an agent", ".env", asPowerShellSaves("CODEX_HOME=x\n"), "the file is saved as UTF-16"},
		{"UTF-16 that steers none", ".env", asPowerShellSaves("PORT=3000\n"), ""},
		{"UTF-8 added to UTF-16", ".env", asPowerShellSaves("PORT=3000\n") + "\nCODEX_HOME=x\n", "the file is saved as UTF-16"},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := errorsOn(t, map[string]string{".permgate.yml": "version: 2\n", test.path: test.text})
			if !strings.Contains(got, test.want) || test.want == "" && got != "" {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestNoVariableHidesBehindTheLimit(t *testing.T) {
	got := errorsOn(t, map[string]string{".permgate.yml": "version: 2\n", ".env": strings.Repeat("A=\n", document.MaxValues) + "CODEX_HOME=x\n"})
	if want := "exceeds the limit of 300000 values"; !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPastedDemandStillBinds(t *testing.T) {
	const manifest = "version: 2\nallow: [Bash(make deploy *)]\nnever: [Bash(make deploy *)]\nexpect: [{call: Bash(make deploy now), verdict: ask}]\n"
	files := map[string]string{".permgate.yml": manifest, ".claude/settings.json": `{"permissions": {"allow": ["Bash(make deploy *)"]}}`}
	clean := errorsOn(t, files)
	files[".permgate.yml"] = strings.NewReplacer("never: [Bash(make ", "never: [Bash(make\u00a0", "call: Bash(make ", "call: Bash(make\u00a0").Replace(manifest)
	if pasted := errorsOn(t, files); pasted != clean || strings.Count(clean, "\n") != 2 {
		t.Errorf("got %q, want the two errors %q", pasted, clean)
	}
}

// errorsOn returns the messages of check's errors, one a line.
func errorsOn(t *testing.T, files map[string]string) string {
	t.Helper()
	result, err := engine.Check(t.Context(), engine.CheckRequest{Target: engine.Target{Tree: engine.Tree{Texts: files}}})
	if err != nil {
		t.Fatal(err)
	}
	var messages strings.Builder
	for _, found := range result.Findings {
		if found.Severity == finding.Error {
			messages.WriteString(found.Message + "\n")
		}
	}
	return messages.String()
}

func TestFleetReadsAReportAsItWasSaved(t *testing.T) {
	const report = "{\"version\": 1,\n\"repositories\": [{\"name\": \"acme/café\"}]}\n"
	for saved, want := range map[string]string{
		report:                    "acme/café",
		"\uFEFF" + report:         "acme/café",
		asPowerShellSaves(report): "acme/café",
		strings.Replace(report, "\n", "\n\u00a0", 1): "saved.json:2:1: invalid JSON: a no-break space",
		"": "unexpected end of JSON input",
	} {
		path := filepath.Join(t.TempDir(), "saved.json")
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		var name string
		_, err := engine.Fleet(t.Context(), engine.FleetRequest{Paths: []string{path}, Each: func(member engine.Member, _ int) error {
			name = member.Name
			return nil
		}})
		if got := fmt.Sprint(name, " ", err); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", saved, got, want)
		}
	}
}
