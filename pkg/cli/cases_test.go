package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const caseManifest = ".permgate.yml"

// gateCase is a small change to a repository, and the outcome that the gate must give.
type gateCase struct {
	Name, Why string
	// Before is approved by init, unless it has a manifest. After is the change, in which null deletes a file.
	Before, After map[string]*string
	// Manifest is appended to what init wrote. The commands in First run before the commit, and those in Then after the change.
	Manifest    string
	First, Then [][]string
	// Args is the command, by default check, and Expect is "pass" or "fail".
	Args   []string
	Expect string
	// Finds and Quiet are the checks that must, and must not, be among the findings.
	Finds, Quiet []string
	// Says must be in the output, Keeps in the manifest, and Hides in neither.
	Says, Keeps, Hides []string
	// Most limits the errors and warnings that the text shows.
	Most *int
}

func TestCases(t *testing.T) {
	names, _ := filepath.Glob("testdata/cases/*.jsonl")
	if len(names) == 0 {
		t.Fatal("there are no cases")
	}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			c := gateCase{Args: []string{"check"}}
			decoder := json.NewDecoder(bytes.NewReader(line))
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(&c); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			t.Run(c.Name, func(t *testing.T) {
				t.Parallel()
				repo := caseRepo{t, t.TempDir()}
				repo.prepare(c)
				repo.verify(c)
			})
		}
	}
}

// caseRepo is the git repository that a case runs in.
type caseRepo struct {
	*testing.T
	dir string
}

func (r caseRepo) run(program string, args ...string) (stdout string, status int) {
	r.Helper()
	command := exec.CommandContext(r.Context(), program, args...)
	command.Dir = r.dir
	output, err := command.Output()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		r.Fatal(err)
	}
	return string(output), command.ProcessState.ExitCode()
}

func (r caseRepo) git(args ...string) {
	r.Helper()
	if _, status := r.run("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...); status != 0 {
		r.Fatalf("git %s: exit status %d", args[0], status)
	}
}

func (r caseRepo) write(files map[string]*string) {
	for name, content := range files {
		if err := writeCaseFile(filepath.Join(r.dir, name), content); err != nil {
			r.Fatal(err)
		}
	}
	r.git("add", "--all", "--force")
}

// writeCaseFile gives a file that starts with #! the run bit.
func writeCaseFile(name string, content *string) error {
	if content == nil {
		return os.Remove(name)
	}
	err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(*content), 0o644))
	if err == nil && strings.HasPrefix(*content, "#!") {
		return os.Chmod(name, 0o755)
	}
	return err
}

func (r caseRepo) manifest() string {
	data, err := os.ReadFile(filepath.Join(r.dir, caseManifest))
	if err != nil {
		r.Fatal(err)
	}
	return string(data)
}

// prepare commits the state before the change, which must pass, and then makes the change.
func (r caseRepo) prepare(c gateCase) {
	r.git("init", "--quiet", "--initial-branch", "main")
	r.write(c.Before)
	if c.Before[caseManifest] == nil {
		r.run("permgate", "init")
		r.write(map[string]*string{caseManifest: new(r.manifest() + c.Manifest)})
	}
	for _, command := range c.First {
		r.run("permgate", command...)
	}
	r.git("add", "--all", "--force")
	r.git("commit", "--quiet", "--message", "before")
	if len(c.After) > 0 {
		if output, status := r.run("permgate", c.Args...); status != 0 {
			r.Fatalf("exit status %d before the change:\n%s", status, output)
		}
	}
	r.write(c.After)
	for _, command := range c.Then {
		r.run("permgate", command...)
	}
}

var shownFinding = regexp.MustCompile(`(?m)^\S.*?: (error|warning): `)

func (r caseRepo) verify(c gateCase) {
	output, status := r.run("permgate", c.Args...)
	if status != slices.Index([]string{"pass", "fail"}, c.Expect) {
		r.Errorf("exit status %d, but it must %s: %s\n%s", status, c.Expect, c.Why, output)
	}
	report, _ := r.run("permgate", slices.Concat(c.Args, []string{"--format", "json"})...)
	manifest := r.manifest()
	finds := func(check string) bool { return strings.Contains(report, `"check": "`+check+`"`) }
	r.each(c.Finds, true, "among the findings", finds)
	r.each(c.Quiet, false, "among the findings", finds)
	r.each(c.Says, true, "in the output", func(text string) bool { return strings.Contains(output, text) })
	r.each(c.Keeps, true, "in the manifest", func(text string) bool { return strings.Contains(manifest, text) })
	r.each(c.Hides, false, "shown or stored", func(text string) bool { return strings.Contains(output+report+manifest, text) })
	if shown := len(shownFinding.FindAllString(output, -1)); c.Most != nil && shown > *c.Most {
		r.Errorf("%d errors and warnings, want at most %d:\n%s", shown, *c.Most, output)
	}
}

func (r caseRepo) each(texts []string, want bool, where string, holds func(string) bool) {
	for _, text := range texts {
		if holds(text) != want {
			r.Errorf("%q %s: %t, want %t", text, where, !want, want)
		}
	}
}
