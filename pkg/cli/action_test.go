package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

func TestTheActionRestoresNothing(t *testing.T) {
	data, err := os.ReadFile("../../action.yml")
	if err != nil {
		t.Fatal(err)
	}
	var action struct {
		Runs struct {
			Steps []struct {
				Uses string
				With map[string]string
			}
		}
	}
	if err := yaml.Unmarshal(data, &action); err != nil || len(action.Runs.Steps) == 0 {
		t.Fatalf("action.yml has no steps: %v", err)
	}
	for _, step := range action.Runs.Steps {
		if step.Uses != "" && (!strings.HasPrefix(step.Uses, "actions/setup-go@") || step.With["cache"] != "false") {
			t.Errorf("%s may restore what another job saved", step.Uses)
		}
	}
}

func TestTheActionBuildsAnewWithEmptyCaches(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a Unix shell")
	}
	dir := t.TempDir()
	// In Go's place stands a script that writes the tags and the caches which it was given as the program.
	const fakeGo = `#!/bin/sh
while [ "$1" != -o ]; do
  if [ "$1" = -tags ]; then tags=$2; fi
  shift
done
echo "$tags $GOCACHE $GOMODCACHE" >"$2"
`
	if err := os.WriteFile(filepath.Join(dir, "go"), []byte(fakeGo), 0o700); err != nil {
		t.Fatal(err)
	}
	build := func(output string) string {
		command := exec.CommandContext(t.Context(), "bash", "../../scripts/action-build.sh", "build")
		command.Env = []string{"PATH=" + dir + ":" + os.Getenv("PATH"), "RUNNER_TEMP=" + dir, "GITHUB_OUTPUT=" + output, "GOCACHE=/restored", "GOMODCACHE=/restored"}
		if printed, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, printed)
		}
		written, _ := os.ReadFile(output)
		return strings.TrimPrefix(strings.TrimSpace(string(written)), "program=")
	}
	first, second := build(filepath.Join(dir, "first")), build(filepath.Join(dir, "second"))
	if first == second {
		t.Errorf("the program is always at %s, where an earlier step can put another", first)
	}
	given, err := os.ReadFile(second)
	if folder := filepath.Dir(second); string(given) != "noservice "+folder+"/build "+folder+"/modules\n" || err != nil {
		t.Errorf("it was built with the tags and caches %q, %v", given, err)
	}
}
