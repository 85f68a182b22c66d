package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/permgate/permgate/pkg/internal/testkit"
)

// isolated runs the tests as testkit.Main does, inside testscript.Main.
type isolated struct{ m *testing.M }

func (i isolated) Run() int { return testkit.Run(i.m) }

func TestMain(m *testing.M) {
	testscript.Main(isolated{m}, map[string]func(){"permgate": func() { os.Exit(Main()) }})
}

func TestScripts(t *testing.T) { testscript.Run(t, scriptParams("testdata/script")) }

func scriptParams(dir string) testscript.Params {
	return testscript.Params{
		Dir:           dir,
		UpdateScripts: os.Getenv("PERMGATE_UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			home := env.T().(testing.TB).TempDir()
			config := "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[advice]\ndetachedHead = false\n"
			env.Setenv("HOME", home)
			env.Setenv("USERPROFILE", home)
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			return os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(config), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": scriptStatus, "findings": scriptFindings, "replace": scriptReplace, "commit": scriptCommit,
		},
	}
}

func exitCode(ts *testscript.TestScript, err error) int {
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}

// status N PROGRAM ARG... runs a program and requires that exit status.
func scriptStatus(ts *testscript.TestScript, _ bool, args []string) {
	if got := exitCode(ts, ts.Exec(args[1], args[2:]...)); strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// findings 'CHECK CHECK...' ARG... runs permgate check, and requires exactly
// those errors and warnings, in order, and the exit status that goes with them.
func scriptFindings(ts *testscript.TestScript, _ bool, args []string) {
	status := exitCode(ts, ts.Exec("permgate", append([]string{"check", "--format", "json"}, args[1:]...)...))
	var result struct {
		Findings []struct{ Check, Severity string }
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &result))
	var got []string
	want := 0
	for _, found := range result.Findings {
		if found.Severity != "notice" {
			got = append(got, found.Check)
		}
		if found.Severity == "error" {
			want = 1
		}
	}
	if strings.Join(got, " ") != args[0] || status != want {
		ts.Fatalf("found %q with exit status %d, want %q", got, status, args[0])
	}
}

// replace FILE OLD NEW edits the first occurrence of OLD; \n in either is a line break.
func scriptReplace(ts *testscript.TestScript, _ bool, args []string) {
	data := []byte(ts.ReadFile(args[0]))
	before, after := []byte(strings.ReplaceAll(args[1], `\n`, "\n")), []byte(strings.ReplaceAll(args[2], `\n`, "\n"))
	if !bytes.Contains(data, before) {
		ts.Fatalf("%s does not hold %q", args[0], before)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), bytes.Replace(data, before, after, 1), 0o644))
}

// commit records the whole work tree, starting a repository if there is none.
func scriptCommit(ts *testscript.TestScript, _ bool, _ []string) {
	if _, err := os.Lstat(ts.MkAbs(".git")); err != nil {
		ts.Check(ts.Exec("git", "init", "--quiet"))
	}
	ts.Check(ts.Exec("git", "add", "--all"))
	ts.Check(ts.Exec("git", "commit", "--quiet", "--allow-empty", "--message", "change"))
}

// inFolder makes a folder with some files the current one.
func inFolder(t *testing.T, files testkit.Files) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", files.FS()); err != nil {
		t.Fatal(err)
	}
}

func printed(args ...string) string {
	out, _ := exec.Command("permgate", args...).Output() // findings are an exit status too
	return string(out)
}
