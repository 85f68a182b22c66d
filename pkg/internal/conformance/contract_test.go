package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/registry"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

// withToy is the registry with the one line that adds an agent.
func withToy() agent.Registry { return append(registry.All(), toy) }

func TestAnAgentIsOneFolderAndOneLine(t *testing.T) {
	conform(t, withToy(), toy, readStates(t, "testdata/toy.txtar"))
}

// findingsOf returns a line for each error and warning on files, whose manifest init wrote for approved.
func findingsOf(t *testing.T, agents agent.Registry, approved, files testkit.Files, moreManifest string) []string {
	t.Helper()
	return findingsUnder(t, agents, files, adopt(t, agents, approved)+moreManifest)
}

func findingsUnder(t *testing.T, agents agent.Registry, files testkit.Files, written string) []string {
	t.Helper()
	files = files.With(testkit.Files{manifest.DefaultPath: written})
	result, err := engine.Check(t.Context(), engine.CheckRequest{Target: engine.Target{Tree: engine.Tree{Files: files.FS()}, Agents: agents}})
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, found := range result.Findings {
		if found.Severity > finding.Notice {
			lines = append(lines, found.Check+" "+found.Subject)
		}
	}
	return lines
}

func toyFile(rules string) testkit.Files {
	return testkit.Files{toy.MainFile: strings.ReplaceAll(rules, "; ", "\n") + "\n"}
}

func TestWithoutComparisonAChangedRuleNeedsReview(t *testing.T) {
	approved := toyFile("deny run frob x; ask run frob y; allow run frob *")
	for name, test := range map[string]struct {
		rules string
		want  []string
	}{
		"a narrowed allow":      {"deny run frob x; ask run frob y; allow run frob z", []string{"unreviewed-grant run(frob z)"}},
		"a widened deny":        {"deny run frob x*; ask run frob y; allow run frob *", []string{"missing-guard run(frob x)"}},
		"an allow moved up":     {"allow run frob *; deny run frob x; ask run frob y", []string{"unreviewed-grant run(frob *)"}},
		"a deny moved down":     {"ask run frob y; allow run frob *; deny run frob x", []string{"unreviewed-grant run(frob x)"}},
		"an ask above a deny":   {"ask run frob *; deny run frob x; ask run frob y; allow run frob *", []string{"unreviewed-grant run(frob *)"}},
		"an allow repeated":     {"allow run frob *; deny run frob x; ask run frob y; allow run frob *", []string{"unreviewed-grant run(frob *)"}},
		"a deny turned to ask":  {"ask run frob x; ask run frob y; allow run frob *", []string{"unreviewed-grant run(frob x)"}},
		"a deny added anywhere": {"deny run frob x; ask run frob y; deny run frob z; allow run frob *", nil},
	} {
		if d := cmp.Diff(test.want, findingsOf(t, withToy(), approved, toyFile(test.rules), "")); d != "" {
			t.Errorf("%s: %s", name, d)
		}
	}
}

// The gate is put to the toy's own verdicts: wherever an edit loosens one, it fails.
func TestNoLooseningPasses(t *testing.T) {
	rule := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"allow", "ask", "deny"}).Draw(t, "verdict") + " run " + rapid.SampledFrom([]string{"a *", "a b", "a b *", "a c"}).Draw(t, "pattern")
	})
	verdict := func(rules []string, command string) agent.Verdict {
		source := agent.Source{Files: snapshot.FromFiles(toyFile(strings.Join(rules, "; "))), Catalogue: tier.Builtin(), Agents: withToy()}
		return source.Read([]string{toy.MainFile})[0].Policy.Decide(agent.Call{Kind: agent.Shell, Input: command}).Verdict
	}
	rapid.Check(t, func(r *rapid.T) {
		before := rapid.SliceOfN(rule, 2, 4).Draw(r, "before")
		// A prefix of a shuffle holds moves, deletions and additions.
		after := rapid.Permutation(append(slices.Clone(before), rule.Draw(r, "new"))).Draw(r, "order")
		after = after[:len(after)-rapid.IntRange(0, 2).Draw(r, "dropped")]
		loosens := slices.ContainsFunc([]string{"a", "a b", "a b c", "a c"}, func(command string) bool { return verdict(after, command) < verdict(before, command) })
		found := findingsOf(t, withToy(), toyFile(strings.Join(before, "; ")), toyFile(strings.Join(after, "; ")), "")
		fails := slices.ContainsFunc(found, func(line string) bool { return !strings.HasPrefix(line, "stale-approval") })
		if loosens && !fails {
			r.Fatalf("%q to %q passes", before, after)
		}
	})
}

