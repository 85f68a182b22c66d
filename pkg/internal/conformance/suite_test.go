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
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/registry"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
	"github.com/permgate/permgate/pkg/internal/output/report"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"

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
	{name: "a new deny passes", state: "new-deny"},
	{name: "a removed allow passes", state: "removed-allow"},
	{name: "never binds", state: "base", manifest: never, fails: "never-allowed"},
	{name: "a deny meets never", state: "new-deny", manifest: never},
	{name: "a policy's never cannot be switched off", state: "base", manifest: "checks: {never-allowed: off}\n", policy: never, fails: "never-allowed"},
	{name: "a policy's deny binds", state: "base", policy: required, fails: "missing-guard"},
}

func TestEveryAgent(t *testing.T) {
	agents := registry.All()
	samples, _ := filepath.Glob("../agent/*/testdata/conformance/*.txtar")
	tried := map[*agent.Descriptor]bool{}
	for _, sample := range samples {
		name := strings.TrimSuffix(filepath.Base(sample), ".txtar")
		states := readStates(t, sample)
		for path := range states["base"] {
			tried[agents.Owner(path)] = true
		}
		t.Run(name, func(t *testing.T) { conform(t, agents, agents.Named(name), states) })
	}
	for _, d := range agents {
		if d.Reader != nil && !tried[d] {
			t.Errorf("%s has no sample in testdata/conformance", d.Name)
		}
	}
}

func conform(t *testing.T, agents agent.Registry, d *agent.Descriptor, states map[string]testkit.Files) {
	versions := []format.Version{format.Latest}
	// Version 1 reads no other agent by meaning; see former_test.go for what it does with them.
	if wordlist.Has("claude mcp opencode pi zed toy", d.Name) {
		versions = append(versions, format.V1)
	}
	for _, version := range versions {
		t.Run(fmt.Sprintf("manifest version %d", version), func(t *testing.T) {
			subject{agents: agents, states: states, manifest: adoptAs(t, version, agents, states["base"])}.conform(t, d)
		})
	}
}

func (s subject) conform(t *testing.T, d *agent.Descriptor) {
	trials := forEveryAgent
	if d.MainFile != "" || d.StartsClients {
		// A deleted workflow starts nothing, so its guards go with it.
		deleted := trial{name: "a removed file of guards fails", state: "no files", fails: "missing-guard"}
		if d.StartsClients {
			deleted = trial{name: "a removed workflow passes", state: "no files"}
		}
		trials = slices.Concat(trials, forModelledAgents, []trial{deleted})
		t.Run("tier 4 has an example that runs", func(t *testing.T) { s.provesTier4(t, d) })
		t.Run("diff tells wider from narrower", func(t *testing.T) { s.diffs(t, d) })
	}
	for _, trial := range trials {
		t.Run(trial.name, func(t *testing.T) { s.try(t, trial) })
	}
	t.Run("no result holds the secret", func(t *testing.T) { s.masks(t, d) })
}

// subject is an agent's sample, with the manifest that init writes for its base.
type subject struct {
	agents   agent.Registry
	states   map[string]testkit.Files
	manifest string
}

func (s subject) target(t *testing.T, state, moreManifest string) engine.Target {
	t.Helper()
	if s.states[state] == nil {
		t.Fatalf("the sample has no folder %s", state)
	}
	files := s.states[state].With(testkit.Files{manifest.DefaultPath: s.manifest + moreManifest})
	return engine.Target{Tree: engine.Tree{Files: files.FS()}, Agents: s.agents}
}

