package lastmatch_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/permgate/permgate/pkg/internal/agent"
)

// object draws a JSON object with up to most of keys, in any order.
func object(t *rapid.T, keys []string, most int, value func() string) string {
	var members []string
	for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom(keys), 0, most, rapid.ID).Draw(t, "keys") {
		members = append(members, fmt.Sprintf("%q: %s", key, value()))
	}
	return "{" + strings.Join(members, ", ") + "}"
}

func config(t *rapid.T) string {
	action := func() string { return rapid.SampledFrom([]string{`"allow"`, `"ask"`, `"deny"`}).Draw(t, "action") }
	return permission(object(t, []string{"bash", "*", "ba*", "skill", "?a*"}, 3, func() string {
		if rapid.IntRange(0, 3).Draw(t, "form") == 0 {
			return action()
		}
		return object(t, []string{"*", "**", "a", "a *", "a*", "*b", "a b", "a?", "?", "* b", "b *", "7"}, 4, action)
	}))
}

// everyCall returns enough calls to tell apart all that config can.
func everyCall(tools ...string) []agent.Call {
	var calls []agent.Call
	for _, tool := range tools {
		for input := range strings.SplitSeq("a,b,c,7,aa,ab,cb,cc,acb,acc,a b,a c,a cb,b b,b c,b cb,c b,ac b", ",") {
			calls = append(calls, agent.Call{Tool: tool, Input: input})
		}
	}
	return calls
}

func TestChangesAgreeWithBruteForce(t *testing.T) {
	t.Parallel()
	calls := everyCall("bash", "skill", "bar", "task", "other")
	rapid.Check(t, func(t *rapid.T) {
		before, after := files{oc: config(t), ocUpper: config(t)}, files{}
		maps.Copy(after, before)
		for _, path := range rapid.SampledFrom([][]string{{oc}, {ocUpper}, {oc, ocUpper}}).Draw(t, "changed") {
			after[path] = config(t)
		}
		old, live := read(before), read(after)
		if slices.ContainsFunc([]*agent.File{old[oc], old[ocUpper], live[oc], live[ocUpper]}, func(f *agent.File) bool { return len(f.Items) > 0 }) {
			t.Skip("a file is reviewed as a whole")
		}
		probes := slices.Concat(calls, []agent.Call{{Tool: "read", Input: ".env"}}, everyCall("doom_loop"), everyCall("read")[:4],
			[]agent.Call{{Tool: "read", Input: "a.env"}, {Tool: "read", Input: "a.env.b"}, {Tool: "external_directory", Input: "/x/y"}})
		looser := slices.ContainsFunc(probes, func(call agent.Call) bool {
			return verdict(live[oc], call.Tool, call.Input) < verdict(old[oc], call.Tool, call.Input)
		})
		changes := gate(t, before, after)
		if looser && len(wider(changes)) == 0 {
			t.Fatalf("a widening is missed")
		}
		// Every change is borne out by its example, so none is false.
		for _, c := range changes {
			if was, now := old[oc].Policy.Decide(c.Example).Verdict, live[oc].Policy.Decide(c.Example).Verdict; was != c.Before || now != c.After || was == now {
				t.Fatalf("%+v is really %s, then %s", c, was, now)
			}
			if before[c.Span.File] == after[c.Span.File] {
				t.Fatalf("%+v blames a file that did not change", c)
			}
		}
		if again := gate(t, after, after); len(again) > 0 {
			t.Fatalf("approval leaves %v", again)
		}
	})
}

func TestPiChangesAgreeWithBruteForce(t *testing.T) {
	paths := []string{"a", "a.k", "d/a", "d/a.k", "d/e/a", "e/a.k"}
	policy := func(t *rapid.T) files {
		action := func() string { return rapid.SampledFrom([]string{`"allow"`, `"ask"`, `"deny"`}).Draw(t, "action") }
		return files{piMain: permission(object(t, []string{"read", "path"}, 2, func() string {
			return object(t, []string{"*", "*.k", "d/*", "a", "*/a", "d/e/*"}, 3, action)
		}))}
	}
	rapid.Check(t, func(t *rapid.T) {
		before, after := policy(t), policy(t)
		old, live := read(before)[piMain], read(after)[piMain]
		changes := gate(t, before, after)
		if slices.ContainsFunc(paths, func(path string) bool { return verdict(live, "read", path) < verdict(old, "read", path) }) && len(wider(changes)) == 0 {
			t.Fatalf("a widening is missed")
		}
		for _, c := range changes {
			if was, now := old.Policy.Decide(c.Example).Verdict, live.Policy.Decide(c.Example).Verdict; was != c.Before || now != c.After || was == now {
				t.Fatalf("%+v is really %s, then %s", c, was, now)
			}
		}
	})
}