func TestTiersAndBreachesComeFromPatterns(t *testing.T) {
	for _, test := range []struct {
		rules, never string
		want         []string
	}{
		{"allow run frob *", "Bash(frob go *)", []string{"never-allowed run(frob *)"}},
		{"deny run frob go; deny run frob go x*; allow run frob *", "Bash(frob go *)", []string{"never-allowed run(frob *)"}},
		{"ask run frob go *; allow run frob *", "Bash(frob go *)", nil},
		{"deny run frob *; allow run timeout *", "Bash(frob go *)", []string{"never-allowed run(timeout *)", "tier4-allowed run(timeout *)"}},
		{"allow read ~/*", "Read(~/.ssh/**)", []string{"never-allowed read(~/*)", "tier4-allowed read(~/*)"}},
		{"allow read docs/*", "Read(~/.ssh/**)", nil},
		{"allow read docs/*", "Edit(docs/**)", nil},
		{"allow read docs/*", "Read(docs/private/**)", []string{"never-allowed read(docs/*)"}},
		{"allow fetch https://*.example.com/*", "WebFetch(domain:a.example.com)", []string{"never-allowed fetch(https://*.example.com/*)"}},
		{"allow fetch https://*.example.com/*", "Bash", nil},
		{"allow mcp mcp__github__*", "mcp__github__delete_file", []string{"never-allowed mcp(mcp__github__*)", "tier4-allowed mcp(mcp__github__*)"}},
		{"allow mcp mcp__db__get", "mcp__db__drop", nil},
	} {
		files := toyFile(test.rules)
		if d := cmp.Diff(test.want, findingsOf(t, withToy(), files, files, "never: ['"+test.never+"']\n")); d != "" {
			t.Errorf("%s, never %s: %s", test.rules, test.never, d)
		}
	}
}

// altered is the toy with each of its files changed after reading.
type altered struct {
	toyReader
	alter func(*agent.File) []*agent.File
}

func (a altered) Read(source agent.Source, paths []string) []*agent.File {
	var files []*agent.File
	for _, file := range a.toyReader.Read(source, paths) {
		files = append(files, a.alter(file)...)
	}
	return files
}

func withAltered(alter func(*agent.File) []*agent.File) agent.Registry {
	d := *toy
	d.Reader = altered{alter: alter}
	return append(registry.All(), &d)
}

// permissive allows what no rule matches.
type permissive struct{ agent.Policy }

func (p permissive) Decide(call agent.Call) agent.Decision {
	decision := p.Policy.Decide(call)
	if decision.Parts[0].Rule == nil {
		decision.Verdict = agent.Allow
	}
	return decision
}

func TestAnIncompleteAgentFailsClosed(t *testing.T) {
	for name, test := range map[string]struct {
		alter func(*agent.File)
		want  []string
	}{
		"rules without a policy": {func(file *agent.File) { file.Policy = nil }, []string{"unreviewed-grant run(frob *)"}},
		"a default that allows": {
			func(file *agent.File) { file.Policy = permissive{file.Policy} },
			[]string{"unreviewed-grant run(frob *)", "never-allowed the default permission", "tier4-allowed the default permission"},
		},
		"rules that cannot be stored": {func(file *agent.File) {
			file.Policy = nil
			for i := range file.Rules {
				file.Rules[i].Ordered = nil
			}
		}, []string{"invalid-config .toy/rules"}},
	} {
		agents := withAltered(func(file *agent.File) []*agent.File {
			test.alter(file)
			return []*agent.File{file}
		})
		if d := cmp.Diff(test.want, findingsOf(t, agents, nil, toyFile("allow run frob *"), "never: [Bash(terraform destroy *)]\n")); d != "" {
			t.Errorf("%s: %s", name, d)
		}
	}
}

// byProgram makes a configuration of each program's rules, for an agent of that name.
func byProgram(whole *agent.File) []*agent.File {
	files := map[string]*agent.File{}
	for _, rule := range whole.Rules {
		name, _, _ := strings.Cut(rule.Ordered.Pattern, " ")
		if files[name] == nil {
			files[name] = &agent.File{Path: whole.Path, Agent: name, Dir: whole.Dir, Name: "job/" + name, Main: true}
			files[name].Policy = toyPolicy{files[name], tier.Builtin()}
		}
		files[name].Rules = append(files[name].Rules, rule)
	}
	return slices.Collect(maps.Values(files))
}

func TestOneFileHoldsSeveralConfigurations(t *testing.T) {
	agents, approved := withAltered(byProgram), toyFile("allow run a 1; deny run b 1; allow run b 2")
	recorded := adopt(t, agents, approved)
	if !strings.Contains(recorded, ".toy/rules#job/a:") || !strings.Contains(recorded, ".toy/rules#job/b:") {
		t.Errorf("each needs entries of its own:\n%s", recorded)
	}
	base := engine.Tree{Files: approved.With(testkit.Files{manifest.DefaultPath: recorded}).FS()}
	for rules, want := range map[string][]string{
		"deny run b 1; allow run b 2; allow run a 1":                nil,
		"allow run a 1; deny run b 1; allow run b 2; allow run c 1": {"unreviewed-grant run(c 1)"},
		"allow run a 1": {"missing-guard run(b 1)"},
	} {
		if d := cmp.Diff(want, findingsOf(t, agents, approved, toyFile(rules), "")); d != "" {
			t.Errorf("%s: %s", rules, d)
		}
		difference, err := engine.Diff(t.Context(), engine.Target{Tree: engine.Tree{Files: toyFile(rules).FS()}, Agents: agents}, base)
		if err != nil || diff.Widens(difference.Changes) != (want != nil) {
			t.Errorf("%s: diff gives %+v, %v", rules, difference.Changes, err)
		}
	}
	listing, err := engine.List(t.Context(), engine.Target{Tree: base, Agents: agents})
	var got []string
	for _, entry := range listing.Entries {
		got = append(got, fmt.Sprintln(entry.File, entry.Configuration, entry.Agent, entry.Reviewed))
	}
	want := []string{".toy/rules job/a a true\n", ".toy/rules job/b b true\n", ".toy/rules job/b b true\n"}
	if d := cmp.Diff(want, got); d != "" || err != nil {
		t.Error(d, err)
	}
}
