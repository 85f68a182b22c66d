package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

// TestGuide does what docs/guide.md tells its reader to, in one shell, and compares the output.
func TestGuide(t *testing.T) {
	steps := regexp.MustCompile("(?s)Save this as `([^`]+)`:\n\n```\\w+\n(.*?)```|```console\n(.*?)```").FindAllStringSubmatch(readDoc(t, "docs/guide.md"), -1)
	var script, want strings.Builder
	for _, step := range steps {
		if file, content := step[1], step[2]; file != "" {
			fmt.Fprintf(&script, "cat >%s <<'END'\n%sEND\n", file, content)
		}
		for line := range strings.Lines(step[3]) {
			if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
				// The mark keeps one command's output from passing for the next one's, and leaves $? as it was.
				fmt.Fprintf(&script, "status=$?; echo '$'; (exit $status); %s", command)
				want.WriteString(`\$\n`)
			} else if line == "...\n" {
				want.WriteString(`(?:.*\n)*`)
			} else {
				want.WriteString(regexp.QuoteMeta(line))
			}
		}
	}
	if len(steps) < 10 {
		t.Fatalf("only %d steps were found", len(steps))
	}
	folder := t.TempDir()
	archive := "mkdir repo\ncd repo\nexec sh ../guide.sh\nfollows\n-- guide.sh --\nexec 2>&1\n" + script.String()
	if err := os.WriteFile(filepath.Join(folder, "guide.txtar"), []byte(archive), 0o600); err != nil {
		t.Fatal(err)
	}
	params := scriptParams(folder)
	params.Cmds["follows"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		got, patterns := strings.Split(ts.ReadFile("stdout"), "$\n"), strings.Split(want.String(), `\$\n`)
		for i, pattern := range patterns {
			if len(got) != len(patterns) || !regexp.MustCompile(`\A`+pattern+`\z`).MatchString(got[i]) {
				ts.Fatalf("command %d does not print:\n%s", i, pattern)
			}
		}
	}
	testscript.Run(t, params)
}

// The README's first screen quotes an annotation, which must be the one that its change gets.
func TestTheReadmesAnnotation(t *testing.T) {
	readme := readDoc(t, "README.md")
	added := regexp.MustCompile(`(?m)^\+ +(".*"),$`).FindStringSubmatch(readme)[1]
	quoted := collect.Map(regexp.MustCompile("(?m)^> `(.*)`").FindAllStringSubmatch(readme, -1), func(line []string) string { return line[1] })
	inFolder(t, testkit.Files{".claude/settings.json": `{"permissions": {"allow": [` + added + `]}}`, ".permgate.yml": "version: 2"})
	if got := printed("check", "--format=github"); !strings.Contains(got, "unreviewed-grant::"+strings.Join(quoted, "%0A")+"\n") {
		t.Errorf("the annotations are %s", got)
	}
}