func TestShadowedAndRedundantRulesAgreeWithBruteForce(t *testing.T) {
	calls := everyCall("bash")
	rapid.Check(t, func(t *rapid.T) {
		rules := object(t, []string{"*", "a", "a *", "a*", "*b", "a b", "a?", "?", "* b", "b *"}, 6, func() string {
			return rapid.SampledFrom([]string{`"allow"`, `"ask"`, `"deny"`}).Draw(t, "action")
		})
		file := read(files{piMain: bash(rules)})[piMain]
		wins := map[string]bool{}
		for _, call := range calls {
			if rule := file.Policy.Decide(call).Parts[0].Rule; rule != nil {
				wins[rule.Text] = true
			}
		}
		flagged := map[string]agent.ProblemKind{}
		for _, problem := range lint(t, file) {
			flagged[problem.Subject] = problem.Kind
		}
		var kept []string
		for _, rule := range file.Rules {
			if kind := flagged[rule.Text]; wins[rule.Text] && kind == agent.ShadowedRule || !wins[rule.Text] && kind == "" {
				t.Fatalf("%s wins: %t, but is flagged %q", rule.Text, wins[rule.Text], kind)
			} else if kind != agent.RedundantRule {
				kept = append(kept, fmt.Sprintf("%q: %q", rule.Ordered.Pattern, rule.Verdict))
			}
		}
		if changes := diff(t, files{piMain: bash(rules)}, files{piMain: bash("{" + strings.Join(kept, ",") + "}")}); len(changes) > 0 {
			t.Fatalf("deleting the redundant rules changes %v", changes)
		}
	})
}

func TestRepairNeverWidensAndIsFinal(t *testing.T) {
	t.Parallel()
	calls := everyCall("bash", "skill")
	rapid.Check(t, func(t *rapid.T) {
		content := files{oc: config(t)}
		fixed, _ := repair(t, content, oc)
		old, live := read(content)[oc], read(files{oc: fixed})[oc]
		for _, call := range calls {
			if verdict(live, call.Tool, call.Input) < verdict(old, call.Tool, call.Input) {
				t.Fatalf("%v is looser in %s", call, fixed)
			}
		}
	})
}

// FuzzReaders puts any content in each kind of file through everything that a policy does.
func FuzzReaders(f *testing.F) {
	paths := []string{oc, ocAgent, piMain, piAgent, ".pi/settings.json", ".opencode/commands/x.md"}
	for i, seed := range []string{
		`{"tools": {"write": false}, "permission": {"bash": {"rm *": "deny", /* , */ "*": "{env:X}",}}, "plugin": ["./a.js"], "mode": {"a": {"permission": "ask"}}}`,
		frontmatter("permission:", "  bash: &a", `    "rm *": deny`, `    "*": ask`, "  edit: *a"),
		`{"yoloMode": true, "permission": {"mcp": {"a:b": {"action": "deny"}}, "path": {"./a": "ask"}}}`,
		frontmatter("permission:", "  bash:", `    "rm *": deny # x`, "    *: ask"),
		`{"packages": [{"source": "./a"}], "shellCommandPrefix": ". ./env.sh"}`,
		"Run !`git status`.",
	} {
		f.Add(uint8(i), seed, "time a | b > c && cat <<E ../x\n$(rm a)\nE")
	}
	f.Fuzz(func(t *testing.T, kind uint8, content, command string) {
		path := paths[int(kind)%len(paths)]
		file := read(files{path: content})[path]
		if file.Policy == nil {
			return
		}
		if decision := file.Policy.Decide(agent.Call{Input: command}); len(decision.Parts) == 0 {
			t.Errorf("%q has no grounds", command)
		}
		if changes := gate(t, files{path: content}, files{path: content}); len(changes) > 0 {
			t.Errorf("the file differs from its own rules: %v", changes)
		}
		gate(t, files{}, files{path: content})
		repair(t, files{path: content}, path)
	})
}
