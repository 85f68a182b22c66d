// Package conformance holds the tests that every agent must pass.
//
// An agent's sample is testdata/conformance/NAME.txtar in its own folder. Each
// top-level folder of the archive is one state of a repository:
//
//	base           allows `git status` and `terraform *`, and denies `git push *`
//	new-allow      also allows `npm publish *`
//	secret         also allows a command that holds $TOKEN
//	removed-deny   no longer denies `git push *`
//	new-deny       also denies `terraform destroy *`
//	removed-allow  no longer allows `terraform *`
//
// An agent whose files are only approved by digest has the first three.
package conformance

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"

type files = map[string]string

// trial is a change to the base, with what the gate must say.
type trial struct {
	name, state string
	// manifest is added to the base's manifest, and policy is an organisation's.
	manifest, policy string
	// fails names a check that must report an error. Without one, the gate must pass.
	fails string
}

const (
	never    = "never: [Bash(terraform destroy *)]\n"
	required = "deny: [Bash(terraform destroy *)]\n"
)

var forEveryAgent = []trial{
	{name: "what init recorded passes", state: "base"},
	{name: "a new allow fails", state: "new-allow", fails: "unreviewed-grant"},
	{name: "a secret fails", state: "secret", fails: "plaintext-secret"},
}

var forModelledAgents = []trial{
	{name: "a removed deny fails", state: "removed-deny", fails: "missing-guard"},
	{name: "a removed file of guards fails", state: "no files", fails: "missing-guard"},
	{name: "a new deny passes", state: "new-deny"},
	{name: "a removed allow passes", state: "removed-allow"},
	{name: "never binds", state: "base", manifest: never, fails: "never-allowed"},
	{name: "a deny meets never", state: "new-deny", manifest: never},
	{name: "a policy's never cannot be switched off", state: "base", manifest: "checks: {never-allowed: off}\n", policy: never, fails: "never-allowed"},
	{name: "a policy's deny binds", state: "base", policy: required, fails: "missing-guard"},
}

func TestEveryAgent(t *testing.T) {
	samples, _ := filepath.Glob("../agent/*/testdata/conformance/*.txtar")
	for _, sample := range samples {
		states := readStates(t, sample)
		trials := forEveryAgent
		if states["new-deny"] != nil {
			trials = slices.Concat(trials, forModelledAgents)
		}
		adopted := adopt(t, states["base"])
		for _, trial := range trials {
			t.Run(filepath.Base(sample)+"/"+trial.name, func(t *testing.T) {
				tree := files{manifest.DefaultPath: adopted + trial.manifest}
				maps.Copy(tree, states[trial.state])
				options := engine.Options{Options: repo.Options{Dir: onDisk(t, tree)}, FailOn: finding.Error}
				if trial.policy != "" {
					options.Policy = filepath.Join(onDisk(t, files{"policy.yml": "version: 1\n" + trial.policy}), "policy.yml")
				}
				result, err := engine.Run(options)
				if err != nil {
					t.Fatal(err)
				}
				defer result.Close()
				found := slices.ContainsFunc(result.Findings, func(f finding.Finding) bool {
					return f.Check == trial.fails && f.Severity == finding.Error && (states["base"][f.File] != "" || trial.state == "no files")
				})
				if result.Passed != (trial.fails == "") || trial.fails != "" && !found {
					t.Errorf("want the error %q, got %+v", trial.fails, result.Findings)
				}
				if strings.Contains(fmt.Sprint(result.Findings), token) {
					t.Errorf("the secret is shown: %+v", result.Findings)
				}
			})
		}
	}
}

func readStates(t *testing.T, sample string) map[string]files {
	t.Helper()
	archive, err := txtar.ParseFile(sample)
	if err != nil {
		t.Fatal(err)
	}
	states := map[string]files{"no files": {}}
	for _, file := range archive.Files {
		state, path, _ := strings.Cut(file.Name, "/")
		if states[state] == nil {
			states[state] = files{}
		}
		states[state][path] = strings.ReplaceAll(string(file.Data), "$TOKEN", token)
	}
	return states
}

func onDisk(t *testing.T, tree files) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range tree {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// adopt returns the manifest that init writes.
func adopt(t *testing.T, tree files) string {
	t.Helper()
	r, err := repo.Open(repo.Options{Dir: onDisk(t, tree)})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if r.Manifest, err = manifest.New(manifest.DefaultPath); err != nil {
		t.Fatal(err)
	}
	outcome, err := engine.Ledger(r).Adopt()
	if err != nil {
		t.Fatal(err)
	}
	return string(outcome.Manifest.Document.Data)
}
