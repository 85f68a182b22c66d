package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/permgate/permgate/pkg/internal/engine/check"
)

func readDoc(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Each check's section has an example that it reports, at its default severity, and one that it does not.
func TestCheckExamples(t *testing.T) {
	page, scripts := readDoc(t, "docs/checks.md"), t.TempDir()
	for _, known := range check.All() {
		_, section, _ := strings.Cut(page, "\n## "+known.Name+"\n")
		section, _, _ = strings.Cut(section, "\n## ")
		examples := regexp.MustCompile("(?s)```text\n(.*?)```").FindAllStringSubmatch(section, -1)
		if len(examples) != 2 {
			t.Fatalf("docs/checks.md has %d examples for %s, want 2", len(examples), known.Name)
		}
		for name, script := range map[string][]byte{
			"-reported": exampleScript(examples[0][1], fmt.Sprintf(`stdout '"check": "%s",\n *"severity": "%s"'`, known.Name, known.Severity)),
			"-quiet":    exampleScript(examples[0][1]+examples[1][1], fmt.Sprintf(`! stdout '"check": "%s"'`, known.Name)),
		} {
			if err := os.WriteFile(filepath.Join(scripts, known.Name+name+".txtar"), script, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	testscript.Run(t, scriptParams(scripts))
}

func exampleScript(files, assertion string) []byte {
	archive := txtar.Parse([]byte(files))
	has := func(name string) bool {
		return slices.ContainsFunc(archive.Files, func(file txtar.File) bool { return file.Name == name })
	}
	const adopt = "exec sh -c 'permgate init; test $? -le 1'\n"
	script := adopt + "exec permgate check --format json --fail-on never\n"
	if has("base/.permgate.yml") {
		script = "cd base\ncommit\nexec sh -c 'cd .. && for f in .claude .permgate.yml; do test ! -e $f || cp -R $f base; done'\n" +
			"exec permgate check --format json --fail-on never --base HEAD\n"
	} else if has(".permgate.yml") {
		script = strings.TrimPrefix(script, adopt)
	}
	archive.Comment = []byte(script + assertion + "\n")
	return txtar.Format(archive)
}

func TestDocLinksLeadSomewhere(t *testing.T) {
	pages, _ := doublestar.FilepathGlob("../../{*,docs/**/*}.md")
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`)
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	for _, page := range pages {
		page = strings.TrimPrefix(filepath.ToSlash(page), "../../")
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(readDoc(t, page), "code"), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(filepath.Join("..", "..", target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, target)
			} else if match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(readDoc(t, target), -1), func(title []string) bool {
				return regexp.MustCompile(`[^a-z0-9_-]`).ReplaceAllString(strings.ReplaceAll(strings.ToLower(title[1]), " ", "-"), "") == match[2]
			}) {
				t.Errorf("%s links to %s#%s, which does not exist", page, target, match[2])
			}
		}
	}
}
