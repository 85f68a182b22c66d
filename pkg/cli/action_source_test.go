package cli

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// goEnvironment is taken before the tests move HOME, below which Go keeps its modules.
var goEnvironment = append(os.Environ(), "GOPROXY=off", "GOFLAGS=-buildvcs=false", "CGO_ENABLED=0")

// wordsOf runs a command in the repository's root, and returns the distinct words that it prints, sorted.
func wordsOf(t *testing.T, program string, args ...string) []string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("it needs a Unix shell")
	}
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env, command.Stderr = "../..", goEnvironment, &complaints
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &complaints)
	}
	return slices.Compact(slices.Sorted(strings.FieldsSeq(string(printed))))
}

// A file that the digest lacks would let the Action run an old program. One too many would make it build for nothing.
func TestTheSourceDigestCoversExactlyTheProgram(t *testing.T) {
	// The ignored files are those for other systems and tags.
	const ownFiles = `{{if and .Module .Module.Main}}
		{{range .GoFiles}} {{$.ImportPath}}/{{.}} {{end}}
		{{range .IgnoredGoFiles}} {{$.ImportPath}}/{{.}} {{end}}
		{{range .SFiles}} {{$.ImportPath}}/{{.}} {{end}}
		{{range .EmbedFiles}} {{$.ImportPath}}/{{.}} {{end}}
	{{end}}`
	want := []string{"go.mod", "go.sum"}
	for _, file := range wordsOf(t, "go", "list", "-deps", "-f", ownFiles, "./cmd/permgate") {
		if !strings.HasSuffix(file, "_test.go") {
			want = append(want, strings.TrimPrefix(file, "github.com/permgate/permgate/"))
		}
	}
	slices.Sort(want)
	got := wordsOf(t, "bash", "-c", "source scripts/action-digest.sh && find_source -print")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("mend find_source in scripts/action-digest.sh (-the program +the digest):\n%s", diff)
	}
}

// Each module is downloaded and compiled wherever the Action builds from source.
func TestTheActionsBuildTakesNoNewModule(t *testing.T) {
	known := []string{
		"github.com/agnivade/levenshtein",
		"github.com/bmatcuk/doublestar/v4",
		"github.com/clipperhouse/uax29/v2",
		"github.com/dlclark/regexp2",
		"github.com/fatih/color",
		"github.com/hmarr/codeowners",
		"github.com/mattn/go-colorable",
		"github.com/mattn/go-isatty",
		"github.com/mattn/go-runewidth",
		"github.com/mattn/go-shellwords",
		"github.com/pelletier/go-toml/v2",
		"github.com/permgate/permgate",
		"github.com/rhysd/actionlint",
		"github.com/robfig/cron/v3",
		"github.com/rogpeppe/go-internal",
		"github.com/santhosh-tekuri/jsonschema/v5",
		"github.com/sethvargo/go-githubactions",
		"github.com/spf13/cobra",
		"github.com/spf13/pflag",
		"github.com/tailscale/hujson",
		"github.com/tdewolff/parse/v2",
		"go.starlark.net",
		"go.yaml.in/yaml/v4",
		"golang.org/x/mod",
		"golang.org/x/net",
		"golang.org/x/sync",
		"golang.org/x/sys",
		"golang.org/x/term",
		"golang.org/x/text",
		"gopkg.in/yaml.v3",
		"mvdan.cc/sh/v3",
	}
	got := wordsOf(t, "go", "list", "-tags", "noservice", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", "./cmd/permgate")
	if added := slices.DeleteFunc(got, func(module string) bool { return slices.Contains(known, module) }); len(added) > 0 {
		t.Errorf("%s would slow the Action's build: keep it behind the tag noservice, or measure the build and list it here", added)
	}
}
