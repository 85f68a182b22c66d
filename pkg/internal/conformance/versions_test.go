package conformance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/registry"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

// laterReader is the toy agent as a release after the first would add it.
type laterReader struct{ toyReader }

func (r laterReader) Read(source agent.Source, paths []string) []*agent.File {
	files := r.toyReader.Read(source, paths)
	for _, file := range files {
		file.Since = format.V2
	}
	return files
}

func withLaterToy() agent.Registry {
	later := *toy
	later.Reader = laterReader{}
	return append(registry.All(), &later)
}

func errorsAndWarnings(t *testing.T, request engine.CheckRequest) string {
	t.Helper()
	request.Agents = withLaterToy()
	result, err := engine.Check(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, found := range result.Findings {
		if found.Severity > finding.Notice && found.Check != "unowned-manifest" {
			names = append(names, found.Check)
		}
	}
	return strings.Join(names, " ")
}

func TestAVersion1ManifestBesideANewAgent(t *testing.T) {
	const rules, outdated = "deny run git push *; allow run frob *", "outdated-manifest"
	for _, test := range []struct{ name, manifest, base, head, want string }{
		{"one warning stands for the new file", "", "", rules, outdated},
		{"and for a tier-4 rule", "", "", "allow run terraform *", outdated},
		{"and for a breach of never", never, "", "allow run terraform *", outdated},
		{"and for a broken file", "", "", "nonsense", outdated},
		{"an unrelated change passes", "", rules, rules, outdated},
		{"a base's breach of never passes", never, "allow run terraform *", "allow run terraform *", outdated},
		{"a tightening passes", "", rules, "deny run git push *", outdated},
		{"a new allow fails", "", rules, rules + "; allow run make", "unreviewed-grant " + outdated},
		{"a removed deny fails", "", rules, "allow run frob *", "missing-guard " + outdated},
		{"a file that the change breaks fails", "", rules, "nonsense", "invalid-config"},
	} {
		t.Run(test.name, func(t *testing.T) {
			old := testkit.Files{manifest.DefaultPath: "version: 1\n" + test.manifest}
			var request engine.CheckRequest
			request.Files = old.With(toyFile(test.head)).FS()
			if test.base != "" {
				request.Base.Files = old.With(toyFile(test.base)).FS()
			}
			if diff := cmp.Diff(test.want, errorsAndWarnings(t, request)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestUpgradeKeepsWhatPeopleWrote(t *testing.T) {
	const written = `
# Ask the platform team first.
allow:
  - rule: Bash(git push *) # for releases
    reason: main is protected
    accept: [tier4-allowed]
    expires: 2999-01-01
deny: [Bash(rm *)]
`
	target := engine.Target{Tree: engine.Tree{Dir: t.TempDir()}, Agents: withLaterToy()}
	files := toyFile("deny run git push *; allow run frob *").With(testkit.Files{
		manifest.DefaultPath: "version: 1 # keep" + written,
		manifest.MainFile:    `{"permissions": {"allow": ["Bash(git push *)", "Bash(frob)", "Bash(ls)"]}}`,
	})
	if err := os.CopyFS(target.Dir, files.FS()); err != nil {
		t.Fatal(err)
	}
	saved := func() string {
		data, err := os.ReadFile(filepath.Join(target.Dir, manifest.DefaultPath))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}

	recorded, err := engine.Approve(t.Context(), target, review.Request{Subjects: []string{"Bash(ls)"}})
	if err != nil || !recorded.Outdated || !strings.HasPrefix(saved(), "version: 1 # keep") || strings.Contains(saved(), toy.MainFile) {
		t.Fatalf("approve must keep the version, and point to upgrade: %+v, %v\n%s", recorded, err, saved())
	}
	before := saved()

	upgraded, err := engine.Upgrade(t.Context(), target)
	if err != nil || upgraded.Approved != 1 || upgraded.Required != 1 {
		t.Fatalf("got %+v, %v", upgraded, err)
	}
	if want := strings.Replace(before, "version: 1", "version: 2", 1); !strings.HasPrefix(saved(), want) {
		t.Errorf("want only additions to\n%s\ngot\n%s", want, saved())
	}
	// Bash(frob) was never approved, and the deny is still gone.
	if diff := cmp.Diff("missing-guard unreviewed-grant", errorsAndWarnings(t, engine.CheckRequest{Target: target})); diff != "" {
		t.Error(diff)
	}
	if again, err := engine.Upgrade(t.Context(), target); err != nil || again.Result != nil {
		t.Errorf("a second upgrade must write nothing: %+v, %v", again, err)
	}
}
