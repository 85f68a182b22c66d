package lastmatch_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/agent/opencode"
	"github.com/permgate/permgate/pkg/internal/agent/pi"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const (
	oc      = "opencode.json"
	ocUpper = "opencode.jsonc"
	ocAgent = ".opencode/agents/review.md"
	piMain  = ".pi/extensions/pi-permission-system/config.json"
	piAgent = ".pi/agents/review.md"
)

type files map[string]string

// failer is what testing.TB and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func permission(rules string) string { return `{"permission": ` + rules + `}` }

func bash(rules string) string { return permission(`{"bash": ` + rules + `}`) }

func frontmatter(lines ...string) string {
	return "---\n" + strings.Join(lines, "\n") + "\n---\nText.\n"
}

// read returns the files of a repository by path, with the paths of also as absent ones.
func read(content files, also ...string) map[string]*agent.File {
	paths := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(also), maps.Keys(content)))))
	source := agent.Source{Files: snapshot.FromFiles(content), Catalogue: tier.Builtin()}
	byPath := map[string]*agent.File{}
	for _, reader := range []agent.Reader{opencode.Descriptor.Reader, pi.Descriptor.Reader} {
		for _, file := range reader.Read(source, slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !reader.Owns(path) })) {
			byPath[file.Path] = file
		}
	}
	return byPath
}

// gate returns the changes that check finds in live, with the rules of reviewed in the manifest.
func gate(t failer, reviewed, live files) []agent.Change {
	t.Helper()
	approved := read(reviewed)
	stored := func(path string) (rules []agent.OrderedRule) {
		if approved[path] != nil {
			for _, rule := range approved[path].Rules {
				rule.Ordered.Pattern = secret.Mask(rule.Ordered.Pattern)
				rules = append(rules, *rule.Ordered)
			}
		}
		return rules
	}
	return changesOf(t, read(live, slices.Collect(maps.Keys(reviewed))...), func(file *agent.File) agent.Comparer {
		return file.Policy.(agent.OrderedPolicy).WithReviewed(stored)
	})
}

// diff returns the changes between two revisions.
func diff(t failer, before, after files) []agent.Change {
	t.Helper()
	old := read(before, slices.Collect(maps.Keys(after))...)
	return changesOf(t, read(after, slices.Collect(maps.Keys(before))...), func(file *agent.File) agent.Comparer { return old[file.Path].Policy.(agent.Comparer) })
}

func changesOf(t failer, live map[string]*agent.File, before func(*agent.File) agent.Comparer) []agent.Change {
	t.Helper()
	var all []agent.Change
	for _, path := range slices.Sorted(maps.Keys(live)) {
		if file := live[path]; file.Policy != nil {
			changes, err := file.Policy.(lastmatch.Policy).Changes(before(file))
			if err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			all = append(all, changes...)
		}
	}
	return all
}

// wider spells each widening as "file: subject before>after".
func wider(changes []agent.Change) []string {
	var lines []string
	for _, c := range changes {
		if c.Wider() {
			lines = append(lines, fmt.Sprintf("%s: %s %s>%s", c.Span.File, c.Subject, c.Before, c.After))
		}
	}
	return lines
}

func verdict(file *agent.File, tool, input string) agent.Verdict {
	return file.Policy.Decide(agent.Call{Tool: tool, Input: input}).Verdict
}
