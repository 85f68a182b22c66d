package eval_test

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
)

const settingsPath = ".claude/settings.json"

// TestReplay puts every recorded call through the settings reader and the evaluator.
func TestReplay(t *testing.T) {
	eachFile(t, func(t *testing.T, recordings []recording) {
		var designed, random tally
		for i, r := range recordings {
			count := &designed
			if strings.HasPrefix(r.Topic, "random") {
				count = &random
			}
			for n, ours := range replay(r) {
				call := r.Calls[n]
				var recorded agent.Verdict
				if err := recorded.UnmarshalText([]byte(call.Verdict)); err != nil {
					t.Fatalf("line %d: %v", i+1, err)
				}
				count.calls++
				known := knownDisagreements[cmp.Or(call.Input, call.Tool)]
				switch {
				case ours == recorded:
					count.agreed++
				case ours > recorded:
					t.Errorf("line %d: %s %q: we say %s, which is stricter than the client's %s", i+1, call.Tool, call.Input, ours, recorded)
				case known == "":
					t.Errorf("line %d: %s %q: we say %s, the client %s", i+1, call.Tool, call.Input, ours, recorded)
				default:
					t.Logf("line %d: %s %q: we say %s, the client %s: %s", i+1, call.Tool, call.Input, ours, recorded, known)
				}
			}
		}
		designed.require(t, "designed", 0.98)
		random.require(t, "random", 0.995)
	})
}

type tally struct{ agreed, calls int }

func (c tally) require(t *testing.T, kind string, share float64) {
	t.Helper()
	if c.calls == 0 {
		return
	}
	t.Logf("%d of %d %s calls agree", c.agreed, c.calls, kind)
	if float64(c.agreed) < share*float64(c.calls) {
		t.Errorf("fewer than %.1f%% of the %s calls agree", 100*share, kind)
	}
}

// replay returns our verdict on each call of r. Once a skill has started, its rules are in force too.
func replay(r recording) []agent.Verdict {
	files := maps.Clone(r.Files)
	maps.DeleteFunc(files, func(name, _ string) bool { return path.IsAbs(name) || strings.HasPrefix(name, "../") })
	paths := slices.DeleteFunc(append(slices.Collect(maps.Keys(files)), settingsPath), func(name string) bool { return !claude.Reader{}.Owns(name) })
	slices.Sort(paths)
	policies := map[string]agent.Policy{}
	for _, file := range (claude.Reader{}).Read(agent.Source{Files: snapshot.FromFiles(files), Catalogue: tier.Builtin()}, slices.Compact(paths)) {
		policies[file.Path] = file.Policy
	}
	policy := policies[settingsPath]
	verdicts := make([]agent.Verdict, len(r.Calls))
	for i, call := range r.Calls {
		verdicts[i] = policy.Decide(agent.Call{Tool: call.Tool, Input: call.Input}).Verdict
		if skill := policies[".claude/skills/"+call.Input+"/SKILL.md"]; call.Tool == "Skill" && verdicts[i] == agent.Allow && skill != nil {
			policy = skill
		}
	}
	return verdicts
}