func (s subject) try(t *testing.T, trial trial) {
	request := engine.CheckRequest{Target: s.target(t, trial.state, trial.manifest), FailOn: finding.Error}
	if trial.policy != "" {
		request.PolicyText = "version: 1\n" + trial.policy
	}
	result, err := engine.Check(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	// A policy also asks for Claude Code's settings, so the error must be about this agent's own file.
	found := slices.ContainsFunc(result.Findings, func(f engine.Finding) bool {
		return f.Check == trial.fails && f.Severity == finding.Error && (s.states["base"][f.File] != "" || trial.state == "no files")
	})
	if result.Passed != (trial.fails == "") || trial.fails != "" && !found {
		t.Errorf("want the error %q, got %+v", trial.fails, result.Findings)
	}
}

func (s subject) provesTier4(t *testing.T, d *agent.Descriptor) {
	target := s.target(t, "base", "")
	result, err := engine.Check(t.Context(), engine.CheckRequest{Target: target})
	if err != nil {
		t.Fatal(err)
	}
	var examples []string
	for _, found := range result.Findings {
		if found.Check == string(agent.Tier4Allowed) {
			examples = append(examples, found.Example)
		}
	}
	if len(examples) != 1 || !strings.HasPrefix(examples[0], "terraform ") {
		t.Fatalf("want one terraform command, got %q", examples)
	}
	question := engine.Question{Agent: d.Name, Input: examples[0]}
	if d.StartsClients {
		question.File = slices.Sorted(maps.Keys(s.states["base"]))[0]
	}
	explained, err := engine.Explain(t.Context(), target, question)
	if err != nil || explained.Verdict != agent.Allow || explained.Tier != tier.Destructive {
		t.Errorf("%s: got %+v, %v", examples[0], explained, err)
	}
}

func (s subject) diffs(t *testing.T, d *agent.Descriptor) {
	for state, wider := range map[string]bool{"new-allow": true, "removed-deny": true, "no files": !d.StartsClients, "new-deny": false, "removed-allow": false} {
		difference, err := engine.Diff(t.Context(), s.target(t, state, ""), s.target(t, "base", "").Tree)
		if err != nil || len(difference.Changes) == 0 || diff.Widens(difference.Changes) != wider {
			t.Errorf("%s: got %+v, %v", state, difference.Changes, err)
		}
	}
}

func (s subject) masks(t *testing.T, d *agent.Descriptor) {
	ctx, target, base := t.Context(), s.target(t, "secret", ""), s.target(t, "base", "").Tree
	judge := d.Name
	if d.MainFile == "" {
		judge = engine.Agents()[0]
	}
	checked, checkErr := engine.Check(ctx, engine.CheckRequest{Target: target, Base: base, Lines: finding.Notice, Summary: true})
	listed, listErr := engine.List(ctx, target)
	compared, diffErr := engine.Diff(ctx, target, base)
	surveyed, reachErr := engine.Reach(ctx, engine.SurveyRequest{Target: target})
	fixed, fixErr := engine.Fix(ctx, engine.FixRequest{Target: target, DryRun: true})
	explained, explainErr := engine.Explain(ctx, target, engine.Question{Agent: judge, Input: "gh auth login --with-token " + token})
	if err := errors.Join(checkErr, listErr, diffErr, reachErr, fixErr, explainErr); err != nil {
		t.Fatal(err)
	}
	var shown strings.Builder
	report.Text(&shown, checked, report.Options{Verbose: true})
	fmt.Fprint(&shown, *checked, listed, compared, *surveyed, fixed, adopt(t, s.agents, s.states["secret"]))
	if err := escape.WriteJSON(&shown, report.DecisionOf(explained)); err != nil || strings.Contains(shown.String(), token) {
		t.Errorf("%v\n%s", err, &shown)
	}
}

// adopt returns the manifest that init writes, in version 1, which every release must open.
func adopt(t *testing.T, agents agent.Registry, files testkit.Files) string {
	t.Helper()
	return adoptAs(t, format.V1, agents, files)
}

func adoptAs(t *testing.T, version format.Version, agents agent.Registry, files testkit.Files) string {
	t.Helper()
	files = files.With(testkit.Files{manifest.DefaultPath: fmt.Sprintf("version: %d\n", version)})
	r, err := repo.Open(t.Context(), engine.Target{Tree: engine.Tree{Files: files.FS()}, Agents: agents})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	outcome, err := r.Ledger(t.Context()).Adopt()
	if err != nil {
		t.Fatal(err)
	}
	return string(outcome.Manifest.Document.Data)
}

func readStates(t *testing.T, sample string) map[string]testkit.Files {
	t.Helper()
	archive, err := txtar.ParseFile(sample)
	if err != nil {
		t.Fatal(err)
	}
	states := map[string]testkit.Files{"no files": {}}
	for _, file := range archive.Files {
		state, path, _ := strings.Cut(file.Name, "/")
		if states[state] == nil {
			states[state] = testkit.Files{}
		}
		states[state][path] = strings.ReplaceAll(string(file.Data), "$TOKEN", token)
	}
	return states
}
